"""Scrapy's downloader, with host permits in place of its slots and one deadline over all hops.

A download runs in its caller's task, so cancelling the caller closes the connection.
"""

import asyncio
import time
from collections import defaultdict
from http.cookiejar import CookieJar
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred

from crawler.fetching.guard import AddressGuard
from crawler.fetching.hosts import HostLimiter, LocalHostLimiter, Permit
from crawler.fetching.state import Fetch, Hop
from crawler.fetching.trip import FETCH, TRIP, Trip, split_credentials, trip_of
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings
from lacewing.urls import clean_url, host_of, origin_of


class PoliteDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        # `scrapy shell` and `scrapy runspider` bring spiders that are not ours.
        spider = crawler.spider
        self.fetch_settings: FetchSettings = (
            getattr(spider, "fetch_settings", None) or FetchSettings.from_environment()
        )
        self.limiter: HostLimiter = getattr(spider, "limiter", None) or LocalHostLimiter(
            self.fetch_settings
        )
        self.guard = AddressGuard(self.fetch_settings.allow_networks)
        self._jars: defaultdict[object, CookieJar] = defaultdict(CookieJar)
        self._tasks: set[asyncio.Task[Response]] = set()
        super().__init__(crawler)

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        """The engine's way in."""
        self.active.add(request)
        fetch = request.meta.get(FETCH)
        download = self.download(request, fetch) if fetch else self._download_plain(request)
        task = asyncio.create_task(download)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self.active.discard(request))
        return Deferred.fromFuture(task)

    async def stop(self) -> int:
        dropped = [task for task in self._tasks if task.cancel()]
        await asyncio.gather(*dropped, return_exceptions=True)
        return len(dropped)

    async def download(self, wanted: Request | str, fetch: Fetch) -> Response:
        """The final response to a request or a URL, after robots.txt, redirects and retries."""
        try:
            outcome: Request | Response
            outcome = request = _first_hop(wanted, fetch)
            async with asyncio.timeout(fetch.remaining) as budget:
                while isinstance(outcome, Request):
                    request = outcome
                    outcome = await self.middleware.download_async(self._transfer, request)
        except TimeoutError:
            if budget.expired():
                raise timed_out(request.url, fetch, not trip_of(request).passed_robots) from None
            raise
        finally:
            self.release_permit(fetch)
        # Spiders copy `response.meta` into their next request, which is another fetch.
        request.meta.pop(TRIP).last_failure = None
        outcome.request = request
        return outcome

    def release_permit(self, fetch: Fetch) -> None:
        if permit := fetch.take_permit():
            self.limiter.release(permit)

    async def _download_plain(self, request: Request) -> Response:
        """A request with no `Fetch` shares its spider's cookies, and waits out a busy host."""
        url = clean_url(request.url)
        # Only `scrapy shell` downloads without starting the engine, and there each URL is typed.
        if self.crawler.engine.state is EngineState.SPIDER_OPEN:
            self.guard.allow_host(url)
        timeout = request.meta.get("download_timeout") or self.settings.getfloat("DOWNLOAD_TIMEOUT")
        while True:
            fetch = Fetch(timeout=timeout, cookies=self._jars[request.meta.get("cookiejar")])
            try:
                fetch.permit = await self.limiter.acquire(host_of(url), deadline=fetch.deadline)
                fetch.started = time.monotonic()
                return await self.download(request, fetch)
            except Problem as problem:
                # Once sent, a request is not sent again: it may be a form.
                if problem.code is not Code.HOST_BUSY or fetch.hops:
                    raise
                await asyncio.sleep(problem.retry_after or 1)

    async def _transfer(self, request: Request) -> Response:
        fetch = trip_of(request).fetch
        permit = await self._permit_for(host_of(request.url), fetch)
        started = time.monotonic()
        status = error = None
        try:
            response = await self.handlers.download_request_async(request)
            status = response.status
        except BaseException as fault:
            error = fault.detail if isinstance(fault, Problem) else "The download was stopped."
            raise
        finally:
            self.limiter.release(permit)
            fetch.hops.append(Hop(request.url, time.monotonic() - started, status, error))
        self.crawler.stats.inc_value(f"downloader/response_status_count/{status}")
        return response

    async def _permit_for(self, host: str, fetch: Fetch) -> Permit:
        if fetch.permit and fetch.permit.host != host:
            self.release_permit(fetch)
        permit = fetch.take_permit() or await self.limiter.acquire(
            host, deadline=fetch.deadline, urgent=fetch.urgent or fetch.under_way
        )
        fetch.under_way = True
        return permit


def downloader_of(crawler: Crawler) -> PoliteDownloader:
    return cast(PoliteDownloader, crawler.engine.downloader)


def timed_out(url: str, fetch: Fetch, at_robots: bool) -> Problem:
    awaited = "its robots.txt" if at_robots else "a whole answer"
    return Problem(Code.TIMEOUT, f"{host_of(url)} did not send {awaited} in {fetch.timeout:.3g} s.")


def _first_hop(wanted: Request | str, fetch: Fetch) -> Request:
    typed = wanted if isinstance(wanted, str) else wanted.url
    url, credentials = split_credentials(clean_url(typed))
    origin = origin_of(url)
    fetch.origin = fetch.origin or origin
    trip = Trip(fetch, origin, credentials)
    meta = {TRIP: trip, "verbatim_url": True}
    if isinstance(wanted, str):
        # Naming the handler, which serves both schemes, spares Scrapy parsing the URL again.
        return Request(url, meta=meta | {"download_handler": "https"})
    trip.headers |= wanted.headers.to_tuple_list()
    meta = wanted.meta | meta
    meta.pop(FETCH, None)
    return wanted.replace(url=url, meta=meta)
