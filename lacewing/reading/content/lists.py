"""A list is kept or dropped whole. A table or a code block is one block already."""

from lacewing.reading.blocks import Block, Node
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array

# Items with more blocks than this are posts or cards, which have buttons and badges to trim.
_BLOCKS_A_PLAIN_ITEM = 2
_SHARE_OF_A_LIST = 0.35


def torn_lists(page: PageFeatures, marked: Array) -> list[slice]:
    """The plain lists that have both marked and unmarked blocks, inner ones first."""
    blocks = page.blocks
    tears = (marked[:-1] != marked[1:]).nonzero()[0].tolist()
    owners = {
        nest.owner
        for position in tears
        if blocks[position + 1].nesting
        for nest in blocks[position].nesting
        if nest.kind == "item" and nest.owner and nest.owner.end > position + 1
    }
    inner_first = sorted(owners, key=lambda owner: -owner.index)
    return [slice(owner.start, owner.end) for owner in inner_first if _is_plain(owner, blocks)]


def whole_lists(page: PageFeatures, kept: Array) -> Array:
    facts = page.facts
    whole = kept.copy()
    for span in torn_lists(page, kept):
        weight = (facts.size[span] + 0.1) * facts.is_shown[span]
        is_kept = weight @ kept[span] > _SHARE_OF_A_LIST * weight.sum()
        whole[span] = is_kept & (kept[span] | facts.is_shown[span])
    return whole


def _is_plain(owner: Node, blocks: list[Block]) -> bool:
    items = {block.nesting[-1] for block in blocks[owner.start : owner.end] if block.nesting}
    return owner.end - owner.start <= _BLOCKS_A_PLAIN_ITEM * len(items)
