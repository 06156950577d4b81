"""What differs between two texts, or two sets of fields."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, TypeGuard

MAX_DIFF_CHARACTERS = 200_000
_CUT_SHORT = "\n\\ The diff is cut short here.\n"
_CONTEXT_LINES = 2
# Aligning takes time by the square of the lines between the first change and the last.
_MAX_ALIGNED_LINES = 50_000
_MAX_PAIRS = 10**8

Opcode = tuple[str, int, int, int, int]


class _GivenOpcodes(SequenceMatcher[str]):
    """difflib's own matching takes minutes on a long table in which every other row changed."""

    def __init__(self, opcodes: Iterable[Any]) -> None:
        self._opcodes = [tuple(step) for step in opcodes]

    def get_opcodes(self) -> list[Any]:
        return self._opcodes


def opcodes(old: Sequence[str], new: Sequence[str]) -> list[Opcode]:
    """As difflib's, but they keep a longest common subsequence."""
    steps: list[Opcode] = []
    for tag, old_start, old_end, start, end in _aligned(old, new, 0, 0):
        if steps and (tag == "equal") == (steps[-1][0] == "equal"):
            _, old_start, _, start, _ = steps.pop()
            steps.append((tag if tag == "equal" else "replace", old_start, old_end, start, end))
        else:
            steps.append((tag, old_start, old_end, start, end))
    return steps


def _aligned(old: Sequence[str], new: Sequence[str], old_at: int, at: int) -> Iterator[Opcode]:
    """Aligning takes a bit for each pair of lines, so long texts are halved first."""
    from rapidfuzz.distance import Indel

    if len(old) * len(new) > _MAX_PAIRS:
        left, right = _halves(old, new)
        yield from _aligned(old[:left], new[:right], old_at, at)
        yield from _aligned(old[left:], new[right:], old_at + left, at + right)
        return
    for step in Indel.opcodes(old, new):
        old_span = old_at + step.src_start, old_at + step.src_end
        yield step.tag, *old_span, at + step.dest_start, at + step.dest_end


def _halves(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """Where to cut each: near the middle, at a line that each has once if there is one."""
    in_old, in_new = Counter(old), Counter(new)
    for left in range(max(1, len(old) // 2), len(old) * 3 // 4):
        if in_old[old[left]] == in_new[old[left]] == 1:
            return left, new.index(old[left])
    return len(old) // 2, len(new) // 2


def changed_lines(diff: str) -> tuple[list[str], list[str]]:
    """The lines that a unified diff removes, and those that it adds."""
    lines = diff.split("\n")[2:]
    removed, added = ([line[1:] for line in lines if line.startswith(sign)] for sign in "-+")
    return removed, added


def is_cut_short(diff: str) -> bool:
    return diff.endswith(_CUT_SHORT)


def unified_diff(old: str, new: str) -> str:
    # Loaded only in a process that meets a change.
    from rapidfuzz.distance import Postfix, Prefix

    before, after = old.splitlines(), new.splitlines()
    end = Prefix.similarity(before, after) + _MAX_ALIGNED_LINES
    if cut := max(len(before), len(after)) - Postfix.similarity(before, after) > end:
        before, after = before[:end], after[:end]
    hunks = list(_GivenOpcodes(opcodes(before, after)).get_grouped_opcodes(_CONTEXT_LINES))
    # The cut itself can look like a last change.
    diff = "\n".join(_diff_lines(before, after, hunks[:-1] if cut and hunks[1:] else hunks))
    if cut or len(diff) > MAX_DIFF_CHARACTERS:
        return diff[:MAX_DIFF_CHARACTERS] + _CUT_SHORT
    return diff + "\n"


def _diff_lines(old: list[str], new: list[str], hunks: list[Any]) -> Iterator[str]:
    yield from ("--- old", "+++ new")
    for hunk in hunks:
        first, last = hunk[0], hunk[-1]
        yield f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@"
        for step, old_start, old_end, new_start, new_end in hunk:
            sign = " " if step == "equal" else "-"
            yield from (sign + line for line in old[old_start:old_end])
            if step != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def changed_fields(old: Mapping[Any, Any], new: Mapping[Any, Any]) -> dict[str, dict[str, Any]]:
    """Each dotted path whose value differs, with `old` and `new`.

    Rows are compared one by one while their number stays. Any other list is one value.
    """
    changed: dict[str, dict[str, Any]] = {}
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if _are_rows(before) and _are_rows(after) and len(before) == len(after):
            before, after = dict(enumerate(before)), dict(enumerate(after))
        if isinstance(before, dict) and isinstance(after, dict):
            inner = changed_fields(before, after)
            changed |= {f"{name}.{path}": values for path, values in inner.items()}
        elif before != after:
            changed[name] = {"old": before, "new": after}
    return changed


def _are_rows(value: Any) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def filled_paths(value: Any, path: str = "") -> set[str]:
    """The dotted paths that hold a value, in at least one row where there are many."""
    if isinstance(value, dict):
        parts = [filled_paths(inner, f"{path}.{name}") for name, inner in value.items()]
    elif isinstance(value, list):
        parts = [filled_paths(row, path) for row in value]
    else:
        return set() if value is None else {path[1:]}
    return set().union(*parts)
