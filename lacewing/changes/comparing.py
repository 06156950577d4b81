"""Two snapshots of a page, and what changed between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lacewing.changes.diffs import changed_fields, unified_diff
from lacewing.changes.edits import Edit, find_edits
from lacewing.changes.lines import ASIDE, MARKS, OFFER, PRODUCT, words_of
from lacewing.changes.motion import Motion
from lacewing.changes.noise import Noise, NoiseFilter, with_held_edits_undone, without_known_noise
from lacewing.changes.selection import Selection
from lacewing.changes.snapshots import Snapshot
from lacewing.changes.upgrades import OtherReader, is_like_its_neighbour, is_masked_form
from lacewing.options.jobs import IgnoreOptions

# With more edits than this the page has changed, whatever some of them are.
_MOST_EDITS = 2000
_DEFAULTS = IgnoreOptions()


@dataclass(frozen=True)
class Change:
    diff: str
    fields: dict[str, dict[str, Any]] | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Judgement:
    change: Change | None
    # To be given to the page's next comparison.
    noise: list[Noise] = field(default_factory=list)
    # Whether another fetch could show some of the change to be noise.
    is_in_doubt: bool = False


def compare(old: Snapshot, new: Snapshot) -> Change | None:
    """With no evidence but the two snapshots."""
    return judge(old, new).change


def judge(
    old: Snapshot,
    new: Snapshot,
    options: IgnoreOptions = _DEFAULTS,
    known: Sequence[Noise] = (),
    later: Sequence[Snapshot] = (),
    replayed: Snapshot | None = None,
) -> Judgement:
    """`later` were fetched moments after `new`, and `replayed` with the cookies that `old` had."""
    times = old.fetched_at, new.fetched_at
    if new.fields is not None:
        return Judgement(_field_change(old, new, options))
    after = _lines(new, old, options)
    before = with_held_edits_undone(_lines(old, new, options), known, after, times)
    motion = Motion(after, [_lines(one, old, options) for one in later])
    noise = NoiseFilter(before, after, times, motion, known)
    edits = find_edits(before, after)
    is_rewritten = sum(edit.old != edit.new for edit in edits) > _MOST_EDITS
    reading = Selection(old, new) if old.reader == new.reader else OtherReader(old, new)
    by_cookies = set(find_edits(_lines(replayed, old, options), after)) if replayed else set()
    added_by_cookies = {edit.at: edit.new for edit in by_cookies if edit.new and not edit.old}

    def counts(edit: Edit) -> bool:
        if any(options.always_watches(line) for line in edit[:2] if line):
            return old.reader == new.reader or not reading.explains(edit)
        if reading.explains(edit):
            return False
        # Our own cookies fill "recently viewed", prices and all. The product's own has its line.
        is_ours = edit in by_cookies or (
            old.reader != new.reader and is_like_its_neighbour(edit, added_by_cookies)
        )
        if is_ours and "price" in new.product and not _is_declared(edit):
            return not options.learn_noise
        may_be_noise = options.learn_noise and not (is_rewritten or _is_declared(edit))
        return not (may_be_noise and noise.ignores(edit, is_explained=edit in by_cookies))

    real = {edit for edit in edits if edit.old != edit.new and counts(edit)}
    # The old text takes each edit that is no change, so that the diff has only the others.
    base = [line for edit in edits if (line := edit.old if edit in real else edit.new)]
    if base == after:
        return Judgement(None, noise.learnt())
    fields = changed_fields(old.product, new.product) if PRODUCT in old.parts else None
    change = Change(unified_diff("\n".join(base), "\n".join(after)), fields or None)
    may_move = not all(map(_is_declared, real))
    return Judgement(change, noise.learnt(), options.learn_noise and may_move and not is_rewritten)


def _is_declared(edit: Edit) -> bool:
    """Such a line is never noise."""
    return (edit.new or edit.old or "").startswith((PRODUCT, OFFER))


def _lines(snapshot: Snapshot, other: Snapshot, options: IgnoreOptions) -> list[str]:
    """Without the parts that the other snapshot did not look for."""
    lacking = tuple(mark for mark in MARKS if mark not in snapshot.parts or mark not in other.parts)
    lines = [line for line in snapshot.text.splitlines() if not line.startswith(lacking)]
    return lines + asked_for(snapshot, options) if other.whole else lines


def asked_for(snapshot: Snapshot, options: IgnoreOptions) -> list[str]:
    """The lines that only `watch_patterns` brings in."""
    if not options.watch_patterns:
        return []
    watched = set(map(words_of, snapshot.text.splitlines()))
    return [
        ASIDE + line
        for line in snapshot.whole.splitlines()
        if options.always_watches(line) and words_of(line) not in watched
    ]


def _shared_part(value: Any, other: Any) -> Any:
    """Without the fields that only one version of a typed site has."""
    if isinstance(value, dict) and isinstance(other, dict):
        return {name: _shared_part(value[name], other[name]) for name in value if name in other}
    if isinstance(value, list) and isinstance(other, list) and len(value) == len(other):
        return list(map(_shared_part, value, other))
    return value


def _field_change(old: Snapshot, new: Snapshot, options: IgnoreOptions) -> Change | None:
    def counts(was: Any, now: Any) -> bool:
        if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
            return any(map(counts, was, now))
        if was == now or not (isinstance(was, str) and isinstance(now, str)):
            return bool(was != now)
        if not old.reader and is_masked_form(was, now):
            return False
        if not options.learn_noise or options.always_watches(now):
            return True
        _, was, now = without_known_noise(was, now, (old.fetched_at, new.fetched_at))
        return bool(was != now)

    before, after = old.fields or {}, new.fields or {}
    if old.reader != new.reader:
        before, after = _shared_part(before, after), _shared_part(after, before)
    changed = changed_fields(before, after)
    fields = {name: pair for name, pair in changed.items() if counts(pair["old"], pair["new"])}
    return Change(unified_diff(old.text, new.text), fields) if fields else None
