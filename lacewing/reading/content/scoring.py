"""The chance that each block is main content: one network sees the block, a second its page."""

import numpy as np

from lacewing.reading.content.context import context_features
from lacewing.reading.content.features import block_features, neighbours_of
from lacewing.reading.content.lexicon import log_odds_of
from lacewing.reading.content.model import Model
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array


def score_blocks(page: PageFeatures, type_chances: Array, model: Model) -> Array:
    neighbours = neighbours_of(page)
    table = block_features(page, neighbours, log_odds_of(page, type_chances, model), type_chances)
    context = context_features(page, neighbours, model.network("first").chances(table))
    return model.network("second").chances(np.concatenate([table, context]))
