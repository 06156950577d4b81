"""What must hold for any page."""

import re
from contextlib import suppress
from html import escape

from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from lacewing import Problem, read
from lacewing.options.reading import Format, ReadingOptions
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.pipeline import read_source
from lacewing.reading.source import Source

URL = "https://site.example/docs/page?q=1"
EVERYTHING = ReadingOptions(
    formats=[name for name in Format.__args__ if name not in ("structured_data", "json")],
    only_main_content=False,
    block_ads=False,
)
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])

TAGS = [
    "p",
    "div",
    "span",
    "b",
    "i",
    "s",
    "sup",
    "h2",
    "ul",
    "ol",
    "li",
    "dl",
    "dt",
    "dd",
    "blockquote",
    "pre",
    "code",
    "table",
    "tr",
    "td",
    "th",
    "caption",
    "thead",
    "figure",
    "figcaption",
    "details",
    "summary",
    "button",
    "form",
    "nav",
    "x-card",
]
MARKUP = [
    *(f"<{tag}>" for tag in TAGS),
    *(f"</{tag}>" for tag in TAGS),
    *("<a href=/a>", "</a>", "<br>", "<hr>", "<td colspan=2>", "<td rowspan=3>", "<img src=/i>"),
    *["<table><tr><th>", "<tr><td>"] * 3,
]
ODD_MARKUP = [
    *("<math>", "<mfrac>", "<svg>", "<noscript>", "<template shadowrootmode=open>", "<frameset>"),
    *("<p hidden>", "<span class=katex>", "<a role=doc-noteref href=#n>1</a>", "<table id=n>"),
    *("<td id=n>", "<base href=//[>", "<a href>", "<ol start=x reversed>", "<dt class=sig-object>"),
    *("<script type=math/tex>", "<img srcset=,>", "\0", "\x01", "\ud800", "&#0;", "\\(", "\\)"),
]
SIGNS = [*"\\`*_~<>&[]()!#-+=|:.1 ", "a", "b", "<a>", "&amp;", "](x)", "```", "1. ", "[a]: "]
WORD = object()


def page_of(html):
    source = Source(body=f"<body><p>start</p>{html}", url=URL, content_type="text/html")
    return read_source(source, EVERYTHING).page


def shown(html):
    return LexborHTMLParser(html).body.text()


@given(st.lists(st.sampled_from(MARKUP + ODD_MARKUP + SIGNS), max_size=40).map("".join))
@settings(max_examples=300)
def test_reading_raises_nothing_but_a_problem(html):
    with suppress(Problem):
        page = page_of(html)
        assert "\0" not in page.markdown + page.text + page.html


@given(st.binary(max_size=200))
def test_nor_does_reading_any_bytes(body):
    with suppress(Problem):
        assert read(b"<html>" + body).content_hash


@given(st.lists(st.sampled_from(MARKUP) | st.just(WORD), min_size=10, max_size=60))
@settings(max_examples=300)
def test_no_word_is_lost_or_doubled(tokens):
    html = "".join(f" w{n}w " if token is WORD else token for n, token in enumerate(tokens))
    # A button inside code is its "Copy" control.
    if "<button>" in tokens and {"<pre>", "<code>"} & set(tokens):
        return
    page = page_of(html)
    words = sorted(re.findall(r"w\d+w", html))
    for form in (page.text, shown(page.html), shown(GFM.render(page.markdown))):
        assert sorted(re.findall(r"w\d+w", form)) == words


PLAIN_WRAPPERS = ["{}", "<span>{}</span>", "{}<br>", "<a href=/a>{}</a>", "<code>{}</code>"]
SETTINGS = ["<p>{}", "<h2>{}</h2>", "<ul><li>{}</ul>", "<table><tr><th>h<tr><td>{}</table>"]
texts = st.lists(st.sampled_from(SIGNS), min_size=1, max_size=6).map("".join)


def marked_up(wrappers):
    parts = st.builds(str.format, st.sampled_from(wrappers), texts.map(escape))
    content = st.lists(parts, min_size=1, max_size=4).map("".join)
    return st.builds(str.format, st.sampled_from(SETTINGS), content)


@given(marked_up(PLAIN_WRAPPERS))
@settings(max_examples=500)
def test_text_survives_markdown_to_the_letter(html):
    page = page_of(html)
    assert "".join(shown(GFM.render(page.markdown)).split()) == "".join(page.text.split())


@given(marked_up([*PLAIN_WRAPPERS, "<b>{}</b>", "<i>{}</i>", "<script type=math/tex>{}</script>"]))
@settings(max_examples=300)
def test_text_never_becomes_a_link_or_a_tag(html):
    rendered = LexborHTMLParser(GFM.render(page_of(html).markdown))
    assert {link.attributes.get("href") for link in rendered.css("a, img")} <= {
        "https://site.example/a"
    }


URL_PARTS = [
    *"/.?#:@%\\ a_é^|",
    "..",
    "../",
    "b.html",
    "//",
    "%2e",
    "https://",
    "http://B.example:80",
    "https:",
    "1",
]


@given(st.lists(st.sampled_from(URL_PARTS), max_size=7).map("".join))
@settings(max_examples=500)
def test_urls_resolve_as_the_standard_says(written):
    try:
        expected = join_url(URL, written)
    except ValueError:
        expected = ""
    assert Resolver(URL)[written] == (expected if expected.startswith(("http:", "https:")) else "")
