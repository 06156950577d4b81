"""A worker process: one event loop with resident spiders, fed by RQ."""

import asyncio
import gc
import logging
import os
import signal
import socket
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from secrets import token_hex

from redis import RedisError
from rq.job import Job

from crawler.browser import usage
from crawler.browser.executable import find_chromium
from crawler.processes.nursery import nursery
from crawler.running import load_components, open_spider, run
from crawler.spiders.crawl import CrawlSpider
from crawler.spiders.page import PageSpider
from lacewing.problems import Problem
from lacewing.settings import FetchSettings
from sites.settings import own_entry_points, own_folders
from worker import logs, metrics, presence
from worker.backend import Backend
from worker.data_format import check_format
from worker.hosts import RedisDown, RedisHostLimiter
from worker.jobs import dispatch
from worker.leases import HEARTBEAT_SECONDS
from worker.monitors.checks import CHECKS_AT_ONCE
from worker.queues import CHECKS, CRAWLS, JobQueue, Relay
from worker.runtime import Runtime
from worker.scrapes.flights import FlightQueue
from worker.tick import PERIODIC_TASKS

WAITING_JOBS_AT_ONCE = 512
_STOP_GRACE_SECONDS = 3

logger = logging.getLogger(__name__)


def preload() -> None:
    """Load what each worker would otherwise load for itself, so that forked ones share it."""
    for name in ("worker.jobs.crawl_task", "worker.scrapes.work"):
        import_module(name)
    load_components()


def main() -> None:
    """Work until SIGTERM or SIGINT."""
    logs.configure("worker")
    # Sites load when first asked for, but the operator should hear now if theirs is broken.
    if own_folders() or own_entry_points():
        from sites.registry import report_broken

        report_broken()
    with nursery():
        run(_serve(Backend.from_environment(), FetchSettings.from_environment()))


async def _serve(backend: Backend, fetching: FetchSettings) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    await _wait_for_redis(backend, stopping)
    worker_id = f"{socket.gethostname()}-{os.getpid()}-{token_hex(2)}"
    client = backend.connect_async()
    limiter = RedisHostLimiter(fetching, client)
    async with (
        open_spider(PageSpider, fetch_settings=fetching, limiter=limiter) as waiting,
        open_spider(CrawlSpider, fetch_settings=fetching, limiter=limiter) as bulk,
    ):
        await _Worker(Runtime(worker_id, backend, client, limiter, waiting, bulk)).run(stopping)


async def _wait_for_redis(backend: Backend, stopping: asyncio.Event) -> None:
    while not stopping.is_set():
        with suppress(RedisError):
            return check_format(backend.redis)
        await asyncio.sleep(0.1)
    return None


class _Worker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._jobs: set[asyncio.Task[None]] = set()
        self._takes_jobs = True
        self._stopped = threading.Event()

    async def run(self, stopping: asyncio.Event) -> None:
        runtime = self._runtime
        # What start-up made lives for good, so the collector need not keep walking it.
        gc.freeze()
        relays = self._relays()
        for relay in relays:
            relay.start()
        # In a thread, so that a long read on the loop does not look like a death.
        heart = threading.Thread(target=self._beat, name="heartbeat", daemon=True)
        heart.start()
        duties = [asyncio.create_task(self._repeat(*duty)) for duty in PERIODIC_TASKS]
        await stopping.wait()

        for relay in relays:
            relay.stop()
        for duty in duties:
            duty.cancel()
        runtime.stopping.set()
        runtime.leases.retire_all()
        await self._finish_jobs()
        self._stopped.set()
        await asyncio.to_thread(heart.join, 1)

    def _relays(self) -> list[Relay]:
        # RQ sets the socket time-out that its blocking reads need.
        connect = partial(self._runtime.backend.connect_again, socket_timeout=None)
        worker_id = self._runtime.worker_id
        queues = [
            (FlightQueue(connect(), worker_id), WAITING_JOBS_AT_ONCE),
            (JobQueue(CRAWLS, connect()), 2 * dispatch.PLACES_PER_WORKER),
            (JobQueue(CHECKS, connect()), 2 * CHECKS_AT_ONCE),
        ]
        return [Relay(queue, self._perform, jobs_at_once=most) for queue, most in queues]

    async def _perform(self, job: Job) -> None:
        # Its pages would fail on the closing spiders. Dropped, it is recovered as after a crash.
        if not self._takes_jobs:
            return
        task = asyncio.current_task()
        assert task
        self._jobs.add(task)
        try:
            await job.func(self._runtime, *job.args)
        except Problem as problem:
            logger.debug("%s failed: %s", job.func_name, problem)
        except RedisError as error:
            logger.warning("%s lost Redis: %s", job.func_name, error)
        except Exception:
            logger.exception("%s failed", job.func_name)
        finally:
            self._jobs.discard(task)

    async def _finish_jobs(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_GRACE_SECONDS):
                # A relay that was waiting when it was stopped may bring one more.
                while self._jobs:
                    await asyncio.wait(self._jobs)
        self._takes_jobs = False
        if unfinished := [job for job in self._jobs if job.cancel()]:
            await asyncio.wait(unfinished, timeout=1)

    def _beat(self) -> None:
        runtime, client = self._runtime, self._runtime.backend.redis
        while not self._stopped.is_set():
            with suppress(RedisError):
                chromium = find_chromium(runtime.bulk.fetch_settings)
                presence.announce(client, runtime.worker_id, has_browser=bool(chromium))
                runtime.leases.heartbeat(client)
                metrics.report_browser(client, runtime.worker_id, usage.current)
            self._stopped.wait(HEARTBEAT_SECONDS)
        with suppress(RedisError):
            presence.withdraw(client, runtime.worker_id)

    async def _repeat(self, duty: Callable[[Runtime], Awaitable[None]], seconds: float) -> None:
        while True:
            try:
                await duty(self._runtime)
            except (RedisError, RedisDown) as error:
                logger.debug("%s is waiting for Redis: %s", duty.__name__, error)
            except Problem as problem:
                logger.warning("%s: %s", duty.__name__, problem)
            except Exception:
                logger.exception("%s failed", duty.__name__)
            await asyncio.sleep(seconds)
