"""What a frontier holds, and what it promises.

An entry is taken together with a permit for its host, visited, and settled by committing its
outcome. Only a commit changes anything, so a visit that is cut short can simply be made again.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from crawler.fetching.hosts import Permit

EntryKind = Literal["seed", "survey", "page", "sitemaps", "links", "recheck"]
LineState = Literal["completed", "failed", "removed"]
StopReason = Literal["exhausted", "limit", "max_duration", "credits", "cancelled", "error"]


@dataclass(frozen=True, kw_only=True)
class Entry:
    # A frontier admits each key once.
    key: str
    url: str
    kind: EntryKind = "page"
    # Whose permit it needs; empty if it fetches nothing.
    host: str = ""
    # No entry is taken while one of a lower level is unsettled.
    level: int = 0
    depth: int = 0
    citation: dict[str, str] | None = None
    # The visitor's own JSON.
    memo: Any = None
    requeues: int = 0

    @property
    def gives_line(self) -> bool:
        return self.kind in ("seed", "page")


@dataclass(frozen=True, kw_only=True)
class Line:
    """A result line. `key` is the final URL's: a second line with that key is not accepted."""

    key: str
    state: LineState
    body: dict[str, Any]
    # What a later crawl needs in order to refresh this page.
    memo: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Skip:
    key: str
    url: str
    reason: str
    detail: str
    kind: str = "page"
    citation: dict[str, str] | None = None

    @property
    def seen_as(self) -> str:
        """A trap depends on the way there, so its URL can still be admitted from another page."""
        return f"trap:{self.key}" if self.reason == "trap" else self.key

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "key"}


@dataclass(kw_only=True)
class Outcome:
    entry: Entry
    # The entry was never queued: the seed's visit fetched it on the way.
    adopted: bool = False
    line: Line | None = None
    # Why the entry has no line. Given with a line, it stands in if the line is a repeat, and then
    # the links are dropped: a page may link to ever new URLs that all redirect back to it.
    skip: Skip | None = None
    found: list[Entry] = field(default_factory=list)
    left_out: list[Skip] = field(default_factory=list)
    events: list[dict[str, Any]] = field(default_factory=list)
    # What the seed's visit learnt of the site, which every later visit is given.
    plan: dict[str, Any] | None = None
    # Queue this in the entry's place.
    again: Entry | None = None


@dataclass(frozen=True)
class Claim:
    entry: Entry
    permit: Permit | None = None
    # How many times a worker died while it held the entry.
    strikes: int = 0


@dataclass(frozen=True)
class Taken:
    claims: list[Claim] = field(default_factory=list)
    # Seconds until a host has a turn; None when nothing more can be taken before a commit.
    wait: float | None = None
    # The job has ended, or is no longer ours to work on.
    closed: bool = False


class Frontier(Protocol):
    async def take(
        self, count: int, busy: dict[str, int], per_host: int, unpaced: Collection[str] = ()
    ) -> Taken:
        """Up to `count` entries, oldest first for each host, and never past the job's limit.

        `busy` counts the caller's unfinished visits by host; with them, no host gets more than
        `per_host`. The entries of the hosts in `unpaced` come without permits.
        """

    async def commit(self, groups: list[list[Outcome]]) -> None:
        """Settle each visit's outcomes, all in one step, and end the job if it is over."""

    async def plan(self) -> dict[str, Any]:
        """The committed `Outcome.plan`."""
