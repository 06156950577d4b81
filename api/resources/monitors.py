"""Make, list, change and delete monitors, and read their history."""

from dataclasses import dataclass

import orjson
from flask import Response, g, url_for

from api import monitor_editing
from api.access import IDEMPOTENCY_HEADER, caller, require, submitter
from api.answers import Listing, Paging, id_in, json_response, numbers_in, page_of
from api.job_results import deliveries_of
from api.routing import Routes
from api.services import services
from lacewing.decoding import build
from lacewing.job import Delivery
from lacewing.monitor import AlertTest, Baseline, Check, CheckStatus, MonitorReport
from lacewing.options.declare import Options, option
from lacewing.options.monitors import MonitorOptions, MonitorUpdate
from lacewing.problems import Code, Problem, invalid
from lacewing.urls import clean_url
from worker.calls.call import Call
from worker.monitors import records
from worker.monitors.records import Monitor
from worker.monitors.watched import baseline_of
from worker.sessions import using

monitors = Routes(
    "monitor", "/v1/monitor", "Watch a page, a site or a resource for changes.", "monitor"
)


@dataclass(frozen=True, kw_only=True)
class PageChoice(Options):
    url: str | None = option(None, "For a site, the page. Its first by default.", clean=clean_url)


@dataclass(frozen=True, kw_only=True)
class CheckPaging(Paging):
    status: CheckStatus | None = option(None, "Only the checks with this status.")


@monitors.serve(
    "POST",
    "",
    statuses=[201],
    headers={IDEMPOTENCY_HEADER: "The same request with this key gives the first monitor again."},
    gives=[MonitorReport],
)
def create(options: MonitorOptions) -> Response:
    """Start watching. The first check, made at once, takes the baseline."""
    _check_subject(options)
    monitor = monitor_editing.create(submitter(), options)
    response = json_response(_report(monitor), 201)
    response.location = url_for("monitor.get_report", monitor_id=monitor.id)
    return response


@monitors.serve("GET", "")
def list_monitors(paging: Paging) -> Listing[MonitorReport]:
    """This account's monitors, newest first."""
    after = id_in(paging.cursor)
    found = records.newest(services().backend, caller().account, paging.limit + 1, after)
    return page_of(((monitor.id, _report(monitor)) for monitor in found), paging)


@monitors.serve("GET", "/<monitor_id>")
def report(monitor_id: str) -> MonitorReport:
    """A monitor's options and state."""
    return _report(own_monitor(monitor_id))


@monitors.serve(
    "PATCH",
    "/<monitor_id>",
    takes=MonitorUpdate,
    revises=lambda monitor_id: own_monitor(monitor_id).options,
)
def update(options: MonitorOptions, monitor_id: str) -> MonitorReport:
    """Change or pause a monitor. A change to what it reads takes a new baseline, quietly."""
    monitor = _editable(monitor_id)
    if options.subject != monitor.options.subject:
        _check_subject(options)
    return _report(monitor_editing.revise(caller().payer, monitor, options))


@monitors.serve("DELETE", "/<monitor_id>")
def delete(monitor_id: str) -> MonitorReport:
    """Delete a monitor, with its baseline, its history and its unsent events."""
    monitor = _editable(monitor_id)
    last_report = _report(monitor)
    monitor_editing.delete(services().backend, monitor)
    return last_report


@monitors.serve("POST", "/<monitor_id>/check", statuses=[202])
def check_now(monitor_id: str) -> MonitorReport:
    """Check now, even if paused. If a check is under way, this one follows it."""
    return _report(monitor_editing.check_now(services().backend, _editable(monitor_id)))


@monitors.serve("POST", "/<monitor_id>/test")
def send_test(monitor_id: str) -> AlertTest:
    """Send a test to each of a monitor's channels, once, and say how each fared. It is free."""
    monitor = _editable(monitor_id)
    if not monitor.options.channels:
        raise invalid(
            "This monitor has nowhere to send an alert.",
            "Give it `slack_url`, `discord_url`, `ntfy_url`, `email_to` or `webhook_url`.",
        )
    call = Call(
        function="worker.alerts.trial.send_test",
        arguments={"monitor_id": monitor.id},
        timeout=30,
        price=0,
    )
    return build(AlertTest, orjson.loads(services().calls.run(caller(), call).json))


@monitors.serve("GET", "/<monitor_id>/checks")
def list_checks(paging: CheckPaging, monitor_id: str) -> Listing[Check]:
    """The latest checks and the latest changes, newest first."""
    (before,) = numbers_in(paging.cursor, 1)
    history = records.checks(services().backend, own_monitor(monitor_id), paging.status, before)
    return page_of(((str(check["number"]), check) for check in history), paging)


@monitors.serve("GET", "/<monitor_id>/baseline")
def get_baseline(choice: PageChoice, monitor_id: str) -> Baseline:
    """The text that a monitor watches on a page, and what it has learnt to ignore there."""
    return baseline_of(services().backend, own_monitor(monitor_id), choice.url)


@monitors.serve("GET", "/<monitor_id>/deliveries")
def list_deliveries(paging: Paging, monitor_id: str) -> Listing[Delivery]:
    """The attempts to deliver a monitor's webhooks and alerts, oldest first."""
    return deliveries_of(records.outboxes(own_monitor(monitor_id)), paging)


def own_monitor(monitor_id: str) -> Monitor:
    """Read once for a request, so that a PATCH replaces the very options that it revised."""
    if "monitor" not in g:
        g.monitor = records.get(services().backend, caller().account, monitor_id)
    monitor: Monitor = g.monitor
    return monitor


def _editable(monitor_id: str) -> Monitor:
    monitor = own_monitor(monitor_id)
    if caller().payer.kind == "test" and monitor.payer.kind == "live":
        raise Problem(
            Code.INSUFFICIENT_SCOPE,
            "This monitor spends live credits, so a test key may only read it.",
            hint="Use a live key.",
        )
    return monitor


def _report(monitor: Monitor) -> MonitorReport:
    return records.report(services().backend, monitor)


def _check_subject(options: MonitorOptions) -> None:
    """Refuse now what every check would fail on."""
    if options.session:
        using.snapshot(services().backend.redis, caller().account, options.session)
    if options.scope == "resource":
        site = services().extractions.check(options.for_resource())
        if site.needs_browser:
            require("browser")
