"""What every Lacewing spider has."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from http.cookiejar import CookieJar
from typing import Any, NoReturn, Self

import scrapy
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.settings import BaseSettings

from crawler.configuration import enforce
from crawler.fetching.hosts import HostLimiter
from crawler.scraping.scraper import Scraper
from crawler.session_files import open_session
from lacewing.options.declare import AnyOptions
from lacewing.options.schema import load
from lacewing.problems import Problem, invalid

# These serve ordinary spiders. Ours have their own scope and credentials, and would only pay.
_NOT_FOR_US = {
    "DOWNLOADER_MIDDLEWARES_BASE": ("OffsiteMiddleware", "HttpAuthMiddleware"),
    "SPIDER_MIDDLEWARES_BASE": (
        *("MetaCopyDetectionMiddleware", "RefererMiddleware"),
        *("StartSpiderMiddleware", "UrlLengthMiddleware"),
    ),
}


class LacewingSpider(scrapy.Spider):
    """It has no `name`, so Scrapy lists only its subclasses."""

    scraper: Scraper

    def __init__(self, *, resident: bool = False, **arguments: Any) -> None:
        # Scrapy would make each argument an attribute, where `-a name=...` replaces ours.
        super().__init__(getattr(self, "name", "resident"))
        self.arguments = arguments
        self.resident = resident
        if resident:
            self.start = _start_nothing  # type: ignore[method-assign]

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        enforce(settings, is_built_in=True)
        for name, classes in _NOT_FOR_US.items():
            settings[name].update({path: None for path in settings[name] if path.endswith(classes)})
        # Their senders limit our requests, whose time limits would run out in the scheduler.
        settings.set("CONCURRENT_REQUESTS", 0, priority="default")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.scraper = Scraper(crawler)
        if spider.resident:
            crawler.signals.connect(_stay_open, signals.spider_idle)
        return spider

    @property
    def limiter(self) -> HostLimiter:
        return self.scraper.resources.limiter

    def load_options(self, kind: type[AnyOptions]) -> AnyOptions:
        """The `-a` arguments as options. Call it from `start`: a bad one fails the crawl."""
        given = {name: value for name, value in self.arguments.items() if not name.startswith("_")}
        given.pop("session_file", None)
        try:
            options = load(kind, given)
        except Problem as problem:
            self.fail(problem)
        if url := getattr(options, "url", None):
            self.allow_typed_host(url)
        return options

    @contextmanager
    def cookies(self, *, is_saved: bool) -> Iterator[CookieJar]:
        """The session in `-a session_file=`, or else an empty jar."""
        name = self.arguments.get("session_file")
        try:
            if name and "_job" in self.arguments:
                raise invalid(
                    "`session_file` cannot be used under scrapyd.", "Use the API's sessions."
                )
            with open_session(name, is_saved=is_saved) as jar:
                yield jar
        except Problem as problem:
            self.fail(problem)

    def allow_typed_host(self, url: str) -> None:
        # Only scrapyd passes `_job`, and its arguments come over the network.
        if "_job" not in self.arguments:
            self.scraper.resources.allow_typed_host(url)

    def fail(self, problem: Problem) -> NoReturn:
        """End the crawl with the problem in the log and a non-zero exit status."""
        self.logger.error("%s %s", problem, problem.hint)
        raise CloseSpider(problem.code.wire_name, error=True)


async def _start_nothing() -> AsyncIterator[Any]:
    return
    yield


def _stay_open() -> None:
    raise DontCloseSpider
