"""A document's tree as arrays: its blocks, and the boxes that hold more than one of them."""

from typing import NamedTuple

import numpy as np

from lacewing.reading.blocks import Document
from lacewing.reading.content.roles import Role, roles_of, union
from lacewing.reading.content.words import Array, Bags, integers, running_total, slots_of

_LONGEST_NAME = 120
# A tag and the start of its class tell repeated parts apart; what follows is often unique.
_WORDS_OF_A_LOOK = 3


class Outline(NamedTuple):
    """Box 0 is the page, and parents come first. Elements with the same blocks are one box.

    The *parts* of a page are its boxes and then its blocks.
    """

    # Of each box: it holds `blocks[start:end]`.
    start: Array
    end: Array
    parent: Array
    # Of each block: the smallest box around it.
    holder: Array
    # The words of each distinct name: a tag with its class, id and role.
    names: Bags
    # Of each element: its name and the part that it is.
    name: Array
    part: Array
    # What the names of each say.
    box_roles: Array
    block_roles: Array
    # The roles that any part has.
    roles: int
    # Numbers that are the same for boxes with the same markup and parent, and for blocks with
    # the same markup around them.
    twins: Array
    peers: Array
    # How many sorts of markup there are, leaving out the elements with no class or id.
    style_count: int

    def has(self, wanted: Role) -> bool:
        return bool(self.roles & wanted.value)

    def totals(self, values: Array) -> Array:
        """For each box, the sum of its blocks' values."""
        total = running_total(values)
        return total[self.end] - total[self.start]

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

    def around(self, position: int) -> Array:
        """The boxes that hold a block, outermost first."""
        return ((self.start <= position) & (position < self.end)).nonzero()[0]


def names_of(document: Document) -> tuple[list[str], Array]:
    """The distinct names of the document's elements, and which of them each element has."""
    distinct: dict[str, int] = {}
    name = integers([distinct.setdefault(text, len(distinct)) for text in document.names])
    return [text[:_LONGEST_NAME] for text in distinct], name


def outline_of(document: Document, names: Bags, name: Array) -> Outline:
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
    wrappers = (is_outermost & ~is_box).nonzero()[0]
    own_node = integers([block.node.index for block in document.blocks])
    holder = box[own_node]
    holder[start[wrappers]] = box[parent[wrappers]]

    part = np.where(is_box, box, len(boxes) + start)[:-1]
    roles = union(roles_of(names)[name], part, len(boxes) + count)
    # The page's own classes describe its state, not all that is in it.
    roles[0] = 0
    looks = _looks(names)
    look = looks[name]
    box_look, box_parent = look[boxes], parent[boxes]
    return Outline(
        start=start[boxes],
        end=end[boxes],
        parent=box[box_parent],
        holder=holder,
        names=names,
        name=name,
        part=part,
        box_roles=roles[: len(boxes)],
        block_roles=roles[len(boxes) :],
        roles=int(np.bitwise_or.reduce(roles)),
        twins=slots_of(box_look + box_parent * 7919),
        peers=slots_of(look[own_node] * 31 + look[parent[own_node]] + box_look[holder] * 7),
        style_count=len(set(looks[names.sizes > 1].tolist())),
    )


def _looks(names: Bags) -> Array:
    total, first = running_total(names.items).astype(np.intp), names.bounds[:-1]
    looks: Array = total[np.minimum(first + _WORDS_OF_A_LOOK, names.bounds[1:])] - total[first]
    return looks
