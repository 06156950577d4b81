"""The request log, and one request's trace."""

import time
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import unquote

from api.access import caller
from api.answers import ID_PATTERN, Listing, Paging, bad_cursor, page_of
from api.request_log.recorder import FLUSH_SECONDS
from api.request_log.storage import ID_LENGTH, first_id_at
from api.routing import Routes
from api.services import services
from lacewing.options.accounts import RequestFilter
from lacewing.problems import Code, Problem
from lacewing.request_log import LoggedRequest, RequestTrace
from lacewing.times import parse_time

routes = Routes("requests", "/v1/requests", "What was asked, and what became of it.", "read")

_LISTED = [spec.name for spec in fields(LoggedRequest)]


@dataclass(frozen=True, kw_only=True)
class LogFilter(RequestFilter, Paging):
    def admits(self, entry: dict[str, Any]) -> bool:
        return (
            self.status in (None, entry["status"])
            and self.method in (None, entry["method"])
            and self.failed in (None, entry["code"] is not None)
            and not (self.hide_reads and _is_plain_read(entry))
            and (self.code or "") in (entry["code"] or "")
            and (not self.url or _folded(self.url) in _folded(" ".join(_urls_of(entry))))
            and entry["path"].startswith(self.route or "")
        )


def _is_plain_read(entry: dict[str, Any]) -> bool:
    return entry["method"] == "GET" and not (entry["stages"] or entry["url"] or entry["code"])


def _urls_of(entry: dict[str, Any]) -> list[str]:
    """All that it names: a request may be for several pages, and a page may redirect."""
    # A list that was too long to keep is a text that gives its size.
    listed = urls if isinstance(urls := entry["options"].get("urls"), list) else []
    met = [one["url"] for one in (entry, *entry["hops"], *entry.get("failures", ()))]
    return [url for url in (*met, *listed) if url]


def _folded(text: str) -> str:
    return unquote(text).casefold()


@routes.serve("GET", "")
def list_requests(wanted: LogFilter) -> Listing[LoggedRequest]:
    """This key's requests, newest first."""
    if not wanted.cursor:
        services().recorder.catch_up()
    key_id = wanted.key_id or caller().key_id or None
    is_for_all = wanted.all_projects and not wanted.key_id
    # A cursor carries its list's mark, so that it cannot silently page the other one.
    mark = "all" if wanted.all_projects else "key"
    since = first_id_at(parse_time(wanted.since) if wanted.since else 0)
    entries = services().request_log.newest(caller().account, since, _upper_bound(wanted, mark))
    rows = (
        (entry["id"] + mark, {name: entry[name] for name in _LISTED})
        for entry in entries
        if (is_for_all or entry["key_id"] == key_id) and wanted.admits(entry)
    )
    return page_of(rows, wanted)


def _upper_bound(wanted: LogFilter, mark: str) -> str | None:
    bounds = [first_id_at(parse_time(wanted.until))] if wanted.until else []
    if wanted.cursor:
        position = wanted.cursor[:ID_LENGTH]
        if not ID_PATTERN.fullmatch(position) or wanted.cursor[ID_LENGTH:] != mark:
            raise bad_cursor()
        services().request_log.check_is_kept(caller().account, position)
        bounds.append(position)
    return min(bounds, default=None)


@routes.serve("GET", "/<request_id>", gives=[RequestTrace])
def trace(request_id: str) -> dict[str, Any]:
    """One request of this account, with its stages, timings and hops."""
    if ID_PATTERN.fullmatch(wanted := request_id.upper()):
        # Another API process may have answered it a moment ago, and not yet have written it.
        for pause in (0, 4 * FLUSH_SECONDS):
            time.sleep(pause)
            services().recorder.flush()
            if entry := services().request_log.find(caller().account, wanted):
                return entry
    raise Problem(
        Code.NOT_FOUND,
        "This account's log has no such request.",
        hint="Give the X-Request-Id of a request that has ended, and that had a valid key.",
    )
