"""Ask the backends in turn until one has answered."""

import asyncio
import time
from dataclasses import replace

from crawler.fetching.state import Fetch
from crawler.search.backends import Backend, configured_backends
from crawler.search.harvest import Harvest
from crawler.search.settings import SearchSettings
from crawler.spiders.base import LacewingSpider
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.problems import Code, Problem
from lacewing.search import SearchResult, SearchResults

_PAGES_AT_ONCE = 16


async def search(spider: LacewingSpider, request: SearchRequest) -> SearchResults:
    """A whole search in this process, with the pages if `scrape` asks for them."""
    harvest, warnings = await gather(SearchSettings.from_environment(), spider, request)
    answer = harvest.answer(request, warnings)
    if not request.scrape:
        return answer
    turns = asyncio.Semaphore(_PAGES_AT_ONCE)

    async def with_page(result: SearchResult, options: ScrapeOptions) -> SearchResult:
        result = result.redacted() if options.redact_pii else result
        async with turns:
            try:
                fetch = Fetch.for_options(options, urgent=True)
                scraped = await spider.scraper.scrape(result.url, options, fetch)
            except Problem as problem:
                return result.with_outcome(problem)
        return result.with_outcome(scraped.reading.page)

    scrapes = [with_page(result, request.scrape) for result in answer.results]
    return replace(answer, results=await asyncio.gather(*scrapes))


async def gather(
    settings: SearchSettings,
    spider: LacewingSpider,
    request: SearchRequest,
    earlier: Harvest | None = None,
) -> tuple[Harvest, list[str]]:
    """Enough hits for the request, and warnings. It adds to `earlier` if that backend answers."""
    backends = configured_backends(settings, spider, request)
    if earlier:
        backends.sort(key=lambda backend: backend.name != earlier.backend)
    end = time.monotonic() + request.timeout
    failures: dict[str, Problem] = {}
    for tried, backend in enumerate(backends):
        # A backend that hangs leaves the others their share of the time.
        now = time.monotonic()
        deadline = now + (end - now) / (len(backends) - tried)
        harvests = [Harvest(backend.name, text) for text in backend.phrasings()]
        for harvest in [earlier] if earlier and earlier.backend == backend.name else harvests:
            if failure := await _fill(harvest, backend, deadline):
                failures[backend.name] = failure
            if failure or harvest.pages[0]:
                break
        if not failure or harvest.count(request) > request.offset:
            return harvest, _in_words(failures) + backend.warnings()
    raise _no_answer(failures)


async def _fill(harvest: Harvest, backend: Backend, deadline: float) -> Problem | None:
    """Returns what stopped it short, if anything did. The pages before that stay."""
    try:
        async with asyncio.timeout(deadline - time.monotonic()):
            while not harvest.is_enough_for(backend.request):
                harvest.add(await backend.page(harvest.text, len(harvest.pages), deadline))
    except TimeoutError:
        return Problem(Code.TIMEOUT, "it did not answer within its share of `timeout`.")
    except Problem as problem:
        return problem
    return None


def _in_words(failures: dict[str, Problem]) -> list[str]:
    return [f"{name} failed: {problem.detail}" for name, problem in failures.items()]


def _no_answer(failures: dict[str, Problem]) -> Problem:
    if not failures:
        return Problem(
            Code.NOT_CONFIGURED,
            "No search backend is set: none of LACEWING_SEARXNG_URL, LACEWING_BRAVE_API_KEY and"
            " LACEWING_BROWSER_SEARCH.",
            hint="Run SearXNG (docs.searxng.org) with json among its `search.formats` and set"
            " LACEWING_SEARXNG_URL, or get a key at brave.com/search/api and set"
            " LACEWING_BRAVE_API_KEY.",
        )
    waits = [one.retry_after or 1 for one in failures.values() if one.code is Code.HOST_BUSY]
    return Problem(
        Code.HOST_BUSY if waits else Code.UNAVAILABLE,
        f"No search backend answered. {' '.join(_in_words(failures))}",
        hint="Try again later. If it lasts, the operator checks the backends named.",
        retry_after=min(waits, default=None),
    )
