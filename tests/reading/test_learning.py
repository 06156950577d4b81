import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacewing import Problem, read
from lacewing.options.selectors import may_be_slow, with_fallbacks
from lacewing.problems import Code
from lacewing.reading.data.grounding import unverified_paths
from lacewing.reading.data.learning import learn
from lacewing.reading.source import Source
from tests.harness.model import facts, product


def field(html, lang="en", **rule):
    page = f"<html lang={lang}><h1>A page</h1><div id=x>{html}</div>"
    return read(page, extract_schema={"it": {"selector": "#x"} | rule}).extracted["it"]


def learnt(*examples):
    return learn([(Source(body=html, url="https://a.example/"), want) for html, want in examples])


def holds(answer, html):
    return read(html, "https://a.example/", extract_schema=answer.extract_schema).extracted


@pytest.mark.parametrize(
    ("html", "kind", "value"),
    [
        ("£1,299.50", "number", 1299.5),
        ("1.299,50 €", "number", 1299.5),
        ("$19<sup>99</sup>", "number", 19.99),
        ("1.299<sup>95</sup> €", "number", 1299.95),
        ("<b>19</b><i>,</i><b>99</b> €", "number", 19.99),
        ("<del>$20</del> <ins>$15</ins>", "number", 15),
        ("-20% Was $10, 2 for $8", "number", 8),
        ("−3.5 °C", "number", -3.5),
        ("4.125 kg", "number", 4.125),
        ("51.507351", "number", 51.507351),
        ("1,204 reviews", "number", 1204),
        ("Call us", "number", None),
        ("Posted on 5 March 2024", "date", "2024-03-05"),
        ("Soon", "date", None),
        ("Yes", "boolean", True),
        ("No", "boolean", False),
    ],
)
def test_types(html, kind, value):
    assert field(html, type=kind) == value


def test_the_language_says_what_a_point_means():
    assert field("1.204 Bewertungen", "de", type="number") == 1204


def test_parts_of_a_text_json_and_fallbacks():
    assert field("SKU: A-1 | New", after="SKU", before="|") == "A-1"
    rows = "<dl><dt>Size<dd>L<dt>Colour<dd>Red</dl>"
    assert field(rows, selector="dd", after="Colour") == "Red"
    data = '<script type=application/json>{"a": [{"b": "1.250"}, {"b": 2}]}</script>'
    assert field(data, selector="script", path="a.b", type="number", multiple=True) == [1.25, 2]
    assert field("$5", selector=".sale", type="number", fallbacks=["#x"]) == 5
    assert field("", selector=".sold-out", type="boolean") is False


@pytest.mark.parametrize(
    "rule",
    [
        {"type": "money"},
        {"type": "number", "fields": {"a": "b"}},
        {"fallbacks": ["p["]},
        {"fallbacks": [{"selector": "p", "fallbacks": []}]},
    ],
)
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(Problem, match="extract_schema"):
        field("", **rule)


@settings(max_examples=60)
@given(st.text("0123456789.,-−e $€%<>/bsup", max_size=40))
def test_any_text_is_a_number_that_json_can_hold_or_null(text):
    json.dumps(field(text, type="number"), allow_nan=False)


def test_one_page_teaches_the_others_with_selectors_that_are_quick():
    answer = learnt((product(1), {"name": "Kettle 1", "price": "11.75", "in_stock": True}))
    for n in (2, 4, 50):
        assert holds(answer, product(n)) | {"currency": "GBP"} == facts(n)
    rules = [one for rule in answer.extract_schema.values() for one in with_fallbacks(rule)]
    assert not may_be_slow([rule["selector"] for rule in rules])


def test_a_second_example_teaches_a_sale():
    answer = learnt((product(1), {"price": 11.75}), (product(3), {"price": 13.25}))
    assert [holds(answer, product(n))["price"] for n in (8, 10)] == [18.75, 20.25]


def test_a_label_finds_its_row_wherever_it_is_and_a_code_stays_text():
    def book(*rows):
        cells = "".join(f"<tr><th>{name}<td>{value}" for name, value in rows)
        return f"<h1>A book</h1><table>{cells}</table>"

    first = book(("Pages", "320"), ("Code", "40012"), ("Out", "5 March 2024"), ("Signed", "Yes"))
    values = {"sku": "40012", "pages": 320, "date": "2024-03-05", "signed": True}
    other = book(("Signed", "No"), ("Out", "1 May 2020"), ("Code", "007"), ("Pages", "1,100"))
    wanted = {"sku": "007", "pages": 1100, "date": "2020-05-01", "signed": False}
    assert holds(learnt((first, values)), other) == wanted


def test_a_text_is_cut_only_at_what_other_pages_have_too():
    answer = learnt(("<p class=by>By Ann Lee on Monday", {"author": "Ann Lee"}))
    assert holds(answer, "<p class=by>By Jon Stone on Friday") == {"author": "Jon Stone"}
    with pytest.raises(Problem):
        learnt(("<h1><a href=/acme-kettle>Acme Blue Kettle</a></h1>", {"brand": "Acme"}))


def test_lists_and_objects():
    def post(by, tags, items):
        links = "".join(f"<a class=tag href=/t>{tag}</a> " for tag in tags)
        rows = "".join(f"<li class=part><a href=/{n}>{n}</a><i>${p}</i></li>" for n, p in items)
        return f"<h1>Post</h1><p class=by>By {by} | News</p><p>{links}</p><ul>{rows}</ul>"

    parts = [
        {"url": "https://a.example/lid", "cost": 2},
        {"url": "https://a.example/jug", "cost": 3},
    ]
    values = {"author": {"name": "Ann Lee"}, "tags": ["tea", "tin"], "parts": parts}
    answer = learnt((post("Ann Lee", ["tea", "tin", "pot"], [("lid", 2), ("jug", 3)]), values))
    assert holds(answer, post("Bo", ["cup"], [("mug", 9)])) == {
        "author": {"name": "Bo"},
        "tags": ["cup"],
        "parts": [{"url": "https://a.example/mug", "cost": 9}],
    }


def test_what_is_not_on_the_page_is_named():
    answer = learnt((product(1), {"name": "Kettle 1", "price": "99.10"}), (product(2), {}))
    assert [page.extracted for page in answer.pages] == [{"name": f"Kettle {n}"} for n in (1, 2)]
    assert "'price'" in answer.warnings[0]
    with pytest.raises(Problem, match="'price'") as caught:
        learnt((product(1), {"price": "99.10"}))
    assert caught.value.code is Code.VALUE_NOT_FOUND


def test_a_models_inventions_are_told_from_the_pages_values():
    text = (
        "# Blue **Kettle**\n\n1.299,50 € since 5 March 2024. [Buy](https://a.example/77) 青いやかん"
    )
    true = ["blue kettle", 1299.5, "1299.50", "EUR", "2024-03-05", "https://a.example/77", "やかん"]
    false = ["Red", "ket", 77, "USD", "2024-03-06", "https://a.example/78"]
    found = unverified_paths({"true": true, "false": false, "ok": True}, text, None, "de")
    assert found == [f"false.{at}" for at in range(len(false))]
