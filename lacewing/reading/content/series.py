"""A series of posts or tables is kept whole, however little one of them says."""

from collections import defaultdict

import numpy as np

from lacewing.reading.blocks import Node
from lacewing.reading.content.facts import FOOTER, KINDS
from lacewing.reading.content.guarantees import amid
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array

_LEAST_POSTS = 3
_MOST = 0.7
_NEARLY_ALL = 0.9


def whole_posts(page: PageFeatures, kept: Array) -> Array:
    """Titled <article> siblings that hold nearly all that is kept, without their footers."""
    facts, found = page.facts, np.zeros(len(kept), bool)
    series: defaultdict[Node | None, list[Node]] = defaultdict(list)
    titles = (page.blocks[place].node for place in facts.is_heading.nonzero()[0].tolist())
    titled = (node for title in titles for node in title.lineage() if node.tag == "article")
    for article in dict.fromkeys(titled):
        series[article.parent].append(article)
    held = facts.size * kept
    for posts in series.values():
        span = slice(posts[0].start, posts[-1].end)
        if len(posts) >= _LEAST_POSTS and held[span].sum() > _NEARLY_ALL * held.sum():
            for post in posts:
                found[post.start : post.end] = True
    whole: Array = found & facts.is_shown & (facts.landmark != FOOTER) & (facts.size > 0)
    return whole


def whole_tables(page: PageFeatures, kept: Array) -> Array:
    """A table in the midst of tables that are kept, even one of links, and each one's caption."""
    facts = page.facts
    is_table = (facts.kind == KINDS["table"]) & facts.is_shown
    found: Array = is_table & kept
    if not found.any():
        return found
    if found.sum() > _MOST * is_table.sum():
        found = is_table & amid(found)
    found[:-1] |= found[1:] & (facts.kind[:-1] == KINDS["caption"]) & facts.is_shown[:-1]
    return found
