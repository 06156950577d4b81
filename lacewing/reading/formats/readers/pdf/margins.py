"""Drops running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from lacewing.reading.formats.readers.pdf.layout import PageLayout
from lacewing.reading.formats.readers.pdf.lines import Row
from lacewing.reading.formats.readers.pdf.tables.model import TableLine

_MARGIN_SHARE = 0.18
_MARGIN_ROWS = 2
# In ems between baselines: more than lines of one paragraph have.
_SET_APART = 1.7
_PAGE_NUMBER = re.compile(r"^\W*(\d{1,5})\b|\b(\d{1,5})(?: ?(?:of|/) ?\d+)?\W*$")
_ROMAN_NUMBER = re.compile(r"[ivx]{1,6}")


def drop_running_rows(layouts: list[PageLayout], body_size: float) -> None:
    """A row in the margin goes if its words recur there, or its number keeps step with the page."""
    marked = [
        [(row, _marks(row, layout.number)) for row in _margin_rows(layout, body_size)]
        for layout in layouts
    ]
    counts = Counter(mark for rows in marked for _, marks in rows for mark in marks)
    enough = 2 if len(layouts) < 6 else 3
    for layout, rows in zip(layouts, marked, strict=True):
        for row, marks in rows:
            if row in layout.rows and any(counts[mark] >= enough for mark in marks):
                layout.rows.remove(row)


def _margin_rows(layout: PageLayout, body_size: float) -> Iterator[Row]:
    margin = _MARGIN_SHARE * (layout.bottom - layout.top)
    for rows, edge in ((layout.rows, layout.top), (layout.rows[::-1], layout.bottom)):
        for count in range(min(_MARGIN_ROWS, len(rows) - 1), 0, -1):
            last, following = rows[count - 1][0], rows[count][0]
            gap = abs(following.baseline - last.baseline)
            is_apart = gap > _SET_APART * last.size and not _is_of_table(rows[: count + 1])
            if abs(last.baseline - edge) < margin and is_apart:
                yield from (row for row in rows[:count] if row[0].size < 1.15 * body_size)
                break


def _is_of_table(rows: list[Row]) -> bool:
    """Whether the rows before the last are a table's, as a header on every page may be."""
    if any(isinstance(part, TableLine) for row in rows[:-1] for part in row):
        return True
    outer, inner = rows[-2:]
    is_near = abs(outer[0].baseline - inner[0].baseline) < 2.5 * outer[0].size
    pairs = zip(outer, inner, strict=False)
    is_aligned = all(a.left < b.right and b.left < a.right for a, b in pairs)
    return len(outer) == len(inner) > 1 and is_near and is_aligned


def _marks(row: Row, page_number: int) -> set[tuple[int, str | int]]:
    place = round(row[0].baseline / 4)
    text = " ".join(part.text for part in row)
    numbers = [int(first or last) for first, last in _PAGE_NUMBER.findall(text[:300])]
    steps = {(place, number - page_number) for number in numbers}
    return {(place, "i" if _ROMAN_NUMBER.fullmatch(text) else text), *steps}
