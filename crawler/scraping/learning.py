"""Fetches the pages of a request to learn, and learns from them in a process apart."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from crawler.credentials import CookieJars, first_origin, scoped_headers
from crawler.fetching.state import Fetch
from crawler.scraping.results import Scraped
from crawler.scraping.scraper import Scraper
from lacewing.learning import LearnedSchema
from lacewing.options.learning import Example, LearnRequest
from lacewing.problems import Problem
from lacewing.reading.formats.supplied import supplied_source
from lacewing.reading.source import Source
from lacewing.urls import without_credentials


async def learn(scraper: Scraper, request: LearnRequest, fetch: Fetch) -> LearnedSchema:
    """Each page gets a copy of `fetch`, with its deadline and cookies."""
    options = request.scrape_options
    urls = [page.url for page in request.pages if page.url and page.html is None]
    jars = CookieJars(fetch.cookies, next(iter(urls), None))

    async def read(page: Example) -> Scraped:
        own, url = replace(fetch, hops=[], redirected_from=[]), page.url or ""
        if page.html is not None:
            source = supplied_source(without_credentials(url) or None, page.html)
            return await scraper.read(source, options, own, yields_item=False)
        own.headers, own.warning = scoped_headers(options.custom_headers, first_origin(urls), url)
        own.cookies = jars.for_url(url, lacks_headers=bool(own.warning))
        return await scraper.scrape(url, options, own, yields_item=False)

    pages = []
    outcomes = await asyncio.gather(*map(read, request.pages), return_exceptions=True)
    for number, outcome in enumerate(outcomes, 1):
        if isinstance(outcome, Problem):
            outcome.detail = f"Page {number}: {outcome.detail}"
        if isinstance(outcome, BaseException):
            raise outcome
        pages.append(outcome)
    examples = [(one.source, given.values) for one, given in zip(pages, request.pages, strict=True)]
    learned = await scraper.resources.slow_pool.run(partial(_learn, examples), fetch.remaining)
    return replace(learned, credits=sum(one.reading.page.credits for one in pages))


def _learn(examples: list[tuple[Source, dict[str, Any]]]) -> LearnedSchema:
    # Loaded only in the child, since the tables of currencies take a tenth of a second.
    from lacewing.reading.data import learning

    return learning.learn(examples)
