"""Two texts' differences line by line, with each line paired with what it became."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lacewing.changes.diffs import opcodes
from lacewing.changes.lines import shape_of

_LEAST_LIKENESS = 60
# How far ahead a removed line's new form is looked for.
_REACH = 20


class Edit(NamedTuple):
    """`old` is None for a line that was added, and `new` for one that was removed."""

    old: str | None
    new: str | None
    # Its index among the new lines. A removed line stood before that one.
    at: int
    # The indexes of the new lines of the run of edits that it is in.
    run: range
    # How many old lines that run has.
    run_removes: int


def find_edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """In order, with an edit whose `old` equals its `new` for each line that stayed."""
    edits = []
    for step, old_start, old_end, start, end in opcodes(old, new):
        before, after, run, at = old[old_start:old_end], new[start:end], range(start, end), start
        for one, other in (
            zip(before, after, strict=True) if step == "equal" else _paired(before, after)
        ):
            edits.append(Edit(one, other, at, run, len(before)))
            at += other is not None
    return edits


def _paired(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str | None, str | None]]:
    shapes = (list(map(shape_of, lines)) if old and new else lines for lines in (old, new))
    for _, old_start, old_end, start, end in opcodes(*shapes):
        before, after = old[old_start:old_end], new[start:end]
        if len(before) == len(after):
            yield from zip(before, after, strict=True)
        else:
            yield from _paired_by_likeness(before, after)


def _paired_by_likeness(
    old: Sequence[str], new: Sequence[str]
) -> Iterator[tuple[str | None, str | None]]:
    from rapidfuzz import fuzz, process

    done = 0
    for line in old:
        ahead = [one[:500] for one in new[done : done + _REACH]]
        best = process.extractOne(
            line[:500], ahead, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
        )
        if not best:
            yield line, None
            continue
        found = done + best[2]
        yield from ((None, added) for added in new[done:found])
        yield line, new[found]
        done = found + 1
    yield from ((None, added) for added in new[done:])
