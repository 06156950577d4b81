"""A page that is all hidden until a script runs, or all in <noscript>, is still read."""

from typing import Final

from lacewing.reading.blocks import Block, Document, Node
from lacewing.reading.html.own_text import BOILERPLATE, own_blocks, own_weight, weight
from lacewing.reading.html.roles import is_hidden, role_of

# Less text than this is a notice ("Please enable JavaScript") or a bare frame, not a page.
_PAGE_CHARS: Final = 200


def reveal_hidden_page(document: Document) -> None:
    """Unhide the largest hidden element, if it has the headline or the page is bare without it."""
    blocks = document.blocks
    if not (sizes := hidden_parts(document)):
        return
    largest = max(sizes, key=sizes.__getitem__)
    size = sizes[largest]
    if size < _PAGE_CHARS or document.source.strategy in ("dynamic", "union"):
        is_blank = not any(block.text for block in blocks if not block.node.hidden)
        is_the_page = is_blank and largest.tag != "noscript"
    else:
        titles = [position for position, block in enumerate(blocks) if block.level == 1]
        has_the_title = titles and largest.start <= titles[0] and titles[-1] < largest.end
        is_the_page = bool(has_the_title) or _is_bare_without(largest, blocks)
    if not is_the_page:
        return
    largest.hidden = False
    # What is in it stays hidden only on its own account.
    for node in document.nodes[largest.index + 1 :]:
        if node.start >= largest.end or not node.parent:
            break
        role = role_of(node.attributes.get("class"))
        node.hidden = node.parent.hidden or is_hidden(node.attributes, role)


def hidden_parts(document: Document) -> dict[Node, int]:
    """The outermost hidden elements, other than dialogs, and how much text each has."""
    return {
        node: sum(weight(block.text) for block in document.blocks[node.start : node.end])
        for node in document.nodes
        if node.hidden and not (node.parent and node.parent.hidden) and node.landmark != "dialog"
    }


def _is_bare_without(part: Node, blocks: list[Block]) -> bool:
    inside = blocks[part.start : part.end]
    shown = sum(len(block.text) for block in blocks if not block.node.hidden)
    if shown < min(_PAGE_CHARS, sum(len(block.text) for block in inside) // 2):
        return True
    if (own := own_blocks(blocks)) is None or part.landmark in BOILERPLATE:
        return False
    prose = own_weight([block for block in inside if "javascript" not in block.text.lower()])
    # <noscript> is meant for readers like us. Anything else may be hidden for good.
    most = prose if part.tag == "noscript" else min(_PAGE_CHARS, prose // 2)
    return prose >= _PAGE_CHARS and own_weight(own) < most
