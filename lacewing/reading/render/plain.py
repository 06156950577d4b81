"""Blocks without markup: the `text` and `tables` formats."""

from collections.abc import Iterable

from lacewing.page import Table, TableLink
from lacewing.reading.blocks import BREAK, Block, Grid
from lacewing.reading.html.tables import cell_text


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
    rows = [[_cell_value(cell) for cell in row] for row in grid.rows]
    stacks = zip(*rows[: grid.header_rows], strict=True)
    headers = [" / ".join(filter(None, dict.fromkeys(stack))) for stack in stacks]
    body = [y for y in range(grid.header_rows, len(rows)) if any(rows[y])]
    numbers = dict.fromkeys(range(grid.header_rows)) | {y: number for number, y in enumerate(body)}
    links = [
        TableLink(number, column, text, url)
        for y, number in numbers.items()
        for column, cell in enumerate(grid.rows[y])
        for text, url in _links_in(cell)
    ]
    return Table(grid.caption, headers, [rows[y] for y in body], links)


def _cell_value(cell: list[Block]) -> str:
    """A cell with no words has its images' descriptions, or else their addresses."""
    pictures = [picture for block in cell for picture in block.pictures]
    return cell_text(cell) or " ".join(picture.alt or picture.url for picture in pictures)


def _links_in(cell: list[Block]) -> list[tuple[str, str]]:
    links: list[tuple[str, str]] = []
    for block in cell:
        pieces = block.pieces
        links += [
            (" ".join("".join(pieces[start:end]).replace(BREAK, " ").split()), url)
            for style, start, end, url in block.marks
            if style == "link"
        ]
    return links
