"""The worker's side of a run: start its process, watch it, and start it again if it dies."""

import asyncio
import os
import sys
from contextlib import suppress

from crawler.crawling.context import MAX_CRASHES
from lacewing.problems import Code, Problem
from worker.hosts import RedisDown
from worker.jobs.frontier import RedisFrontier
from worker.jobs.records import Job, finish
from worker.runtime import Runtime

RUNS_AT_ONCE = 8
MAX_STARTS = 3
# The exit status of a process that lost Redis or the store, which is no fault of its spider's.
LOST_BACKEND = os.EX_TEMPFAIL
_POLL_SECONDS = 0.25
_CLOSING_SECONDS = 2

_places = asyncio.Semaphore(RUNS_AT_ONCE)


async def work_on_run(runtime: Runtime, job: Job, lease: str, retiring: asyncio.Event) -> None:
    """Every worker may get a lease on the job, and the one that takes its only entry runs it."""
    frontier = RedisFrontier(runtime.backend, runtime.limiter, job, lease)
    while not retiring.is_set():
        if not _places.locked():
            async with _places:
                taken = await frontier.take(1, {}, 1)
                for claim in taken.claims:
                    starts = MAX_STARTS if claim.crashes < MAX_CRASHES else 0
                    await _run(runtime, job, frontier, lease, starts)
            if taken.closed or taken.claims:
                return
        await asyncio.sleep(_POLL_SECONDS)


async def _run(
    runtime: Runtime, job: Job, frontier: RedisFrontier, lease: str, starts: int
) -> None:
    detail = f"{MAX_CRASHES} workers in a row died while they ran this spider."
    for _ in range(starts):
        status = await _watch(runtime, frontier, job.id, lease)
        if status is None or (await frontier.take(0, {}, 0)).closed:
            return
        if status == LOST_BACKEND:
            raise RedisDown(Code.UNAVAILABLE, "The spider lost Redis or the store.")
        detail = f"The spider's process died {starts} times, the last with the status {status}."
    problem = Problem(Code.EXTRACTION_FAILED, detail, hint="The workers' logs have more.")
    await asyncio.to_thread(finish, runtime.backend, job.id, "error", problem)


async def _watch(runtime: Runtime, frontier: RedisFrontier, job_id: str, lease: str) -> int | None:
    """The process's exit status, or None if it was stopped because the job or the worker was."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "worker.runs", job_id, lease, str(os.getpid())),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=sys.stderr,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,
    )
    try:
        while not (runtime.stopping.is_set() or (await frontier.take(0, {}, 0)).closed):
            with suppress(TimeoutError):
                return await asyncio.wait_for(process.wait(), _POLL_SECONDS)
        with suppress(ProcessLookupError, TimeoutError):
            process.terminate()
            await asyncio.wait_for(process.wait(), _CLOSING_SECONDS)
        return None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
