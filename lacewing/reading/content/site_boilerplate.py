"""Site boilerplate: the blocks that nearly every page of a site repeats."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from lacewing.reading.content.boilerplate import find_margins
from lacewing.reading.content.facts import KINDS
from lacewing.reading.content.guarantees import amid, torn_lists
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array

_FEWEST_PAGES = 4
_NEARLY_EVERY = 0.85
# Two samples that share this much, and differ in no more blocks, are one page at two addresses.
_SAME_PAGE = 0.9
_MOST_DIFFERENCES = 4
_WORDS_OF_A_LABEL = 8
_MOSTLY = 0.5


def learn_boilerplate(samples: Sequence[frozenset[int]]) -> frozenset[int]:
    """The fingerprints on nearly all of these pages, or none if too few of the pages differ."""
    pages: list[frozenset[int]] = []
    for sample in samples:
        if sample and not any(_is_same_page(sample, page) for page in pages):
            pages.append(sample)
    if len(pages) < _FEWEST_PAGES:
        return frozenset()
    counts = Counter(fingerprint for page in pages for fingerprint in page)
    needed = _NEARLY_EVERY * len(pages)
    return frozenset(fingerprint for fingerprint, count in counts.items() if count >= needed)


def find_site_boilerplate(
    page: PageFeatures, kept: Array, scores: Array, boilerplate: frozenset[int]
) -> Array:
    """The kept blocks that are boilerplate. None are if that would be most of the page."""
    facts, repeats = page.facts, kept.copy()
    # What a page puts in its `<main>` or `<article>` is its own.
    is_outside: Array = kept & ~(page.in_main | page.in_article)
    if not np.count_nonzero(is_outside):
        return is_outside
    is_repeat = [block.fingerprint in boilerplate for block in compress(page.blocks, kept.tolist())]
    repeats[kept] = is_repeat
    if not any(is_repeat):
        return repeats
    # "Parameters", "Note" or "In stock" is on every page, and is part of each.
    is_label = (facts.size < _WORDS_OF_A_LABEL) & (facts.link_share < 0.5)
    is_part = is_label | facts.is_heading | facts.is_data | (facts.kind == KINDS["term"])
    found = repeats & is_outside & _is_doubted(page, scores) & ~(amid(kept & ~repeats) & is_part)
    for span in torn_lists(page, found):
        found[span] = False
    headings = (kept & facts.is_heading).nonzero()[0]
    if len(headings):
        # A heading stays if any text does before the next one, and goes if all of that goes.
        text = kept & ~facts.is_heading
        stays, goes = (np.add.reduceat(text & which, headings) > 0 for which in (~found, found))
        found[headings] = repeats[headings] & ~stays & (found[headings] | goes)
    removed: Array = found & (facts.size[found].sum() <= facts.size[kept].sum() / 2)
    return removed


def _is_doubted(page: PageFeatures, scores: Array) -> Array:
    """Repetition is not enough: an allergen warning is on every product's page, and is of each."""
    doubted: Array = find_margins(page) | (page.facts.link_share >= _MOSTLY) | (scores < _MOSTLY)
    return doubted


def _is_same_page(one: frozenset[int], other: frozenset[int]) -> bool:
    is_close = len(one ^ other) <= _MOST_DIFFERENCES
    return is_close and len(one & other) >= _SAME_PAGE * len(one | other)
