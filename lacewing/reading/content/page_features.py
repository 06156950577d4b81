"""A page as the model and the rules see it."""

import numpy as np

from lacewing.reading.blocks import Document
from lacewing.reading.content.boxes import beginnings, spans_of
from lacewing.reading.content.claims import Claims, claims_of
from lacewing.reading.content.facts import CHARACTERS_READ, HEADER, NAV, Facts
from lacewing.reading.content.outline import Outline
from lacewing.reading.content.roles import Role, has
from lacewing.reading.content.words import Array, integers, is_among, split_words

_LONGEST_NAME = 120
# How much a heading of each level, and a place in each landmark, speak for being the headline.
_RANK_OF_LEVEL = np.array([0, 0.8, 0.3, 0.3, 0.3, 0.3, 0.3])
_TRUST_IN_LANDMARK = np.where(np.arange(NAV + 1) > HEADER, 0.5, 1.0)


class PageFeatures:
    def __init__(self, document: Document, facts: Facts, outline: Outline, claims: Claims) -> None:
        self.blocks = document.blocks
        self.facts = facts
        self.outline = outline
        self.claims = claims
        # For each block: the share of its words that the title has, and of the title's that it has.
        self.in_title, self.of_title, rank = _likeness_to_title(facts, claims)
        # "Three replies to ..." repeats the title too.
        rank[has(outline.near_roles, Role.COMMENT)] *= 0.7
        # The block that is likeliest to be the page's own heading.
        self.headline = headline = int(rank.argmax())
        self.has_headline = bool(facts.level[headline] and rank[headline] > 0.6)
        # The boxes that hold it, outermost first.
        self.around_headline = outline.around(headline)
        # Whether each block is anywhere inside such a landmark.
        self.in_main = _inside(document, facts, "main")
        self.in_article = _inside(document, facts, "article")
        # The words in each box.
        self.box_size = outline.totals(facts.size)
        # Such a box takes its id from its heading, be it "Related objects" or "Comments".
        is_section = has(outline.box_roles, Role.SECTION)
        self.titled_sections: Array = is_section & facts.is_heading[outline.start]


def page_features(document: Document) -> PageFeatures:
    """The words of the blocks, the elements' names and the claims are all split in one pass."""
    blocks = document.blocks
    name = integers(document.names.of_nodes)
    names = [text[:_LONGEST_NAME] for text in document.names.distinct]
    words = split_words([*beginnings(blocks, CHARACTERS_READ), *names, *claims_of(document)])
    names_end = len(blocks) + len(names)
    facts = Facts(blocks, words.first(len(blocks)), document.source.url or "")
    outline = Outline(document, words.hashes.part(len(blocks), names_end), name)
    return PageFeatures(document, facts, outline, Claims(*words.hashes.lists_from(names_end)))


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


def _inside(document: Document, facts: Facts, landmark: str) -> Array:
    inside = np.zeros(len(document.blocks), bool)
    for start, end in spans_of(document, landmark):
        inside[start:end] = True
    inside &= facts.is_shown
    return inside
