"""The `blocks` format: every block, and why each one that is not main content was left out."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from lacewing.page import PageBlock
from lacewing.reading.blocks import Block, Document
from lacewing.reading.html.css_paths import css_path
from lacewing.reading.html.roles import role_of
from lacewing.reading.render.markdown import to_markdown

# A block, its score, and the reason for leaving it out, if it is.
Row = tuple[Block, float, str | None]
_ANCESTORS_COMPARED = 12
# How far ahead, in characters, the block is looked for that a selector matched a part of.
_REACH = 200_000


def to_page_blocks(
    document: Document, scores: list[float], reasons: list[str | None]
) -> list[PageBlock]:
    rows: Iterator[Row] = zip(document.blocks, scores, reasons, strict=True)
    if document.included is not None:
        rows = _with_included(document.blocks, scores, document.included)
    selector_of = cache(css_path)
    return [
        PageBlock(
            block.kind,
            block.text,
            to_markdown([block]),
            reason is None,
            round(float(score), 3),
            block.node.landmark,
            *document.place_of(block),
            reason=reason,
            selector=selector_of(block.node) if reason else None,
        )
        for block, score, reason in rows
    ]


def _with_included(
    blocks: list[Block], scores: list[float], included: list[Block]
) -> Iterator[Row]:
    """`included` was read from a pruned copy of the page, so its blocks are found by likeness.

    One that is only a part of a block, such as a table's row, follows that block.
    """
    places: defaultdict[object, deque[int]] = defaultdict(deque)
    for position, block in enumerate(blocks):
        places[_likeness(block)].append(position)
    text = "".join(block.text for block in blocks)
    starts = [0, *accumulate(len(block.text) for block in blocks)]
    done = offset = 0
    for block in included:
        same = places[_likeness(block)]
        while same and same[0] < done:
            same.popleft()
        if same:
            end, following, offset = same[0], same[0] + 1, starts[same[0] + 1]
        else:
            beginning = block.text.partition("\n")[0]
            found = text.find(beginning, offset, offset + _REACH) if beginning else -1
            offset = offset if found < 0 else found + len(beginning)
            end = following = max(done, bisect_right(starts, found))
        yield from ((blocks[at], scores[at], "include_selectors") for at in range(done, end))
        yield block, scores[end] if same else 1.0, None
        done = following
    yield from ((blocks[at], scores[at], "include_selectors") for at in range(done, len(blocks)))


def _likeness(block: Block) -> object:
    """Its content and its place. A class that hides an element is gone from the copy."""
    path = []
    for _, node in zip(range(_ANCESTORS_COMPARED), block.node.lineage(), strict=False):
        classes = node.attributes.get("class")
        path.append((node.tag, node.attributes.get("id"), None if role_of(classes) else classes))
    return block.fingerprint, tuple(path)
