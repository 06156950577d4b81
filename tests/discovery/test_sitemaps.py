import gzip
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.discovery import sitemap_files
from crawler.discovery.sitemap_files import SitemapUrl, parse_sitemap
from crawler.discovery.sitemaps import sitemap_candidates

URLS = ["https://a.test/caf%C3%A9", "https://a.test/b?x=1&copy=2"]
XML = """<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://a.test/café</loc><lastmod>2024-05-01</lastmod></url>
<url><loc>
  https://a.test/b?x=1&amp;copy=2
</loc></url>
</urlset>"""
TEXT = "\r\n".join(["# pages", "https://a.test/café ", "", URLS[1]])
RSS = """<rss version="2.0"><channel><link>https://a.test/</link>
<image><url>https://a.test/logo</url></image>
<item><title>A&nbsp;B</title><link>https://a.test/café</link>
<pubDate>Wed, 01 May 2024 12:00:00 +0200</pubDate></item>
<item><guid>https://a.test/b?x=1&amp;copy=2</guid></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><link href="https://a.test/"/>
<entry><link rel="edit" href="/edit"/><link href="/café"/></entry>
<entry><link rel="alternate" href="https://a.test/b?x=1&amp;copy=2"/></entry></feed>"""
IMAGE = "<image:image><image:loc>https://a.test/photo</image:loc></image:image>"
ALTERNATE = '<xhtml:link rel="alternate" hreflang="de" href="https://a.test/de"/>'

FORMS = {
    "plain": XML,
    "no namespace": XML.replace(' xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"', ""),
    "prefixed": XML.replace("<url", "<s:url").replace("</url", "</s:url"),
    "capitals": XML.replace("loc>", "LOC>"),
    "cdata": XML.replace("<loc>", "<loc><![CDATA[").replace("</loc>", "]]></loc>"),
    "bare cdata": XML.replace("<loc>", "<loc><![CDATA[")
    .replace("</loc>", "]]></loc>")
    .replace("&amp;", "&"),
    "bare ampersand": XML.replace("&amp;", "&"),
    "relative": XML.replace("https://a.test", ""),
    "no scheme": XML.replace("https://a.test", "a.test"),
    "extensions": XML.replace("<url>", "<url>" + IMAGE + ALTERNATE),
    "blank lines": "\ufeff\n\n  " + XML,
    "server warning": "<br><b>Warning</b>: deprecated<br>" + XML + "<!-- cached -->",
    "comment first": XML.replace("?>", "?><!-- a <urlset> for <html> pages -->"),
    "control character": XML.replace("<url>", "<url><title>a\x0b\x00</title>"),
    "utf-16": XML.replace("UTF-8", "UTF-16").encode("utf-16"),
    "wrongly declared": XML.replace("UTF-8", "UTF-16"),
    "latin-1": XML.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "gzip": gzip.compress(XML.encode()),
    "gzip twice": gzip.compress(gzip.compress(XML.encode())),
    "gzip in members": gzip.compress(XML[:150].encode()) + gzip.compress(XML[150:].encode()),
    "text": TEXT,
    "gzipped text": gzip.compress(TEXT.encode("utf-8-sig")),
    "rss": RSS,
    "atom": ATOM,
}


def parse(body):
    return parse_sitemap(body.encode() if isinstance(body, str) else body, "https://a.test/map")


def urls_in(body):
    return [entry.url for entry in parse(body).urls]


def urlset(urls):
    return (
        "<urlset>" + "".join(f"<url><loc>{escape(url)}</loc></url>" for url in urls) + "</urlset>"
    )


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_urls(form):
    assert urls_in(FORMS[form]) == URLS
    assert parse(FORMS[form]).note is None


@pytest.mark.parametrize("form", ["cdata", "comment first", "extensions"])
def test_it_does_not_matter_where_pieces_end(form):
    body = FORMS[form]
    for padding in range(64 * 1024 - len(body), 64 * 1024):
        assert urls_in(body.replace("<url>", " " * padding + "<url>", 1)) == URLS


def test_dates():
    assert parse(XML).urls == [SitemapUrl(URLS[0], "2024-05-01"), SitemapUrl(URLS[1], None)]
    assert parse(RSS).urls[0].lastmod == "2024-05-01T10:00:00Z"
    assert parse(XML.replace("2024-05-01", "yesterday")).urls[0].lastmod is None


def test_an_index_lists_children():
    sitemap = parse("<sitemapindex><sitemap><loc>/a.xml.gz</loc></sitemap></sitemapindex>")
    assert (sitemap.urls, sitemap.children) == ([], ["https://a.test/a.xml.gz"])


@pytest.mark.parametrize(
    "body",
    [
        "<!DOCTYPE html><html><a href='/a'>Not found</a>\nhttps://a.test/b\n<pre>" + XML,
        "<div id=app></div>",
        "Not found",
        "",
        b"\x89PNG\x00\xff",
    ],
)
def test_something_else_in_its_place_gives_nothing(body):
    sitemap = parse(body)
    assert (sitemap.urls, sitemap.is_partial) == ([], False)
    assert sitemap.note


def test_only_web_urls_are_taken():
    assert urls_in(urlset(["mailto:a@a.test", "http://[", URLS[0]])) == URLS[:1]


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "file").write_text("private")
    dtd = f'<!DOCTYPE urlset [<!ENTITY a "long"><!ENTITY b SYSTEM "file://{tmp_path}/file">]>'
    body = dtd + "<urlset><url><loc>https://a.test/?&a;&b;</loc></url></urlset>"
    assert urls_in(body) == ["https://a.test/?&a;&b;"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_that_is_cut_off_keeps_its_whole_entries(pack):
    urls = [f"https://a.test/{number}?a=1&b=2" for number in range(5000)]
    body = pack(urlset(urls).encode())
    assert urls_in(body) == urls
    sitemap = parse(body[: len(body) // 2])
    assert sitemap.is_partial
    assert 2000 < len(sitemap.urls) < 3000
    assert [entry.url for entry in sitemap.urls] == urls[: len(sitemap.urls)]


@pytest.mark.parametrize("fault", ["<url><loc>/x</url>", "<url><loc>/x</loc>", "</url>", "< <b>"])
def test_one_broken_entry_does_not_cost_the_rest(fault):
    assert set(urls_in(XML.replace("<url>", fault + "<url>", 1))) >= set(URLS)


def test_limits_keep_what_was_read(monkeypatch):
    monkeypatch.setattr(sitemap_files, "MAX_SITEMAP_BYTES", 1 << 20)
    padded = parse(gzip.compress(XML.replace("</urlset>", "<url>" + " " * (2 << 20)).encode()))
    assert (len(padded.urls), padded.note) == (2, "Only its first 1 MB were read.")
    monkeypatch.setattr(sitemap_files, "MAX_SITEMAP_URLS", 1)
    assert urls_in(XML) == URLS[:1]
    assert parse(XML).is_partial


def test_candidates():
    root = "https://a.test/docs/"
    assert sitemap_candidates(root, ["ftp://a.test/map"]) == ["https://a.test/sitemap.xml"]
    assert sitemap_candidates(root, ["/a.xml", "https://A.test/a.xml"]) == ["https://a.test/a.xml"]


@given(st.sampled_from([XML, RSS, ATOM, TEXT]), st.integers(0, 300), st.binary(max_size=20))
def test_damage_never_raises(body, at, noise):
    for whole in (body.encode(), gzip.compress(body.encode(), mtime=0)):
        assert all(url.startswith("http") for url in urls_in(whole[:at] + noise + whole[at:]))
