"""How a site runs under `scrapy crawl`, `scrapy shell` and scrapyd."""

import math
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any, ClassVar

from scrapy.http import Response

from crawler.fetching.state import Fetch
from lacewing.options.typed import SpiderArguments
from lacewing.problems import Problem
from sites.authoring import Site
from sites.catalog.catalog import address_for, chosen_resources
from sites.catalog.entries import Address, ResourceEntry
from sites.describing import describe
from sites.envelopes.records import Extracted
from sites.scraping.extracting import extract
from sites.scraping.extractors import SiteFinder
from sites.scraping.fetching import allow_mirror, source_of
from sites.scraping.scraper import SiteScraper


class SiteSpider(Site):
    """The `start` and `parse` that the spider loader adds to each site."""

    _find_site: ClassVar[SiteFinder]

    @classmethod
    def of(cls, site: type[Site], find_site: SiteFinder) -> type[Site]:
        # The module is part of the site's revision, which the child processes must recognise.
        members = {"__module__": site.__module__, "_find_site": staticmethod(find_site)}
        return type(site.__name__, (site, cls), members)

    async def start(self) -> AsyncIterator[dict[str, Any]]:
        """Yields each object resource once, and each entry of a list."""
        given, entry = self.load_options(SpiderArguments), describe(type(self)).entry
        try:
            address = address_for(entry, given)
            resources = chosen_resources(entry, address, given)
            async with aclosing(SiteScraper(type(self)._find_site)) as sites:
                async for extracted in self._pages(sites, address, given):
                    for item in _items(extracted, resources):
                        yield item
                    resources = [resource for resource in resources if resource.is_list]
        except Problem as problem:
            self.fail(problem)

    def parse(self, response: Response, **_: Any) -> Iterator[dict[str, Any]]:
        """For `scrapy shell`, `scrapy parse` and a Request of your own: a response's items."""
        described = describe(type(self))
        home = f"{self.scheme}://{self.domain}{self.mirror_root}/"
        url = described.mirrors.route(home).to_public(response.url)
        address, source = described.entry.address_at(url), replace(source_of(response), url=url)
        return _items(extract(self, source, address), described.entry.page_at(address).resources)

    async def _pages(
        self, sites: SiteScraper, address: Address, given: SpiderArguments
    ) -> AsyncIterator[Extracted]:
        seen: set[str] = set()
        most = (given.max_pages or math.inf) if given.paginate else 1
        while address.url not in seen and len(seen) < most:
            allow_mirror(self, address)
            fetch = Fetch(timeout=given.timeout)
            extracted, _ = await sites.scrape(self, address, self.scraper, fetch)
            # Past its end, a list may redirect to a page that has been read.
            if extracted.url in seen:
                return
            seen.add(extracted.url)
            yield extracted
            address = replace(address, url=extracted.next_url or extracted.url)


def _items(extracted: Extracted, resources: list[ResourceEntry]) -> Iterator[dict[str, Any]]:
    for resource in resources:
        value = extracted.data[resource.name]
        yield from value if resource.is_list else [value]
