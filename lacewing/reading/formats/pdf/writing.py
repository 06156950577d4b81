"""Writes blocks as HTML, mending the words that line ends broke."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from html import escape
from itertools import groupby, pairwise

from lacewing.reading.formats.markup import code_block, link
from lacewing.reading.formats.pdf.lines import TextLine
from lacewing.reading.formats.pdf.text_blocks import (
    DOT_LEADER,
    LIST_MARKER,
    TextBlock,
    column_spans,
)
from lacewing.reading.formats.pdf.words import Word

_LETTERS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SUBSECTION = re.compile(r"(?<=\w)\.\d")
_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
# The width of a character in a fixed-width font, in ems, and the most of them in one gap.
_PITCH = 0.6
_WIDEST_GAP = 120


class HtmlWriter:
    def __init__(self, blocks: list[TextBlock]) -> None:
        self._blocks = blocks
        inner_words = (word.text for p in blocks for row in p.rows for word in row[0].words[1:-1])
        self._vocabulary = set(_LETTERS.findall(" ".join(inner_words).lower()))
        ranks = sorted({_rank(block) for block in blocks if block.kind == "heading"})
        self._levels = {rank: min(level, 6) for level, rank in enumerate(ranks, 1)}

    def html(self) -> Iterator[str]:
        for list_tag, run in groupby(self._blocks, _list_tag):
            blocks = list(run)
            if list_tag:
                start = _marker_number(blocks[0]) or 1
                items = "".join(f"<li>{self._inline(p.lines, skip=1)}</li>" for p in blocks)
                yield f'<{list_tag} start="{start}">{items}</{list_tag}>'
            else:
                yield from map(self._element, blocks)

    def _element(self, block: TextBlock) -> str:
        if block.kind == "code":
            return code_block(_code(block.lines))
        if block.kind == "table":
            return self._table(block)
        is_heading = block.kind == "heading"
        tag = f"h{self._levels[_rank(block)]}" if is_heading else "p"
        return f"<{tag}>{self._inline(block.lines)}</{tag}>"

    def _table(self, block: TextBlock) -> str:
        starts = [left for left, _ in column_spans(block.rows)]
        rows: list[str] = []
        for row in block.rows:
            cells: list[list[TextLine]] = [[] for _ in starts]
            for cell in row:
                cells[bisect_right(starts, cell.left) - 1].append(cell)
            tag = "th" if not rows and (row[0].is_bold or len(starts) > 2) else "td"
            rows.append("".join(f"<{tag}>{self._inline(cell)}</{tag}>" for cell in cells))
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _inline(self, lines: list[TextLine], skip: int = 0) -> str:
        pieces: list[tuple[str, str | None]] = []
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            pieces += [(f"{word.text} ", word.url) for word in line.words]
            if following:
                pieces[-1] = (self._line_end(line.words[-1], following.words[0]), pieces[-1][1])
        html = []
        for url, run in groupby(pieces[skip:], lambda piece: piece[1]):
            text = DOT_LEADER.sub(" … ", "".join(text for text, _ in run))
            html.append(link(url, text) if url else escape(text))
        return "".join(html).strip()

    def _line_end(self, last: Word, first: Word) -> str:
        """The last word of a line, with what belongs between it and the next."""
        if last.text.endswith("\u00ad"):
            return last.text[:-1]
        if len(last.text) > 1 and last.text.endswith("-"):
            return last.text[:-1] if self._is_broken_word(last.text[:-1], first.text) else last.text
        in_one_url = last.url is not None and last.url == first.url and "/" in last.text
        joined = in_one_url or _UNSPACED_SCRIPT.match(last.text[-1] + first.text[0])
        return last.text if joined else f"{last.text} "

    def _is_broken_word(self, before: str, after: str) -> bool:
        """Tells "exam-ple" from "well-known" by how the document spells them elsewhere."""
        if not (before[-1].isalpha() and after[0].islower()):
            return False
        head = _LETTERS.findall(before.lower())[-1:]
        tail = _LETTERS.findall(after.lower())[:1]
        if "".join(head + tail) in self._vocabulary:
            return True
        are_words = all(len(half) > 3 and half in self._vocabulary for half in head + tail)
        return not (are_words or "-".join(head + tail) in self._vocabulary)


def _rank(heading: TextBlock) -> tuple[int, int]:
    """Larger headings come first; of one size, "2" comes before "2.1"."""
    line = heading.rows[0][0]
    return -round(line.size), len(_SUBSECTION.findall(line.words[0].text))


def _marker_number(item: TextBlock) -> int | None:
    match = LIST_MARKER.fullmatch(item.rows[0][0].words[0].text)
    return int(match[1]) if match and match[1] else None


def _list_tag(block: TextBlock) -> str | None:
    if block.kind != "item":
        return None
    return "ul" if _marker_number(block) is None else "ol"


def _code(lines: list[TextLine]) -> str:
    first = lines[0].words[0]
    pitch = max((first.right - first.left) / len(first.text), first.style.size * _PITCH / 2)
    margin = min(line.left for line in lines)

    def spaces(width: float, least: int) -> str:
        return " " * min(max(round(width / pitch), least), _WIDEST_GAP)

    written = []
    for above, line in pairwise([lines[0], *lines]):
        if line.baseline - above.baseline > 1.9 * line.size:
            written.append("")
        rest = (spaces(b.left - a.right, 1) + b.text for a, b in pairwise(line.words))
        written.append(spaces(line.left - margin, 0) + line.words[0].text + "".join(rest))
    return "\n".join(written)
