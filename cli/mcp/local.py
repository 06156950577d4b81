"""The tools' work, done in this process.

Every URL comes from a model, so unlike the other commands this one allows no typed host.
"""

import math
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from secrets import token_bytes
from tempfile import TemporaryFile
from typing import IO

from cli.mcp.engine import Engine
from cli.mcp.local_crawl import LocalCrawl
from crawler.discovery import map_site
from crawler.fetching.hosts import LocalHostLimiter
from crawler.fetching.state import Fetch
from crawler.running import open_spider
from crawler.search.searching import search
from crawler.spiders.crawl import CrawlSpider
from lacewing.extraction import Extraction
from lacewing.options.jobs import CrawlOptions, MapRequest
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.options.typed import ExtractRequest
from lacewing.page import Page
from lacewing.problems import Code, Problem
from lacewing.search import SearchResults
from lacewing.settings import FetchSettings
from lacewing.site_index import SiteList
from lacewing.site_map import SiteMap
from sites import registry
from sites.authoring import Site
from sites.authoring.extractors import Extractors
from sites.authoring.visiting import visit
from sites.catalog.entries import Address
from sites.catalog.index import site_list
from worker.typed.answering import Answering, Fetched
from worker.typed.cursors import Cursors
from worker.typed.records import Record

_MOST_RUNNING_CRAWLS = 8


@asynccontextmanager
async def open_local() -> AsyncIterator[Engine]:
    # It has no name, so it goes even if the client kills us.
    with TemporaryFile() as results:
        async with (
            open_spider(CrawlSpider) as spider,
            aclosing(LocalEngine(spider, results)) as engine,
        ):
            yield engine


class LocalEngine:
    def __init__(self, spider: CrawlSpider, results: IO[bytes]) -> None:
        self._spider = spider
        self._results = results
        self._crawls: dict[str, LocalCrawl] = {}
        self._site_limiters: dict[str, LocalHostLimiter] = {}
        self._extractors: Extractors | None = None
        secret = token_bytes(32)
        self._cursors = Cursors(lambda: secret)

    async def aclose(self) -> None:
        for crawl in self._crawls.values():
            await crawl.cancel()
        if self._extractors:
            await self._extractors.aclose()

    async def scrape(self, url: str, options: ScrapeOptions) -> Page:
        fetch = Fetch.for_options(options, urgent=True)
        return (await self._spider.scraper.scrape(url, options, fetch)).reading.page

    async def map(self, request: MapRequest) -> SiteMap:
        return await map_site(self._spider.scraper, request, urgent=True)

    async def search(self, request: SearchRequest) -> SearchResults:
        return await search(self._spider, request)

    async def extract(self, request: ExtractRequest) -> Extraction:
        installed = registry.installed()
        answering = Answering(installed.catalog, self._cursors, request)
        site = installed.sites[answering.site.domain]()
        while address := answering.wanted:
            try:
                answering.add(await self._extract_page(site, address, request.timeout), None)
            except Problem as problem:
                answering.add(problem, None)
        return answering.envelope()

    async def sites(self) -> SiteList:
        return site_list(registry.installed().catalog)

    async def start_crawl(self, options: CrawlOptions) -> LocalCrawl:
        running = [crawl.id for crawl in self._crawls.values() if crawl.is_running]
        if len(running) >= _MOST_RUNNING_CRAWLS:
            detail = f"These crawls are running, and no more can: {', '.join(running)}."
            raise Problem(Code.QUEUE_FULL, detail, hint="Wait for one to end, or cancel it.")
        crawl = LocalCrawl(self._spider, options, self._results)
        self._crawls[crawl.id] = crawl
        return crawl

    async def crawl(self, crawl_id: str) -> LocalCrawl:
        if crawl_id not in self._crawls:
            hint = "A crawl lasts as long as this MCP server runs. Start it again."
            raise Problem(Code.NOT_FOUND, f"There is no crawl {crawl_id[:40]!r}.", hint=hint)
        return self._crawls[crawl_id]

    async def _extract_page(self, site: Site, address: Address, timeout: float) -> Fetched:
        self._extractors = self._extractors or Extractors()
        pace = FetchSettings(host_rps=site.rate_limit.requests_per_second)
        limiter = self._site_limiters.setdefault(site.domain, LocalHostLimiter(pace))
        limiter.release(await limiter.acquire(site.domain, deadline=math.inf))
        fetch = Fetch(timeout=timeout, urgent=True)
        found = await visit(site, address, self._spider.scraper, fetch)
        extracted = await self._extractors.read(site, address, found, fetch.remaining)
        return Fetched(Record.of(extracted), found.credits)
