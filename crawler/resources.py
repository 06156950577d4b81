"""What the crawlers of one process share, so that a new job finds its connections warm."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler

from crawler.fetching.client import HttpClient
from crawler.fetching.guard import AddressGuard
from crawler.fetching.hosts import HostLimiter, LocalHostLimiter
from crawler.fetching.robots import RobotsCache
from crawler.model.settings import ModelSettings
from crawler.processes.batches import ReadingBatches
from crawler.processes.pool import ProcessPool, Result
from crawler.processes.untrusted import UntrustedWork
from lacewing.options.jobs import CrawlOptions
from lacewing.options.monitors import MonitorOptions
from lacewing.problems import Problem
from lacewing.settings import FetchSettings
from lacewing.urls import clean_url

if TYPE_CHECKING:  # Playwright is loaded only in a process that renders.
    from crawler.browser.pool import Browser

_BY_CRAWLER: WeakKeyDictionary[Crawler, "Resources"] = WeakKeyDictionary()


class Resources:
    def __init__(
        self,
        settings: FetchSettings | None = None,
        limiter: HostLimiter | None = None,
        *,
        cores: int = 1,
    ) -> None:
        """With several `cores`, a job's light pages are read in child processes too."""
        self.settings = settings or FetchSettings.from_environment()
        self.model = ModelSettings.from_environment()
        self.limiter = limiter or LocalHostLimiter(self.settings)
        self.guard = AddressGuard(self.settings.allow_networks)
        self.client = HttpClient(self.guard, self.settings)
        self.robots = RobotsCache(self.limiter)
        # A job's PDFs must not keep a caller who waits from a process.
        self.urgent_pool = ProcessPool()
        self.pool = ProcessPool(cores) if cores > 1 else ProcessPool()
        self.slow_pool = ProcessPool()
        self.untrusted = UntrustedWork(self.pool, self.slow_pool, is_patient=True)
        self.urgent_untrusted = UntrustedWork(self.urgent_pool, self.slow_pool, is_patient=False)
        self.batches = ReadingBatches(self.pool if cores > 1 else None)
        self.browser: Browser | None = None

    def allow_typed_host(self, typed: str) -> None:
        """Let this URL's host be fetched though private, since the machine's own user typed it."""
        with suppress(Problem):  # Its fetch says what is wrong with it.
            self.guard.allow_host(clean_url(typed))

    async def with_patterns(
        self, task: Callable[[], Result], options: CrawlOptions | MonitorOptions
    ) -> Result:
        """Run a comparison, which applies the caller's patterns, off the event loop."""
        if options.ignore_patterns or options.watch_patterns:
            name = "ignore_patterns" if options.ignore_patterns else "watch_patterns"
            return await self.untrusted.run(task, options.timeout, f"`{name}`")
        return await asyncio.to_thread(task)

    def lend_to(self, crawler: Crawler) -> None:
        _BY_CRAWLER[crawler] = self

    async def aclose(self) -> None:
        for part in (
            self.batches,
            self.pool,
            self.urgent_pool,
            self.slow_pool,
            self.browser,
            self.client,
        ):
            if part:
                await part.close()


def resources_of(crawler: Crawler) -> Resources:
    """A crawler that was lent none, as under `scrapy crawl`, gets its own."""
    if crawler not in _BY_CRAWLER:
        resources = _BY_CRAWLER[crawler] = Resources()
        crawler.signals.connect(resources.aclose, signals.spider_closed)
    return _BY_CRAWLER[crawler]
