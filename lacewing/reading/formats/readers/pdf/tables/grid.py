"""Builds a table from the lines and rules in its part of the page."""

import math
from bisect import bisect
from collections import defaultdict
from itertools import chain, pairwise
from typing import NamedTuple

from lacewing.reading.formats.readers.pdf.drawings import Rule
from lacewing.reading.formats.readers.pdf.lines import Row, TextLine, into_rows, joined
from lacewing.reading.formats.readers.pdf.tables.columns import (
    Boundary,
    anchor,
    find_columns,
    is_number,
)
from lacewing.reading.formats.readers.pdf.tables.model import MOST_COLUMNS, Cell, Table, is_bold
from lacewing.reading.formats.readers.pdf.tables.rows import Entry, Line, RowFinder, entry_of

_MOST_HEADER_LINES = 8
# In ems. A cell that is centred in its row may be half a line off from the others.
_SAME_BASELINE = 0.3
# A table that has less of its slots filled is a chart or a blank form.
_LEAST_FILLED = 0.4
_LEAST_FILLED_IN_BOX = 0.2


class _Band(NamedTuple):
    """The lines between two rules, and the columns that the upper rule runs over."""

    ruled: set[int]
    lines: list[Line]


def build_table(rows: list[Row], horizontal: list[Rule], vertical: list[Rule]) -> Table | None:
    """None if the rows make no table. Otherwise it has all their text but dots and dashes."""
    rows, boundaries = find_columns(rows, vertical)
    boundaries = _in_use(boundaries, rows)
    if not 0 < len(boundaries) < MOST_COLUMNS:
        return None
    table = _Grid(rows, boundaries, horizontal).table()
    filled = [[cell for cell in row if cell.lines] for row in table.rows]
    least = (_LEAST_FILLED_IN_BOX if vertical else _LEAST_FILLED) * sum(map(len, table.rows))
    is_table = any(len(set(row)) > 1 for row in filled) and sum(map(len, filled)) > least
    return table if is_table else None


def _in_use(boundaries: list[Boundary], rows: list[Row]) -> list[Boundary]:
    """Drops those with no text beyond, and a gutter that only parts a heading from its figures."""
    middles = [boundary.middle for boundary in boundaries]
    used: list[set[int]] = [set() for _ in range(len(boundaries) + 1)]
    for number, row in enumerate(rows):
        for part in row:
            used[bisect(middles, anchor(part, part.size))].add(number)
    kept, left, is_merged = [], used[0], False
    for boundary, right in zip(boundaries, used[1:], strict=True):
        if not (left and right):
            left = left or right
            continue
        heading, figures = sorted((left, right), key=len)
        is_heading = len(heading) < min(3, len(figures)) and max(heading) < min(figures)
        is_merged = is_heading and not (boundary.rules or is_merged)
        if is_merged:
            left = left | right
        else:
            kept.append(boundary)
            left = right
    return kept


class _Grid:
    def __init__(self, rows: list[Row], boundaries: list[Boundary], horizontal: list[Rule]) -> None:
        self._boundaries = boundaries
        self._middles = [boundary.middle for boundary in boundaries]
        self._width = len(boundaries) + 1
        self._is_boxed = any(boundary.rules for boundary in boundaries)
        self._columns = {part: self._columns_of(part) for part in chain(*rows)}
        self._extents = self._column_extents()
        self._bands = self._banded(rows, horizontal)

    def table(self) -> Table:
        finder = RowFinder([right - left for left, right in self._extents])
        header = self._header_bands()
        body = self._bands[header:]
        line_count = sum(len(band.lines) for band in body)
        rows: list[_Band] = []
        header_rows = 0
        for number, (ruled, lines) in enumerate(self._bands):
            if len(lines) == 1:
                groups = [lines]
            elif number < header:
                groups = finder.in_header(lines)
            elif len(lines) < 0.6 * line_count or (self._is_boxed and len(lines) < 5):
                groups = finder.between_rules(lines, self._is_boxed)
            else:
                groups = finder.by_text(lines)
            # Rows that white space parts are parted in every column.
            rows += [_Band(ruled, groups[0])]
            rows += [_Band(set(range(self._width)), group) for group in groups[1:]]
            header_rows += len(groups) if number < header else 0
        return with_header(self._cells(rows, header_rows), header_rows)

    def _columns_of(self, part: TextLine) -> tuple[int, int]:
        first, last = bisect(self._middles, part.left), bisect(self._middles, part.right)
        if first == last:
            return first, last
        y = part.baseline - 0.3 * part.size
        own = bisect(self._middles, (part.left + part.right) / 2)
        if any(boundary.is_drawn_at(y) for boundary in self._boundaries[first:last]):
            own = bisect(self._middles, anchor(part, part.size))
            return own, own
        if first < own and part.left > self._boundaries[first].left - 1:
            first += 1
        if last > own and part.right < self._boundaries[last - 1].right + 1:
            last -= 1
        return first, last

    def _column_extents(self) -> list[tuple[float, float]]:
        parts: list[list[TextLine]] = [[] for _ in range(self._width)]
        for part, (first, last) in self._columns.items():
            if first == last:
                parts[first].append(part)
        edges = [self._middles[0], *self._middles, self._middles[-1]]
        return [
            (min([p.left for p in own]), max([p.right for p in own])) if own else room
            for own, room in zip(parts, pairwise(edges), strict=True)
        ]

    def _ruled_columns(self, rule: Rule, limits: list[float]) -> list[int]:
        """An underline runs under a part of a column, and a rule under all of it."""
        return [
            column
            for column, (left, right) in enumerate(self._extents)
            if rule.start < max(left, limits[column]) + 4
            and rule.end > min(right, limits[column + 1]) - 4
        ]

    def _banded(self, rows: list[Row], horizontal: list[Rule]) -> list[_Band]:
        ruled: defaultdict[float, set[int]] = defaultdict(set)
        short: list[tuple[Rule, list[int]]] = []
        # Text may overflow its column, and the table.
        start = min((rule.start for rule in horizontal if self._is_boxed), default=-math.inf)
        end = max((rule.end for rule in horizontal if self._is_boxed), default=math.inf)
        limits = [start, *self._middles, end]
        for rule in horizontal:
            if columns := self._ruled_columns(rule, limits):
                ruled[rule.at].update(columns)
                if 1 < len(columns) < self._width and not self._is_boxed:
                    short.append((rule, columns))
        heights = [y for y, columns in ruled.items() if self._is_boxed or len(columns) > 1]
        parts: list[list[TextLine]] = [[] for _ in range(len(heights) + 1)]
        for part in self._columns:
            parts[bisect(heights, part.baseline - 0.3 * part.size)].append(part)
        for rule, columns in short:
            self._spread_over(parts[heights.index(rule.at)], rule, columns)
        bands: list[_Band] = []
        above: set[int] = set()
        for y, own in zip([None, *heights], parts, strict=True):
            above |= set() if y is None else ruled[y]
            if own:
                bands.append(_Band(above, list(map(self._line, into_rows(own, _SAME_BASELINE)))))
                above = set()
        return bands

    def _spread_over(self, parts: list[TextLine], rule: Rule, columns: list[int]) -> None:
        """A heading with a short rule under it is over all the columns that the rule is."""
        near = [p for p in parts if rule.at - p.baseline < 1.5 * p.size]
        over = [p for p in near if p.right > rule.start and p.left < rule.end]
        if len(over) == 1:
            self._columns[over[0]] = columns[0], columns[-1]

    def _line(self, row: Row) -> Line:
        entries: dict[int, Entry] = {}
        start, reached = 0, -1
        for part in row:
            first, last = self._columns[part]
            if first > reached:
                start, reached = first, last
            elif start <= last:
                part, reached = joined([entries[start].text, part]), max(last, reached)
            else:
                part = joined([part, entries[start].text])
            entries[start] = entry_of(part, reached)
        return Line(row[0].baseline, max([part.size for part in row]), entries)

    def _header_bands(self) -> int:
        """How many bands are above the first rule that runs right across the table."""
        lines = 0
        for count, (band, below) in enumerate(pairwise(self._bands), 1):
            lines += len(band.lines)
            figures = sum(sum(e.is_number for e in ln.entries.values()) > 0 for ln in band.lines)
            labelled = sum(0 in line.entries and len(line.entries) > 1 for line in band.lines)
            if lines > _MOST_HEADER_LINES or min(figures, labelled) > 1:
                break
            if len(below.ruled) == self._width and not band.lines[-1].has_span:
                return count
        return 0

    def _cells(self, rows: list[_Band], header_rows: int) -> list[list[Cell]]:
        # A rule that is left out now and then makes a span. One seldom drawn is only a hint.
        heights = [row.lines[0].baseline - 0.3 * row.lines[0].size for row in rows]
        drawn = [list(map(boundary.is_drawn_at, heights)) for boundary in self._boundaries]
        is_usual = [2 * sum(column) >= len(rows) for column in drawn]
        grid: list[list[Cell]] = []
        for y, (ruled, lines) in enumerate(rows):
            open_sides = {
                x
                for x, boundary in enumerate(self._boundaries)
                if boundary.rules and not drawn[x][y] and (is_usual[x] or y < header_rows)
            }
            row = self._row(lines, open_sides)
            if grid and len(ruled) < self._width and (self._is_boxed or y < header_rows):
                _merge_down(grid[-1], row, ruled)
            if not grid or any(c.lines and c is not a for a, c in zip(grid[-1], row, strict=True)):
                grid.append(row)
        return grid

    def _row(self, lines: list[Line], open_sides: set[int]) -> list[Cell]:
        joins = {x for ln in lines for first, e in ln.entries.items() for x in range(first, e.last)}
        filled = {first for line in lines for first in line.entries}
        row, has_text = [Cell()], 0 in filled
        for x in range(1, self._width):
            if x - 1 in joins or (x - 1 in open_sides and not (has_text and x in filled)):
                row.append(row[-1])
                has_text |= x in filled
            else:
                row.append(Cell())
                has_text = x in filled
        for line in lines:
            for first, entry in line.entries.items():
                row[first].lines.append(entry.text)
        return row


def _merge_down(above: list[Cell], row: list[Cell], ruled: set[int]) -> None:
    """Lets cells grow into this row where no rule stops them."""
    for cell in dict.fromkeys(row):
        columns = [x for x, other in enumerate(row) if other is cell]
        upper = above[columns[0]]
        if ruled.intersection(columns) or columns != [x for x, c in enumerate(above) if c is upper]:
            continue
        if upper.lines and cell.lines:
            last, first = upper.lines[-1], cell.lines[0]
            if is_number(first.text) or first.baseline - last.baseline > 1.6 * first.size:
                continue
        upper.lines += cell.lines
        row[columns[0] : columns[-1] + 1] = [upper] * len(columns)


def with_header(rows: list[list[Cell]], ruled_off: int) -> Table:
    """Two columns are often names and values, so they have a header only if it stands out."""

    def has_number(row: list[Cell]) -> bool:
        return any(is_number(cell.text) for cell in row[1:])

    heads_figures = len(rows) > 2 and not has_number(rows[0]) and all(map(has_number, rows[1:3]))
    if len(rows[0]) > 2 or is_bold(rows[0]) or heads_figures:
        return Table(rows, max(min(ruled_off, len(rows) - 1), 1))
    return Table(rows)
