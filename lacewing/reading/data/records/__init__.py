"""The format `records`: a page's main repeated items, as flat objects."""

import re
from collections import Counter
from heapq import nlargest
from operator import itemgetter

from selectolax.lexbor import LexborNode

from lacewing.options.reading import ReadingOptions
from lacewing.page import Table
from lacewing.reading.blocks import Block, Document
from lacewing.reading.data.records.cards import CardReader, Record
from lacewing.reading.data.records.elements import Element, Elements
from lacewing.reading.data.records.groups import Judge, repeated
from lacewing.reading.render.plain import to_tables

# A group that scores less is no list. Two cards with a picture, a link and a price score more.
_LEAST_SCORE = 1.5
_GROUPS_LOOKED_AT = 12
# As much as a good card, and more for the table itself, so that a last page of one row is read.
_ROW_SCORE, _TABLE_SCORE = 3.0, 8.0
_MOST_VARIANTS = 20
_SIZE = re.compile(
    r"[-_@/](?:\d+x\d*|thumb(?:nail)?s?|small|medium|large)(?![a-z\d])"
    r"|(?<=[?&])(?:w|h|width|height|size)=\w*&?"
)


def read_records(
    document: Document, main: list[Block], options: ReadingOptions, language: str | None
) -> list[Record]:
    tree = document.tree
    included = _matches(document, options.include_selectors)
    roots = included if options.include_selectors else [tree.body or tree.root]
    if not (roots and roots[0]):
        return []
    page = Elements(
        [root for root in roots if root],
        {one.mem_id for one in _matches(document, options.exclude_selectors)},
    )
    reader = CardReader(page, document.base_url, language)
    judge = Judge(page, reader, " ".join(block.text for block in main))
    groups = nlargest(_GROUPS_LOOKED_AT, filter(_is_cards, repeated(page)), key=judge.rough)
    score, cards = max(
        ((judge.close(one), one) for one in groups), key=itemgetter(0), default=(0, [])
    )
    table_score, rows = _best_table(document, main)
    if table_score > score:
        return rows
    if score < _LEAST_SCORE:
        return []
    return _without_blanks(_without_copies(reader.read(judge.with_strays(cards))))


def _matches(document: Document, selectors: list[str]) -> list[LexborNode]:
    found = document.tree.css(", ".join(selectors)) if selectors else []
    return list({node.mem_id: node for node in found}.values())


def _is_cards(group: list[Element]) -> bool:
    """What is in a table with headers is read as its rows."""
    above: Element | None = group[0]
    while above and above.tag != "table":
        above = above.parent
    return not (above and above.node.css_first("thead, th + th"))


def _best_table(document: Document, main: list[Block]) -> tuple[float, list[Record]]:
    """Tables with the same headers are one."""
    kept = set(main)
    scores: Counter[tuple[str, ...]] = Counter()
    rows: dict[tuple[str, ...], list[Record]] = {}
    for block in document.blocks if document.included is None else main:
        if block.grid and block.grid.header_rows and not block.node.hidden:
            (table,) = to_tables([block])
            names = _column_names(table)
            rows.setdefault(names, []).extend(
                {name: cell or None for name, cell in zip(names, row, strict=True)}
                for row in table.rows
            )
            worth = _TABLE_SCORE + _ROW_SCORE * len(table.rows)
            scores[names] += round(worth if block in kept else worth / 2)
    return next(((score, rows[names]) for names, score in scores.most_common(1)), (0, []))


def _column_names(table: Table) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for number, header in enumerate(table.headers, 1):
        # The arrow that marks the sorted column would give each order of the table other names.
        name = header.strip(" ▲▼△▽↑↓⇅↕") or f"column_{number}"
        names[f"{name}_{number}" if name in names else name] = None
    return tuple(names)


def _without_copies(records: list[Record]) -> list[Record]:
    """A carousel or a "latest" box shows an item again, often with less of it."""
    kept: list[Record] = []
    alike: dict[tuple[str | None, ...], list[Record]] = {}
    for one in records:
        earlier = alike.setdefault((one["title"], one["url"], one["price"]), [])
        compared = earlier[:_MOST_VARIANTS] if one["url"] else []
        if first := next((other for other in compared if _agree(one, other)), None):
            first.update({name: value for name, value in one.items() if not first[name]})
        else:
            earlier.append(one)
            kept.append(one)
    return kept


def _agree(one: Record, other: Record) -> bool:
    """Cards that differ only in their pictures are an item's colours, unless those are sizes."""
    return all(
        _in_any_size(value) == _in_any_size(theirs) if name == "image" else value == theirs
        for name, value in one.items()
        if value and (theirs := other[name])
    )


def _in_any_size(image_url: str) -> str:
    return _SIZE.sub("", image_url).rstrip("?&")


def _without_blanks(records: list[Record]) -> list[Record]:
    """Without the cards that have no field, and the fields that no card has."""
    names = [name for name in records[0] if any(one[name] for one in records)]
    return [{name: one[name] for name in names} for one in records if any(one.values())]
