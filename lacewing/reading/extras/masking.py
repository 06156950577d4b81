"""`redact_pii`: masks private details in a page, even where markup or escapes split them."""

import re
from bisect import bisect_right
from dataclasses import is_dataclass, replace
from html import unescape
from typing import Any
from urllib.parse import unquote

from lacewing.page import Image, Page

_INLINE_TAG = r"</?(?:a|b|i|u|s|em|strong|span|font|code|mark|small|wbr)"
_TAG_WITH_ATTRIBUTES = re.compile(rf"{_INLINE_TAG}\s[^<>=]*+=[^<>]*+>", re.IGNORECASE)
_DISGUISE = re.compile(
    # Each starts with one of these, and to say so makes the search several times as fast.
    r"(?=[<*`\\&%\u00ad\u200b])"
    rf"(?:(?P<markup>{_INLINE_TAG}(?:\s[^<>]*+)?/?>"
    r"|<!-- ?-->|\*++|`++|\\(?=[_.@()+-])|[\u00ad\u200b])"
    r"|(?P<entity>&#?\w{1,8};)|(?P<percent>%(?:40|2[089BbDdEe]))"
    r"|\\u00(?P<code>[2-7][0-9a-f])|\\[nt])",
    re.IGNORECASE,
)
# Not the page's words: what the caller asked for, what we computed, and pictures.
_LEFT_ALONE = frozenset({"url", "requested_url", "content_hash", "extracted_at", "screenshot"})
# Under these keys, a value is a phone number however it is written.
_PHONE_KEYS = ("telephone", "phone", "phone_number", "faxnumber")
# Under these, digits name a thing, even if they would pass for a card's.
_PRODUCT_KEYS = ("sku", "gtin", "mpn", "isbn", "productid", "ordernumber", "price")


def redact_page(page: Page) -> Page:
    """Mask every text of the page, wherever it is nested."""
    texts = {name: _redacted(v) for name, v in vars(page).items() if name not in _LEFT_ALONE}
    return replace(page, **texts)


def _redacted(value: Any, key: str = "") -> Any:
    if isinstance(value, str | int) and not isinstance(value, bool):
        return _redacted_scalar(value, key.lower())
    if isinstance(value, list | tuple):
        return [_redacted(item, key) for item in value]
    if isinstance(value, dict):
        # RDFa wraps each value in an object.
        return {redact(k): _redacted(v, key if k == "@value" else k) for k, v in value.items()}
    if isinstance(value, Image):
        return replace(value, url=redact(value.url), alt=redact(value.alt))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{name: _redacted(part, name) for name, part in vars(value).items()})
    return value


def _redacted_scalar(value: str | int, key: str) -> str | int:
    from lacewing.reading.extras.pii import PHONE

    text = str(value)
    if key.startswith(_PRODUCT_KEYS) and text.isdigit():
        return value
    masked = redact(text)
    if masked != text:
        return masked
    is_phone = key.endswith(_PHONE_KEYS) and sum(map(str.isdigit, text)) >= 7
    return PHONE if is_phone else value


def redact(text: str) -> str:
    """Mask plain text, Markdown or HTML."""
    # Its patterns take long to compile, and few callers ask for masking.
    from lacewing.reading.extras.pii import find_private

    view = _PlainText(text)
    parts, done = [], 0
    for start, end, mask in find_private(view.text):
        start, end = view.source_span(start, end)
        # Markup inside stays, so that what it opens or closes is still balanced.
        kept = (match["markup"] or "" for match in _DISGUISE.finditer(text, start, end))
        parts += [text[done:start], mask, *(markup for markup in kept if markup != "\\")]
        done = end
    masked = "".join([*parts, text[done:]])
    # The view leaves out inline tags, so their attributes are masked on their own.
    return _TAG_WITH_ATTRIBUTES.sub(lambda tag: f"<{redact(tag[0][1:])}", masked)


class _PlainText:
    """A text as a reader sees it, and the way back to positions in its source."""

    def __init__(self, source: str) -> None:
        # Where each piece starts, here and in the source.
        self._starts, self._source_starts = [0], [0]
        pieces, length = [], 0
        for match in _DISGUISE.finditer(source):
            plain, meant = source[self._source_starts[-1] : match.start()], _meaning(match)
            pieces += [plain, meant]
            self._starts += [length + len(plain), length := length + len(plain) + len(meant)]
            self._source_starts += match.span()
        self.text = "".join([*pieces, source[self._source_starts[-1] :]])

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, end - 1))
        source_start = self._source_starts[first] + start - self._starts[first]
        ends_in_escape = last % 2 == 1
        if ends_in_escape:
            return source_start, self._source_starts[last + 1]
        return source_start, self._source_starts[last] + end - self._starts[last]


def _meaning(match: re.Match[str]) -> str:
    if match["markup"]:
        return ""
    if match["entity"]:
        return unescape(match[0])[:1]
    if match["percent"]:
        return unquote(match[0])
    return chr(int(match["code"], 16)) if match["code"] else "\n"
