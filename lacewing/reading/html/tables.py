"""Tables are walked like any other markup. One that holds data is then folded into one block."""

from itertools import chain
from typing import Final

from lacewing.reading.blocks import Block, Grid, Nest, Node
from lacewing.reading.formats.markup import KNOWN_TABLE
from lacewing.reading.html.code import is_gutter
from lacewing.reading.html.roles import whole_number

# A cell past these sizes is a column of the page. A header row earns a table more trust.
_MAX_CELL_BLOCKS: Final = {False: 8, True: 60}
_MAX_CELL_CHARS: Final = {False: 1200, True: 6000}
# Spreading out spans and padding short rows may make a table at most this many times larger.
_MAX_GROWTH: Final = 50
_CHARS_A_SLOT: Final = 20

Cell = list[Block]
# Its <td> and <th> elements. Each holds the page's `blocks[start:end]`.
Row = list[Node]


class TableDraft:
    """What the walk has seen of one table."""

    def __init__(self, node: Node, start: int) -> None:
        self._node = node
        self._start = start
        self._rows: dict[Node | None, Row] = {}
        # The positions of blocks that are in no cell, as a caption is, up to the latest cell's end.
        self._outside: list[int] = []
        self._cells_end = start

    def add_cell(self, node: Node) -> None:
        self._outside += range(self._cells_end, node.start)
        self._cells_end = node.end
        if node.hidden == self._node.hidden:
            self._rows.setdefault(node.parent, []).append(node)

    def drop_gutter(self, blocks: list[Block], code: str) -> None:
        """Highlighters put line numbers in a table's first cell, and `code` in its second."""
        if not len(blocks) == self._cells_end == self._start + 1:
            return
        if blocks[-1].kind == "code" and is_gutter(blocks[-1].text, code):
            blocks.pop()
            self._rows.clear()
            self._cells_end = self._start

    def fold(self, blocks: list[Block], nesting: tuple[Nest, ...]) -> None:
        """Replace the table's blocks by one, unless the table only lays out the page."""
        # A <tfoot> is shown last, though HTML 4 had it written before the body.
        rows = sorted(self._rows.values(), key=lambda row: _section_of(row) == "tfoot")
        header_rows = _count_header_rows(rows)
        is_for_layout = self._node.attributes.get("role") in ("presentation", "none")
        is_known = bool(rows) and KNOWN_TABLE in self._node.attributes
        if is_for_layout or not (is_known or _holds_data(rows, blocks, header_rows > 0)):
            return
        cells = [[_shown_in(node, blocks) for node in row] for row in rows]
        text = "\n".join(
            ["\t".join([cell_text(cell) for cell in row]) for row in cells if any(row)]
        )
        spread = _spread(rows, cells, len(text))
        if not spread or (len(spread[0]) < 2 and not header_rows):
            return
        if not header_rows and len(rows) > 1 and _is_bold(cells[0]) and not _is_bold(cells[1]):
            header_rows = 1
        outside = [blocks[position] for position in self._outside] + blocks[self._cells_end :]
        caption = " ".join(block.text for block in outside) or None
        table = Block("table", text, self._node, nesting)
        table.grid = Grid(spread, header_rows, caption, has_spans=spread is not cells)
        inside = [block for row in cells for cell in row for block in cell]
        table.pictures = tuple(picture for block in inside for picture in block.pictures)
        table.link_count = sum(block.link_count for block in inside)
        table.link_chars = sum(block.link_chars for block in inside)
        blocks[self._start :] = [*outside, table]


def _section_of(row: Row) -> str | None:
    section = row[0].parent and row[0].parent.parent
    return section.tag if section else None


def _count_header_rows(rows: list[Row]) -> int:
    count = 0
    for row in rows:
        tags = {node.tag for node in row if node.end > node.start}
        if tags != {"th"} and _section_of(row) != "thead":
            break
        count += 1
    return count if count < len(rows) else min(count, 1)


def _holds_data(rows: list[Row], blocks: list[Block], has_header: bool) -> bool:
    most_blocks, most_chars = _MAX_CELL_BLOCKS[has_header], _MAX_CELL_CHARS[has_header]
    if len(rows) == 1 and rows[0][0].tag != "th":
        most_blocks, most_chars = 1, 100
    page_parts = ("table",) if has_header else ("table", "heading", "code")
    has_text = False
    for node in chain(*rows):
        inside = blocks[node.start : node.end]
        if len(inside) > most_blocks:
            return False
        chars = 0
        for block in inside:
            chars += len(block.text)
            if chars > most_chars or block.kind in page_parts:
                return False
        has_text = has_text or chars > 0
    return has_text


def _shown_in(node: Node, blocks: list[Block]) -> Cell:
    # A slice has no room to spare, as a list that grew has.
    inside = blocks[node.start : node.end]
    if all(block.node.hidden == node.hidden for block in inside):
        return inside
    return [block for block in inside if block.node.hidden == node.hidden]


def _is_bold(row: list[Cell]) -> bool:
    return any(row) and all(_is_all_bold(block) for cell in row for block in cell)


def _is_all_bold(block: Block) -> bool:
    pieces, words = block.pieces, block.text.split()
    return any(
        style == "strong" and "".join(pieces[start:end]).split() == words
        for style, start, end, _ in block.marks
    )


def _has_span(cell: Node) -> bool:
    return "colspan" in cell.attributes or "rowspan" in cell.attributes


def _is_regular(rows: list[Row], cells: list[list[Cell]]) -> bool:
    """Whether the rows are a grid already, with something in each column."""
    width = len(rows[0])
    if any(len(row) != width or any(_has_span(node) for node in row) for row in rows):
        return False
    return all(any(row[x] for row in cells) for x in range(width))


def _spread(rows: list[Row], cells: list[list[Cell]], chars: int) -> list[list[Cell]] | None:
    """Each cell in every slot that it spans, or None if that would swell the table."""
    if _is_regular(rows, cells):
        return cells
    most_across = max(_MAX_GROWTH // 2, *map(len, rows))
    # Each cell has its own slot already.
    budget = (_MAX_GROWTH - 1) * (sum(map(len, rows)) + chars // _CHARS_A_SLOT)
    placed: list[dict[int, Cell]] = [{} for _ in rows]
    filled_columns = set()
    for y, row in enumerate(rows):
        x, taken = 0, placed[y]
        for node, cell in zip(row, cells[y], strict=True):
            while x in taken:
                x += 1
            if cell:
                filled_columns.add(x)
            taken[x] = cell
            if not _has_span(node):
                continue
            rows_left = len(rows) - y
            across = min(whole_number(node.attributes.get("colspan"), 1) or 1, most_across)
            down = min(whole_number(node.attributes.get("rowspan"), 1) or rows_left, rows_left)
            budget -= (across * down - 1) * (1 + len(cell_text(cell)) // _CHARS_A_SLOT)
            if budget < 0:
                return None
            for line in placed[y : y + down]:
                for column in range(x, x + across):
                    line.setdefault(column, cell)
    if not filled_columns or len(filled_columns) * len(rows) > budget:
        return None
    columns = sorted(filled_columns)
    return [[line.get(x, []) for x in columns] for line in placed]


def cell_text(cell: Cell) -> str:
    if len(cell) == 1:
        return cell[0].text.replace("\n", " ")
    return " ".join([block.text for block in cell if block.text]).replace("\n", " ")
