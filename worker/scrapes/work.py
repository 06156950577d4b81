"""The functions behind scrape, map and learn, as they run in a worker."""

import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from http.cookiejar import CookieJar
from typing import Any

from crawler.discovery.mapping import map_site
from crawler.fetching.state import Fetch
from crawler.scraping import Scraped
from crawler.scraping.learning import learn
from lacewing import prices
from lacewing.options.jobs import MapRequest
from lacewing.options.learning import LearnRequest
from lacewing.options.schema import load
from lacewing.options.scrape import ScrapeOptions
from lacewing.reading.formats.supplied import supplied_source
from worker.calls.call import Call
from worker.runtime import Runtime
from worker.sessions.logins import logged_in
from worker.sessions.using import writing


async def scrape_page(
    runtime: Runtime, call: Call, url: str, given: dict[str, Any]
) -> dict[str, Any]:
    options = load(ScrapeOptions, given)
    fetch = _fetch_for(options, call)
    scraper = runtime.spider.scraper

    async def attempt() -> Scraped:
        return await scraper.scrape(
            url, options, replace(fetch, redirected_from=[]), observe=call.observe
        )

    try:
        async with _cookies_for(runtime, call, options, fetch) as fetch.cookies:
            with call.timing("scrape"):
                if options.session and not options.actions:
                    scraped = await logged_in(
                        runtime, call.account, options.session, fetch, attempt
                    )
                else:
                    scraped = await scraper.scrape(url, options, fetch, observe=call.observe)
    finally:
        call.trace.hops += map(vars, fetch.hops)
    return _page_of(scraped, call)


async def read_page(
    runtime: Runtime, call: Call, url: str | None, given: dict[str, Any], **supplied: str
) -> dict[str, Any]:
    options = load(ScrapeOptions, given)
    fetch = _fetch_for(options, call)
    source = supplied_source(url, **supplied)
    scraper = runtime.spider.scraper
    with call.timing("read"):
        scraped = await scraper.read(source, options, fetch, observe=call.observe)
    return _page_of(scraped, call)


async def map_urls(runtime: Runtime, call: Call, given: dict[str, Any]) -> dict[str, Any]:
    request = replace(load(MapRequest, given), timeout=call.seconds)
    with call.timing("map"):
        site_map = await map_site(
            runtime.spider.scraper, request, urgent=True, may_render=call.may_render
        )
    call.trace.credits = prices.MAP
    return site_map.to_dict()


async def learn_schema(runtime: Runtime, call: Call, given: dict[str, Any]) -> dict[str, Any]:
    request = load(LearnRequest, given)
    options = request.scrape_options
    fetch = _fetch_for(options, call)
    async with _cookies_for(runtime, call, options, fetch) as fetch.cookies:
        with call.timing("learn"):
            learned = await learn(runtime.spider.scraper, request, fetch)
    call.trace.credits = learned.credits
    return learned.to_dict()


def _fetch_for(options: ScrapeOptions, call: Call) -> Fetch:
    """The wait for a worker was part of the budget."""
    waited = options.timeout - call.seconds
    call.trace.stages["queue"] = round(waited, 4)
    return Fetch.for_options(
        options, urgent=True, started=time.monotonic() - waited, may_render=call.may_render
    )


def _cookies_for(
    runtime: Runtime, call: Call, options: ScrapeOptions, fetch: Fetch
) -> AbstractAsyncContextManager[CookieJar]:
    if not options.session:
        return nullcontext(fetch.cookies)
    return writing(runtime.redis, runtime.worker_id, call.account, options.session, fetch.deadline)


def _page_of(scraped: Scraped, call: Call) -> dict[str, Any]:
    call.trace.credits = scraped.reading.page.credits
    call.trace.strategy = scraped.reading.page.strategy
    return dict(scraped.item)
