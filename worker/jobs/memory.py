"""All that a finished crawl knows of its site: its own lines, then those that it inherited.

A crawl inherits the pages that it did not reach from the crawl in its `since`. A later crawl then
needs only the latest one, and does not take those pages for new ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from secrets import token_hex

import orjson

from crawler.crawling.earlier import Remembered
from crawler.crawling.frontier import Entry, Line, Outcome
from lacewing.problems import Problem
from lacewing.results import ResultLine
from worker.backend import Backend
from worker.jobs import blobs, index, records, results
from worker.jobs.blobs import Blob
from worker.jobs.index import Row
from worker.jobs.records import job_key
from worker.scripts import Script

_INHERIT = Script("jobs/lua/inherit.lua")
_LINES_PER_BLOB = 32
_DRAFT_SECONDS = 3600


@dataclass(frozen=True)
class Segment:
    """A blob, and which of its lines count."""

    blob: Blob
    positions: list[int]

    def keys(self, position: int) -> list[str]:
        """The line's key, and its entry's."""
        keys: list[str] = self.blob.head["keys"][position][:2]
        return keys

    def line(self, position: int) -> Line:
        blob = self.blob
        key, _, state = blob.head["keys"][position]
        body, memo = ResultLine.from_json(blob.line(position)), orjson.loads(blob.memo(position))
        return Line(key=key, state=state, body=body, memo=memo)


def segments(backend: Backend, job_id: str, start: int = 0) -> Iterator[Segment]:
    own = backend.redis.zcard(f"{job_key(job_id)}:index")
    for row in index.rows(backend, job_id, start):
        yield own_segment(backend, job_id, row)
    for name in inherited_blobs(backend, job_id)[max(0, start - own) :]:
        yield _inherited_segment(backend, job_id, name)


def segment_with(backend: Backend, job_id: str, key: str) -> Segment | None:
    number = results.line_number(backend, job_id, key)
    if number is not None and (row := index.row_with_line(backend, job_id, number)):
        return own_segment(backend, job_id, row)
    name = backend.redis.hget(f"{job_key(job_id)}:carried", key)
    return _inherited_segment(backend, job_id, name.decode()) if isinstance(name, bytes) else None


def inherited_blobs(backend: Backend, job_id: str) -> list[str]:
    names = backend.redis.hget(job_key(job_id), "carried")
    return names.decode().split() if isinstance(names, bytes) else []


def own_segment(backend: Backend, job_id: str, row: Row) -> Segment:
    blob = Blob(backend.store, job_id, row.blob)
    return Segment(blob, [] if blob.damage else [position for _, position in row.positions()])


def _inherited_segment(backend: Backend, job_id: str, name: str) -> Segment:
    blob = Blob(backend.store, job_id, name)
    return Segment(blob, list(range(len(blob.head["keys"]))))


def inherit(backend: Backend, job_id: str) -> None:
    """Safe to repeat, and to run side by side. Does nothing for a job that is still open."""
    job = records.find(backend, job_id)
    if not job or job.is_open or job.has_inherited or not (since := job.since):
        return
    inherit(backend, since)
    draft, names = f"{job_key(job_id)}:carried:{token_hex(4)}", []
    unreached = _unreached(backend, job_id, since)
    try:
        while lines := list(islice(unreached, _LINES_PER_BLOB)):
            outcomes = [Outcome(entry=Entry(key=line.key, url=""), line=line) for line in lines]
            names.append(blobs.write(backend.store, job_id, outcomes))
            with backend.redis.pipeline() as pipeline:
                pipeline.hset(draft, mapping={line.key: names[-1] for line in lines})
                pipeline.expire(draft, _DRAFT_SECONDS)
                pipeline.execute()
    except Problem:  # Or each try would leave a full disk fuller.
        backend.store.delete(*(blobs.path(job_id, name) for name in names))
        raise
    if not _INHERIT(backend.redis, id=job_id, draft=draft, blobs=" ".join(names)):
        backend.store.delete(*(blobs.path(job_id, name) for name in names))


def _unreached(backend: Backend, job_id: str, since: str) -> Iterator[Line]:
    plan, earlier_plan = (records.plan_of(backend, crawl) for crawl in (job_id, since))
    read_alike = not plan or plan["read_with"] == earlier_plan.get("read_with")
    for segment in segments(backend, since):
        keys = [segment.keys(position)[0] for position in segment.positions]
        reached = backend.redis.hmget(f"{job_key(job_id)}:pages", keys) if keys else []
        for position, place in zip(segment.positions, reached, strict=True):
            if not place and (page := Remembered.of(line := segment.line(position))):
                # A 304 would bring back a page in formats that are no longer asked for.
                memo = {"links": page.links, "validators": page.validators if read_alike else {}}
                memo["baseline"] = page.baseline
                yield replace(line, state="completed", body=page.body, memo=memo)
