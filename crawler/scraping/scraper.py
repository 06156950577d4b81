"""What a program calls to fetch or scrape one URL through a spider's engine, and wait for it."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.callbacks import Answer, Output
from crawler.downloader import downloader_of
from crawler.fetching.rules import RobotsRules
from crawler.fetching.state import Fetch, timed_out
from crawler.items import FailureItem, PageItem, PendingItem
from crawler.resources import resources_of
from crawler.scraping.pages import crawl_page
from crawler.scraping.reader import PageReader
from crawler.scraping.results import Scraped
from lacewing.options.scrape import ScrapeOptions
from lacewing.page import Page
from lacewing.problems import Problem
from lacewing.reading.source import Observer, Source
from lacewing.urls import clean_url, without_credentials


class Scraper:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.resources = resources_of(crawler)

    async def fetch(self, url: str, fetch: Fetch) -> Response:
        """The final response, whatever its status."""
        call = _Call(url, Output(self.crawler), yields_item=False)
        await call.output.crawl(url, fetch, call.parse)
        response: Response = call.result()
        return response

    async def scrape(
        self,
        url: str,
        options: ScrapeOptions,
        fetch: Fetch | None = None,
        *,
        observe: Observer | None = None,
        yields_item: bool = True,
        boilerplate: frozenset[int] = frozenset(),
    ) -> Scraped:
        """The page as the pipelines left it. One that is read only on the way to something else,
        such as a map, is no item."""
        fetch = fetch or Fetch.for_options(options)
        call = _Call(url, Output(self.crawler), yields_item)
        reader = PageReader(
            self.crawler, options, fetch, boilerplate, observe=observe, fills_json=yields_item
        )
        await crawl_page(url, reader, call.parse, call.output)
        scraped: Scraped = call.result()
        return scraped

    async def read(
        self,
        source: Source,
        options: ScrapeOptions,
        fetch: Fetch | None = None,
        *,
        observe: Observer | None = None,
        yields_item: bool = True,
    ) -> Scraped:
        """`scrape` for a body that the caller supplies."""
        fetch = fetch or Fetch.for_options(options, urgent=True)
        call = _Call(source.url or "", Output(self.crawler), yields_item)
        page: Scraped | Problem
        try:
            reader = PageReader(self.crawler, options, fetch, observe=observe)
            page = Scraped(source, await reader.with_json(source, await reader.read(source)), {})
        except Problem as problem:
            page = problem
        await call.output.process(call.parse(page))
        scraped: Scraped = call.result()
        return scraped

    async def robots(self, url: str, fetch: Fetch) -> RobotsRules:
        """The rules of this URL's origin, fetched if they are not known."""
        try:
            async with asyncio.timeout(fetch.remaining):
                return await downloader_of(self.crawler).robots(clean_url(url), fetch)
        except TimeoutError:
            raise timed_out(clean_url(url), fetch, at_robots=True) from None
        finally:
            fetch.release_permit(self.resources.limiter)

    def known_robots(self, url: str) -> RobotsRules | None:
        return self.resources.robots.known(url)


class _Call:
    """The callback of a request whose sender wants its result."""

    def __init__(self, url: str, output: Output, yields_item: bool) -> None:
        self.output = output
        self._url = url
        self._yields_item = yields_item
        self._result: Answer | Scraped | None = None
        self._pending: PendingItem | None = None

    async def parse(self, result: Answer | Scraped) -> AsyncIterator[Any]:
        self._result = result
        if self._yields_item and isinstance(result, Scraped):
            self._pending = PendingItem(PageItem(result.reading.page.to_dict()))
            yield self._pending.item
        elif self._yields_item and isinstance(result, Problem):
            yield FailureItem(url=without_credentials(self._url), error=result.to_dict())

    def result(self) -> Any:
        result, self._result = self._result, None
        if result is None or isinstance(result, Exception):
            raise result or self.output.problem()
        if not (self._pending and isinstance(result, Scraped)):
            return result
        item = self._pending.after_pipelines(self.output)
        read, page = result.reading.page, Page.from_dict(item)
        is_edited = (page.markdown, page.text) != (read.markdown, read.text)
        reading = replace(result.reading, page=page)
        return replace(result, reading=reading, item=item, is_edited=is_edited)
