"""A job as a stream of events, derived from its index, so any listener can join or resume."""

import re
import time
from collections.abc import Iterator
from typing import Any, get_args

import orjson

from api.streams import Events, Positioned
from lacewing.decoding import without_nulls
from lacewing.job import Kind
from lacewing.options.jobs import CrawlRequest, RunRequest
from lacewing.options.reading import Format
from lacewing.problems import Problem, invalid
from lacewing.urls import without_credentials
from lacewing.version import VERSION
from worker.backend import Backend
from worker.jobs import entries, index, records
from worker.jobs.blobs import Blob
from worker.jobs.index import Row
from worker.jobs.records import Job
from worker.scripts import Script

_LISTEN = Script("jobs/lua/listen.lua")
_POLL_SECONDS = 0.1
_EVENT_ID = re.compile(r"([0-9A-Z]{26})-([0-9]{1,9})-([0-9]{1,9})")
_CONTENT = frozenset(
    {*get_args(Format), "links", "images", "screenshot", "extracted", "summary", "item"}
    | {"script_results"}
)


def parse_event_id(event_id: str) -> tuple[str, tuple[int, int]]:
    """The job's id, and the event's row and its place in that row."""
    if not (match := _EVENT_ID.fullmatch(event_id)):
        raise _foreign_event_id()
    return match[1], (int(match[2]), int(match[3]))


def _foreign_event_id() -> Problem:
    return invalid("Last-Event-ID is not one of this stream's.", "Send an event's `id` as is.")


def follow(
    backend: Backend, job: Job, last_id: str | None = None, *, brief: bool = False
) -> Events:
    """Until the job's end. Yields None while nothing happens, for the caller's heartbeat."""
    job_id, after = parse_event_id(last_id) if last_id else (job.id, (0, -1))
    if job_id != job.id:
        raise _foreign_event_id()
    if not last_id:
        yield from _opening(job)
    next_row = after[0]
    fetching: set[str] = set()
    warned: set[tuple[str, str]] = set()
    while True:
        # The record is read before the rows, so a final status means that no row is missing.
        job = records.get(backend, job.account, job.id)
        now_fetching = _listen(backend, job)
        for row in index.rows(backend, job.id, next_row):
            if row.end > job.tally.lines:  # Its events would have the counts from before it.
                break
            for offset, body in enumerate(_row_events(backend, job, row, brief)):
                if (row.number, offset) > after:
                    yield Positioned(f"{job.id}-{row.number}-{offset}", body)
            next_row = row.number + 1
            _listen(backend, job)
        if new := now_fetching - fetching:
            yield {"type": "fetching", "urls": sorted(new)}
        fetching = now_fetching
        yield from _new_warnings(backend, job, warned)
        if not job.is_open:
            yield _closing(backend, job)
            return
        yield None
        time.sleep(_POLL_SECONDS)


def _new_warnings(backend: Backend, job: Job, warned: set[tuple[str, str]]) -> Events:
    """Each code once for each host, however its figures change."""
    warnings = [(hold.code, hold.host, hold.warning) for hold in records.holds(backend, job)]
    warnings += [("identical-content", "", text) for text in job.tally.duplicate_warnings()]
    for code, host, message in warnings:
        if (code, host) not in warned:
            warned.add((code, host))
            yield {"type": "warning", "code": code, "message": message}


def _listen(backend: Backend, job: Job) -> set[str]:
    pending = map(entries.decode, _LISTEN(backend.redis, id=job.id))
    return {without_credentials(entry.url) for entry in pending if entry.kind == "page"}


def _opening(job: Job) -> Events:
    mode = "static" if isinstance(job.options, RunRequest) else job.options.mode
    yield {"type": "run", "id": job.id, "version": VERSION, "strategy": mode}
    if not isinstance(job.options, CrawlRequest):
        yield {"type": "stage", "stage": "extract", "message": "Reading pages"}
        return
    yield {"type": "stage", "stage": "analyze", "message": "Reading the first page"}
    if job.is_open and not job.tally.lines:
        yield {"type": "fetching", "urls": [without_credentials(job.options.url)]}


def _row_events(backend: Backend, job: Job, row: Row, brief: bool) -> Iterator[dict[str, Any]]:
    blob = Blob(backend.store, job.id, row.blob)
    yield from blob.head["events"]
    tally = job.tally
    if job.kind is Kind.CRAWL:
        yield {
            "type": "frontier",
            "queued": row.remaining,
            **_discovered(job),
            "depth_counts": tally.depths,
            "skipped": tally.skipped,
            "new_urls": index.accepted(blob.head["found"], row.found),
        }
    states = [state for _, _, state in index.accepted(blob.head["keys"], row.lines)]
    if blob.damage:
        states = ["lost"] * (row.end - row.start)
    counts = {state: getattr(row, state) - states.count(state) for state in ("completed", "failed")}
    seconds = max(row.at - (job.started or row.at), 0.001)
    progress = {
        "queued": row.remaining,
        "elapsed_seconds": round(seconds, 3),
        "pages_per_minute": round(row.end / seconds * 60, 1),
    }
    for (number, position), state in zip(row.positions(), states, strict=True):
        if state in counts:
            counts[state] += 1
        line = orjson.loads(row.line(blob, number, position))
        if brief:
            line = {name: value for name, value in line.items() if name not in _CONTENT}
        yield {"type": "page"} | line | {"cursor": str(number)} | counts | progress


def _discovered(job: Job) -> dict[str, Any]:
    return {"discovered": job.tally.kinds.total(), "discovered_kinds": job.tally.kinds}


def _closing(backend: Backend, job: Job) -> dict[str, Any]:
    finished = job.finished or 0
    return {
        "type": "done",
        **without_nulls(**vars(records.summary(backend, job))),
        **(_discovered(job) if job.kind is Kind.CRAWL else {}),
        "chrome_blocks": len(records.plan_of(backend, job.id).get("chrome", ())),
        "duration_seconds": round(finished - (job.started or finished), 3),
    }
