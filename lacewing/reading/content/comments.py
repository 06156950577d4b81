"""Finds the readers' comments under an article."""

import numpy as np

from lacewing.reading.content.facts import FORM, KINDS
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.roles import Role, has
from lacewing.reading.content.words import Array, running_total

# With fewer words above them, the comments are a thread and so the page's content.
_SHORTEST_ARTICLE = 10
_LONGEST_PREAMBLE = 40
_CAN_BE_SAID = np.array([kind in ("paragraph", "item", "quote") for kind in KINDS])


def comment_sections(page: PageFeatures, kept: Array) -> Array:
    """Whether each block is in one.

    The name is not enough: a wrapper may be called "has-comments", and a manual may have a section
    on comments. It must also hold comments, lie outside the article, or be dropped by the model.
    """
    outline, facts = page.outline, page.facts
    is_named = has(outline.box_roles, Role.COMMENT) & (outline.start > page.headline)
    named_blocks = has(outline.block_roles, Role.COMMENT) & _CAN_BE_SAID[facts.kind]
    content = running_total(kept * facts.size * ~facts.is_heading)
    starts = np.bincount(outline.start[is_named & ~page.titled_sections], minlength=len(kept))
    holds_comments = _opens_with_comments(page, starts + named_blocks, content)
    is_dropped = outline.totals(kept * facts.size) < page.box_size / 2
    is_outside = page.in_article[page.headline] & ~page.in_article[outline.start]
    sections = is_named & (holds_comments | is_dropped | is_outside)
    sections &= content[outline.start] >= _SHORTEST_ARTICLE
    lone = named_blocks & (content[:-1] >= _SHORTEST_ARTICLE)
    inside: Array = outline.inside(sections) | lone & (facts.prose > 1) & (~kept | (lone.sum() > 1))
    return inside


def _opens_with_comments(page: PageFeatures, starts: Array, content: Array) -> Array:
    """For each box that is named for them. `starts` counts the comments that start at a block."""
    outline = page.outline
    others_at_start = starts[outline.start] - ~page.titled_sections
    positions = np.append(starts.nonzero()[0], len(starts))
    following = positions[positions.searchsorted(outline.start, side="right")]
    is_soon = content[following] - content[outline.start] < _LONGEST_PREAMBLE
    opens: Array = (others_at_start > 0) | (following < outline.end) & is_soon
    return opens


def are_comments(page: PageFeatures, sections: Array, boilerplate: Array) -> Array:
    """What readers wrote there, without the form to write more. A bare heading is nothing."""
    facts = page.facts
    written = sections & ~boilerplate & (facts.landmark != FORM) & (facts.size > 0)
    comments: Array = written & (written & ~facts.is_heading & (facts.link_share < 1)).any()
    return comments
