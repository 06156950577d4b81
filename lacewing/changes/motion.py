"""What moves by itself on a page: the differences between fetches that are moments apart."""

import re
from collections import defaultdict
from collections.abc import Sequence

from lacewing.changes.edits import Edit, find_edits
from lacewing.changes.lines import mask_values, prices_in, shape_of, values_in, words_of

_SENTENCE_END = re.compile(r"[.!?] |[。！？]")
# A card's price is at most this many lines from its name.
_CARD_LINES = 3
_LONGEST_LABEL = 40
_SHORTEST_CODE = 16


class Motion:
    """Of the lines of one fetch, given those of the fetches that followed it."""

    def __init__(self, lines: Sequence[str], later: Sequence[Sequence[str]]) -> None:
        self._lines, self._has_evidence = lines, bool(later)
        # By a line's index: which of its values moved, or else the ends of it that stood still.
        self.slots: defaultdict[int, set[int]] = defaultdict(set)
        self._ends: dict[int, tuple[str, str]] = {}
        # By index too: the lines that other fetches had there instead.
        self.variants: defaultdict[int, list[str]] = defaultdict(list)
        self._displaced: set[str] = set()
        self._gone: set[str] = set()
        # The most lines that another fetch had at an index.
        self._room: defaultdict[int, int] = defaultdict(int)
        for other in later:
            edits = [edit for edit in find_edits(other, lines) if edit.old != edit.new]
            for edit in edits:
                self._note(edit)
            self._displaced |= {edit.old or "" for edit in edits} & {edit.new for edit in edits}
        self._displaced.discard("")

    def _note(self, edit: Edit) -> None:
        old, new, at = edit.old, edit.new, edit.at
        if old and new and (slots := moved_slots(old, new)):
            self.slots[at] |= slots
            return
        if old:
            self.variants[at].append(old)
            self._gone.add(old)
            self._room[at] = max(self._room[at], edit.run_removes)
        if new:
            ends = _steady_ends(old or "", new)
            head, tail = self._ends.get(at, ends)
            self._ends[at] = min(head, ends[0], key=len), min(tail, ends[1], key=len)

    @property
    def reorders(self) -> bool:
        return bool(self._displaced)

    def stood_still(self, at: int) -> bool:
        return self._has_evidence and at not in self._ends and at not in self.slots

    def has_shown(self, line: str) -> bool:
        """Whether a later fetch had this line, which the first lacks."""
        return line in self._gone

    def rewrites(self, at: int, old: str | None) -> bool:
        """Whether the words of the line at this index moved, in all of it that `old` lacks."""
        if old and at in self.slots and _differ_in_one_code(old, self._lines[at], self.slots[at]):
            return True
        head, tail = self._ends.get(at, ("\0", ""))
        return (old or "").startswith(head) and (old or "").endswith(tail)

    def is_in_rotating_block(self, at: int) -> bool:
        """Whether a line has a link beside it that moved, as a price does on a product's card."""
        near = range(max(0, at - _CARD_LINES), min(len(self._lines), at + _CARD_LINES + 1))
        others = [one for at in near for one in self.variants.get(at, ())]
        moved = [self._lines[one] for one in near if one in self._ends] + others
        return any("](" in line for line in moved)

    def may_have_held(self, edit: Edit) -> bool:
        """Whether a removed line stood in a place that moves. The place must have been seen with
        as many lines, or with cards like it, so that a paragraph deleted beside it still counts."""
        assert edit.old
        if self.has_shown(edit.old):
            return True
        near = range(edit.run.start - 1, edit.run.stop + 1)
        moved = [self._lines[at] for at in near if at in self._ends]
        room = max(len(moved), *(self._room.get(at, 0) for at in near))
        if edit.run_removes <= room and not prices_in(edit.old):
            return True
        # A card that both fetches happen to have may stand in between.
        near = range(near.start - _CARD_LINES, near.stop + _CARD_LINES)
        held = [line for at in near for line in self.variants.get(at, ())]
        held += [self._lines[at] for at in near if at in self.slots or at in self._ends]
        if not ("](" in edit.old or prices_in(edit.old) or edit.run_removes > 1):
            return False
        is_label = "](" in edit.old or len(edit.old) <= _LONGEST_LABEL
        has_links = any("](" in line for line in held)
        return is_label and has_links and _outline(edit.old) in map(_outline, held)


def moved_slots(old: str, new: str) -> set[int]:
    """Which of a line's values differ, if nothing else does but a plural's ending."""
    from rapidfuzz.distance import Levenshtein

    before, after = values_in(old), values_in(new)
    if len(before) != len(after):
        return set()
    if Levenshtein.distance(mask_values(old), mask_values(new), score_cutoff=1) > 1:
        return set()
    return {slot for slot, value in enumerate(after) if value != before[slot]}


def _differ_in_one_code(old: str, new: str, slots: set[int]) -> bool:
    """A code in base64 may have signs in it, and so has another shape each time."""
    before, after, values = old.split(), new.split(), values_in(new)
    codes = [word for word, was in zip(after, before, strict=False) if word != was]
    is_one_code = len(before) == len(after) and len(codes) == 1 and "://" not in codes[0]
    return is_one_code and any(
        len(values[at]) >= _SHORTEST_CODE and values[at] in codes[0] for at in slots
    )


def _steady_ends(old: str, new: str) -> tuple[str, str]:
    """The whole sentences at the start and at the end that two lines share."""
    from rapidfuzz.distance import Postfix, Prefix

    head, tail = new[: Prefix.similarity(old, new)], new[len(new) - Postfix.similarity(old, new) :]
    ends, start = list(_SENTENCE_END.finditer(head)), _SENTENCE_END.search(tail)
    return head[: ends[-1].end()] if ends else "", tail[start.end() :] if start else ""


def _outline(line: str) -> tuple[bool, bool, bool, str]:
    """The same for the lines that one template wrote."""
    return "](" in line, "![" in line, bool(prices_in(line)), line[:1].strip(words_of(line)[:1])


def place_of(lines: Sequence[str], at: int) -> str:
    """A place is known by the line before it, whatever that line's numbers."""
    return shape_of(lines[at - 1])[-80:] if at else ""
