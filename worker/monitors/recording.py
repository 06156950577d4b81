"""The end of a check: its entry in the history, and the events that it calls for."""

import time
from typing import Any

import orjson

from lacewing.firecrawl.checks import check_events
from lacewing.monitor import Check, CheckStatus
from lacewing.problems import Problem
from lacewing.times import iso_time
from worker.accounts import ledger
from worker.alerts.message import alert_of
from worker.backend import Backend
from worker.jobs import records as jobs
from worker.monitors import baselines, records
from worker.monitors.conditions import Verdict
from worker.monitors.records import HISTORY_BYTES, HISTORY_LENGTH, Finding, Monitor
from worker.scripts import Script
from worker.webhooks.outbox import Webhook

# Kept results outlast the next check by this much, so that an export under way can finish.
_RESULTS_GRACE_SECONDS = 900
_MAX_MATCHES = 200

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
        events=_events(monitor, check, outcome, record),
        history_length=HISTORY_LENGTH,
        history_bytes=HISTORY_BYTES,
        cron=monitor.options.cron,
        due=monitor.options.run_after(monitor.began or time.time()),
        replaced_crawl_ended=(
            time.time() - backend.settings.retention + _RESULTS_GRACE_SECONDS
            if monitor.options.keep_results
            else 0
        ),
        readings=isinstance(outcome, Finding) and outcome.verdict.stored_readings,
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
        pages_read=outcome.pages_read,
        hash_new=outcome.hash,
        warnings=outcome.warnings + outcome.verdict.warnings,
        values=outcome.verdict.values or None,
        numbers=outcome.verdict.numbers or None,
        matches=outcome.verdict.matches[:_MAX_MATCHES] or None,
        alerted=outcome.verdict.alerts,
        **outcome.changes,
        **common,
    )


def _record(monitor: Monitor, check: Check, outcome: Finding | Problem) -> dict[str, Any]:
    # A condition that cannot be read would never alert, so it counts towards an `error` event too.
    problem = outcome if isinstance(outcome, Problem) else outcome.verdict.problem
    failures = monitor.failures + 1 if problem else 0
    in_error = bool(problem) and (monitor.in_error or failures >= monitor.options.error_after)
    record = {
        "checks": check.number,
        "last_check": check.checked_at,
        "last_status": check.status,
        "last_error": orjson.dumps(problem and problem.to_dict(monitor.request_context)).decode(),
        "failures": failures,
        "in_error": int(in_error),
    }
    if isinstance(outcome, Problem):
        return record
    if outcome.changes:
        record["last_change"] = check.checked_at
    return record | {"hash": outcome.hash, "baseline": orjson.dumps(outcome.baseline).decode()}


def _events(
    monitor: Monitor, check: Check, outcome: Finding | Problem, record: dict[str, Any]
) -> list[dict[str, str]]:
    """Each as a webhook has it, and as people read it."""
    events: dict[str, dict[str, Any]] = {}
    if record["in_error"] and not monitor.in_error:
        error = orjson.loads(record["last_error"])
        events["error"] = {"error": error, "failures": record["failures"]}
    if monitor.in_error and not record["in_error"]:
        events["recovered"] = {"failures": monitor.failures}
    verdict = outcome.verdict if isinstance(outcome, Finding) else Verdict()
    if isinstance(outcome, Finding) and verdict.alerts:
        events["changed"] = {
            "changed": bool(outcome.changes),
            "hash_old": check.hash_old,
            "hash_new": check.hash_new,
            "changed_at": check.checked_at,
            **outcome.changes,
        }
        if check.final_url:
            events["changed"]["final_url"] = check.final_url
        if check.matches:
            events["changed"] |= {"matches": check.matches, "match_count": len(verdict.matches)}
    items = []
    for name, details in events.items():
        body = event_body(monitor, name, check.number, check.checked_at) | details
        # Whatever the channels are here: a PATCH during the check may have added one.
        items.append({"name": name, "alert": orjson.dumps(alert_of(body, verdict)).decode()})
        if not monitor.options.firecrawl_events:
            items[-1]["body"] = orjson.dumps(body).decode()
    if wanted := monitor.options.firecrawl_events:
        theirs = check_events(monitor.id, monitor.url, orjson.loads(orjson.dumps(check)), wanted)
        # With no name, `webhook_events` does not hold them back.
        items += [{"name": "", "body": orjson.dumps(body).decode()} for body in theirs]
    return items


def event_body(monitor: Monitor, event: str, check: int, checked_at: str) -> dict[str, Any]:
    """What every event has."""
    return {
        "event_id": f"{monitor.id}-{check}-{event}",
        "event": event,
        "monitor_id": monitor.id,
        "name": monitor.options.name,
        "url": monitor.url,
        "scope": monitor.options.scope,
        "check": check,
        "checked_at": checked_at,
    }


def monitor_webhook(backend: Backend, monitor_id: str, item: str) -> Webhook | None:
    """A monitor's outbox holds each whole event, which may outlive the history."""
    monitor = records.find(backend, monitor_id)
    if not monitor or not monitor.options.webhook_url:
        return None
    options, body = monitor.options, orjson.loads(item)
    if options.webhook_metadata:
        body["metadata"] = options.webhook_metadata
    return Webhook(
        monitor.options.webhook_url, options.webhook_secret, body, options.webhook_headers
    )
