"""What a link inherits from the pages that led to it, so that any process can judge it."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from zlib import crc32

from crawler.policy.refusal import Refusal

# A trail travels as a JSON list: the name of the rule that made it, then that rule's `TrailState`.
Trail = list[Any]
# Whether to refuse a link, and else the trail to keep with it.
LinkVerdict = tuple[Refusal | None, Trail | None]

# Enough for a year of month names, and a few views of one calendar.
_REMEMBERED_PAGES = 16


class TrailState(NamedTuple):
    """A chain of similar links: how many pages since it met anything new, and what it has met."""

    stale: int = 0
    seen: tuple[int, ...] = ()
    # For a calendar, the date of the last page that had something new.
    anchor: int | None = None
    # And the date at which the crawl entered it.
    start: int | None = None

    def after(self, digest: int, day: int | None = None) -> "TrailState":
        if digest in self.seen:
            return self._replace(stale=self.stale + 1)
        return TrailState(0, (*self.seen, digest)[-_REMEMBERED_PAGES:], day, self.start or day)

    def trail(self, rule: str) -> Trail:
        return [rule, self.stale, list(self.seen), self.anchor, self.start]


def state_of(trail: Trail | None, rule: str) -> TrailState:
    if trail and trail[0] == rule:
        return TrailState(trail[1], tuple(trail[2]), *trail[3:])
    return TrailState()


def digest_of(parts: Iterable[str]) -> int:
    return crc32("\n".join(parts).encode(errors="replace"))
