"""Reading a body, and rendering a page, each where it holds up other work the least."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.browser.executable import require_chromium
from crawler.callbacks import problem_of
from crawler.copying import updated
from crawler.fetching.state import FETCH, Fetch
from crawler.processes.reading import resolve_and_read
from crawler.resources import resources_of
from crawler.scraping.images import ImageDownloads
from lacewing import prices
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.selectors import may_be_slow, reads_every_match, selectors_of
from lacewing.problems import Code, Problem
from lacewing.reading.formats import is_heavy
from lacewing.reading.source import Observer, Reading, Source
from lacewing.urls import clean_url

if TYPE_CHECKING:
    from crawler.browser.page_load import RenderedPage


@dataclass(frozen=True)
class PageReader:
    """`fetch` gives the deadline and the urgency, and the headers and cookies for images."""

    crawler: Crawler
    options: ScrapeOptions
    fetch: Fetch
    boilerplate: frozenset[int] = frozenset()
    fingerprints: bool = False
    observe: Observer | None = None
    # False for a page that is read only on the way to something else.
    fills_json: bool = True

    async def read(self, source: Source, *, may_render: bool = False) -> Reading:
        options, fetch, resources = self.options, self.fetch, resources_of(self.crawler)
        self.announce("parse", "Reading the page")
        task = partial(
            resolve_and_read,
            updated(source, deadline=fetch.deadline),
            options,
            boilerplate=self.boilerplate,
            fingerprints=self.fingerprints,
            watches=fetch.watches,
            may_render=may_render,
            finds_unfilled=may_render and fetch.may_render and bool(fetch.templates),
        )
        pool = resources.urgent_pool if fetch.urgent else resources.pool
        if fetch.is_quarantined or _is_heavy(source, options):
            reading = await pool.run(task, fetch.remaining, self.observe)
        elif _has_slow_selectors(source, options):
            untrusted = resources.urgent_untrusted if fetch.urgent else resources.untrusted
            reading = await untrusted.run(task, fetch.remaining, "the selectors", self.observe)
        elif fetch.urgent:
            reading = task(observe=self.observe)
        else:
            task = partial(task, observe=self.observe)
            reading = await resources.batches.read(task, len(source.body))
        is_rendered = reading.page.strategy in ("dynamic", "union")
        credits = prices.RENDERED_PAGE if is_rendered else prices.STATIC_PAGE
        page = updated(reading.page, credits=credits)
        if fetch.warning:
            page = replace(page, warnings=[*page.warnings, fetch.warning])
        if options.image_format == "blob":
            self.announce("images", "Downloading images")
            page = await ImageDownloads(self.download, pool, options, fetch).add_to(page)
        return updated(reading, page=page)

    def check_has_model(self) -> None:
        if "json" in self.options.formats:
            resources_of(self.crawler).model.require()

    async def with_json(self, source: Source, reading: Reading) -> Reading:
        """Only for the reading that is kept, since the model's answer may cost money."""
        if "json" not in self.options.formats or not self.fills_json:
            return reading
        # It loads the tables of currencies, which take a tenth of a second.
        from crawler.model.filling import JsonFiller

        self.check_has_model()
        filler = JsonFiller(resources_of(self.crawler), self.options, self.fetch, source)
        return await filler.fill(reading)

    async def read_again(self, source: Source, first: Reading) -> Reading:
        """The model is not asked again."""
        reading, old = await self.read(source), first.page
        if not old.json_source:
            return reading
        kept = {name: value for name, value in vars(old).items() if name.startswith("json")}
        return replace(reading, page=replace(reading.page, warnings=old.warnings, **kept))

    async def render(self, url: str, first: Response | None) -> "RenderedPage":
        self.check_can_render()
        self.announce("render", "Rendering in the browser")
        # Playwright is loaded only in a process that renders.
        from crawler.browser.renderer import Renderer

        return await Renderer(self.crawler).render(url, first, self.options, self.fetch)

    def check_can_render(self, *, needs_chromium: bool = True) -> None:
        if not self.fetch.may_render:
            raise Problem(
                Code.INSUFFICIENT_SCOPE,
                "The page needs the browser, which takes a key with the `browser` scope, and 5"
                " credits.",
            )
        if needs_chromium:
            require_chromium(resources_of(self.crawler).settings)

    def announce(self, stage: str, message: str) -> None:
        if self.observe:
            self.observe("stage", {"stage": stage, "message": message})

    async def download(self, url: str, fetch: Fetch) -> Response:
        request = Request(clean_url(url), meta={FETCH: fetch, "verbatim_url": True})
        try:
            return await self.crawler.engine.download_async(request)
        except IgnoreRequest as error:
            raise problem_of(error) from None


def _has_slow_selectors(source: Source, options: ScrapeOptions) -> bool:
    schema = options.extract_schema or {}
    selectors = [*options.include_selectors, *options.keep_selectors, *options.exclude_selectors]
    selectors += [source.logged_in_selector or "", *selectors_of(schema)]
    return reads_every_match(schema) or may_be_slow(selectors)


def _is_heavy(source: Source, options: ScrapeOptions) -> bool:
    # extruct parses the page again, and takes several times as long as all the rest.
    if "structured_data" in options.formats:
        return True
    static = source.rendering and source.rendering.static
    return is_heavy(source) or bool(static and is_heavy(static))
