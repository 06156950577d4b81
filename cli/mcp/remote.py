"""The tools' work, done by a Lacewing server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from cli.mcp.engine import Crawl, CrawlState, Engine
from lacewing.client import AsyncClient, AsyncJob, JobFailed, Result
from lacewing.decoding import build
from lacewing.extraction import Extraction
from lacewing.learning import LearnedSchema
from lacewing.options.jobs import CrawlOptions, MapRequest
from lacewing.options.learning import LearnRequest
from lacewing.options.passages import PassageQuery
from lacewing.options.schema import dump
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.options.typed import ExtractRequest
from lacewing.page import Page
from lacewing.passages import Passages
from lacewing.search import SearchResults
from lacewing.site_index import SiteList
from lacewing.site_map import SiteMap


@asynccontextmanager
async def open_remote(url: str) -> AsyncIterator[Engine]:
    # MCP clients give up on a call after a minute or so. The model is told when to try again.
    async with AsyncClient(url, retries=0) as client:
        yield RemoteEngine(client)


class RemoteEngine:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    async def scrape(self, url: str, options: ScrapeOptions) -> Page:
        return await self._client.scrape(url, **dump(options, ScrapeOptions))

    async def map(self, request: MapRequest) -> SiteMap:
        return await self._client.map(**dump(request, MapRequest))  # type: ignore[call-arg]

    async def learn(self, request: LearnRequest) -> LearnedSchema:
        return await self._client.learn(**dump(request, LearnRequest))  # type: ignore[call-arg]

    async def search(self, request: SearchRequest) -> SearchResults:
        return await self._client.search(**dump(request, SearchRequest))  # type: ignore[call-arg]

    async def extract(self, request: ExtractRequest) -> Extraction:
        answers = self._client.extract_many([dump(request, ExtractRequest)])
        [extraction] = [one async for one in answers]
        return extraction

    async def sites(self) -> SiteList:
        return await self._client.sites()

    async def start_crawl(self, options: CrawlOptions) -> Crawl:
        job = await self._client.crawl(**dump(options, CrawlOptions))  # type: ignore[call-arg]
        return RemoteCrawl(job)

    async def crawl(self, crawl_id: str) -> Crawl:
        return RemoteCrawl(await self._client.job(crawl_id))


class RemoteCrawl:
    """It lasts for one call of a tool, so its job's report is fresh."""

    def __init__(self, job: AsyncJob) -> None:
        self._job = job

    async def state(self, wait: float = 0) -> CrawlState:
        if wait:
            # The report tells of both.
            with suppress(TimeoutError, JobFailed):
                await self._job.wait(wait)
        return build(CrawlState, vars(self._job.report))

    async def results(self, start: int, limit: int) -> list[Result]:
        return await self._job.results(start, limit)

    async def search(self, wanted: PassageQuery) -> Passages:
        return await self._job.search(wanted.query, wanted.limit)

    async def cancel(self) -> None:
        await self._job.cancel()
