"""Chooses the main content: by the page's own markup where that is plain, and else by the model."""

import numpy as np

from lacewing.reading.content import guarantees
from lacewing.reading.content.boilerplate import find_boilerplate, find_margins
from lacewing.reading.content.comments import are_comments, comment_sections
from lacewing.reading.content.context import context_features
from lacewing.reading.content.features import block_features, neighbours_of
from lacewing.reading.content.lexicon import log_odds_of
from lacewing.reading.content.manuals import evident_manual, whole_manual
from lacewing.reading.content.model import Model
from lacewing.reading.content.notices import notices
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.page_type import Classification
from lacewing.reading.content.records import filled_form
from lacewing.reading.content.roles import Role
from lacewing.reading.content.series import whole_posts, whole_tables
from lacewing.reading.content.site_boilerplate import find_site_boilerplate
from lacewing.reading.content.words import Array

# Pages so simple or so short are unlike those that the model was trained on.
_MOST_STYLES_OF_A_PLAIN_PAGE = 10
_MOST_WORDS_OF_A_SHORT_PAGE = 100
# So are the dumps and indexes past this size, whose features would take much memory too.
_MOST_BLOCKS_TO_SCORE = 20_000
_MOST_STYLES_OF_A_THIN_TEMPLATE = 40
# Chances of a page type.
_SURELY = 0.7
_FAIRLY = 0.3
_POSSIBLY = 0.15

_RULES_BY_TYPE = {
    "documentation": whole_manual,
    "product": guarantees.product_essentials,
    **dict.fromkeys(("forum", "listing", "collection", "service"), guarantees.like_kept_peers),
}


def select(
    page: PageFeatures, kind: Classification, model: Model, site_boilerplate: frozenset[int]
) -> tuple[Array, Array, Array]:
    """For each block: its score, whether it is kept, and else the method that left it out."""
    boilerplate = find_boilerplate(page)
    if (bounds := _evident_bounds(page, kind)) is None:
        method, scores = "model", _scores(page, kind.chances, model)
        kept = _completed(page, kind, _likely(page, scores), boilerplate)
    else:
        kept = guarantees.whole_lists(page, bounds & ~boilerplate)
        method, scores = "landmarks", kept.astype(float)
    kept[notices(page)] = True
    kept |= filled_form(page)
    methods = np.full(len(kept), method, object)
    methods[boilerplate] = "landmarks"
    methods[page.facts.hidden] = "hidden"
    # Replies stay in the main content if the page may be a thread.
    if page.outline.has(Role.COMMENT) and kind.chance_of("forum") < _POSSIBLY:
        sections = comment_sections(page, kept)
        methods[are_comments(page, sections, boilerplate)] = "comments"
        kept &= ~sections
    if site_boilerplate:
        repeated = find_site_boilerplate(page, kept, scores, site_boilerplate)
        methods[repeated] = "site_chrome"
        kept &= ~repeated
    if not np.count_nonzero(page.facts.size[kept]):
        # A page of nothing but navigation is better returned whole than empty.
        kept |= page.facts.is_shown & (page.facts.size > 0)
    return scores, kept, methods


def _evident_bounds(page: PageFeatures, kind: Classification) -> Array | None:
    """Where the content is, if the markup leaves no doubt."""
    is_thin = page.outline.style_count <= _MOST_STYLES_OF_A_THIN_TEMPLATE
    may_be_manual = kind.chance_of("documentation") > (_POSSIBLY if is_thin else _SURELY)
    if may_be_manual and (manual := evident_manual(page)) is not None:
        return manual
    if (
        page.outline.style_count <= _MOST_STYLES_OF_A_PLAIN_PAGE
        or page.box_size[0] <= _MOST_WORDS_OF_A_SHORT_PAGE
        or len(page.blocks) > _MOST_BLOCKS_TO_SCORE
    ):
        inside = ~find_margins(page)
        inside[page.headline] |= page.has_headline
        return inside
    return None


def _scores(page: PageFeatures, types: Array, model: Model) -> Array:
    """The chance that each block is content. One network sees the block, a second its page."""
    neighbours = neighbours_of(page)
    table = block_features(page, neighbours, log_odds_of(page, types, model), types)
    context = context_features(page, neighbours, model.network("first").chances(table))
    return model.network("second").chances(np.concatenate([table, context]))


def _likely(page: PageFeatures, scores: Array) -> Array:
    """A block raises the expected F1 if its chance is above half of that F1.

    So the less sure the model is of a page, the more it keeps.
    """
    chance = scores * page.facts.is_shown
    order = (-chance).argsort()
    size = page.facts.size[order]
    content = (chance[order] * size).cumsum()
    best_f1 = (2 * content / (size.cumsum() + content[-1] + 0.01)).max()
    likely: Array = (chance > best_f1 / 2) & (page.facts.size > 0)
    return likely


def _completed(page: PageFeatures, kind: Classification, kept: Array, boilerplate: Array) -> Array:
    """What is kept, and what belongs with it."""
    rules = (
        guarantees.flowing_text,
        guarantees.gaps_among_peers,
        guarantees.exhibits,
        _RULES_BY_TYPE.get(kind.page_type) if kind.chance_of(kind.page_type) > _FAIRLY else None,
        whole_posts if kind.page_type == "listing" else None,
        whole_tables,
        guarantees.cited_footnotes,
        guarantees.titles_of_entries,
        guarantees.headings_over,
        guarantees.figures_among,
    )
    may_join = ~boilerplate
    for rule in filter(None, rules):
        kept = kept | rule(page, kept) & may_join
    return guarantees.whole_lists(page, kept)
