"""The block model. Whatever a body was, everything after parsing works on these types."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple, get_args
from zlib import crc32

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lacewing.reading.formats import Body
from lacewing.reading.metadata import Declared
from lacewing.reading.source import Source

Attributes = dict[str, str | None]
Kind = Literal[
    "heading", "paragraph", "item", "term", "quote", "caption", "code", "table", "figure", "math",
    "rule",
]  # fmt: skip
Style = Literal["link", "strong", "em", "del", "sup", "sub", "code", "math", "image", "footnote"]
NestKind = Literal["item", "quote", "footnote"]
# A style on `pieces[start:end]` of a block, and its target: a URL or a footnote's label.
Mark = tuple[Style, int, int, str]
# A button or a field, and the node around it.
Control = tuple[LexborNode, "Node"]
# The piece that stands for a line break. The HTML parser lets no NUL through, so no text has it.
BREAK: Final = "\0"
# Stands between the pieces of a block. The walk removes it from text.
SEAM: Final = "\x01"

_SEEDS: Final = {kind: crc32(kind.encode()) for kind in get_args(Kind)}
_LANDMARK_TAGS: Final = frozenset({
    "main", "article", "nav", "header", "footer", "aside", "form", "dialog",
})  # fmt: skip
_LANDMARK_ROLES: Final = {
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
        self.start = 0
        self.end = 0

    def lineage(self) -> Iterator["Node"]:
        """This node, then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


# The classes of which a page has many are no dataclasses, whose `__init__` is not compiled.
class Nest:
    """One list item, quotation or footnote. The blocks inside it share the one object."""

    __slots__ = ("kind", "label", "owner")

    def __init__(self, kind: NestKind, owner: Node | None = None, label: str = "") -> None:
        self.kind: NestKind = kind
        # What the items of one list have in common.
        self.owner = owner
        # An item's number ("" for a bullet) or a footnote's label.
        self.label = label


class Picture:
    __slots__ = ("alt", "attributes", "url")

    def __init__(self, url: str, alt: str, attributes: Attributes) -> None:
        self.url = url
        self.alt = alt
        self.attributes = attributes


class Grid(NamedTuple):
    """A table with its spans spread out. A cell is the blocks in it, and may fill many slots."""

    rows: list[list[list["Block"]]]
    header_rows: int = 0
    caption: str | None = None
    # If not, each cell fills one slot.
    has_spans: bool = True


class Place(NamedTuple):
    """Where in a document a block is, as `PageBlock` gives it."""

    page: int | None = None
    last_page: int | None = None
    sheet: str | None = None
    slide: int | None = None


class Block:
    """A unit of content. A code block or a table of data is one block, however long."""

    __slots__ = (
        "grid", "kind", "language", "level", "link_chars", "link_count", "marks", "nesting", "node",
        "pictures", "seamed", "text",
    )  # fmt: skip

    def __init__(self, kind: Kind, text: str, node: Node, nesting: tuple[Nest, ...] = ()) -> None:
        self.kind: Kind = kind
        # Plain words. Only code, tables and explicit line breaks put newlines in it.
        self.text = text
        # The innermost element around it.
        self.node = node
        # The list items and quotations around it, outermost first.
        self.nesting = nesting
        # Its `pieces` in one string, which takes a fraction of their memory.
        self.seamed = ""
        # The styles on them, innermost first.
        self.marks: tuple[Mark, ...] = ()
        self.pictures: tuple[Picture, ...] = ()
        self.link_count = 0
        self.link_chars = 0
        self.level = 0  # of a heading
        self.language = ""  # of code
        self.grid: Grid | None = None

    @property
    def pieces(self) -> list[str]:
        """The text as it was found, in a new list. Unused without marks."""
        return self.seamed.split(SEAM) if self.seamed else []

    def in_place_of(self, other: "Block") -> "Block":
        """A copy, with the other's node and nesting."""
        block = Block(self.kind, self.text, other.node, other.nesting)
        block.seamed, block.marks, block.pictures = self.seamed, self.marks, self.pictures
        block.link_count, block.link_chars = self.link_count, self.link_chars
        block.level, block.language, block.grid = self.level, self.language, self.grid
        return block

    @property
    def fingerprint(self) -> int:
        """The same in every process for the same content."""
        content = (self.text or "".join(picture.url for picture in self.pictures)).encode()
        return len(content) * 2**32 + crc32(content, _SEEDS[self.kind])


# By the block that they follow, the walks that give the rest of a menu. See `html.menus`.
Deferred = dict[Block, list[Callable[[], list[Block]]]]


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
    controls: list[Control] = field(default_factory=list)
    deferred: Deferred = field(default_factory=dict)
    # Every node that holds a block, in document order, so parents come first.
    nodes: list[Node] = field(init=False)
    # Kept for `PageView.content`, which several checks need.
    pruned_body: LexborNode | None = field(init=False)
    _names: "Names | None" = field(init=False)

    def __post_init__(self) -> None:
        self.nodes = index_nodes(self.blocks)
        self.pruned_body = None
        self._names = None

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

    @property
    def names(self) -> "Names":
        if self._names is None:
            self._names = Names(self.nodes)
        return self._names


class Names:
    """All that the nodes are called. The 0 tells the tag `header` from the class."""

    def __init__(self, nodes: list[Node]) -> None:
        places: dict[str, int] = {}
        # For each node, the place of its name in `distinct`.
        self.of_nodes = [places.setdefault(_name_of(node), len(places)) for node in nodes]
        self.distinct = list(places)


def _name_of(node: Node) -> str:
    if not (attributes := node.attributes):
        return "0" + node.tag
    classes, role, itemprop, own_id = attributes.get("class") or "", "", "", ""
    if not classes or len(attributes) > 1:
        role, itemprop = attributes.get("role") or "", attributes.get("itemprop") or ""
        own_id = attributes.get("id") or attributes.get("data-testid") or ""
    return f"0{node.tag} {role} {itemprop} {classes} {own_id}"


def index_nodes(blocks: list[Block]) -> list[Node]:
    """The nodes around `blocks`, each told its place and its range of them."""
    nodes: list[Node] = []
    new: list[Node] = []
    for position, block in enumerate(blocks):
        node: Node | None = block.node
        # A node may still have its place in an earlier list.
        while node is not None and not (0 <= node.index < len(nodes) and nodes[node.index] is node):
            new.append(node)
            node = node.parent
        while new:
            added = new.pop()
            added.index = len(nodes)
            added.start = added.end = position
            nodes.append(added)
        block.node.end = position + 1
    for child in reversed(nodes):
        if (parent := child.parent) is not None and parent.end < child.end:
            parent.end = child.end
    return nodes
