"""The entries of a sitemap or feed, scanned from its markup.

XML parsers stop at a stray ampersand or tag, or recover by dropping what follows, and real
sitemaps are full of both. Here a fault costs one entry at most, and no entity is ever defined.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

ROOT = re.compile(r"<(?:([\w.-]+):)?(?:urlset|sitemapindex|rss|feed|rdf)[\s>/]", re.IGNORECASE)

_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "rdf")
_RECORDS = ("url", "sitemap", "item", "entry")
_ADDRESSES = ("loc", "link", "guid")
_DATES = ("lastmod", "updated", "pubdate", "date")
_TAG = re.compile(
    r"<(?>(/(?!loc|last)))?+(?:([\w.-]++):)?"
    rf"({'|'.join(_ROOTS + _RECORDS + _ADDRESSES + _DATES)})"
    r"([\s/][^<>]*+)?>([^<]*)",
    re.IGNORECASE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""\s(href|rel)\s*=\s*["']([^"']*)""")
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_SECTION_ENDS = {"<!--": "-->", "<![CDATA[": "]]>"}
_SECTION_START = re.compile("|".join(map(re.escape, _SECTION_ENDS)))
_LONGEST_FIELD = 64 * 1024


class Record(NamedTuple):
    """`kind` is its tag: url, sitemap, item or entry."""

    kind: str
    address: str
    date: str | None


class CutShort(Exception):
    """Reading ends here, for the reason given; what was read stays."""


def records(texts: Iterator[str], root_prefix: str) -> Iterator[Record]:
    """`texts` hold no comment or CDATA. A tag under another prefix is an extension's."""
    kind, is_closed = "", False
    fields: dict[str, str] = {}
    for closing, prefix, name, attributes, text in _tags(texts):
        name = name.lower()
        if name in _DATES and not closing:
            fields.setdefault("date", text.strip())
        elif prefix and prefix != root_prefix:
            continue
        elif name in _ADDRESSES and not closing:
            fields[name] = fields.get(name) or text.strip() or _own_href(attributes)
        # A feed's item may hold an image's `url`.
        elif name in _ROOTS or (name in _RECORDS and (name != "url" or kind != "item")):
            guid = fields.get("guid", "")
            address = fields.get("loc") or fields.get("link") or (guid.startswith("http") and guid)
            if kind and address:
                yield Record(kind, _unescaped(address), fields.get("date"))
            kind, fields = "" if closing or name in _ROOTS else name, {}
            is_closed = name in _ROOTS and bool(closing or attributes.endswith("/"))
    if not is_closed:
        raise CutShort("Its XML is cut off; the entries before that were read.")


def without_sections(texts: Iterator[str]) -> Iterator[str]:
    """The text with comments dropped, and CDATA turned into plain text."""
    end, held = "", ""
    for text in texts:
        text, at, kept = held + text, 0, []
        while found := re.compile(re.escape(end) or _SECTION_START).search(text, at):
            kept.append(_section_text(text[at : found.start()], end))
            end, at = _SECTION_ENDS.get(found[0], ""), found.end()
        # The last few characters may be the first of a marker.
        safe = max(at, len(text) - len("<![CDATA"))
        held = text[safe:]
        yield "".join(kept) + _section_text(text[at:safe], end)
    yield _section_text(held, end)


def _section_text(text: str, end: str) -> str:
    return "" if end == "-->" else text.replace("<", "&lt;") if end else text


def _tags(texts: Iterator[str]) -> Iterator[tuple[str, str, str, str, str]]:
    held = ""
    for text in texts:
        whole, mark, rest = (held + text).rpartition("<")
        held = mark + rest[:_LONGEST_FIELD]
        yield from _TAG.findall(whole)
    yield from _TAG.findall(held)


def _own_href(attributes: str) -> str:
    """Atom's link to the entry itself, not to its comments or enclosures."""
    values = dict(_ATTRIBUTE.findall(attributes))
    return str(values.get("href", "")) if values.get("rel", "alternate") == "alternate" else ""


def _unescaped(text: str) -> str:
    """Twice, as many generators escape what was escaped already."""
    if "&" not in text:
        return text
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text.replace("&amp;", "&"))
