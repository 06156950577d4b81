"""Fits the page type's model, a logistic regression."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize, sparse, special

from lacewing.reading.content.model import rows_by_hash
from lacewing.reading.content.page_type import PAGE_TYPES, word_weight
from lacewing.reading.content.words import Array
from training.corpus import Example
from training.vocabulary import vocabulary

PENALTY = 0.04
# For each place: how many sites must use a word, and how freely its weights may grow.
PLACES = {
    "address": (3, 0.8),
    "types": (3, 0.6),
    "title": (4, 0.5),
    "markup": (8, 1.2),
    "wording": (8, 1.2),
    "labels": (8, 1.0),
}
LAYOUT_FREEDOM = 0.045
CUT_PAGE_WEIGHT = 0.3
FOREIGN_PAGE_WEIGHT = 0.3
_SHARE_OF_WORDS_KNOWN = 0.1
# At 1, how common a type is among the training pages has no say in naming a page's type.
BALANCE = 0.75


def fit_page_type(examples: Sequence[Example]) -> dict[str, Array]:
    examples = [example for example in examples if example.page.page_type]
    # Each page again as if in a language that the model has no words of.
    foreign = [_without_words(example) for example in examples if not example.is_cut]
    counts = np.array([CUT_PAGE_WEIGHT if example.is_cut else 1 for example in examples])
    counts = np.append(counts, [FOREIGN_PAGE_WEIGHT] * len(foreign))
    examples += foreign
    layout = np.array([example.clues.layout for example in examples])
    middle, scale = layout.mean(0), LAYOUT_FREEDOM / (layout.std(0) + 0.05)
    arrays, inputs = {}, [sparse.csr_array((layout - middle) * scale)]
    for place, (fewest_sites, freedom) in PLACES.items():
        uses = [(example.page.site, example.clues.words[place]) for example in examples]
        known = arrays[f"type.{place}.vocabulary"] = vocabulary(uses, fewest_sites)
        inputs.append(_word_matrix([hashes for _, hashes in uses], known) * freedom)
    answers = np.array([PAGE_TYPES.index(example.page.page_type) for example in examples])
    targets = np.eye(len(PAGE_TYPES))[answers] * counts[:, None]
    bias, weights = _regress(sparse.hstack(inputs, format="csr"), targets)
    of_layout, *of_words, _ = np.split(weights, np.cumsum([part.shape[1] for part in inputs]))
    arrays["type.layout"] = of_layout * scale[:, None]
    arrays["type.balance"] = (targets.sum(0) + 1) ** -BALANCE
    arrays["type.bias"] = bias - middle @ arrays["type.layout"]
    for (place, (_, freedom)), table in zip(PLACES.items(), of_words, strict=True):
        arrays[f"type.{place}"] = (table * freedom).astype(np.float16)
    return arrays


def _without_words(example: Example) -> Example:
    """Such a page still has a few words that the model knows, by chance."""
    chance = np.random.default_rng(len(example.labels))
    words = dict(example.clues.words)
    for place in ("address", "title", "wording", "labels"):
        distinct = np.unique(words[place])
        words[place] = distinct[chance.random(len(distinct)) < _SHARE_OF_WORDS_KNOWN]
    # The first words of an address stand for its shape, which is the same in any language.
    words["address"] = np.append(words["address"], example.clues.words["address"][:2])
    return replace(example, clues=example.clues._replace(words=words))


def _word_matrix(pages: list[Array], known: Array) -> sparse.csr_array:
    rows = rows_by_hash(known)
    columns = [np.setdiff1d(rows[hashes], [0]) for hashes in pages]
    counts = np.array([len(row) for row in columns])
    entries = word_weight(counts).repeat(counts), np.concatenate(columns), np.cumsum([0, *counts])
    return sparse.csr_array(entries, shape=(len(pages), len(known) + 1))


def _regress(inputs: sparse.csr_array, answers: Array) -> tuple[Array, Array]:
    def loss_and_slope(flat: Array) -> tuple[float, Array]:
        bias, weights = np.split(flat.reshape(-1, len(PAGE_TYPES)), [1])
        logs = special.log_softmax(inputs @ weights + bias, axis=1)
        errors = np.exp(logs) * answers.sum(1, keepdims=True) - answers
        slope = np.vstack([errors.sum(0), inputs.T @ errors + PENALTY * weights])
        return PENALTY / 2 * (weights**2).sum() - (logs * answers).sum(), slope.ravel()

    start = np.zeros((inputs.shape[1] + 1) * len(PAGE_TYPES))
    best = optimize.minimize(
        loss_and_slope, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}
    )
    solution = best.x.reshape(-1, len(PAGE_TYPES))
    return solution[0], solution[1:]
