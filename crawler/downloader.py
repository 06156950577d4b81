"""Scrapy's downloader, with host permits in place of its slots and one deadline over all hops.

robots.txt and the address guard are applied here, after the last middleware, so they hold for the
request that is really sent.
"""

import asyncio
import math
import time
from collections import defaultdict
from http.cookiejar import CookieJar
from typing import Any, cast

from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response
from twisted.internet.defer import Deferred

from crawler.callbacks import cancellable, current_output
from crawler.configuration import report_ignored
from crawler.downloadermiddlewares.cookies import FromJar
from crawler.downloadermiddlewares.headers import HeadersMiddleware
from crawler.downloadermiddlewares.redirect import RedirectMiddleware
from crawler.downloadermiddlewares.retry import MAX_ATTEMPTS, RetryMiddleware
from crawler.fetching.hosts import Permit
from crawler.fetching.origins import split_credentials, stays_on
from crawler.fetching.robots import check_allowed
from crawler.fetching.rules import RobotsRules
from crawler.fetching.state import FETCH, FILTERED, Fetch, Hop, timed_out
from crawler.fetching.transport.failures import ProxyFailure
from crawler.resources import resources_of
from crawler.signals import download_failed
from lacewing.problems import Code, Problem
from lacewing.urls import clean_url, host_of, origin_of

# More than all redirects and retries come to, so only a middleware's loop reaches it.
MAX_HOPS = 200
# Middlewares set these afresh for each URL.
_PER_HOP_HEADERS = ("Cookie", "If-None-Match", "If-Modified-Since")


class PoliteDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        report_ignored(crawler.settings)
        self.resources = resources_of(crawler)
        self.resources.limiter.slow_down(
            self.settings.getfloat("DOWNLOAD_DELAY"), self.domain_concurrency
        )
        # No other component gets to change or answer a request for robots.txt.
        self._robots_middleware = DownloaderMiddlewareManager(
            HeadersMiddleware.from_crawler(crawler),
            RetryMiddleware.from_crawler(crawler),
            RedirectMiddleware(follows_refresh=False),
            crawler=crawler,
        )
        self._jars: defaultdict[object, CookieJar] = defaultdict(CookieJar)
        self._tasks: set[asyncio.Task[Response]] = set()

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        def forget(task: asyncio.Task[Response]) -> None:
            self._tasks.discard(task)
            self.active.discard(request)

        task = asyncio.create_task(self._download_for_engine(request))
        self.active.add(request)
        self._tasks.add(task)
        task.add_done_callback(forget)
        return Deferred.fromFuture(task)

    async def stop(self) -> int:
        dropped = [task for task in self._tasks if task.cancel()]
        await asyncio.gather(*dropped, return_exceptions=True)
        return len(dropped)

    async def robots(self, url: str, fetch: Fetch) -> RobotsRules:
        """The rules of this URL's origin, fetched if they are not known."""
        return await self.resources.robots.rules(url, fetch, self._download_robots)

    async def check_robots(self, url: str, fetch: Fetch) -> None:
        check_allowed(url, self.resources.robots.known(url) or await self.robots(url, fetch))

    async def _download_robots(self, url: str, fetch: Fetch) -> Response:
        request = Request(url, meta={"proxy": fetch.proxy})
        return await _Download(self, request, fetch, is_robots=True).run(self._robots_middleware)

    async def _download_for_engine(self, request: Request) -> Response:
        with cancellable():
            if isinstance(fetch := request.meta.get(FETCH), Fetch):
                return await _Download(self, request, fetch).run(self.middleware)
            is_filtered = request.meta.pop(FILTERED, False)
            try:
                response = await self._download_plain(request)
            except Exception as error:
                self.signals.send_catch_log(download_failed, request=request, error=error)
                raise
            if is_filtered and response.meta.get("redirect_urls"):
                self._filter_redirect(request, response)
            return response

    def _filter_redirect(self, request: Request, response: Response) -> None:
        """In Scrapy a redirect is scheduled anew, so one to a page already seen is dropped."""
        fingerprint = self.crawler.request_fingerprinter.fingerprint
        scheduler: Any = self.crawler.engine.scheduler
        if fingerprint(request.replace(url=response.url)) != fingerprint(request) and (
            scheduler.df.request_seen(response.request)
        ):
            request.errback = None  # A duplicate is no failure.
            raise IgnoreRequest(f"It redirects to {response.url}, which has been requested.")

    async def _download_plain(self, request: Request) -> Response:
        """A request with no `Fetch` shares its spider's cookies, and waits out a busy host."""
        # Only `scrapy shell` downloads without starting the engine, and there each URL is typed.
        if self.crawler.engine.state is EngineState.SPIDER_OPEN:
            self.resources.guard.allow_host(clean_url(request.url))
        timeout = request.meta.get("download_timeout") or self.settings.getfloat("DOWNLOAD_TIMEOUT")
        if statuses := getattr(self.crawler.spider, "handle_httpstatus_list", None):
            request.meta.setdefault("handle_httpstatus_list", statuses)
        if self.settings.getbool("COOKIES_ENABLED") and not request.meta.get("dont_merge_cookies"):
            jar = self._jars[request.meta.get("cookiejar")]
        else:
            jar = CookieJar()
        # It may be a copy of a request that had another host or jar.
        if isinstance(request.headers.get("Cookie"), FromJar):
            del request.headers["Cookie"]
        page = current_output.get()
        while True:
            # A middleware may be holding up a page for this, and that page the host's last permit.
            permit = page.fetch.take_permit() if page and page.fetch else None
            fetch = Fetch(timeout=timeout, cookies=jar, permit=permit, under_way=bool(permit))
            try:
                return await _Download(self, request, fetch, is_plain=True).run(self.middleware)
            except Problem as problem:
                # Once sent, a request is not sent again: it may be a form.
                if problem.code is not Code.HOST_BUSY or fetch.hops:
                    raise
                await asyncio.sleep(problem.retry_after or 1)


class _Download:
    """One request, through its redirects, retries and replacements, to its final response."""

    def __init__(
        self,
        downloader: PoliteDownloader,
        wanted: Request,
        fetch: Fetch,
        *,
        is_plain: bool = False,
        is_robots: bool = False,
    ) -> None:
        self._downloader = downloader
        self._limiter = downloader.resources.limiter
        self._wanted = wanted
        self._fetch = fetch
        self._is_plain = is_plain
        self._is_robots = is_robots
        self._budget = asyncio.timeout(fetch.remaining)
        self._last_permit: Permit | None = None

    async def run(self, middleware: DownloaderMiddlewareManager) -> Response:
        fetch = self._fetch
        try:
            request = self._first_hop()
            async with self._budget:
                for _ in range(MAX_HOPS):
                    outcome = await middleware.download_async(self._transfer, request)
                    if isinstance(outcome, Response):
                        self._restore_meta(request.meta)
                        outcome.request = request
                        return outcome
                    request = self._next_hop(request, outcome)
            raise Problem(Code.REDIRECT_LOOP, f"A middleware keeps replacing {request.url}.")
        except TimeoutError:
            if self._budget.expired():
                raise timed_out(request.url, fetch, fetch.awaits_robots) from None
            raise
        finally:
            fetch.last_failure = None
            fetch.release_permit(self._limiter)

    def _restore_meta(self, meta: dict[str, Any]) -> None:
        """Spiders copy `response.meta` into their next request, which is another fetch."""
        meta.pop(FETCH, None)
        if self._is_plain:
            own = self._wanted.meta
            meta.pop("verbatim_url", None)
            meta.update({key: own[key] for key in (FETCH, "verbatim_url") if key in own})

    def _first_hop(self) -> Request:
        fetch, wanted = self._fetch, self._wanted
        url, credentials = split_credentials(clean_url(wanted.url))
        self._origin = origin_of(url)
        self._own_headers = Headers([*credentials.items(), *dict.items(wanted.headers)])
        fetch.origin = fetch.origin or self._origin
        fetch.attempt, fetch.redirected_from = 1, []
        # A spider may send its own request again, so that one must not be changed.
        if url == wanted.url and not self._is_plain and FETCH in wanted.meta:
            return self._with_headers(wanted)
        meta = wanted.meta | {FETCH: fetch, "verbatim_url": True}
        for name in ("redirect_urls", "redirect_times"):
            meta.pop(name, None)
        if credentials:
            meta["dont_cache"] = True
        return self._with_headers(wanted.replace(url=url, meta=meta, headers=None))

    def _next_hop(self, previous: Request, request: Request) -> Request:
        """What a middleware returned, be it a copy of the request before it or a new one."""
        url, credentials = split_credentials(clean_url(request.url))
        headers, stale = request.headers.copy(), [*_PER_HOP_HEADERS]
        if not stays_on(origin_of(previous.url), url):
            stale += ["Authorization", *self._fetch.headers]
        for name in stale:
            if headers.get(name) == previous.headers.get(name):
                headers.pop(name, None)
        headers.update(credentials)
        if request.method != previous.method:
            self._own_headers.pop("Content-Type", None)
        # A request with no callback would otherwise leave the one that it replaces unanswered.
        source = request if self._is_plain and request.callback else previous
        following = request.replace(
            url=url,
            headers=headers,
            meta=previous.meta | request.meta | {FETCH: self._fetch},
            callback=source.callback,
            errback=source.errback,
            cb_kwargs=source.cb_kwargs,
        )
        return self._with_headers(following)

    def _with_headers(self, request: Request) -> Request:
        """The request's own headers, and then its fetch's, each only on its own origin."""
        fetch, self._url = self._fetch, request.url
        for origin, headers in ((self._origin, self._own_headers), (fetch.origin, fetch.headers)):
            if headers and origin and stays_on(origin, request.url):
                for name, value in headers.items():
                    request.headers.setdefault(name, value)
        return request

    async def _transfer(self, request: Request) -> Response:
        # A middleware may have changed the URL in place.
        fetch, url = self._fetch, self._url if request.url == self._url else clean_url(request.url)
        fetch.proxy = request.meta.get("proxy")
        if self._is_plain and not fetch.under_way:
            await self._wait_for_host(host_of(url))
        # A redirect within a host is a part of one page, so it does not wait out the Crawl-delay.
        is_redirected = fetch.redirected_from and fetch.attempt == 1
        if is_redirected and self._last_permit and self._last_permit.host == host_of(url):
            self._limiter.waive_crawl_delay(self._last_permit)
        if not self._is_robots:
            fetch.awaits_robots = True
            await self._downloader.check_robots(url, fetch)
            fetch.awaits_robots = False
        permit = self._last_permit = await self._permit_for(host_of(url))
        crawler, started = self._downloader.crawler, time.monotonic()
        about = {"request": request, "spider": crawler.spider}
        status, error = None, "The download was stopped."
        has_failed = False
        crawler.signals.send_catch_log(signals.request_reached_downloader, **about)
        crawler.stats.inc_value("downloader/request_count")
        try:
            response = await self._downloader.resources.client.send(request, url, fetch)
        except Problem as problem:
            error = problem.detail
            has_failed = problem.code is Code.UNREACHABLE and not isinstance(problem, ProxyFailure)
            crawler.stats.inc_value("downloader/exception_count")
            raise
        else:
            status = response.status
            crawler.stats.inc_value("downloader/response_count")
            crawler.stats.inc_value("downloader/response_bytes", len(response.body))
            crawler.stats.inc_value(f"downloader/response_status_count/{response.status}")
            crawler.signals.send_catch_log(signals.response_downloaded, response=response, **about)
            return response
        finally:
            if self._is_robots:
                self._limiter.waive_crawl_delay(permit)
            # Only a first attempt counts, so that one broken page does not pass for three.
            elif fetch.attempt == 1 and (status or has_failed or self._budget.expired()):
                latency = request.meta.get("download_latency", 0)
                self._limiter.note_answer(permit.host, status, latency)
            self._limiter.release(permit)
            fetch.hops.append(
                Hop(url, time.monotonic() - started, status, None if status else error)
            )
            crawler.signals.send_catch_log(signals.request_left_downloader, **about)
            retries = 0 if request.meta.get("dont_retry") else request.meta.get("max_retry_times")
            if retries is not None:
                fetch.attempt = max(fetch.attempt, MAX_ATTEMPTS - retries)

    async def _wait_for_host(self, host: str) -> None:
        """The time limit starts after this wait."""
        self._budget.reschedule(None)
        self._fetch.permit = await self._limiter.acquire(host, deadline=math.inf)
        self._fetch.started = time.monotonic()
        self._budget.reschedule(asyncio.get_running_loop().time() + self._fetch.timeout)

    async def _permit_for(self, host: str) -> Permit:
        fetch = self._fetch
        if fetch.permit and fetch.permit.host != host:
            fetch.release_permit(self._limiter)
        permit = fetch.take_permit() or await self._limiter.acquire(
            host, deadline=fetch.deadline, urgent=fetch.urgent or fetch.under_way
        )
        fetch.under_way = True
        return permit


def downloader_of(crawler: Crawler) -> PoliteDownloader:
    return cast(PoliteDownloader, crawler.engine.downloader)
