"""Writes anydoc's model of a document as HTML."""

import re
from collections.abc import Iterator
from html import escape

from anydoc import Block, Document, Inline, List, Table

from lacewing.reading.formats.markup import KNOWN_TABLE, code_block, located
from lacewing.reading.formats.problems import too_large
from lacewing.reading.formats.readers.office.places import MARK, Sheet

MAX_CELLS = 300_000

_STYLE_TAGS = {"code": "code", "strike": "del", "italic": "em", "bold": "strong"}
_SLIDE_ANCHOR = re.compile(r"slide-(\d{1,6})")
# Impress starts a new list at each change of level.
_LIST_RESUMED = re.compile(r'</ul><ul start="\d+"><li>(?=<ul )')
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv")]


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise too_large("file", f"at least {count:,} cells; the limit is {MAX_CELLS:,}")


class HtmlWriter:
    """`counts` is "page" or "slide", if the document's marks stand for those."""

    def __init__(self, document: Document, counts: str | None = None) -> None:
        self._document = document
        self._counts = counts
        self._number = 1 if counts == "page" else 0
        # The page or slide of each piece of text so far.
        self._numbers: list[int] = []
        # Each note's label and page, by its id.
        self._notes: dict[str, tuple[int, int]] = {}
        self._cell_count = 0

    @property
    def has_text(self) -> bool:
        return bool(self._numbers)

    def html(self) -> Iterator[str]:
        yield self._blocks(self._document.blocks)
        for note in self._document.notes:
            label, self._number = self._notes.get(note.id, (0, self._number))
            yield f'<div id="note-{label}">{self._blocks(note.blocks)}</div>'

    def sheets(self, sheets: list[Sheet]) -> Iterator[str]:
        """anydoc puts its name over each sheet, unless there is only one."""
        hidden = {sheet.name for sheet in sheets if sheet.is_hidden}
        name = next((sheet.name for sheet in sheets if not sheet.is_hidden), None)
        for block in self._document.blocks:
            if block.kind == "heading":
                name = "".join(inline.text or "" for inline in block.content or [])
            if name not in hidden:
                yield f"<div{located(sheet=name) if name else ''}>{self._block(block)}</div>"

    def _blocks(self, blocks: list[Block]) -> str:
        return _LIST_RESUMED.sub("", "".join(map(self._block, blocks)))

    def _block(self, block: Block) -> str:
        kind = block.kind
        if kind == "list" and (items := block.list):
            return self._list(items)
        if kind == "block_quote":
            return f"<blockquote>{self._blocks(block.blocks or [])}</blockquote>"
        first, tag = len(self._numbers), "div"
        if kind in ("paragraph", "heading"):
            tag = "p" if kind == "paragraph" else f"h{min(block.level or 1, 6)}"
            html = self._inlines(block.content or [])
        elif kind == "table" and (table := block.table):
            html = self._table(table)
        elif kind == "code_block":
            html = code_block(self._noted(block.text or ""), escape(block.lang or ""))
        elif kind == "math":
            html = (
                f'<math display="block" alttext="{escape(self._noted(block.text or ""))}"></math>'
            )
        else:
            html = "<hr>"
        return f"<{tag}{self._place(first)}>{html}</{tag}>"

    def _place(self, first: int) -> str:
        """Of the pieces of text from that one on."""
        if not self._counts:
            return ""
        start = self._numbers[first] if first < len(self._numbers) else self._number
        if self._counts == "slide":
            return located(slide=start)
        return located(page=start, last_page=max([start, *self._numbers[-1:]]))

    def _list(self, items: List) -> str:
        """Markdown counts only in figures, so other labels are written out: clauses are cited."""
        html: list[str] = []
        is_numbered = items.marker == "decimal" and not any(i.marker_label for i in items.items)
        for number, item in enumerate(items.items, items.start):
            blocks = item.blocks
            inside = self._blocks(blocks)
            if not is_numbered and items.marker != "bullet":
                label = escape(item.marker_label or _label(number, items.marker))
                inside = inside.replace(">", f">{label} ", 1)
            # An item that holds only a list goes on from the one before.
            is_sublist = bool(blocks) and blocks[0].kind == "list"
            html.append(inside if is_sublist and html else f"<li>{inside}")
        tag = "ol" if is_numbered else "ul"
        return f'<{tag} start="{items.start}">{"".join(html)}</{tag}>'

    def _table(self, table: Table) -> str:
        grid, header_rows = table.grid, table.header_rows
        self._cell_count += sum(map(len, grid))
        check_cell_count(self._cell_count)
        html, is_plain = [], True
        for number, row in enumerate(grid):
            tag = "th" if number < header_rows else "td"
            html.append("<tr>")
            for cell in filter(None, [slot.cell for slot in row]):
                across, down, blocks = cell.col_span, cell.row_span, cell.blocks
                spans = f' colspan="{across}" rowspan="{down}"' if across * down > 1 else ""
                is_simple = len(blocks) == 1 and blocks[0].kind == "paragraph"
                inside = (
                    self._inlines(blocks[0].content or []) if is_simple else self._blocks(blocks)
                )
                is_plain &= is_simple or not blocks
                html.append(f"<{tag}{spans}>{inside}</{tag}>")
        kind = 'role="presentation"' if table.kind == "layout" else KNOWN_TABLE * is_plain
        return f"<table {kind}>{''.join(html)}</table>"

    def _inlines(self, inlines: list[Inline]) -> str:
        return "".join(map(self._inline, inlines))

    def _inline(self, inline: Inline) -> str:
        match inline.kind:
            case "text":
                html, style = escape(self._noted(inline.text or "")), inline.style
                for name, tag in _STYLE_TAGS.items():
                    if getattr(style, name, False):
                        html = f"<{tag}>{html}</{tag}>"
                return html
            case "link":
                html, target = self._inlines(inline.content or []), inline.target
                is_outward = target and target.kind != "anchor"
                return (
                    f'<a href="{escape(target.value)}">{html}</a>'
                    if target and is_outward
                    else html
                )
            case "image":
                alt, url = (
                    escape(self._noted(inline.alt or "")),
                    inline.source and inline.source.url,
                )
                return f'<img src="{escape(url)}" alt="{alt}">' if url else alt and f" {alt} "
            case "note_ref":
                new = len(self._notes) + 1, self._number
                label, _ = self._notes.setdefault(inline.note_id or "", new)
                return f'<a role="doc-noteref" href="#note-{label}">{label}</a>'
            case "math":
                return f'<math alttext="{escape(self._noted(inline.text or ""))}"></math>'
            case "checkbox":
                return self._noted("☒ " if inline.checked else "☐ ")
            case "line_break":
                return "<br>"
            case "anchor":
                slide = self._counts == "slide" and _SLIDE_ANCHOR.fullmatch(inline.anchor or "")
                self._number = int(slide[1]) if slide else self._number
        return ""

    def _noted(self, text: str) -> str:
        """Counts the marks in some text, and gives it back without them."""
        for index, piece in enumerate(text.split(MARK)):
            self._number += bool(index)
            if piece.strip():
                self._numbers.append(self._number)
        return text.replace(MARK, "")


def _label(number: int, marker: str) -> str:
    if marker.endswith("alpha") and 0 < number < 500:
        label = chr(ord("a") + (number - 1) % 26) * (1 + (number - 1) // 26)
    elif marker.endswith("roman") and 0 < number < 400:
        label = ""
        for value, letters in [*_ROMAN, (1, "i")]:
            count, number = divmod(number, value)
            label += letters * count
    else:
        label = str(number)
    return f"{label.upper() if marker.startswith('upper') else label}."
