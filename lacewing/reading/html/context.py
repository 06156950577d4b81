"""What the elements around a block make of it: its kind, and its lists and quotations."""

from typing import Final

from lacewing.reading.blocks import Kind, Nest, Node
from lacewing.reading.html.roles import whole_number

# Deeper lists and quotations are set at this depth, so that indenting stays linear in the page.
MAX_NESTING: Final = 12

_HEADING_LEVELS: Final = {f"h{level}": level for level in range(1, 7)}
_KINDS: Final[dict[str, Kind]] = {
    "dt": "term", "summary": "term", "dd": "paragraph", "caption": "caption",
    "figcaption": "caption",
}  # fmt: skip
_LISTS: Final = frozenset({"ul", "ol", "menu", "dir"})
CONTEXT_TAGS: Final = frozenset({*_HEADING_LEVELS, *_KINDS, *_LISTS, "li", "blockquote"})


class _List:
    def __init__(self, node: Node, number: int | None, step: int) -> None:
        self.node = node
        # The next item's number. None in a bulleted list.
        self.number = number
        self.step = step
        self.last_item: Nest | None = None

    def add_item(self, item: Node) -> Nest:
        label = ""
        if self.number is not None:
            number = whole_number(item.attributes.get("value"), self.number)
            label, self.number = str(number), max(0, number + self.step)
        self.last_item = Nest("item", self.node, label)
        return self.last_item


class BlockContext:
    def __init__(
        self, kind: Kind, level: int, nesting: tuple[Nest, ...], open_list: _List | None = None
    ) -> None:
        self.kind: Kind = kind
        self.level = level
        self.nesting = nesting
        # The list whose items come next.
        self.open_list = open_list

    def inside(self, node: Node) -> "BlockContext":
        """The context within `node`, whose tag is one of `CONTEXT_TAGS`."""
        tag = node.tag
        if tag == "li":
            item = self.open_list.add_item(node) if self.open_list else Nest("item", node.parent)
            return self.nested("item", item)
        if tag in _LISTS:
            return self._in_list(node)
        if tag == "blockquote":
            return self.nested("quote", Nest("quote", node))
        if level := _HEADING_LEVELS.get(tag):
            return BlockContext("heading", level, self.nesting)
        return BlockContext(_KINDS[tag], 0, self.nesting)

    def nested(self, kind: Kind, nest: Nest) -> "BlockContext":
        outer = self.nesting if len(self.nesting) < MAX_NESTING else self.nesting[:-1]
        return BlockContext(kind, 0, (*outer, nest))

    def _in_list(self, node: Node) -> "BlockContext":
        outer = self
        # A list written beside an item, not inside it, is still shown under that item.
        if self.open_list and self.open_list.last_item:
            outer = self.nested("item", self.open_list.last_item)
        number: int | None = None
        step = 1
        if node.tag == "ol":
            number = whole_number(node.attributes.get("start"), 1)
            step = -1 if "reversed" in node.attributes and number > 1 else 1
        return BlockContext(outer.kind, outer.level, outer.nesting, _List(node, number, step))
