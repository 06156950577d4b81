"""Making, changing and deleting monitors."""

import time
from dataclasses import replace
from typing import Any

import orjson
from ulid import ULID

from api.services import services
from lacewing.cron import shortest_gap
from lacewing.options.monitors import MonitorOptions
from lacewing.options.schema import dump
from lacewing.problems import Code, Problem, invalid
from lacewing.urls import host_of
from worker.accounts import ledger
from worker.accounts.payer import Payer
from worker.alerts.recipients import check_recipients
from worker.backend import Backend
from worker.jobs.submit import Submitter, idempotency, reused_key
from worker.monitors import baselines, records
from worker.monitors.records import Monitor
from worker.scripts import Script
from worker.sessions import using
from worker.webhooks.addresses import check_webhook_url

_CREATE = Script("monitors/lua/create.lua")
_REVISE = Script("monitors/lua/revise.lua")
_ASK = Script("monitors/lua/ask.lua")
_DELETE = Script("monitors/lua/delete.lua")


def create(who: Submitter, options: MonitorOptions) -> Monitor:
    backend, settings = services().backend, services().settings
    _check_interval(options)
    check_recipients(options.email_to, services().email_settings)
    ledger.require(backend.redis, who.payer, who.payer.price_of(options))
    record = _record_of(backend, options) | who.record()
    answer = _CREATE(
        backend.redis,
        id=str(ULID()),
        record=record,
        most=settings.max_monitors,
        **idempotency(who, dump(options), "monitor-idempotency"),
    )
    if answer.get("refused") == "idempotency":
        raise reused_key()
    if "refused" in answer:
        raise Problem(
            Code.CONFLICT,
            f"This account has {settings.max_monitors:,} monitors, the most allowed.",
            hint="Delete some, or ask the operator to raise LACEWING_MAX_MONITORS.",
        )
    using.hold(backend.redis, who.account, options.session, answer["id"])
    return records.get(backend, who.account, answer["id"])


def revise(payer: Payer, monitor: Monitor, options: MonitorOptions) -> Monitor:
    backend = services().backend
    before = monitor.options
    if (options.interval_seconds, options.schedule) != (before.interval_seconds, before.schedule):
        _check_interval(options)
    if options.email_to != before.email_to:
        check_recipients(options.email_to, services().email_settings)
    record = _record_of(backend, options)
    if options.cron != before.cron:
        record["cron_due"] = options.run_after(time.time())
    if new_subject := options.subject != monitor.options.subject:
        payer.price_of(options)
        rights = replace(payer, route=monitor.payer.route, kind=monitor.payer.kind)
        record["payer"] = orjson.dumps(rights).decode()
    if not _REVISE(
        backend.redis,
        id=monitor.id,
        former_options=monitor.stored_options,
        record=record,
        new_subject=new_subject,
    ):
        detail = "Another request changed the monitor at the same moment."
        raise Problem(Code.CONFLICT, detail, hint="Send this one again.", retryable=True)
    if options.session != monitor.options.session:
        using.hold(backend.redis, monitor.account, monitor.options.session, monitor.id, False)
        using.hold(backend.redis, monitor.account, options.session, monitor.id)
    return records.get(backend, monitor.account, monitor.id)


def check_now(backend: Backend, monitor: Monitor) -> Monitor:
    _ASK(backend.redis, id=monitor.id)
    return records.get(backend, monitor.account, monitor.id)


def delete(backend: Backend, monitor: Monitor) -> None:
    _DELETE(backend.redis, id=monitor.id, account=monitor.account)
    using.hold(backend.redis, monitor.account, monitor.options.session, monitor.id, False)
    baselines.delete_all(backend.store, monitor.id)


def _check_interval(options: MonitorOptions) -> None:
    least = services().settings.monitor_min_interval
    cron = options.schedule
    if (shortest_gap(cron, time.time()) if cron else options.interval_seconds) < least:
        gap = "The time between the checks of `schedule`" if cron else "`interval_seconds`"
        raise invalid(
            f"{gap} must be at least {least:g} seconds on this server.",
            "Check less often, or ask the operator to lower LACEWING_MONITOR_MIN_INTERVAL.",
        )


def _record_of(backend: Backend, options: MonitorOptions) -> dict[str, Any]:
    """The options, and those of them that the scripts read."""
    for url in options.channel_urls.values():
        check_webhook_url(url, backend.job_settings)
    return {
        "options": orjson.dumps(dump(options)).decode(),
        "scope": options.scope,
        "host": host_of(options.url),
        "interval": options.interval_seconds,
        "paused": int(options.paused),
        "cron": options.cron,
        "keep_results": int(options.keep_results),
        "channels": " ".join(options.channels),
        "events": " ".join(options.webhook_events),
    }
