import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing import Code, read
from tests.formats.making import html, problem_of, served

RSS = """<?xml version="1.0"?><rss version="2.0"><channel><title>Harbour news</title>
<item><title>Dredging &amp; you</title><link>https://example.com/dredging</link>
<pubDate>Tue, 05 Mar 2024 09:00:00 GMT</pubDate>
<description><![CDATA[<p>It starts <b>soon</b>.</p><!-- left open]]></description></item>
<item><title>New buoy</title><description>It is green.</description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>One</title>
<link rel="edit" href="/edit"/><link href="/one"/><summary>Use a &lt;div&gt; here</summary></entry>
<entry><title>Two</title><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
<p>Some <em>stress</em></p></div></content></entry></feed>"""


@pytest.mark.parametrize(
    ("body", "declared", "found"),
    [
        (html(), "application/pdf", "text/html"),
        (html(), "application/octet-stream", "text/html"),
        (html(), "application/json", "text/html"),
        (f'<?xml version="1.0"?>{html()}', "application/xml", "text/html"),
        ("<p>A fragment</p>", None, "text/html"),
        ("Hello <b>there</b>", None, "text/html"),
        ("[1] is a <b>note</b>", None, "text/html"),
        ('{"name": broken} <b>page</b>', None, "text/html"),
        ("<p>Files start with</p>\n%PDF-1.4\n<p>and go on.</p>", "text/html", "text/html"),
        ("Use the <b>b</b> tag.", "text/plain", "text/plain"),
        ("Just words.", None, "text/plain"),
        ("a,b\n1,2", "TEXT/CSV; charset=utf-8", "text/csv"),
        ("# Title\n\nWords.", None, "text/markdown"),
        ('{"a": 1}', "text/html", "application/json"),
        ('{"a": 1}', "application/ld+json", "application/ld+json"),
        ('{"a": 1}\n{"a": 2}', "application/json", "text/plain"),
        (RSS, "text/html", "application/xml"),
    ],
)
def test_a_body_is_what_its_bytes_and_type_say(body, declared, found):
    assert served(body.encode(), declared, url="https://example.com/a.pdf").content_type == found


@pytest.mark.parametrize(
    "body", [b"\x89PNG\r\n\x1a\n....", b"PK\x03\x04....", bytes(range(256)) * 4, b"\0" * 500]
)
@pytest.mark.parametrize("declared", [None, "text/html", "application/pdf"])
def test_a_binary_is_unsupported(body, declared):
    assert problem_of(body, declared).code is Code.UNSUPPORTED


@pytest.mark.parametrize("declared", [None, "text/html", "text/plain", "application/json"])
def test_an_empty_body_is_empty(declared):
    assert problem_of(b" \n", declared).code is Code.EMPTY


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_plain_text_comes_back_as_it_is(encoding, line_end):
    text = "Café notes\n  * a_b <c>\n\nEnd"
    assert served(text.replace("\n", line_end).encode(encoding), "text/plain").markdown == text


def test_markdown_is_kept_with_its_links_made_absolute():
    text = "---\ntitle: Tides\n---\n# Tables\n\n[Next](next.md) `[a](b)`\n\n```\n[c](d)\n```"
    page = served(text, "text/markdown")
    assert page.markdown == text.replace("next.md", "https://example.com/docs/next.md")
    assert page.metadata.title == "Tides"
    assert [link.url for link in page.links] == ["https://example.com/docs/next.md"]


def test_json_is_indented_and_keeps_its_numbers():
    page = served(b'{"n":[1.10,123456789012345678901234567890],"e":{},"s":"caf\\u00e9 ```"}')
    assert page.markdown == (
        '````json\n{\n  "n": [\n    1.10,\n    123456789012345678901234567890\n  ],\n'
        '  "e": {},\n  "s": "café ```"\n}\n````'
    )


def test_a_feed_is_its_entries():
    assert served(RSS).markdown == (
        "# Harbour news\n\n## [Dredging & you](https://example.com/dredging)\n\n2024-03-05\n\n"
        "It starts **soon**.\n\n## New buoy\n\nIt is green."
    )
    page = served(ATOM)
    assert "[One](https://example.com/one)" in page.markdown
    assert "Some *stress*" in page.markdown
    assert "Use a <div> here" in page.text


def test_a_sitemap_is_its_links():
    page = served("<urlset><url><loc>https://example.com/a</loc></url></urlset>", "text/xml")
    assert [link.url for link in page.links] == ["https://example.com/a"]


def test_entities_are_never_expanded(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("private words")
    body = (
        f'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY a SYSTEM "{secret.as_uri()}">'
        '<!ENTITY b "ha">]><rss><channel><title>&a;&b;</title></channel></rss>'
    )
    assert served(body).markdown == f"```xml\n{body}\n```"


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text('a"\\{[,: \né'),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("a:}", max_size=3), inner),
        max_leaves=10,
    )
)
def test_json_keeps_its_value(value):
    assert json.loads(served(json.dumps([value]), "application/json").text) == [value]


@given(
    st.sampled_from([b"", b"{", b"<?xml ?>", b"<rss>", b"# ", b"\xff\xfe", b"---\n"]),
    st.binary(max_size=40) | st.text(max_size=40).map(str.encode),
    st.sampled_from([None, "text/xml", "text/markdown", "application/json", "; charset=x"]),
)
def test_any_body_gives_a_page_or_a_problem(start, rest, declared):
    problem = problem_of(start + rest, declared)
    assert problem is None or problem.code in (Code.UNSUPPORTED, Code.EMPTY)


@pytest.mark.parametrize(
    "markup",
    ["<div>" * 3000, f"<p>{''.join(f'<b id={n}>' for n in range(200))}{'<p>Word' * 200}"],
    ids=["deep", "unclosed styles"],
)
def test_the_html_in_a_feed_has_limits_that_its_entries_cannot_multiply(markup):
    entry = f"<item><description><![CDATA[{markup}]]></description></item>"
    assert problem_of(f"<rss>{entry}</rss>").code is Code.TOO_COMPLEX


@pytest.mark.parametrize("body", ["<p>a\ud800b</p>", "a\udcffb", '["a\ud800b"]'], ids=ascii)
def test_a_lone_surrogate_is_in_no_format(body):
    page = read(body, formats=["markdown", "raw_html"])
    assert "ab" in page.markdown
    assert "ab" in page.raw_html


@pytest.mark.parametrize(
    ("before", "parameter", "page"),
    [
        ("\ufeff\n", "", "<a href=tea>tea</a>"),
        ("", "", "<a href=tea>tea</a><script>cut off"),
        ("", "", "<base href=/menu/index><a href=tea>tea</a>"),
        ("", f'; a="{";" * 500_000}"', "<a href=tea>tea</a>"),
    ],
    ids=["byte order mark", "cut off", "relative base", "long header"],
)
def test_an_odd_saved_page_keeps_its_address(before, parameter, page):
    saved = (
        f"{before}Content-Type: multipart/related; boundary=b{parameter}\n\n--b\n"
        f"Content-Type: text/html\nContent-Location: https://example.org/menu/\n\n{page}\n--b--\n"
    )
    assert served(saved.encode(), url=None).markdown == "[tea](https://example.org/menu/tea)"


@pytest.mark.parametrize("line_end", ["\r\n", "\n"])
def test_a_page_saved_as_one_file(line_end):
    head = 'From: <Saved by Blink>\nContent-Type: multipart/related;\n\tboundary="b"\n\n--b\n'
    part = (
        "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n"
        "Content-Location: https://example.org/menu/\n\n"
        '<p>Caf=C3=A9 on Mon=\nday: <a href=3D"tea">tea</a></p>\n--b--\n'
    )
    page = served((head + part).replace("\n", line_end).encode(), url=None)
    assert page.markdown == "Café on Monday: [tea](https://example.org/menu/tea)"
    assert problem_of(head.encode()).code is Code.UNSUPPORTED
    assert "multipart/related" in served(f"Note: a header.\n\n{head}".encode()).markdown
