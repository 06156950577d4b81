import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing import read
from lacewing.page import Metadata
from lacewing.reading.metadata.dates import iso_date
from tests.formats.making import PROSE, URL, html


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def about(head="", body="", url=URL):
    return read(html(body + PROSE, head), url).metadata


def structured(head="", body=""):
    return read(html(body + PROSE, head), URL, formats=["structured_data"])


def test_every_field_from_meta_tags():
    head = """<TITLE>Tides &amp;amp; moons | Harbour Post</TITLE>
    <META NAME="Description" CONTENT=" Why the  sea moves ">
    <meta property="og:site_name" content="Harbour Post"><meta property="og:locale" content="en_gb">
    <meta property="og:image" content="/moon.jpg"><link rel="Canonical" href="../tides">
    <meta name="author" content="By Harbour Desk">
    <meta property="article:published_time" content="2024-03-05T09:30:00.120+0100">
    <meta property="article:modified_time" content="March 7th, 2024">"""
    assert about(head) == Metadata(
        title="Tides & moons",
        description="Why the sea moves",
        language="en-GB",
        canonical_url="https://example.com/tides",
        author="Harbour Desk",
        published="2024-03-05T09:30:00+01:00",
        modified="2024-03-07",
        site_name="Harbour Post",
        image="https://example.com/moon.jpg",
    )


def test_json_ld_references_are_followed():
    graph = [
        {"@type": "WebPage", "datePublished": "2001-01-01"},
        {"@type": "Article", "headline": "Tides", "datePublished": "2024-03-05",
         "author": [{"@id": "#a"}, "Weather Desk"]},
        {"@type": "Person", "@id": "#a", "name": "Harbour Desk"},
    ]  # fmt: skip
    found = about(json_ld({"@graph": graph}))
    assert (found.title, found.published) == ("Tides", "2024-03-05")
    assert found.author == "Harbour Desk, Weather Desk"


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Tides - Example", "", "Tides"),
        ("Example | Tides", "", "Tides"),
        ("Tides - a short guide", "", "Tides - a short guide"),
        ("Tides — Almanac 3.2", "<h1>Almanac</h1><h1>Tides<a>¶</a></h1>", "Tides"),
        ("Tides - The Sea Book", "<h1>The Sea Book</h1><h2>Tides</h2>", "Tides"),
        ("Tides", "<h1>Subscribe to our letter</h1>", "Tides"),
        ("", "<svg><title>Icon</title></svg><h1>Tides</h1>", "Tides"),
    ],
)
def test_title(title, body, expected):
    assert about(title and f"<title>{title}</title>", body).title == expected


@pytest.mark.parametrize(
    ("body", "author", "published", "modified"),
    [
        ("<p>By <a>Harbour Desk</a></p><p>5 March 2024</p>", "Harbour Desk", "2024-03-05", None),
        ("<p class=post-author>Harbour Desk</p>", "Harbour Desk", None, None),
        ("<p>Updated <time datetime=2024-03-07>Thursday</time></p>", None, None, "2024-03-07"),
        ("<p>5 March 2024 (updated 7 March 2024)</p>", None, "2024-03-05", "2024-03-07"),
        ("<dl><dt>Joined<dd>4 May 2011</dl><p>5 March 2024</p>", None, "2024-03-05", None),
        ("<p>By default, nothing happens.</p><p class=authorized>Dealer</p>", None, None, None),
        (
            f"{PROSE * 4}<div class=comment><b class=author>Guest</b><time>2020-01-02</time></div>",
            None, None, None,
        ),
    ],
)  # fmt: skip
def test_byline(body, author, published, modified):
    found = about(body=f"<h1>Tides</h1>{body}")
    assert (found.author, found.published, found.modified) == (author, published, modified)


def test_dates_under_a_sites_own_names():
    names = {
        "publisher": "2001-01-01",
        "publication_id": "1234567890",
        "unpublish-date": "2002-01-01",
        "w-published-date": "2024-03-05",
        "Last-Updated": "20240307",
    }
    found = about("".join(f'<meta name="{name}" content="{day}">' for name, day in names.items()))
    assert (found.published, found.modified) == ("2024-03-05", "2024-03-07")


@pytest.mark.parametrize(
    ("shown", "published"),
    [
        ("1 May 2020", "2020-05-01"),
        ("News | 1 May 2020", "2020-05-01"),
        ("Posted on 1 May 2020 by Ann", "2020-05-01"),
        ("4 March 2024", "2024-03-05T01:00:00Z"),
        ("What the files say about 1 May 2020", "2024-03-05T01:00:00Z"),
        ("<b>Case filed:</b> 1 May 2020", "2024-03-05T01:00:00Z"),
    ],
)
def test_an_earlier_byline_beats_the_day_that_the_site_was_built(shown, published):
    built = dict.fromkeys(["datePublished", "dateModified"], "2024-03-05T01:00:00Z")
    assert about(json_ld(built), f"<h1>Tides</h1><p>{shown}</p>").published == published


@pytest.mark.parametrize(
    ("ending", "published"),
    [
        ("<p>Posted on 5 March 2024</p>", "2024-03-05"),
        ("<li><a href=/b>B</a> 5 March 2024", None),
        ("<h2>The flood of 5 March 2024</h2><p>It rose.", None),
    ],
)
def test_a_date_at_the_end_of_an_article(ending, published):
    head = json_ld({"@type": "BlogPosting", "headline": "Tides"})
    body = f"<article><h1>Tides</h1>{PROSE * 20}{ending}</article>"
    page = read(html(body, head), "https://example.com/blog/why-the-sea-moves")
    assert (page.page_type, page.metadata.published) == ("article", published)


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("2024-03-05 09:30:00 UTC", "2024-03-05T09:30:00Z"),
        ("Tue, 05 Mar 2024 09:30:00 -0500", "2024-03-05T09:30:00-05:00"),
        ("1709631000", "2024-03-05T09:30:00Z"),
        ("20240305", "2024-03-05"),
        ("Posted Sept. 5, 2024 at 9:30", "2024-09-05"),
        ("5. März 2024", "2024-03-05"),
        ("5 de marzo de 2024", "2024-03-05"),
        ("2024年3月5日", "2024-03-05"),
        ("25/03/2024", "2024-03-25"),
        ("03-25-2024", "2024-03-25"),
        ("05/03/2024", None),
        ("2024-02-30", None),
        ("0001-01-01T00:00:00Z", None),
        ("yesterday", None),
    ],
)
def test_dates(written, iso):
    assert iso_date(written) == iso


def test_each_syntax_and_a_broken_block():
    head = (
        '<script type="application/ld+json">{"name": ,</script>'
        '<script type="Application/LD+JSON">//<![CDATA[\n{"name": "Bénch",};\n//]]></script>'
        '<meta property="og:title" content="Bench">'
    )
    body = (
        '<p itemscope itemtype="https://schema.org/Offer"><b itemprop="price">90</b></p>'
        '<p vocab="https://schema.org/" typeof="Place"><b property="name">Quay</b></p>'
    )
    page = structured(head, body)
    data = page.structured_data
    assert data["json-ld"] == [{"name": "Bénch"}]
    assert data["microdata"][0]["properties"] == {"price": "90"}
    assert data["opengraph"][0]["properties"] == [["og:title", "Bench"]]
    assert [{"@value": "Quay"}] in [item.get("https://schema.org/name") for item in data["rdfa"]]
    assert ["JSON-LD block 1" in warning for warning in page.warnings] == [True]


def test_structured_data_is_the_same_each_time():
    body = '<p vocab="https://schema.org/" typeof="Place"><b property="name">Quay</b></p>' * 5
    assert structured(body=body).structured_data == structured(body=body).structured_data


def test_structured_data_under_many_unclosed_tags():
    page = structured(body="<font>" * 400 + json_ld({"name": "Quay"}))
    assert page.structured_data["json-ld"] == [{"name": "Quay"}]


def test_links_count_as_rdfa_only_where_they_state_something():
    body = (
        '<a rel=nofollow href=/a>A</a><a rel=license href=/b>B</a><a rel="dc:source" href=/c>C</a>'
    )
    [item] = structured(body=body).structured_data["rdfa"]
    assert {name.rpartition("/")[2] for name in item} == {"@id", "vocab#license", "source"}
    in_vocabulary = '<p vocab="https://schema.org/"><a rel=author href=/d>D</a></p>'
    assert "https://schema.org/author" in structured(body=in_vocabulary).structured_data["rdfa"][0]


def test_microdata_that_nests_endlessly_costs_a_warning():
    page = structured(json_ld({"name": "Quay"}), "<div itemscope itemprop=part>a" * 200)
    assert page.structured_data["json-ld"] == [{"name": "Quay"}]
    assert ["nest more than" in warning for warning in page.warnings] == [True]


def test_structured_data_fetches_nothing(site):
    url = site.url("/vocabulary")
    body = f'<p vocab="{url}" prefix="v: {url}#" typeof="v:Place"><b property="name">Quay</b></p>'
    assert structured(json_ld({"@context": url, "name": "Quay"}), body).structured_data["rdfa"]
    assert not site.hits


@given(
    st.recursive(
        st.none() | st.integers() | st.sampled_from(["", "x", "\ud800", "Article", "2024-01-02"]),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(
                st.sampled_from(
                    ["@graph", "@type", "@id", "author", "name", "headline", "image", "publisher"]
                ),
                inner,
            )
        ),
        max_leaves=12,
    )
)
def test_json_ld_of_any_shape_gives_text_or_nothing(value):
    for field in vars(about(json_ld(value))).values():
        assert field is None or field.encode()
