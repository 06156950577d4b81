"""The request log, as the API reports it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class LoggedRequest:
    id: str
    started_at: str
    key_id: str | None
    method: str
    path: str
    route: str
    # The page that was asked for, or the first that failed, or the first of several.
    url: str | None
    status: int
    # The code of its first failure.
    code: str | None
    duration_ms: float
    credits: int


@dataclass(frozen=True, kw_only=True)
class LoggedHop:
    url: str
    status: int | None
    error: str | None
    duration_ms: float


@dataclass(frozen=True, kw_only=True)
class LoggedFailure:
    url: str | None
    code: str
    detail: str
    hint: str


@dataclass(frozen=True, kw_only=True)
class RequestTrace(LoggedRequest):
    address: str
    # Those that differ from their defaults.
    options: dict[str, Any]
    # The cause of its first failure.
    detail: str | None
    # The first hundred: a request for several pages may have one for each.
    failures: list[LoggedFailure] = field(default_factory=list)
    # The job or other object that the request made.
    location: str | None
    # How each of its pages was had.
    strategies: list[str]
    stages: list[str]
    # Milliseconds by stage; for several pages side by side, the longest.
    timings: dict[str, float]
    hops: list[LoggedHop]
    # How many times the target was asked, counting redirects and retries.
    attempts: int
