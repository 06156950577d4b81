"""A finished request, and the entry that the log keeps of it. No secret gets into an entry."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import orjson

from api.calls.caller import Caller
from lacewing.options.accounts import RequestFilter
from lacewing.options.declare import Options
from lacewing.options.schema import describe, non_default
from lacewing.problems import Problem
from lacewing.request_log import LoggedFailure, LoggedHop, RequestTrace
from lacewing.scrubbing import origin_only, quotable_secrets, scrub
from lacewing.times import iso_time
from worker.calls.call import Trace

_MOST_LISTED = 100
_LONGEST_TEXT = 1000
_LARGEST_OPTION_BYTES = 2000


@dataclass(frozen=True, kw_only=True)
class FinishedRequest:
    """A request as the API saw it, secrets and all."""

    id: str
    started: float
    seconds: float
    method: str
    path: str
    route: str
    status: int
    address: str
    # None for a public or admin route, and for a key that was refused.
    caller: Caller | None
    options: Options | None
    problem: Problem | None
    location: str | None

    @property
    def traces(self) -> list[Trace]:
        return self.caller.traces if self.caller else []

    @property
    def failures(self) -> dict[Problem, str | None]:
        """Each with its URL, if that is known. The one that ended the request comes first."""
        noted = self.caller.failures if self.caller else {}
        return {self.problem: None} | noted if self.problem else noted


def entry_of(finished: FinishedRequest, server_secrets: Sequence[str]) -> RequestTrace:
    hops = [hop for trace in finished.traces for hop in trace.hops]
    options = _shown(finished.options, server_secrets) if finished.options else {}
    secrets = [*server_secrets]
    if finished.options and (hops or finished.failures):
        secrets += quotable_secrets(finished.options, options.get("url", ""))
    failures = [
        _failure(problem, url, secrets)
        for problem, url in islice(finished.failures.items(), _MOST_LISTED)
    ]
    logged_hops = [_hop(hop, secrets) for hop in hops[:_MOST_LISTED]]
    # The log's own filter has a `url` too, which is no page.
    named = None if isinstance(finished.options, RequestFilter) else options.get("url")
    urls = [named, *(one.url for one in failures), *(hop.url for hop in logged_hops)]
    timings = _timings(finished.traces)
    return RequestTrace(
        id=finished.id,
        started_at=iso_time(finished.started),
        key_id=(finished.caller and finished.caller.key_id) or None,
        method=finished.method[:20],
        path=_text(finished.path, server_secrets),
        route=finished.route,
        url=next(filter(None, urls), None),
        status=finished.status,
        code=failures[0].code if failures else None,
        duration_ms=_milliseconds(finished.seconds),
        credits=sum(trace.credits - trace.prepaid for trace in finished.traces),
        address=finished.address,
        options=options,
        detail=failures[0].detail if failures else None,
        failures=failures,
        location=finished.location,
        strategies=[trace.strategy for trace in finished.traces if trace.strategy],
        stages=list(timings),
        timings=timings,
        hops=logged_hops,
        attempts=len(hops),
    )


def _shown(options: Options, secrets: Sequence[str]) -> dict[str, Any]:
    shown = describe(options, non_default(options))
    if shown.get("webhook_url"):
        shown["webhook_url"] = origin_only(shown["webhook_url"])
    for name, value in shown.items():
        size = len(orjson.dumps(value))
        # A supplied body is the caller's content, whatever its size.
        is_left_out = name in ("html", "file") or (size > _LARGEST_OPTION_BYTES and name != "url")
        shown[name] = f"[{size:,} bytes]" if is_left_out else _scrubbed(value, secrets)
    return shown


def _scrubbed(value: Any, secrets: Sequence[str]) -> Any:
    match value:
        case str():
            return _text(value, secrets)
        case list():
            return [_scrubbed(item, secrets) for item in value]
        case dict():
            return {name: _scrubbed(item, secrets) for name, item in value.items()}
    return value


def _timings(traces: list[Trace]) -> dict[str, float]:
    timings: dict[str, float] = {}
    for trace in traces:
        for stage, seconds in trace.stages.items():
            timings[stage] = max(timings.get(stage, 0), _milliseconds(seconds))
    return timings


def _failure(problem: Problem, url: str | None, secrets: Sequence[str]) -> LoggedFailure:
    return LoggedFailure(
        url=url and _text(url, secrets),
        code=problem.code.wire_name,
        detail=_text(problem.detail, secrets),
        hint=_text(problem.hint, secrets),
    )


def _hop(hop: dict[str, Any], secrets: Sequence[str]) -> LoggedHop:
    return LoggedHop(
        url=_text(hop["url"], secrets),
        status=hop["status"],
        error=hop["error"] and _text(hop["error"], secrets),
        duration_ms=_milliseconds(hop["seconds"]),
    )


def _text(text: str, secrets: Sequence[str]) -> str:
    return scrub(text, secrets)[:_LONGEST_TEXT]


def _milliseconds(seconds: float) -> float:
    return round(seconds * 1000, 1)
