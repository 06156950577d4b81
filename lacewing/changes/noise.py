"""Which edits of a page say nothing new. Each needs evidence, since a missed change is worst."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from zlib import crc32

from lacewing.changes import clocks
from lacewing.changes.counters import without_counters
from lacewing.changes.edits import Edit
from lacewing.changes.lines import prices_in, shape_of, values_in, with_values_of
from lacewing.changes.motion import Motion, moved_slots, place_of
from lacewing.changes.urls import with_steady_urls
from lacewing.monitor import NoiseReason

# What has not been needed for this many readings of its page is forgotten.
_MOST_IDLE = 20
_MOST_KEPT = 200
_MOST_SEEN = 100
# Longer lines are data, in which a search for clocks would cost more than it could find.
_LONGEST_LINE = 5000


@dataclass(frozen=True, kw_only=True)
class Noise:
    """A place on a page whose edits were ignored. It is stored with the baseline."""

    reason: NoiseReason
    # The line as it last read, and the shape of the line before it.
    text: str
    place: str
    # Which of the line's values vary, or else checksums of the lines that take turns there.
    slots: list[int] = field(default_factory=list)
    seen: list[int] = field(default_factory=list)
    # Checksums of the lines on either side that stood still. They are no part of the block.
    beside: list[int] = field(default_factory=list)
    # Until a second check has seen it move: the edit that is held back, as the old and new line.
    # Two real edits in a row look just like noise, but then the place stands still.
    held: list[str | None] | None = None
    idle: int = 0

    @property
    def key(self) -> tuple[str, ...]:
        return self.reason, self.place, "" if self.seen else shape_of(self.text)


def with_held_edits_undone(
    lines: list[str], known: Sequence[Noise], now: Sequence[str], times: tuple[float, float]
) -> list[str]:
    """What was taken for a clock is undone only if it has stopped, as the lines `now` show."""
    lines = list(lines)
    for noise in reversed(known):
        if noise.reason == "clock" and (clocks.is_same_moment(*times) or noise.text not in now):
            continue
        if noise.held and (at := _find(lines, noise)) is not None:
            old, new = noise.held
            lines[at : at + (new is not None)] = [] if old is None else [old]
    return lines


def _held_line(edit: Edit, slots: list[int]) -> str | None:
    """The old line. A clock in it is set forward, since the next comparison is with this fetch."""
    old, new = edit.old, edit.new
    if slots and old and new and len(values_in(old)) == len(values_in(new)):
        return with_values_of(new, old, slots)
    return old


def _find(lines: list[str], noise: Noise) -> int | None:
    assert noise.held
    new = noise.held[1]
    found = [at for at, line in enumerate([*lines, None]) if new in (None, line)]
    in_place = next((at for at in found if place_of(lines, at) == noise.place), None)
    return found[0] if in_place is None and new and found else in_place


class NoiseFilter:
    """For one comparison. `times` are those of the old fetch and the new one."""

    def __init__(
        self,
        old: Sequence[str],
        new: Sequence[str],
        times: tuple[float, float],
        motion: Motion,
        known: Sequence[Noise],
    ) -> None:
        self._new, self._times, self._motion = new, times, motion
        self._counts = Counter(old), Counter(new)
        self._known = {noise.key: noise for noise in known}
        self._seen = {digest: noise for noise in known if not noise.held for digest in noise.seen}
        self._steady = {digest for noise in known for digest in noise.beside} - self._seen.keys()
        self._found: list[Noise] = []

    def learnt(self) -> list[Noise]:
        """What the next comparison is given."""
        used = {noise.key for noise in self._found}
        resting = [
            replace(noise, idle=noise.idle + 1, held=None)
            for key, noise in self._known.items()
            if key not in used
            and noise.idle < _MOST_IDLE
            and (not noise.held or self._has_come_round(noise))
        ]
        if clocks.is_same_moment(*self._times):
            resting += [
                noise
                for key, noise in self._known.items()
                if noise.reason == "clock" and noise.held and key not in used
            ]
        # Each held edit is needed. Of the rest, one for each place will do.
        found = {(noise.key, noise.held and at): noise for at, noise in enumerate(self._found)}
        return [*found.values(), *resting][:_MOST_KEPT]

    def _has_come_round(self, noise: Noise) -> bool:
        """A block that is back at its old text has moved again, though the edit is gone."""
        assert noise.held
        return bool(noise.seen and noise.held[0] and self._counts[1][noise.held[0]])

    def ignores(self, edit: Edit, *, is_explained: bool = False) -> bool:
        """An edit `is_explained` if it is known not to be two real ones in a row."""
        if not (noise := self._in_one_line(edit) or self._in_block(edit)):
            return False
        if noise.reason == "varies":
            earlier = self._known.get(noise.key)
            if earlier and noise.seen:
                seen = list(dict.fromkeys(noise.seen + earlier.seen))[:_MOST_SEEN]
                noise = replace(noise, seen=seen, beside=noise.beside or earlier.beside)
            if not (earlier or is_explained or self._is_beside_known_noise(edit)):
                noise = replace(noise, held=[_held_line(edit, noise.slots), edit.new])
        is_new_clock = noise.reason == "clock" and noise.key not in self._known
        if is_new_clock and all(map(clocks.has_round_time, (edit.old or "", noise.text))):
            noise = replace(noise, held=[edit.old, edit.new])
        self._found.append(noise)
        return True

    def _is_beside_known_noise(self, edit: Edit) -> bool:
        """Within a block that rotates, the line before is another one each time."""
        place = place_of(self._new, edit.run.start)
        is_block = not (edit.old and edit.new and moved_slots(edit.old, edit.new))
        return is_block and ("varies", place, "") in self._known

    def _in_one_line(self, edit: Edit) -> Noise | None:
        """A line may have several kinds of noise, so each is taken out in turn."""
        if not (edit.old and edit.new) or len(edit.new) > _LONGEST_LINE:
            return None
        if prices_in(edit.old) != prices_in(edit.new):
            return None
        noise = Noise(reason="varies", text=edit.new, place=place_of(self._new, edit.at))
        label = self._new[edit.at - 1] if edit.at else ""
        clock = self._known.get(replace(noise, reason="clock").key)
        if clock and clock.held == [edit.old, edit.new]:
            return None
        reason, old, new = without_known_noise(edit.old, edit.new, self._times, label, bool(clock))
        if reason and old == new:
            return replace(noise, reason=reason)
        earlier = self._known.get(noise.key)
        slots = set(self._motion.slots.get(edit.at, ()))
        slots.update(earlier.slots if earlier and not earlier.held else ())
        moving = {value for slot, value in enumerate(values_in(edit.new)) if slot in slots}
        changed = moved_slots(edit.old, edit.new)
        if changed and changed <= slots:
            return replace(noise, slots=sorted(slots))
        if reason and (left := moved_slots(old, new)):
            values = values_in(new)
            if all(values[slot] in moving for slot in left):
                return replace(noise, slots=sorted(slots))
        return None

    def _in_block(self, edit: Edit) -> Noise | None:
        old, new, motion = edit.old, edit.new, self._motion
        lines = list(filter(None, (old, new)))
        place, digests = place_of(self._new, edit.at), list(map(_digest, lines))
        is_gone = old and not (self._stayed(old) or motion.has_shown(old))
        if is_gone and digests[0] in self._steady:
            return None
        has_price = prices_in(old or "") != prices_in(new or "")
        is_reordered = motion.reorders and all(map(self._stayed, lines))
        if new:
            has_moved = motion.rewrites(edit.at, old) or (has_price and edit.at in motion.slots)
        else:
            has_moved = motion.may_have_held(edit)
        if has_price:
            has_moved &= motion.is_in_rotating_block(edit.at)
        is_known = not has_price and all(digest in self._seen for digest in digests)
        if not (has_moved or is_reordered or (is_known and self._is_beside_known_noise(edit))):
            return None
        digests += map(_digest, motion.variants.get(edit.at, ()))
        return Noise(
            reason="varies", text=lines[-1], place=place, seen=digests, beside=self._beside(edit)
        )

    def _beside(self, edit: Edit) -> list[int]:
        around = (at for at in (edit.run.start - 1, edit.run.stop) if 0 <= at < len(self._new))
        return [_digest(self._new[at]) for at in around if self._motion.stood_still(at)]

    def _stayed(self, line: str) -> bool:
        return self._counts[0][line] == self._counts[1][line]


def without_known_noise(
    old: str, new: str, times: tuple[float, float], label: str = "", is_clock: bool = False
) -> tuple[NoiseReason | None, str, str]:
    """A line as it was and as it is, without the noise that needs no second fetch to show it,
    and the last kind that was found. `label` is the line before."""
    then, now = times
    found: NoiseReason | None = None
    reasons: tuple[NoiseReason, ...] = ("url", "clock", "stamp", "age", "counter")
    for reason in reasons:
        match reason:
            case "url":
                bare = with_steady_urls(old), with_steady_urls(new)
            case "clock":
                bare = clocks.without_clocks(old, new, then, now, is_clock)
            case "stamp":
                bare = _without_stamps(label, old), _without_stamps(label, new)
            case "age":
                bare = clocks.without_ages(old, new, now - then)
            case _:
                bare = without_counters(old, new)
        if bare != (old, new):
            found, (old, new) = reason, bare
        if old == new:
            break
    return found, old, new


def _without_stamps(label: str, line: str) -> str:
    return clocks.without_stamps(f"{label[-40:]}\n{line}").partition("\n")[2]


def _digest(line: str) -> int:
    return crc32(line.encode(errors="replace"))
