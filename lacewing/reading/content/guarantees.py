"""Rules over the model's choice. Most name more blocks to keep: lost content is the worst fault.

The model was trained to match labelled words. It does not know that a short line between two
paragraphs is as much the author's as they are, or that a table's heading goes with the table.
"""

import re
from itertools import compress

import numpy as np

from lacewing.reading.blocks import Block, Node
from lacewing.reading.content.boxes import footnote_labels
from lacewing.reading.content.facts import KINDS, NAV
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.roles import Role, has
from lacewing.reading.content.words import Array, running_total

_NEARLY_ALL = 0.9
_SHARE_OF_A_FLOW = 0.3
_SHARE_OF_PEERS = 0.5
_MOSTLY_LINKS = 0.5
# Items with more blocks than this are posts or cards, which have buttons and badges to trim.
_BLOCKS_A_PLAIN_ITEM = 2
_SHARE_OF_A_LIST = 0.35
_CURRENCY = r"(?:[$€£¥₹₩₽₺₪฿円元]|\b(?:USD|EUR|GBP|CHF|kr|zł|Kč)\b)"
_PRICE = re.compile(rf"{_CURRENCY}\s?\d|\d\s?{_CURRENCY}")
_CREDIT = re.compile(r"©|\b(?:photo|foto|bild|image|cr[eé]dit|фото)\w{0,6} ?:", re.IGNORECASE)
_BLOCKS_TO_THE_PRICE = 25
_LONGEST_PRICE_LINE = 120
_SHORTEST_DESCRIPTION = 10
_SHARE_OF_AN_ENTRY = 0.2
# In words of running text: a date or a category may stand over a title.
_LONGEST_KICKER = 5


def flowing_text(page: PageFeatures, kept: Array) -> Array:
    """Elements with no class or id are an author's, not a template's. Neighbours stay together."""
    outline = page.outline
    boxes = len(outline.start)
    has_attributes = outline.names.sizes[outline.name] > 1
    is_dressed = np.bincount(outline.part, has_attributes, boxes + len(kept)) > 0
    home = np.where(is_dressed[:boxes], np.arange(boxes), outline.parent)
    # Each pass doubles how many bare boxes are looked through.
    for _ in range(4):
        home = home[home]
    flow = home[outline.holder] * (NAV + 1) + page.facts.landmark
    is_bare = ~is_dressed[boxes:]
    flows = is_bare & _mostly_kept(kept, flow, page.facts.size * is_bare, _SHARE_OF_A_FLOW)
    # A link before or after all the text, such as "Back to the list", is left to the model.
    found: Array = flows & (amid(kept) | (page.facts.link_share < _MOSTLY_LINKS))
    return found


def like_kept_peers(page: PageFeatures, kept: Array) -> Array:
    """Every post of a thread and every card of a listing, if most of them are kept."""
    return _mostly_kept(kept, page.outline.peers, page.facts.size, _SHARE_OF_PEERS)


def gaps_among_peers(page: PageFeatures, kept: Array) -> Array:
    """The few dropped blocks among many kept ones of the same markup, unless they come last."""
    gaps: Array = amid(kept) & _mostly_kept(kept, page.outline.peers, page.facts.size, _NEARLY_ALL)
    return gaps


def exhibits(page: PageFeatures, kept: Array) -> Array:
    """The code and tables in the content's container, and the captions in the midst of it."""
    facts, outline = page.facts, page.outline
    is_caption = facts.kind == KINDS["caption"]
    if not np.count_nonzero((facts.is_data | is_caption) > kept):
        return kept
    is_caption &= amid(kept)
    for position in (is_caption & ~kept).nonzero()[0].tolist():
        # One with a credit is mostly of a stock photo, and is left to the model.
        is_caption[position] = not _CREDIT.search(page.blocks[position].text)
    is_exhibit = (facts.is_data | is_caption) & (facts.link_share < _MOSTLY_LINKS)
    held = outline.totals(kept * (facts.size + 0.01))
    found: Array = is_exhibit & outline.blocks_of((held >= _NEARLY_ALL * held[0]).nonzero()[0][-1])
    return found


def product_essentials(page: PageFeatures, kept: Array) -> Array:
    """A product's specifications, its description, and the first price under its name."""
    facts, outline = page.facts, page.outline
    is_specification = (facts.kind == KINDS["table"]) | (facts.kind == KINDS["term"])
    is_specification[1:] |= facts.kind[:-1] == KINDS["term"]
    # Cards of other products have descriptions too, but far from anything kept.
    is_near_kept = (outline.totals(kept) > 0)[outline.parent[outline.holder]]
    is_description = (facts.prose > _SHORTEST_DESCRIPTION) & is_near_kept
    is_detail = has(outline.near_roles, Role.DETAILS)
    found: Array = is_detail & (is_specification & (facts.link_share < 0.5) | is_description)
    following = page.blocks[page.headline : page.headline + _BLOCKS_TO_THE_PRICE]
    for position, block in enumerate(following, page.headline):
        is_short = len(block.text) < _LONGEST_PRICE_LINE
        if is_short and not block.node.hidden and _PRICE.search(block.text):
            found[position] = True
            break
    return found


def cited_footnotes(page: PageFeatures, kept: Array) -> Array:
    """The footnotes that kept text cites, wherever the page puts them."""
    notes = footnote_labels(page.blocks)
    found = np.zeros(len(kept), bool)
    if notes:
        marks = (mark for block in compress(page.blocks, kept) for mark in block.marks)
        cited = {label for style, _, _, label in marks if style == "footnote"}
        found[[position for position, label in notes.items() if label in cited]] = True
    return found


def headings_over(page: PageFeatures, kept: Array) -> Array:
    """The page's headline, and each heading directly over kept text or over a heading that is."""
    facts, outline = page.facts, page.outline
    texts = ((facts.size > 0) & facts.is_shown).nonzero()[0]
    upper, lower = texts[:-1], texts[1:]
    level = facts.level
    heads = (level[upper] > 0) & ((level[lower] == 0) | (level[lower] > level[upper]))
    heads &= lower < outline.end[outline.parent[outline.holder[upper]]]
    heads &= facts.link_share[upper] < 1
    found = kept.copy()
    for _ in range(3):
        found[upper[heads & found[lower]]] = True
    found[page.headline] |= page.has_headline
    return found


def titles_of_entries(page: PageFeatures, kept: Array) -> Array:
    """The heading that opens each of a series of posts or cards, if text of that one is kept."""
    facts, outline = page.facts, page.outline
    headings = np.concatenate(((facts.is_heading & facts.is_shown).nonzero()[0], [len(kept)]))
    title = headings[headings.searchsorted(outline.start)]
    before = running_total(facts.prose)
    is_entry = (title < outline.end) & (before[title] - before[outline.start] < _LONGEST_KICKER)
    if np.count_nonzero(is_entry & ~kept.take(title, mode="clip")) == 0:
        return kept
    is_entry &= outline.totals(kept * facts.size) > _SHARE_OF_AN_ENTRY * page.box_size
    is_entry &= np.bincount(outline.twins, is_entry)[outline.twins] > 1
    found = np.zeros(len(kept), bool)
    found[title[is_entry]] = True
    return found


def figures_among(page: PageFeatures, kept: Array) -> Array:
    """What has no words, such as an image or a rule, goes with the text in its box."""
    outline, is_text = page.outline, page.facts.size > 0
    texts, kept_texts = outline.each_total([is_text, kept & is_text])
    with_text = np.where(texts > 0, np.arange(len(texts)), outline.parent)
    box = with_text[with_text[with_text[outline.holder]]]
    # Or else it stands between two kept texts.
    order = is_text.cumsum()
    text_kept = np.concatenate([[False], kept[is_text], [False]])
    is_amid = text_kept[order] & text_kept[order + 1]
    is_mostly_kept: Array = ~is_text & (
        is_amid | (kept_texts[box] * 2 >= np.maximum(texts[box], 1))
    )
    return is_mostly_kept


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
    """A list is kept or dropped whole. A table or a code block is one block already."""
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


def amid(kept: Array) -> Array:
    """Whether each block is between the first and the last that are kept."""
    return np.minimum(np.maximum.accumulate(kept), np.maximum.accumulate(kept[::-1])[::-1])


def _mostly_kept(kept: Array, groups: Array, size: Array, share: float) -> Array:
    return (np.bincount(groups, size * kept) > share * np.bincount(groups, size))[groups]
