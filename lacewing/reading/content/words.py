"""The words of many strings at once, as numbers. A loop over words would cost ten times as much."""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

HASH_BITS = 18
_SLOT_BITS = 13
_AMONG_BITS = 16
OTHER, LOWER, UPPER, DIGIT, STOP, COMMA, COLON, MONEY, SPACE, DIVIDER = range(10)
CHARACTER_CLASSES = 10


def _class_of(byte: int) -> int:
    character = chr(byte)
    if byte > 127 or character.islower():
        return LOWER
    if character.isalnum():
        return UPPER if character.isupper() else DIGIT
    marks = {".!?": STOP, ",;": COMMA, ":": COLON, "$%": MONEY, " \t\r\n\0": SPACE, "|/>": DIVIDER}
    return next((kind for members, kind in marks.items() if character in members), OTHER)


_CLASSES = bytes(map(_class_of, range(256)))
# All digits read alike, so that a changed price or date cannot change the selection.
_FOLDED = bytes(range(256)).lower().translate(bytes.maketrans(b"123456789", b"000000000"))
_PREFIXES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_UNUSED_BITS = np.uint64(64 - HASH_BITS)
_IN_WORD = bytes(LOWER <= kind <= DIGIT for kind in _CLASSES)


class Bags(NamedTuple):
    """Lists of numbers, end to end: list `i` is `items[bounds[i]:bounds[i + 1]]`."""

    items: Array
    bounds: Array
    sizes: Array

    def part(self, first: int, end: int) -> "Bags":
        bounds = self.bounds[first : end + 1]
        items = self.items[bounds[0] : bounds[-1]]
        return Bags(items, bounds - bounds[0] if first else bounds, self.sizes[first:end])

    def lists_from(self, first: int) -> list[Array]:
        return [self.items[start:end] for start, end in pairwise(self.bounds[first:].tolist())]

    @property
    def owners(self) -> Array:
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def totals(self, values: Array) -> Array:
        """For each list, the sum of the values that go with its items."""
        padded = np.zeros(len(values) + 1)
        padded[:-1] = values
        # For an empty list, `reduceat` gives the value that follows it.
        totals: Array = np.add.reduceat(padded, self.bounds)[:-1] * (self.sizes > 0)
        return totals


class Words(NamedTuple):
    """Of each string: its words' hashes and its bytes' classes. `lengths` goes with the words."""

    hashes: Bags
    lengths: Array
    characters: Bags

    def first(self, count: int) -> "Words":
        hashes = self.hashes.part(0, count)
        return Words(hashes, self.lengths[: len(hashes.items)], self.characters.part(0, count))


def integers(values: list[int]) -> Array:
    """A read-only array. NumPy's own conversions take twice as long."""
    return np.frombuffer(struct.pack(f"{len(values)}n", *values), np.intp)


def running_total(values: Array) -> Array:
    """The sum of `values[:i]` for each `i`, up to and including their number."""
    total = np.zeros(len(values) + 1)
    total[1:] = values
    return np.add.accumulate(total, out=total)


def slots_of(keys: Array) -> Array:
    """A small number for each key, to count them by. Few keys of one page share theirs."""
    return keys & (1 << _SLOT_BITS) - 1


def is_among(hashes: Array, others: Array) -> Array:
    is_there = np.zeros(1 << _AMONG_BITS, bool)
    is_there[others & len(is_there) - 1] = True
    return is_there.take(hashes & len(is_there) - 1)


def word_pairs(hashes: Array) -> Array:
    """A hash of each word together with the one before it."""
    pairs = hashes.copy()
    pairs[1:] += hashes[:-1] * 31
    return pairs


def split_words(strings: Sequence[str]) -> Words:
    """Split at anything but letters and digits, and within camelCase. Eight bytes name a word.

    No string may have a NUL, as none from the HTML parser has.
    """
    joined = "\0".join(["", *strings, " " * 8]).encode("utf-8", "replace")
    bounds = (np.frombuffer(joined, np.uint8) == 0).nonzero()[0]
    classes = np.frombuffer(joined.translate(_CLASSES), np.uint8)
    in_word = np.frombuffer(joined.translate(_IN_WORD), bool)
    hump = (classes[:-1] == LOWER) & (classes[1:] == UPPER)
    starts = ((in_word[1:] > in_word[:-1]) | hump).nonzero()[0]
    lengths = ((in_word[1:] < in_word[:-1]) | hump).nonzero()[0] - starts
    eights = np.ndarray(len(joined) - 8, "<u8", joined.translate(_FOLDED), 1, (1,))
    prefixes = eights[starts] & _PREFIXES.take(lengths, mode="clip")
    hashes = (prefixes * _MIXER >> _UNUSED_BITS).view(np.intp)
    return Words(_bags(hashes, starts.searchsorted(bounds)), lengths, _bags(classes[1:-8], bounds))


def _bags(items: Array, bounds: Array) -> Bags:
    return Bags(items, bounds, bounds[1:] - bounds[:-1])
