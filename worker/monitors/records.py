"""Monitors, their findings and their history. lua/monitor.lua lists their keys."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import orjson

from lacewing.monitor import CheckStatus, MonitorReport, MonitorStatus
from lacewing.options.monitors import MonitorOptions
from lacewing.options.schema import describe, load
from lacewing.problems import Code, Problem, RequestContext
from lacewing.times import iso_time
from lacewing.urls import without_credentials
from worker.accounts.payer import Payer
from worker.backend import Backend, newest_ids, read_hash
from worker.monitors.conditions import Observed, Readings, Verdict

# Each holds for the checks that found a change, and again for the others. So a quiet week does
# not push the last change out of the history.
HISTORY_LENGTH = 100
HISTORY_BYTES = 2_000_000

_DUE = "lw:monitors:due"


def monitor_key(monitor_id: str) -> str:
    return f"lw:monitor:{monitor_id}"


@dataclass(frozen=True, kw_only=True)
class Monitor:
    """A monitor's record, as it stood when it was read."""

    id: str
    account: str
    # The key that made it, if that is known.
    key_id: str
    payer: Payer
    request_context: RequestContext
    stored_options: str
    created: float
    checks: int
    # How many checks in a row have failed, and whether that was reported as an error.
    failures: int
    in_error: bool
    last_status: CheckStatus | None
    last_error: dict[str, Any] | None
    last_check: str | None
    last_change: str | None
    # What the last good check left for the next. Empty before the first.
    hash: str | None
    baseline: dict[str, Any]
    baseline_crawl: str | None
    # When the latest check began, and whether a user has asked for another since.
    began: float | None
    is_asked: bool
    # The check under way has a lease, a crawl or both. Otherwise they are empty.
    lease: str
    crawl: str
    # How many workers died during that check, and whether the options have changed under it.
    crashes: int
    is_outdated: bool

    @cached_property
    def options(self) -> MonitorOptions:
        """With their secrets."""
        return load(MonitorOptions, orjson.loads(self.stored_options))

    @property
    def url(self) -> str:
        return without_credentials(self.options.url)

    @property
    def is_checking(self) -> bool:
        return bool(self.lease or self.crawl)


def find(backend: Backend, monitor_id: str) -> Monitor | None:
    if not (stored := monitor_id.isalnum() and read_hash(backend.redis, monitor_key(monitor_id))):
        return None
    return Monitor(
        id=monitor_id,
        account=stored["account"],
        key_id=stored.get("key_id", ""),
        payer=Payer(**orjson.loads(stored["payer"])),
        request_context=RequestContext(**orjson.loads(stored["occasion"])),
        stored_options=stored["options"],
        created=float(stored["created"]),
        checks=int(stored.get("checks", 0)),
        failures=int(stored.get("failures", 0)),
        in_error=stored.get("in_error") == "1",
        last_status=cast(CheckStatus | None, stored.get("last_status")),
        last_error=orjson.loads(stored.get("last_error", "null")),
        last_check=stored.get("last_check"),
        last_change=stored.get("last_change"),
        hash=stored.get("hash"),
        baseline=orjson.loads(stored.get("baseline", "{}")),
        baseline_crawl=stored.get("baseline_crawl"),
        began=float(stored.get("began", 0)) or None,
        is_asked="asked" in stored,
        lease=stored.get("lease", ""),
        crawl=stored.get("crawl", ""),
        crashes=int(stored.get("strikes", 0)),
        is_outdated="outdated" in stored,
    )


def get(backend: Backend, account: str, monitor_id: str) -> Monitor:
    monitor = find(backend, monitor_id)
    if not monitor or monitor.account != account:
        raise Problem(
            Code.NOT_FOUND,
            f"There is no monitor {monitor_id[:40]!r}.",
            hint="Check the id and the key.",
        )
    return monitor


def newest(backend: Backend, account: str, limit: int, before: str | None) -> list[Monitor]:
    ids = newest_ids(backend.redis, f"lw:account:{account}:monitor", limit, before)
    return [monitor for monitor_id in ids if (monitor := find(backend, monitor_id))]


def checks(
    backend: Backend, monitor: Monitor, status: CheckStatus | None, before: int | None
) -> list[dict[str, Any]]:
    """The history, newest first, from the check older than the number `before`."""
    start = f"({before}" if before else "+inf"
    with backend.redis.pipeline() as pipeline:
        for part in ("checks", "changes"):
            pipeline.zrevrangebyscore(f"{monitor_key(monitor.id)}:{part}", start, 0)
        history = [orjson.loads(check) for part in pipeline.execute() for check in part]
    for check in history:
        check.setdefault("alerted", check["status"] == "changed")  # Format 1 had no conditions.
    wanted = [check for check in history if status in (None, check["status"])]
    return sorted(wanted, key=lambda check: check["number"], reverse=True)


def readings(backend: Backend, monitor: Monitor) -> Readings:
    stored: Readings = orjson.loads(
        backend.redis.get(f"{monitor_key(monitor.id)}:readings") or "{}"
    )
    return stored


def outboxes(monitor: Monitor) -> list[str]:
    """Their owners, as `outbox_of` in lua/monitor.lua names them."""
    alerts = (channel for channel in monitor.options.channels if channel != "webhook")
    return [f"monitor:{monitor.id}", *(f"alert:{monitor.id}:{channel}" for channel in alerts)]


def check(backend: Backend, monitor: Monitor, number: int) -> dict[str, Any] | None:
    """One check of the history."""
    with backend.redis.pipeline() as pipeline:
        for part in ("checks", "changes"):
            pipeline.zrangebyscore(f"{monitor_key(monitor.id)}:{part}", number, number)
        return next((orjson.loads(found[0]) for found in pipeline.execute() if found), None)


def report(backend: Backend, monitor: Monitor) -> MonitorReport:
    return MonitorReport(
        id=monitor.id,
        url=monitor.url,
        scope=monitor.options.scope,
        status=_status(monitor),
        config=describe(monitor.options),
        checking=monitor.is_checking,
        check_count=monitor.checks,
        consecutive_failures=monitor.failures,
        last_hash=monitor.hash,
        last_status=monitor.last_status,
        last_error=monitor.last_error,
        last_check=monitor.last_check,
        last_change=monitor.last_change,
        next_check=_next_check(backend, monitor),
        created_at=iso_time(monitor.created),
        name=monitor.options.name,
        channels=monitor.options.channels,
        crawl_id=monitor.baseline_crawl if monitor.options.keep_results else None,
    )


def _status(monitor: Monitor) -> MonitorStatus:
    if monitor.options.paused:
        return "paused"
    # With no baseline it watches nothing, so one failure is enough.
    is_failing = monitor.in_error or (monitor.failures and not monitor.hash)
    return "failing" if is_failing else "active"


def _next_check(backend: Backend, monitor: Monitor) -> str | None:
    if not monitor.is_checking:
        due = backend.redis.zscore(_DUE, monitor.id)
        return iso_time(due) if due else None
    # During a check, the schedule only holds when to look at it again.
    if monitor.is_asked or not monitor.began:
        return iso_time()
    options = monitor.options
    return None if options.paused else iso_time(options.run_after(monitor.began))


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What a check that succeeded hands in."""

    hash: str
    # What the next check is given. A path under "snapshot" names a blob in the store.
    baseline: dict[str, Any]
    # The members of `Check` that say what changed. Empty if nothing did.
    changes: dict[str, Any] = field(default_factory=dict)
    credits: int
    final_url: str | None = None
    pages_read: int | None = None
    warnings: list[str] = field(default_factory=list)
    # What the conditions read. A site's pages are loaded only if there are conditions.
    pages: Callable[[], Iterable[Observed]] = tuple
    # What they made of it.
    verdict: Verdict = field(default_factory=Verdict)
