"""Joins words into lines, and puts the lines of a page's columns in reading order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import dropwhile, groupby, pairwise
from operator import attrgetter

from lacewing.reading.formats.readers.pdf.words import Word

LIST_MARKER = re.compile(r"[•◦▪■●○‣∙·–*-]|(\d{1,3})[.)]")
DOT_LEADER = re.compile(r"(?: ?\.){5,} ?")

FAR_LARGER = 2.5

# Distances are in ems: multiples of the font's size.
_WIDEST_SPACE = 0.8
_SAME_BASELINE = 0.55
_NARROWEST_COLUMN = 8
_FEWEST_COLUMN_LINES = 2
_GUTTERS_TRIED = 6
_MOST_COLUMNS = 6
_OPENING_ROWS = 2
_LEFT = attrgetter("left")


class TextLine:
    """Words that stand side by side: a whole line, or the part of one between wide gaps."""

    __slots__ = ("baseline", "is_bold", "is_code", "left", "right", "size", "text", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        first = words[0]
        self.left, self.right, self.baseline = first.left, first.right, first.baseline
        self.size, self.is_bold, self.is_code, _ = style = first.style
        self.text = first.text
        if len(words) == 1:
            return
        self.text = " ".join([word.text for word in words])
        is_mixed = False
        for word in words:
            if word.right > self.right:
                self.right = word.right
            elif word.left < self.left:
                self.left = word.left
            if word.style is not style:
                is_mixed = True
        if is_mixed:
            self._weigh_styles()

    def _weigh_styles(self) -> None:
        sizes: defaultdict[float, int] = defaultdict(int)
        for word in self.words:
            size, is_bold, is_fixed_width, _ = word.style
            # Code within prose is often set smaller, and does not speak for the line.
            sizes[size] += 1 if is_fixed_width else 10 * len(word.text)
            self.is_bold &= is_bold
            self.is_code &= is_fixed_width
        self.size = max(sizes, key=sizes.__getitem__)
        self.baseline = next(word.baseline for word in self.words if word.style.size == self.size)


# The parts that share a baseline, left to right.
Row = list[TextLine]


def rows_of(words: list[Word]) -> list[Row]:
    return into_rows(parts_of(words))


def parts_of(words: list[Word]) -> list[TextLine]:
    """Joins each word to the one that was drawn before it, if they are neighbours."""
    parts: list[list[Word]] = []
    before = None
    for word in words:
        em = word.style.size
        if before and before.style is not word.style:
            smaller, em = sorted((em, before.style.size))
            # Text of a far different size is a watermark or a drop capital.
            before = before if em < FAR_LARGER * smaller else None
        if (
            before
            and word.left - before.right < _WIDEST_SPACE * em > before.left - word.right
            and abs(word.baseline - before.baseline) < _SAME_BASELINE * em
            and word.tag is before.tag
        ):
            parts[-1].append(word)
        else:
            parts.append([word])
        before = word
    return list(map(TextLine, parts))


def into_rows(parts: Iterable[TextLine], tolerance: float = _SAME_BASELINE) -> list[Row]:
    rows: list[Row] = []
    for part in sorted(parts, key=attrgetter("baseline")):
        if rows and part.baseline - rows[-1][0].baseline < tolerance * part.size:
            rows[-1].append(part)
        else:
            rows.append([part])
    for row in rows:
        row.sort(key=_LEFT)
    return rows


def is_listing(parts: Row) -> bool:
    """Whether nearly all of it is in fixed-width type. A quote mark may be in another."""
    words = [word for part in parts for word in part.words]
    return 10 * sum(word.style.is_fixed_width for word in words) >= 8 * len(words)


def joined(parts: Row) -> TextLine:
    return parts[0] if len(parts) == 1 else TextLine([w for part in parts for w in part.words])


def columns_of(rows: list[Row], depth: int = 1) -> Iterator[list[Row]]:
    """Runs of rows in reading order: each column, and what spans the page above and below."""
    for gutter in _gutters(rows) if depth < _MOST_COLUMNS else ():
        if len(regions := _regions(rows, gutter)) > 1:
            for region in regions:
                yield from columns_of(region, depth + 1)
            return
    if rows:
        yield rows


def is_prose(part: TextLine) -> bool:
    return part.right - part.left > _NARROWEST_COLUMN * part.size and not part.is_code


def _gutters(rows: list[Row]) -> list[float]:
    """Where a column might start: just left of where many lines of prose do."""
    starts = Counter(round(part.left) for row in rows for part in row if is_prose(part))
    common = starts.most_common(_GUTTERS_TRIED)
    gutters = sorted(start - 3.0 for start, count in common if count >= _FEWEST_COLUMN_LINES)
    # Centred lines start nowhere in common.
    seconds = [row[1].left for row in rows if len(row) == 2 and all(map(is_prose, row))]
    return [*gutters, min(seconds) - 3] if len(seconds) > _FEWEST_COLUMN_LINES else gutters


def _regions(rows: list[Row], gutter: float) -> list[list[Row]]:
    regions: list[list[Row]] = [[]]
    for crosses, run in groupby(rows, lambda row: any(p.left < gutter < p.right for p in row)):
        band, opening = _without_opening(list(run), gutter)
        left = [part for row in band for part in row if part.left < gutter]
        right = [part for row in band for part in row if part.left >= gutter]
        if not crosses and _are_columns(left, right) and not _is_table(band, gutter):
            regions += [into_rows(left), into_rows(right), []]
        else:
            regions[-1] += band
        regions[-1] += opening
    return [region for region in regions if region]


def _without_opening(band: list[Row], gutter: float) -> tuple[list[Row], list[Row]]:
    """Cuts off a heading at the band's foot: it opens what comes below the columns."""
    for index in range(max(len(band) - _OPENING_ROWS, 0), len(band)):
        right = [part for row in band[index:] for part in row if part.left >= gutter]
        first = band[index][0]
        if first.is_bold and first.left < gutter and not any(map(is_prose, right)):
            return band[:index], band[index:]
    return band, []


def _are_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    """Columns are mostly prose on both sides, which the cells of a table are not."""
    for side in (left, right):
        prose = [part for part in side if is_prose(part)]
        length = sum(len(part.text) for part in side if not part.is_code)
        if len(prose) < _FEWEST_COLUMN_LINES or sum(len(p.text) for p in prose) < 0.6 * length:
            return False
    return right[0].baseline <= left[-1].baseline and left[0].baseline <= right[-1].baseline


def _is_table(band: list[Row], gutter: float) -> bool:
    """Whether most rows that reach both sides have a short cell beside their long ones."""
    rows = [row for row in band if row[0].left < gutter <= row[-1].left]
    with_cells = sum(len(row) > 2 and not all(map(is_prose, row)) for row in rows)
    return with_cells > 0.7 * len(rows) or start_in_step(band)


def start_in_step(rows: list[Row]) -> bool:
    """Whether texts side by side keep starting on one line, as cells do and columns do not."""

    def starts(row: Row) -> bool:
        firsts = [part.words[0].text for part in row]
        return len(row) > 1 and not any(w[0].islower() or LIST_MARKER.fullmatch(w) for w in firsts)

    # The last line of the text above may be among them.
    rows = list(dropwhile(lambda row: len(row) == 1, rows))
    drops = [below[0].baseline - above[0].baseline for above, below in pairwise(rows)]
    if len(drops) < 2 or any(DOT_LEADER.search(row[0].text) for row in rows):
        return False
    leading = max(min(drops), rows[1][0].size)
    spaced = [row for row, drop in zip(rows[1:], drops, strict=True) if drop > 1.18 * leading]
    in_step = sum(map(starts, spaced))
    has_header = starts(rows[0]) and all(part.is_bold for part in rows[0])
    is_same_size = rows[0][0].size == rows[1][0].size
    if (
        has_header
        and is_same_size
        and (2 * in_step > max(len(spaced), 2) or sum(map(starts, rows)) > 0.7 * len(rows))
    ):
        return True
    # Evenly set lines say nothing, unless a header shows that they are rows.
    is_uneven = len(spaced) < len(drops)
    return is_uneven and in_step >= max(3, 0.8 * len(spaced))
