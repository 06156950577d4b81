"""What a browser measured of a page, from the attributes that its snapshot carries."""

import re
from collections import defaultdict
from dataclasses import replace

from lacewing.reading.blocks import Block, Document, Node, index_nodes
from lacewing.reading.html.roles import whole_number

_PLACE = "data-lacewing-order"
_MEASURES = re.compile(r' data-lacewing(?:-order)?="[\w ]*"')


def as_measured(document: Document) -> Document:
    """The document in the order in which it was shown, and its HTML without our attributes."""
    included = document.included and _in_shown_order(document.included)
    body = replace(document.body, raw=_MEASURES.sub("", document.body.raw))
    return replace(document, blocks=_in_shown_order(document.blocks), included=included, body=body)


def is_reordered(document: Document) -> bool:
    return any(_PLACE in node.attributes for node in document.nodes)


def _in_shown_order(blocks: list[Block]) -> list[Block]:
    families: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in index_nodes(blocks):
        if node.parent and _PLACE in node.attributes:
            families[node.parent].append(node)
    ordered = list(blocks)
    # Inner ones first: they move blocks only within a range, which an outer one then moves whole.
    for parent in sorted(families, key=lambda node: -node.index):
        children = families[parent]
        shown = sorted(children, key=lambda node: whole_number(node.attributes[_PLACE], 0))
        stretch, position = [], children[0].start
        for slot, child in zip(children, shown, strict=True):
            stretch += ordered[position : slot.start] + ordered[child.start : child.end]
            position = slot.end
        ordered[children[0].start : position] = stretch
    return ordered
