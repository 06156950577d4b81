"""A document's tree as arrays: its blocks, and the boxes that hold more than one of them."""

import numpy as np

from lacewing.reading.blocks import Document
from lacewing.reading.content.roles import Role, bits_of, roles_of, union
from lacewing.reading.content.words import Array, Bags, integers, running_total, slots_of

# A tag and the start of its class tell repeated parts apart; what follows is often unique.
_WORDS_OF_A_LOOK = 3
# Boxes are counted to a depth of 32.
_DEPTH_DOUBLINGS = 5


class Outline:
    """Box 0 is the page, and parents come first. Elements with the same blocks are one box.

    The *parts* of a page are its boxes and then its blocks.
    """

    def __init__(self, document: Document, names: Bags, name: Array) -> None:
        """`names` has the words of each distinct name, and `name` says which each element has."""
        nodes, count = document.nodes, len(document.blocks)
        # The last entry stands for the page, so that the parent -1 needs no special case.
        start = integers([node.start for node in nodes] + [0])
        end = integers([node.end for node in nodes] + [count])
        parent = integers([node.parent.index if node.parent else -1 for node in nodes] + [-1])
        size = end - start
        is_outermost, is_box = size != size[parent], size > 1
        begins_box = is_outermost & is_box
        box = begins_box.cumsum()
        box[-1] = 0
        boxes = np.concatenate(([-1], begins_box.nonzero()[0]))
        # Of each box: it holds `blocks[start:end]`.
        self.start: Array = start[boxes]
        self.end: Array = end[boxes]
        self.parent: Array = box[parent[boxes]]

        self.depth: Array = (self.parent != np.arange(len(boxes))).astype(np.intp)
        ancestor = self.parent
        for _ in range(_DEPTH_DOUBLINGS):
            self.depth, ancestor = self.depth + self.depth[ancestor], ancestor[ancestor]

        wrappers = (is_outermost & ~is_box).nonzero()[0]
        own_node = integers([block.node.index for block in document.blocks])
        # Of each block: the smallest box around it.
        self.holder: Array = box[own_node]
        self.holder[start[wrappers]] = box[parent[wrappers]]

        self.names, self.name = names, name
        # Of each element: the part that it is.
        self.part: Array = np.where(is_box, box, len(boxes) + start)[:-1]
        roles = union(roles_of(names)[name], self.part, len(boxes) + count)
        # The page's own classes describe its state, not all that is in it.
        roles[0] = 0
        self.box_roles, self.block_roles = roles[: len(boxes)], roles[len(boxes) :]
        self._all_roles = int(np.bitwise_or.reduce(roles))

        looks = _looks(names)
        look = looks[name]
        # Numbers that are the same for boxes with the same markup and parent, and for blocks with
        # the same markup around them.
        self.twins = slots_of(look[boxes] + parent[boxes] * 7919)
        around = look[parent[own_node]] + look[boxes][self.holder] * 7
        self.peers = slots_of(look[own_node] * 31 + around)
        # How many sorts of markup there are, leaving out the elements with no class or id.
        self.style_count = len(set(looks[names.sizes > 1].tolist()))

    def has(self, *wanted: Role) -> bool:
        """Whether any part has one of these roles."""
        return bool(self._all_roles & bits_of(*wanted))

    def totals(self, values: Array) -> Array:
        """For each box, the sum of its blocks' values."""
        total = running_total(values)
        return total[self.end] - total[self.start]

    def around(self, block: int) -> Array:
        """The boxes that hold the block, outermost first."""
        return ((self.start <= block) & (block < self.end)).nonzero()[0]

    def shared_with(self, around: Array) -> Array:
        """For each block, how many of these nested boxes hold it."""
        position = np.arange(len(self.holder))
        begun = self.start[around].searchsorted(position, side="right")
        count: Array = np.minimum(begun, (-self.end[around]).searchsorted(-position))
        return count

    def blocks_of(self, box: int) -> Array:
        """Whether each block is in the box."""
        inside = np.zeros(len(self.holder), bool)
        inside[self.start[box] : self.end[box]] = True
        return inside

    def inside(self, boxes: Array) -> Array:
        """Whether each block is in any of the boxes."""
        count = len(self.holder) + 1
        opened = np.bincount(self.start[boxes], minlength=count)
        return (opened - np.bincount(self.end[boxes], minlength=count)).cumsum()[:-1] > 0


def _looks(names: Bags) -> Array:
    total, first = running_total(names.items).astype(np.intp), names.bounds[:-1]
    looks: Array = total[np.minimum(first + _WORDS_OF_A_LOOK, names.bounds[1:])] - total[first]
    return looks
