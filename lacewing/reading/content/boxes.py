"""The loops over a document's elements and blocks that its arrays are made from."""

from typing import Final

from lacewing.reading.blocks import Block, Document, Node

_DEEPEST: Final = 32


class Boxes:
    """The numbers of an `Outline`, from one pass over the elements. The page is element -1."""

    def __init__(self, document: Document) -> None:
        total = len(document.blocks)
        # For each box: its start, end, parent and depth, its element, and that element's parent.
        self.columns: list[int] = [0, total, 0, 0, -1, -1]
        self.count = 1
        # For each element, the smallest box that it is or is in.
        boxes: list[int] = []
        for node in document.nodes:
            above, size = node.parent, node.end - node.start
            box = boxes[above.index] if above else 0
            if size > 1 and size != (above.end - above.start if above else total):
                depth = min(self.columns[box * 6 + 3] + 1, _DEEPEST)
                self.columns += (node.start, node.end, box, depth, node.index, _index(above))
                box = self.count
                self.count += 1
            boxes.append(box)
        self.parts: list[int] = [
            boxes[node.index] if node.end - node.start > 1 else self.count + node.start
            for node in document.nodes
        ]
        # For each block: its box, its element, and that element's parent.
        self.of_blocks: list[int] = []
        for block in document.blocks:
            self.of_blocks += (boxes[block.node.index], block.node.index, _index(block.node.parent))


def _index(node: Node | None) -> int:
    return node.index if node else -1


def spans_of(document: Document, landmark: str) -> list[tuple[int, int]]:
    """The start and end of the blocks of each outermost element that is such a landmark."""
    spans: list[tuple[int, int]] = []
    end = 0
    for node in document.nodes:
        if node.end > end and node.landmark == landmark:
            end = node.end
            spans.append((node.start, end))
    return spans


def footnote_labels(blocks: list[Block]) -> dict[int, str]:
    """By the position of each block that is in a footnote."""
    return {
        position: nest.label
        for position, block in enumerate(blocks)
        for nest in block.nesting
        if nest.kind == "footnote"
    }


def with_values(blocks: list[Block]) -> list[Node]:
    """The elements of the shown blocks in forms that have the value of a field."""
    return [
        block.node
        for block in blocks
        if block.node.has_value and block.node.landmark == "form" and not block.node.hidden
    ]


def first_positions(keys: list[int]) -> list[int]:
    """For each key, the position of the first that equals it."""
    first: dict[int, int] = {}
    return [first.setdefault(key, position) for position, key in enumerate(keys)]


def beginnings(blocks: list[Block], length: int) -> list[str]:
    return [block.text[:length] for block in blocks]
