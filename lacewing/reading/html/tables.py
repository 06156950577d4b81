"""Tables are walked like any other markup. One that holds data is then folded into one block."""

from typing import NamedTuple

from lacewing.reading.blocks import Block, Grid, Nest, Node
from lacewing.reading.html.code import is_gutter
from lacewing.reading.html.roles import whole_number

# A cell past these sizes is a column of the page. A header row earns a table more trust.
_MAX_CELL_BLOCKS = {False: 8, True: 60}
_MAX_CELL_CHARS = {False: 1200, True: 6000}
# Spreading out spans and padding short rows may make a table at most this many times larger.
_MAX_GROWTH = 50
_CHARS_A_SLOT = 20

Cell = list[Block]


class _Slot(NamedTuple):
    """A <td> or <th>, and the range of the page's blocks that is in it."""

    node: Node
    start: int
    end: int


class TableDraft:
    """What the walk has seen of one table."""

    def __init__(self, node: Node, start: int) -> None:
        self._node = node
        self._start = start
        self._rows: dict[Node | None, list[_Slot]] = {}
        # The positions of blocks that are in no cell, as a caption is, up to the latest cell's end.
        self._outside: list[int] = []
        self._cells_end = start

    def add_cell(self, node: Node, start: int, end: int) -> None:
        self._outside += range(self._cells_end, start)
        self._cells_end = end
        if node.hidden == self._node.hidden:
            self._rows.setdefault(node.parent, []).append(_Slot(node, start, end))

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
        rows = sorted(self._rows.values(), key=_is_footer)
        header_rows = _count_header_rows(rows)
        is_for_layout = self._node.attributes.get("role") in ("presentation", "none")
        if is_for_layout or not _holds_data(rows, blocks, header_rows > 0):
            return
        cells = [[_shown_in(slot, blocks) for slot in row] for row in rows]
        text = "\n".join(["\t".join(map(cell_text, row)) for row in cells if any(row)])
        spread = _spread(rows, cells, len(text))
        if not spread or (len(spread[0]) < 2 and not header_rows):
            return
        if not header_rows and len(rows) > 1 and _is_bold(cells[0]) and not _is_bold(cells[1]):
            header_rows = 1
        outside = [blocks[position] for position in self._outside] + blocks[self._cells_end :]
        caption = " ".join(block.text for block in outside) or None
        table = _table_block(self._node, nesting, cells, text, Grid(spread, header_rows, caption))
        blocks[self._start :] = [*outside, table]


def _section_of(row: list[_Slot]) -> str | None:
    section = row[0].node.parent and row[0].node.parent.parent
    return section.tag if section else None


def _is_footer(row: list[_Slot]) -> bool:
    """A <tfoot> is shown last, though HTML 4 had it written before the body."""
    return _section_of(row) == "tfoot"


def _count_header_rows(rows: list[list[_Slot]]) -> int:
    count = 0
    for row in rows:
        tags = {slot.node.tag for slot in row if slot.end > slot.start}
        if tags != {"th"} and _section_of(row) != "thead":
            break
        count += 1
    return count if count < len(rows) else min(count, 1)


def _holds_data(rows: list[list[_Slot]], blocks: list[Block], has_header: bool) -> bool:
    most_blocks, most_chars = _MAX_CELL_BLOCKS[has_header], _MAX_CELL_CHARS[has_header]
    if len(rows) == 1 and rows[0][0].node.tag != "th":
        most_blocks, most_chars = 1, 100
    page_parts = ("table",) if has_header else ("table", "heading", "code")
    has_text = False
    for row in rows:
        for _, start, end in row:
            if end - start > most_blocks:
                return False
            chars = 0
            for block in blocks[start:end]:
                chars += len(block.text)
                if chars > most_chars or block.kind in page_parts:
                    return False
            has_text = has_text or chars > 0
    return has_text


def _shown_in(slot: _Slot, blocks: list[Block]) -> Cell:
    hidden = slot.node.hidden
    return [block for block in blocks[slot.start : slot.end] if block.node.hidden == hidden]


def _is_bold(row: list[Cell]) -> bool:
    return any(row) and all(
        any(
            style == "strong" and "".join(block.pieces[start:end]).split() == block.text.split()
            for style, start, end, _ in block.marks
        )
        for cell in row
        for block in cell
    )


def _spread(
    rows: list[list[_Slot]], cells: list[list[Cell]], chars: int
) -> list[list[Cell]] | None:
    """Each cell in every slot that it spans, or None if that would swell the table."""
    most_across = max(_MAX_GROWTH // 2, *map(len, rows))
    # Each cell has its own slot already.
    budget = (_MAX_GROWTH - 1) * (sum(map(len, rows)) + chars // _CHARS_A_SLOT)
    placed: list[dict[int, Cell]] = [{} for _ in rows]
    filled_columns = set()
    for y, row in enumerate(rows):
        x, taken = 0, placed[y]
        for (node, _, _), cell in zip(row, cells[y], strict=True):
            while x in taken:
                x += 1
            if cell:
                filled_columns.add(x)
            taken[x] = cell
            if "colspan" not in node.attributes and "rowspan" not in node.attributes:
                continue
            across, down = _spans(node, most_across, len(rows) - y)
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


def _spans(cell: Node, most_across: int, rows_left: int) -> tuple[int, int]:
    across = whole_number(cell.attributes.get("colspan"), 1) or 1
    down = whole_number(cell.attributes.get("rowspan"), 1) or rows_left
    return min(across, most_across), min(down, rows_left)


def _table_block(
    node: Node, nesting: tuple[Nest, ...], cells: list[list[Cell]], text: str, grid: Grid
) -> Block:
    inside = [block for row in cells for cell in row for block in cell]
    return Block(
        "table",
        text,
        node,
        nesting,
        pictures=[picture for block in inside for picture in block.pictures],
        link_count=sum(block.link_count for block in inside),
        link_chars=sum(block.link_chars for block in inside),
        grid=grid,
    )


def cell_text(cell: Cell) -> str:
    return " ".join([block.text for block in cell if block.text]).replace("\n", " ")
