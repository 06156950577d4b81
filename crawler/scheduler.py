"""Scrapy's scheduler, over a job's frontier.

It takes entries from the frontier, has the spider visit each, hands their requests to the engine,
and commits the outcomes in batches. Links go to the frontier with the outcome of their page. Any
other request is left to Scrapy's own queues.
"""

import asyncio
from collections import deque
from typing import Any

from scrapy import Request, Spider
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from crawler.callbacks import OUTPUT, Output, collect_outputs, current_output
from crawler.crawling.context import JobContext
from crawler.crawling.loop import FrontierLoop, Visitor
from crawler.fetching.state import FILTERED
from lacewing.tally import closing_reason


class FrontierScheduler(Scheduler):
    supports_skip_dupefilter_once = True
    crawler: Crawler

    def open(self, spider: Spider) -> Deferred[None] | None:
        collect_outputs(self.crawler)
        # Requests whose senders wait for them. Most already hold a permit for their host.
        self._ready: deque[tuple[Request, Output]] = deque()
        self._unfinished: set[Output] = set()
        self._loop: FrontierLoop | None = None
        return super().open(spider)

    async def follow(self, job: JobContext, visit: Visitor) -> None:
        """Work through the job's frontier until it is closed, or the job is told to stop."""
        self._loop = FrontierLoop(job, visit, self._is_closing)
        await asyncio.wait([self._loop.task])

    def abandon(self) -> None:
        """Drop the visits that are under way. Nothing more is committed."""
        if self._loop:
            self._loop.task.cancel()

    def close(self, reason: str) -> Deferred[None] | None:
        return deferred_from_coro(self._close(reason))

    def enqueue_request(self, request: Request) -> bool:
        stats = self.crawler.stats
        if output := request.meta.pop(OUTPUT, None):
            output.is_scheduled = True
            self._ready.append((request, output))
            self._unfinished.add(output)
            output.done.add_done_callback(lambda _: self._unfinished.discard(output))
            stats.inc_value("scheduler/enqueued")
        elif (page := current_output.get()) and page.collects_links and self._is_link(request):
            page.links[request.url] = None
            stats.inc_value("scheduler/links")
        else:
            return super().enqueue_request(request)
        return True

    def next_request(self) -> Request | None:
        while self._ready:
            request, output = self._ready.popleft()
            if not output.is_cancelled:
                output.enter_context()
                self.crawler.stats.inc_value("scheduler/dequeued")
                return request
            output.abort()
        current_output.set(None)
        if (plain := super().next_request()) and not plain.dont_filter:
            plain.meta[FILTERED] = True
        return plain

    def __len__(self) -> int:
        return len(self._ready) + super().__len__()

    def _is_link(self, request: Request) -> bool:
        parse: Any = self.spider.parse
        return request.method == "GET" and request.callback in (None, parse)

    def _is_closing(self) -> bool:
        """A closing engine takes no request, yet waits for callbacks, which may wait for one."""
        if self.crawler.engine.running:
            return False
        while self._ready:
            self._ready.popleft()[1].abort()
        return True

    async def _close(self, reason: str) -> None:
        # Lets the requests that have just finished say so.
        await asyncio.sleep(0)
        for output in self._unfinished:
            output.abort()
        if self._loop:
            await self._loop.close(closing_reason(reason))
        super().close(reason)
