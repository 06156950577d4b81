"""A table that has been found, and what stands for it among a page's lines."""

from dataclasses import dataclass, field
from itertools import chain

from lacewing.reading.formats.readers.pdf.lines import Row, TextLine
from lacewing.reading.formats.readers.pdf.words import Style, Word

# Past this, it is the scattered labels of a map or a chart.
MOST_COLUMNS = 60
_PROSE_LENGTH = 60


@dataclass(slots=True, eq=False)
class Cell:
    lines: list[TextLine] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines])


@dataclass(eq=False)
class Table:
    # A cell is in every slot that it spans, and those make a rectangle.
    rows: list[list[Cell]]
    header_rows: int = 0

    @property
    def lines(self) -> list[TextLine]:
        return [line for cell in dict.fromkeys(chain(*self.rows)) for line in cell.lines]

    def extend(self, rest: "Table") -> bool:
        """Take in the rows of the next page's table, if it is more of this one."""
        if len(rest.rows[0]) != len(self.rows[0]):
            return False
        repeated = 0
        for own, other in zip(self.rows[: max(self.header_rows, 1)], rest.rows, strict=False):
            if [cell.text for cell in own] != [cell.text for cell in other]:
                break
            repeated += 1
        if not repeated and (_has_own_header(rest) or not _are_aligned(self, rest)):
            return False
        self.rows += rest.rows[repeated:]
        return True


class TableLine(TextLine):
    """Holds a table's place, as a line of prose would, while the page's columns are found."""

    __slots__ = ("table",)

    def __init__(self, table: Table, like: Word, left: float, right: float) -> None:
        style = Style(like.style.size)
        super().__init__([Word("x" * _PROSE_LENGTH, left, right, like.baseline, style, like.tag)])
        self.table = table


def stand_ins(table: Table) -> list[TableLine]:
    """One for the table's first line, one for its last, and one between them."""
    lines = sorted(table.lines, key=lambda line: line.baseline)
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    chosen = dict.fromkeys([lines[0], lines[len(lines) // 2], lines[-1]])
    return [TableLine(table, line.words[0], left, right) for line in chosen]


def is_bold(row: list[Cell]) -> bool:
    lines: Row = [line for cell in row for line in cell.lines]
    return bool(lines) and all(line.is_bold for line in lines)


def _has_own_header(table: Table) -> bool:
    return is_bold(table.rows[0]) and not all(map(is_bold, table.rows[:3]))


def _are_aligned(first: Table, second: Table) -> bool:
    """Whether their columns overlap, give or take the shift between facing pages."""
    upper, lower = _extents(first), _extents(second)
    pairs = [(a, b) for a, b in zip(upper, lower, strict=True) if a and b]
    shifts = (0, pairs[0][0][0] - pairs[0][1][0]) if pairs else ()
    return any(all(a[0] < b[1] + by and b[0] + by < a[1] for a, b in pairs) for by in shifts)


def _extents(table: Table) -> list[tuple[float, float] | None]:
    columns = zip(*table.rows[-20:], strict=True)
    lines = ([line for cell in column for line in cell.lines] for column in columns)
    return [(min(p.left for p in c), max(p.right for p in c)) if c else None for c in lines]
