"""Searches for many patterns in one pass, where `re` would make a pass for each."""

from functools import cached_property
from typing import Any

import re2


class Phrases:
    """The patterns are RE2's."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns

    def found_in(self, text: str | bytes) -> list[int]:
        """The places, among the patterns, of those that are found."""
        return sorted(self._compiled.Match(text) or ())

    @cached_property
    def _compiled(self) -> Any:
        compiled = re2.Set.SearchSet()
        for pattern in self._patterns:
            compiled.Add(pattern)
        compiled.Compile()
        return compiled
