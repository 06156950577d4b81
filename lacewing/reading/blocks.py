"""The block model. Whatever a body was, everything after parsing works on these types."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, get_args
from zlib import crc32

from selectolax.lexbor import LexborHTMLParser

from lacewing.reading.formats import Body
from lacewing.reading.metadata import Declared
from lacewing.reading.source import Source

Attributes = dict[str, str | None]
Kind = Literal[
    "heading", "paragraph", "item", "term", "quote", "caption", "code", "table", "figure", "math",
    "rule",
]  # fmt: skip
Style = Literal["link", "strong", "em", "del", "sup", "sub", "code", "math", "image", "footnote"]
# A style on `pieces[start:end]` of a block, and its target: a URL or a footnote's label.
Mark = tuple[Style, int, int, str]
# The piece that stands for a line break. The HTML parser lets no NUL through, so no text has it.
BREAK = "\0"

_SEEDS = {kind: crc32(kind.encode()) for kind in get_args(Kind)}
_LANDMARK_TAGS = frozenset({
    "main", "article", "nav", "header", "footer", "aside", "form", "dialog",
})  # fmt: skip
_LANDMARK_ROLES = {
    "main": "main", "article": "article", "navigation": "nav", "menu": "nav", "menubar": "nav",
    "banner": "header", "contentinfo": "footer", "complementary": "aside", "search": "form",
    "dialog": "dialog", "alertdialog": "dialog",
}  # fmt: skip


class Node:
    """An element that holds blocks. `landmark` and `hidden` are inherited from its ancestors."""

    __slots__ = (
        "attributes",
        "end",
        "has_value",
        "hidden",
        "index",
        "landmark",
        "parent",
        "start",
        "tag",
    )

    def __init__(
        self, tag: str, attributes: Attributes, parent: "Node | None", hidden: bool = False
    ) -> None:
        self.tag = tag
        self.attributes = attributes
        self.parent = parent
        # Collapsed tabs, accordions and <details> are not hidden: a click shows them.
        self.hidden: bool = hidden or (parent is not None and parent.hidden)
        # Whether its own text has the value of a field.
        self.has_value = False
        # The nearest of `_LANDMARK_TAGS`, by tag or role.
        around = parent.landmark if parent else None
        self.landmark: str | None = tag if tag in _LANDMARK_TAGS else around
        if "role" in attributes:
            role = attributes["role"] or ""
            is_note = role in ("note", "doc-footnote")
            self.landmark = around if is_note else _LANDMARK_ROLES.get(role, self.landmark)
        # Set by `Document`: its place in `nodes`, and that it holds `blocks[start:end]`.
        self.index = -1
        self.start = self.end = 0

    def lineage(self) -> Iterator["Node"]:
        """This node, then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


@dataclass(slots=True, eq=False)
class Nest:
    """One list item, quotation or footnote. The blocks inside it share the one object."""

    kind: Literal["item", "quote", "footnote"]
    # What the items of one list have in common.
    owner: Node | None = None
    # An item's number ("" for a bullet) or a footnote's label.
    label: str = ""


@dataclass(slots=True, eq=False)
class Picture:
    url: str
    alt: str
    attributes: Attributes


class Grid(NamedTuple):
    """A table with its spans spread out. A cell is the blocks in it, and may fill many slots."""

    rows: list[list[list["Block"]]]
    header_rows: int = 0
    caption: str | None = None


class Place(NamedTuple):
    """Where in a document a block is, as `PageBlock` gives it."""

    page: int | None = None
    last_page: int | None = None
    sheet: str | None = None
    slide: int | None = None


@dataclass(slots=True, eq=False)
class Block:
    """A unit of content. A code block or a table of data is one block, however long."""

    kind: Kind
    # Plain words. Only code, tables and explicit line breaks put newlines in it.
    text: str
    # The innermost element around it.
    node: Node
    # The list items and quotations around it, outermost first.
    nesting: tuple[Nest, ...] = ()
    # The text as it was found, and the styles on it, innermost first. Unused without marks.
    pieces: Sequence[str] = ()
    marks: Sequence[Mark] = ()
    pictures: Sequence[Picture] = ()
    link_count: int = 0
    link_chars: int = 0
    level: int = 0  # of a heading
    language: str = ""  # of code
    grid: Grid | None = None

    @property
    def fingerprint(self) -> int:
        """The same in every process for the same content."""
        content = (self.text or "".join(picture.url for picture in self.pictures)).encode()
        return len(content) << 32 | crc32(content, _SEEDS[self.kind])


@dataclass(eq=False)
class Document:
    """A parsed body: its blocks in reading order. `dataclasses.replace` gives it other blocks."""

    source: Source
    body: Body
    blocks: list[Block]
    # The whole tree, head and scripts included. Nothing may change it.
    tree: LexborHTMLParser
    declared: Declared
    # What relative URLs are resolved against.
    base_url: str | None
    links: dict[str, str]
    # What `include_selectors` matched. It stands in for the main content.
    included: list[Block] | None = None
    # Those of `blocks` that `keep_selectors` matched. They join the main content.
    also_kept: frozenset[Block] = frozenset()
    warnings: list[str] = field(default_factory=list)
    # Every node that holds a block, in document order, so parents come first.
    nodes: list[Node] = field(init=False)

    def __post_init__(self) -> None:
        self.nodes = index_nodes(self.blocks)

    def place_of(self, block: Block) -> Place:
        """From the attributes that `markup.located` wrote. A web page's own say nothing."""
        for node in block.node.lineage() if self.body.is_document else ():
            if sheet := node.attributes.get("data-sheet"):
                return Place(sheet=sheet)
            if slide := node.attributes.get("data-slide"):
                return Place(slide=int(slide))
            if page := node.attributes.get("data-page"):
                last = node.attributes.get("data-last-page") or page
                return Place(int(page), int(last) if last != page else None)
        return Place()

    @cached_property
    def names(self) -> list[str]:
        """All that each node is called. The 0 tells the tag `header` from the class."""
        return [
            f"0{node.tag} {attributes.get('role') or ''} {attributes.get('itemprop') or ''}"
            f" {attributes.get('class') or ''}"
            f" {attributes.get('id') or attributes.get('data-testid') or ''}"
            if (attributes := node.attributes)
            else "0" + node.tag
            for node in self.nodes
        ]


def index_nodes(blocks: Sequence[Block]) -> list[Node]:
    """The nodes around `blocks`, each told its place and its range of them."""
    nodes: list[Node] = []
    seen: set[Node] = set()
    for position, block in enumerate(blocks):
        first_new = len(nodes)
        node: Node | None = block.node
        while node is not None and node not in seen:
            seen.add(node)
            nodes.insert(first_new, node)
            node.start = node.end = position
            node = node.parent
        block.node.end = position + 1
    index = len(nodes)
    for node in reversed(nodes):
        node.index = index = index - 1
        if (parent := node.parent) is not None and parent.end < node.end:
            parent.end = node.end
    return nodes
