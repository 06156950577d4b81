"""A record that is shown in a form's fields, as on an admin or account page, is the content."""

import numpy as np

from lacewing.reading.content.boxes import with_values
from lacewing.reading.content.facts import FORM
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array

# Of all the text from the headline on, apart from menus and the like.
_SHARE_OF_THE_PAGE = 0.6
_BLOCKS_TO_THE_TITLE = 6


def filled_form(page: PageFeatures) -> Array:
    """A form that has values and makes up most of the page, with its titles but no buttons."""
    facts, found = page.facts, np.zeros(len(page.blocks), bool)
    filled = with_values(page.blocks)
    forms = {around for node in filled for around in node.lineage() if around.tag == "form"}
    if not forms:
        return found
    size = facts.size * (facts.is_shown & (facts.landmark <= FORM))
    size[: page.headline] = 0
    for form in forms:
        # Some frameworks put a form around the whole page, headline and all.
        is_below = form.start > page.headline
        if is_below and size[form.start : form.end].sum() > _SHARE_OF_THE_PAGE * size.sum():
            for place in range(form.start, form.end):
                found[place] = size[place] > 0 and page.blocks[place].node.tag != "button"
            above = slice(max(form.start - _BLOCKS_TO_THE_TITLE, 0), form.start)
            found[above] |= (facts.is_heading & facts.is_shown & (facts.landmark < FORM))[above]
    return found
