"""The RQ job of a crawl, batch or run: one worker's part in it, for as long as it holds a lease."""

import asyncio
import logging
import math
from contextlib import suppress
from functools import lru_cache
from http.cookiejar import CookieJar

from redis import Redis, RedisError

from crawler.crawling.context import JobContext
from crawler.crawling.logins import LoggedOut
from crawler.processes.heap import return_freed_memory
from crawler.running import run_job
from crawler.spiders.jobs import BatchSpider, CrawlSpider
from lacewing.job import Kind
from lacewing.options.jobs import CrawlRequest, RunRequest
from lacewing.problems import Code, Problem
from worker import logs
from worker.hosts import RedisDown
from worker.jobs import dispatch, records
from worker.jobs.earlier import StoredCrawl
from worker.jobs.frontier import RedisFrontier
from worker.jobs.records import Job
from worker.jobs.templates import SharedTemplateMemory
from worker.runs.task import work_on_run
from worker.runtime import Runtime
from worker.scrapes.kept_pages import CachedPages
from worker.sessions.using import snapshot
from worker.store import StoreFull

_PASS_ON_SECONDS = 0.05
# A monitor should say soon that its site is down, and has its next check to try again.
_MONITORS_MAX_OUTAGE_SECONDS = 60

logger = logging.getLogger(__name__)


async def crawl(runtime: Runtime, job_id: str, lease: str) -> None:
    client = runtime.backend.redis
    start = await asyncio.to_thread(dispatch.start, client, lease, runtime.worker_id)
    if start == "no_place":
        # Redis gives it to the worker that has waited longest, which is another one.
        await asyncio.sleep(_PASS_ON_SECONDS)
        await asyncio.to_thread(dispatch.enqueue, client, {lease: job_id})
    elif start == "started":
        with runtime.leases.hold(lease) as retiring:
            await _work_and_release(runtime, job_id, lease, retiring)
        return_freed_memory()


async def _work_and_release(
    runtime: Runtime, job_id: str, lease: str, retiring: asyncio.Event
) -> None:
    """What it raises makes the RQ job a failed one."""
    backend, fault = runtime.backend, None
    try:
        job = await asyncio.to_thread(records.find, backend, job_id)
        if job and job.is_open and not runtime.stopping.is_set():
            await _work(runtime, job, lease, retiring)
    except (RedisError, RedisDown) as error:
        logger.warning("Job %s pauses until Redis is back: %s", job_id, error)
    except (StoreFull, LoggedOut) as problem:
        logger.error("Job %s stops: %s", job_id, problem)
        await asyncio.to_thread(records.finish, backend, job_id, "error", problem)
        raise
    except Problem as problem:
        logger.warning("Job %s broke off: %s", job_id, problem)
        fault = problem
        raise
    except Exception as error:  # Counted against the job, so that it still gets a final status.
        fault = Problem(Code.INTERNAL, f"The job kept failing with {type(error).__name__}.")
        raise
    finally:
        await _release(runtime, lease, fault)


async def _work(runtime: Runtime, job: Job, lease: str, retiring: asyncio.Event) -> None:
    logs.working_on(request_id=job.request_context.request_id, account=job.account, job_id=job.id)
    logger.log(logging.INFO if job.status == "queued" else logging.DEBUG, "Took up a %s", job.kind)
    if isinstance(options := job.options, RunRequest):
        return await work_on_run(runtime, job, lease, retiring)
    cookies = await asyncio.to_thread(
        _cookies_of, runtime.backend.redis, job.id, job.account, options.session
    )
    earlier = StoredCrawl(runtime.backend, job.since) if job.since else None
    context = JobContext(
        RedisFrontier(runtime.backend, runtime.limiter, job, lease),
        options,
        job.id,
        earlier if isinstance(options, CrawlRequest) and options.since else None,
        CachedPages(runtime.backend, job.payer, options) if options.max_age else None,
        resumed=earlier if job.is_resumed else None,
        request_context=job.request_context,
        cookies=cookies,
        seed_url=job.seed_url,
        headers_origin=job.headers_origin,
        may_render=job.payer.may_render,
        outage_limit=_MONITORS_MAX_OUTAGE_SECONDS if job.monitor else math.inf,
        is_monitored=bool(job.monitor),
        json_memory=SharedTemplateMemory(runtime.redis, job.id, options.timeout),
        draining=retiring,
    )
    spider = CrawlSpider if job.kind is Kind.CRAWL else BatchSpider
    return await run_job(spider, context, runtime.spider.scraper.resources)


@lru_cache(maxsize=256)
def _cookies_of(client: Redis, job_id: str, account: str, session_id: str | None) -> CookieJar:
    return snapshot(client, account, session_id, job_id) if session_id else CookieJar()


async def _release(runtime: Runtime, lease: str, fault: Problem | None) -> None:
    """Waits for Redis if need be: a lease that expired would count against the pages in it."""
    while True:
        with suppress(RedisError):
            return await asyncio.to_thread(dispatch.stop, runtime.backend.redis, lease, fault)
        if runtime.stopping.is_set():
            return None
        await asyncio.sleep(0.2)
