"""Requests to typed sites that are answered in this process, with no cache."""

from secrets import token_bytes

from crawler.fetching.state import Fetch
from crawler.scraping.scraper import Scraper
from lacewing.extraction import Extraction
from lacewing.options.typed import ExtractRequest
from lacewing.problems import Problem
from sites import registry
from sites.catalog.entries import Mismatch
from sites.describing import describe
from sites.envelopes.builder import EnvelopeBuilder
from sites.envelopes.cursors import Cursors
from sites.envelopes.fallback import fallback_envelope, fallback_options
from sites.envelopes.records import Record
from sites.scraping.scraper import SiteScraper


class LocalExtractions:
    """`by_operator` is for the command line: it may reach a mirror, and read a list to its end."""

    def __init__(self, scraper: Scraper, *, by_operator: bool = False) -> None:
        self._scraper = scraper
        self._by_operator = by_operator
        self._sites: SiteScraper | None = None
        self._cursors = Cursors(lambda: token_bytes(32))

    async def aclose(self) -> None:
        if self._sites:
            await self._sites.aclose()

    async def extract(self, request: ExtractRequest) -> Extraction:
        """Raises `Problem` if no page fits the request, or if the fallback fails."""
        installed, is_bounded = registry.installed(), not self._by_operator
        try:
            builder = EnvelopeBuilder(
                installed.catalog, self._cursors, request, timed=is_bounded, capped=is_bounded
            )
        except Mismatch as mismatch:
            if not (options := fallback_options(request, mismatch)):
                raise
            fetch = Fetch.for_options(options, urgent=True)
            scraped = await self._scraper.scrape(request.url or "", options, fetch)
            return fallback_envelope(scraped.reading.page)
        site = installed.spider(builder.site.domain)
        self._sites = self._sites or SiteScraper(registry.find_site)
        while address := builder.wanted:
            if self._by_operator and (
                mirror := describe(type(site)).mirrors.mirror_of(address.url)
            ):
                self._scraper.resources.guard.allow_host(mirror)
            fetch = Fetch(timeout=request.timeout, urgent=True)
            try:
                data, credits = await self._sites.scrape(site, address, self._scraper, fetch)
                builder.add(Record.of(data), credits)
            except Problem as problem:
                builder.fail(problem)
        return builder.envelope()
