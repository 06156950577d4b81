"""Renders pages for one crawler, and tries again if the browser crashes or a page's data fails."""

import asyncio
import logging
import time

from playwright.async_api import Error
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.browser.handler import StartFailed
from crawler.browser.page_load import PageLoad, RenderedPage, TabLost
from crawler.browser.pool import Browser, Disposal
from crawler.browser.proxy import ProxyPolicy
from crawler.browser.tab import ScriptFailed
from crawler.downloader import downloader_of
from crawler.fetching.state import Fetch
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem

# A page may be in the browser through no fault of its own when that crashes, even twice.
MAX_ATTEMPTS = 3
# The pause before a page whose data failed is loaded once more.
RETRY_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self._downloader = downloader_of(crawler)
        resources = self._resources = self._downloader.resources
        resources.browser = resources.browser or Browser(crawler, resources.settings)
        self._browser = resources.browser

    async def render(
        self, url: str, first: Response | None, options: ScrapeOptions, fetch: Fetch
    ) -> RenderedPage:
        """The page at `url`, whose document is `first` if that has been fetched already."""
        async with self._browser.slot_for(fetch):
            try:
                async with asyncio.timeout(fetch.remaining):
                    return await self._render(url, first, options, fetch)
            except TimeoutError:
                raise Problem(
                    Code.TIMEOUT,
                    f"The browser did not finish the page in {fetch.timeout:.3g} s:"
                    " it loads too slowly, or one of its scripts never ends.",
                ) from None

    async def _render(
        self, url: str, first: Response | None, options: ScrapeOptions, fetch: Fetch
    ) -> RenderedPage:
        incomplete = None
        policy = ProxyPolicy(self._resources.client.router, fetch.proxy)
        for attempt in range(1, MAX_ATTEMPTS + 1):
            load, started = None, time.monotonic()
            try:
                async with self._browser.tab_for(fetch, _disposal(options, fetch)) as tab:
                    load = PageLoad(tab, self._downloader, policy, fetch, options)
                    page = await load.run(url, first)
                # Running the actions again could send a form twice.
                may_pass = page.failure and page.failure.is_transient and not load.has_acted
                has_time = fetch.remaining > 2 * (time.monotonic() - started + RETRY_SECONDS)
                if incomplete or not (may_pass and has_time):
                    return page
                incomplete = page
                await asyncio.sleep(RETRY_SECONDS)
            except StartFailed:
                if attempt == MAX_ATTEMPTS:
                    raise
            except ScriptFailed as error:
                detail = f"The page's scripts keep it from being read ({error.message[:200]})."
                raise Problem(Code.TOO_COMPLEX, detail, hint="Try mode=static.") from None
            except (TabLost, Error) as error:
                logger.info("The browser lost a page: %s", str(error).partition("\n")[0])
                if load and load.has_acted:
                    # Running the actions again could send a form twice.
                    detail = "The browser crashed while it ran the actions."
                    raise Problem(
                        Code.BROWSER_UNAVAILABLE, detail, hint="Try again.", retryable=True
                    ) from None
        if incomplete:
            return incomplete
        raise Problem(
            Code.TOO_COMPLEX,
            f"The browser crashed or lost the page {MAX_ATTEMPTS} times.",
            hint="It may need more memory than a tab may have. Try mode=static.",
        )


def _disposal(options: ScrapeOptions, fetch: Fetch) -> Disposal:
    if options.actions or options.screenshot:
        return "close"
    # A job's pages share their cookies anyway.
    if not fetch.urgent:
        return "keep"
    return "close" if fetch.is_private else "wipe"
