"""What a frontier holds, and what it promises.

An entry is taken together with a permit for its host, visited, and finished by committing its
outcome. Only a commit changes anything, so a visit that is cut short can simply be made again.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from crawler.fetching.hosts import Permit
from lacewing.results import ResultLine

EntryKind = Literal["seed", "survey", "page", "sitemaps", "links", "recheck", "run"]
LineState = Literal["completed", "failed", "removed"]
DEPENDS_ON_THE_WAY = ("trap", "dropped", "nofollow")


@dataclass(frozen=True, kw_only=True)
class Entry:
    # A frontier admits each key once.
    key: str
    url: str
    kind: EntryKind = "page"
    # Whose permit it needs; empty if it fetches nothing.
    host: str = ""
    # No entry is taken while one of a lower level is uncommitted.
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
    body: ResultLine
    # What a later crawl needs in order to refresh this page.
    memo: dict[str, Any] = field(default_factory=dict)
    # In a crawl, a line with an earlier line's hash is a copy, unless its body already says so.
    text_hash: str = ""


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
        """These reasons depend on the way there, so another page's link can still be admitted."""
        return f"{self.reason}:{self.key}" if self.reason in DEPENDS_ON_THE_WAY else self.key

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
    # For pages that have no line to carry their price, as in a run.
    credits: int = 0


@dataclass(frozen=True)
class Claim:
    entry: Entry
    permit: Permit | None = None
    # How many times a worker died while it held the entry.
    crashes: int = 0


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
        """Apply each visit's outcomes, all in one step, and end the job if it is over."""

    async def preview(self, line: Line, entry: Entry) -> Line | None:
        """The line for the pipelines, or None if they have had that page. The commit decides."""

    async def stop(self, reason: str) -> None:
        """End the job, whose spider a Scrapy component has closed."""

    async def plan(self) -> dict[str, Any]:
        """The committed `Outcome.plan`."""
