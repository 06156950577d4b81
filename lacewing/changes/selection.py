"""Edits that come of how a page was read, and not of what it says."""

import re
from collections import Counter
from functools import cached_property

from lacewing.changes.edits import Edit
from lacewing.changes.lines import ASIDE, CONTROL, MARKS, OFFER, PRODUCT, mask_values, words_of
from lacewing.changes.snapshots import Snapshot
from lacewing.changes.urls import paths_in

# Format 1 stored these in place of what it took for noise, and erased lines that begin so.
_OLD_MASK = re.compile(r"\[(?:time|token)\]")
_OLD_AD = re.compile(r"(?i)\W{0,8}(?:advertisement|sponsored|promoted|anzeige|publici)").match
_LONGEST_MASKED = 80


class Selection:
    """A new menu can tip a doubtful block into the main content, or out of it. Such a block is on
    both pages all the same."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self._old, self._new = old, new

    @cached_property
    def _counts(self) -> list[Counter[str]]:
        old, new = self._old, self._new
        texts = (old.text, new.text, old.whole, new.whole)
        return [Counter(map(words_of, text.splitlines())) for text in texts]

    def explains(self, edit: Edit) -> bool:
        lines = list(filter(None, (edit.old, edit.new)))
        if len(lines) == 2 and _without_nesting(lines[0]) == _without_nesting(lines[1]):
            return self._counts[0] != self._counts[1]
        return all(map(self._is_on_both_pages, lines))

    def _is_on_both_pages(self, line: str) -> bool:
        if line.startswith((CONTROL, PRODUCT, OFFER)):
            return False
        words = words_of(line)
        before, after, on_old_page, on_new_page = (counts[words] for counts in self._counts)
        if not words:  # A rule comes and goes with its neighbours.
            return "](" not in line and self._counts[0] != self._counts[1]
        return on_old_page == on_new_page > 0 and (before != after or line.startswith(MARKS))


def _without_nesting(line: str) -> str:
    return re.sub(r"^(?:[-*>] |\d{1,9}\. )+", "", line)


class OtherReader:
    """For a baseline that another version read, and that cannot be read again. Versions lay text
    out and choose it differently, so only words that one page has and the other lacks count."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self._old, self._new = _all_words(old), _all_words(new)
        self._erased_ads = old.reader.startswith(" ")
        self._controls = "".join(
            _squeezed(line) for line in new.text.splitlines() if line.startswith(CONTROL)
        )

    def explains(self, edit: Edit) -> bool:
        old, new = edit.old or "", edit.new or ""
        if old and new:
            if is_masked_form(old, new):
                return True
            before, after = paths_in(old), paths_in(new)
            if _squeezed(old) == _squeezed(new):
                return len(before) != len(after) or before == after
            # A short line's words may well be elsewhere on the page too.
            if mask_values(old) == mask_values(new) and before == after:
                return False
        if (old or new).startswith((CONTROL, PRODUCT, OFFER)):
            return False
        if not old and self._erased_ads and _OLD_AD(new.removeprefix(ASIDE)):
            return True
        is_still_there = all(_squeezed(part) in self._new for part in _OLD_MASK.split(old))
        return is_still_there and (_squeezed(new) in self._old or _squeezed(new) in self._controls)


def _squeezed(line: str) -> str:
    return words_of(line).replace(" ", "").casefold()


def _all_words(snapshot: Snapshot) -> str:
    return "".join(map(_squeezed, f"{snapshot.text}\n{snapshot.whole}".splitlines()))


def is_masked_form(old: str, new: str) -> bool:
    first, *parts = map(_squeezed, _OLD_MASK.split(old))
    rest = _squeezed(new)
    if not (parts and rest.startswith(first)):
        return False
    rest = rest[len(first) :]
    for part in parts[:-1]:
        if not 0 <= (at := rest.find(part)) <= _LONGEST_MASKED:
            return False
        rest = rest[at + len(part) :]
    return rest.endswith(parts[-1]) and len(rest) - len(parts[-1]) <= _LONGEST_MASKED
