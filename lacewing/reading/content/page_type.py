"""The type of a page: a sum of separate kinds of evidence, so each can be given as a reason."""

from math import log1p
from typing import NamedTuple, get_args

import numpy as np

from lacewing.page import PageType
from lacewing.reading.content.facts import ARTICLE, EACH_KIND, FORM, HEADER, MAIN
from lacewing.reading.content.model import WORD_PLACES, Model
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.roles import as_rows
from lacewing.reading.content.words import Array

PAGE_TYPES: tuple[PageType, ...] = get_args(PageType)
_SIZES = np.array([[3.0], [8.0], [20.0], [50.0]])


class TypeFeatures(NamedTuple):
    """What tells page types apart: word hashes by where they are, and measures of layout."""

    words: dict[str, Array]
    layout: Array


class Classification(NamedTuple):
    """The chance of each page type, and the evidence for it."""

    chances: Array
    # The same, were all types about as common. Articles are over half of the training pages, and
    # would otherwise win every doubt.
    balanced: Array
    # What the layout, and the words in each of `WORD_PLACES`, add to the log-odds of each type.
    of_layout: Array
    of_words: Array

    @property
    def page_type(self) -> PageType:
        return PAGE_TYPES[int(self.balanced.argmax())]

    @property
    def runner_up(self) -> PageType:
        return PAGE_TYPES[int((-self.balanced).argsort(kind="stable")[1])]

    def chance_of(self, page_type: PageType) -> float:
        return float(self.chances[PAGE_TYPES.index(page_type)])


def type_features(page: PageFeatures) -> TypeFeatures:
    hashes = page.facts.words.hashes
    is_label = page.facts.is_label & (page.facts.landmark <= HEADER)
    words = {
        "address": page.claims.address,
        "types": page.claims.types,
        "title": page.claims.title,
        "markup": page.outline.names.items,
        "wording": hashes.items,
        "labels": hashes.items[is_label.repeat(hashes.sizes)],
    }
    return TypeFeatures(words, _layout(page))


def _layout(page: PageFeatures) -> Array:
    """The shares of the page's middle that blocks of each sort take, by number and by words."""
    facts, outline = page.facts, page.outline
    is_linked_heading = facts.is_heading & (facts.link_share > 0.8)
    sorts = [
        facts.kind == EACH_KIND,
        facts.size > _SIZES,
        as_rows(outline.near_roles),
        [facts.link_share, facts.landmark == MAIN, facts.landmark == ARTICLE, facts.is_bold],
        [facts.level == 2, facts.level == 3, facts.nesting > 0, page.in_title],
        [is_linked_heading, is_linked_heading[facts.last_heading], facts.is_cut_short],
        [(facts.link_address > 0) & (np.bincount(facts.link_address)[facts.link_address] > 1)],
    ]
    central = ((facts.landmark <= FORM) & facts.is_shown) + 0.01
    weights = np.array([central, central * (facts.prose + 0.01)], np.float32)
    totals = np.add.reduce(weights, 1)
    shares = np.einsum("sb,wb->sw", np.concatenate(sorts, dtype=np.float32), weights) / totals
    # Running text in one place is an article's; spread over many boxes it is a service's.
    prose = np.bincount(outline.holder, weights[1]) / totals[1]
    spread = [prose[prose.argmax()], prose.dot(prose), _share_in_cards(page, central) ** 0.5]
    amounts = [min(log1p(total), 9) / 3 for total in totals.tolist()]
    return np.concatenate([np.sqrt(shares.ravel()), amounts + spread])


def _share_in_cards(page: PageFeatures, central: Array) -> float:
    """Of the page's middle, the most that is in boxes which are alike and have links."""
    facts, outline = page.facts, page.outline
    is_card = np.bincount(outline.twins)[outline.twins] > 3
    if not np.count_nonzero(is_card):
        return 0.0
    is_card &= outline.totals(facts.link_count) > 0
    size = outline.totals(facts.size * central)
    return float(np.bincount(outline.twins, size * is_card).max() / (size[0] + 1))


def word_weight(distinct_words: Array) -> Array:
    """The weight of each word of a text, which gives long and short texts an equal say."""
    return (distinct_words + 3.0) ** -0.5


def classify(clues: TypeFeatures, model: Model) -> Classification:
    weights, first_rows = model.type_words
    # A word counts once. A table's first row is all zeros, and keeps its sum from being empty.
    is_there = np.zeros(len(weights), bool)
    is_there[first_rows[:-1]] = True
    for place, first in zip(WORD_PLACES, first_rows.tolist(), strict=False):
        is_there[first:].put(model.rows(f"type.{place}", clues.words[place]), True)
    rows = is_there.nonzero()[0]
    bounds = rows.searchsorted(first_rows)
    of_words = np.add.reduceat(weights.take(rows, axis=0), bounds[:-1])
    of_words *= word_weight(bounds[1:] - bounds[:-1] - 1)[:, None]
    of_layout = clues.layout.dot(model.arrays["type.layout"]) + model.arrays["type.bias"]
    odds = of_layout + np.add.reduce(of_words)
    chances = np.exp(odds - odds[odds.argmax()])
    balanced = chances * model.arrays["type.balance"]
    return Classification(_shares(chances), _shares(balanced), of_layout, of_words)


def _shares(amounts: Array) -> Array:
    shares: Array = (amounts / np.add.reduce(amounts)).astype(np.float32)
    return shares
