"""Users' regular expressions. RE2 never backtracks, so a search takes linear time."""

import time
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import re2

from lacewing.problems import Code, Problem

MAX_PATTERN_LENGTH = 1000
MAX_INSTRUCTIONS = 40_000
_ERASING_SECONDS = 2

_RE2_OPTIONS = re2.Options()
_RE2_OPTIONS.log_errors = False
_RE2_OPTIONS.never_capture = True
_RE2_OPTIONS.max_mem = 2**20


def check_patterns(patterns: list[str]) -> list[str]:
    """An option's `clean`. Raises `ValueError`."""
    for pattern in patterns:
        if not 0 < len(pattern) <= MAX_PATTERN_LENGTH:
            raise ValueError(f"a pattern must have 1 to {MAX_PATTERN_LENGTH:,} characters")
    check_total_size(map(_checked, patterns))
    return patterns


def _checked(pattern: str) -> Any:
    try:
        return compiled(pattern)
    except ValueError as error:
        raise ValueError(
            f"{pattern[:100]!r} is not a valid pattern ({error})."
            " The syntax is RE2's, which has no look-around and no back-references"
        ) from None


def check_total_size(programs: Iterable[Any]) -> None:
    """At worst, a search takes time in proportion to the program's size times the text's."""
    if any(size > MAX_INSTRUCTIONS for size in accumulate(one.programsize for one in programs)):
        raise ValueError(
            f"are too complex together: they compile to over {MAX_INSTRUCTIONS:,} instructions."
            " Use fewer or shorter ones, with smaller counts in braces"
        )


def matches_any(patterns: Sequence[str], text: str) -> bool:
    """Whether one of them matches somewhere in the text."""
    return any(compiled(pattern).search(text) for pattern in patterns)


def erase(patterns: Sequence[str], text: str) -> str:
    """The text without their matches. `^` and `$` match at each line."""
    # Each search takes linear time, but a text can need as many searches as it has characters.
    deadline = time.thread_time() + _ERASING_SECONDS
    for pattern in patterns:
        kept, position = [], 0
        for match in compiled(f"(?m){pattern}").finditer(text):
            kept.append(text[position : match.start()])
            position = match.end()
            if time.thread_time() > deadline:
                raise Problem(
                    Code.TOO_COMPLEX,
                    f"The pattern {pattern[:100]!r} matches this page too often to finish.",
                    hint="Make it match whole phrases, and never empty text.",
                )
        text = "".join([*kept, text[position:]])
    return text


@lru_cache(maxsize=256)
def compiled(pattern: str) -> Any:
    """Raises `ValueError`."""
    try:
        return re2.compile(pattern, _RE2_OPTIONS)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")[:100]) from None
