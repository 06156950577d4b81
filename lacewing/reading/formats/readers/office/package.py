"""The ZIP archive of XML parts that a modern Office, OpenDocument or EPUB file is."""

import re
import zipfile
import zlib
from html import unescape
from io import BytesIO

from lacewing.reading.formats.problems import damaged, encrypted, too_large

MAX_UNPACKED_BYTES = 100_000_000
MAX_PARTS = 20_000

# Pictures and the like, which are never read.
_MEDIA = re.compile(
    r"\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf|svg|webp|mp[34]|mov|wmv|wav|[ot]tf)$", re.I
)
_ABOUT_PART = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
# The elements that may hold each fact, the best first.
_ABOUT = {
    "title": ["dc:title"],
    "author": ["meta:initial-creator", "dc:creator"],
    "description": ["dc:description"],
    "language": ["dc:language"],
    "date": ["dcterms:created", "meta:creation-date", "dc:date"],
    "last-modified": ["dcterms:modified"],
}


class Package:
    """`parts` may be changed, to tell the parser what it would not keep."""

    def __init__(self, data: bytes, name: str) -> None:
        try:
            with zipfile.ZipFile(BytesIO(data)) as archive:
                entries = [e for e in archive.infolist() if not _MEDIA.search(e.filename)]
                _check(entries, name)
                self.parts = {entry.filename: _unpacked(archive, entry) for entry in entries}
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError):
            raise damaged(name) from None

    def packed(self) -> bytes:
        with zipfile.ZipFile(data := BytesIO(), "w") as archive:
            for path, part in self.parts.items():
                archive.writestr(zipfile.ZipInfo(path), part)
        return data.getvalue()

    def about(self) -> dict[str, str | None]:
        xml = next((xml for path, xml in self.parts.items() if _ABOUT_PART.fullmatch(path)), b"")
        return {
            fact: next(filter(None, (text_of(xml, tag) for tag in tags)), None)
            for fact, tags in _ABOUT.items()
        }


def text_of(xml: bytes, tag: str) -> str:
    found = re.search(rb"<%b(?: [^<>]*+)?>([^<]*)" % tag.encode(), xml)
    return unescape(found[1].decode(errors="replace")).strip() if found else ""


def attribute(xml: bytes, name: str) -> str:
    found = re.search(rb' %b="([^"<]*)"' % name.encode(), xml)
    return unescape(found[1].decode(errors="replace")) if found else ""


def _check(entries: list[zipfile.ZipInfo], name: str) -> None:
    if any(entry.flag_bits & 1 for entry in entries):
        raise encrypted(name)
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise damaged(name)
    if len(entries) > MAX_PARTS:
        raise too_large(name, f"{len(entries):,} parts; the limit is {MAX_PARTS:,}")
    if (size := sum(entry.file_size for entry in entries)) > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // 10**6
        raise too_large(name, f"{size // 10**6:,} MB in it when unpacked; the limit is {limit} MB")


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # With no length given, an entry that understates its size would be inflated whole.
    with archive.open(entry) as part:
        return part.read(entry.file_size + 1)
