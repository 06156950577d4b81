"""Fuzz one of Lacewing's parsers. Any error but the refusal that it documents is a fault.

pip install atheris
python -m benchmarks.fuzz TARGET [-max_total_time=40] [other flags of libFuzzer] [FILE TO REPLAY]

Compiled modules give libFuzzer no coverage, so run it with LACEWING_COMPILED=0 too.
"""

import gzip
import json
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from zipfile import ZipFile

import atheris
import orjson

with atheris.instrument_imports(include=["api", "crawler", "lacewing", "worker"]):
    from api.answers import numbers_in
    from api.job_events import parse_event_id
    from crawler.discovery.sitemap_files import parse_sitemap
    from crawler.policy.dates import date_in_url, without_dates
    from crawler.policy.keys import split_url, url_key
    from crawler.policy.traps import Traps
    from lacewing.changes import compare, page_snapshot
    from lacewing.options.globs import PathGlob
    from lacewing.options.jobs import BatchRequest, CrawlRequest
    from lacewing.options.monitors import MonitorOptions
    from lacewing.options.reading import ReadingOptions
    from lacewing.options.schema import dump, load
    from lacewing.options.scrape import ScrapeRequest
    from lacewing.problems import Problem
    from lacewing.reading import read
    from lacewing.reading.extras.masking import redact
    from lacewing.reading.formats.readers.pdf.convert import open_pdf
    from lacewing.reading.formats.viewers import embedded_document
    from lacewing.reading.metadata.dates import iso_date
    from lacewing.reading.pipeline import compose, read_source
    from lacewing.reading.resolving import resolve
    from lacewing.reading.source import Reading, Rendering, Source
    from lacewing.times import parse_time
    from lacewing.url_lists import read_url_list
    from lacewing.urls import clean_url, host_of, origin_of

from tests.formats.making import FILES, changed, saved

_URL = "https://example.com/docs/"
_READING = Reading(read("<p>A page to link from."), {})
_REQUESTS = (ScrapeRequest, CrawlRequest, BatchRequest, MonitorOptions)
_OPTIONS = [
    (kind, given, spec.name)
    for kind in _REQUESTS
    for given in [{"urls": [_URL]} if kind is BatchRequest else {"url": _URL}]
    for spec in fields(kind)
]
_PAGE = b"""<!doctype html><html lang=en><meta charset=utf-8><title>A | B</title><base href=/x/>
<meta property=article:published_time content=2020-01-02T03:04:05+01:00>
<script type=application/ld+json>{"@type":"Article","author":[{"name":"A B"}],"name":"A"}</script>
<nav><a href=/a>A</a></nav><main><h1>A</h1><p style=display:none>x<p>By A, 2 May 2020. <b>Some</b>
<a href="//e.com:80/?q#f">text</a><sup><a href=#n>1</a></sup><img srcset="a.png 2x" width=90 alt=a>
<ol start=3><li value=4 id=n>a<ul><li><input type=checkbox>b</ul></ol><dl><dt>a<dd>b</dl>
<table><tr><th colspan=2>h<tr><td rowspan=2>a<td><pre class=language-c><code>x</code></pre></table>
<blockquote><math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math> \\(x\\)"""
_SHOP = b"""<html lang=en-US><script type=application/ld+json>{"@type":"Product","name":"Kettle",
"sku":"K1","gtin13":"4006381333931","offers":{"price":"1299.00","priceCurrency":"USD"}}</script>
<main><h1>Kettle</h1><p class=price><del>$1,499.00</del> $1,299.00<button>Add to cart</button><ul>
%s</ul>""" % (b"<li class=card><h3><a href=/p>Pan</a></h3><img src=p.png><b>9,50 kr</b>" * 4)
_SITEMAP = b"""<?xml version="1.0" encoding="utf-8"?><urlset><!-- c --><url>
<loc><![CDATA[https://e.com/a?b&amp;c&#38;]]></loc><lastmod>2020-01-02T03:04+01:00</lastmod></url>"""
_FEED = b"<rss><item><link>/a&#x26;</link><pubDate>Thu, 02 Jan 2020 03:04:05 +0100</pubDate></item>"
_ATOM = b"""<feed xmlns="a:b"><title>A</title><entry><link rel="alternate" href="b"/><author>
<name>C</name></author><updated>2020-01-02</updated><content type="xhtml"><p>d</p></content></entry>
<entry><summary type="html">&lt;p>e</summary></entry></feed>"""
_WALL = b"""<title>Access denied</title><article><h1>Log in</h1><time>2 May 2020</time><form>
<input type=password></form><div id=app>Loading...</div><noscript>a</noscript><script>a</script>"""
_SAVED = b"""Content-Type: multipart/related; boundary=b\n\n--b
Content-Type: text/html; charset=gbk
Content-Transfer-Encoding: base64\nContent-Location: http://e.com/\n\nPHA+QQ==\n--b--"""
_DRAWING = b"""BT /B 20 Tf 50 700 Td (1.2 Title) Tj /P 10 Tf 12 TL 0 -40 Td (Some prose, bro-) Tj
(ken here. 10) ' /P 6 Tf 4 Ts (6) Tj 0 Ts /P 10 Tf (1. item . . . . . . 3) ' (- b) ' T*
[(a) -9000 (b) -9000 (c)] TJ T* [(1) -9000 (2) -9000 (3)] TJ /F 9 Tf (x  = 1) ' ( y) '
0 1 -1 0 20 300 Tm (turned) Tj ET"""
# Two pages that both show one drawing. PDFium finds the objects without an index.
_PDF = b"""%%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Count 2/Kids[3 0 R 3 0 R]/MediaBox[0 0 612 792]/Resources<</Font<<
/P<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/F<</Type/Font/Subtype/Type1/BaseFont/Courier>>
/B<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>>>>>>>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R/Rotate 0
/Annots[<</Subtype/Link/Rect[0 600 99 700]/A<</S/URI/URI(http://e.com/)>>>>]>>endobj
4 0 obj<<>>stream
%s
endstream endobj
5 0 obj<</Title(A)/CreationDate(D:20200102)>>endobj
trailer<</Root 1 0 R/Info 5 0 R>>"""
_TABLE = b"""50 500 200 60 re 50 540 m 250 540 l 50 520 m 250 520 l 150 500 m 150 540 l S
50 400 200 1 re 50 380 200 1 re 50 340 200 1 re f 60 200 m 90 260 120 180 200 250 c S
BT /B 10 Tf 55 545 Td (Head) Tj /P 10 Tf 0 -20 Td 20 TL [(a b) -9000 (1)] TJ T* [(c) -9000 (2)] TJ
0 -120 Td 12 TL [(A) -5000 (B) -5000 (C)] TJ 0 -8 Td T* [(d e) -4500 (1) -5000 (2)] TJ (f) '
T* [(G) -5000 (3) -5000 (4)] TJ /P 40 Tf .7 .7 -.7 .7 60 300 Tm (DRAFT) Tj ET"""
_PARTS = [
    ("minutes.docx", "word/document.xml"),
    ("minutes.odt", "content.xml"),
    ("fees.xlsx", "xl/workbook.xml"),
    ("fees.ods", "content.xml"),
    ("works.odp", "content.xml"),
]
_NOISY = b"""# A\n\n- Posted today, 5 min ago [a](http://e.com/a.3f2a9c1b.png?t=1&v=2#b)
```\n token: aB3defghi
```\nLast updated\n2 May 2020\nGenerated at 10:00
Call +44 20 7946 0958, <a href="tel:12345">a&#64;e.com"""
_READING_OPTIONS = [
    load(ReadingOptions, given)
    for given in (
        {"formats": ["markdown", "text", "html", "tables"]},
        {"formats": ["full_markdown", "comments_markdown", "blocks"], "block_ads": False},
        {"formats": ["product", "records"]},
        {"formats": ["chunks"], "chunk_size": 100, "link_targets": False},
        {"formats": ["structured_data"], "images": True, "remove_base64_images": False},
        {"only_main_content": False, "summary": True, "redact_pii": True},
        {"include_selectors": ["p, li, td", "b"], "exclude_selectors": ["a", "tr"]},
        {"extract_schema": {"a": {"selector": "*", "multiple": True, "fields": {"b": "[href]"}}}},
    )
]
# Pieces of syntax for libFuzzer to insert, which it would not hit on a byte at a time.
_TOKEN = re.compile(rb"</?\w+[ >]| [\w-]+=[\w:-]*|\"@?\w+\":|-?\d+ T\w|/\w+")


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _check_read(source: Source, options: ReadingOptions = _READING_OPTIONS[0]) -> None:
    orjson.dumps(read_source(source, options).page.to_dict())


def reading(data: bytes) -> None:
    """The length chooses the options."""
    _check_read(Source(body=data, url=_URL), _READING_OPTIONS[len(data) % len(_READING_OPTIONS)])


def unions(data: bytes) -> None:
    """A static page, a zero byte, and the page as a browser rendered it."""
    static, _, rendered = data.partition(b"\0")
    source = Source(body=static, url=_URL, content_type="text/html")
    options = _READING_OPTIONS[len(data) % len(_READING_OPTIONS)]
    with suppress(Problem):
        resolve(source, options, may_render=True)
    both = replace(source, body=rendered, strategy="union", rendering=Rendering(source, None, []))
    orjson.dumps(compose(resolve(both, options).document, options).page.to_dict())


def xml(data: bytes) -> None:
    _check_read(Source(body=data, url=_URL, content_type="application/xml"))


def pdfs(data: bytes) -> None:
    """A whole file, or else the drawing operators of a page."""
    open_pdf(data if data.startswith(b"%PDF") else _PDF % data).html.encode()


def offices(data: bytes) -> None:
    """A whole file, or else a byte that chooses a part of a saved file, and that part's XML."""
    if data and not data.startswith((b"PK", b"{", b"\xd0")):
        data = changed(*_PARTS[data[0] % len(_PARTS)], lambda _: data[1:])
    _check_read(Source(body=data), _READING_OPTIONS[1])


def values(data: bytes) -> None:
    """Comma-separated ones. The same bytes are tried as a page that embeds a document."""
    embedded_document(data, None)
    _check_read(Source(body=data, content_type="text/csv"))


def diffs(data: bytes) -> None:
    """Two texts, with a zero byte between them."""
    old, new = (page_snapshot({"text": text}, []) for text in _text(data).partition("\0")[::2])
    change = compare(old, new)
    assert (change is None) == (old.hash == new.hash)
    assert change is None or "\n@@ " in change.diff


def masking(data: bytes) -> None:
    redact(_text(data)).encode()


def sitemaps(data: bytes) -> None:
    orjson.dumps([tuple(found) for found in parse_sitemap(data, _URL).urls])


def url_lists(data: bytes) -> None:
    orjson.dumps(read_url_list(data))


def urls(data: bytes) -> None:
    url = clean_url(_text(data))
    assert url_key(clean_url(url)) == url_key(url)
    host_of(url), origin_of(url), split_url(url), Traps(_URL, None, _READING).judge(url)


def globs(data: bytes) -> None:
    glob, _, path = _text(data).partition("\n")
    PathGlob(glob).matches(*f"/{path}".split("?", 1))


def options(data: bytes) -> None:
    """Two bytes choose an option, and the rest is its value: JSON, or text as in a query."""
    kind, given, name = _OPTIONS[int.from_bytes(data[:2]) % len(_OPTIONS)]
    value = _text(data[2:])
    with suppress(ValueError):
        value = orjson.loads(value)
    stored = orjson.dumps(dump(load(kind, given | {name: value})))
    try:
        load(kind, json.loads(stored))
    except Problem as problem:
        raise AssertionError("Options that were accepted cannot be loaded again.") from problem


def cursors(data: bytes) -> None:
    with suppress(Problem):
        numbers_in(_text(data), 2)
    parse_event_id(_text(data))


def dates(data: bytes) -> None:
    text = _text(data)
    iso_date(text), date_in_url(text), without_dates(text)
    with suppress(ValueError):
        parse_time(text)


_VALUES = [
    *b"15m 1e3 -1 nan inf true null \x00 [[]] [null] a,b http://[ ( 2020-01-02".split(),
    *(b"9" * 30, b"9" * 400, b'["/a/**"]', b'{"a":{"selector":"p"}}', b'{"a":1e308}'),
    b'[{"type":"wait","ms":1}]',
]
# Each target, and the inputs that it starts from.
TARGETS: dict[Callable[[bytes], None], list[bytes]] = {
    reading: [
        page + b" " * padding
        for page in (_PAGE, _SHOP, _WALL, _SAVED, b'{"a": [1]}', b"a,b\n1,2", _NOISY)
        for padding in range(len(_READING_OPTIONS))
    ],
    unions: [
        b"\0".join([_PAGE, _PAGE[:600] + b"<p data-lacewing=hidden>b"]),
        _WALL + b"\0" + _PAGE,
    ],
    xml: [_FEED, _ATOM, _SITEMAP],
    pdfs: [_DRAWING, _TABLE, _PDF % _DRAWING],
    offices: [saved(name) for name in ("minutes.rtf", "one.xls")]
    + [bytes([at]) + ZipFile(FILES / name).read(part) for at, (name, part) in enumerate(_PARTS)],
    values: [b'a,b\n1,"2\n3"\n', b"a\tb\r\n1\t2", b"<iframe src=v?file=/a.pdf></iframe><a href>"],
    diffs: [_NOISY + b"\0" + _NOISY[20:]],
    masking: [_NOISY, b"4111 1111 1111 1111 (020) 7946-0958 a [at] e.com %40\\u0040"],
    sitemaps: [_SITEMAP, _FEED, gzip.compress(_SITEMAP), b"https://e.com/a\r\nhttp://e.com/b"],
    url_lists: [b'name;url\r\n"a";e.com/a', b'[{"url": "e.com"}]', "e.com\n#".encode("utf-16")],
    urls: [b"http://u:p@www.E.com:80/a;jsessionid=1/%7e/2020/01/?utm_a=1&page=2#!/c", b"[::1]:1"],
    globs: [b"/a/**/{b,c}[0-9]*.html?x=*\na/b1.html?x=1", b"https://e.com/[[:alpha:]]{1..3}\na"],
    options: [at.to_bytes(2) + value for at in range(len(_OPTIONS)) for value in _VALUES],
    cursors: [b"12-3", b"01ARZ3NDEKTSV4RRFFQ69G5FAV-1-2"],
    dates: [b"2020-01-02T03:04:05+01:00", b"Thu, 2 Jan 2020", b"/2020/w12?d=20200102", b"2h"],
}


def main() -> None:
    named = {target.__name__: target for target in TARGETS}
    if len(sys.argv) < 2 or sys.argv[1] not in named:
        sys.exit(f"{__doc__}\nTargets: {', '.join(named)}")
    target, flags = named[sys.argv[1]], sys.argv[2:]

    def try_input(data: bytes) -> None:
        with suppress(Problem):
            target(data)

    # libFuzzer ends the process without clean-up, so each target has one folder that it keeps.
    corpus = Path(tempfile.gettempdir(), "lacewing-fuzz", target.__name__)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[target]):
        (corpus / str(number)).write_bytes(seed)
    tokens = sorted({token for seed in TARGETS[target] for token in _TOKEN.findall(seed)})
    dictionary = corpus.with_suffix(".dict")
    dictionary.write_text("".join(f"{json.dumps(token.decode())}\n" for token in tokens))
    inputs = [str(corpus)] if all(flag.startswith("-") for flag in flags) else []
    defaults = ["-max_total_time=40", "-timeout=10", "-seed=1", "-print_final_stats=1"]
    defaults += [f"-dict={dictionary}"] if tokens else []
    atheris.Setup([sys.argv[0], *defaults, *flags, *inputs], try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
