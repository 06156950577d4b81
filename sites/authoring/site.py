"""The base of every typed site. It is a Scrapy spider, whose name is its domain."""

from collections.abc import AsyncIterator
from typing import Any, ClassVar, Literal

from crawler.spiders.base import LacewingSpider
from lacewing.problems import invalid
from sites.catalog.entries import Address
from sites.catalog.limits import RateLimit
from sites.catalog.locales import Locales

# What a spider sets on itself, which would hide a method of the same name.
_SPIDER_STATE = {
    *("name", "allowed_domains", "start_urls", "crawler", "settings", "scraper", "arguments"),
    *("resident", "state", "domain"),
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

    async def start(self) -> AsyncIterator[Any]:
        """The project's spider loader replaces this with `SiteSpider.start`."""
        self.fail(invalid("A site is run by its name.", f"Use `scrapy crawl {self.name}`."))
        yield
