"""Pace, fetch and extract: one page of a site, for a spider, the MCP server and a worker alike."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable

from crawler.fetching.hosts import HostLimiter, LocalHostLimiter, Permit
from crawler.fetching.state import Fetch
from crawler.scraping.scraper import Scraper
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings
from sites.authoring import Site
from sites.catalog.entries import Address
from sites.envelopes.records import Extracted
from sites.scraping.extractors import Extractors, SiteFinder
from sites.scraping.fetching import fetch_page


class SiteScraper:
    """Holds each site to its `rate_limit`, with a limiter that `new_limiter` makes for it."""

    def __init__(
        self,
        find_site: SiteFinder,
        new_limiter: Callable[[FetchSettings], HostLimiter] = LocalHostLimiter,
    ) -> None:
        self._extractors = Extractors(find_site)
        self._new_limiter = new_limiter
        self._limiters: dict[str, HostLimiter] = {}
        # Only the first in each queue asks for a permit, so that permits come in order.
        self._queues: dict[tuple[str, bool], asyncio.Lock] = defaultdict(asyncio.Lock)

    async def scrape(
        self,
        site: Site,
        address: Address,
        scraper: Scraper,
        fetch: Fetch,
        max_wait: float = math.inf,
    ) -> tuple[Extracted, int]:
        """The data and its price. The wait for a permit uses up `timeout` only if it is bounded."""
        permit = await self._permit(site, max_wait, fetch.urgent)
        if max_wait == math.inf:
            fetch.started = time.monotonic()
        try:
            page = await fetch_page(site, address, scraper, fetch)
        finally:
            self._limiters[site.domain].release(permit)
        return await self._extractors.read(site, address, page, fetch.remaining), page.credits

    async def aclose(self) -> None:
        await self._extractors.aclose()

    async def _permit(self, site: Site, max_wait: float, urgent: bool) -> Permit:
        limit, until = site.rate_limit, time.monotonic() + max_wait
        if site.domain not in self._limiters:
            pace = FetchSettings(
                host_rps=limit.requests_per_second, host_concurrency=limit.max_concurrent
            )
            self._limiters[site.domain] = self._new_limiter(pace)
        limiter, queue = self._limiters[site.domain], self._queues[site.domain, urgent]
        try:
            async with asyncio.timeout(max_wait) as queueing, queue:
                queueing.reschedule(None)
                return await limiter.acquire(f"site:{site.domain}", deadline=until, urgent=urgent)
        except TimeoutError:
            raise _rate_limited(site, max_wait) from None
        except Problem as problem:
            if problem.code is Code.HOST_BUSY:
                raise _rate_limited(site, problem.retry_after or 1) from None
            raise


def _rate_limited(site: Site, retry_after: float) -> Problem:
    limit = site.rate_limit
    return Problem(
        Code.HOST_BUSY,
        f"{site.domain} is held to {limit.requests_per_second:g} requests a second and"
        f" {limit.max_concurrent} at once, and no turn came soon enough.",
        hint="Wait for Retry-After seconds. The limit is the site's own; no caller can lift it.",
        retry_after=retry_after,
    )
