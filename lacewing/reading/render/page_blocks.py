"""The `blocks` format: every block, and why each one that is not main content was left out."""

from collections.abc import Iterator
from functools import cache

from lacewing.page import PageBlock
from lacewing.reading.blocks import Block, Document
from lacewing.reading.html.css_paths import css_path
from lacewing.reading.html.matched_blocks import locate
from lacewing.reading.render.markdown import to_markdown

# A block, its score, and the reason for leaving it out, if it is.
Row = tuple[Block, float, str | None]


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
    """One that is only a part of a block, such as a table's row, follows that block."""
    done = 0
    for block, (start, end) in zip(included, locate(blocks, included), strict=True):
        yield from ((blocks[at], scores[at], "include_selectors") for at in range(done, start))
        yield block, scores[start] if start < end else 1.0, None
        done = end
    yield from ((blocks[at], scores[at], "include_selectors") for at in range(done, len(blocks)))
