"""What the walk leaves for later is never lost, and no option changes the main content."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacewing import Problem, read
from lacewing.options.reading import ReadingOptions
from lacewing.reading.content.sampling import MOST_BLOCKS_JUDGED
from lacewing.reading.html import parse_html
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.html.menus import with_menus
from lacewing.reading.html.walker import walk
from lacewing.reading.pipeline import compose, parse
from lacewing.reading.render.markdown import to_markdown
from lacewing.reading.source import Source

URL = "https://site.example/news/bridge"
OPTIONS = ReadingOptions()
PROSE = "<p>The council voted to repair the old bridge, and work starts in the spring.</p>" * 25
ARTICLE = f"<main><h1>The bridge</h1>{PROSE}</main>"


def links(count, name="Section"):
    return "".join(f"<li><a href=/{name}/{n}>{name} {n}</a></li>" for n in range(count))


MENU = f"<nav><ul>{links(30)}</ul><p>Basket: $5.00</p></nav>"
FILTERS = f"<aside><ul>{links(5)}<li><button>Clear</button><li>From $3.00</ul></aside>"


def test_only_the_start_of_a_menu_is_walked():
    document = parse(Source(body=MENU + ARTICLE, url=URL), OPTIONS)
    assert sum(block.node.landmark == "nav" for block in document.blocks) == 2
    assert len(document.links) == 30


@pytest.mark.parametrize(
    "options", [{"formats": ["full_markdown"]}, {"only_main_content": False}], ids=str
)
def test_the_whole_page_has_all_of_the_menu(options):
    page = read(MENU + ARTICLE, URL, **options)
    whole = page.full_markdown or page.markdown
    assert whole.count("- [Section") == 30
    assert whole.index("Section 29") < whole.index("Basket") < whole.index("# The bridge")


def test_each_block_of_the_rest_has_its_reason():
    hidden = f"<div hidden>{'<p>Unseen.</p>' * 9}</div>"
    blocks = read(MENU + hidden + ARTICLE, URL, formats=["blocks"]).blocks
    assert [block.reason for block in blocks[:40]] == ["landmarks"] * 31 + ["hidden"] * 9


def test_formats_change_neither_content_nor_metadata():
    html = f"<p>2 May 2020</p>{MENU}{ARTICLE}"
    few, many = read(html, URL), read(html, URL, formats=["markdown", "blocks"])
    assert (few.markdown, few.metadata) == (many.markdown, many.metadata)


def test_a_crawl_and_a_monitor_watch_the_same_asides():
    source = Source(body=MENU + ARTICLE + FILTERS, url=URL)
    brief, full = (
        compose(parse(source, OPTIONS), OPTIONS, watches=detail).watched
        for detail in ("brief", "full")
    )
    assert (brief["asides"], brief["controls"]) == (full["asides"], full["controls"])
    assert "Section 29" in full["whole"]


def test_a_list_that_is_kept_is_kept_whole():
    html = f"<main><h1>Guide</h1>{PROSE}<aside><ul>{links(9, 'Topic')}</ul></aside>{PROSE}</main>"
    assert read(html, URL).markdown.count("- [Topic") == 9


@pytest.mark.parametrize("before", ["", f"<div>{PROSE}</div>"], ids=["alone", "after text"])
def test_content_inside_an_unclosed_menu_is_found(before):
    assert "# The bridge" in read(f"{before}<nav><ul>{links(9)}</ul>{ARTICLE}", URL).markdown


def test_a_refusal_is_judged_with_the_menus():
    html = f"<title>Gone</title>{MENU}{ARTICLE}"
    with pytest.raises(Problem, match="answered 404"):
        parse(Source(body=html, url=URL, status=404), OPTIONS)


PARTS = [
    *("<nav>", "</nav>", "<ul>", "</ul>", "<ol>", "</ol>", "<li>", "<footer>", "</div>"),
    *("<b>", "</b>", "<br>", "<td>", "<table>"),
    *("<div hidden>", "<div>", "<blockquote>", "<pre>code</pre>", "words ", "<h2>Title</h2>"),
    *("<div style=white-space:pre>a\nb", "<button>Why is it so?", "<a href=/around>", "</a>"),
    *[f"<nav><ul>{links(4)}", links(3)] * 3,
]


@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
@settings(max_examples=300)
def test_a_walk_in_stages_gives_the_same_blocks(markup):
    document = with_menus(parse_html(Source(body=ARTICLE + markup, url=URL), OPTIONS))
    at_once = walk(document.tree.root, Resolver(URL), OPTIONS)
    assert to_markdown(document.blocks) == to_markdown(at_once)
    assert [one.node.hidden for one in document.blocks] == [one.node.hidden for one in at_once]


def test_a_huge_page_is_judged_by_a_sample_of_each_sort():
    count = MOST_BLOCKS_JUDGED // 2 + 2000
    entries = [
        f"<p>Entry {n}.</p><p class=share><a href=/share>Share</a></p>" for n in range(count)
    ]
    entries[count * 3 // 4] += "<p class=share>We share the cost of the bridge with the county.</p>"
    text = read(f"<h1>Log</h1>{''.join(entries)}", URL).text
    assert (text.count("Entry"), text.count("Share"), text.count("the county")) == (count, 0, 1)
