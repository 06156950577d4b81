"""What a frontier holds, and what it promises.

An entry is taken together with a permit for its host, visited, and finished by committing its
outcome. Only a commit changes anything, so a visit that is cut short can simply be made again.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from crawler.fetching.hosts import Permit
from lacewing.results import ResultLine

EntryKind = Literal["seed", "survey", "page", "sitemaps", "links", "recheck", "resume", "run"]
LineState = Literal["completed", "failed", "removed"]
DEPENDS_ON_THE_WAY = ("trap", "dropped", "nofollow")

# While a host is paused, one entry is tried at a time. The next waits at most this long for it.
TRIAL_SECONDS = 30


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
    # How often it has failed while its site was up, and the Unix time of the first.
    requeues: int = 0
    failing_since: float | None = None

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

    @property
    def may_pass(self) -> bool:
        """Whether it is a failure that another try may not meet."""
        return self.state == "failed" and bool((self.body.error or {}).get("retryable"))

    @property
    def last_good(self) -> ResultLine | None:
        """For a page that failed in a refresh, what it last said, marked as that."""
        good = self.memo.get("last_good")
        return as_stale(ResultLine(good["body"]), self.body.error) if good else None


def as_stale(page: ResultLine, error: dict[str, Any] | None = None) -> ResultLine:
    """An earlier run's line, in the output of a run that could not read the page."""
    kept = {name: page[name] for name in page if name not in ("change", "diff", "fields")}
    return ResultLine(kept | {"stale": True} | ({"refresh_error": error} if error else {}))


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


@dataclass(frozen=True)
class GoodPage:
    """A page that a host has served, and which can so show whether it is up."""

    url: str
    signature: str | None
    # Of its main text.
    length: int = 0
    has_links: bool = False


@dataclass(frozen=True, kw_only=True)
class Outage:
    """Why a job has paused a host. It ends with the host's next outcome that has none."""

    host: str
    # Unix time.
    since: float
    # Seconds until the next try.
    pause: float
    # The latest failure, as a problem's JSON.
    error: dict[str, Any]
    # False if only some pages fail.
    is_site_wide: bool
    # Then it lasts for good, and the host's entries come without permits, in order to fail.
    is_given_up: bool = False

    @property
    def code(self) -> str:
        return "outage" if self.is_given_up else "host-paused"

    @property
    def warning(self) -> str:
        cause = self.error["detail"]
        if self.is_given_up:
            return (
                f"outage: {self.host} did not recover in time, so pages are missing: those that"
                f" failed, and any that only they link to. {cause}"
            )
        is_throttled = self.error["target_status"] == 429 or "retry_after" in self.error
        state = "is down" if self.is_site_wide else "fails on some pages"
        state = "asked us to slow down" if is_throttled else state
        return f"host-paused: {self.host} {state}, and is tried again until it recovers. {cause}"


def lasting(outages: Iterable[Outage]) -> list[Outage]:
    """Those that a job which has ended was cut short by."""
    return [replace(outage, is_given_up=True) for outage in outages if outage.is_site_wide]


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
    outage: Outage | None = None
    good_page: GoodPage | None = None
    # For pages that have no line to carry their price, as in a run.
    credits: int = 0


@dataclass(frozen=True)
class Claim:
    entry: Entry
    permit: Permit | None = None
    # How many times a worker died while it held the entry.
    crashes: int = 0
    # That of its host, if the entry is a trial of whether it is over.
    outage: Outage | None = None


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

    async def good_page(self, host: str) -> GoodPage | None:
        """The host's latest committed `Outcome.good_page`."""

    async def plan(self) -> dict[str, Any]:
        """The committed `Outcome.plan`."""
