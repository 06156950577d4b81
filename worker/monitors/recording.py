"""The end of a check: its entry in the history, and the events that it calls for."""

import time
from typing import Any

import orjson

from lacewing.monitor import Check, CheckStatus
from lacewing.problems import Problem
from lacewing.times import iso_time
from worker.accounts import ledger
from worker.backend import Backend
from worker.jobs import records as jobs
from worker.monitors import baselines, records
from worker.monitors.records import Finding, Monitor
from worker.scripts import Script
from worker.webhooks.outbox import Webhook

# Each holds for the checks that found a change, and again for the others. So a quiet week does
# not push the last change out of the history.
HISTORY_LENGTH = 100
HISTORY_BYTES = 2_000_000

_RECORD = Script("monitors/lua/record.lua")


def record_check(backend: Backend, monitor: Monitor, outcome: Finding | Problem) -> None:
    """Has no effect if the lease was lost, or the monitor changed or deleted meanwhile."""
    check = _check(monitor, outcome, _credits(backend, monitor, outcome))
    record = _record(monitor, check, outcome)
    verdict = _RECORD(
        backend.redis,
        id=monitor.id,
        lease=monitor.lease,
        payer=monitor.payer,
        # A crawl has paid page by page.
        charge=0 if monitor.options.scope == "site" else check.credits,
        number=check.number,
        check=orjson.dumps(check).decode(),
        changed=check.status == "changed",
        record=record,
        events=_events(monitor, check, outcome, in_error=bool(record["in_error"])),
        history_length=HISTORY_LENGTH,
        history_bytes=HISTORY_BYTES,
    )
    path = outcome.baseline.get("snapshot") if isinstance(outcome, Finding) else None
    if path and path != monitor.baseline.get("snapshot"):
        if verdict == "recorded":
            baselines.delete_older(backend.store, monitor.id, path)
        else:
            backend.store.delete(path)
    if verdict == "unpaid":
        record_check(backend, monitor, ledger.out_of_credits(monitor.payer, check.credits))


def _credits(backend: Backend, monitor: Monitor, outcome: Finding | Problem) -> int:
    """A crawl pays for the pages that it read, even if the check as a whole fails."""
    if isinstance(outcome, Finding):
        return outcome.credits
    crawl = jobs.find(backend, monitor.crawl)
    return crawl.tally.credits if crawl else 0


def _check(monitor: Monitor, outcome: Finding | Problem, credits: int) -> Check:
    ended = time.time()
    common: dict[str, Any] = {
        "number": monitor.checks + 1,
        "checked_at": iso_time(ended),
        "duration_seconds": round(max(0, ended - (monitor.began or ended)), 3),
        "credits": credits,
        "hash_old": monitor.hash,
    }
    if isinstance(outcome, Problem):
        return Check(status="error", error=outcome.to_dict(monitor.request_context), **common)
    status: CheckStatus = "changed" if outcome.changes else "unchanged"
    return Check(
        status=status if monitor.hash else "baseline",
        final_url=outcome.final_url,
        hash_new=outcome.hash,
        warnings=outcome.warnings,
        **outcome.changes,
        **common,
    )


def _record(monitor: Monitor, check: Check, outcome: Finding | Problem) -> dict[str, Any]:
    record = {
        "checks": check.number,
        "last_check": check.checked_at,
        "last_status": check.status,
        "last_error": orjson.dumps(check.error).decode(),
    }
    if isinstance(outcome, Problem):
        failures = monitor.failures + 1
        in_error = monitor.in_error or failures >= monitor.options.error_after
        return record | {"failures": failures, "in_error": int(in_error)}
    if outcome.changes:
        record["last_change"] = check.checked_at
    baseline = orjson.dumps(outcome.baseline).decode()
    return record | {"failures": 0, "in_error": 0, "hash": outcome.hash, "baseline": baseline}


def _events(
    monitor: Monitor, check: Check, outcome: Finding | Problem, *, in_error: bool
) -> list[dict[str, str]]:
    events: dict[str, dict[str, Any]] = {}
    failures, was_in_error = monitor.failures, monitor.in_error
    if in_error and not was_in_error:
        events["error"] = {"error": check.error, "failures": failures + 1}
    if was_in_error and not in_error:
        events["recovered"] = {"failures": failures}
    if isinstance(outcome, Finding) and outcome.changes:
        events["changed"] = {
            "changed": True,
            "hash_old": check.hash_old,
            "hash_new": check.hash_new,
            "changed_at": check.checked_at,
            **outcome.changes,
        }
        if check.final_url:
            events["changed"]["final_url"] = check.final_url
    return [{"name": name, "body": _body(monitor, check, name, events[name])} for name in events]


def _body(monitor: Monitor, check: Check, event: str, details: dict[str, Any]) -> str:
    body = {
        "event_id": f"{monitor.id}-{check.number}-{event}",
        "event": event,
        "monitor_id": monitor.id,
        "url": monitor.url,
        "scope": monitor.options.scope,
        "check": check.number,
        "checked_at": check.checked_at,
    }
    return orjson.dumps(body | details).decode()


def monitor_webhook(backend: Backend, monitor_id: str, item: str) -> Webhook | None:
    """A monitor's outbox holds each whole event, which may outlive the history."""
    monitor = records.find(backend, monitor_id)
    if not monitor or not monitor.options.webhook_url:
        return None
    return Webhook(monitor.options.webhook_url, monitor.options.webhook_secret, orjson.loads(item))
