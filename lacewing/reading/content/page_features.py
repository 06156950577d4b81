"""A page as the model and the rules see it."""

from typing import NamedTuple

import numpy as np

from lacewing.reading.blocks import Block, Document
from lacewing.reading.content.claims import Claims, claims_of
from lacewing.reading.content.facts import HEADER, NAV, Facts, beginnings_of, facts_of
from lacewing.reading.content.outline import Outline, names_of, outline_of
from lacewing.reading.content.roles import Role, has
from lacewing.reading.content.words import Array, is_among, split_words

# How much a heading of each level, and a place in each landmark, speak for being the headline.
_RANK_OF_LEVEL = np.array([0, 0.8, 0.3, 0.3, 0.3, 0.3, 0.3])
_TRUST_IN_LANDMARK = np.where(np.arange(NAV + 1) > HEADER, 0.5, 1.0)


class PageFeatures(NamedTuple):
    blocks: list[Block]
    claims: Claims
    outline: Outline
    facts: Facts
    # For each block: the share of its words that the title has, and of the title's that it has.
    in_title: Array
    of_title: Array
    # The block that is likeliest to be the page's own heading, and the boxes that hold it.
    headline: int
    has_headline: bool
    around_headline: Array
    # Whether each block is anywhere inside such a landmark.
    in_main: Array
    in_article: Array
    # The words in each box.
    box_size: Array
    # Such a box takes its id from its heading, be it "Related objects" or "Comments".
    titled_sections: Array


def page_features(document: Document) -> PageFeatures:
    blocks = document.blocks
    names, name = names_of(document)
    words = split_words([*beginnings_of(blocks), *names, *claims_of(document)])
    names_end = len(blocks) + len(names)
    facts = facts_of(blocks, words.first(len(blocks)), document.source.url or "")
    outline = outline_of(document, words.hashes.part(len(blocks), names_end), name)
    claims = Claims(*words.hashes.lists_from(names_end))
    in_title, of_title, rank = _likeness_to_title(facts, claims)
    headline = int(rank.argmax())
    return PageFeatures(
        blocks,
        claims,
        outline,
        facts,
        in_title,
        of_title,
        headline,
        bool(facts.level[headline] and rank[headline] > 0.6),
        outline.around(headline),
        *_main_and_article(document, facts),
        box_size=outline.totals(facts.size),
        titled_sections=has(outline.box_roles, Role.SECTION) & facts.is_heading[outline.start],
    )


def _likeness_to_title(facts: Facts, claims: Claims) -> tuple[Array, Array, Array]:
    """`in_title`, `of_title`, and how likely each block is to be the headline."""
    words = facts.words.hashes
    divisor = np.maximum(words.sizes, 1.0)
    shared = words.totals(is_among(words.items, claims.title))
    in_title, of_title = shared / divisor, np.minimum(shared / (len(claims.title) or 1.0), 1.0)
    likeness = in_title * of_title
    # A title is mostly "Page | Site", and the site's name may be a heading too.
    if len(claims.title_lead) < len(claims.title):
        shared = words.totals(is_among(words.items, claims.title_lead))
    likeness = np.maximum(likeness, shared * shared / divisor / (len(claims.title_lead) or 1.0))
    rank = (np.minimum(likeness, 1.0) + _RANK_OF_LEVEL[facts.level]) * (1.0 - facts.link_share / 2)
    rank *= _TRUST_IN_LANDMARK[facts.landmark]
    rank[facts.hidden] /= 2
    return in_title, of_title, rank


def _main_and_article(document: Document, facts: Facts) -> tuple[Array, Array]:
    inside = {landmark: np.zeros(len(document.blocks), bool) for landmark in ("main", "article")}
    ends = dict.fromkeys(inside, 0)
    for node in document.nodes:
        if node.landmark in inside and node.end > ends[node.landmark]:
            inside[node.landmark][node.start : node.end] = facts.is_shown[node.start : node.end]
            ends[node.landmark] = node.end
    return inside["main"], inside["article"]
