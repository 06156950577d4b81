"""A crawl, batch or run, as the API reports it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

JobKind = Literal["crawl", "batch", "run"]
Channel = Literal["webhook", "slack", "discord", "ntfy", "email"]
JobStatus = Literal["queued", "running", "completed", "partial", "failed", "cancelled", "timeout"]
OPEN_STATUSES = ("queued", "running")


class Kind(StrEnum):
    """A job's kind on the server. `JobKind` is the same on the wire and in the client."""

    CRAWL = "crawl"
    BATCH = "batch"
    RUN = "run"


@dataclass(frozen=True, kw_only=True)
class JobReport:
    id: str
    kind: JobKind
    url: str | None
    status: JobStatus
    # A batch's URLs. For a crawl, its lines; while it runs, those that it expects so far.
    total: int
    completed: int
    failed: int
    # Found, but not reached.
    remaining: int
    skipped: dict[str, int]
    changes: dict[str, int]
    stop_reason: str | None
    # The problem that ended the job, if one did.
    error: dict[str, Any] | None
    warnings: list[str]
    credits: int
    created_at: str
    started_at: str | None
    finished_at: str | None
    expires_at: str | None
    options: dict[str, Any]
    # The first hundred of each; null in a list of jobs.
    pages: list[dict[str, Any]] | None = None
    failed_urls: list[dict[str, Any]] | None = None


@dataclass(frozen=True)
class Task:
    index: int
    url: str
    state: Literal["queued", "running", "completed", "failed", "cancelled"]


@dataclass(frozen=True)
class Skipped:
    url: str
    reason: str
    detail: str
    kind: str
    citation: dict[str, Any] | None


@dataclass(frozen=True)
class Delivery:
    """One attempt to deliver a webhook or an alert."""

    event_id: str
    event: str
    attempt: int
    sent_at: str
    duration_ms: int
    delivered: bool
    status: int | None
    error: str | None
    will_retry: bool
    channel: Channel = "webhook"
