"""Groups lines into blocks: paragraphs, headings, list items, code and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from lacewing.reading.formats.readers.pdf.layout import PageLayout
from lacewing.reading.formats.readers.pdf.lines import (
    DOT_LEADER,
    LIST_MARKER,
    Row,
    TextLine,
    columns_of,
    joined,
)
from lacewing.reading.formats.readers.pdf.tables.model import Table
from lacewing.reading.formats.readers.pdf.tables.unruled import split_at_tables

_SENTENCE_END = re.compile(r"[.!?:。！？؟][\"'”’)\]]?$")
_NUMBERED_CAPITALS = re.compile(r"(?:[IVX]+\.|\d+\.?) [A-Z][A-Z ,&-]{4,}")
# In ems.
_INDENT = 0.7
_COMMON_LEADING = 1.3
_MAX_HEADING_LENGTH = 200
_MOST_BLOCKS_BETWEEN = 8

# A label is a bold line that heads no section. An aside is text outside the flow, like a watermark.
Kind = Literal["paragraph", "heading", "item", "code", "table", "label", "aside"]


@dataclass(eq=False)
class TextBlock:
    kind: Kind
    # Empty for a table.
    lines: list[TextLine]
    page: int
    last_page: int
    table: Table | None = None
    heading_level: int = 0

    @property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines])


class TextBlockGrouper:
    """Takes a document's pages in order."""

    def __init__(self, layouts: list[PageLayout], body_size: float) -> None:
        self._body_size = body_size
        columns = [list(layout.columns()) for layout in layouts]
        self._leadings = _usual_leadings([column for page in columns for column in page])
        self.all: list[TextBlock] = []
        self._tables: set[Table] = set()
        stamped: set[str] = set()
        for layout, own in zip(layouts, columns, strict=True):
            for column in own:
                self._add(list(self._blocks(column, layout)))
            turned = [column for rows in layout.turned for column in columns_of(rows)]
            for column in turned:
                self._add_asides(list(self._blocks(column, layout)))
            # A watermark is on every page, and is worth saying once.
            for stamp in layout.stamps:
                if stamp.text not in stamped:
                    stamped.add(stamp.text)
                    self.all.append(TextBlock("aside", [stamp], layout.number, layout.number))

    def _add(self, blocks: list[TextBlock]) -> None:
        if blocks and (interrupted := self._continued_by(blocks[0])):
            interrupted.last_page = blocks[0].page
            interrupted.lines += blocks.pop(0).lines
        self.all += blocks

    def _add_asides(self, blocks: list[TextBlock]) -> None:
        for block in blocks:
            block.kind = "table" if block.table else "aside"
        self.all += blocks

    def _blocks(self, column: list[Row], layout: PageLayout) -> Iterator[TextBlock]:
        right_edge = max(row[-1].right for row in column)
        groups: list[Table | list[TextLine]] = []
        for item in split_at_tables(column, layout.rules):
            if isinstance(item, Table):
                if item not in self._tables:
                    self._tables.add(item)
                    groups.append(item)
                continue
            line, last = joined(item), groups[-1] if groups else None
            if isinstance(last, list) and self._continues(last, line, right_edge):
                last.append(line)
            else:
                groups.append([line])
        for group in groups:
            if isinstance(group, Table):
                yield TextBlock("table", [], layout.number, layout.number, group)
            else:
                yield TextBlock(self._kind(group), group, layout.number, layout.number)

    def _continues(self, lines: list[TextLine], line: TextLine, right_edge: float) -> bool:
        last, em = lines[-1], line.size
        drop = (line.baseline - last.baseline) / em
        leading = self._leadings.get(em, _COMMON_LEADING)
        tag, last_tag = line.words[0].tag, last.words[0].tag
        if tag and last_tag and not (last.is_code and line.is_code):
            if tag is last_tag:
                return drop < 2 * leading and not _starts_item(line)
            # Some programs tag every line as a paragraph.
            if tag.heading_level or tag.starts_item or not line.text[0].islower():
                return False
        if last.is_code and line.is_code:
            return drop < 2.4 * leading
        resized = abs(em - last.size) > 0.08 * em and not (line.is_code or last.is_code)
        if drop > 1.2 * leading or resized:
            return False
        if self._is_large(line):
            return True
        room = right_edge - last.right - (line.words[0].right - line.words[0].left)
        ended = bool(_SENTENCE_END.search(last.text))
        if _starts_item(line) and (ended or room > em or _starts_item(lines[0])):
            return False
        if DOT_LEADER.search(last.text) or ((lines[0].is_code or line.is_code) and room > em):
            return False
        if line.is_bold != last.is_bold and (ended or room > em):
            return False
        is_indented = line.left - last.left > _INDENT * em and not _starts_item(last)
        if ended:
            return not is_indented and room < 2 * em
        return line.text[0].islower() or room < 0.35 * (right_edge - last.left)

    def _kind(self, lines: list[TextLine]) -> Kind:
        text = " ".join(line.text for line in lines)
        tag = lines[0].words[0].tag
        if tag and tag.starts_item and not tag.heading_level:
            return "item"
        if (tag and tag.heading_level) or self._is_heading(lines, text):
            return "heading"
        if all(line.is_code for line in lines):
            return "code"
        return "item" if _starts_item(lines[0]) else "paragraph"

    def _is_heading(self, lines: list[TextLine], text: str) -> bool:
        if len(text) > _MAX_HEADING_LENGTH or DOT_LEADER.search(text):
            return False
        if sum(map(str.isalpha, text)) < 2 or _ends_with_page_number(lines[-1]):
            return False
        if self._is_large(lines[0]):
            return True
        stands_out = all(line.is_bold for line in lines) or _NUMBERED_CAPITALS.fullmatch(text)
        is_small = lines[0].size < 0.9 * self._body_size and not text.isupper()
        return bool(stands_out) and len(text) < 90 and text[-1] not in ".,;:" and not is_small

    def _is_large(self, line: TextLine) -> bool:
        return line.size > 1.15 * self._body_size

    def _continued_by(self, first: TextBlock) -> TextBlock | None:
        """The block that goes on in this column, with perhaps some footnotes in between."""
        size = self._body_size if first.table else first.lines[0].size
        for block in self.all[: -_MOST_BLOCKS_BETWEEN - 1 : -1]:
            if block.table:
                is_next = first.table and first.page == block.last_page + 1
                return (
                    block if is_next and first.table and block.table.extend(first.table) else None
                )
            last = block.lines[-1]
            is_footnote = last.size < 0.95 * size and block.kind != "code"
            if block.kind == "aside" or is_footnote:
                continue
            is_open = block.kind in ("paragraph", "item") and not _SENTENCE_END.search(last.text)
            runs_on = first.kind == "paragraph" and first.lines[0].text[0].islower()
            return block if is_open and runs_on else None
        return None


def _usual_leadings(columns: list[list[Row]]) -> dict[float, float]:
    """For each font size, the distance in ems from a line of a paragraph to the next."""
    drops = Counter(
        (below[0].size, round((below[0].baseline - above[0].baseline) / below[0].size, 1))
        for column in columns
        for above, below in pairwise(column)
        if type(below[0]) is TextLine
        and below[0].text[0].islower()
        and not _SENTENCE_END.search(above[-1].text)
    )
    # The most common comes last, and so wins.
    return {size: drop for (size, drop), _ in reversed(drops.most_common()) if 1 <= drop < 2.5}


def _ends_with_page_number(line: TextLine) -> bool:
    """As an entry in a table of contents does, far from its words."""
    *words, last = line.words
    return bool(words) and last.text.isdigit() and last.left - words[-1].right > 2 * line.size


def _starts_item(line: TextLine) -> bool:
    return len(line.words) > 1 and bool(LIST_MARKER.fullmatch(line.words[0].text))
