"""Search for an account. The cache holds a backend's own hits, so paging sees one fixed list."""

from dataclasses import replace

import orjson

from api.calls.caller import Caller
from api.calls.client import Calls
from api.calls.parallel import side_by_side
from api.calls.scrapes import Scrapes
from crawler.search.harvest import Harvest
from lacewing import prices
from lacewing.options.schema import dump
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.page import Page
from lacewing.problems import RequestContext
from lacewing.search import SearchResults
from worker.calls.call import Call, Trace
from worker.scrapes.cache import CacheSettings, PageCache, key_of

_CACHE_SECONDS = 300
_CACHE = CacheSettings(cache_mb=16)


class Searches:
    def __init__(self, calls: Calls, scrapes: Scrapes) -> None:
        self._calls = calls
        self._scrapes = scrapes
        self._cache = PageCache(calls.client, _CACHE, "searches", _CACHE_SECONDS)

    def search(
        self, caller: Caller, request: SearchRequest, request_context: RequestContext
    ) -> SearchResults:
        if not (options := request.scrape):
            return self._results(caller, request)
        self._scrapes.check(caller, options)
        answer = self._results(caller, replace(request, scrape=None))
        outcomes = side_by_side(lambda one: self._page(caller, one.url, options), answer.results)
        results = [
            (result.redacted() if options.redact_pii else result).with_outcome(
                outcome, request_context
            )
            for result, outcome in zip(answer.results, outcomes, strict=True)
        ]
        pages_credits = sum(result.page.credits for result in results if result.page)
        return replace(answer, results=results, credits=answer.credits + pages_credits)

    def _results(self, caller: Caller, request: SearchRequest) -> SearchResults:
        key = key_of(
            caller.account, request.query, request.kind, request.period, request.include_domains
        )
        cached = self._cache.get(key, _CACHE_SECONDS)
        earlier = orjson.loads(cached.body) if cached else None
        if earlier and (harvest := Harvest.from_dict(earlier)).is_enough_for(request):
            caller.traces.append(Trace(strategy="cached"))
            return replace(harvest.answer(request, []), cached=True)
        given = dump(request)
        call = Call(
            # Named rather than imported, because that module loads Scrapy.
            function="worker.search.gather_hits",
            arguments={"given": given, "earlier": earlier},
            timeout=request.timeout,
            share_key=key_of("search", caller.account, given),
            price=prices.SEARCH,
        )
        gathered, warnings = orjson.loads(self._calls.run(caller, call).json)
        self._cache.put(key, orjson.dumps(gathered))
        return replace(Harvest.from_dict(gathered).answer(request, warnings), credits=prices.SEARCH)

    def _page(self, caller: Caller, url: str, options: ScrapeOptions) -> Page:
        return Page.from_dict(orjson.loads(self._scrapes.page(caller, url, options)))
