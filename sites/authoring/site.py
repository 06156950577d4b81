"""The base of every typed site. It is a Scrapy spider, whose name is its domain."""

import math
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Literal

from scrapy.http import Response

from crawler.fetching.downloader import downloader_of
from crawler.fetching.hosts import LocalHostLimiter
from crawler.fetching.state import Fetch
from crawler.spiders.base import LacewingSpider
from lacewing.options.typed import SpiderArguments
from lacewing.problems import Problem, invalid
from lacewing.settings import FetchSettings
from sites.authoring.describing import Description, describe
from sites.authoring.extracting import Extracted, extract
from sites.authoring.extractors import Extractors
from sites.authoring.visiting import Visit, source_of, visit
from sites.catalog.catalog import check_version, chosen_resources
from sites.catalog.entries import Address, ResourceEntry
from sites.catalog.limits import RateLimit
from sites.catalog.locales import Locales

# What a spider sets on itself, which would hide a method of the same name.
_SPIDER_STATE = {
    *("name", "allowed_domains", "start_urls", "crawler", "settings", "scraper", "arguments"),
    *("fetch_settings", "limiter", "resident", "state", "domain"),
}


class Site(LacewingSpider):
    """Set `domain`, and mark a method for each resource with `@resource`.

    A subclass with no `domain` of its own is a base for other sites.
    """

    domain: ClassVar[str]
    title: ClassVar[str | None] = None
    # Raise the first number when a field goes or changes its meaning.
    version: ClassVar[str] = "1.0.0"
    rate_limit: ClassVar[RateLimit] = RateLimit()
    locales: ClassVar[Locales | None] = None
    needs_browser: ClassVar[bool] = False
    scheme: ClassVar[Literal["https", "http"]] = "https"
    # The folder that a downloaded copy of the site has at its top, if that is not the root.
    mirror_root: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, member in vars(cls).items():
            if hasattr(member, "resource") and (name in _SPIDER_STATE or hasattr(Site, name)):
                raise ValueError(
                    f'A spider has its own `{name}`. Rename the method, and give name="{name}".'
                )
        if "name" in vars(cls):
            raise ValueError("A site's `name` is its domain. Call the name for people `title`.")
        if "domain" in vars(cls):
            cls.name = cls.domain
            by_host = cls.locales.marks if cls.locales and cls.locales.by == "host" else {}
            cls.allowed_domains = [cls.domain, *filter(None, by_host.values())]

    def locate(self, address: Address) -> str:
        """The URL to fetch. Override it for the few pages that are not where their pattern says."""
        return address.url

    @classmethod
    @cache
    def described(cls) -> Description:
        return describe(cls)

    async def start(self) -> AsyncIterator[dict[str, Any]]:
        """Yields each object resource once, and each entry of a list."""
        given = self.load_options(SpiderArguments)
        try:
            address = self.address_for(given)
            resources = chosen_resources(self.described().entry, address, given)
            async with aclosing(Extractors()) as extractors:
                async for extracted in self._pages(address, given, extractors):
                    for item in _items(extracted, resources):
                        yield item
                    resources = [resource for resource in resources if resource.is_list]
        except Problem as problem:
            self.fail(problem)

    def parse(self, response: Response, **_: Any) -> Iterator[dict[str, Any]]:
        """For `scrapy shell`, `scrapy parse` and a Request of your own: a response's items."""
        entry = self.described().entry
        home = f"{self.scheme}://{self.domain}{self.mirror_root}/"
        url = self.described().mirrors.detour(home).back(response.url)
        address, source = entry.address_at(url), replace(source_of(response), url=url)
        return _items(extract(self, source, address), entry.page_at(address).resources)

    @classmethod
    def address_for(cls, given: SpiderArguments) -> Address:
        entry = cls.described().entry
        check_version(entry, given.version)
        if given.url and not (given.resource or given.params):
            return entry.address_at(given.url, given.locale)
        if given.resource and not given.url:
            return entry.address_of(given.resource, given.params, given.locale)
        names = ", ".join(resource.name for resource in entry.resources)
        raise invalid(
            "Give either `url`, or `resource` and its parameters.", f"The resources are: {names}."
        )

    async def visit(self, address: Address, timeout: float) -> Visit:
        """Fetch a page with this spider's own crawler."""
        if mirror := self.described().mirrors.mirror_of(address.url):
            # This process fetches nothing but the site, and the operator named its mirror.
            downloader_of(self.crawler).guard.allow_host(mirror)
        return await visit(self, address, self.scraper, Fetch(timeout=timeout))

    async def _pages(
        self, address: Address, given: SpiderArguments, extractors: Extractors
    ) -> AsyncIterator[Extracted]:
        limiter = LocalHostLimiter(FetchSettings(host_rps=self.rate_limit.requests_per_second))
        seen: set[str] = set()
        most = (given.max_pages or math.inf) if given.paginate else 1
        while address.url not in seen and len(seen) < most:
            limiter.release(await limiter.acquire(self.domain, deadline=math.inf))
            found = await self.visit(address, given.timeout)
            extracted = await extractors.read(self, address, found, given.timeout)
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
