"""Fetching one of a site's pages, for a crawl, a command and a worker alike."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawler.fetching.retries import retry_after
from crawler.fetching.state import Fetch
from crawler.scraping.responses import check_is_whole_page
from crawler.scraping.scraper import Scraper
from lacewing import prices
from lacewing.options.scrape import ScrapeOptions
from lacewing.reading.source import Source
from sites.catalog.entries import Address

if TYPE_CHECKING:
    from sites.authoring.site import Site


@dataclass(frozen=True)
class Visit:
    source: Source
    credits: int
    # Seconds that an error page asked us to stay away for.
    retry_after: float | None = None


async def visit(site: "Site", address: Address, scraper: Scraper, fetch: Fetch) -> Visit:
    """The page's body, under the site's own URL even if it came from a mirror."""
    public = site.locate(address)
    detour = site.described().mirrors.detour(public)
    url = detour.there(public)
    if site.needs_browser:
        wait_for = site.described().on_page(address.template)[0].resource.url.wait_for
        found = await _render(url, wait_for, scraper, fetch)
    else:
        found = await _download(url, scraper, fetch)
    source = replace(found.source, url=detour.back(found.source.url or url), requested_url=public)
    return replace(found, source=source)


async def _download(url: str, scraper: Scraper, fetch: Fetch) -> Visit:
    """Not a scrape, which would refuse a shell whose scripts hold the data."""
    response = await scraper.fetch(url, fetch)
    check_is_whole_page(response)
    return Visit(source_of(response), prices.STATIC_PAGE, retry_after(response))


def source_of(response: Response) -> Source:
    return Source(
        body=response.body,
        url=response.url,
        content_type=(response.headers.get(b"Content-Type") or b"").decode(errors="replace"),
        status=response.status,
        strategy="static",
    )


async def _render(url: str, wait_for: str | None, scraper: Scraper, fetch: Fetch) -> Visit:
    options = ScrapeOptions(mode="dynamic", wait_for=wait_for, include_links=False)
    scraped = await scraper.scrape(url, options, fetch)
    return Visit(scraped.source, scraped.reading.page.credits)
