"""Edits that come of how a page was read, and not of what it says."""

import re
from collections import Counter
from functools import cached_property

from lacewing.changes.edits import Edit
from lacewing.changes.lines import ASIDE, CONTROL, MENU, OFFER, PRODUCT, prices_in, words_of
from lacewing.changes.snapshots import Snapshot


class Selection:
    """A new menu can tip a doubtful block into the main content, or out of it. Such a block is on
    both pages all the same."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self._old, self._new = old, new

    @cached_property
    def _growth(self) -> Counter[str]:
        """How many more times the new page has each line's words. Absent if neither has them."""
        growth = Counter(map(words_of, self._new.whole.splitlines()))
        growth.subtract(map(words_of, self._old.whole.splitlines()))
        return growth

    @cached_property
    def _moved(self) -> set[tuple[str, str]]:
        """The lines that one snapshot has more often than the other, though the pages do not."""
        old, new = self._old, self._new
        before, after = (Counter(map(_key, one.text.splitlines())) for one in (old, new))
        differing = (before - after) + (after - before)
        return {key for key in differing if key[1] and self._growth.get(key[1]) == 0}

    @cached_property
    def _menu_links(self) -> set[tuple[str, str]]:
        """Links that came to or left the footers within the main content, and the site's other
        menus along with them."""
        old, new = self._old, self._new
        if old.margin_links is None or new.margin_links is None:
            return set()
        in_margins = Counter(map(words_of, new.margin_links))
        in_margins.subtract(map(words_of, old.margin_links))
        in_text = Counter(map(words_of, new.text.splitlines()))
        in_text.subtract(map(words_of, old.text.splitlines()))
        return {
            ("", words)
            for words, growth in in_margins.items()
            if growth and growth == in_text[words] and self._growth[words] / growth > 1
            if not prices_in(words)
        }

    def explains(self, edit: Edit) -> bool:
        lines = list(filter(None, (edit.old, edit.new)))
        # A rule comes and goes with its neighbours, and a list's numbers follow them.
        is_rule = set(lines) == {"---"}
        if is_rule or (len(lines) == 2 and len(set(map(_without_nesting, lines))) == 1):
            return bool(self._moved)
        return all(
            (_key(line) in self._moved or _key(line) in self._menu_links)
            and not line.startswith((CONTROL, PRODUCT, OFFER))
            for line in lines
        )


def _key(line: str) -> tuple[str, str]:
    return next(filter(line.startswith, (ASIDE, MENU)), ""), words_of(line)


def _without_nesting(line: str) -> str:
    return re.sub(r"^(?:[-*>] |\d{1,9}\. )+", "", line)
