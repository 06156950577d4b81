"""Scrape, read and map for an account. Every interface of the API process comes through here."""

from dataclasses import replace
from functools import partial

import orjson

from api.calls.caller import Caller
from api.calls.client import Answer, Calls, Progress, answer_of
from api.calls.parallel import side_by_side
from crawler.credentials import first_origin, scoped_headers
from lacewing import prices
from lacewing.options.jobs import MapRequest
from lacewing.options.learning import LearnRequest
from lacewing.options.schema import dump
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem
from lacewing.urls import clean_url, host_of
from worker.accounts import ledger
from worker.calls.call import Call, Trace
from worker.scrapes.cache import PageCache, key_of
from worker.scrapes.kept_pages import KeptPages

# Named rather than imported, because that module loads Scrapy.
_WORK = "worker.scrapes.work"


class Scrapes:
    """Pages and maps come back as JSON, ready to be sent on."""

    def __init__(self, calls: Calls, cache: PageCache) -> None:
        self._calls = calls
        self._cache = cache

    def check(self, caller: Caller, options: ScrapeOptions) -> None:
        """Refuse now, before a stream or several pages begin, what the caller cannot have."""
        price = caller.payer.price_of(options)
        if not options.max_age:
            ledger.require(self._calls.client, caller.payer, price, caller.receipt)

    def page(
        self,
        caller: Caller,
        url: str | None,
        options: ScrapeOptions,
        supplied: dict[str, str] | None = None,
    ) -> bytes:
        """The page at `url`, or the `supplied` body with its links resolved against `url`."""
        return answer_of(self.follow(caller, url, options, supplied, events=False)).json

    def pages(
        self, caller: Caller, urls: list[str], options: ScrapeOptions
    ) -> list[bytes | Problem]:
        """URLs as typed, side by side. A bad one fails its own slot."""
        self.check(caller, options)
        return side_by_side(partial(self._slot, caller, options, first_origin(urls)), urls)

    def _slot(
        self, caller: Caller, options: ScrapeOptions, origin: str | None, typed: str
    ) -> bytes:
        with caller.asking_for(typed):
            url = clean_url(typed)
        headers, withheld = scoped_headers(options.custom_headers, origin, url)
        if not withheld:
            return self.page(caller, url, options)
        options = replace(options, custom_headers=headers, store_in_cache=False)
        try:
            page = orjson.loads(self.page(caller, url, options))
        except Problem as problem:
            problem.hint = f"{problem.hint} {withheld}"
            raise
        return orjson.dumps(page | {"warnings": [*page["warnings"], withheld]})

    def follow(
        self,
        caller: Caller,
        url: str | None,
        options: ScrapeOptions,
        supplied: dict[str, str] | None = None,
        *,
        events: bool = True,
    ) -> Progress:
        """`page`, with the events on the way."""
        kept = KeptPages(self._cache, caller.payer, options)
        key = kept.key(url) if url and not supplied else None
        if cached := kept.get(key):
            caller.traces.append(trace := Trace(strategy="cached"))
            return Answer(cached, trace)
        arguments = {"url": url, "given": dump(options, ScrapeOptions)}
        call = Call(
            function=f"{_WORK}.read_page" if supplied else f"{_WORK}.scrape_page",
            arguments=arguments | (supplied or {}),
            timeout=options.timeout,
            host=host_of(url) if url and not supplied else None,
            share_key=key,
            price=caller.payer.price_of(options),
            wants_events=events,
        )
        with caller.asking_for(url):
            answer = yield from self._calls.follow(caller, call)
        kept.put(key, answer.json)
        return answer

    def learn(self, caller: Caller, request: LearnRequest) -> bytes:
        urls = (page.url for page in request.pages if page.url and page.html is None)
        call = Call(
            function=f"{_WORK}.learn_schema",
            arguments={"given": dump(request)},
            timeout=request.timeout,
            host=next(map(host_of, urls), None),
            price=caller.payer.price_of(request.scrape_options) * len(request.pages),
        )
        return self._calls.run(caller, call).json

    def map(self, caller: Caller, request: MapRequest) -> bytes:
        given = dump(request)
        call = Call(
            function=f"{_WORK}.map_urls",
            arguments={"given": given},
            timeout=request.timeout,
            host=host_of(request.url),
            share_key=key_of("map", caller.account, given),
            price=prices.MAP,
        )
        return self._calls.run(caller, call).json
