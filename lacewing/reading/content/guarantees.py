"""Rules over the model's choice. Each names more blocks to keep: lost content is the worst fault.

The model was trained to match labelled words. It does not know that a short line between two
paragraphs is as much the author's as they are, or that a table's heading goes with the table.
"""

from itertools import compress

import numpy as np

from lacewing.reading.content.facts import KINDS, NAV
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array

_NEARLY_ALL = 0.9
_SHARE_OF_A_FLOW = 0.3
_SHARE_OF_PEERS = 0.5
_MOSTLY_LINKS = 0.5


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
    return is_bare & _mostly_kept(kept, flow, page.facts.size * is_bare, _SHARE_OF_A_FLOW)


def like_kept_peers(page: PageFeatures, kept: Array) -> Array:
    """Every post of a thread and every card of a listing, if most of them are kept."""
    return _mostly_kept(kept, page.outline.peers, page.facts.size, _SHARE_OF_PEERS)


def gaps_among_peers(page: PageFeatures, kept: Array) -> Array:
    """On any page, the few dropped among many of one markup. Not so an article's last notices."""
    gaps: Array = amid(kept) & _mostly_kept(kept, page.outline.peers, page.facts.size, _NEARLY_ALL)
    return gaps


def exhibits(page: PageFeatures, kept: Array) -> Array:
    """The code and tables in the content's container, and the captions in the midst of it."""
    facts, outline = page.facts, page.outline
    is_caption = (facts.kind == KINDS["caption"]) & amid(kept)
    is_exhibit = (facts.is_data | is_caption) & (facts.link_share < _MOSTLY_LINKS)
    held = outline.totals(kept * (facts.size + 0.01))
    found: Array = is_exhibit & outline.blocks_of((held >= _NEARLY_ALL * held[0]).nonzero()[0][-1])
    return found


def cited_footnotes(page: PageFeatures, kept: Array) -> Array:
    """Wherever the page puts them."""
    nested = (page.facts.nesting > 0) & ~kept
    notes = {
        position: nest.label
        for position in nested.nonzero()[0].tolist()
        for nest in page.blocks[position].nesting
        if nest.kind == "footnote"
    }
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


def figures_among(page: PageFeatures, kept: Array) -> Array:
    """What has no words, such as an image or a rule, goes with the text in its box."""
    outline, is_text = page.outline, page.facts.size > 0
    texts, kept_texts = outline.totals(is_text), outline.totals(kept & is_text)
    box = outline.holder
    for _ in range(3):
        box = np.where(texts[box] > 0, box, outline.parent[box])
    # Or else it stands between two kept texts.
    order = is_text.cumsum()
    text_kept = np.concatenate([[False], kept[is_text], [False]])
    is_amid = text_kept[order] & text_kept[order + 1]
    is_mostly_kept: Array = ~is_text & (
        is_amid | (kept_texts[box] * 2 >= np.maximum(texts[box], 1))
    )
    return is_mostly_kept


def amid(kept: Array) -> Array:
    """Whether each block is between the first and the last that are kept."""
    return np.minimum(np.maximum.accumulate(kept), np.maximum.accumulate(kept[::-1])[::-1])


def _mostly_kept(kept: Array, groups: Array, size: Array, share: float) -> Array:
    return (np.bincount(groups, size * kept) > share * np.bincount(groups, size))[groups]
