"""The words of a PDF page, with their places and styles, from PDFium."""

import ctypes
import math
import re
from dataclasses import dataclass
from functools import partial
from itertools import repeat, starmap
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

# PDFium marks a hyphen at a line's end with a code of its own, and puts no break after it.
_LINE_END_HYPHENS = "\x02\ufffe"
_WORD = re.compile(rf"[^\s\x00{_LINE_END_HYPHENS}]+[{_LINE_END_HYPHENS}]?")
_SPELLINGS = {
    **dict.fromkeys(range(32)),
    **dict.fromkeys(map(ord, _LINE_END_HYPHENS), "-"),
    **str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•"}),
}
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi(?:ital)?$|cmbx|cmb\d|sfbx", re.IGNORECASE)
_FIXED_FONT = re.compile(rb"mono(?!type)|monl|courier|consol|menlo|tt\d|typewriter", re.IGNORECASE)
_DIGIT = re.compile("[0-9]")
_MAX_LINKS = 500


class Style(NamedTuple):
    size: float
    is_bold: bool
    is_fixed_width: bool
    quarter_turns: int


@dataclass(slots=True)
class Word:
    """Placed as if its text ran left to right, with `baseline` growing down the page."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    url: str | None


class _Link(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float
    url: str


def upright(x: float, y: float, quarter_turns: int) -> tuple[float, float]:
    """A point of the page, as seen along text that is turned so far."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[quarter_turns]


class PageWords:
    def __init__(self, page: Any) -> None:
        self._links = _links(page)
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        self._styles: dict[bytes, Style] = {}
        # PDFium's answers are written to these, since making one costs more than the call.
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()

    def read(self) -> list[Word]:
        # By character, since offsets into the page's text as a whole drift from these indexes.
        indexes = range(self._text_page.count_chars())
        codes = map(pdfium.FPDFText_GetUnicode, repeat(self._handle), indexes)
        text = "".join([chr(code) if code < 0x110000 else " " for code in codes])
        words: list[Word] = []
        for match in _WORD.finditer(text):
            if self._is_stack(match):
                words += starmap(self._word, enumerate(match[0], match.start()))
            else:
                words.append(self._word(match.start(), match[0]))
        return [word for word in words if word.text]

    def _is_stack(self, match: re.Match[str]) -> bool:
        """PDFium takes a column of single figures for vertical writing, and joins them."""
        text = match[0]
        if text.isalpha() or len(text) == 1 or not text.isascii():
            return False
        first, last = match.start(), match.end() - 1
        (left, top), (right, bottom) = self._origin(first), self._origin(last)
        return abs(left - right) < abs(top - bottom) and self._style(first).quarter_turns == 0

    def _word(self, first: int, text: str) -> Word:
        style = self._style(first)
        turns = style.quarter_turns
        edges = self._edges(first, turns) + self._edges(first + len(text) - 1, turns)
        x, y = self._origin(first)
        text = self._spelled(first, text)
        return Word(text, min(edges), max(edges), upright(x, y, turns)[1], style, self._url(x, y))

    def _url(self, x: float, y: float) -> str | None:
        for left, bottom, right, top, url in self._links:
            if bottom <= y + 1 < top and left <= x + 1 < right:
                return url
        return None

    def _spelled(self, first: int, text: str) -> str:
        if not text.isalpha():
            text = _DIGIT.sub(partial(self._placed, first), text)
            # Letters past U+FFFF come as pairs of surrogates.
            text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
        return text.translate(_SPELLINGS)

    def _placed(self, first: int, digit: re.Match[str]) -> str:
        """Raised digits stay raised, so that 10⁶ does not become 106."""
        index, size = first + digit.start(), self._style(first).size
        is_small = self._style(index).size < 0.85 * size
        is_raised = is_small and self._origin(index)[1] > self._origin(first)[1] + 0.2 * size
        return "⁰¹²³⁴⁵⁶⁷⁸⁹"[int(digit[0])] if is_raised else digit[0]

    def _origin(self, index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def _edges(self, index: int, quarter_turns: int) -> tuple[float, float]:
        """Of a character, along its line."""
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, box := self._box)
        start, end = (box.bottom, box.top) if quarter_turns % 2 else (box.left, box.right)
        return (start, end) if quarter_turns < 2 else (-start, -end)

    def _style(self, index: int) -> Style:
        text_object = bytes(pdfium.FPDFText_GetTextObject(self._handle, index))
        if text_object not in self._styles:
            matrix, font = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
            pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
            pdfium.FPDFText_GetFontInfo(self._handle, index, font, len(font), None)
            size = pdfium.FPDFText_GetFontSize(self._handle, index) * math.hypot(matrix.c, matrix.d)
            self._styles[text_object] = Style(
                max(round(abs(size), 1), 1),
                bool(_BOLD_FONT.search(font.value)),
                bool(_FIXED_FONT.search(font.value)),
                round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4,
            )
        return self._styles[text_object]


def _links(page: Any) -> list[_Link]:
    links: list[_Link] = []
    position, link = ctypes.c_int(), pdfium.FPDF_LINK()
    while len(links) < _MAX_LINKS and pdfium.FPDFLink_Enumerate(page, position, link):
        action, box = pdfium.FPDFLink_GetAction(link), pdfium.FS_RECTF()
        if action and (length := pdfium.FPDFAction_GetURIPath(page.pdf, action, None, 0)):
            url = ctypes.create_string_buffer(length)
            pdfium.FPDFAction_GetURIPath(page.pdf, action, url, length)
            pdfium.FPDFLink_GetAnnotRect(link, box)
            target = url.value.decode(errors="replace")
            links.append(_Link(box.left, box.bottom, box.right, box.top, target))
    return links
