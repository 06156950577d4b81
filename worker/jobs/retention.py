"""Deleting: purges, expired jobs, and blobs that no commit accepted."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from lacewing.problems import Code, Problem
from worker.backend import Backend
from worker.jobs import blobs, index, memory, records, search_files
from worker.scripts import Script

_PURGE = Script("jobs/lua/purge.lua")
_ENDED, _UNSWEPT = "lw:jobs:ended", "lw:jobs:unswept"
# By then no crawl task is still writing to a job that has ended.
_SWEEP_DELAY_SECONDS = 60
_JOBS_AT_ONCE = 200

logger = logging.getLogger(__name__)


def purge(backend: Backend, job_id: str) -> None:
    """Cancel the job, and delete its record and results."""
    if not _purge_if_unused(backend, job_id):
        raise Problem(
            Code.CONFLICT,
            "A running crawl or a monitor compares its pages with this job's.",
            hint="Purge it after that crawl has ended or that monitor is deleted.",
        )


def sweep_unless_created(backend: Backend, job_id: str) -> None:
    """Call it before storing anything for a job that has no record yet, in case it gets none."""
    backend.redis.zadd(_UNSWEPT, {job_id: time.time()})


def sweep(backend: Backend, job_id: str) -> None:
    # First, or blobs that are being inherited elsewhere would pass for orphans.
    memory.inherit(backend, job_id)
    names = {row.blob for row in index.rows(backend, job_id)}
    names.update(memory.inherited_blobs(backend, job_id))
    if records.find(backend, job_id):
        names.add(blobs.URLS)
    kept = {blobs.path(job_id, name) for name in names}
    backend.store.delete(*set(backend.store.paths(blobs.folder(job_id))) - kept)


def apply(backend: Backend) -> None:
    for job_id in _ended_before(backend, _ENDED, backend.settings.retention):
        with _or_later(backend, _ENDED, job_id):
            purge(backend, job_id)
    for job_id in _ended_before(backend, _UNSWEPT, _SWEEP_DELAY_SECONDS):
        with _or_later(backend, _UNSWEPT, job_id):
            sweep(backend, job_id)
            backend.redis.zrem(_UNSWEPT, job_id)


@contextmanager
def _or_later(backend: Backend, key: str, job_id: str) -> Iterator[None]:
    """A job that cannot be dealt with now must not block those behind it."""
    try:
        yield
    except Problem as problem:
        if problem.code is not Code.CONFLICT:
            logger.warning("Retention of job %s must wait: %s", job_id, problem)
        backend.redis.zadd(key, {job_id: _SWEEP_DELAY_SECONDS}, xx=True, incr=True)


def _purge_if_unused(backend: Backend, job_id: str) -> bool:
    users: Any = backend.redis.smembers(f"{records.job_key(job_id)}:users")
    for user in users:
        # This copies at most what the purge then frees, so a nearly full disk must not stop it.
        memory.inherit(replace(backend, store=backend.store.without_margin()), user.decode())
    purged = bool(_PURGE(backend.redis, id=job_id))
    if purged:
        search_files.delete(backend, job_id)
        sweep(backend, job_id)
    return purged


def _ended_before(backend: Backend, key: str, seconds_ago: float) -> list[str]:
    ids: Any = backend.redis.zrangebyscore(key, 0, time.time() - seconds_ago, 0, _JOBS_AT_ONCE)
    return [job_id.decode() for job_id in ids]
