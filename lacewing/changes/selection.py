"""Edits that come of how a page was read, and not of what it says."""

import re
from collections import Counter
from functools import cached_property
from itertools import takewhile

from lacewing.changes.edits import Edit
from lacewing.changes.lines import ASIDE, CONTROL, OFFER, PRODUCT, mask_values, prices_in, words_of
from lacewing.changes.snapshots import Snapshot
from lacewing.changes.urls import paths_in

# Format 1 stored these in place of what it took for noise, and erased lines that begin so.
_OLD_MASK = re.compile(r"\[(?:time|token)\]")
_OLD_AD = re.compile(r"(?i)\W{0,8}(?:advertisement|sponsored|promoted|anzeige|publici)").match
_LONGEST_MASKED = 80
# It also sorted and dropped parameters, even where a URL was a link's text.
_QUERY = re.compile(r"\?[\w%.-]+=[^\s\])]*")
_ONLY_A_LINK = re.compile(r"[-#* ]*\[.*\]\(\S+\)").fullmatch
_SKIP_LINKS = re.compile(r"(?:\[[^\]]*\]\([^\s#]*#\S+\) ?)+").fullmatch
_CARD_LINES = 4


class Selection:
    """A new menu can tip a doubtful block into the main content, or out of it. Such a block is on
    both pages all the same."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self._old, self._new = old, new

    @cached_property
    def _moved(self) -> set[tuple[bool, str]]:
        """The lines that one snapshot has more often than the other, though the pages do not."""
        old, new = self._old, self._new
        before, after = (Counter(map(_key, one.text.splitlines())) for one in (old, new))
        was, now = (Counter(map(words_of, one.whole.splitlines())) for one in (old, new))
        differing = (before - after) + (after - before)
        return {key for key in differing if key[1] and was[key[1]] == now[key[1]] > 0}

    def explains(self, edit: Edit) -> bool:
        lines = list(filter(None, (edit.old, edit.new)))
        # A rule comes and goes with its neighbours, and a list's numbers follow them.
        is_rule = set(lines) == {"---"}
        if is_rule or (len(lines) == 2 and len(set(map(_without_nesting, lines))) == 1):
            return bool(self._moved)
        return all(
            _key(line) in self._moved and not line.startswith((CONTROL, PRODUCT, OFFER))
            for line in lines
        )


def _key(line: str) -> tuple[bool, str]:
    return line.startswith(ASIDE), words_of(line)


def _without_nesting(line: str) -> str:
    return re.sub(r"^(?:[-*>] |\d{1,9}\. )+", "", line)


class OtherReader:
    """For a baseline that another version read, and that cannot be read again. Versions lay text
    out and choose it differently, so only words that one page has and the other lacks count."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self._old, self._new = _all_words(old), _all_words(new)
        self._hidden = _squeezed(new.hidden)
        self._cards = _card_lines(old.whole or old.text) if "price" in new.product else set()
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
        if not new and (_SKIP_LINKS(old) or _squeezed(old) in self._cards):
            return True
        if not old and self._erased_ads and _OLD_AD(new.removeprefix(ASIDE)):
            return True
        is_still_there = all(_squeezed(part) in self._new for part in _OLD_MASK.split(old))
        # A short line may have been hidden on purpose, as "Sold out" is.
        is_still_there |= len(old) > _LONGEST_MASKED and _squeezed(old) in self._hidden
        return is_still_there and (_squeezed(new) in self._old or _squeezed(new) in self._controls)


def _squeezed(line: str) -> str:
    return words_of(_QUERY.sub("", line)).replace(" ", "").casefold()


def _card_lines(markdown: str) -> set[str]:
    """Those of other products: a linked name or picture, and the short lines up to its price and
    just after. They are no longer watched, but format 1 does not say which they are."""
    lines, found = markdown.splitlines(), set[str]()
    for at, line in enumerate(lines):
        if _ONLY_A_LINK(line):
            after = lines[at + 1 : at + 1 + _CARD_LINES]
            card = list(takewhile(lambda one: len(words_of(one)) < _LONGEST_MASKED / 2, after))
            if any(map(prices_in, card)):
                found.update(map(_squeezed, [line, *card]))
    return found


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
