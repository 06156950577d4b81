"""Blocks without markup: the `text`, `tables` and `blocks` formats."""

from collections.abc import Iterable

from lacewing.page import PageBlock, Table
from lacewing.reading.blocks import Block, Grid
from lacewing.reading.html.tables import cell_text
from lacewing.reading.render.markdown import to_markdown


def to_text(blocks: Iterable[Block]) -> str:
    """The words alone, with no URL or marker."""
    parts: list[str] = []
    after_item = False
    for block in blocks:
        if block.text:
            is_item = block.kind == "item"
            parts += "\n" if is_item and after_item else "\n\n", block.text
            after_item = is_item
    return "".join(parts[1:])


def to_tables(blocks: Iterable[Block]) -> list[Table]:
    return [_table(block.grid) for block in blocks if block.grid]


def _table(grid: Grid) -> Table:
    """A spanning cell is repeated, so that each row stands alone. Stacked headers are joined."""
    rows = [[cell_text(cell) for cell in row] for row in grid.rows]
    stacks = zip(*rows[: grid.header_rows], strict=True)
    headers = [" / ".join(filter(None, dict.fromkeys(stack))) for stack in stacks]
    return Table(grid.caption, headers, [row for row in rows[grid.header_rows :] if any(row)])


def to_page_blocks(blocks: list[Block], scores: list[float], main: list[Block]) -> list[PageBlock]:
    kept = set(main)
    return [
        PageBlock(
            block.kind,
            block.text,
            to_markdown([block]),
            block in kept,
            round(float(score), 3),
            block.node.landmark,
        )
        for block, score in zip(blocks, scores, strict=True)
    ]
