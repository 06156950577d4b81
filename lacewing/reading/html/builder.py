"""Gathers blocks as the walk opens and closes elements."""

from typing import Final

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import (
    BREAK,
    SEAM,
    Attributes,
    Block,
    Control,
    Kind,
    Mark,
    Nest,
    Node,
    Style,
)
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.html.context import CONTEXT_TAGS, BlockContext
from lacewing.reading.html.footnotes import Footnotes, is_own_label
from lacewing.reading.html.inline import InlineBuffer
from lacewing.reading.html.spacing import runs_into_sentence
from lacewing.reading.html.tables import TableDraft
from lacewing.reading.html.typed_math import mark_typed_math, with_formulas_unbroken

_NEARLY_ALL: Final = 0.9
_BLOCKS_OF_A_MENU: Final = 2
_MENUS: Final = ("nav", "footer", "dialog")
# These may hold a headline or a note after their links, so only their lists count.
_MARGINS: Final = ("header", "aside")


class Builder:
    """Each `open_…` returns whether the walk is to step into the element, and later `close` it."""

    def __init__(self, resolver: Resolver, *, keep_embedded_images: bool) -> None:
        self.resolver = resolver
        self.keep_embedded_images = keep_embedded_images
        self.blocks: list[Block] = []
        self.controls: list[Control] = []
        self.inline = InlineBuffer()
        self.tables: list[TableDraft] = []
        self.footnotes = Footnotes()
        # By `mem_id`, elements further on: those read already (None), and tab panels (their label).
        self.ahead: dict[int, str | None] = {}
        self.node = Node("html", {}, None)
        # The nearest node that starts a line of its own. Text belongs to it.
        self.box = self.node
        self.context = BlockContext("paragraph", 0, ())
        # Whether a newline in the text is shown, as under `white-space: pre-wrap`.
        self.keeps_lines = False
        # How many of the latest blocks are nothing but links.
        self._links_in_a_row = 0
        self._lines: list[Node] = []
        # For each open element: what to go back to, and the style that it opened.
        self._outer: list[tuple[Node, Node, BlockContext, bool, Style | None]] = []

    def open_box(self, tag: str, attributes: Attributes, hidden: bool = False) -> bool:
        if self.inline.pieces:
            self.end_block()
        self._outer.append((self.node, self.box, self.context, self.keeps_lines, None))
        self.node = self.box = node = Node(tag, attributes, self.node, hidden)
        labels = self.footnotes.labels
        if labels and (label := labels.get(attributes.get("id") or "#")):
            self.context = self.context.nested("paragraph", Nest("footnote", node.parent, label))
        elif tag in CONTEXT_TAGS:
            self.context = self.context.inside(node)
        if tag == "table":
            self.tables.append(TableDraft(node, len(self.blocks)))
        else:
            node.start = len(self.blocks)
        return True

    def open_line(self) -> bool:
        """A box whose paragraphs make one line, as a button's method, path and summary do."""
        self.open_box("*", {})
        self._lines.append(self.node)
        return True

    def _join_line(self, node: Node) -> None:
        parts = self.blocks[node.start :]
        if len(parts) < 2 or any(one.kind != "paragraph" or one.node.hidden for one in parts):
            return
        line = Block("paragraph", " ".join(one.text for one in parts), node, parts[0].nesting)
        pieces: list[str] = []
        marks: list[Mark] = []
        for part in parts:
            shift = len(pieces)
            marks += [(style, a + shift, b + shift, target) for style, a, b, target in part.marks]
            pieces += [*part.pieces, " "]
            line.link_count += part.link_count
            line.link_chars += part.link_chars
        line.seamed, line.marks = SEAM.join(pieces), tuple(marks)
        line.pictures = tuple(picture for part in parts for picture in part.pictures)
        self.blocks[node.start :] = [line]

    def open_inline(
        self,
        element: LexborNode,
        tag: str,
        attributes: Attributes,
        style: Style | None = None,
        target: str = "",
        lines: bool | None = None,
    ) -> bool:
        """`lines` says whether its newlines are shown, where it has a say in that."""
        child = element.first_child
        if child is None:
            return False
        text = child.text_content
        if lines is None:
            lines = self.keeps_lines
        if text is None or child.next is not None or (lines and "\n" in text):
            opened = self.inline.open(style, target) if style else None
            self._outer.append((self.node, self.box, self.context, self.keeps_lines, opened))
            self.node, self.keeps_lines = Node(tag, attributes, self.node), lines
            return True
        if style:
            self.inline.add(text, style, target)
        else:
            self.inline.pieces.append(text)
        is_styled = "class" in attributes
        if (is_styled or style == "strong") and runs_into_sentence(element, text, is_styled):
            self.inline.pieces.append(" ")
        return False

    def close(self) -> None:
        node = self.node
        if node is self.box:
            if self.inline.pieces:
                self.end_block()
            if self._lines and self._lines[-1] is node:
                self._join_line(self._lines.pop())
            elif self.tables and node.tag in ("td", "th"):
                node.end = len(self.blocks)
                self.tables[-1].add_cell(node)
            elif self.tables and node.tag == "table":
                self.tables.pop().fold(self.blocks, self.context.nesting)
        self.node, self.box, self.context, self.keeps_lines, style = self._outer.pop()
        if style:
            self.inline.close(style)

    def break_line(self) -> None:
        if self.inline.ends_with_break() and not self.context.level:
            self.end_block()
        elif self.inline.pieces:
            self.inline.pieces.append(BREAK)

    def add_lines(self, text: str) -> None:
        for number, line in enumerate(with_formulas_unbroken(text).split("\n")):
            if number:
                self.break_line()
            if line and (self.inline.pieces or not line.isspace()):
                self.inline.pieces.append(line)

    def end_block(self) -> None:
        block = self.inline.take(self.box, self.context)
        if block is None or (self.footnotes.labels and is_own_label(block)):
            return
        if "\\" in block.text or "{" in block.text:
            mark_typed_math(block)
        self._append(block)

    def add_label(self, text: str) -> None:
        """Add the name of what follows, such as a tab's label or the file that code is from."""
        self.end_block()
        self._append(Block("term", text, self.box, self.context.nesting))

    def add_block(self, kind: Kind, text: str, node: Node, language: str = "") -> None:
        """Add a block that has no inline content."""
        self.end_block()
        block = Block(kind, text, node, self.context.nesting)
        block.language = language
        self._append(block)

    def _append(self, block: Block) -> None:
        is_link = block.link_count > 0 and block.link_chars >= _NEARLY_ALL * len(block.text)
        self._links_in_a_row = self._links_in_a_row + 1 if is_link else 0
        self.blocks.append(block)

    def is_in_menu(self) -> bool:
        """Whether the open box is hidden or has shown itself a menu, and may be left here."""
        box = self.box
        if len(self.blocks) - box.start < _BLOCKS_OF_A_MENU:
            return False
        is_menu = box.landmark in _MENUS or (box.tag == "ul" and box.landmark in _MARGINS)
        has_links = self._links_in_a_row >= _BLOCKS_OF_A_MENU
        may_have_notes = box.landmark != "nav" and bool(self.footnotes.labels)
        if not (box.hidden or (is_menu and has_links and not may_have_notes)):
            return False
        is_amid = self.tables or self._lines or self.keeps_lines or self.node is not box
        return not is_amid and self.inline.is_empty()

    def branch(self, box: Node, context: BlockContext) -> "Builder":
        """A builder that goes on in a box that this one has left."""
        other = Builder(self.resolver, keep_embedded_images=self.keep_embedded_images)
        other.node, other.box, other.context = box, box, context
        other.ahead, other.footnotes, other.controls = self.ahead, self.footnotes, self.controls
        return other
