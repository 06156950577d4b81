"""The RQ job of a crawl or batch: feed the resident spider from one frontier for a while."""

import asyncio
import logging
from contextlib import suppress
from functools import lru_cache
from http.cookiejar import CookieJar

from redis import Redis, RedisError

from crawler.crawling.logins import LoggedOut
from crawler.crawling.loop import CrawlLoop
from crawler.processes.child import return_freed_memory
from lacewing.problems import Code, Problem
from worker import logs
from worker.hosts import RedisDown
from worker.jobs import dispatch, records
from worker.jobs.cached import CachedPages
from worker.jobs.earlier import StoredCrawl
from worker.jobs.frontier import RedisFrontier
from worker.jobs.records import Job
from worker.runtime import Runtime
from worker.sessions.using import snapshot
from worker.store import StoreFull

logger = logging.getLogger(__name__)


async def work_shift(runtime: Runtime, job_id: str, shift: str) -> None:
    backend = runtime.backend
    runtime.shifts.add(shift)
    fault = None
    try:
        if job := await asyncio.to_thread(records.find, backend, job_id):
            await _work(runtime, job, shift)
    except (RedisError, RedisDown) as error:
        logger.warning("Job %s pauses until Redis is back: %s", job_id, error)
    except (StoreFull, LoggedOut) as problem:
        logger.error("Job %s stops: %s", job_id, problem)
        await asyncio.to_thread(records.finish, backend, job_id, "error", problem)
    except Problem as problem:
        logger.warning("Job %s broke off: %s", job_id, problem)
        fault = problem
    except Exception as error:  # Counted against the job, so that it still gets a final status.
        logger.exception("Job %s broke off", job_id)
        fault = Problem(Code.INTERNAL, f"The job kept failing with {type(error).__name__}.")
    finally:
        await _hand_back(runtime, shift, fault)
    if not runtime.shifts:
        return_freed_memory()


async def _work(runtime: Runtime, job: Job, shift: str) -> None:
    logs.working_on(request_id=job.occasion.request_id, account=job.account, job_id=job.id)
    logger.log(logging.INFO if job.status == "queued" else logging.DEBUG, "Took up a %s", job.kind)
    frontier = RedisFrontier(runtime.backend, runtime.limiter, job.id, shift)
    since = job.record.get("since")
    earlier = StoredCrawl(runtime.backend, since) if since else None
    cookies = await asyncio.to_thread(
        _cookies_of, runtime.backend.redis, job.id, job.account, job.options.session
    )
    loop = runtime.bulk.loop(
        frontier,
        job.options,
        earlier,
        CachedPages(runtime.backend, job) if job.options.max_age else None,
        occasion=job.occasion,
        cookies=cookies,
        seed_url=job.seed_url,
        may_render=job.payer.may_render,
    )
    clock = asyncio.create_task(_retire_in_time(runtime, loop, shift))
    try:
        await loop.run()
    finally:
        clock.cancel()


@lru_cache(maxsize=256)
def _cookies_of(client: Redis, job_id: str, account: str, session_id: str | None) -> CookieJar:
    return snapshot(client, account, session_id, job_id) if session_id else CookieJar()


async def _retire_in_time(runtime: Runtime, loop: CrawlLoop, shift: str) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(runtime.stopping.wait(), dispatch.SHIFT_SECONDS)
    loop.retire()
    if not runtime.stopping.is_set():
        with suppress(RedisError):
            await asyncio.to_thread(dispatch.retire, runtime.backend.redis, shift)


async def _hand_back(runtime: Runtime, shift: str, fault: Problem | None) -> None:
    """Waits for Redis if need be: a lease that ran out would count against the pages in it."""
    try:
        while True:
            with suppress(RedisError):
                return await asyncio.to_thread(dispatch.end, runtime.backend.redis, shift, fault)
            if runtime.stopping.is_set():
                return None
            await asyncio.sleep(0.2)
    finally:
        runtime.shifts.discard(shift)
