"""A monitor and its checks, as the API reports them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from lacewing.job import Channel, Delivery

MonitorScope = Literal["page", "site", "resource"]
MonitorStatus = Literal["active", "failing", "paused"]
CheckStatus = Literal["baseline", "unchanged", "changed", "error"]
NoiseReason = Literal["varies", "clock", "age", "stamp", "counter", "url"]


@dataclass(frozen=True, kw_only=True)
class PageChange:
    """A page of a site that was added, removed or modified."""

    url: str
    title: str | None = None
    diff: str | None = None
    fields: dict[str, dict[str, Any]] | None = None
    # An added page's Markdown or text.
    content: str | None = None


@dataclass(frozen=True, kw_only=True)
class Match:
    """A condition that has come to hold."""

    # The option's name, such as "below".
    condition: str
    # What happened, as an alert says it.
    message: str
    url: str
    title: str | None = None
    # The dotted path of the field that was read, with its value at the last check and now.
    field: str | None = None
    old: Any = None
    new: Any = None


@dataclass(frozen=True, kw_only=True)
class Check:
    # Counts up from 1 for each monitor.
    number: int
    status: CheckStatus
    checked_at: str
    duration_seconds: float
    credits: int
    # Where a page's redirects led.
    final_url: str | None = None
    # The baseline's SHA-256 before and after the check.
    hash_old: str | None = None
    hash_new: str | None = None
    diff: str | None = None
    # Each changed field's dotted path, with its `old` and `new` value.
    fields: dict[str, dict[str, Any]] | None = None
    added: list[PageChange] | None = None
    removed: list[PageChange] | None = None
    modified: list[PageChange] | None = None
    # How many of a site's pages were read.
    pages_read: int | None = None
    # A page's or resource's watched fields by dotted path, and those that are numbers, parsed.
    values: dict[str, Any] | None = None
    numbers: dict[str, float] | None = None
    matches: list[Match] | None = None
    # Whether the check called for a `changed` event. A change that met no condition did not.
    alerted: bool = False
    # The problem, if the status is `error`.
    error: dict[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class IgnoredLine:
    """A line whose edits were taken for noise."""

    text: str
    reason: NoiseReason
    # Put it in `watch_patterns` to have such edits count.
    pattern: str


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """What the next check will compare a page with."""

    url: str
    fetched_at: str | None
    # The lines that are watched.
    text: str
    # A product's price and availability, or the fields of `extract_schema` or of a resource.
    fields: dict[str, Any]
    ignored: list[IgnoredLine]


@dataclass(frozen=True, kw_only=True)
class MonitorReport:
    id: str
    url: str
    scope: MonitorScope
    status: MonitorStatus
    # Every option, with secrets hidden.
    config: dict[str, Any]
    # A check is under way.
    checking: bool
    check_count: int
    consecutive_failures: int
    last_hash: str | None
    last_status: CheckStatus | None
    # The latest check's problem, if it had one.
    last_error: dict[str, Any] | None
    last_check: str | None
    last_change: str | None
    next_check: str | None
    created_at: str
    name: str | None = None
    # Where its events go.
    channels: list[Channel] = field(default_factory=list)
    # With `keep_results`, the crawl of the latest good check.
    crawl_id: str | None = None


@dataclass(frozen=True)
class AlertTest:
    """How a test event fared on each of a monitor's channels."""

    deliveries: list[Delivery]
