"""The name that a mistyped one was meant to be. A wrong guess is worse than none."""

import re
from collections.abc import Iterable

_LONGEST = 100


def nearest(typed: str, names: Iterable[str]) -> str | None:
    """A name that is a typo or two away, or else the shortest that has all the typed words."""
    typed = typed[:_LONGEST]
    words = _words(typed)
    known = {name: _words(name) for name in names}
    typos = {name: _distance("".join(words), "".join(known[name])) for name in known}
    misspelt = [
        name for name in known if typos[name] <= 1 or _is_respelt(words, known[name], typos[name])
    ]
    if misspelt and len("".join(words)) > 2:
        return min(misspelt, key=typos.__getitem__)
    longer = [name for name in known if words and _has_all(words, known[name])]
    return min(longer, key=len, default=None)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _distance(one: str, other: str) -> int:
    from rapidfuzz.distance import OSA

    return OSA.distance(one, other)


def _is_respelt(words: list[str], meant: list[str], typos: int) -> bool:
    """Two typos can make another word of a short one: `include_tags` is not `include_paths`."""
    return typos == 2 and len(words) == len(meant) and all(map(_is_like, words, meant))


def _has_all(words: list[str], meant: list[str]) -> bool:
    """As `max_depth` has `depth`, and `languages` has `lang`."""
    return all(
        any(
            whole == word or (len(word) > 3 and (whole.startswith(word) or _is_like(word, whole)))
            for whole in meant
        )
        for word in words
    )


def _is_like(word: str, meant: str) -> bool:
    return _distance(word, meant) <= (2 if len(meant) > 6 else 1)
