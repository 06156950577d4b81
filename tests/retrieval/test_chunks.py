import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacewing import Problem, read
from lacewing.reading.render.chunks import to_chunks
from lacewing.reading.render.unlinked import without_links
from tests.formats.making import pdf, put

URL = "https://example.com/p"


def page_of(body, **options):
    options = {"formats": ["markdown", "chunks"], "only_main_content": False} | options
    return read(f"<title>T</title><main><h1>Top</h1><p>Opening.</p>{body}</main>", URL, **options)


def paragraphs(count):
    return "".join(f"<p>Step {n} is one of many. {'It says more. ' * 6}</p>" for n in range(count))


@pytest.mark.parametrize(
    "html",
    [
        "<h2 id='x'>Name</h2><p>Text.</p>",
        "<section id='x'><div><h2>Name</h2></div><p>Text.</p></section>",
        "<h2><a name='x'></a>Name</h2><p>Text.</p>",
        "<h2><span id='x'>Name</span></h2><p>Text.</p>",
        "<a name='x'></a>\n<h2>Name</h2><p>Text.</p>",
        "<dl><dt id='x'><code>Name</code></dt><dd>Text.</dd></dl>",
    ],
)
def test_a_section_has_its_own_anchor(html):
    first, second = page_of(html).chunks
    assert (first.url, second.url, second.headings) == (URL, URL + "#x", ["Top", "Name"])


def test_text_after_definitions_is_the_sections_again():
    html = "<h2 id='s'>S</h2><p>A.</p><dl><dt id='d'>D</dt><dd>B.</dd></dl><p>C.</p>"
    last = page_of(html).chunks[-1]
    assert (last.text, last.headings, last.url) == ("C.", ["Top", "S"], URL + "#s")


def test_a_documents_chunks_name_their_pages():
    chunks = read(
        pdf([put("An apple is red.", 72, 500)], [put("The sky was blue.", 72, 400)]),
        URL,
        formats=["chunks"],
    ).chunks
    assert [chunk.url for chunk in chunks] == [URL + "#page=1", URL + "#page=2"]


def test_a_cut_table_repeats_its_header_and_cut_code_its_fence():
    rows = "".join(f"<tr><td>row {n}</td><td>{n * 7}</td></tr>" for n in range(60))
    code = "\n".join(f"line_{n} = {n}" for n in range(60))
    html = f"<table><tr><th>Name</th><th>Size</th></tr>{rows}</table><pre>{code}</pre>"
    texts = [chunk.text for chunk in page_of(html, chunk_size=200).chunks]
    tables, codes = ([text for text in texts if word in text] for word in ("row ", "line_"))
    assert len(tables) > 3 and all("| Name | Size |\n| --- | --- |\n| row" in t for t in tables)
    assert len(codes) > 3 and all(text.count("```") == 2 for text in codes)
    assert max(map(len, texts)) <= 200


@pytest.mark.parametrize("block", ["<pre>{}</pre>", "<ul>{}</ul>"])
def test_what_fits_is_not_cut(block):
    inner = "".join(f"<li>entry {n}</li>\n\n" for n in range(25))
    chunks = page_of(paragraphs(5) + block.format(inner) + paragraphs(5), chunk_size=400).chunks
    assert sum("entry" in chunk.text for chunk in chunks) == 1


@pytest.mark.parametrize("step", range(0, 80, 9))
def test_an_edit_leaves_the_other_ids(step):
    html = paragraphs(80) + "<h2>Next</h2><p>Same.</p>"
    edited = html.replace(f"Step {step} is one of many.", f"Step {step} is one of many, edited.")
    before, after = ({chunk.id for chunk in page_of(one).chunks} for one in (html, edited))
    assert len(before) > 6 and len(before - after) == 1


LINES = ["# One", "## Two", "", "", "word " * 70, "- item", "  more", "```", "| a | b |", "x" * 300]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*LINES, "| --- | --- |", "> said", "長い文。" * 50]), max_size=30))
def test_chunks_hold_everything_in_order(lines):
    markdown = "\n".join(lines)
    chunks = to_chunks(markdown, None, URL, 120)
    held = iter("".join(chunk.text for chunk in chunks))
    assert all(character in held for character in re.sub(r"\s", "", markdown))
    assert all(0 < len(chunk.text) <= 120 for chunk in chunks)
    assert len({chunk.id for chunk in chunks}) == len(chunks)


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        (r"See [the `a[0]` one](http://x/a_\(b\)).", "See the `a[0]` one."),
        ("A\n\n[![alt](i.png)](http://x)\n\nB", "A\n\nB"),
        ("`[a](b)` and \\[c](d)", "`[a](b)` and \\[c](d)"),
        ("- ```\n  f[0](x)\n  ```\n\n[a](b)", "- ```\n  f[0](x)\n  ```\n\na"),
    ],
)
def test_links_go_and_code_stays(markdown, plain):
    assert without_links(markdown)[0] == plain


def test_anchors_outlast_dropped_images_and_masking():
    html = (
        "<p><img src='a.png' alt='A'></p><h2 id='x'>Ask ann@example.com</h2><p><a href='/q'>Go</a>"
    )
    page = page_of(html, link_targets=False, redact_pii=True)
    assert "](" not in page.markdown and "ann@" not in str(page.chunks)
    assert page.chunks[-1].url == URL + "#x" and page.chunks[-1].text.endswith("\n\nGo")


def test_a_size_needs_the_format():
    with pytest.raises(Problem, match="only to chunks"):
        read("<p>Text.</p>", chunk_size=500)
