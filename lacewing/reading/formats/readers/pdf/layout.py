"""Lays out one page: its rows of text with its tables among them, and what is set apart."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from lacewing.reading.formats.readers.pdf.bidi import in_logical_order
from lacewing.reading.formats.readers.pdf.drawings import Drawing, Extent, Rules
from lacewing.reading.formats.readers.pdf.lines import (
    FAR_LARGER,
    Row,
    TextLine,
    columns_of,
    into_rows,
    parts_of,
    rows_of,
)
from lacewing.reading.formats.readers.pdf.tables.ruled import with_ruled_tables
from lacewing.reading.formats.readers.pdf.tags import Structure
from lacewing.reading.formats.readers.pdf.words import SLANTED, Word, upright

# The share of a page's lines that must have tags for their order to be followed.
_LEAST_TAGGED = 0.7
# In ems: more than the cells of one row differ by.
_STEP_BACK = 4


@dataclass
class PageLayout:
    """The rows of a page between its top and bottom edges."""

    number: int
    rows: list[Row]
    top: float
    bottom: float
    rules: Rules
    # Text that runs another way, as the label of an axis does.
    turned: list[list[Row]] = field(default_factory=list)
    # Text that is slanted, or that lies over other text.
    stamps: list[TextLine] = field(default_factory=list)

    def columns(self) -> Iterator[list[Row]]:
        """Runs of rows in reading order: that of the tags, or else that of the layout."""
        parts = [part for row in self.rows for part in row]
        tagged = [part for part in parts if part.words[0].tag]
        if len(tagged) > _LEAST_TAGGED * len(parts):
            yield from _in_tagged_order(tagged)
            yield from columns_of(into_rows(part for part in parts if not part.words[0].tag))
        else:
            yield from columns_of(self.rows)


def lay_out(
    number: int, words: list[Word], drawing: Drawing, structure: Structure, edges: Extent
) -> PageLayout:
    by_direction: defaultdict[int, list[Word]] = defaultdict(list)
    for word in words:
        by_direction[word.style.direction].append(word)
    # A page that is all slanted was only scanned or placed askew.
    slanted = by_direction.pop(SLANTED, []) if len(by_direction) > 1 else []
    main, *others = sorted(by_direction, key=lambda way: -len(by_direction[way])) or [0]
    top, bottom = sorted((upright(*edges[:2], main)[1], upright(*edges[2:], main)[1]))
    words, is_mirrored = in_logical_order(by_direction[main])
    rules = drawing.rules(main, is_mirrored)
    parts, stamps = _without_watermarks(parts_of(words))
    parts = with_ruled_tables(structure.with_tables(parts, rules), rules)
    turned = [rows_of(in_logical_order(by_direction[way])[0]) for way in others]
    if slanted:
        stamps.append(TextLine(slanted))
    return PageLayout(number, into_rows(parts), top, bottom, rules, turned, stamps)


def _without_watermarks(parts: list[TextLine]) -> tuple[list[TextLine], list[TextLine]]:
    sizes = sorted([part.size for part in parts])
    least = FAR_LARGER * sizes[len(sizes) // 2] if sizes else 0
    large = [part for part in parts if part.size > least and len(part.text) > 2]
    stamps = [
        stamp
        for stamp in large[:20]
        if any(
            part.size <= least
            and 0 < stamp.baseline - part.baseline < 0.6 * stamp.size
            and part.left < stamp.right - stamp.size / 2
            and part.right > stamp.left + stamp.size / 2
            for part in parts
        )
    ]
    return [part for part in parts if part not in stamps] if stamps else parts, stamps


def _in_tagged_order(parts: list[TextLine]) -> Iterator[list[Row]]:
    """A new run starts wherever the tags lead well back up the page."""

    def order(part: TextLine) -> int:
        return tag.order if (tag := part.words[0].tag) else 0

    run: list[TextLine] = []
    last_top = 0.0
    for _, group in groupby(sorted(parts, key=order), order):
        block = list(group)
        top = min(part.baseline for part in block)
        if run and top < last_top - _STEP_BACK * block[0].size:
            yield from columns_of(into_rows(run))
            run = []
        run += block
        last_top = top
    yield from columns_of(into_rows(run))
