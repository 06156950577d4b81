"""Finds the blocks that selectors matched, read from a pruned copy, among those of the page."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import accumulate

from lacewing.reading.blocks import Block
from lacewing.reading.html.roles import role_of

_ANCESTORS_COMPARED = 12
# How far ahead, in characters, the block is looked for that a selector matched a part of.
_REACH = 200_000


def locate(blocks: list[Block], matched: list[Block]) -> Iterator[tuple[int, int]]:
    """For each of `matched`, the start and end of the slice of `blocks` that it stands in for.

    For one that is only a part of a block, such as a table's row, that is the gap after the block.
    """
    places: defaultdict[object, deque[int]] = defaultdict(deque)
    for position, block in enumerate(blocks):
        places[_likeness(block)].append(position)
    text = "".join(block.text for block in blocks)
    starts = [0, *accumulate(len(block.text) for block in blocks)]
    end = offset = 0
    for block in matched:
        same = places[_likeness(block)]
        while same and same[0] < end:
            same.popleft()
        if same:
            start, end, offset = same[0], same[0] + 1, starts[same[0] + 1]
        else:
            beginning = block.text.partition("\n")[0]
            found = text.find(beginning, offset, offset + _REACH) if beginning else -1
            offset = offset if found < 0 else found + len(beginning)
            start = end = max(end, bisect_right(starts, found))
        yield start, end


def _likeness(block: Block) -> object:
    """Its content and its place. A class that hides an element is gone from the copy."""
    path = []
    for _, node in zip(range(_ANCESTORS_COMPARED), block.node.lineage(), strict=False):
        classes = node.attributes.get("class")
        path.append((node.tag, node.attributes.get("id"), None if role_of(classes) else classes))
    return block.fingerprint, tuple(path)
