"""Reading one sitemap file, in any of its forms, piece by piece."""

import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from itertools import chain
from typing import NamedTuple

from ada_url import join_url
from w3lib.encoding import read_bom, resolve_encoding

from crawler.discovery.records import ROOT, CutShort, Record, records, without_sections
from lacewing.problems import Code, Problem
from lacewing.times import iso_time
from lacewing.urls import MAX_URL_LENGTH, bare_host, normal_url

# The protocol allows 50,000 URLs and 50 MB; real files overstep both.
MAX_SITEMAP_URLS = 250_000
MAX_SITEMAP_BYTES = 128 * 1024 * 1024

_PIECE = 64 * 1024
_GZIP = b"\x1f\x8b"
_HTML = re.compile(r"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]{0,100}encoding=["']([\w-]+)""")
_ISO_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}(?:[T ][\d:.]{5,18} ?(?:Z|[+-][\d:]{2,5})?)?")
_ABSOLUTE = re.compile(r"https?://", re.IGNORECASE)


class SitemapUrl(NamedTuple):
    url: str
    lastmod: str | None = None


@dataclass
class Sitemap:
    """`children` are the sitemaps that an index lists. `note` tells of damage or a limit."""

    urls: list[SitemapUrl] = field(default_factory=list)
    children: list[str] = field(default_factory=list)
    note: str | None = None
    # It may list URLs that were not read.
    is_partial: bool = False
    # Why none of it could be had.
    failure: Problem | None = None


def parse_sitemap(body: bytes, url: str) -> Sitemap:
    """XML, RSS, Atom or plain text, gzipped or not. Whatever else gives no URLs and a note."""
    sitemap = Sitemap()
    try:
        texts = without_sections(_decoded(_bounded(_inflated(body))))
        head = _head(texts)
        texts = chain([head], texts)
        root, html = ROOT.search(head), _HTML.search(head)
        if root and not (html and html.start() < root.start()):
            _collect(records(texts, root[1] or ""), url, sitemap)
        elif html or head.lstrip().startswith("<"):
            sitemap.note = f"It is {'an HTML page' if html else 'other markup'}, not a sitemap."
            sitemap.failure = Problem(Code.UNSUPPORTED, sitemap.note, hint="Map the site itself.")
        else:
            _collect(_lines(texts), url, sitemap)
    except CutShort as reason:
        sitemap.note, sitemap.is_partial = str(reason), True
    if not (sitemap.urls or sitemap.children or sitemap.note):
        sitemap.note = "It lists no URLs."
    return sitemap


def _head(texts: Iterator[str]) -> str:
    """Enough of the start to tell the form."""
    head = ""
    for text in texts:
        head = head + text if head else text.lstrip()
        if len(head) >= _PIECE // 2 or ROOT.search(head):
            break
    return head


def _collect(found: Iterator[Record], base: str, sitemap: Sitemap) -> None:
    for count, (kind, address, date) in enumerate(found):
        if count >= MAX_SITEMAP_URLS:
            raise CutShort(f"Only its first {MAX_SITEMAP_URLS:,} URLs were read.")
        if not (url := _absolute(address, base)):
            sitemap.note = "Entries that are not http or https URLs were left out."
        elif kind == "sitemap":
            sitemap.children.append(url)
        else:
            sitemap.urls.append(SitemapUrl(url, _iso_date(date) if date else None))


def _lines(texts: Iterator[str]) -> Iterator[Record]:
    held = ""
    for text in chain(texts, ["\n"]):
        *lines, held = re.split(r"[\r\n]+", held + text)
        held = held[: MAX_URL_LENGTH + 1]
        for line in filter(_ABSOLUTE.match, map(str.strip, lines)):
            yield Record("url", line, None)


def _inflated(body: bytes) -> Iterator[bytes]:
    pieces: Iterator[bytes] = (body[at : at + _PIECE] for at in range(0, len(body), _PIECE))
    # Twice, for a .gz file that its server compressed again.
    for _ in range(2):
        first = next(pieces, b"")
        pieces = chain([first], pieces)
        if first.startswith(_GZIP):
            pieces = _bounded(_gunzipped(pieces))
    return pieces


def _gunzipped(pieces: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(wbits=31)
    with suppress(zlib.error):
        for piece in pieces:
            while piece:
                if inflater.eof:
                    if not _GZIP.startswith(piece[:2]):
                        return
                    inflater = zlib.decompressobj(wbits=31)
                yield inflater.decompress(piece, _PIECE)
                piece = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        yield inflater.flush()
    if not inflater.eof:
        raise CutShort("Its gzip data is damaged or cut off; the entries before that were read.")


def _bounded(pieces: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        if (size := size + len(piece)) > MAX_SITEMAP_BYTES:
            raise CutShort(f"Only its first {MAX_SITEMAP_BYTES >> 20} MB were read.")
        yield piece


def _decoded(pieces: Iterator[bytes]) -> Iterator[str]:
    first = next(pieces, b"")
    encoding, bom = read_bom(first)
    if not encoding and (declared := _DECLARED_ENCODING.search(first[:1024])):
        encoding = resolve_encoding(declared[1].decode())
        # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        encoding = None if encoding and encoding.startswith("utf") else encoding
    rest = chain([first.removeprefix(bom or b"")], pieces)
    return codecs.iterdecode(rest, encoding or "utf-8", errors="replace")


def _absolute(written: str, base: str) -> str | None:
    if len(written) > MAX_URL_LENGTH:
        return None
    try:
        if _ABSOLUTE.match(written):
            return normal_url(written)
        # On example.com, `example.com/a` lacks its scheme and is no relative path.
        has_host = written.removeprefix("www.").startswith(bare_host(base) + "/")
        url = join_url(base, "//" + written if has_host else written)
    except ValueError:
        return None
    return url if _ABSOLUTE.match(url) else None


def _iso_date(written: str) -> str | None:
    if _ISO_DATE.fullmatch(written):
        return written
    try:
        return iso_time(parsedate_to_datetime(written).timestamp())
    except (ValueError, OverflowError):
        return None
