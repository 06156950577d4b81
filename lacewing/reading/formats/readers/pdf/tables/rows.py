"""Tells the lines that start a row from those that a cell wrapped onto."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from lacewing.reading.formats.readers.pdf.lines import TextLine
from lacewing.reading.formats.readers.pdf.tables.columns import is_number

# In ems between baselines. Lines closer than this are cells set at different heights in one row.
_OVERLAP = 0.8
_LOOSE_LEADING = 1.35
_WIDEST_LEADING = 1.65


class Entry(NamedTuple):
    """The text of one cell on one line, and the last column that it reaches."""

    text: TextLine
    last: int
    is_number: bool


class Line(NamedTuple):
    baseline: float
    size: float
    # By first column.
    entries: dict[int, Entry]

    @property
    def has_span(self) -> bool:
        return any(entry.last > first for first, entry in self.entries.items())


def entry_of(text: TextLine, last: int) -> Entry:
    return Entry(text, last, bool(is_number(text.text)))


class RowFinder:
    """`widths` are the room for text in each column."""

    def __init__(self, widths: list[float]) -> None:
        self._widths = widths

    def in_header(self, lines: list[Line]) -> list[list[Line]]:
        """Headings are stacked freely. Only one that is over several columns ends a row."""
        rows = [lines[:1]]
        for line in lines[1:]:
            spans = {
                column
                for above in rows[-1]
                for first, entry in above.entries.items()
                for column in range(first + 1, entry.last + 1)
                if first not in line.entries or line.entries[first].last != entry.last
            }
            if spans & line.entries.keys():
                rows.append([line])
            else:
                rows[-1].append(line)
        return rows

    def between_rules(self, lines: list[Line], is_boxed: bool) -> list[list[Line]]:
        """Where rules part most rows, it takes strong signs to find more."""
        columns = range(len(self._widths))
        stacks = [sum(c in ln.entries and ln.entries[c].is_number for ln in lines) for c in columns]
        # Numbers do not wrap, so each line with a label and a number is a row.
        labels = [
            ln for ln in lines if any(not entry.is_number for entry in ln.entries.values())
            and any(entry.is_number and stacks[c] > 1 for c, entry in ln.entries.items())
        ]  # fmt: skip
        records = [
            line for line in lines if len(line.entries) == len(columns)
            and not any(entry.text.text[0].islower() for entry in line.entries.values())
        ]  # fmt: skip
        is_several = len(labels) > 1 or max(stacks) > 2 or (not is_boxed and len(records) > 1)
        return self.by_text(lines) if is_several else [lines]

    def by_text(self, lines: list[Line]) -> list[list[Line]]:
        drops = [(b.baseline - a.baseline) / b.size for a, b in pairwise(lines)]
        leading = _leading(lines)
        widest = min(1.18 * leading, _WIDEST_LEADING)
        # Rows that are set further apart than the lines of a cell need little other sign.
        is_spaced = sum(drop > widest for drop in drops) > max(1, len(drops) / 10)
        # Otherwise lines that are all set loosely are rows, unless a sentence runs on.
        is_loose = not is_spaced and leading > _LOOSE_LEADING
        figures = Counter(c for ln in lines for c, entry in ln.entries.items() if entry.is_number)
        of_figures = {column for column, count in figures.items() if 2 * count > len(lines)}
        rows, above = [lines[:1]], dict(lines[0].entries)
        for line, drop in zip(lines[1:], drops, strict=True):
            shared = [(above[x], entry) for x, entry in line.entries.items() if x in above]
            has_two_figures = any(upper.is_number and lower.is_number for upper, lower in shared)
            if (
                drop <= widest
                and not has_two_figures
                and (
                    _are_headings(above, line.entries, of_figures)
                    or drop < _OVERLAP
                    or (is_spaced and self._could_continue(above, line))
                    or self._continues(above, line, is_loose)
                )
            ):
                rows[-1].append(line)
                above.update(line.entries)
            else:
                rows.append([line])
                above = dict(line.entries)
        return rows

    def _could_continue(self, above: dict[int, Entry], line: Line) -> bool:
        """A line that is set close is more of the row, if each of its texts had to wrap."""
        shared = [(x, above[x].text, entry.text) for x, entry in line.entries.items() if x in above]
        if any(upper.is_bold != lower.is_bold for _, upper, lower in shared):
            return False
        if 0 not in above:
            return True
        has_figures = any(entry.is_number for entry in line.entries.values())
        if has_figures and above.keys() == {0}:
            return not shared
        is_whole = len(shared) == len(self._widths)
        return all(self._room(*texts) < texts[1].size for texts in shared) and (
            not is_whole or any(self._wraps(*texts) for texts in shared)
        )

    def _continues(self, above: dict[int, Entry], line: Line, is_loose: bool) -> bool:
        shared = [(x, above[x].text, entry.text) for x, entry in line.entries.items() if x in above]
        if not shared:
            return 0 not in line.entries or 0 not in above
        if any(upper.is_bold != lower.is_bold for _, upper, lower in shared):
            return 0 not in line.entries and len(shared) == 1
        wraps = [self._wraps(*texts) for texts in shared]
        if 0 not in line.entries and 0 in above:
            return any(wraps)
        if is_loose or len(shared) == len(above) == len(line.entries) > 1:
            return all(wraps) and all(_runs_on(upper, lower) for _, upper, lower in shared)
        return all(wraps)

    def _room(self, column: int, upper: TextLine, lower: TextLine) -> float:
        """What would be left of the upper line, if the lower one's first word were on it."""
        first = lower.words[0]
        needed = upper.right - upper.left + 0.25 * lower.size + first.right - first.left
        return self._widths[column] - needed

    def _wraps(self, column: int, upper: TextLine, lower: TextLine) -> bool:
        room, width = self._room(column, upper, lower), self._widths[column]
        if _runs_on(upper, lower):
            return room < 0.4 * width
        is_outdented = lower.left < upper.left - lower.size / 2
        return room < lower.size and width > 6 * lower.size and not is_outdented


def _leading(lines: list[Line]) -> float:
    """The least distance in ems between two lines in one column."""
    baselines: dict[int, float] = {}
    drops = []
    for line in lines:
        drops += [
            (line.baseline - baselines[x]) / line.size for x in baselines.keys() & line.entries
        ]
        baselines.update(dict.fromkeys(line.entries, line.baseline))
    return min((drop for drop in drops if drop > _OVERLAP + 0.1), default=1)


def _are_headings(above: dict[int, Entry], below: dict[int, Entry], of_figures: set[int]) -> bool:
    """Words stacked in columns of figures are headings, whether or not a rule sets them off."""
    shared = above.keys() & below.keys() & of_figures
    if not shared or any(entry.is_number for entry in [*above.values(), *below.values()]):
        return False
    return all(
        above[x].last == below[x].last
        and above[x].text.text != below[x].text.text
        and sum(map(str.isalpha, above[x].text.text)) > 3
        for x in shared
    )


def _runs_on(upper: TextLine, lower: TextLine) -> bool:
    is_open = len(upper.text) > 1 and upper.text[-1] in "-,/&"
    return is_open or lower.text[0] == "(" or (lower.text[0].islower() and " " in upper.text)
