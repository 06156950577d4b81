"""What must be in the main content, and what must not."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing import read
from lacewing.options.reading import ReadingOptions
from lacewing.reading.content.page_features import page_features
from lacewing.reading.content.series import whole_posts, whole_tables
from lacewing.reading.pipeline import parse
from lacewing.reading.source import Source
from tests.content import pages
from tests.content.pages import FURNITURE, STORY, bare, paragraphs, templated

TITLE = "Measuring the last flat boats"
frames = pytest.mark.parametrize("frame", [bare, templated])


def missing(wanted, text):
    return [part for part in wanted if part not in text]


def story_around(middle):
    return paragraphs(STORY[:3]) + middle + paragraphs(STORY[3:])


@frames
def test_an_article_is_its_headline_and_paragraphs(frame):
    page = read(frame(TITLE, paragraphs(STORY)))
    assert page.markdown.strip().split("\n\n") == [f"# {TITLE}", *STORY]


def test_a_manual_ends_where_an_unmarked_sidebar_begins():
    title, content, head = pages.manual()
    html = f"""<title>{title}</title>{head}<div><div class="body"><h1>{title}</h1>{content}</div>
    <div class="sidebar"><h3>Opening hours</h3><p>Nine to five</p></div></div>"""
    assert read(html, "https://docs.skerrow.example/api.html").text.endswith("Returns metres.")


def test_a_generated_manual_loses_the_tables_that_lead_to_other_pages():
    links = "<table><tr><th colspan=2>3.1. Tides<tr><td><a href=a>Prev</a><td><a href=b>Next</a>"
    links += "<tr><td>2.9. How the harbour was dredged<td>3.2. Currents in the outer sound"
    html = f"""<title>3.1.\xa0Tides (Skerrow Manual)</title><div class=navheader>{links}</table><hr>
    </div><div><h2>3.1.\xa0Tides</h2>{paragraphs(STORY[:2])}</div>
    <div class=navfooter><hr>{links}</table></div>"""
    assert read(html).text.split("\n\n") == ["3.1. Tides", *STORY[:2]]


def test_a_footnote_is_kept_with_the_text_that_cites_it():
    citing = f'<p>{STORY[0]}<sup><a class="footnote-ref" href="#fn1">1</a></sup></p>'
    notes = '<footer class="site-info"><ol><li id="fn1"><a href="/x">Ibid.</a></ol></footer>'
    html = templated(TITLE, citing + paragraphs(STORY[1:]), after=notes)
    assert "[^1]: [Ibid.]" in read(html, "https://news.example/boats").markdown


def test_the_template_is_judged_by_the_model():
    blocks = read(templated(TITLE, paragraphs(STORY)), formats=["blocks"]).blocks
    assert any(0 < block.score < 1 for block in blocks)


@frames
@pytest.mark.parametrize(
    ("middle", "wanted"),
    [
        (
            f'<ul><li>{STORY[0][:90]}<li class="x"><a href="/oak">Oak</a><li class="btn">Tar</ul>',
            ["- The harbour", "[Oak]", "- Tar"],
        ),
        (
            "<h2>Sizes</h2><table><tr><th>Boat<th>Feet<tr><td>Tern<td>18</table>",
            ["## Sizes", "Tern"],
        ),
        ('<div class="sample"><pre>x = 1</pre></div>', ["x = 1"]),
        (
            '<h2 class="widget-title">Next</h2><h3 class="small">Money</h3>',
            ["## Next", "### Money"],
        ),
        (
            '<figure class="wide"><img src="/tern.jpg" alt="Tern"><figcaption>Tern, 1931</figure>',
            ["![Tern](", "Tern, 1931"],
        ),
        ('<p>No.</p><p><a href="/plans">The plans</a></p>', ["No.", "[The plans]"]),
    ],
)
def test_what_stands_in_the_text_is_kept_whole(frame, middle, wanted):
    markdown = read(frame(TITLE, story_around(middle)), "https://skerrow.example/a").markdown
    assert not missing([*wanted, *STORY], markdown)


@frames
@pytest.mark.parametrize(
    ("make", "path", "page_type", "wanted"),
    [
        (pages.thread, "forum/threads/boats.12", "forum", pages.POSTS),
        (pages.shelf, "collections/oars", "collection", [*pages.WARES, "£20.00", "£31.00"]),
        (pages.product, "products/oar", "product", [*STORY[:2], "£148.00", "1.9 kg", "Linseed"]),
        (pages.service, "services/repair", "service", [*pages.SERVICES, *STORY]),
        (
            pages.manual,
            "docs/reference/api.html",
            "documentation",
            ["pip install", "Related objects", "Chart datum", "with a hash", "Returns metres"],
        ),
    ],
)
def test_each_type_of_page_keeps_all_its_parts(frame, make, path, page_type, wanted):
    title, content, head = make()
    page = read(frame(title, content, head), f"https://skerrow.example/{path}")
    assert not missing([title, *wanted], page.text)
    assert not [part for part in FURNITURE if part in page.text]
    assert page.page_type == page_type


@frames
def test_comments_go_to_their_own_format(frame):
    said = ["My grandfather sailed the Tern for forty years, and never once reefed her.", "Lovely!"]
    comments = "".join(f'<li class="comment"><p>{text}</p></li>' for text in said)
    section = f"""<div id="comments"><h2>2 comments</h2><ol class="comment-list">{comments}</ol>
    <form><label>Your name</label><button>Post it</button></form></div>"""
    html = frame(TITLE, paragraphs(STORY), after=section)
    page = read(html, "https://skerrow.example/blog/boats", formats=["text", "comments_markdown"])
    assert page.text.split("\n\n") == [TITLE, *STORY]
    assert not missing(said, page.comments_markdown)
    assert "Your name" not in page.comments_markdown


@frames
def test_a_wrapper_named_for_comments_is_no_comment(frame):
    inside = paragraphs(STORY[1:]) + '<div class="comment"><p>Lovely!</p><p>Ann</p></div>'
    html = frame(TITLE, f'<p>{STORY[0]}</p><div class="has-comments">{inside}</div>')
    assert not missing(STORY, read(html).text)


@frames
@pytest.mark.parametrize(
    "sentence",
    [
        "港の船は底が平らで、潮が引いても砂の上にまっすぐ立つことができます。",
        "港口的船都是平底的，退潮以后也能稳稳地停在沙滩上。",
        "У лодок в этой гавани плоское дно, и в отлив они стоят на песке.",
        "قوارب هذا الميناء مسطحة القاع، فتقف على الرمل عند الجزر.",
        "เรือในท่านี้มีท้องแบนจึงตั้งอยู่บนทรายได้เมื่อน้ำลง",
    ],
)
def test_any_script_keeps_its_text(frame, sentence):
    texts = [sentence * count for count in (3, 1, 4, 2)]
    assert read(frame(sentence[:8], paragraphs(texts))).text.split("\n\n")[1:] == texts


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("Closed today", "Closed today"),
        ("<h1>Oar</h1><p class=price>£14</p>", "Oar\n\n£14"),
        ("<ul><li><a href=/a>Tides</a><li><a href=/b>Charts</a></ul>", "Tides\nCharts"),
        ("<nav><a href=/>Home</a></nav><main>Sold out</main><p>© Us</p>", "Sold out"),
        ("<nav><a href=/>Home</a></nav>", "Home"),
        ("<nav><a href=/>Home</a></nav><main></main><p>Back soon</p>", "Back soon"),
        ("<header><h1>Tides</h1></header><main><p>High at six</p></main>", "Tides\n\nHigh at six"),
        ("<div class=menu><a href=/>Home</a></div><p>Hello</p><div id=footer>© Us</div>", "Hello"),
        (
            "<h1>Cafe</h1><div class=menu><h2>Lunch</h2><p>Soup, £4</p><p>Pie, £6</p></div>",
            "Cafe\n\nLunch\n\nSoup, £4\n\nPie, £6",
        ),
        ("<main><h1>Log</h1><aside>Bring boots</aside></main>", "Log\n\nBring boots"),
        ("<main><p>RenderedPage</p><p hidden>Not shown</p></main>", "RenderedPage"),
    ],
)
def test_a_small_page_keeps_its_content(html, text):
    assert read(html).text == text


@frames
@pytest.mark.parametrize("count", [3, 50, 200])
def test_many_short_lines_are_all_kept(frame, count):
    lines = [f"Reading {number}: the tide rose, and the wind held." for number in range(count)]
    assert read(frame("Log", paragraphs(lines))).text.split("\n\n") == ["Log", *lines]


_SHAPES = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<ul><li>{}</li></ul>",
    "<pre>{}</pre>",
    "<blockquote>{}</blockquote>",
    '<p><a href="/x">{}</a></p>',
    "<div><div>{}</div></div>",
]


@frames
@given(st.lists(st.tuples(st.sampled_from(_SHAPES), st.integers(0, 150)), max_size=12))
def test_nothing_unadorned_in_the_text_is_lost(frame, parts):
    texts = [f"{STORY[n % 5][:length]}mark{n}x" for n, (_, length) in enumerate(parts)]
    middle = "".join(shape.format(text) for (shape, _), text in zip(parts, texts, strict=True))
    assert not missing(texts, read(frame(TITLE, story_around(middle))).text)


@pytest.mark.parametrize("make", [pages.thread, pages.shelf, pages.product])
def test_changed_digits_change_no_score(make):
    def scores(html):
        return [block.score for block in read(html, formats=["blocks"]).blocks]

    html = templated(*make())
    assert scores(re.sub(r"(?<=[£r])\d", "7", html)) == scores(html)


def test_a_page_too_large_for_the_model_keeps_its_content():
    lines = [f"Line {number}" for number in range(21_000)]
    assert read(templated("Log", paragraphs(lines))).text.split("\n\n") == ["Log", *lines]


@frames
def test_a_blogs_index_keeps_the_title_of_each_post(frame):
    posts = "".join(
        f"""<article class="entry"><header><h2 class="name"><a href="/{n}">Post {n} of May</a></h2>
        <div class="meta"><time>May {n}</time> · <a href="/ann">Ann</a></div></header>
        <div class="markdown"><p>{text}</p></div><footer><a href="/{n}">Read more</a></footer>
        </article>"""
        for n, text in enumerate(STORY)
    )
    text = read(frame("Blog", posts), "https://skerrow.example/blog").text
    assert not missing([f"Post {n} of May" for n in range(len(STORY))], text)


@frames
def test_a_record_in_a_form_is_kept_whole(frame):
    fields = {"Name": "Tern", "Owner": "Ann Reed", "Berth": "14", "Built": "1931", "Rig": "Gaff"}
    rows = "".join(
        f"""<div class="form-row"><label>{name}:</label><div class="related-widget">
        <input value="{value}"></div><p class="help">{help_text}</p></div>"""
        for (name, value), help_text in zip(fields.items(), STORY, strict=False)
    )
    text = read(frame("Change boat", f"<form>{rows}<button>Save</button></form>")).text
    assert not missing([*fields, *fields.values()], text)
    assert "Save" not in text


def test_a_series_of_tables_is_kept_with_its_captions():
    document = parse(
        Source(body="<table><caption>Toll</caption><tr><th>A<td>1</table>" * 5), ReadingOptions()
    )
    kept = np.isin(np.arange(10), (1, 3, 7, 9))
    assert whole_tables(page_features(document), kept).all()


def test_a_series_of_posts_is_kept_without_its_footers():
    post = "<article><h2>Title</h2><p>Summary</p><footer>Tags</footer></article>"
    document = parse(Source(body=post * 3), ReadingOptions())
    kept = np.isin(np.arange(9), (1, 4))
    assert whole_posts(page_features(document), kept).tolist() == [True, True, False] * 3
