"""Firecrawl's monitors as ours, and ours as its."""

import time
from typing import Any

from api.firecrawl.fields import Fields, unsupported
from api.firecrawl.page_options import nested_page_options
from api.firecrawl.requests import crawl_scope
from api.firecrawl.schedules import schedule_options, schedule_report
from lacewing.decoding import without_nulls
from lacewing.firecrawl.checks import summary
from lacewing.monitor import MonitorReport, MonitorScope
from lacewing.options.jobs import Pace
from lacewing.options.monitors import MonitorOptions
from lacewing.options.schema import revise
from lacewing.problems import invalid
from lacewing.times import iso_time
from lacewing.urls import without_credentials
from worker.monitors.records import HISTORY_LENGTH

_ALL_EVENTS = ["monitor.page", "monitor.check.completed"]
_WEBHOOK = {
    "webhook_url": "url",
    "webhook_headers": "headers",
    "webhook_metadata": "metadata",
    "firecrawl_events": "events",
}
_CONDITIONS = (
    "no model judges a change; /v1/monitor has conditions such as `below` and `text_appears`"
)


def monitor_request(sent: Fields) -> MonitorOptions:
    given = _given(sent)
    if "url" not in given:
        raise invalid("`targets` is empty.", 'Give one, such as {"type": "scrape", "urls": [URL]}.')
    return sent.load(MonitorOptions, given)


def revised(sent: Fields, options: MonitorOptions, monitor_id: str) -> MonitorOptions:
    # A report leaves out a target's options, so sending its target back must not drop them.
    if sent.peek("targets") == [_target_report(monitor_id, options.scope, options.url)]:
        sent.take("targets", list)
    given = _given(sent)
    # Any other target replaces it as a whole.
    former = [*options.subject, *Pace.declarations()] if "url" in given else []
    return revise(options, dict.fromkeys(former) | given)


def _given(sent: Fields) -> dict[str, Any]:
    if sent.take("judgeEnabled", bool) is False:
        sent.take("goal", str)
    sent.refuse("goal", _CONDITIONS)
    if sent.take("retentionDays", int):
        sent.notes.warnings.append(
            f"`retentionDays` is not applied: the last {HISTORY_LENGTH} changes are kept, and as"
            " many other checks."
        )
    given = sent.renamed(name="name") | _target(sent)
    if status := sent.take("status", str):
        if status not in ("active", "paused"):
            raise invalid("`status` must be active or paused.")
        given["paused"] = status == "paused"
    if schedule := sent.inner("schedule"):
        given |= schedule_options(schedule)
    if webhook := sent.inner("webhook", short_for="url"):
        given |= dict.fromkeys(_WEBHOOK) | {"firecrawl_events": _ALL_EVENTS}
        given |= webhook.renamed(**_WEBHOOK)
    notification = sent.inner("notification")
    if email := notification and notification.inner("email", short_for="recipients"):
        given["email_to"] = _recipients(email)
    return given


def _recipients(email: Fields) -> Any:
    # An alert always shows the change.
    email.take("includeDiffs", bool)
    recipients = email.renamed(email_to="recipients").get("email_to")
    if not email.take("enabled", bool, True):
        return None
    if not recipients:
        raise invalid("An email has no `recipients`.", "Name them: there is no team to default to.")
    return recipients


def _target(sent: Fields) -> dict[str, Any]:
    if not (targets := sent.typed("targets")):
        return {}
    kind, target = targets[0]
    if kind not in ("scrape", "crawl"):
        raise unsupported(f"The target `{kind}`", "the targets are `scrape` and `crawl`")
    urls = target.take("urls", list, []) + list(target.renamed(url="url").values())
    if len(targets) > 1 or len(urls) != 1:
        raise invalid(
            "A monitor takes one target with one URL.",
            "Make a monitor for each page, or watch a part of a site with a `crawl` target.",
        )
    target.take("id", str)
    given = nested_page_options(target) | {"url": urls[0]}
    if "json" in given["formats"]:
        raise unsupported("`json` in a monitor", "/v1/monitor compares `extract_schema`'s fields")
    # A check always fetches, and lists no links.
    for name in ("max_age", "store_in_cache", "include_links"):
        given.pop(name, None)
    if given["formats"] == ["product"]:
        given["formats"] = ["markdown", "product"]
    if kind == "scrape":
        return given
    crawling = target.inner("crawlOptions") or Fields({})
    pace = crawling.renamed(delay="delay", max_concurrency="maxConcurrency")
    return crawl_scope(crawling, urls[0]) | pace | given | {"scope": "site"}


def _target_report(monitor_id: str, scope: MonitorScope, url: str) -> dict[str, Any]:
    url = without_credentials(url)
    place = {"type": "crawl", "url": url} if scope == "site" else {"type": "scrape", "urls": [url]}
    return {"id": monitor_id} | place


def monitor_report(
    report: MonitorReport, options: MonitorOptions, last_check: dict[str, Any] | None
) -> dict[str, Any]:
    """From `report.config`, in which secrets are hidden."""
    config = report.config
    webhook = {theirs: config[ours] for ours, theirs in _WEBHOOK.items()}
    email = {"enabled": bool(options.email_to), "recipients": config["email_to"]}
    following = options.run_after(time.time())
    days_between = (options.run_after(following) - following) / 86_400
    return without_nulls(
        id=report.id,
        name=options.name or report.url,
        status="paused" if options.paused else "active",
        schedule=schedule_report(options),
        nextRunAt=report.next_check,
        lastRunAt=report.last_check,
        currentCheckId=str(report.check_count + 1) if report.checking else None,
        targets=[_target_report(report.id, report.scope, report.url)],
        webhook=webhook if options.webhook_url else None,
        notification={"email": email | {"includeDiffs": True}},
        retentionDays=max(1, int(HISTORY_LENGTH * days_between)),
        lastCheckSummary=last_check and summary(last_check),
        createdAt=report.created_at,
        # The time of an edit is not kept.
        updatedAt=report.last_check or report.created_at,
    )


def unfinished_check(report: MonitorReport, number: int) -> dict[str, Any]:
    is_running = report.checking and number == report.check_count + 1
    return {
        "id": str(number),
        "monitorId": report.id,
        "status": "running" if is_running else "queued",
        "trigger": "manual",
        "billingStatus": "not_applicable",
        "summary": summary(None),
        "createdAt": iso_time(),
        "updatedAt": iso_time(),
    }
