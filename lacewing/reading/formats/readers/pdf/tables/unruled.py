"""Finds the tables in a column of text that only their alignment marks out."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from lacewing.reading.formats.readers.pdf.drawings import Rules
from lacewing.reading.formats.readers.pdf.lines import (
    DOT_LEADER,
    LIST_MARKER,
    Row,
    TextLine,
    is_listing,
)
from lacewing.reading.formats.readers.pdf.tables.columns import is_number
from lacewing.reading.formats.readers.pdf.tables.model import Table, TableLine
from lacewing.reading.formats.readers.pdf.tables.ruled import extent_of, is_chart, table_in

# In ems.
_CELL_GAP = 1.1
_WIDEST_DROP = 3.2
_MOST_LINES_BETWEEN = 8
_TYPED_PAGE = 15
# What numbers a section, a clause or a note.
_is_label = re.compile(r"[A-Z]?[\d.]*\.\d*|\(?\w{1,4}\)|\[\w+\]|[a-zA-Z]\.|[^\w\s]").fullmatch


def split_at_tables(column: list[Row], rules: Rules) -> Iterator[Table | Row]:
    """The column's tables, ruled or not, and its other rows."""
    rows: list[Row] = []
    for row in column:
        if tables := [part.table for part in row if isinstance(part, TableLine)]:
            yield from _with_unruled(rows, rules)
            yield from tables
            rows, row = [], [part for part in row if not isinstance(part, TableLine)]
        if row:
            rows.append(row)
    yield from _with_unruled(rows, rules)


def _with_unruled(rows: list[Row], rules: Rules) -> Iterator[Table | Row]:
    is_typed = len(rows) > _TYPED_PAGE and all(row[0].is_code for row in rows)
    has_cells = [_has_cells(row, is_typed) for row in rows]
    done = index = 0
    while index < len(rows):
        end = _end_of_run(rows, has_cells, index) if has_cells[index] else index + 1
        if sum(has_cells[index:end]) > 1:
            start = index
            while start > done and _is_top_of_cell(rows[start - 1], rows[start], rows[index]):
                start -= 1
            if table := _table(rows[start:end], rules):
                yield from rows[done:start]
                yield table
                done = end
        index = end
    yield from rows[done:]


def _is_top_of_cell(row: Row, below: Row, cells: Row) -> bool:
    line = row[0]
    under = [part for part in cells if part.left < line.right and line.left < part.right]
    is_close = below[0].baseline - line.baseline < 1.3 * line.size
    is_alike = line.size == cells[-1].size and line.is_bold == cells[-1].is_bold
    return is_close and is_alike and len(under) < 2 and line.left > cells[0].right


def _has_cells(row: Row, is_typed: bool) -> bool:
    """Fixed-width text is a listing, unless it is figures on a page that has no other type."""
    if len(row) == 1:
        return False
    figures = sum(bool(is_number(part.text)) for part in row)
    if is_typed:
        figures = sum(bool(is_number(word.text)) for part in row for word in part.words) - 2
    if figures > 2 and (is_typed or not row[0].is_code):
        return True
    if is_listing(row) or _has_leader(row) or (figures < 2 and _is_justified(row)):
        return False
    if LIST_MARKER.fullmatch(row[0].text) or (_is_label(row[0].text) and not figures > 1):
        row = row[1:]
    return any(b.left - a.right > _CELL_GAP * b.size for a, b in pairwise(row))


def _has_leader(row: Row) -> bool:
    return any(DOT_LEADER.search(part.text) for part in row)


def _is_justified(row: Row) -> bool:
    """A line that was stretched to fit has wide gaps too, but all alike."""
    words = [word for part in row for word in part.words]
    gaps = [word.left - before.right for before, word in pairwise(words)]
    return len(gaps) > 2 and max(gaps) < min(1.4 * min(gaps), 2.5 * row[0].size)


def _end_of_run(rows: list[Row], has_cells: list[bool], start: int) -> int:
    last, end = start, start + 1
    for index in range(start + 1, len(rows)):
        row, cells = rows[index], rows[last]
        drop = (row[0].baseline - rows[index - 1][0].baseline) / row[0].size
        if drop > _WIDEST_DROP or row[0].size > 1.2 * max(part.size for part in cells):
            break
        pairs = zip(row, cells, strict=False)
        is_aligned = len(row) == len(cells) and all(abs(a.left - b.left) < 1 for a, b in pairs)
        if has_cells[index] or (is_aligned and len(row) > 2):
            last, end = index, index + 1
            continue
        under = [part for part in cells if part.left < row[-1].right and row[0].left < part.right]
        is_beside = row[0].left > cells[0].right
        is_prose = len(under) > 1 and not is_beside and len(row) == 1
        if is_prose or _has_leader(row) or index - last > _MOST_LINES_BETWEEN:
            break
        is_wrapped = is_beside or drop < 0.8 or (under and _is_wrapped(row[0], under[0]))
        if end == index and drop < 1.5 and is_wrapped:
            end += 1
    return end


def _is_wrapped(line: TextLine, above: TextLine) -> bool:
    return line.text[0].islower() and line.size == above.size and line.left > above.left - 1


def _table(rows: list[Row], rules: Rules) -> Table | None:
    table = None if is_chart(extent_of(rows), rules) else table_in(list(chain(*rows)), rules)
    if not table:
        return None
    full = sum(len({cell for cell in row if cell.lines}) > 1 for row in table.rows)
    return table if full > 1 and 2 * full > len(table.rows) else None
