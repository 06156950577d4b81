"""`scrapy crawl map -a url=...`: a site's URLs, with the API's options as arguments."""

from collections.abc import AsyncIterator
from typing import Any

from crawler.discovery import map_site
from crawler.spiders.base import LacewingSpider
from lacewing.options.jobs import MapRequest
from lacewing.problems import Problem
from lacewing.site_map import SiteMap


class MapSpider(LacewingSpider):
    """Gives `{url, source, lastmod}` for each URL."""

    name = "map"

    async def start(self) -> AsyncIterator[Any]:
        try:
            site_map = await self.map(self.load_options(MapRequest))
        except Problem as problem:
            self.fail(problem)
        for warning in site_map.warnings:
            self.logger.warning("%s", warning)
        return
        yield

    async def map(self, request: MapRequest, *, urgent: bool = False) -> SiteMap:
        return await map_site(self.scraper, request, urgent=urgent)
