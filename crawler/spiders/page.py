"""`scrapy crawl page -a url=...`: one scrape, with the API's options as arguments."""

from collections.abc import AsyncIterator
from typing import Any

from crawler.credentials import CookieJars, first_origin, scoped_headers
from crawler.fetching.state import Fetch
from crawler.spiders.base import LacewingSpider
from lacewing.options.scrape import ScrapeRequest
from lacewing.problems import Problem, invalid
from lacewing.reading.formats.supplied import supplied_source
from lacewing.urls import clean_url, without_credentials


class PageSpider(LacewingSpider):
    """Gives a page for each URL, or `{url, error}`. Any error makes the exit status non-zero."""

    name = "page"

    async def start(self) -> AsyncIterator[Any]:
        request = self.load_options(ScrapeRequest)
        if given := request.differing_from_default("response_format", "session", "max_age"):
            self.fail(invalid(f"`{given[0]}` applies only in the API.", f"Drop `{given[0]}`."))
        with self.cookies(is_saved=True) as jar:
            jars = CookieJars(jar, request.url)
            urls = request.urls or [request.url or ""]
            problems = [await self._scrape(url, request, jars) for url in urls]
        for problem in filter(None, problems):
            self.fail(problem)
        return
        yield

    async def _scrape(self, url: str, request: ScrapeRequest, jars: CookieJars) -> Problem | None:
        try:
            if not request.supplied:
                self.allow_typed_host(url)
                await self.scraper.scrape(url, request, _fetch_for(url, request, jars))
            else:
                source = supplied_source(without_credentials(url) or None, **request.supplied)
                await self.scraper.read(source, request)
        except Problem as problem:
            return problem
        return None


def _fetch_for(typed: str, request: ScrapeRequest, jars: CookieJars) -> Fetch:
    try:
        url = clean_url(typed)
    except Problem:  # The scrape reports it, as an item.
        return Fetch.for_options(request)
    headers, withheld = scoped_headers(
        request.custom_headers, first_origin(request.urls or ()), url
    )
    jar = jars.for_url(url, lacks_headers=bool(withheld))
    return Fetch.for_options(request, headers=headers, warning=withheld, cookies=jar)
