"""`scrapy crawl page -a url=...`: one scrape, with the API's options as arguments."""

from collections.abc import AsyncIterator
from http.cookiejar import CookieJar
from typing import Any

from crawler.fetching.state import Fetch
from crawler.spiders.base import LacewingSpider
from lacewing.options.scrape import ScrapeRequest
from lacewing.problems import Problem, invalid
from lacewing.reading.source import Source
from lacewing.urls import without_credentials


class PageSpider(LacewingSpider):
    """Gives a page for each URL, or `{url, error}`. Any error makes the exit status non-zero."""

    name = "page"

    async def start(self) -> AsyncIterator[Any]:
        request = self.load_options(ScrapeRequest)
        if given := request.differing_from_default("response_format", "session", "max_age"):
            self.fail(invalid(f"`{given[0]}` applies only in the API.", f"Drop `{given[0]}`."))
        with self.cookies(is_saved=True) as jar:
            urls = request.urls or [request.url or ""]
            problems = [await self._scrape(url, request, jar) for url in urls]
        for problem in filter(None, problems):
            self.fail(problem)
        return
        yield

    async def _scrape(self, url: str, request: ScrapeRequest, jar: CookieJar) -> Problem | None:
        try:
            if request.html is None:
                self.allow_typed_host(url)
                await self.scraper.scrape(url, request, Fetch.for_options(request, cookies=jar))
            else:
                source = Source(body=request.html, url=without_credentials(url) or None)
                await self.scraper.read(source, request)
        except Problem as problem:
            return problem
        return None
