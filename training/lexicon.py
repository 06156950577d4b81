"""Fits the weights of class names and words: logistic regressions that vary by page type."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, sparse, special

from lacewing.reading.content.lexicon import DOUBLINGS, FADING
from lacewing.reading.content.model import rows_by_hash
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array, Bags
from training.corpus import Example
from training.sampling import joined, sample_of
from training.vocabulary import vocabulary

FEWEST_SITES = 5
PENALTIES = {"names": 0.5, "lineage": 1.5, "text": 0.15, "headings": 1.5}
# How far a word's weight on one type of page may stray from its weight on all.
TYPE_FREEDOM = 0.7


class LexiconTrainer:
    """Counts the words once, to fit on any part of the examples."""

    def __init__(self, examples: Sequence[Example], types: Sequence[Array]) -> None:
        names = [(e.page.site, e.features.outline.names.items) for e in examples]
        words = [(e.page.site, e.features.facts.words.hashes.items) for e in examples]
        names_known, words_known = vocabulary(names, FEWEST_SITES), vocabulary(words, FEWEST_SITES)
        self._known = dict.fromkeys(("names", "lineage"), names_known)
        self._known |= dict.fromkeys(("text", "headings"), words_known)
        name_rows, word_rows = rows_by_hash(names_known), rows_by_hash(words_known)
        samples = [sample_of(example) for example in examples]
        counts = [
            _counts(example.features, sample.positions, name_rows, word_rows)
            for example, sample in zip(examples, samples, strict=True)
        ]
        self._counts = {
            table: sparse.vstack([page[table] for page in counts], format="csr", dtype=np.float32)
            for table in PENALTIES
        }
        self._sample = joined(samples)
        self._example = np.arange(len(examples)).repeat([len(s.positions) for s in samples])
        self._types = np.array(types)[self._example]

    def fit(self, is_used: Array) -> dict[str, Array]:
        rows, arrays = is_used[self._example], {}
        labels, weights = self._sample.labels[rows], self._sample.weights[rows]
        for table, penalty in PENALTIES.items():
            fitted = _regress(
                self._counts[table][rows], self._types[rows], labels, weights, penalty
            )
            arrays[table] = fitted.astype(np.float16)
            arrays[f"{table}.vocabulary"] = self._known[table]
        return arrays


def _counts(
    page: PageFeatures, blocks: Array, name_rows: Array, word_rows: Array
) -> dict[str, sparse.csr_array]:
    """The sums that `log_odds_of` takes, as matrices with a row for each of the blocks."""
    outline = page.outline
    boxes = len(outline.start)
    shape = (boxes + len(outline.holder), len(outline.names.sizes))
    part_names = sparse.csr_array((np.ones(len(outline.part)), (outline.part, outline.name)), shape)
    parts = part_names @ _bag_matrix(outline.names, name_rows)
    chain = [boxes + blocks, outline.holder[blocks]]
    while len(chain) <= 2**DOUBLINGS:
        chain.append(outline.parent[chain[-1]])
    ancestors = np.array(chain).T
    weights = FADING ** np.arange(-1.0, len(chain) - 1).clip(0) * (ancestors > 0)
    bounds = np.arange(len(blocks) + 1) * len(chain)
    lineage = sparse.csr_array(
        (weights.ravel(), ancestors.ravel(), bounds), (len(blocks), shape[0])
    )
    text = _bag_matrix(page.facts.words.hashes, word_rows)
    labels = sparse.diags_array(page.facts.is_label.astype(float), format="csr") @ text
    return {
        "names": parts[boxes + blocks],
        "lineage": lineage @ parts,
        "text": text[blocks],
        "headings": labels[page.facts.last_heading[blocks]]
        + lineage[:, :boxes] @ labels[outline.start],
    }


def _bag_matrix(bags: Bags, rows: Array) -> sparse.csr_array:
    weights = (bags.sizes[bags.owners] + 1) ** -0.5
    shape = len(bags.sizes), int(rows.max()) + 1
    return sparse.csr_array((weights, rows[bags.items], bags.bounds), shape)


def _regress(
    counts: sparse.csr_array, types: Array, labels: Array, weights: Array, penalty: float
) -> Array:
    """A weight for each word on each type of page."""
    mixture = np.hstack([np.ones((len(types), 1)), types * TYPE_FREEDOM], dtype=np.float32)

    def loss_and_slope(flat: Array) -> tuple[float, Array]:
        bias, table = np.split(flat.reshape(-1, mixture.shape[1]).astype(np.float32), [1])
        odds = np.einsum("bt,bt->b", counts @ table + bias, mixture)
        errors = mixture * ((special.expit(odds) - labels) * weights).astype(np.float32)[:, None]
        loss = weights @ (np.logaddexp(0, odds) - labels * odds) + penalty / 2 * (table**2).sum()
        return loss, np.vstack([errors.sum(0), counts.T @ errors + penalty * table]).ravel()

    start = np.zeros((counts.shape[1] + 1) * mixture.shape[1])
    best = optimize.minimize(
        loss_and_slope, start, jac=True, method="L-BFGS-B", options={"maxiter": 20}
    )
    table = best.x.reshape(-1, mixture.shape[1])[1:]
    by_type: Array = table[:, :1] + table[:, 1:] * TYPE_FREEDOM
    return by_type
