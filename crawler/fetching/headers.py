"""Each hop's headers, built afresh so that none follows a redirect to another origin."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers

from crawler.fetching.compression import ACCEPT_ENCODING
from crawler.fetching.downloader import downloader_of
from crawler.fetching.trip import stays_on, trip_of

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


def headers_of(pairs: Iterable[tuple[bytes, bytes]]) -> Headers:
    """What `Headers(pairs)` gives, without its checks of each name and value, which are slow."""
    by_name: dict[bytes, tuple[bytes, list[bytes]]] = {}
    for name, value in pairs:
        by_name.setdefault(name.lower(), (name, []))[1].append(value)
    headers = Headers()
    dict.update(headers, by_name.values())
    return headers


class HeadersMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def _standard(self) -> list[tuple[bytes, bytes]]:
        user_agent = downloader_of(self._crawler).fetch_settings.user_agent
        named = {"User-Agent": user_agent, "Accept": ACCEPT, "Accept-Encoding": ACCEPT_ENCODING}
        return [(name.encode(), value.encode()) for name, value in named.items()]

    def process_request(self, request: Request) -> None:
        trip = trip_of(request)
        fetch = trip.fetch
        headers = headers_of(self._standard)
        if fetch.headers and fetch.origin and stays_on(fetch.origin, request.url):
            headers.update(fetch.headers)
        if trip.headers and stays_on(trip.origin, request.url):
            headers.update(trip.headers)
        if validators := fetch.validators.get(request.url):
            headers.update(validators)
        request.headers = headers
