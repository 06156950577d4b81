"""What a body is, from its bytes and its declared type. The URL has no say."""

import json
import re
from enum import Enum

_SNIFFED_LENGTH = 2048


class Kind(Enum):
    HTML = "text/html"
    TEXT = "text/plain"
    MARKDOWN = "text/markdown"
    JSON = "application/json"
    XML = "application/xml"
    BINARY = "application/octet-stream"


_SIGNATURES = {
    b"\x89PNG\r\n": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"\x1f\x8b\x08": "a gzip archive",
    b"\x7fELF": "a program",
}
_SIGNATURE = re.compile(b"|".join(map(re.escape, _SIGNATURES)))
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PROLOG = r"\s*+(?><\?.*?>\s*+|<!--.*?-->\s*+)*+"
_HTML_DOCUMENT = re.compile(rf"{_PROLOG}<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_XML_DOCUMENT = re.compile(r"\s*<(?:\?xml|rss|feed|urlset|sitemapindex|rdf:RDF)[\s>]")
_FEED = re.compile(rf"{_PROLOG}<(?:rss|feed|urlset|sitemapindex|rdf:RDF)[\s>]", re.S)
_TAG = re.compile(r"</[a-z][a-z0-9]*>|<(?:p|br|div|img|meta|h[1-6]|li|table)[\s/>]", re.I)
_MARKDOWN_MARK = re.compile(r"^(?:#{1,6} \S|```)", re.M)
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?[\d.]+\s*(?:,|\]\s*$)))')
_TEXT_APPLICATIONS = ("javascript", "yaml", "toml", "x-sh", "sql", "json", "jsonl", "x-tex")


def media_type_of(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].partition(",")[0].strip().lower()


def binary_name(body: bytes | str) -> str | None:
    """What the body is, if it starts as a well-known binary format does."""
    match = isinstance(body, bytes) and _SIGNATURE.match(body)
    return _SIGNATURES[match[0]] if match else None


def kind_of_text(text: str, media_type: str) -> Kind:
    """The kind of a decoded body. Servers mislabel, so unmistakable content beats the label."""
    start = text[:_SNIFFED_LENGTH]
    if _HTML_DOCUMENT.match(start):
        return Kind.HTML
    if len(_CONTROL_CHARACTER.findall(start)) > 2 + len(start) // 50:
        return Kind.BINARY
    if media_type.endswith("markdown"):
        return Kind.MARKDOWN
    if (media_type.endswith("json") or _JSON_START.match(start)) and _is_json(text):
        return Kind.JSON
    if _FEED.match(start):
        return Kind.XML
    if "html" in media_type:
        return Kind.HTML
    if media_type.endswith("xml") or _XML_DOCUMENT.match(start):
        return Kind.XML
    if media_type.startswith("text/") or media_type.endswith(_TEXT_APPLICATIONS):
        return Kind.TEXT
    if start.lstrip().startswith("<"):
        return Kind.HTML
    if _MARKDOWN_MARK.search(start):
        return Kind.MARKDOWN
    return Kind.HTML if _TAG.search(start) else Kind.TEXT


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True
