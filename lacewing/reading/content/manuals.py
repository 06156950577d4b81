"""A page of documentation is kept whole, link lists and all, so its bounds are all that matter."""

import numpy as np

from lacewing.reading.content.facts import NO_LANDMARK
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.roles import Role, has
from lacewing.reading.content.words import Array

_NEARLY_ALL = 0.85
_STRAY_WORDS = 3
_BESIDE = (Role.SIDEBAR, Role.FOOTER)


def evident_manual(page: PageFeatures) -> Array | None:
    """The widest box that the headline opens, if no margin is in it and little text outside."""
    if not page.has_headline:
        return None
    facts, outline, around = page.facts, page.outline, page.around_headline
    is_before, is_margin = _before_and_margins(page)
    is_foreign = is_margin | is_before & ((facts.prose > 1.0) | (facts.link_count > 0))
    boxes = around[outline.totals(is_foreign & facts.is_shown)[around] == 0]
    if not len(boxes):
        return None
    text = outline.totals(facts.prose * (facts.is_shown & ~is_margin))
    is_enough = text[boxes[0]] >= _NEARLY_ALL * text[0] - _STRAY_WORDS
    return outline.blocks_of(boxes[0]) if is_enough else None


def whole_manual(page: PageFeatures, kept: Array) -> Array:
    """From the headline on, all of the smallest box that has it and nearly all that is kept."""
    outline = page.outline
    is_before, is_margin = _before_and_margins(page)
    around = page.around_headline
    held = outline.totals(kept * page.facts.size)[around]
    return outline.blocks_of(around[held >= _NEARLY_ALL * held[0]][-1]) & ~is_before & ~is_margin


def _before_and_margins(page: PageFeatures) -> tuple[Array, Array]:
    is_before = np.arange(len(page.in_main)) < page.headline
    if page.in_main[page.headline]:
        return is_before, ~page.in_main
    is_margin = page.facts.landmark > NO_LANDMARK
    if page.outline.has(*_BESIDE):
        is_named = has(page.outline.box_roles, *_BESIDE) & ~page.titled_sections
        is_named[page.around_headline] = False
        is_margin |= page.outline.inside(is_named)
    return is_before, is_margin & ~page.in_article
