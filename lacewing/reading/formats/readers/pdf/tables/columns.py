"""A table's columns, from its vertical rules and the white space that runs down it."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lacewing.reading.formats.readers.pdf.drawings import Rule
from lacewing.reading.formats.readers.pdf.lines import Row, TextLine, joined
from lacewing.reading.formats.readers.pdf.words import Word

is_number = re.compile(r"[-–−+±<>≤≥~$€£¥ ]*[.,]?\d[\d.,%*†‡$€£¥ –/+-]*").fullmatch
# Signs that are set apart from what they belong to.
_PREFIXES = frozenset("•◦▪■●○‣∙·$€£¥")
# Leaders and typed rules. Three dots are a value: they stand for a missing one.
_is_filler = re.compile(r"[.…]{4,}|……+|[-_=]{6,}").fullmatch
# In ems: wider than a space between words, or between the thousands of a number.
_TIGHT_GAP = 0.42
# How many times more lines must have text on each side of a gutter than run across it.
_CONTRAST = 2.5
# In points.
_SAME_RULE = 4


class Boundary(NamedTuple):
    """What parts two columns: a gutter from `left` to `right`, or rules that stand there."""

    left: float
    right: float
    rules: tuple[Rule, ...] = ()

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def is_drawn_at(self, y: float) -> bool:
        return any(rule.start <= y <= rule.end for rule in self.rules)


def find_columns(rows: list[Row], vertical: list[Rule]) -> tuple[list[Row], list[Boundary]]:
    """The rows, cut into a part for each cell, and the boundaries in order."""
    drawn = _drawn_boundaries(vertical)
    rows = [row for row in (_phrases(row, drawn) for row in rows) if row]
    gutters = list(find_gutters(rows))
    if drawn:
        gutters = [gutter for gutter in gutters if _parts_figures(gutter, rows, drawn)]
    if gutters:
        middles = [gutter.middle for gutter in gutters]
        rows = [[p for part in row for p in _cut(part, gutters, middles)] for row in rows]
    return rows, sorted(drawn + gutters)


def find_gutters(rows: list[Row]) -> Iterator[Boundary]:
    """The valleys in how many lines have text at each point across the table."""
    parts = [part for row in rows if len(row) > 1 for part in row]
    steps = sorted([(part.left, 1) for part in parts] + [(part.right, -1) for part in parts])
    count = peak = 0
    valley: tuple[int, float, float] | None = None
    for (x, step), (following, _) in pairwise(steps):
        count += step
        if valley and count > _CONTRAST * valley[0]:
            if _parts_enough(rows, (valley[1] + valley[2]) / 2, valley[0]):
                yield Boundary(valley[1], valley[2])
                peak = 0
            valley = None
        peak = max(peak, count)
        is_low = peak > _CONTRAST * count and following - x > 1
        if is_low and (not valley or (count, x - following) < (valley[0], valley[1] - valley[2])):
            valley = count, x, following


def anchor(part: TextLine | Word, size: float) -> float:
    """A point that is in the text's own cell, even if the text overflows it."""
    return min((part.left + part.right) / 2, part.left + size)


def _parts_enough(rows: list[Row], x: float, crossing: int) -> bool:
    return not crossing or sum(row[0].left < x < row[-1].right for row in rows) > 2.5 * crossing


def _drawn_boundaries(vertical: list[Rule]) -> list[Boundary]:
    groups: list[list[Rule]] = []
    for rule in vertical:
        if groups and rule.at - groups[-1][-1].at < _SAME_RULE:
            groups[-1].append(rule)
        else:
            groups.append([rule])
    return [Boundary(group[0].at, group[-1].at, tuple(group)) for group in groups]


def _phrases(row: Row, drawn: list[Boundary]) -> Row:
    places = [boundary.left for boundary in drawn]

    def is_ruled(before: Word, word: Word) -> bool:
        size = word.style.size
        first, last = bisect(places, anchor(before, size)), bisect(places, anchor(word, size))
        return any(line.is_drawn_at(word.baseline - 0.3 * size) for line in drawn[first:last])

    phrases: Row = []
    for part in row:
        if len(part.words) == 1:
            pieces = [] if _is_filler(part.text) else [part]
        else:
            words = [word for word in part.words if not _is_filler(word.text)]
            if ". . ." in part.text:
                words = [word for word in words if word.text != "."]
            is_clear = not drawn or bisect(places, part.left) == bisect(places, part.right)
            groups = [words[:1]] if words else []
            for before, word in pairwise(words):
                if _are_two_figures(before, word) or (not is_clear and is_ruled(before, word)):
                    groups.append([word])
                else:
                    groups[-1].append(word)
            pieces = [part] if groups == [part.words] else list(map(TextLine, groups))
        if pieces and phrases:
            last, first = phrases[-1], pieces[0]
            belongs = last.text in _PREFIXES or first.left - last.right < 0.3 * first.size
            if belongs and not (drawn and is_ruled(last.words[-1], first.words[0])):
                pieces[0] = joined([phrases.pop(), first])
        phrases += pieces
    return phrases


def _are_two_figures(before: Word, word: Word) -> bool:
    is_wide = word.left - before.right > _TIGHT_GAP * word.style.size
    return is_wide and bool(is_number(before.text) and is_number(word.text))


def _parts_figures(gutter: Boundary, rows: list[Row], drawn: list[Boundary]) -> bool:
    """Inside a ruled column, only stacks of numbers are more than loosely set text."""
    places = [boundary.left for boundary in drawn]
    if any(gutter.left - 2 < x < gutter.right + 2 for x in places):
        return False
    column = bisect(places, gutter.middle)
    filled = parted = 0
    for row in rows:
        parts = [part for part in row if bisect(places, anchor(part, part.size)) == column]
        filled += bool(parts)
        parted += any(
            left.right <= gutter.middle <= right.left and is_number(right.text.strip("()"))
            for left, right in pairwise(parts)
        )
    return parted >= max(3, filled / 2)


def _cut(part: TextLine, gutters: list[Boundary], middles: list[float]) -> Row:
    """Splits cells that are set so tightly as to pass for one."""
    crossed = gutters[bisect(middles, part.left) : bisect(middles, part.right)]
    if not crossed:
        return [part]
    groups = [part.words[:1]]
    for before, word in pairwise(part.words):
        gap = (word.left - before.right) / part.size
        is_gap = gap > (0.9 if part.is_code else _TIGHT_GAP)
        if (is_gap or is_number(before.text + word.text)) and any(
            before.right <= gutter.right and gutter.left <= word.left for gutter in crossed
        ):
            groups.append([word])
        else:
            groups[-1].append(word)
    return list(map(TextLine, groups))
