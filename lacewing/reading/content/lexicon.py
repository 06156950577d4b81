"""How much a block's class names and words speak for its being content, on this type of page."""

from typing import NamedTuple

import numpy as np

from lacewing.reading.content.model import Model
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array, Bags

# An ancestor's names count by this factor less than its child's. Eight ancestors count.
FADING = 0.85
DOUBLINGS = 3


class LogOdds(NamedTuple):
    """Log-odds for each block: from its own names, with its ancestors' names, from its text, and
    from the headings over it."""

    names: Array
    lineage: Array
    text: Array
    headings: Array


def log_odds_of(page: PageFeatures, type_chances: Array, model: Model) -> LogOdds:
    outline, boxes = page.outline, len(page.outline.start)

    def weigh(tables: tuple[str, str], bags: Bags) -> list[Array]:
        scale = np.sqrt(bags.sizes + 1)
        return [bags.totals(row) / scale for row in model.weights(tables, bags.items, type_chances)]

    def of_parts(weights: Array) -> Array:
        return np.bincount(outline.part, weights[outline.name], boxes + len(outline.holder))

    def inherited(of_boxes: Array) -> Array:
        of_boxes[0], ancestor = 0, outline.parent
        for doubling in range(DOUBLINGS):
            of_boxes = of_boxes + FADING**2**doubling * of_boxes[ancestor]
            ancestor = ancestor[ancestor]
        return of_boxes.take(outline.holder)

    names, lineage = map(of_parts, weigh(("names", "lineage"), outline.names))
    text, labels = weigh(("text", "headings"), page.facts.words.hashes)
    labels *= page.facts.is_label
    return LogOdds(
        names[boxes:],
        lineage[boxes:] + inherited(lineage[:boxes]),
        text,
        labels[page.facts.last_heading] + inherited(labels[outline.start]),
    )
