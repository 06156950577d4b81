"""What a product's page must not lose."""

import re

from lacewing.reading.content.facts import KINDS
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.roles import Role, has
from lacewing.reading.content.words import Array

_CURRENCY = r"(?:[$€£¥₹₩₽₺₪฿円元]|\b(?:USD|EUR|GBP|CHF|kr|zł|Kč)\b)"
_PRICE = re.compile(rf"{_CURRENCY}\s?\d|\d\s?{_CURRENCY}")
_BLOCKS_TO_THE_PRICE = 25
_LONGEST_PRICE_LINE = 120
_SHORTEST_DESCRIPTION = 10


def product_essentials(page: PageFeatures, kept: Array) -> Array:
    """Its specifications, its description, and the first price under its name."""
    facts, outline = page.facts, page.outline
    is_specification = (facts.kind == KINDS["table"]) | (facts.kind == KINDS["term"])
    is_specification[1:] |= facts.kind[:-1] == KINDS["term"]
    # Cards of other products have descriptions too, but far from anything kept.
    is_near_kept = (outline.totals(kept) > 0)[outline.parent[outline.holder]]
    is_description = (facts.prose > _SHORTEST_DESCRIPTION) & is_near_kept
    is_detail = has(outline.block_roles | outline.box_roles[outline.holder], Role.DETAILS)
    found: Array = is_detail & (is_specification & (facts.link_share < 0.5) | is_description)
    following = page.blocks[page.headline : page.headline + _BLOCKS_TO_THE_PRICE]
    for position, block in enumerate(following, page.headline):
        is_short = len(block.text) < _LONGEST_PRICE_LINE
        if is_short and not block.node.hidden and _PRICE.search(block.text):
            found[position] = True
            break
    return found
