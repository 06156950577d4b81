"""Fits the whole model, stage by stage.

Each stage learns from what the stages before it say of sites that they were not fitted on. Fed
their answers on pages that they know, it would trust them far too much.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import TypeVar

import numpy as np

from lacewing.reading.content.context import context_features
from lacewing.reading.content.features import block_features, neighbours_of
from lacewing.reading.content.lexicon import log_odds_of
from lacewing.reading.content.model import Model, Network
from lacewing.reading.content.page_type import classify
from lacewing.reading.content.words import Array
from training.corpus import Example
from training.lexicon import LexiconTrainer
from training.network import Hyperparameters, fit_network
from training.page_type import fit_page_type
from training.sampling import joined, sample_of

Arrays = dict[str, Array]
Stage = TypeVar("Stage")

FIRST = Hyperparameters(units=24, steps=500)
SECOND = Hyperparameters(units=64, steps=2000, decay=0.9)


def fit(examples: Sequence[Example]) -> Arrays:
    folds = np.array([example.page.fold for example in examples])
    everything = np.ones(len(examples), bool)

    def unseen(fit_on: Callable[[Array], Stage]) -> list[Stage]:
        """For each example, the stage as fitted without its fold."""
        stages = {fold: fit_on(folds != fold) for fold in set(folds)}
        return [stages[fold] for fold in folds]

    def fit_types(is_used: Array) -> Arrays:
        return fit_page_type(list(compress(examples, is_used)))

    type_models = unseen(lambda is_used: Model(fit_types(is_used)))
    types = [classify(e.clues, m).chances for e, m in zip(examples, type_models, strict=True)]
    lexicon = LexiconTrainer(examples, types)
    lexicons = unseen(lambda is_used: Model(lexicon.fit(is_used)))
    tables = list(map(_first_table, examples, types, lexicons))
    firsts = unseen(lambda is_used: _train(examples, tables, is_used, FIRST))
    first = _train(examples, tables, everything, FIRST)
    chances = list(map(Network.chances, firsts, tables))
    tables = list(map(_second_table, examples, tables, chances))
    second = _train(list(map(_discounted, examples, chances)), tables, everything, SECOND)
    return fit_types(everything) | lexicon.fit(everything) | _named(first=first, second=second)


def _first_table(example: Example, type_chances: Array, lexicon: Model) -> Array:
    page = example.features
    log_odds = log_odds_of(page, type_chances, lexicon)
    return block_features(page, neighbours_of(page), log_odds, type_chances)


def _second_table(example: Example, table: Array, chances: Array) -> Array:
    page = example.features
    return np.concatenate([table, context_features(page, neighbours_of(page), chances)])


def _discounted(example: Example, chances: Array) -> Example:
    """A label far shorter than the content seems to be was mostly cut short, and counts less."""
    if example.page.kept:
        return example
    size = example.features.facts.size
    share = (size @ example.labels + 20) / (size @ chances + 20)
    return replace(example, weights=example.weights * min(1, 1.2 * share) ** 1.3)


def _train(
    examples: Sequence[Example], tables: list[Array], is_used: Array, given: Hyperparameters
) -> Network:
    samples = {i: sample_of(examples[i]) for i in is_used.nonzero()[0].tolist()}
    table = np.hstack([tables[i][:, sample.positions] for i, sample in samples.items()])
    return fit_network(table, joined(list(samples.values())), given)


def _named(**networks: Network) -> Arrays:
    return {
        f"{name}.{field}": array
        for name, network in networks.items()
        for field, array in network._asdict().items()
    }
