"""The headers that every request has, unless it or an earlier middleware gave its own."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.fetching.compression import ACCEPT_ENCODING
from crawler.fetching.state import fetch_of
from crawler.resources import resources_of

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class HeadersMiddleware:
    def __init__(self, user_agent: str) -> None:
        standard = {"User-Agent": user_agent, "Accept": ACCEPT, "Accept-Encoding": ACCEPT_ENCODING}
        self._standard = [(name.encode(), value.encode()) for name, value in standard.items()]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(resources_of(crawler).settings.user_agent_header)

    def process_request(self, request: Request) -> None:
        fetch, headers = fetch_of(request), request.headers
        for name, value in self._standard:
            headers.setdefault(name, value)
        if validators := fetch.validators.get(request.url):
            headers.update(validators)
        # Scrapy's HTTP cache goes by the URL alone, and would show the answer to any other caller.
        if validators or fetch.is_private:
            request.meta["dont_cache"] = True
