"""Typed data for the pages that a crawl has fetched, with no further request."""

from dataclasses import replace
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from lacewing.problems import Problem
from lacewing.reading.source import Source
from lacewing.urls import host_of
from sites import registry
from sites.describing import describe
from sites.envelopes.failures import error_of
from sites.scraping.extractors import Extractors
from sites.scraping.fetching import FetchedPage


class TypedPages:
    """The setting TYPED_PAGES_CLASS names this, since the crawler does not import the sites."""

    def __init__(self) -> None:
        self._extractors: Extractors | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pages = cls()
        crawler.signals.connect(pages.aclose, signals.spider_closed)
        return pages

    async def aclose(self) -> None:
        if self._extractors:
            await self._extractors.aclose()

    async def read(self, source: Source, timeout: float) -> dict[str, Any] | None:
        """None if no typed site serves the page. A site's fault does not fail the page."""
        url = _public(source.url or "")
        try:
            entry = registry.installed().catalog.site(host_of(url))
            address = entry.address_at(url)
        except Problem:
            return None
        self._extractors = self._extractors or Extractors(registry.find_site)
        site, page = (
            registry.installed().spider(entry.domain),
            FetchedPage(replace(source, url=url), 0),
        )
        try:
            extracted = await self._extractors.read(site, address, page, timeout)
        except Problem as problem:
            return {"site": entry.domain, "data": None, "error": error_of(problem, None)}
        return {"site": entry.domain, "data": extracted.data}


def _public(url: str) -> str:
    """A page of a site's mirror counts as the site's own."""
    for site in registry.installed().sites.values():
        description = describe(site)
        for host in description.entry.hosts:
            route = description.mirrors.route(f"https://{host}{description.mirrors.root}/")
            if (public := route.to_public(url)) != url:
                return public
    return url
