"""The rest of a menu is read only if it is needed.

A quarter of a typical page's blocks are in menus, and are dropped. So the walk leaves a box in the
page's navigation once it has given a few links in a row, and a hidden box after a few blocks. The
page is judged without the rest, which goes the way of the block before it.
"""

from dataclasses import replace
from typing import Final

from lacewing.reading.blocks import Block, Document
from lacewing.reading.html.own_text import A_PAGE, BOILERPLATE
from lacewing.reading.limits import check_block_count

# With less text of its own, a page may be there for its menus, or be all inside one.
_LEAST_TEXT: Final = 500


def may_need_menus(document: Document) -> bool:
    """Whether the page's headline or its content may be in what the walk left."""
    has_hidden = any(block.node.hidden for block in document.deferred)
    # A script may show hidden text, which is weighed against that of a short page.
    least = A_PAGE if has_hidden else _LEAST_TEXT
    length, lacks_headline = 0, bool(document.declared.elements["h1"])
    for block in document.blocks:
        if not (block.node.hidden or block.node.landmark in BOILERPLATE):
            length += len(block.text) - block.link_chars
        if block.level == 1 and not (has_hidden and block.node.hidden):
            lacks_headline = False
        if length > least and not lacks_headline:
            return False
    return True


def with_menus(document: Document, after: list[Block] | None = None) -> Document:
    """With the rest of every menu, or of those that follow these blocks.

    It takes over the document's nodes, so use only the result.
    """
    deferred = document.deferred.copy()
    wanted = set(deferred if after is None else after)
    if wanted.isdisjoint(deferred):
        return document
    blocks: list[Block] = []
    for block in document.blocks:
        blocks.append(block)
        if block in wanted:
            blocks += [one for walk in deferred.pop(block, []) for one in walk()]
    check_block_count(len(blocks))
    return replace(document, blocks=blocks, deferred=deferred)
