"""What counts as a change, with no server."""

import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lacewing
from lacewing import patterns
from lacewing.changes import Snapshot, compare, diffs, page_snapshot
from lacewing.changes.diffs import MAX_DIFF_CHARACTERS, changed_fields, unified_diff
from lacewing.changes.noise import remove_noise
from lacewing.problems import Problem
from tests.monitoring.conftest import changed_lines
from tests.monitoring.noisy import noisy_page


def snapshot(html):
    formats = ["markdown", "full_markdown", "structured_data"]
    return page_snapshot(lacewing.read(html, "https://shop.test/", formats=formats).to_dict(), [])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a  b\r\n\r\nc\u200b", "a\u00a0b\nc"),
        ("cafe\u0301", "café"),
        ("Posted 3 minutes ago.", "Posted an hour ago."),
        ("Posted 23 hours ago", "Posted yesterday at 10:15"),
        ("1 hour, 5 minutes ago", "just now"),
        ("vor 3 Minuten.", "vor einer Stunde."),
        ("il y a 2 jours", "il y a une heure"),
        ("hace 5 minutos", "hace un día"),
        ("5 минут назад", "2 часа назад"),
        ("3分前", "2時間前"),
        ("Last updated: Jan 2, 2027, 9:14 AM", "Last updated: Jan 3, 2027, 11:02 PM"),
        ('"generated_at": "2027-01-02T05:37:26Z"', '"generated_at": "2027-01-03T00:00:01Z"'),
        ("Last updated on 2 January 2027.", "Last updated on 3 February 2027."),
        ("### Last update:\n\nNov 11, 2026", "### Last update:\n\nJan 02, 2027"),
        ("Generated in 0.023 seconds", "Generated in 1.4 seconds"),
        ("CSRF token: `k3Jd8sLq0P`", "CSRF token: `9ZxQw1erTy`"),
        ("request\\_id=8a1b2c3d4e", "request\\_id=ffe1b2c3d9"),
        ("0f8fad5b-d9cb-469f-a165-70867728950e", "7c9e6679-7425-40de-944b-e07fc1f90ae7"),
        ("![](https://a.test/i.png?v=1)", "![](https://a.test/i.png?v=2)"),
        ("![](https://a.test/i.png?1699)", "![](https://a.test/i.png?1700)"),
        ("![](https://a.test/i.3f2a9c1b.png)", "![](https://a.test/i.00aa11bb.png)"),
        ("[a](https://a.test/?b=1&a=2&utm_id=x)", "[a](https://a.test/?a=2&b=1&fbclid=y)"),
        ("[a](https://a.test/x;jsessionid=A1)", "[a](https://a.test/x;jsessionid=B2)"),
        ("[a](https://a.test/f?X-Amz-Date=1&Expires=2)", "[a](https://a.test/f?Expires=9)"),
        ("[a](https://a.test/e#1a2b3c4d5e6f7a8b9c)", "[a](https://a.test/e#ffeeddccbbaa998877)"),
        ("a\n**Sponsored:** Shoes\nb", "a\nAdvertisement\nb"),
        ("a\n[Shoes](https://ad.doubleclick.net/c?1)", "a"),
    ],
)
def test_noise_is_no_change(one, other):
    assert remove_noise(one) == remove_noise(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("€49.90", "€49.80"),
        ("Ships in 3 days", "Ships in 4 days"),
        ("Open today", "Open yesterday"),
        ("Starts 2027-01-02 10:00:00", "Starts 2027-01-02 11:00:00"),
        ("Last updated: 12 products", "Last updated: 13 products"),
        ("Deadline:\n2 January 2027", "Deadline:\n3 January 2027"),
        ("Breakfast is served 7:00 to 10:00", "Breakfast is served 8:00 to 10:00"),
        ("Max tokens: 10000000", "Max tokens: 20000000"),
        ("Price per token: 0.000015", "Price per token: 0.000016"),
        ("Next session: 2027-01-02", "Next session: 2027-01-09"),
        ("Sponsored by Acme", "Sponsored by Apex"),
        (f"SHA-256: {'a1' * 32}", f"SHA-256: {'b2' * 32}"),
        (f"MD5: {'a1' * 16}", f"MD5: {'b2' * 16}"),
        ("[get](https://a.test/app-1.2.zip)", "[get](https://a.test/app-1.3.zip)"),
        ("[r](https://a.test/r-20270102.pdf)", "[r](https://a.test/r-20270103.pdf)"),
        ("[a](https://a.test/p?id=1700000000)", "[a](https://a.test/p?id=1700000001)"),
        ("[a](https://a.test/watch?v=abc)", "[a](https://a.test/watch?v=abd)"),
        ("```\nif a:\n    b\n```", "```\nif a:\nb\n```"),
    ],
)
def test_content_that_resembles_noise_counts(one, other):
    assert remove_noise(one) != remove_noise(other)


def test_a_noisy_page_has_one_hash():
    assert len({snapshot(noisy_page(visit)).hash for visit in range(50)}) == 1


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        ({"declared_price": "49.80"}, "price 49.8, currency EUR, availability InStock"),
        ({"availability": "OutOfStock"}, "price 49.9, currency EUR, availability OutOfStock"),
    ],
)
def test_offers_in_structured_data_count(edit, line):
    change = compare(snapshot(noisy_page(1)), snapshot(noisy_page(2, **edit)))
    assert changed_lines(change.diff)[1:] == [f"+[offer] Kettle: {line}"]


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="og:type" content="product">'
        '<meta property="product:price:amount" content="{}">',
        '<div itemscope itemtype="https://schema.org/Offer"><meta itemprop="price" content="{}">',
        '<div vocab="https://schema.org/" typeof="Offer"><i property="price" content="{}"></i>',
    ],
)
def test_offers_in_every_syntax(markup):
    page = f"<title>Kettle</title>{markup}<p>A kettle that boils a litre of water.</p>"
    assert snapshot(page.format("12.50")).text.endswith("[offer] price 12.5")


def test_a_block_that_only_enters_the_main_content_is_no_change():
    old = Snapshot("text", whole="menu\ntext\nbyline")
    assert not compare(old, Snapshot("text\nbyline", whole="new menu\ntext\nbyline"))
    assert not compare(
        Snapshot("1. b", whole="1. a\n2. b"), Snapshot("1. a\n2. b", whole="1. a\n2. b")
    )
    assert compare(old, Snapshot("text\nmore", whole="menu\ntext\nmore\nbyline"))
    assert compare(Snapshot("a\nb", whole="a\nb"), Snapshot("b\na", whole="b\na"))


def test_ignore_patterns_work_line_by_line():
    assert remove_noise("Seen 12 times\nKeep 12\nDrop me", [r"\d+ times", "^Drop.*$"]) == (
        "Seen\nKeep 12"
    )


def test_no_pattern_can_run_for_ever(monkeypatch):
    assert patterns.erase(["(a+)+b"], "a" * 100_000) == "a" * 100_000
    monkeypatch.setattr(patterns, "_ERASING_SECONDS", 0.05)
    with pytest.raises(Problem, match="too often"):
        patterns.erase(["a*b|a"], "a" * 1_000_000)


def test_fields_are_reported_by_path():
    old, new = {"a": {"b": 1, "c": 2}, "d": [1], "e": 0}, {"a": {"b": 3, "c": 2}, "d": [1, 2]}
    assert changed_fields(old, new) == {
        "a.b": {"old": 1, "new": 3},
        "d": {"old": [1], "new": [1, 2]},
        "e": {"old": 0, "new": None},
    }


def test_the_diff_is_in_the_usual_form():
    old, new = list("abcdefghijkl"), list("aXcdefghijklm")
    expected = difflib.unified_diff(old, new, "old", "new", n=2, lineterm="")
    assert unified_diff("\n".join(old), "\n".join(new)).splitlines() == list(expected)


def test_a_line_that_stays_is_neither_removed_nor_added():
    assert diffs.changed_lines(unified_diff("a\nb\nc\nd", "a\nb\nd\ne")) == (["c"], ["e"])


LINES = st.lists(st.sampled_from(["a", "b", "-c", "+d", "@@"]), max_size=30)


@given(LINES, LINES)
def test_applying_the_diff_gives_the_new_text(old, new):
    patched, position = [], 0
    for line in unified_diff("\n".join(old), "\n".join(new)).splitlines()[2:]:
        if line.startswith("@@"):
            start, length = map(int, line.split()[1][1:].split(","))
            start -= length > 0
            patched, position = patched + old[position:start], start
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        if line[0] != "-":
            patched.append(line[1:])
    assert patched + old[position:] == new


def test_a_huge_diff_is_cut_short():
    old = "\n".join(f"row {number}" for number in range(30_000))
    diff = unified_diff(old, old.replace("1\n", "one\n").replace("5\n", "five\n"))
    assert len(diff) < MAX_DIFF_CHARACTERS + 100
    assert diff.endswith("cut short here.\n")
