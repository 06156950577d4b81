"""The tools' work, done in this process.

Every URL comes from a model, so unlike the other commands this one allows no typed host.
"""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from tempfile import TemporaryFile
from typing import IO

from cli.mcp.engine import Engine
from cli.mcp.local_crawl import LocalCrawl
from crawler.discovery import map_site
from crawler.fetching.state import Fetch
from crawler.running import open_spider
from crawler.scraping.learning import learn
from crawler.search.searching import search
from crawler.spiders.page import PageSpider
from lacewing.extraction import Extraction
from lacewing.learning import LearnedSchema
from lacewing.options.jobs import CrawlOptions, MapRequest
from lacewing.options.learning import LearnRequest
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.options.typed import ExtractRequest
from lacewing.page import Page
from lacewing.problems import Code, Problem
from lacewing.search import SearchResults
from lacewing.site_index import SiteList
from lacewing.site_map import SiteMap
from sites import registry
from sites.catalog.index import site_list
from sites.local import LocalExtractions

_MOST_RUNNING_CRAWLS = 8


@asynccontextmanager
async def open_local() -> AsyncIterator[Engine]:
    # It has no name, so it goes even if the client kills us.
    with TemporaryFile() as results:
        async with (
            open_spider(PageSpider) as spider,
            aclosing(LocalEngine(spider, results)) as engine,
        ):
            yield engine


class LocalEngine:
    def __init__(self, spider: PageSpider, results: IO[bytes]) -> None:
        self._spider = spider
        self._results = results
        self._crawls: dict[str, LocalCrawl] = {}
        self._extractions = LocalExtractions(spider.scraper)

    async def aclose(self) -> None:
        for crawl in self._crawls.values():
            await crawl.cancel()
            crawl.close()
        await self._extractions.aclose()

    async def scrape(self, url: str, options: ScrapeOptions) -> Page:
        fetch = Fetch.for_options(options, urgent=True)
        return (await self._spider.scraper.scrape(url, options, fetch)).reading.page

    async def map(self, request: MapRequest) -> SiteMap:
        return await map_site(self._spider.scraper, request, urgent=True)

    async def learn(self, request: LearnRequest) -> LearnedSchema:
        return await learn(
            self._spider.scraper, request, Fetch(timeout=request.timeout, urgent=True)
        )

    async def search(self, request: SearchRequest) -> SearchResults:
        return await search(self._spider, request)

    async def extract(self, request: ExtractRequest) -> Extraction:
        return await self._extractions.extract(request)

    async def sites(self) -> SiteList:
        return site_list(registry.installed().catalog)

    async def start_crawl(self, options: CrawlOptions) -> LocalCrawl:
        running = [crawl.id for crawl in self._crawls.values() if crawl.is_running]
        if len(running) >= _MOST_RUNNING_CRAWLS:
            detail = f"These crawls are running, and no more can: {', '.join(running)}."
            raise Problem(Code.QUEUE_FULL, detail, hint="Wait for one to end, or cancel it.")
        crawl = LocalCrawl(self._spider.scraper.resources, options, self._results)
        self._crawls[crawl.id] = crawl
        return crawl

    async def crawl(self, crawl_id: str) -> LocalCrawl:
        if crawl_id not in self._crawls:
            hint = "A crawl lasts as long as this MCP server runs. Start it again."
            raise Problem(Code.NOT_FOUND, f"There is no crawl {crawl_id[:40]!r}.", hint=hint)
        return self._crawls[crawl_id]
