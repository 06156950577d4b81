"""Edits that come of another version's way of reading, for a page that cannot be read again."""

import re
from collections.abc import Mapping
from itertools import takewhile

from lacewing.changes.clocks import mask_ages
from lacewing.changes.edits import Edit
from lacewing.changes.lines import ASIDE, CONTROL, OFFER, PRODUCT, mask_values, prices_in, words_of
from lacewing.changes.snapshots import Snapshot
from lacewing.changes.urls import paths_in, with_steady_urls

# Format 1 stored these in place of what it took for noise, and erased lines that begin so.
_OLD_MASK = re.compile(r"\[(?:time|token)\]")
_OLD_AD = re.compile(r"(?i)\W{0,8}(?:advertisement|sponsored|promoted|anzeige|publici)").match
_LONGEST_MASKED = 80
_LONGEST_LABEL = 40
# It also sorted and dropped parameters, even where a URL was a link's text.
_QUERY = re.compile(r"\?[\w%.-]+=[^\s\])]*")
_ONLY_A_LINK = re.compile(r"[-#* ]*\[.*\]\(\S+\)").fullmatch
_SKIP_LINKS = re.compile(r"(?:\[[^\]]*\]\([^\s#]*#\S+\) ?)+").fullmatch
_ALT_TEXT = re.compile(r"!\[([^\]]{1,500})\]\(")
_LINK = re.compile(r"\[((?>[^\[\]]|\[[^\[\]]*\]){0,500}+)\]\(([^\s#)]*+)[^\s)]*+\)")
# Plain text has no gap before a superscript, and format 1 had no mark for a ticked box.
_MARKS = re.compile(r"<su[pb]>\[?|\[x\](?!\()")
_NESTING = re.compile(r"^[-#> ]*").findall
_NUMBER = re.compile(r"\d+")
_CARD_LINES = 4


class OtherReader:
    """Versions lay text out and choose it differently, so only words that one page has and the
    other lacks count."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self._old, self._new = _all_words(old), _all_words(new)
        self._hidden = _squeezed(new.hidden)
        self._cards = _card_lines(old.whole or old.text) if "price" in new.product else set()
        self._erased_ads = old.reader.startswith(" ")
        controls = [line for line in new.text.splitlines() if line.startswith(CONTROL)]
        self._controls = "".join(map(_squeezed, controls))
        self._values = {_squeezed(line.partition(": ")[2]) for line in controls} - {""}
        self._links = old.links
        self._metadata = set(map(_squeezed, old.metadata))

    def explains(self, edit: Edit) -> bool:
        old, new = edit.old or "", edit.new or ""
        if old and new:
            if is_masked_form(old, new):
                return True
            if _squeezed(old) == _squeezed(new):
                return bool(_OLD_MASK.search(old)) or _have_same_targets(old, new)
            if _is_other_value(edit):
                return False
        if (old or new).startswith((CONTROL, PRODUCT, OFFER)):
            return False
        # Unrelated lines are paired when as many went as came.
        if old and (_SKIP_LINKS(old) or _squeezed(old) in self._cards):
            return self._was_there(new)
        if not old and self._erased_ads and _OLD_AD(new.removeprefix(ASIDE)):
            return True
        return self._is_still_there(old) and self._was_there(new)

    def _is_still_there(self, line: str) -> bool:
        # A short line may have been hidden on purpose, as "Sold out" is.
        if len(line) > _LONGEST_MASKED and _squeezed(line) in self._hidden:
            return True
        return all(_squeezed(part) in self._new for part in _OLD_MASK.split(line))

    def _was_there(self, line: str) -> bool:
        words = _squeezed(line)
        if words in self._old or words in self._controls or words in self._metadata:
            return True
        if _squeezed(mask_ages(line).replace("\0", "[time]")) in self._old:
            return True
        # Format 1 left out a field's value, but not its label.
        if any(value in words and words.replace(value, "") in self._old for value in self._values):
            return True
        rest = _LINK.sub(self._without_known_link, line)
        return rest != line and _squeezed(rest) in self._old

    def _without_known_link(self, link: re.Match[str]) -> str:
        text = self._links.get(link[2])
        return "" if text and _squeezed(text) == _squeezed(link[1]) else link[0]


def is_like_its_neighbour(edit: Edit, added_by_cookies: Mapping[int, str]) -> bool:
    """Format 1 kept no cookies to replay. A fetch with none shows which lines ours add, and the
    old page's had the same form and place."""
    forms = {mask_values(added_by_cookies.get(at, "")) for at in range(edit.at - 1, edit.at + 2)}
    return all(mask_values(line) in forms for line in edit[:2] if line)


def _have_same_targets(old: str, new: str) -> bool:
    """As far as both readings give links, pictures and their descriptions."""
    alt_texts = ([_squeezed(alt) for alt in _ALT_TEXT.findall(line)] for line in (old, new))
    pairs = (paths_in(old), paths_in(new)), tuple(alt_texts)
    return all(len(before) != len(after) or before == after for before, after in pairs)


def _is_other_value(edit: Edit) -> bool:
    """A number or a label took another's place. Both may well be elsewhere on the page too."""
    old, new = edit.old or "", edit.new or ""
    if paths_in(old) != paths_in(new) or _NESTING(old) != _NESTING(new):
        return False
    was, now = _squeezed(old), _squeezed(new)
    is_label = 0 < len(was) <= _LONGEST_LABEL and 0 < len(now) <= _LONGEST_LABEL
    is_swap = edit.run_removes == len(edit.run) == 1 and was not in now and now not in was
    return (is_label and is_swap) or mask_values(old) == mask_values(new)


def _squeezed(line: str) -> str:
    """Its words without spaces. A number is fenced, so that 49 is not found in 499."""
    words = words_of(_QUERY.sub("", _MARKS.sub("", with_steady_urls(line))))
    return _NUMBER.sub(r"<\g<0>>", words).replace(" ", "").casefold()


def _card_lines(markdown: str) -> set[str]:
    """Those of other products: a heading, a linked name or picture, and the short lines up to its
    price and just after. They are no longer watched, but format 1 does not say which they are."""
    lines, found = markdown.splitlines(), set[str]()
    for at, line in enumerate(lines):
        if _ONLY_A_LINK(line):
            after = lines[at + 1 : at + 1 + _CARD_LINES]
            card = list(takewhile(lambda one: len(words_of(one)) < _LONGEST_LABEL, after))
            if any(map(prices_in, card)):
                heading = [one for one in lines[max(0, at - 1) : at] if one.startswith("##")]
                found.update(map(_squeezed, [*heading, line, *card]))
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
