"""Joins words into lines, and puts the lines of a page's columns in reading order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from lacewing.reading.formats.pdf.words import Word

# Distances are in ems: multiples of the font's size.
_WIDEST_SPACE = 0.8
_SAME_BASELINE = 0.55
_NARROWEST_COLUMN = 8
_FEWEST_COLUMN_LINES = 2
_GUTTERS_TRIED = 6
_MOST_COLUMNS = 6
_OPENING_ROWS = 2


class TextLine:
    """Words that stand side by side: a whole line, or the part of one between wide gaps."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.text = " ".join([word.text for word in words])
        self.left = min([word.left for word in words])
        self.right = max([word.right for word in words])
        sizes: defaultdict[float, int] = defaultdict(int)
        self.is_bold = self.is_code = True
        for word in words:
            size, is_bold, is_fixed_width, _ = word.style
            # Code within prose is often set smaller, and does not speak for the line.
            sizes[size] += 1 if is_fixed_width else 10 * len(word.text)
            self.is_bold &= is_bold
            self.is_code &= is_fixed_width
        self.size = max(sizes, key=sizes.__getitem__)
        self.baseline = next(word.baseline for word in words if word.style.size == self.size)


# The parts that share a baseline, left to right.
Row = list[TextLine]


def rows_of(words: list[Word]) -> list[Row]:
    parts: list[list[Word]] = []
    for word in words:
        if parts and _are_neighbours(parts[-1][-1], word):
            parts[-1].append(word)
        else:
            parts.append([word])
    return _rows(map(TextLine, parts))


def columns_of(rows: list[Row], depth: int = 1) -> Iterator[list[Row]]:
    """Runs of rows in reading order: each column, and what spans the page above and below."""
    for gutter in _gutters(rows) if depth < _MOST_COLUMNS else ():
        if len(regions := _regions(rows, gutter)) > 1:
            for region in regions:
                yield from columns_of(region, depth + 1)
            return
    if rows:
        yield rows


def _are_neighbours(before: Word, word: Word) -> bool:
    em = max(before.style.size, word.style.size)
    gap = max(word.left - before.right, before.left - word.right)
    return gap < _WIDEST_SPACE * em and abs(word.baseline - before.baseline) < _SAME_BASELINE * em


def _rows(parts: Iterable[TextLine]) -> list[Row]:
    rows: list[Row] = []
    for part in sorted(parts, key=lambda part: part.baseline):
        if rows and part.baseline - rows[-1][0].baseline < _SAME_BASELINE * part.size:
            rows[-1].append(part)
        else:
            rows.append([part])
    return [sorted(row, key=lambda part: part.left) for row in rows]


def _is_prose(part: TextLine) -> bool:
    return part.right - part.left > _NARROWEST_COLUMN * part.size and not part.is_code


def _gutters(rows: list[Row]) -> list[float]:
    """Where a column might start: just left of where many lines of prose do."""
    starts = Counter(round(part.left) for row in rows for part in row if _is_prose(part))
    common = starts.most_common(_GUTTERS_TRIED)
    return sorted(start - 3 for start, count in common if count >= _FEWEST_COLUMN_LINES)


def _regions(rows: list[Row], gutter: float) -> list[list[Row]]:
    regions: list[list[Row]] = [[]]
    for crosses, run in groupby(rows, lambda row: any(p.left < gutter < p.right for p in row)):
        band, opening = _without_opening(list(run), gutter)
        left = [part for row in band for part in row if part.left < gutter]
        right = [part for row in band for part in row if part.left >= gutter]
        if not crosses and _are_columns(left, right) and not _is_table(band, gutter):
            regions += [_rows(left), _rows(right), []]
        else:
            regions[-1] += band
        regions[-1] += opening
    return [region for region in regions if region]


def _without_opening(band: list[Row], gutter: float) -> tuple[list[Row], list[Row]]:
    """Cuts off a heading at the band's foot: it opens what comes below the columns."""
    for index in range(max(len(band) - _OPENING_ROWS, 0), len(band)):
        right = [part for row in band[index:] for part in row if part.left >= gutter]
        first = band[index][0]
        if first.is_bold and first.left < gutter and not any(map(_is_prose, right)):
            return band[:index], band[index:]
    return band, []


def _are_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    """Columns are mostly prose on both sides, which the cells of a table are not."""
    for side in (left, right):
        prose = [part for part in side if _is_prose(part)]
        length = sum(len(part.text) for part in side if not part.is_code)
        if len(prose) < _FEWEST_COLUMN_LINES or sum(len(p.text) for p in prose) < 0.6 * length:
            return False
    return right[0].baseline <= left[-1].baseline and left[0].baseline <= right[-1].baseline


def _is_table(band: list[Row], gutter: float) -> bool:
    """Whether most rows that reach both sides have a short cell beside their long ones."""
    rows = [row for row in band if row[0].left < gutter <= row[-1].left]
    with_cells = sum(len(row) > 2 and not all(map(_is_prose, row)) for row in rows)
    return with_cells > 0.7 * len(rows)
