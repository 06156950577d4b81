"""Blocks as GitHub-flavoured Markdown."""

from typing import Final

from lacewing.reading.blocks import Block, Grid, Nest
from lacewing.reading.render.escaping import escape_line_start, escape_tex
from lacewing.reading.render.inline import code_span, inline_markdown, longest_backtick_run

_INDENTS: Final = {"quote": "> ", "footnote": "    "}
_MOST_PARTS: Final = 4096


def to_markdown(blocks: list[Block], lines: list[int] | None = None) -> str:
    """`lines` is given the first line of each block, and then the number of lines."""
    parts: list[str] = []
    # Parts are joined now and then, since each has its overhead in memory.
    joined: list[str] = []
    line = 0
    previous: tuple[Nest, ...] = ()
    # Whether the block before was the first of its list item.
    began_item = False
    # What begins a line at each depth of `previous`.
    indents = [""]
    for block in blocks:
        markdown = block_markdown(block)
        nesting = block.nesting
        if nesting:
            shared = shared_depth(previous, nesting)
            del indents[shared + 1 :]
            opening = indent = indents[shared]
            is_tight = began_item and _follows_on(previous, nesting, shared)
            gap = "\n" if is_tight else f"\n{indent.rstrip()}\n"
            for nest in nesting[shared:]:
                marker = _marker(nest)
                opening += marker
                indent += " " * len(marker) if nest.kind == "item" else _INDENTS[nest.kind]
                indents.append(indent)
            markdown = opening + (_indented(markdown, indent) if "\n" in markdown else markdown)
            began_item = shared < len(nesting) and block.kind != "table"
        else:
            gap = "\n\n"
        previous = nesting
        if parts:
            if len(parts) > _MOST_PARTS:
                joined.append("".join(parts))
                parts.clear()
            parts.append(gap)
            line += 1 if gap == "\n" else 2
        parts.append(markdown)
        if lines is not None:
            lines.append(line)
            line += markdown.count("\n") if "\n" in markdown else 0
    if lines is not None:
        lines.append(line + 1)
    return "".join(joined + parts)


def block_markdown(block: Block) -> str:
    """One block, apart from the lists and quotations around it."""
    kind = block.kind
    if kind == "code":
        fence = "`" * max(3, longest_backtick_run(block.text) + 1) if "`" in block.text else "```"
        return f"{fence}{block.language}\n{block.text}\n{fence}"
    if kind == "heading":
        title = inline_markdown(block, bold=True).replace("\n", " ")
        # A last word of hashes would be taken for closing markers.
        if title.endswith("#") and title.rstrip("#")[-1:] in ("", " "):
            title = title[:-1] + "\\#"
        return f"{'#' * block.level} {title}"
    if block.grid:
        return _table(block.grid, len(block.nesting))
    if kind == "math":
        return f"$$\n{escape_tex(block.text)}\n$$"
    if kind == "rule":
        return "***" if block.nesting else "---"
    # The label of a definition, which only a paragraph's start can open, may run over its lines.
    text = escape_line_start(_term(block) if kind == "term" else inline_markdown(block))
    if "\n" not in text:
        return text
    first, *rest = text.split("\n")
    return "  \n".join([first, *map(escape_line_start, rest)])


def _term(block: Block) -> str:
    term = inline_markdown(block, bold=True)
    stands_out = term.startswith(("`", "*", "[`")) or term.endswith("*")
    return term if stands_out else f"**{term}**"


def shared_depth(previous: tuple[Nest, ...], nesting: tuple[Nest, ...]) -> int:
    """How many list items and quotations two blocks are in together."""
    depth = min(len(previous), len(nesting))
    return next((at for at in range(depth) if previous[at] is not nesting[at]), depth)


def _marker(nest: Nest) -> str:
    if nest.kind == "item":
        return f"{nest.label}. " if nest.label else "- "
    return "> " if nest.kind == "quote" else f"[^{nest.label}]: "


def _follows_on(previous: tuple[Nest, ...], nesting: tuple[Nest, ...], shared: int) -> bool:
    """Whether a block is a list item that needs no blank line before it."""
    if shared == len(nesting) or (opened := nesting[shared]).kind != "item":
        return False
    if shared < len(previous):
        return previous[shared].owner is opened.owner
    # Only a bullet or the number one can begin a list straight after a line of text.
    return shared > 0 and nesting[shared - 1].kind == "item" and opened.label in ("", "1")


def _indented(markdown: str, indent: str) -> str:
    """With the indent before each line but the first."""
    head, *lines = markdown.split("\n")
    blank = indent.rstrip()
    return "\n".join([head] + [indent + line if line else blank for line in lines])


def _table(grid: Grid, depth: int) -> str:
    """A spanning cell is written in its first slot. Markdown needs a header, if only a blank."""
    written: set[int] = set()
    lines: list[str] = []
    for row in grid.rows:
        cells = []
        for cell in row:
            cells.append("" if id(cell) in written else _cell(cell, depth))
            if grid.has_spans:
                written.add(id(cell))
        if any(cells) or (grid.header_rows and not lines):
            lines.append(f"| {' | '.join(cells)} |")
    width = len(grid.rows[0])
    header = lines.pop(0) if grid.header_rows else "|" + " |" * width
    return "\n".join([header, "|" + " --- |" * width, *lines])


def _cell(blocks: list[Block], depth: int) -> str:
    """A cell is one line. `depth` is that of the table's own nesting."""
    lines: list[str] = []
    last = None
    for block in blocks:
        nest = block.nesting[-1] if len(block.nesting) > depth else None
        marker = _marker(nest) if nest and nest is not last and nest.kind == "item" else ""
        lines.append(marker + _in_cell(block))
        last = nest
    return "\n".join(filter(None, lines)).replace("|", "\\|").replace("\n", "<br>")


def _in_cell(block: Block) -> str:
    if block.kind == "code":
        return "\n".join(code_span(line) for line in block.text.split("\n") if line.strip())
    if block.kind == "math":
        return f"${escape_tex(block.text)}$"
    return inline_markdown(block)
