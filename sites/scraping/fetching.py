"""Fetching one of a site's pages, from the site or from its mirror."""

from dataclasses import dataclass, replace

from scrapy.http import Response

from crawler.fetching.responses import check_is_whole_page, retry_after
from crawler.fetching.state import Fetch
from crawler.scraping.scraper import Scraper
from lacewing import prices
from lacewing.options.scrape import ScrapeOptions
from lacewing.reading.source import Source
from sites.authoring import Site
from sites.catalog.entries import Address
from sites.describing import describe


@dataclass(frozen=True)
class FetchedPage:
    source: Source
    credits: int
    # Seconds that an error page asked us to stay away for.
    retry_after: float | None = None


async def fetch_page(site: Site, address: Address, scraper: Scraper, fetch: Fetch) -> FetchedPage:
    """The page's body, under the site's own URL even if it came from a mirror."""
    public = site.locate(address)
    route = describe(type(site)).mirrors.route(public)
    url = route.to_mirror(public)
    if site.needs_browser:
        wait_for = describe(type(site)).on_page(address.template)[0].resource.url.wait_for
        found = await _render(url, wait_for, scraper, fetch)
    else:
        found = await _download(url, scraper, fetch)
    source = replace(
        found.source, url=route.to_public(found.source.url or url), requested_url=public
    )
    return replace(found, source=source)


def allow_mirror(site: Site, address: Address) -> None:
    """For a crawler that fetches nothing but this site. The operator named the mirror."""
    if mirror := describe(type(site)).mirrors.mirror_of(address.url):
        site.scraper.resources.guard.allow_host(mirror)


async def _download(url: str, scraper: Scraper, fetch: Fetch) -> FetchedPage:
    """Not a scrape, which would refuse a shell whose scripts hold the data."""
    response = await scraper.fetch(url, fetch)
    check_is_whole_page(response)
    return FetchedPage(source_of(response), prices.STATIC_PAGE, retry_after(response))


def source_of(response: Response) -> Source:
    return Source(
        body=response.body,
        url=response.url,
        content_type=(response.headers.get(b"Content-Type") or b"").decode(errors="replace"),
        status=response.status,
        strategy="static",
    )


async def _render(url: str, wait_for: str | None, scraper: Scraper, fetch: Fetch) -> FetchedPage:
    options = ScrapeOptions(mode="dynamic", wait_for=wait_for, include_links=False)
    scraped = await scraper.scrape(url, options, fetch, yields_item=False)
    return FetchedPage(scraped.source, scraped.reading.page.credits)
