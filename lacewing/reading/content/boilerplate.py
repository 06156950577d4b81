"""What a page itself marks as not its content: navigation, footers, controls and the like."""

import numpy as np

from lacewing.reading.content.facts import ASIDE, DIALOG, FOOTER, HEADER, KINDS, NAV
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.roles import Role, has
from lacewing.reading.content.words import Array

_MARGINS = (Role.FOOTER, Role.SIDEBAR, Role.HEADER)
_CONTROLS = (Role.MENU, Role.OVERLAY, Role.SHARE, Role.TRAIL, Role.BUTTON)
_BOILERPLATE = (*_CONTROLS, Role.PROMOTION, Role.RELATED)
_IS_BOILERPLATE = np.isin(np.arange(NAV + 1), (NAV, DIALOG))
_IS_MARGIN = np.isin(np.arange(NAV + 1), (HEADER, ASIDE, FOOTER))
_SHARE_IN_LINKS = 0.4
_WORDS_OF_A_LABEL = 4


def find_boilerplate(page: PageFeatures) -> Array:
    """What is boilerplate even in the midst of content. A name alone makes none of running text."""
    facts, outline = page.facts, page.outline
    boilerplate: Array = facts.hidden | _IS_BOILERPLATE[facts.landmark]
    is_named = has(outline.block_roles, *_BOILERPLATE)
    if np.count_nonzero(is_named):
        is_label = (facts.link_share >= _SHARE_IN_LINKS) | (facts.size < _WORDS_OF_A_LABEL)
        boilerplate |= is_named & is_label & (facts.kind == KINDS["paragraph"])
    boxes = has(outline.box_roles, *_BOILERPLATE) & ~page.titled_sections
    boxes[page.around_headline] = False
    if np.count_nonzero(boxes):
        boilerplate |= outline.inside(boxes & _is_slight(page))
    return boilerplate


def _is_slight(page: PageFeatures) -> Array:
    """Whether each box is links or a label. A restaurant has a "menu" too, but not of links."""
    facts, outline = page.facts, page.outline
    is_links = outline.totals(facts.size * facts.link_share) >= page.box_size * _SHARE_IN_LINKS
    is_label = (page.box_size < _WORDS_OF_A_LABEL) & ~facts.is_heading[outline.start]
    is_slight: Array = (is_links | is_label) & (outline.totals(facts.is_data) == 0)
    return is_slight


def find_margins(page: PageFeatures) -> Array:
    """What is around the content, going by landmarks and names alone."""
    facts, outline = page.facts, page.outline
    if np.count_nonzero(page.in_main):
        return ~page.in_main
    boxes = has(outline.box_roles, *_MARGINS) & (page.box_size < page.box_size[0] / 2)
    is_named = outline.inside(boxes) | has(outline.block_roles, *_MARGINS) & ~facts.is_heading
    is_marked = _IS_MARGIN[facts.landmark]
    is_menu = (np.arange(len(facts.size)) < page.headline) & (facts.link_share > 0.7)
    margins: Array = (is_named | is_marked | is_menu & page.has_headline) & ~page.in_article
    return margins
