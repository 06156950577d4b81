"""The words of a PDF page, with their places and styles, from PDFium."""

import ctypes
import math
import re
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from lacewing.reading.formats.readers.pdf import calls

# The direction of text that runs along no edge of the page, as a watermark does.
SLANTED = 4
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# PDFium marks a hyphen at a line's end with a code of its own, and puts no break after it.
_LINE_END_HYPHENS = "\x02\ufffe"
_WORD = re.compile(rf"[^\s\x00{_LINE_END_HYPHENS}]+[{_LINE_END_HYPHENS}]?")
_SPELLINGS = {
    **dict.fromkeys(range(32)),
    **dict.fromkeys(map(ord, _LINE_END_HYPHENS), "-"),
    **str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}),
    # The bullets of the Symbol and Wingdings fonts.
    **dict.fromkeys([0xF0B7, 0xF0A7, 0xF06C, 0xF06E, 0xF076, 0xF0D8], "•"),
}
_SPECIAL = re.compile(
    rf"[\x01-\x08\x0e-\x1b\ud800-\uf8ff\ufb00-\ufb04\ufffe]|{RIGHT_TO_LEFT.pattern}"
)
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi(?:ital)?$|cmbx|cmb\d|sfbx", re.IGNORECASE)
_FIXED_FONT = re.compile(rb"mono(?!type)|monl|courier|consol|menlo|tt\d|typewriter", re.IGNORECASE)
_MAX_LINKS = 500
_MOST_TILT = math.radians(10)


class Style(NamedTuple):
    size: float
    is_bold: bool = False
    is_fixed_width: bool = False
    # Quarter turns, or `SLANTED`.
    direction: int = 0


@dataclass(slots=True, eq=False)
class Tag:
    """The paragraph, heading or list item that a tagged PDF puts some words in."""

    order: int
    heading_level: int = 0
    starts_item: bool = False


@dataclass(slots=True, eq=False)
class Word:
    """Placed as if its text ran left to right, with `baseline` growing down the page."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    tag: Tag | None = None
    url: str | None = None


# The baseline, style and tag of a text object.
_Run = tuple[float, Style, Tag | None]


class _Link(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float
    url: str


def upright(x: float, y: float, direction: int) -> tuple[float, float]:
    """A point of the page, as seen along text that runs in that direction."""
    return ((x, -y), (y, x), (-x, y), (-y, -x), (x, -y))[direction]


class PageWords:
    """`tags` are by the number that marks a piece of the page's content."""

    def __init__(self, page: Any, tags: Mapping[int, Tag]) -> None:
        self._links = _links(page)
        self._tags = tags
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        self._runs: dict[int | None, _Run] = {}
        self._styles: dict[tuple[int | None, float, bytes], Style] = {}
        # PDFium's answers are written to these, since making one costs more than the call.
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._origin_out = ctypes.byref(self._x), ctypes.byref(self._y)
        self._matrix = (ctypes.c_float * 6)()

    def read(self) -> list[Word]:
        text = self._text()
        matches = list(_WORD.finditer(text))
        firsts = [match.start() for match in matches]
        lasts = [match.end() - 1 for match in matches]
        objects = map(calls.char_object, repeat(self._handle), firsts)
        last_objects = map(calls.char_object, repeat(self._handle), lasts)
        places = self._boxes(firsts), self._boxes(lasts), objects, last_objects
        words: list[Word] = []
        runs, has_special = self._runs, _SPECIAL.search(text)
        for match, box, last_box, drawn, last_drawn in zip(matches, *places, strict=True):
            baseline, style, tag = runs.get(drawn) or self._run(match.start(), drawn)
            if (
                not (has_special and _SPECIAL.search(match[0]))
                and not style.direction
                and box[0] <= last_box[0]
                and (drawn == last_drawn or self._is_one_run(match, drawn, last_drawn))
            ):
                words.append(Word(match[0], box[0], last_box[2], baseline, style, tag))
            else:
                words += self._by_character(match)
        if self._links:
            self._add_links(words)
        return words

    def _text(self) -> str:
        """One character for each of PDFium's indexes."""
        count = self._text_page.count_chars()
        buffer = (ctypes.c_ushort * (2 * count + 1))()
        length = pdfium.FPDFText_GetText(self._handle, 0, count, buffer) - 1
        text = bytes(buffer)[: 2 * max(length, 0)].decode("utf-16-le", "ignore")
        if len(text) == length == count:
            return text
        codes = map(calls.char_code, repeat(self._handle), range(count))
        return "".join([chr(code) if code < 0x110000 else " " for code in codes])

    def _boxes(self, indexes: list[int] | range) -> Iterator[tuple[float, ...]]:
        """The left, top, right and bottom of each of those characters."""
        boxes = bytearray(16 * len(indexes) + 1)
        slots = map(
            ctypes.byref, repeat(ctypes.c_char.from_buffer(boxes)), range(0, len(boxes), 16)
        )
        sum(map(calls.char_box, repeat(self._handle), indexes, slots))
        return struct.iter_unpack("4f", boxes[:-1])

    def _is_one_run(self, match: re.Match[str], drawn: int | None, last_drawn: int | None) -> bool:
        baseline, _, tag = self._runs[drawn]
        last = self._runs.get(last_drawn) or self._run(match.end() - 1, last_drawn)
        return abs(last[0] - baseline) < 1 and last[2] is tag

    def _by_character(self, match: re.Match[str]) -> list[Word]:
        """The slow way, for what is raised, turned, or joined by PDFium in error.

        Its order for right-to-left letters cannot be trusted, so each stays a word of its own.
        """
        indexes = range(*match.span())
        words: list[Word] = []
        by_letter, before = RIGHT_TO_LEFT.search(match[0]), None
        for index, char, box in zip(indexes, match[0], self._boxes(indexes), strict=True):
            drawn = calls.char_object(self._handle, index)
            baseline, style, tag = run = self._runs.get(drawn) or self._run(index, drawn)
            left, right = _along(box, style.direction)
            is_new, before = drawn != before, drawn
            if by_letter or not words or (is_new and _is_apart(words[-1], char, left, run)):
                words.append(Word(char, left, right, baseline, style, tag))
                continue
            word = words[-1]
            # So that 10⁶ does not become 106.
            is_power = "0" <= char <= "9" and _is_raised(word, baseline, style)
            word.text += "⁰¹²³⁴⁵⁶⁷⁸⁹"[int(char)] if is_power else char
            word.left, word.right = min(word.left, left), max(word.right, right)
        if by_letter:
            # Some files give only the extent of the ink, which leaves gaps that are no spaces.
            for word, following in pairwise(sorted(words, key=lambda word: word.left)):
                if 0 < following.left - word.right < 0.3 * word.style.size:
                    word.right = following.left
        for word in words:
            # Letters past U+FFFF come as pairs of surrogates.
            text = word.text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
            word.text = text.translate(_SPELLINGS)
        return [word for word in words if word.text]

    def _run(self, index: int, drawn: int | None) -> _Run:
        handle, pointer = self._handle, ctypes.c_void_p(drawn)
        calls.char_matrix(handle, index, self._matrix)
        calls.char_origin(handle, index, *self._origin_out)
        key = calls.object_font(pointer), calls.char_size(handle, index), bytes(self._matrix)[:16]
        if (style := self._styles.get(key)) is None:
            style = self._styles[key] = self._style(index, key[1])
        x, y = self._x.value, self._y.value
        baseline = upright(x, y, style.direction)[1] if style.direction else -y
        tag = self._tags.get(calls.object_mark(pointer)) if self._tags else None
        run = self._runs[drawn] = baseline, style, tag
        return run

    def _style(self, index: int, size: float) -> Style:
        font = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._handle, index, font, len(font), None)
        a, b, c, d = self._matrix[:4]
        size, angle = abs(size * math.hypot(c, d)), math.atan2(b, a)
        if not math.isfinite(size + angle):
            return Style(1)
        turns = round(angle / (math.pi / 2))
        return Style(
            max(round(size, 1), 1),
            bool(_BOLD_FONT.search(font.value)),
            bool(_FIXED_FONT.search(font.value)),
            turns % 4 if abs(angle - turns * math.pi / 2) < _MOST_TILT else SLANTED,
        )

    def _add_links(self, words: list[Word]) -> None:
        for word in words:
            x, y = word.left + 1, word.baseline - 1
            if direction := word.style.direction:
                # Each of these turns is its own inverse.
                x, y = upright(x, y, direction)
            else:
                y = -y
            for left, bottom, right, top, url in self._links:
                if bottom <= y < top and left <= x < right:
                    word.url = url
                    break


def _along(box: tuple[float, ...], direction: int) -> tuple[float, float]:
    left, top, right, bottom = box
    return ((left, right), (bottom, top), (-right, -left), (-top, -bottom), (left, right))[
        direction
    ]


def _is_apart(word: Word, char: str, left: float, run: _Run) -> bool:
    """PDFium joins a column of single figures, and a cell to one that overflows into it."""
    baseline, style, tag = run
    if style.direction != word.style.direction or tag is not word.tag:
        return True
    if style.direction == SLANTED:
        return False
    em = max(style.size, word.style.size)
    reach = 0.3 if style.size == word.style.size else 0.7
    is_stacked = abs(baseline - word.baseline) > reach * em
    overlaps = word.left < left < word.right - 0.6 * em and char.isalnum()
    return (is_stacked or overlaps) and (word.text + char).isascii()


def _is_raised(word: Word, baseline: float, style: Style) -> bool:
    size = word.style.size
    return style.size < 0.85 * size and baseline < word.baseline - 0.2 * size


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
