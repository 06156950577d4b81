"""`lacewing.read` and `read_source`: options, formats, links and events."""

import pickle
from hashlib import sha256

import pytest
from selectolax.lexbor import LexborHTMLParser

from lacewing import Code, Problem, read
from lacewing.options.reading import ReadingOptions
from lacewing.page import Table
from lacewing.reading.pipeline import compose, parse
from lacewing.reading.source import EmptyPage, Source

URL = "https://www.site.example/walks/coast"
PAGE = """<!doctype html>
<html><head><title>The coast path</title></head><body>
<nav><a href="/">Home</a> <a href="https://site.example/walks#top">Walks</a></nav>
<main>
<h1>The coast path</h1>
<p class="lead">The path runs from the café at the harbour to the lighthouse, and takes about three
hours at an easy pace. <span class="aside">Bring “proper” boots.</span> It costs €0.</p>
<div class="ad-slot">Buy boots now</div>
<p>See the <a href="https://maps.example/a b" onclick="track()">map</a> before you set out, since
the last mile floods at spring tides and the way round is not signed.</p>
<pre>tides --at
  harbour</pre>
<table><caption>Stages</caption>
<tr><th rowspan=2>Stage<th colspan=2>Length<tr><th>km<th>min
<tr id="first"><td rowspan=2>Cliffs<td>4<td>70<tr><td>5<td>80</table>
</main>
<div id="cookie-banner">We use cookies.</div>
<footer><p hidden>Built by <b>us</b></p><p>Ramblers’ club</p></footer>
</body></html>"""


def test_markdown_and_text_are_the_default_formats():
    page = read(PAGE, URL)
    assert "[map](https://maps.example/a%20b)" in page.markdown
    assert "See the map before" in page.text
    assert "Home" not in page.text
    assert (page.html, page.tables, page.blocks, page.full_markdown) == (None,) * 4


def test_the_hash_is_of_the_main_markdown_whatever_the_formats():
    expected = sha256(read(PAGE, URL).markdown.encode()).hexdigest()
    assert read(PAGE, URL, formats=["tables"]).content_hash == expected


SAVED = {
    "utf-8": PAGE.encode(),
    "with a BOM": PAGE.encode("utf-8-sig"),
    "utf-16": PAGE.encode("utf-16"),
    "undeclared windows-1252": PAGE.encode("cp1252"),
    "CRLF": PAGE.replace("\n", "\r\n").encode(),
    "CR": PAGE.replace("\n", "\r").encode(),
    "capitals": PAGE.replace("<pre", "<PRE").replace("<a href", "<A HREF").replace("<t", "<T"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_page_reads_the_same_however_it_was_saved(saved):
    assert read(saved, URL).markdown == read(PAGE, URL).markdown


def test_ads_and_banners_are_left_out_unless_asked_for():
    blocked = read(PAGE, URL, formats=["full_markdown"]).full_markdown
    assert "Home" in blocked
    assert "Buy boots" not in blocked
    assert "cookies" not in blocked
    allowed = read(PAGE, URL, only_main_content=False, block_ads=False).markdown
    assert "Buy boots" in allowed
    assert "We use cookies" in allowed


@pytest.mark.parametrize(
    "wrapper",
    ["div class='has-ads'", "div class='download-box'", "section id='cookie-consent'", "p id=ads"],
)
def test_a_name_that_only_resembles_an_ad_is_kept(wrapper):
    assert "Kept" in read(f"<p>Start</p><{wrapper}>Kept", only_main_content=False).text


def test_included_elements_beat_the_classifier_and_come_in_page_order():
    page = read(PAGE, URL, include_selectors=["footer p[hidden]", "nav a", "footer b"])
    assert page.text == "Home\n\nWalks\n\nBuilt by us"


def test_an_included_row_is_still_a_table():
    assert "| Cliffs | 4 | 70 |" in read(PAGE, URL, include_selectors=["#first"]).markdown


def test_exclusion_wins_and_reaches_inside_a_paragraph():
    page = read(PAGE, URL, include_selectors=[".lead", "nav"], exclude_selectors=[".aside", "nav"])
    assert page.text.startswith("The path runs")
    assert page.text.endswith("easy pace. It costs €0.")
    assert len(page.links) == 3


def test_a_selector_that_matches_nothing_is_a_warning():
    page = read(PAGE, URL, exclude_selectors=[".absent"])
    assert page.warnings == ["'.absent' in `exclude_selectors` matches nothing."]


@pytest.mark.parametrize(
    "options",
    [
        {"include_selectors": [".absent"]},
        {"exclude_selectors": ["*"]},
        {"exclude_selectors": "body"},
    ],
)
def test_selectors_that_leave_nothing_are_a_problem_that_keeps_the_links(options):
    with pytest.raises(EmptyPage, match="selectors leave nothing") as raised:
        read(PAGE, URL, **options)
    assert len(pickle.loads(pickle.dumps(raised.value)).links) == 3


def test_a_wrong_option_is_named():
    with pytest.raises(Problem, match="Did you mean `formats`") as raised:
        read(PAGE, format=["text"])
    assert raised.value.code is Code.INVALID_PARAMETER


def test_cleaned_html_keeps_the_structure_and_nothing_that_runs():
    hostile = (
        "<script>a()</script><a href='javascript:b()'>c</a><img src=x onerror=d() alt='\"><e>'>"
        "<iframe src=/f></iframe><p style=g>&lt;script&gt;<ul><li>h<ol><li>i</ol><li>j</ul></main>"
    )
    page = read(PAGE.replace("</main>", hostile), URL, formats=["html"], only_main_content=False)
    tree = LexborHTMLParser(page.html)
    assert not tree.css("script, iframe, e")
    names = {name for element in tree.css("*") for name in element.attributes}
    assert names == {"href", "src", "alt", "colspan", "rowspan", "start"}
    assert "javascript" not in page.html
    assert tree.css_first("ul > li > ol > li").text(strip=True) == "i"


def test_tables_repeat_spanning_cells_and_join_stacked_headers():
    headers = ["Stage", "Length / km", "Length / min"]
    rows = [["Cliffs", "4", "70"], ["Cliffs", "5", "80"]]
    assert read(PAGE, URL, formats=["tables"]).tables == [Table("Stages", headers, rows)]


def test_blocks_show_what_was_dropped_too():
    first, heading, *_ = read(PAGE, URL, formats=["blocks"]).blocks
    assert (first.text, first.kept, first.landmark) == ("Home Walks", False, "nav")
    assert (heading.kind, heading.markdown, heading.kept) == ("heading", "# The coast path", True)


def test_links_come_from_the_whole_document():
    more = (
        "<base href=/v2/><map><area href=pier alt=Pier></map><iframe src=tides></iframe>"
        "<a href=mailto:a@b.example>Mail</a><a href=/><img src=i alt=Again></a><a href=//[>Bad</a>"
    )
    assert [(link.url, link.text, link.is_internal) for link in read(PAGE + more, URL).links] == [
        ("https://www.site.example/", "Home", True),
        ("https://site.example/walks#top", "Walks", True),
        ("https://maps.example/a%20b", "map", False),
        ("https://www.site.example/v2/pier", "Pier", True),
        ("https://www.site.example/v2/tides", "", True),
    ]


def test_with_no_url_relative_links_stay_relative():
    page = read(PAGE, only_main_content=False)
    assert "[Home](/)" in page.markdown
    assert [link.text for link in page.links] == ["Walks", "map"]


def test_a_frameset_is_empty_but_leads_on():
    with pytest.raises(EmptyPage) as raised:
        read("<html><frameset><frame src=menu><frame src=/text></frameset>", URL)
    assert list(raised.value.links) == [
        "https://www.site.example/walks/menu",
        "https://www.site.example/text",
    ]


def test_a_page_that_shows_nothing_is_not_a_success():
    with pytest.raises(EmptyPage):
        read("<html><body><a href=/next><img src=/t.gif width=1></a><hr>", URL)


def test_each_stage_is_reported_in_order():
    events = {}
    options = ReadingOptions(include_links=False)
    reading = compose(
        parse(Source(body=PAGE, url=URL), options), options, observe=events.__setitem__
    )
    assert list(events) == ["parse", "classify", "select"]
    assert events["parse"]["kinds"]["table"] == 1
    assert events["classify"]["page_type"] == reading.page.page_type
    select = events["select"]
    assert select["kept"] + sum(select["methods"].values()) == select["total"]
    assert reading.page.links is None
    assert len(reading.links) == 3
