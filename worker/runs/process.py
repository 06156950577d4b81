"""The process of one run: `python -m worker.runs JOB LEASE PARENT`.

It commits under its worker's lease, and dies with that worker.
"""

import asyncio
import logging
import signal
from contextlib import aclosing
from pathlib import Path

from redis import RedisError
from scrapy import Spider
from scrapy.settings import Settings

from crawler.configuration import FEED_EXPORTER, FIXED_PRIORITY, enforce
from crawler.processes.child import exit_with
from crawler.resources import Resources
from crawler.running import load_components, make_crawler, run
from lacewing.options.jobs import RunRequest
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings
from sites.registry import installed
from worker import logs
from worker.backend import Backend
from worker.hosts import RedisHostLimiter
from worker.jobs import records
from worker.jobs.frontier import RedisFrontier
from worker.jobs.records import Job
from worker.runs.recorder import Recorder
from worker.runs.task import LOST_BACKEND
from worker.store import StoreFull

_RENEWAL_SECONDS = 2

logger = logging.getLogger("worker.runs")


def main(job_id: str, lease: str, parent: str) -> int:
    exit_with(int(parent))
    logs.configure("spider")
    backend = Backend.from_environment()
    try:
        if job := records.find(backend, job_id):
            logs.working_on(
                request_id=job.request_context.request_id, account=job.account, job_id=job.id
            )
            run(_run(backend, job, lease))
        return 0
    except RedisError as error:
        logger.warning("The spider lost Redis: %s", error)
        return LOST_BACKEND
    except Problem as error:
        if error.code is Code.UNAVAILABLE and not isinstance(error, StoreFull):
            logger.warning("The spider lost Redis or the store: %s", error.detail)
            return LOST_BACKEND
        problem = error
    except Exception as error:
        logger.exception("The spider did not start")
        detail = f"The spider did not start: {type(error).__name__}: {str(error)[:300]}"
        problem = Problem(Code.EXTRACTION_FAILED, detail, hint="Check its `arguments`.")
    records.finish(backend, job_id, "error", problem)
    return 0


async def _run(backend: Backend, job: Job, lease: str) -> None:
    request, settings = job.options, FetchSettings.from_environment()
    assert isinstance(request, RunRequest)
    load_components()
    installed().catalog.check_spider(request.spider)
    limiter = RedisHostLimiter(settings, backend.connect_async())
    spider = installed().spiders[request.spider]
    if hasattr(spider, "start_requests") and spider.start is Spider.start:
        detail = "The spider has `start_requests`, which this version of Scrapy never calls."
        raise Problem(Code.EXTRACTION_FAILED, detail, hint="Make it `async def start(self)`.")
    async with aclosing(Resources(settings, limiter)) as resources:
        crawler = make_crawler(spider, resources)
        warnings = _configure(crawler.settings, job)
        frontier = RedisFrontier(backend, limiter, job, lease)
        recorder = Recorder(crawler, backend, frontier, job, warnings)
        crawl = asyncio.create_task(crawler.crawl_async(**request.arguments))
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, recorder.stop_spider)
        renewed = 0.0
        while not (await asyncio.wait([crawl], timeout=0.25))[0]:
            await recorder.commit()
            if (now := asyncio.get_running_loop().time()) > renewed + _RENEWAL_SECONDS:
                renewed = now
                await limiter.renew()
        crawl.result()
        logger.info("The spider closed", extra=logs.fields(stats=str(crawler.stats.get_stats())))
        await recorder.finish(crawler.stats.get_value("finish_reason") or "start_error")


def _configure(settings: Settings, job: Job) -> list[str]:
    """Returns the job's warnings."""
    settings["EXTENSIONS_BASE"][FEED_EXPORTER] = 0  # The spider may name feeds.
    # The cache goes by the request alone, and a spider may log in with its caller's password.
    cache = Path(settings["HTTPCACHE_DIR"], "accounts", job.account)
    settings.set("HTTPCACHE_DIR", str(cache), FIXED_PRIORITY)
    warnings = enforce(settings, is_built_in=False)
    if settings["JOBDIR"]:
        # It would skip the pages that another job, or a start that was killed, had only seen.
        settings.set("JOBDIR", None, FIXED_PRIORITY)
        warnings.append("The Scrapy setting JOBDIR has no effect: each run starts afresh.")
    return warnings
