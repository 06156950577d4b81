"""Blocks as clean HTML. It is written afresh, so nothing of the page that could run is in it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape

from lacewing.reading.blocks import BREAK, Block, Grid, Nest
from lacewing.reading.render.markdown import shared_depth


def to_html(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    previous: tuple[Nest, ...] = ()
    for block in blocks:
        lines += _between(previous, block.nesting)
        lines.append(_block(block))
        previous = block.nesting
    return "\n".join([*lines, *_between(previous, ())])


def _between(previous: tuple[Nest, ...], nesting: tuple[Nest, ...]) -> Iterator[str]:
    """The tags that close one block's lists and quotations and open the next one's."""
    shared = shared_depth(previous, nesting)
    closing, opening = previous[shared:], nesting[shared:]
    same_list = closing and opening and _are_siblings(closing[0], opening[0])
    for nest in reversed(closing):
        if nest.kind != "item":
            yield "</blockquote>" if nest.kind == "quote" else "</aside>"
        elif same_list and nest is closing[0]:
            yield "</li>"
        else:
            yield "</li></ol>" if nest.label else "</li></ul>"
    for nest in opening:
        if nest.kind != "item":
            yield "<blockquote>" if nest.kind == "quote" else f'<aside id="fn-{nest.label}">'
        elif same_list and nest is opening[0]:
            yield "<li>"
        else:
            yield f'<ol start="{nest.label}"><li>' if nest.label else "<ul><li>"


def _are_siblings(first: Nest, second: Nest) -> bool:
    return first.kind == second.kind == "item" and first.owner is second.owner


def _block(block: Block) -> str:
    match block.kind:
        case "heading":
            return f"<h{block.level}>{_inline(block)}</h{block.level}>"
        case "code":
            language = f' class="language-{block.language}"' if block.language else ""
            return f"<pre><code{language}>{escape(block.text, False)}</code></pre>"
        case "math":
            return f'<div class="math">\\[{escape(block.text, False)}\\]</div>'
        case "rule":
            return "<hr>"
        case "term":
            return f"<p><strong>{_inline(block)}</strong></p>"
        case _:
            return _table(block.grid) if block.grid else f"<p>{_inline(block)}</p>"


def _inline(block: Block) -> str:
    parts = [escape(piece, False) for piece in block.pieces]
    pictures = iter(block.pictures)
    for style, start, end, target in block.marks:
        inner = "".join(parts[start:end])
        match style:
            case "image":
                styled = f'<img src="{escape(target)}" alt="{escape(next(pictures).alt)}">'
            case "link":
                styled = f'<a href="{escape(target)}">{inner}</a>'
            case "footnote":
                styled = f'<a href="#fn-{target}">{inner}</a>'
            case "math":
                styled = f'<span class="math">\\({inner}\\)</span>'
            case _:
                styled = f"<{style}>{inner}</{style}>"
        parts[start:end] = [styled] + [""] * (end - start - 1)
    return " ".join("".join(parts).split()).strip(BREAK + " ").replace(BREAK, "<br>")


def _table(grid: Grid) -> str:
    slots = Counter(id(cell) for row in grid.rows for cell in row)
    lines = ["<table>"]
    for y, row in enumerate(grid.rows):
        tag = "th" if y < grid.header_rows else "td"
        widths = Counter(map(id, row))
        cells = []
        for cell in row:
            if area := slots.pop(id(cell), 0):
                sizes = {"colspan": widths[id(cell)], "rowspan": area // widths[id(cell)]}
                spans = "".join(f' {name}="{size}"' for name, size in sizes.items() if size > 1)
                cells.append(f"<{tag}{spans}>{_cell(cell)}</{tag}>")
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join([*lines, "</table>"])


def _cell(blocks: list[Block]) -> str:
    return "<br>".join(_inline(block) if block.seamed else _block(block) for block in blocks)
