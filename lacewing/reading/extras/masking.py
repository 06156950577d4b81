"""Masks private details in text, Markdown or HTML, even where markup or escapes split them."""

import re
from bisect import bisect_right
from html import unescape
from urllib.parse import unquote

from lacewing.reading.extras.pii import find_private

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


def redact(text: str) -> str:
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
