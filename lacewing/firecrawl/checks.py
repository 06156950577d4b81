"""A monitor's check, as Firecrawl reports it and tells of it."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from typing import Any

from lacewing.decoding import without_nulls
from lacewing.firecrawl.diffs import field_diff, text_diff
from lacewing.firecrawl.documents import error_text
from lacewing.problems import Problem

Body = Mapping[str, Any]

_OF_A_PAGE = {"baseline": "new", "unchanged": "same", "changed": "changed", "error": "error"}
_OF_A_SITE = {"added": "new", "modified": "changed", "removed": "removed"}


def check_report(monitor_id: str, check: Body) -> dict[str, Any]:
    return without_nulls(
        id=str(check["number"]),
        monitorId=monitor_id,
        status="failed" if check["error"] else "completed",
        # Which it was is not kept.
        trigger="scheduled",
        finishedAt=check["checked_at"],
        actualCredits=check["credits"],
        billingStatus="confirmed" if check["credits"] else "not_applicable",
        summary=summary(check),
        error=_error(check),
        warning=" ".join(check["warnings"]) or None,
        createdAt=check["checked_at"],
        updatedAt=check["checked_at"],
    )


def summary(check: Body | None) -> dict[str, int]:
    counts: Counter[str] = Counter()
    if check and check.get("pages_read") is not None:
        counts.update({theirs: len(check[ours] or ()) for ours, theirs in _OF_A_SITE.items()})
        unlisted = max(0, check["pages_read"] - counts["new"] - counts["changed"])
        counts["new" if check["status"] == "baseline" else "same"] += unlisted
    elif check:
        counts.update(status for status, _ in _outcomes(check))
    statuses = ("same", "changed", "new", "removed", "error")
    return {"totalPages": counts.total()} | {status: counts[status] for status in statuses}


def check_pages(monitor_id: str, url: str, check: Body) -> list[dict[str, Any]]:
    """Of a site, only the pages that were added, changed or removed."""
    return [
        without_nulls(
            id=f"{check['number']}-{position}",
            targetId=monitor_id,
            url=page.get("url", url),
            status=status,
            error=_error(check),
            diff=_diff(page),
            createdAt=check["checked_at"],
        )
        for position, (status, page) in enumerate(_outcomes(check))
    ]


def check_events(
    monitor_id: str, url: str, check: Body, wanted: Container[str]
) -> Iterator[dict[str, Any]]:
    """The bodies of the webhooks."""
    report = check_report(monitor_id, check)
    events = [("monitor.page", page) for page in check_pages(monitor_id, url, check)]
    events.append(("monitor.check.completed", {key: report[key] for key in ("status", "summary")}))
    for position, (kind, details) in enumerate(events):
        event_id = f"{monitor_id}-{report['id']}-{position}"
        if kind in wanted:
            yield without_nulls(
                event_id=event_id,
                event=kind,
                webhookId=event_id,
                success=not check["error"],
                type=kind,
                id=report["id"],
                data=[{"monitorId": monitor_id, "checkId": report["id"]} | details],
                error=_error(check),
                metadata={},
            )


def _outcomes(check: Body) -> list[tuple[str, Body]]:
    listed = [(theirs, page) for ours, theirs in _OF_A_SITE.items() for page in check[ours] or ()]
    if listed or check.get("pages_read") is not None:
        return listed
    return [(_OF_A_PAGE[check["status"]], check)]


def _diff(page: Body) -> dict[str, Any] | None:
    if not page.get("diff"):
        return None
    fields = {"json": field_diff(page["fields"])} if page.get("fields") else {}
    return text_diff(page["diff"]) | fields


def _error(check: Body) -> str | None:
    return error_text(Problem.from_dict(check["error"])) if check["error"] else None
