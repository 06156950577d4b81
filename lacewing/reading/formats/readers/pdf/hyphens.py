"""Tells a word that a line's end broke ("exam-ple") from a compound ("well-known")."""

import re
from functools import cached_property
from itertools import pairwise

_WORDS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BREAKS = re.compile(r"(?<![^\W\d_])([^\W\d_]++)-\n([^\W\d_]+)")


class Hyphens:
    """Judges by how the document spells its words elsewhere. `text` has its line ends."""

    def __init__(self, text: str) -> None:
        self._text = text

    def is_break(self, before: str, after: str) -> bool:
        """Whether the hyphen between these two is the typesetter's."""
        if not (before[-1].isalpha() and after[0].islower()):
            return False
        head = "".join(_WORDS.findall(before.lower())[-1:])
        tail = "".join(_WORDS.findall(after.lower())[:1])
        verdict = self._spelling(head.rpartition("-")[2], tail.partition("-")[0])
        if verdict is not None:
            return verdict
        # No typesetter leaves one letter behind, or breaks a compound but at its hyphens.
        if len(head) == 1 or "-" in head or "-" in tail:
            return False
        are_words = all(len(half) > 3 and half in self._vocabulary for half in (head, tail))
        return self._breaks_words and not are_words

    def _spelling(self, head: str, tail: str) -> bool | None:
        if f"{head}-{tail}" in self._compounds:
            return False
        return True if head + tail in self._vocabulary else None

    @cached_property
    def _whole_words(self) -> set[str]:
        # The halves of a broken word are no evidence, so each is glued to a mark.
        tokens = set(self._text.lower().replace("-\n", "\0").split())
        return set(_WORDS.findall(" ".join([token for token in tokens if "\0" not in token])))

    @cached_property
    def _vocabulary(self) -> set[str]:
        return self._whole_words.union(*(word.split("-") for word in self._compounds))

    @cached_property
    def _compounds(self) -> set[str]:
        chains = (word.split("-") for word in self._whole_words if "-" in word)
        return {f"{a}-{b}" for chain in chains for a, b in pairwise(chain)}

    @cached_property
    def _breaks_words(self) -> bool:
        """A word processor mostly breaks no words, so that every hyphen is the author's."""
        lines = self._text.lower().split("-\n")
        pairs = (_BREAKS.search(f"{a[-40:]}-\n{b[:40]}") for a, b in pairwise(lines))
        verdicts = [self._spelling(*pair.groups()) for pair in pairs if pair]
        return True in verdicts or verdicts.count(False) < 3
