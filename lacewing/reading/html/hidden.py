"""A page that is all hidden until a script runs, or all in <noscript>, is still read."""

from lacewing.reading.blocks import Document
from lacewing.reading.html.roles import is_hidden, role_of

# Less text than this is a notice ("Please enable JavaScript") or a bare frame, not a page.
_PAGE_CHARS = 200


def reveal_hidden_page(document: Document) -> None:
    """Unhide the largest hidden element, if it has the headline or the page is bare without it."""
    blocks = document.blocks
    sizes = {
        node: sum(len(block.text) for block in blocks[node.start : node.end])
        for node in document.nodes
        if node.hidden and not (node.parent and node.parent.hidden) and node.landmark != "dialog"
    }
    if not sizes:
        return
    largest = max(sizes, key=sizes.__getitem__)
    shown = sum(len(block.text) for block in blocks if not block.node.hidden)
    scripts_have_run = document.source.strategy in ("dynamic", "union")
    if sizes[largest] < _PAGE_CHARS or scripts_have_run:
        is_the_page = not shown and largest.tag != "noscript"
    else:
        titles = [position for position, block in enumerate(blocks) if block.level == 1]
        has_the_title = titles and largest.start <= titles[0] and titles[-1] < largest.end
        is_the_page = bool(has_the_title) or shown < min(_PAGE_CHARS, sizes[largest] // 2)
    if not is_the_page:
        return
    largest.hidden = False
    # What is in it stays hidden only on its own account.
    for node in document.nodes[largest.index + 1 :]:
        if node.start >= largest.end or not node.parent:
            break
        role = role_of(node.attributes.get("class"))
        node.hidden = node.parent.hidden or is_hidden(node.attributes, role)
