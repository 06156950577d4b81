"""Scrape, read and map for an account. Every interface of the API process comes through here."""

from functools import partial
from typing import Any

from lacewing import prices
from lacewing.options.jobs import MapRequest
from lacewing.options.schema import dump
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem
from lacewing.urls import clean_url, host_of
from worker.accounts import ledger
from worker.scrapes.cache import PageCache
from worker.scrapes.caller import Caller, Trace
from worker.scrapes.errands import (
    Answer,
    Errand,
    Errands,
    Progress,
    answer_of,
    key_of,
    side_by_side,
)
from worker.scrapes.kept_pages import KeptPages

# Named rather than imported, because that module loads Scrapy.
_WORK = "worker.scrapes.work"


class Scrapes:
    """Pages and maps come back as JSON, ready to be sent on."""

    def __init__(self, errands: Errands, cache: PageCache) -> None:
        self._errands = errands
        self._cache = cache

    def check(self, caller: Caller, options: ScrapeOptions) -> None:
        """Refuse now, before a stream or several pages begin, what the caller cannot have."""
        price = caller.payer.price_of(options)
        if not options.max_age:
            ledger.require(self._errands.client, caller.payer, price, caller.receipt)

    def page(
        self, caller: Caller, url: str | None, options: ScrapeOptions, html: str | None = None
    ) -> bytes:
        """The page at `url`, or the supplied `html` with its links resolved against `url`."""
        return answer_of(self.follow(caller, url, options, html, events=False)).json

    def pages(
        self, caller: Caller, urls: list[str], options: ScrapeOptions
    ) -> list[bytes | Problem]:
        """URLs as typed, side by side. A bad one fails its own slot."""
        self.check(caller, options)
        return side_by_side(lambda url: self.page(caller, clean_url(url), options), urls)

    def follow(
        self,
        caller: Caller,
        url: str | None,
        options: ScrapeOptions,
        html: str | None = None,
        *,
        events: bool = True,
    ) -> Progress:
        """`page`, with the events on the way."""
        kept = KeptPages(self._cache, caller.payer, options)
        key = kept.key(url) if url and html is None else None
        if cached := kept.get(key):
            caller.traces.append(trace := Trace(strategy="cached"))
            return Answer(cached, trace)
        errand = _page_errand(caller, url, options, html, key)
        answer = yield from self._errands.follow(caller, errand, events=events)
        kept.put(key, answer.json)
        return answer

    def map(self, caller: Caller, request: MapRequest) -> bytes:
        given = dump(request)
        errand = Errand(
            function=f"{_WORK}.map_urls",
            arguments={"given": given},
            timeout=request.timeout,
            host=host_of(request.url),
            share_key=key_of("map", caller.account, given),
            price=prices.MAP,
        )
        return self._errands.run(caller, errand).json


def _page_errand(
    caller: Caller, url: str | None, options: ScrapeOptions, html: str | None, key: str | None
) -> Errand:
    arguments: dict[str, Any] = {"url": url, "given": dump(options, ScrapeOptions)}
    errand = partial(Errand, timeout=options.timeout, price=caller.payer.price_of(options))
    if url is None or html is not None:
        return errand(function=f"{_WORK}.read_page", arguments=arguments | {"html": html})
    return errand(
        function=f"{_WORK}.scrape_page", arguments=arguments, host=host_of(url), share_key=key
    )
