"""Firecrawl's routes for monitors, which call the views of `/v1/monitor`."""

from typing import Any

import orjson
from flask import Blueprint, Response, request, url_for

from api.access import caller, needs
from api.answers import numbers_in
from api.firecrawl import monitors
from api.firecrawl.answers import success
from api.firecrawl.fields import Fields
from api.inputs import sent_fields
from api.resources import monitors as views
from api.routing import noted
from api.services import services
from lacewing.firecrawl.checks import check_pages, check_report
from lacewing.problems import Code, Problem
from worker.monitors import records
from worker.monitors.records import Monitor

routes = Blueprint("monitors", __name__)

_LISTED = 25
_MOST_LISTED = 100


@routes.post("")
@needs("monitor")
def create() -> Response:
    sent = Fields(sent_fields())
    made = views.create(noted(monitors.monitor_request(sent)))
    return success(*sent.warnings(), data=_latest(orjson.loads(made.get_data())["id"]))


@routes.get("")
@needs("monitor")
def list_monitors() -> Response:
    start, stop = _window("offset")
    found = records.newest(services().backend, caller().account, stop, None)
    return success(data=[_report(monitor) for monitor in found[start:]])


@routes.get("/<monitor_id>")
@needs("monitor")
def report(monitor_id: str) -> Response:
    return success(data=_latest(monitor_id))


@routes.patch("/<monitor_id>")
@needs("monitor")
def update(monitor_id: str) -> Response:
    options, sent = views.own_monitor(monitor_id).options, Fields(sent_fields())
    views.update(noted(monitors.revised(sent, options, monitor_id)), monitor_id)
    return success(*sent.warnings(), data=_latest(monitor_id))


@routes.delete("/<monitor_id>")
@needs("monitor")
def delete(monitor_id: str) -> Response:
    views.delete(monitor_id)
    return success()


@routes.post("/<monitor_id>/run")
@needs("monitor")
def run(monitor_id: str) -> Response:
    before = views.report(monitor_id)
    views.check_now(monitor_id)
    # It follows a check that is under way.
    check = monitors.unfinished_check(before, before.check_count + before.checking + 1)
    return success(id=check["id"], data=check)


@routes.get("/<monitor_id>/checks")
@needs("monitor")
def list_checks(monitor_id: str) -> Response:
    history = records.checks(services().backend, views.own_monitor(monitor_id), None, None)
    reports = [check_report(monitor_id, check) for check in history]
    return success(data=_with_status(reports)[slice(*_window("offset"))])


# Not counted against the rate: the SDKs take a refused later page for the end of the results.
@routes.get("/<monitor_id>/checks/<check_id>")
@needs("monitor", counted=False)
def check_detail(monitor_id: str, check_id: str) -> Response:
    monitor = views.own_monitor(monitor_id)
    is_number = check_id.isdecimal() and len(check_id) < 16
    check = records.check(services().backend, monitor, int(check_id)) if is_number else None
    if not check:
        return success(data=_coming(monitor, check_id) | {"pages": []})
    pages, (start, stop) = (
        _with_status(check_pages(monitor_id, monitor.url, check)),
        _window("skip"),
    )
    query: dict[str, Any] = {
        "status": request.args.get("status"),
        "limit": stop - start,
        "skip": stop,
    }
    more = url_for(
        ".check_detail", monitor_id=monitor_id, check_id=check_id, _external=True, **query
    )
    more_pages = {"next": more if stop < len(pages) else None}
    data = check_report(monitor_id, check) | {"pages": pages[start:stop]} | more_pages
    return success(data=data, **more_pages)


def _coming(monitor: Monitor, check_id: str) -> dict[str, Any]:
    if check_id not in (str(monitor.checks + 1), str(monitor.checks + 2)):
        hint = "List the monitor's checks. Only the latest are kept."
        raise Problem(Code.NOT_FOUND, f"There is no check {check_id[:40]!r}.", hint=hint)
    return monitors.unfinished_check(views.report(monitor.id), int(check_id))


def _latest(monitor_id: str) -> dict[str, Any]:
    return _report(records.get(services().backend, caller().account, monitor_id))


def _report(monitor: Monitor) -> dict[str, Any]:
    backend = services().backend
    last_check = records.check(backend, monitor, monitor.checks)
    return monitors.monitor_report(records.report(backend, monitor), monitor.options, last_check)


def _with_status(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [item for item in items if request.args.get("status") in (None, "", item["status"])]


def _window(offset: str) -> tuple[int, int]:
    (start,), (limit,) = (numbers_in(request.args.get(name), 1) for name in (offset, "limit"))
    return start, start + min(limit or _LISTED, _MOST_LISTED)
