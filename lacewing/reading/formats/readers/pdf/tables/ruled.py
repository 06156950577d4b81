"""Finds the tables that rules mark out: boxed ones, and those with only horizontal rules."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from lacewing.reading.formats.readers.pdf.drawings import Box, Rule, Rules
from lacewing.reading.formats.readers.pdf.lines import (
    DOT_LEADER,
    Row,
    TextLine,
    into_rows,
    is_listing,
    start_in_step,
)
from lacewing.reading.formats.readers.pdf.tables.columns import Boundary, anchor, find_gutters
from lacewing.reading.formats.readers.pdf.tables.grid import build_table
from lacewing.reading.formats.readers.pdf.tables.model import Table, TableLine, stand_ins

# In points: how near two rules come when they meet.
_REACH = 3.5
# A page with more is a plan or graph paper.
_MOST_RULES = 1200
_LONGEST_HEADING = 40


def with_ruled_tables(parts: list[TextLine], rules: Rules) -> list[TextLine]:
    """The parts of a page, with stand-ins in place of those that are in such a table."""
    if len(rules.horizontal) < 2 or len(rules.horizontal) + len(rules.vertical) > _MOST_RULES:
        return parts
    page = _Page(parts)
    for box, horizontal, vertical in _lattices(rules):
        rows = _without_captions(page.rows_in(box), vertical)
        if rows and not is_chart(box, rules) and not _are_page_columns(rows, horizontal):
            page.replace(rows, build_table(rows, horizontal, vertical))
    for stack in _stacks(rules.horizontal):
        for rows in _runs(stack, page):
            box = Box(stack[0].start, rows[0][0].baseline, stack[0].end, rows[-1][0].baseline)
            if not is_chart(box, rules):
                page.replace(rows, build_table(rows, rules_in(box, rules.horizontal), []))
    return page.parts


def table_in(parts: list[TextLine], rules: Rules) -> Table | None:
    """The table that these parts are known or thought to be, by whatever rules are among them."""
    rows = into_rows(parts)
    box = extent_of(rows)
    vertical = [
        rule
        for rule in rules.vertical
        if box.left < rule.at < box.right and rule.start < box.bottom and rule.end > box.top
    ]
    return build_table(rows, rules_in(box, rules.horizontal), vertical)


def extent_of(rows: list[Row]) -> Box:
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    return Box(left, rows[0][0].baseline, right, rows[-1][0].baseline)


def is_chart(box: Box, rules: Rules) -> bool:
    """Whether a plot, which is more than a frame or an icon, takes up the box."""
    width, height = box.right - box.left, box.bottom - box.top
    return any(
        plot.left > box.left + 2
        and plot.right < box.right - 2
        and (plot.right - plot.left) > 0.15 * width
        and min(plot.bottom, box.bottom) - max(plot.top, box.top) > 0.15 * height
        for plot in rules.plots
    )


def rules_in(box: Box, horizontal: list[Rule]) -> list[Rule]:
    rules = horizontal[bisect_left(horizontal, (box.top,)) : bisect_left(horizontal, (box.bottom,))]
    return [rule for rule in rules if rule.end > box.left and rule.start < box.right]


class _Page:
    def __init__(self, parts: list[TextLine]) -> None:
        self.parts = sorted(parts, key=_middle)
        self._heights = list(map(_middle, self.parts))

    def rows_in(self, box: Box) -> list[Row]:
        """No rows, if another table is there."""
        level = self.parts[
            bisect_left(self._heights, box.top) : bisect_right(self._heights, box.bottom)
        ]
        inside = [p for p in level if box.left - _REACH < anchor(p, p.size) < box.right]
        return [] if any(type(part) is TableLine for part in inside) else into_rows(inside)

    def replace(self, rows: list[Row], table: Table | None) -> None:
        if table:
            taken = {part for row in rows for part in row}
            self.parts = [part for part in self.parts if part not in taken] + stand_ins(table)
            self.parts.sort(key=_middle)
            self._heights = list(map(_middle, self.parts))


def _middle(part: TextLine) -> float:
    return part.baseline - 0.3 * part.size


def _lattices(rules: Rules) -> Iterator[tuple[Box, list[Rule], list[Rule]]]:
    """Each set of rules that meet, with its inner vertical ones. The smallest comes first."""
    owners = {rule: {rule} for rule in rules.horizontal}
    uprights: defaultdict[Rule, list[Rule]] = defaultdict(list)
    for rule in rules.vertical:
        reach = Box(rule.at - _REACH, rule.start - _REACH, rule.at + _REACH, rule.end + _REACH)
        if met := rules_in(reach, rules.horizontal):
            uprights[met[0]].append(rule)
            group = owners[met[0]]
            for other in met:
                if other not in group:
                    group |= owners[other]
                    owners.update(dict.fromkeys(owners[other], group))
    found = []
    for group in {id(group): group for group in owners.values()}.values():
        horizontal = sorted(group)
        vertical = sorted(rule for member in group for rule in uprights.get(member, ()))
        left, right = min(r.start for r in horizontal), max(r.end for r in horizontal)
        if inner := [rule for rule in vertical if left + 2 * _REACH < rule.at < right - 2 * _REACH]:
            top = min(horizontal[0].at, *(rule.start for rule in vertical))
            bottom = max(horizontal[-1].at, *(rule.end for rule in vertical))
            found.append((Box(left, top, right, bottom), horizontal, inner))
    yield from sorted(found, key=lambda each: each[0].bottom - each[0].top)


def _without_captions(rows: list[Row], vertical: list[Rule]) -> list[Row]:
    """A frame may go round a table's title and notes too, but its inner rules stop short."""
    top, bottom = min(rule.start for rule in vertical), max(rule.end for rule in vertical)
    above = [row for row in rows if _middle(row[0]) < top]
    below = [row for row in rows if _middle(row[0]) > bottom]
    is_title = all(len(row) == 1 for row in above) and (
        sum(len(row[0].text) for row in above) > _LONGEST_HEADING
    )
    are_notes = 2 * sum(len(row) > 2 for row in below) < len(below) and not _has_gutter(below)
    return rows[len(above) if is_title else 0 : len(rows) - len(below) if are_notes else None]


def _has_gutter(rows: list[Row]) -> bool:
    return 2 * sum(len(row) > 1 and len(row[0].text) > 3 for row in rows) > len(rows)


def _are_page_columns(rows: list[Row], horizontal: list[Rule]) -> bool:
    """Whether it is running text side by side, with few rules across it."""
    if len(rows) < 8 * max(len(horizontal) - 1, 1) or start_in_step(rows):
        return False
    both = [row for row in rows if len(row) > 1]
    wide = [row for row in both if all(p.right - p.left > 10 * p.size for p in row)]
    return 2 * len(wide) > len(both)


def _stacks(horizontal: list[Rule]) -> list[list[Rule]]:
    """Rules of the same reach, one under another. The narrowest come first."""
    stacks: list[list[Rule]] = []
    for rule in horizontal:
        if rule.end - rule.start < 60:
            continue
        for stack in stacks:
            if abs(stack[0].start - rule.start) + abs(stack[0].end - rule.end) < 3 * _REACH:
                stack.append(rule)
                break
        else:
            stacks.append([rule])
    return sorted((s for s in stacks if len(s) > 1), key=lambda s: s[0].start - s[0].end)


def _runs(stack: list[Rule], page: _Page) -> Iterator[list[Row]]:
    """The rows of each run of bands between the rules that hold cells."""
    left, right = stack[0].start, stack[0].end
    run: list[Row] = []
    top = stack[0].at
    for upper, lower in zip(stack, [*stack[1:], None], strict=True):
        rows = page.rows_in(Box(left, upper.at, right, lower.at)) if lower else []
        if lower and _holds_cells(rows, upper, lower, bool(run)):
            top = top if run else upper.at
            run += rows
            continue
        if run and (gutters := list(find_gutters(run))):
            before = page.rows_in(Box(left, top - 70, right, top))[::-1]
            after = page.rows_in(Box(left, upper.at, right, lower.at if lower else 1e9))
            run = [*_more(before, top, gutters)[::-1], *run, *_more(after, upper.at, gutters)]
            if sum(len(row) > 1 for row in run) > 1:
                yield run
        run = []


def _holds_cells(rows: list[Row], upper: Rule, lower: Rule, in_table: bool) -> bool:
    if not rows:
        return lower.at - upper.at < 6
    if any(row[0].left < upper.start - 12 or row[-1].right > upper.end + 12 for row in rows):
        return False
    width = upper.end - upper.start
    several = [row for row in rows if len(row) > 1]
    if not several:
        # A heading over some columns, or over the rows below it.
        is_short = len(rows) == 1 and rows[0][0].right - rows[0][0].left < 0.7 * width
        is_placed = in_table or rows[0][0].left > upper.start + 0.25 * width
        return is_short and is_placed and lower.at - upper.at < 2.6 * rows[0][0].size
    if len(rows) > 2 and all(map(is_listing, rows)):
        return False
    if any(len(row) < 4 and DOT_LEADER.search(row[0].text + row[-1].text) for row in rows):
        return False
    gutters = [gutter.middle for gutter in find_gutters(rows)]
    crossing = [
        row for row in rows if row[0].right - row[0].left > 0.5 * width
        and any(row[0].left < x < row[0].right for x in gutters)
    ]  # fmt: skip
    drops = (b[0].baseline - a[0].baseline > 4 * b[0].size for a, b in pairwise(rows))
    margins = max(rows[0][0].baseline - upper.at, lower.at - rows[-1][0].baseline)
    return (
        bool(gutters)
        and len(crossing) <= 0.1 * len(several)
        and rows[0] not in crossing
        and rows[-1] not in crossing
        and margins < 3.2 * rows[0][0].size
        and not any(drops)
        and not _are_page_columns(rows, [])
    )


def _more(rows: list[Row], edge: float, gutters: list[Boundary]) -> list[Row]:
    """The rows beyond the outer rule that are of the table, as a header with no rule above is."""
    more: list[Row] = []
    middles = [gutter.middle for gutter in gutters]
    for row in rows:
        columns = {bisect_left(middles, (part.left + part.right) / 2) for part in row}
        distance = abs(row[0].baseline - edge) / row[0].size
        crosses = any(p.left < g.left and p.right > g.right for p in row for g in gutters)
        is_heading = all(part.is_bold for part in row) and (distance < 1.3 or len(row) > 1)
        has_cells = len(columns) > 1 and 2 * len(row) > len(gutters)
        if crosses or distance > 2.4 or not (has_cells or (is_heading and columns != {0})):
            break
        more.append(row)
        edge = row[0].baseline
    return more if any(len(row) > 1 for row in more) else []
