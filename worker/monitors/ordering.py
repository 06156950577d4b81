"""Telling items that have moved from values that have changed hands, in a diff of text."""

import re
from collections import Counter
from collections.abc import Iterable

from lacewing.changes.lines import mask_values, prices_in, without_markup
from worker.monitors.values import is_in_stock

# What a line gains or loses by its place alone: its number in a list, or JSON's comma.
_BY_PLACE = re.compile(r"^\s*\d{1,9}\. |,$")


def count_lines(lines: Iterable[str]) -> Counter[str]:
    return Counter(_BY_PLACE.sub("", line) for line in lines if line)


def has_swapped_values(diff: str) -> bool:
    """Of a diff whose lines have only moved: whether a price, say, is now another item's.

    Each kind of value may follow its item's name or precede it, so either reading can clear it.
    """
    lines = [line for line in diff.split("\n")[2:] if line[1:] and line[0] in " -+"]
    old, new = (
        [_BY_PLACE.sub("", line[1:]) for line in lines if line[0] != other] for other in "+-"
    )
    counts = Counter(old)
    shapes = Counter(map(mask_values, counts))
    values = {
        line for line in counts if counts[line] > 1 or _is_value(line, shapes[mask_values(line)])
    }
    forwards, backwards = (
        {
            mask_values(value)
            for _, value in _named(old[::step], values) - _named(new[::step], values)
        }
        for step in (1, -1)
    )
    return bool(forwards & backwards)


def _is_value(line: str, lines_alike: int) -> bool:
    """Such as "$10", "12 seats", "Rating: 4" and "Sold out", but not "Model 3" or "Pan, $10"."""
    if line.startswith("#") or "](" in line:
        return False
    text = without_markup(line).strip(" *")
    if is_in_stock(text) is not None or not any(map(str.isalpha, text)):
        return True
    return lines_alike > 1 and (not text[0].isalpha() or ":" in text or bool(prices_in(text)))


def _named(lines: list[str], values: set[str]) -> Counter[tuple[str, str]]:
    """Each value, with the last line before it that is none."""
    pairs: Counter[tuple[str, str]] = Counter()
    name = ""
    for line in lines:
        if line in values:
            pairs[name, line] += 1
        else:
            name = line
    return pairs
