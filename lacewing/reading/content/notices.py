"""A notice above a page's headline, such as "This version is no longer maintained"."""

import re
from itertools import islice

from lacewing.reading.blocks import Block
from lacewing.reading.content.page_features import PageFeatures

_NOTICE_CLASS = re.compile(r"\b(?:admonition|deprecat|outdated)|\bversion[-_]?(?:banner|warning)")
_DEEPEST = 4
_FEWEST_WORDS = 4


def is_notice(block: Block) -> bool:
    return any(
        node.attributes.get("role") == "alert"
        or _NOTICE_CLASS.search(node.attributes.get("class") or "")
        for node in islice(block.node.lineage(), _DEEPEST)
    )


def notices(page: PageFeatures) -> list[int]:
    """The blocks of the notices in `<main>`. What they say holds for all that follows."""
    if not page.has_headline:
        return []
    above = page.in_main[: page.headline] & (page.facts.size[: page.headline] >= _FEWEST_WORDS)
    return [at for at in above.nonzero()[0].tolist() if is_notice(page.blocks[at])]
