"""A worker process: one event loop with resident spiders, fed by RQ."""

import asyncio
import gc
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from secrets import token_hex

from redis import RedisError
from scrapy import signals

from crawler.browser import usage
from crawler.browser.executable import find_chromium
from crawler.processes.fork_server import fork_server
from crawler.processes.heap import configure_heap
from crawler.processes.reading import warm_up
from crawler.resources import Resources
from crawler.running import load_components, open_spider, run
from crawler.spiders.page import PageSpider
from lacewing.settings import FetchSettings
from sites.settings import own_entry_points, own_folders
from worker import logs, metrics, presence
from worker.backend import Backend
from worker.consumer import Consumer
from worker.data_format import check_format
from worker.hosts import RedisHostLimiter
from worker.jobs import dispatch
from worker.leases import HEARTBEAT_SECONDS
from worker.monitors.checks import CHECKS_AT_ONCE
from worker.periodic import run_periodic_tasks
from worker.queues import CHECKS, CRAWLS, SCRAPES
from worker.runtime import Runtime

# A crawl task that is retiring has left its place to another.
JOBS_AT_ONCE = {SCRAPES: 512, CRAWLS: 2 * dispatch.PLACES_PER_WORKER, CHECKS: CHECKS_AT_ONCE}


def preload() -> None:
    """Load what each worker would otherwise load for itself, so that forked ones share it."""
    for name in ("worker.calls.running", "worker.jobs.crawl_task", "worker.scrapes.work"):
        import_module(name)
    load_components()
    warm_up()


def main(feed_watchdog: Callable[[], None]) -> None:
    """Work until SIGTERM or SIGINT."""
    configure_heap()
    logs.configure("worker")
    # Sites load when first asked for, but the operator should hear now if theirs is broken.
    if own_folders() or own_entry_points():
        from sites.registry import report_broken

        report_broken()
    with fork_server():
        run(_serve(Backend.from_environment(), FetchSettings.from_environment(), feed_watchdog))


async def _serve(
    backend: Backend, fetching: FetchSettings, feed_watchdog: Callable[[], None]
) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    worker_id = f"{socket.gethostname()}-{os.getpid()}-{token_hex(2)}"
    if not (consumer := await _connect(backend, worker_id, stopping)):
        return
    _each_second(feed_watchdog)
    client = backend.connect_async()
    limiter = RedisHostLimiter(fetching, client)
    async with open_spider(PageSpider, Resources(fetching, limiter)) as spider:
        # A component may close it, as for using too much memory. The supervisor starts another.
        spider.crawler.signals.connect(stopping.set, signals.spider_closed)
        await _work(Runtime(worker_id, backend, client, limiter, spider, stopping), consumer)


def _each_second(call: Callable[[], None]) -> None:
    call()
    asyncio.get_running_loop().call_later(1, _each_second, call)


async def _connect(backend: Backend, worker_id: str, stopping: asyncio.Event) -> Consumer | None:
    while not stopping.is_set():
        with suppress(RedisError):
            check_format(backend.redis)
            return Consumer(worker_id, backend.connect_again(), JOBS_AT_ONCE)
        await asyncio.sleep(0.1)
    return None


async def _work(runtime: Runtime, consumer: Consumer) -> None:
    # What start-up made lives for good, so the collector need not keep walking it.
    gc.freeze()
    consumer.start(runtime)
    # In a thread, so that a long read on the loop does not look like a death.
    stopped = threading.Event()
    heart = threading.Thread(target=_beat, args=[runtime, stopped], name="heartbeat", daemon=True)
    heart.start()
    periodic = asyncio.create_task(run_periodic_tasks(runtime))
    await runtime.stopping.wait()

    periodic.cancel()
    runtime.leases.retire_all()
    await consumer.stop()
    stopped.set()
    await asyncio.to_thread(heart.join, 1)


def _beat(runtime: Runtime, stopped: threading.Event) -> None:
    client = runtime.backend.redis
    while not stopped.is_set():
        with suppress(RedisError):
            chromium = find_chromium(runtime.spider.scraper.resources.settings)
            presence.announce(client, runtime.worker_id, has_browser=bool(chromium))
            runtime.leases.heartbeat(client)
            metrics.report_browser(client, runtime.worker_id, usage.current)
        stopped.wait(HEARTBEAT_SECONDS)
    with suppress(RedisError):
        presence.withdraw(client, runtime.worker_id)
