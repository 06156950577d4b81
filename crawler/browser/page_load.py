"""One page in one tab: load it, act on it, and take what it shows."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from playwright.async_api import Error, Page
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.http import Response
from scrapy_playwright.page import PageMethod

from crawler.browser.actions import ActionRunner
from crawler.browser.failures import FailedRequest, FailureWatcher
from crawler.browser.handler import TabPage
from crawler.browser.interceptor import RequestInterceptor
from crawler.browser.proxy import ProxyPolicy
from crawler.browser.screenshots import take_screenshot
from crawler.browser.stability import StabilityWaiter
from crawler.browser.state import StorageSync
from crawler.browser.tab import Tab
from crawler.downloader import PoliteDownloader
from crawler.fetching.state import MAX_BODY_BYTES, Fetch
from lacewing.options.browser import Action, ScreenshotOptions
from lacewing.options.scrape import ScrapeOptions
from lacewing.page import Screenshot
from lacewing.problems import Code, Problem
from lacewing.urls import host_of, origin_of

# The share of the time left that is kept for reading the page, and the most that this is.
RESERVE_SHARE = 0.25
MOST_RESERVE_SECONDS = 4.0
_LEAST_SAVING_SECONDS = 2
_TLS_HINT = (
    "For a private CA, set SSL_CERT_FILE and install certutil (libnss3-tools), through which the"
    " browser learns of it."
)


@dataclass(frozen=True)
class RenderedPage:
    """What the browser showed of a page."""

    html: str
    url: str
    status: int
    # Whether it is another document than the one that was opened.
    has_navigated: bool
    screenshot: Screenshot | None
    warnings: list[str]
    # Why the page lacks some of its content.
    failure: FailedRequest | None
    script_results: list[Any]


class TabLost(Exception):
    """The tab or the whole browser crashed."""


class PageLoad:
    """One attempt at rendering one page."""

    def __init__(
        self,
        tab: Tab,
        downloader: PoliteDownloader,
        policy: ProxyPolicy,
        fetch: Fetch,
        options: ScrapeOptions,
    ) -> None:
        self._tab = tab
        self._policy = policy
        self._storage = StorageSync(tab, fetch.cookies)
        self._options = options
        self._until = fetch.deadline - min(RESERVE_SHARE * fetch.remaining, MOST_RESERVE_SECONDS)
        self._failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._interceptor = RequestInterceptor(tab, downloader, fetch, options, self._fail)
        self._stability = StabilityWaiter(tab, self._interceptor)
        self._failures = FailureWatcher(tab)
        self._failed_request: FailedRequest | None = None
        self._actions = ActionRunner(tab, self._wait_until_stable, self._until)
        self._skips_absent_targets = fetch.skips_absent_targets
        picture = options.screenshot_opts or ScreenshotOptions()
        self._picture = picture if options.screenshot else None
        self._screenshot: Screenshot | None = None
        self._url = self._html = ""
        self._is_awaited = True
        self._untrusted: set[str] = set()
        self._accepted_before = tab.proxy.accepted
        self.has_acted = False

    async def run(self, url: str, first: Response | None) -> RenderedPage:
        """`first` is the document at `url`. Without it, the browser asks for it itself."""
        tab = self._tab
        tab.proxy.policy, tab.on_lost = self._policy, lambda: self._fail(TabLost())
        tab.page.on("requestfailed", self._check_tls)
        tab.page.on("requestfailed", self._check_proxy)
        work = asyncio.create_task(self._work(url, first))
        try:
            ends: list[asyncio.Future[Any]] = [work, self._failure]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            if self._failure.done():
                raise self._failure.result()
            return work.result()
        finally:
            work.cancel()
            work.add_done_callback(lambda done: done.cancelled() or done.exception())
            self._interceptor.close()
            tab.page.remove_listener("requestfailed", self._check_tls)
            tab.page.remove_listener("requestfailed", self._check_proxy)
            tab.proxy.policy = tab.on_lost = None
            # A login that worked is kept, even if a later step failed or ran out of time.
            seconds = max(self._until - time.monotonic(), _LEAST_SAVING_SECONDS)
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._storage.save(), seconds)

    async def _wait_until_stable(self) -> None:
        await self._stability.wait_until_stable(self._until)

    async def _snapshot(self) -> str:
        """The stable page's HTML. If it moves on while it is being read, the next one is read."""
        html = None
        await self._actions.scroll_to_unseen()
        while True:
            navigations = self._interceptor.navigations
            try:
                self._failed_request = await self._failures.cause_of_gap(self._stability.unanswered)
                self._url, html = await self._tab.call("snapshot", MAX_BODY_BYTES)
                if self._picture:
                    self._screenshot = await take_screenshot(self._tab, self._picture)
            except Error:
                if navigations == self._interceptor.navigations:
                    raise
            if navigations == self._interceptor.navigations:
                break
            await self._wait_until_stable()
        if html is None:
            raise Problem(Code.TOO_COMPLEX, f"The rendered page is over {MAX_BODY_BYTES >> 20} MB.")
        self._html = str(html)
        return self._html

    async def _work(self, url: str, first: Response | None) -> RenderedPage:
        await self._prepare(url, first)
        self._stability.start()
        self._failures.start()
        try:
            await self._tab.chromium.download_request(self._request(url))
        finally:
            self._stability.stop()
            self._failures.stop()
        # A script may have gone to about:blank.
        url = self._url if self._url.startswith("http") else url
        status, has_navigated = self._interceptor.status, self._interceptor.has_moved
        return RenderedPage(
            self._html,
            url,
            status,
            has_navigated,
            self._screenshot,
            self._warnings(),
            self._failed_request,
            self._actions.script_results,
        )

    async def _prepare(self, url: str, first: Response | None) -> None:
        page = self._tab.page
        # From one fragment of a document to another, nothing would be loaded.
        if page.url.partition("#")[0] == url.partition("#")[0]:
            await page.goto("about:blank")
        if picture := self._picture:
            await self._tab.resize(picture.width, picture.height)
        if picture or self._options.actions:
            await self._tab.draw_in_full()
        await self._storage.load(url)
        await self._interceptor.open(url, first)

    def _request(self, url: str) -> Request:
        """scrapy-playwright waits for the page to be stable after each of its methods."""
        actions = enumerate(self._options.actions, 1)
        # This one does nothing, so that the page is stable before the first action.
        methods = [PageMethod(lambda _: None)]
        methods += [PageMethod(partial(self._act, number, action)) for number, action in actions]
        if self._options.wait_for:
            methods.append(PageMethod(self._await_element))
        if self._picture and (self._picture.wait_selector or self._picture.full_page):
            methods.append(PageMethod(self._prepare_screenshot))
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_page": TabPage(self._tab.page, self._wait_until_stable, self._snapshot),
            "playwright_include_page": True,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": methods,
        }
        return Request(url, meta=meta)

    async def _act(self, number: int, action: Action, _: Page) -> None:
        # What `wait_for` names may be on the page that the actions lead away from.
        if number == 1 and (selector := self._options.wait_for):
            self._is_awaited = not await self._actions.is_there(selector)
        self.has_acted = True
        if action.type == "evaluate":
            await self._interceptor.expect_script()
        if not (self._skips_absent_targets and await self._actions.skip(number, action)):
            await self._actions.perform(number, action)

    async def _await_element(self, _: Page) -> None:
        if self._is_awaited and self._options.wait_for:
            await self._actions.wait_for("`wait_for`", self._options.wait_for)

    async def _prepare_screenshot(self, _: Page) -> None:
        assert self._picture
        if selector := self._picture.wait_selector:
            await self._actions.wait_for("The screenshot's `wait_selector`", selector)
        if self._picture.full_page:
            await self._tab.call("scrollThrough")

    def _check_tls(self, request: BrowserRequest) -> None:
        """The first document came by a plain fetch, so the browser may yet distrust its host."""
        if not (request.failure or "").startswith("net::ERR_CERT_"):
            return
        host = host_of(request.url)
        if self._tab.page.url.startswith(f"{origin_of(request.url)}/"):
            detail = f"The browser does not trust the certificate of {host} ({request.failure})."
            self._fail(Problem(Code.TLS, detail, hint=_TLS_HINT))
        self._untrusted.add(host)

    def _check_proxy(self, request: BrowserRequest) -> None:
        """When Chromium's network process starts again, its open tabs have lost their proxies."""
        is_refused = request.failure == "net::ERR_SOCKS_CONNECTION_FAILED"
        is_unused = self._tab.proxy.accepted == self._accepted_before
        if is_refused and is_unused and self._interceptor.navigations:
            self._tab.chromium.browser_provider.kill()
            self._fail(TabLost())

    def _warnings(self) -> list[str]:
        warnings = self._actions.warnings
        if awaited := self._stability.gave_up_on:
            warnings.append(f"The page was read while it still waited for {awaited}.")
        if hosts := ", ".join(sorted(self._policy.refused)[:5]):
            warnings.append(
                f"The page was kept from private addresses ({hosts}); see LACEWING_ALLOW_NETWORKS."
            )
        if hosts := ", ".join(sorted(self._untrusted)[:5]):
            warnings.append(f"The page was kept from hosts with a bad certificate ({hosts}).")
        if parts := ", ".join(self._interceptor.disallowed[:5]):
            warnings.append(
                f"robots.txt keeps us from some of the page's frames or data ({parts})."
            )
        return warnings

    def _fail(self, error: Exception) -> None:
        if not self._failure.done():
            self._failure.set_result(error)
