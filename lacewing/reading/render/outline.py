"""Where a page's sections begin in its Markdown, and the anchor of each.

A job stores the outline beside each page, so that the page can be cut into chunks later.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from typing import Final

from lacewing.reading.blocks import Block, Document, Node

# The line that a section begins on, its level and its anchor. A level below 1 begins no section:
# it ends those of level -N and deeper, and 0 only turns a document's page. The last entry holds the
# number of lines, by which Markdown that was rewritten since is known.
Outline = list[tuple[int, int, str]]
# The level of a definition, which is below every heading's.
TERM_LEVEL: Final = 7

_TITLES: Final = ":is(h1, h2, h3, h4, h5, h6, dt)"
_NEAR_ANCHORS: Final = (
    f"{_TITLES}:has([id], a[name]), :is(a[name], a[id], span[id]):empty + {_TITLES}"
)
_WRAPPERS: Final = 5
_NOT_LETTERS: Final = re.compile(r"[\W_]+")


def outline_of(document: Document, blocks: list[Block], lines: list[int]) -> Outline:
    """`lines` has the first line of each block, and then the number of lines."""
    find = _paged_sections if document.body.is_document else _sections
    found = [(lines[at], level, anchor) for at, level, anchor in find(document, blocks)]
    return [*found, (lines[-1], 0, "")]


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _paged_sections(document: Document, blocks: list[Block]) -> Iterator[tuple[int, int, str]]:
    last = ""
    for at, block in enumerate(blocks):
        place = document.place_of(block)
        anchor = f"page={number}" if (number := place.page or place.slide) else ""
        if block.kind == "heading" or anchor != last:
            yield at, block.level if block.kind == "heading" else 0, anchor
        last = anchor


def _sections(document: Document, blocks: list[Block]) -> Iterator[tuple[int, int, str]]:
    anchors = _Anchors(document)
    # The lists of definitions that are open, outermost first.
    lists: list[Node] = []
    for at, block in enumerate(blocks):
        before = blocks[at - 1] if at else None
        depth = len(lists)
        while lists and not _is_inside(block.node, lists[-1]):
            lists.pop()
        if block.kind == "heading":
            lists.clear()
            yield at, block.level, anchors.of(block, before)
        elif block.kind == "term" and (holder := _list_of(block)):
            is_open = bool(lists) and lists[-1] is holder
            if anchor := anchors.of(block, before):
                lists += [] if is_open else [holder]
                yield at, TERM_LEVEL + len(lists) - 1, anchor
            elif is_open and before and before.kind != "term":
                yield at, TERM_LEVEL + len(lists) - 1, ""
            elif len(lists) < depth:
                yield at, -TERM_LEVEL - len(lists), ""
        elif len(lists) < depth:
            yield at, -TERM_LEVEL - len(lists), ""


def _list_of(term: Block) -> Node | None:
    return next((node for node in islice(term.node.lineage(), 4) if node.tag == "dl"), None)


def _is_inside(node: Node | None, holder: Node) -> bool:
    while node is not None and node is not holder:
        node = node.parent
    return node is holder


class _Anchors:
    def __init__(self, document: Document) -> None:
        self._tree = document.tree
        self._near: dict[str, deque[str]] | None = None

    def of(self, title: Block, before: Block | None) -> str:
        """The title's id, or that of an element that it opens, or of one in or just before it."""
        if own := title.node.attributes.get("id"):
            return own
        # The page's own URL leads to its first block.
        if before is None:
            return ""
        for node in islice(title.node.lineage(), 1, _WRAPPERS):
            if wrapper := node.attributes.get("id"):
                if _is_inside(before.node, node):
                    break
                return wrapper
        if self._near is None:
            self._near = self._find_near()
        near = self._near.get(letters(title.text)) if self._near else None
        return near.popleft() if near else ""

    def _find_near(self) -> dict[str, deque[str]]:
        """By the title's letters. Blocks keep no inline elements, so these come from the tree."""
        found: dict[str, deque[str]] = defaultdict(deque)
        for title in {one.mem_id: one for one in self._tree.css(_NEAR_ANCHORS)}.values():
            marker = title.css_first("[id], a[name]") or title.prev
            while marker and not marker.is_element_node:
                marker = marker.prev
            if marker and (name := marker.attributes.get("id") or marker.attributes.get("name")):
                found[letters(title.text())].append(name)
        return found
