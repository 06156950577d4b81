"""The trained model: named arrays in one file, which hold its word tables and two networks."""

from collections.abc import Mapping
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from lacewing.reading.content.words import HASH_BITS, Array

MODEL_FILE = files("lacewing.reading.content") / "model.npz"
WORD_PLACES = ("address", "types", "title", "markup", "wording", "labels")
# BLAS starts threads for larger products, and they burn more CPU than the products need.
_LARGEST_PRODUCT = (1 << 19) - 1


class Network(NamedTuple):
    """It has one hidden layer, and runs on many blocks at once."""

    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array

    def chances(self, table: Array) -> Array:
        """For each column of a squashed table of features, the chance that the answer is yes."""
        units = np.empty((table.shape[1], self.hidden.shape[1]), np.float32)
        step = _LARGEST_PRODUCT // self.hidden.size // 8 * 8
        for first in range(0, len(units), step):
            np.matmul(table.T[first : first + step], self.hidden, out=units[first : first + step])
        units += self.hidden_bias
        odds = np.einsum("bu,u->b", np.maximum(units, 0, out=units), self.output) + self.output_bias
        chances: Array = 1 / (1 + np.exp(-odds.clip(-15, 15)))
        return chances


class Model:
    """`NAME.vocabulary` lists the word hashes that the rows of `NAME` stand for."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = {
            name: array.astype(np.float32) if array.dtype.kind == "f" else array
            for name, array in arrays.items()
        }
        self._pairs: dict[tuple[str, str], Array] = {}
        self._rows = {
            name.removesuffix(".vocabulary"): rows_by_hash(hashes)
            for name, hashes in arrays.items()
            if name.endswith(".vocabulary")
        }

    def rows(self, name: str, hashes: Array) -> Array:
        return self._rows[name].take(hashes)

    def weights(self, tables: tuple[str, str], hashes: Array, type_chances: Array) -> Array:
        """A row of the words' weights for each of two tables that have one vocabulary."""
        if tables not in self._pairs:
            # Side by side, a word's weights are fetched from memory together.
            self._pairs[tables] = np.hstack([self.arrays[name] for name in tables])
        found = self._pairs[tables].take(self.rows(tables[0], hashes), axis=0)
        weights: Array = (found.reshape(-1, len(type_chances)) @ type_chances).reshape(-1, 2).T
        return weights

    @cached_property
    def type_words(self) -> tuple[Array, Array]:
        """The tables of `WORD_PLACES` stacked, and the rows at which they begin and end."""
        tables = [self.arrays[f"type.{place}"] for place in WORD_PLACES]
        return np.concatenate(tables), np.cumsum([0, *map(len, tables)])

    def network(self, name: str) -> Network:
        return Network._make([self.arrays[f"{name}.{field}"] for field in Network._fields])


def rows_by_hash(vocabulary: Array) -> Array:
    """Row 0 stands for every word outside the vocabulary."""
    rows = np.zeros(1 << HASH_BITS, np.int16)
    rows[vocabulary] = np.arange(1, len(vocabulary) + 1)
    return rows


@cache
def shipped_model() -> Model:
    with MODEL_FILE.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return Model(dict(arrays))
