"""Labels for a page of which only a few passages are known to be content, or not to be."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array


def spaced(text: str) -> str:
    return " ".join(text.split())


def label_by_passages(
    page: PageFeatures, kept: Sequence[str], dropped: Sequence[str]
) -> tuple[Array, Array, Array]:
    """For each block: whether it is content, whether that is known, and whether it was quoted.

    A passage speaks for its block, and for those that the markup ties to it.
    """
    outline = page.outline
    is_content, is_junk = _quoted(page, kept, dropped)
    is_quoted = is_content | is_junk
    if not is_content.any():
        return is_content, is_junk, is_quoted
    position = np.arange(len(is_content))
    first, last = is_content.nonzero()[0][[0, -1]]
    is_between = (first <= position) & (position <= last)
    like_content = np.isin(outline.peers, outline.peers[is_content])
    like_junk = np.isin(outline.peers, outline.peers[is_junk])
    is_anchor = is_content | (position == page.headline) & page.has_headline
    anchors = outline.totals(is_anchor)
    is_outside = ~outline.blocks_of((anchors == anchors[0]).nonzero()[0][-1])
    with_junk = outline.inside((outline.totals(is_junk) > 0) & (anchors == 0))
    is_content = is_content | like_content & is_between & ~with_junk & ~is_junk
    is_junk = is_junk | (is_outside | with_junk | like_junk) & ~like_content & ~is_anchor
    return is_content, is_content | is_junk, is_quoted


def _quoted(page: PageFeatures, kept: Sequence[str], dropped: Sequence[str]) -> tuple[Array, Array]:
    texts = [spaced(block.text) + " " if block.text else "" for block in page.blocks]
    whole, ends = "".join(texts), np.array(list(accumulate(map(len, texts))))

    def places(passage: str) -> list[slice]:
        passage, found, start = spaced(passage), [], -1
        while passage and (start := whole.find(passage, start + 1)) >= 0:
            first, last = ends.searchsorted([start, start + len(passage) - 1], side="right")
            if page.facts.is_shown[first]:
                found.append(slice(first, last + 1))
        return found

    is_content, is_junk = np.zeros((2, len(texts)), bool)
    for passage in dropped:
        for place in places(passage):
            is_junk[place] = True
    found = [each for each in map(places, kept) if each]
    # A passage may be in a teaser or a menu too. The one that is meant is near the others.
    middle = np.median([each[0].start for each in found if len(each) == 1] or [page.headline])
    for each in found:
        is_content[min(each, key=lambda place: abs(place.start - middle))] = True
    return is_content, is_junk & ~is_content
