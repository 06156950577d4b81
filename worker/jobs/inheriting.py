"""A crawl inherits the pages that it did not reach from the crawl in its `since`.

A later crawl then needs only the latest one, and does not take those pages for new ones.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from secrets import token_hex

from crawler.crawling.earlier import Remembered
from crawler.crawling.frontier import Entry, Line, Outcome
from worker.backend import Backend
from worker.jobs import blobs, memory, records
from worker.jobs.records import job_key
from worker.scripts import Script

_INHERIT = Script("jobs/lua/inherit.lua")
_LINES_PER_BLOB = 32
_DRAFT_SECONDS = 3600


def inherit(backend: Backend, job_id: str) -> None:
    """Safe to repeat, and to run side by side. Does nothing for a job that is still open."""
    job = records.find(backend, job_id)
    if not job or job.is_open or job.has_inherited or not (since := job.since):
        return
    inherit(backend, since)
    draft, names = f"{job_key(job_id)}:carried:{token_hex(4)}", []
    unreached = _unreached(backend, job_id, since)
    while lines := list(islice(unreached, _LINES_PER_BLOB)):
        outcomes = [Outcome(entry=Entry(key=line.key, url=""), line=line) for line in lines]
        names.append(blobs.write(backend.store, job_id, outcomes))
        with backend.redis.pipeline() as pipeline:
            pipeline.hset(draft, mapping={line.key: names[-1] for line in lines})
            pipeline.expire(draft, _DRAFT_SECONDS)
            pipeline.execute()
    if not _INHERIT(backend.redis, id=job_id, draft=draft, blobs=" ".join(names)):
        backend.store.delete(*(blobs.path(job_id, name) for name in names))


def _unreached(backend: Backend, job_id: str, since: str) -> Iterator[Line]:
    plan, earlier_plan = (records.plan_of(backend, crawl) for crawl in (job_id, since))
    read_alike = not plan or plan["read_with"] == earlier_plan.get("read_with")
    for segment in memory.segments(backend, since):
        keys = [segment.keys(position)[0] for position in segment.positions]
        reached = backend.redis.hmget(f"{job_key(job_id)}:pages", keys) if keys else []
        for position, place in zip(segment.positions, reached, strict=True):
            if not place and (page := Remembered.of(line := segment.line(position))):
                # A 304 would bring back a page in formats that are no longer asked for.
                memo = {"links": page.links, "validators": page.validators if read_alike else {}}
                yield replace(line, state="completed", body=page.body, memo=memo)
