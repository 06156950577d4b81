"""A document's tree as arrays: its blocks, and the boxes that hold more than one of them."""

import numpy as np

from lacewing.reading.blocks import Document
from lacewing.reading.content.boxes import Boxes
from lacewing.reading.content.roles import Role, bits_of, roles_of, union
from lacewing.reading.content.words import Array, Bags, integers, running_total, slots_of

# A tag and the start of its class tell repeated parts apart; what follows is often unique.
_WORDS_OF_A_LOOK = 3


class Outline:
    """Box 0 is the page, and parents come first. Elements with the same blocks are one box.

    The *parts* of a page are its boxes and then its blocks.
    """

    def __init__(self, document: Document, names: Bags, name: Array) -> None:
        """`names` has the words of each distinct name, and `name` says which each element has."""
        count, boxes = len(document.blocks), Boxes(document)
        columns = integers(boxes.columns).reshape(-1, 6).T.copy()
        # Of each box: it holds `blocks[start:end]`.
        self.start: Array = columns[0]
        self.end: Array = columns[1]
        self.parent: Array = columns[2]
        self.depth: Array = columns[3]
        node, parent_node = columns[4:]
        holder, own_node, around_node = integers(boxes.of_blocks).reshape(-1, 3).T.copy()
        # Of each block: the smallest box around it.
        self.holder: Array = holder

        self.names, self.name = names, name
        # Of each element: the part that it is.
        self.part: Array = integers(boxes.parts)
        roles = union(roles_of(names)[name], self.part, boxes.count + count)
        # The page's own classes describe its state, not all that is in it.
        roles[0] = 0
        self.box_roles, self.block_roles = roles[: boxes.count], roles[boxes.count :]
        # Of each block, with those of its box.
        self.near_roles: Array = self.block_roles | self.box_roles[self.holder]
        self._all_roles = int(np.bitwise_or.reduce(roles))

        looks = _looks(names)
        look = looks[name]
        # Numbers that are the same for boxes with the same markup and parent, and for blocks with
        # the same markup around them.
        box_look = look[node]
        self.twins = slots_of(box_look + parent_node * 7919)
        around = look[around_node] + box_look[self.holder] * 7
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

    def each_total(self, rows: list[Array]) -> Array:
        """`totals` of each row, in as many calls as one takes."""
        total = np.zeros((len(rows), len(self.holder) + 1))
        total[:, 1:] = rows
        np.add.accumulate(total, axis=1, out=total)
        totals: Array = total.take(self.end, axis=1) - total.take(self.start, axis=1)
        return totals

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
