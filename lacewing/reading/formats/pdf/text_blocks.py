"""Groups lines into blocks: paragraphs, headings, list items, code and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from lacewing.reading.formats.pdf.lines import Row, TextLine

LIST_MARKER = re.compile(r"[•◦▪■●○‣∙·–*-]|(\d{1,3})[.)]")
DOT_LEADER = re.compile(r"(?: ?\.){5,} ?")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]?$")
_NUMBERED_CAPITALS = re.compile(r"(?:[IVX]+\.|\d+\.?) [A-Z][A-Z ,&-]{4,}")
# In ems.
_CELL_GAP = 1.1
_INDENT = 0.7
_COMMON_LEADING = 1.3
_MAX_HEADING_LENGTH = 200
# Past this, it is the scattered labels of a map or a chart.
_MOST_COLUMNS = 60

Kind = Literal["paragraph", "heading", "item", "code", "table"]


@dataclass
class TextBlock:
    kind: Kind
    # A row per line. Only a table's rows have more than one part.
    rows: list[Row]

    @property
    def lines(self) -> list[TextLine]:
        return [row[0] for row in self.rows]


class TextBlockGrouper:
    """Takes a document's columns in order."""

    def __init__(self, columns: list[list[Row]], body_size: float) -> None:
        self._body_size = body_size
        self._leadings = _usual_leadings(columns)
        self.all: list[TextBlock] = []
        for column in columns:
            blocks = list(self._blocks(column))
            if interrupted := self._interrupted_by(blocks[0]):
                interrupted.rows += blocks.pop(0).rows
            self.all += blocks

    def _blocks(self, column: list[Row]) -> Iterator[TextBlock]:
        right_edge = max(row[-1].right for row in column)
        for has_cells, run in groupby(map(_cells, column), lambda cells: len(cells) > 1):
            rows = list(run)
            if has_cells and len(rows) > 1 and 1 < len(column_spans(rows)) <= _MOST_COLUMNS:
                yield TextBlock("table", rows)
                continue
            groups: list[list[TextLine]] = []
            for line in map(_joined, rows):
                if groups and self._continues(groups[-1], line, right_edge):
                    groups[-1].append(line)
                else:
                    groups.append([line])
            yield from (
                TextBlock(self._kind(lines), [[line] for line in lines]) for lines in groups
            )

    def _continues(self, lines: list[TextLine], line: TextLine, right_edge: float) -> bool:
        last, em = lines[-1], line.size
        drop = (line.baseline - last.baseline) / em
        leading = self._leadings.get(em, _COMMON_LEADING)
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
        if self._is_heading(lines, text):
            return "heading"
        if all(line.is_code for line in lines):
            return "code"
        return "item" if _starts_item(lines[0]) else "paragraph"

    def _is_heading(self, lines: list[TextLine], text: str) -> bool:
        if len(text) > _MAX_HEADING_LENGTH or DOT_LEADER.search(text):
            return False
        if sum(map(str.isalpha, text)) < 2:
            return False
        if self._is_large(lines[0]):
            return True
        stands_out = all(line.is_bold for line in lines) or _NUMBERED_CAPITALS.fullmatch(text)
        is_small = lines[0].size < 0.9 * self._body_size and not text.isupper()
        return bool(stands_out) and len(text) < 90 and text[-1] not in ".,;:" and not is_small

    def _is_large(self, line: TextLine) -> bool:
        return line.size > 1.15 * self._body_size

    def _interrupted_by(self, first: TextBlock) -> TextBlock | None:
        """The paragraph that goes on in this column, with perhaps some footnotes in between."""
        line = first.rows[0][0]
        if first.kind != "paragraph" or not line.text[0].islower():
            return None
        for block in self.all[:-6:-1]:
            last = block.rows[-1][0]
            if last.size > 0.95 * line.size:
                is_open = block.kind in ("paragraph", "item")
                return block if is_open and not _SENTENCE_END.search(last.text) else None
        return None


def column_spans(rows: list[Row]) -> list[tuple[float, float]]:
    """The left and right edges of a table's columns."""
    spans: list[tuple[float, float]] = []
    for left, right in sorted((cell.left, cell.right) for row in rows for cell in row):
        if spans and left <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], right))
        else:
            spans.append((left, right))
    return spans


def _usual_leadings(columns: list[list[Row]]) -> dict[float, float]:
    """For each font size, the distance in ems from a line of a paragraph to the next."""
    drops = Counter(
        (below[0].size, round((below[0].baseline - above[0].baseline) / below[0].size, 1))
        for column in columns
        for above, below in pairwise(column)
        if below[0].text[0].islower() and not _SENTENCE_END.search(above[-1].text)
    )
    # The most common comes last, and so wins.
    return {size: drop for (size, drop), _ in reversed(drops.most_common()) if 1 <= drop < 2.5}


def _cells(row: Row) -> Row:
    """The row's parts, joined wherever the gap is too narrow to be that between cells."""
    is_code = all(part.is_code for part in row)
    if is_code or _starts_item(row[0], alone=True) or any(DOT_LEADER.search(p.text) for p in row):
        return [_joined(row)]
    cells = [[row[0]]]
    for before, part in pairwise(row):
        if part.left - before.right < _CELL_GAP * part.size:
            cells[-1].append(part)
        else:
            cells.append([part])
    return [_joined(cell) for cell in cells]


def _joined(row: Row) -> TextLine:
    return row[0] if len(row) == 1 else TextLine([word for part in row for word in part.words])


def _starts_item(line: TextLine, alone: bool = False) -> bool:
    return (len(line.words) == 1) == alone and bool(LIST_MARKER.fullmatch(line.words[0].text))
