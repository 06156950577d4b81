"""Deleting: purges, expired jobs, and blobs that no commit accepted."""

import time
from typing import Any

from lacewing.problems import Code, Problem
from worker.backend import Backend
from worker.jobs import blobs, index, memory, records
from worker.scripts import Script

_PURGE = Script("jobs/lua/purge.lua")
_ENDED, _UNSWEPT = "lw:jobs:ended", "lw:jobs:unswept"
# By then no crawl task is still writing to a job that has ended.
_SWEEP_DELAY_SECONDS = 60
_JOBS_AT_ONCE = 200


def purge(backend: Backend, job_id: str) -> None:
    """Cancel the job, and delete its record and results."""
    if not _purge_if_unused(backend, job_id):
        raise Problem(
            Code.CONFLICT,
            "A running crawl or a monitor compares its pages with this job's.",
            hint="Purge it after that crawl has ended or that monitor is deleted.",
        )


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
        if not _purge_if_unused(backend, job_id):
            # Look again later, so that it does not block those behind it.
            backend.redis.zincrby(_ENDED, _SWEEP_DELAY_SECONDS, job_id)
    for job_id in _ended_before(backend, _UNSWEPT, _SWEEP_DELAY_SECONDS):
        sweep(backend, job_id)
        backend.redis.zrem(_UNSWEPT, job_id)


def _purge_if_unused(backend: Backend, job_id: str) -> bool:
    users: Any = backend.redis.smembers(f"{records.job_key(job_id)}:users")
    for user in users:
        memory.inherit(backend, user.decode())
    purged = bool(_PURGE(backend.redis, id=job_id))
    if purged:
        sweep(backend, job_id)
    return purged


def _ended_before(backend: Backend, key: str, seconds_ago: float) -> list[str]:
    ids: Any = backend.redis.zrangebyscore(key, 0, time.time() - seconds_ago, 0, _JOBS_AT_ONCE)
    return [job_id.decode() for job_id in ids]
