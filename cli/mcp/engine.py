"""What the tools need done, by this process or by a server."""

from dataclasses import dataclass
from typing import Protocol

from lacewing.client import Result
from lacewing.extraction import Extraction
from lacewing.options.jobs import CrawlOptions, MapRequest
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.options.typed import ExtractRequest
from lacewing.page import Page
from lacewing.problems import Problem
from lacewing.search import SearchResults
from lacewing.site_index import SiteList
from lacewing.site_map import SiteMap


@dataclass(frozen=True, kw_only=True)
class CrawlState:
    id: str
    # None while it runs.
    stop_reason: str | None
    completed: int
    failed: int
    remaining: int
    skipped: dict[str, int]
    warnings: list[str]
    error: Problem | None


class Crawl(Protocol):
    async def state(self, wait: float = 0) -> CrawlState:
        """As soon as the crawl has ended, or after `wait` seconds."""

    async def results(self, start: int, limit: int) -> list[Result]: ...

    async def cancel(self) -> None: ...


class Engine(Protocol):
    """Each method raises `Problem`."""

    async def scrape(self, url: str, options: ScrapeOptions) -> Page: ...

    async def map(self, request: MapRequest) -> SiteMap: ...

    async def search(self, request: SearchRequest) -> SearchResults: ...

    async def extract(self, request: ExtractRequest) -> Extraction: ...

    async def sites(self) -> SiteList: ...

    async def start_crawl(self, options: CrawlOptions) -> Crawl: ...

    async def crawl(self, crawl_id: str) -> Crawl: ...
