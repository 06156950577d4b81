"""What spiders call to fetch, scrape and read."""

import asyncio
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.browser.executable import require_chromium
from crawler.fetching.downloader import PoliteDownloader, downloader_of, timed_out
from crawler.fetching.retries import retry_after
from crawler.fetching.robots import RobotsMiddleware
from crawler.fetching.rules import RobotsRules
from crawler.fetching.state import Fetch
from crawler.fetching.trip import split_credentials
from crawler.processes.pool import ProcessPool
from crawler.processes.reading import resolve_and_read
from crawler.processes.waves import Waves
from crawler.scraping.images import ImageDownloads
from crawler.scraping.modes import Modes
from crawler.scraping.responses import check_is_whole_page, plain_headers
from crawler.scraping.results import NotModified, Scraped
from crawler.sessions import Session
from lacewing import prices
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem
from lacewing.reading.formats import is_heavy
from lacewing.reading.scripted import keeping_route
from lacewing.reading.source import Observer, Reading, Source
from lacewing.scrubbing import hide, quotable_secrets
from lacewing.urls import clean_url, origin_of

if TYPE_CHECKING:
    from crawler.browser.renderer import Renderer
    from crawler.browser.visit import Shown

_MAY_DIFFER_IN_A_BROWSER = (Code.UNREACHABLE, Code.REDIRECT_LOOP)


class Scraper:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._pool = ProcessPool()
        self._waves = Waves()
        self._renderer: Renderer | None = None

    def spread_over(self, cores: int) -> None:
        """Read light bulk pages in child processes too. Call it before the first read."""
        self._pool = ProcessPool(cores)
        self._waves = Waves(self._pool)

    async def close(self) -> None:
        await self._waves.close()
        await self._pool.close()
        if self._renderer:
            await self._renderer.close()

    async def fetch(self, url: str, fetch: Fetch) -> Response:
        """The final response, whatever its status."""
        return await self._downloader.download(url, fetch)

    async def robots(self, url: str, fetch: Fetch) -> RobotsRules:
        """The rules of this URL's origin, fetched if they are not known."""
        try:
            async with asyncio.timeout(fetch.remaining):
                return await self._robots.rules(clean_url(url), fetch)
        except TimeoutError:
            raise timed_out(clean_url(url), fetch, at_robots=True) from None
        finally:
            self._downloader.release_permit(fetch)

    def known_robots(self, url: str) -> RobotsRules | None:
        return self._robots.known(url)

    def is_known_to_refuse(self, url: str) -> bool:
        """Whether a fetch would fail at once on what is known of the origin, sending nothing."""
        return self._robots.is_known_to_refuse(url)

    async def scrape(
        self,
        url: str,
        options: ScrapeOptions,
        fetch: Fetch | None = None,
        *,
        chrome: frozenset[int] = frozenset(),
        fingerprints: bool = False,
        observe: Observer | None = None,
    ) -> Scraped:
        fetch = fetch or Fetch.for_options(options)
        try:
            return await self._scrape(url, options, fetch, chrome, fingerprints, observe)
        except Problem as problem:
            # A refusal quotes the site, which may have quoted what we sent it.
            cookies = " ".join(f"{cookie.name}={cookie.value}" for cookie in fetch.cookies)
            sent = [*fetch.headers.values(), cookies]
            problem.detail = hide(problem.detail, quotable_secrets(options, url, sent))
            raise

    async def _scrape(
        self,
        url: str,
        options: ScrapeOptions,
        fetch: Fetch,
        chrome: frozenset[int],
        fingerprints: bool,
        observe: Observer | None,
    ) -> Scraped:
        requested_url, credentials = split_credentials(clean_url(url))
        # Images and scripts on the page's own origin need the page's credentials too.
        if credentials and fetch.origin in (None, origin_of(requested_url)):
            fetch.headers = {**credentials, **fetch.headers}
        if options.always_renders:
            self._check_can_render(options, fetch)
        read = partial(
            self.read,
            options=options,
            fetch=fetch,
            chrome=chrome,
            fingerprints=fingerprints,
            observe=observe,
        )
        modes = Modes(options, read, partial(self._render, options, fetch, observe))
        asked = _source_for(requested_url, fetch)
        _announce(observe, "resolve", "Fetching over plain HTTP")
        try:
            response = await self.fetch(url, fetch)
        except Problem as problem:
            if options.mode != "union" or problem.code not in _MAY_DIFFER_IN_A_BROWSER:
                raise
            return Scraped(*await modes.without_static(asked, problem), {})
        if response.status == 304 and response.url in fetch.validators:
            raise NotModified(response.url)
        check_is_whole_page(response)
        headers = plain_headers(response)
        source = replace(
            asked,
            body=response.body,
            url=keeping_route(requested_url, response.url),
            content_type=headers.get("content-type"),
            status=response.status,
        )
        try:
            return Scraped(*await modes.finish(source, response), headers)
        except Problem as problem:
            if response.status >= 400 and (seconds := retry_after(response)) is not None:
                problem.retry_after = max(1, round(seconds))
            raise

    async def read(
        self,
        source: Source,
        options: ScrapeOptions,
        fetch: Fetch | None = None,
        *,
        chrome: frozenset[int] = frozenset(),
        fingerprints: bool = False,
        observe: Observer | None = None,
        may_render: bool = False,
    ) -> Reading:
        """`fetch` gives the deadline and the urgency, and the headers and cookies for images."""
        fetch = fetch or Fetch.for_options(options, urgent=source.strategy == "supplied")
        _announce(observe, "parse", "Reading the page")
        task = partial(
            resolve_and_read,
            source,
            options,
            chrome=chrome,
            fingerprints=fingerprints,
            may_render=may_render,
        )
        if fetch.is_suspect or _is_heavy(source, options):
            reading = await self._pool.run(task, fetch.remaining, observe)
        elif fetch.urgent:
            reading = task(observe=observe)
        else:
            reading = await self._waves.read(partial(task, observe=observe), len(source.body))
        is_rendered = reading.page.strategy in ("dynamic", "union")
        credits = prices.RENDERED_PAGE if is_rendered else prices.STATIC_PAGE
        page = replace(reading.page, credits=credits)
        if options.image_format == "blob":
            _announce(observe, "images", "Downloading images")
            page = await ImageDownloads(self.fetch, self._pool, options, fetch).add_to(page)
        return replace(reading, page=page)

    async def _render(
        self,
        options: ScrapeOptions,
        fetch: Fetch,
        observe: Observer | None,
        url: str,
        first: Response | None,
    ) -> "Shown":
        if not fetch.may_render:
            raise _no_browser_scope()
        require_chromium(self._downloader.fetch_settings)
        _announce(observe, "render", "Rendering in the browser")
        if not self._renderer:
            # Playwright is loaded only in a process that renders.
            from crawler.browser.renderer import Renderer

            self._renderer = Renderer(self._crawler, self._robots.check_allowed)
        return await self._renderer.render(url, first, options, fetch)

    def _check_can_render(self, options: ScrapeOptions, fetch: Fetch) -> None:
        """Fail before the site is asked, unless the static page would do."""
        try:
            if not fetch.may_render:
                raise _no_browser_scope()
            if options.mode == "dynamic" or options.browser_options_given:
                require_chromium(self._downloader.fetch_settings)
        except Problem:
            self._downloader.release_permit(fetch)
            raise

    @cached_property
    def _downloader(self) -> PoliteDownloader:
        return downloader_of(self._crawler)

    @cached_property
    def _robots(self) -> RobotsMiddleware:
        return cast(RobotsMiddleware, self._crawler.get_downloader_middleware(RobotsMiddleware))


def _source_for(url: str, fetch: Fetch) -> Source:
    """All that is known of a page before it is fetched."""
    selector = fetch.cookies.logged_in_selector if isinstance(fetch.cookies, Session) else None
    return Source(
        body=b"", url=url, requested_url=url, strategy="static", logged_in_selector=selector
    )


def _is_heavy(source: Source, options: ScrapeOptions) -> bool:
    # extruct parses the page again, and takes several times as long as all the rest.
    if "structured_data" in options.formats:
        return True
    static = source.rendering and source.rendering.static
    return is_heavy(source) or bool(static and is_heavy(static))


def _no_browser_scope() -> Problem:
    return Problem(
        Code.INSUFFICIENT_SCOPE,
        "The page needs the browser, which takes a key with the `browser` scope, and 5 credits.",
    )


def _announce(observe: Observer | None, stage: str, message: str) -> None:
    if observe:
        observe("stage", {"stage": stage, "message": message})
