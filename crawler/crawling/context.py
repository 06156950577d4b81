"""What all the pages of one crawl or batch share, and what is done when one of them fails."""

import asyncio
import logging
import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from http.cookiejar import CookieJar
from typing import TYPE_CHECKING, Any, Protocol

from scrapy.utils.misc import build_from_crawler, load_object

from crawler.crawling.earlier import EarlierCrawl, Remembered
from crawler.crawling.frontier import Claim, Entry, Frontier, Line
from crawler.crawling.outages import CircuitBreaker
from crawler.crawling.window import Window
from crawler.credentials import CookieJars, scoped_headers
from crawler.fetching.hosts import Permit
from crawler.fetching.origins import split_credentials
from crawler.fetching.state import Fetch
from crawler.items import FailureItem
from crawler.model.memory import TemplateMemory
from crawler.policy.refusal import LeftOut
from crawler.scraping import NotModified, Scraped, Scraper
from crawler.scraping.reader import PageReader
from crawler.scraping.templates import TemplateEvidence
from crawler.sessions import Session
from lacewing.options.jobs import CrawlOptions, Pace
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem, RequestContext
from lacewing.reading.source import Source
from lacewing.reading.watching import Detail
from lacewing.urls import origin_of, without_credentials

if TYPE_CHECKING:
    from crawler.crawling.resuming import EndedCrawl

# A crash is a worker that died holding the page. If the page is the cause, reading it in a process
# of its own shows that. So the last limit can be one that no page reaches by bad luck.
CRASHES_TO_READ_APART = 3
MAX_CRASHES = 8

_CREDENTIAL_HEADER = re.compile("auth|key|token|session|secret", re.IGNORECASE)

logger = logging.getLogger(__name__)


Result = Scraped | NotModified | LeftOut | Problem


class CachedPages(Protocol):
    """Pages, as JSON objects, that are young enough for a batch's `max_age`."""

    async def get(self, url: str) -> dict[str, Any] | None: ...

    async def put(self, url: str, page: dict[str, Any]) -> None: ...


class TypedPages(Protocol):
    async def read(self, source: Source, timeout: float) -> dict[str, Any] | None:
        """The page's typed data, if a typed site serves it."""


@dataclass
class JobContext:
    """A job as one spider works on it."""

    frontier: Frontier
    options: ScrapeOptions
    id: str | None = None
    earlier: EarlierCrawl | None = None
    cache: CachedPages | None = None
    # The crawl that this one goes on with.
    resumed: "EndedCrawl | None" = None
    request_context: RequestContext = field(default_factory=RequestContext)
    # A `Session`, for a job that is logged in.
    cookies: CookieJar = field(default_factory=CookieJar)
    may_render: bool = True
    # Where LACEWING_MAX_OUTAGE is too long to wait.
    outage_limit: float = math.inf
    # Its next check will compare its pages.
    is_monitored: bool = False
    # A crawl's seed. What was given for it goes to its origin's other pages, and nowhere else.
    seed_url: str | None = None
    # For a batch, the origin that its `custom_headers` are for.
    headers_origin: str | None = None
    # Hosts whose last page was refused with no request sent, as a dead host's are. The frontier
    # hands out their pages without permits, or thousands would each wait for a turn to do nothing.
    refusing: set[str] = field(default_factory=set)
    templates: TemplateEvidence = field(default_factory=TemplateEvidence)
    json_memory: TemplateMemory = field(default_factory=TemplateMemory)
    # Set it to have the spider take nothing more, and close once what it took is committed.
    draining: asyncio.Event = field(default_factory=asyncio.Event)
    # What stopped the spider, if it was not the frontier's end.
    error: Exception | None = None
    # The spider's, once it has opened.
    scraper: Scraper = field(init=False)
    has_started: bool = False

    def __post_init__(self) -> None:
        self.breaker = CircuitBreaker(self)
        self.window = Window()
        if isinstance(self.options, CrawlOptions):
            self.seed_url = self.options.url
        self._jars = CookieJars(self.cookies, self.seed_url)

    @property
    def is_logged_in(self) -> bool:
        has_cookies = "cookie" in map(str.lower, self.options.custom_headers)
        return has_cookies or isinstance(self.cookies, Session)

    @property
    def has_credentials(self) -> bool:
        """Whether the site may know who asks, by a cookie or in any other way."""
        seed = self.seed_url or ""
        has_key = any(map(_CREDENTIAL_HEADER.search, self.options.custom_headers))
        return self.is_logged_in or has_key or without_credentials(seed) != seed

    @property
    def max_outage(self) -> float:
        return min(self.outage_limit, self.scraper.resources.settings.max_outage)

    @property
    def pace(self) -> Pace:
        return self.options if isinstance(self.options, Pace) else Pace()

    @cached_property
    def typed_pages(self) -> TypedPages:
        crawler = self.scraper.crawler
        kind = load_object(crawler.settings["TYPED_PAGES_CLASS"])
        pages: TypedPages = build_from_crawler(kind, crawler)
        return pages

    @cached_property
    def _watches(self) -> Detail | None:
        if not isinstance(self.options, CrawlOptions):
            return None
        return "full" if self.is_compared else "brief"

    @property
    def is_compared(self) -> bool:
        return self.is_monitored or bool(self.earlier)

    def fetch_for(self, claim: Claim, **more: Any) -> Fetch:
        url = claim.entry.url
        headers, withheld = scoped_headers(self.options.custom_headers, self.headers_origin, url)
        # A page that others will get from the cache may owe nothing to the job's other pages.
        jar = CookieJar() if self.cache else self._jars.for_url(url, lacks_headers=bool(withheld))
        fetch = Fetch.for_options(
            self.options,
            headers=headers,
            warning=withheld,
            permit=claim.permit,
            cookies=jar,
            may_render=self.may_render,
            follows_frames=bool(self.seed_url),
            templates=self.templates if self.seed_url else None,
            json_memory=self.json_memory if self.seed_url else None,
            skips_absent_targets=bool(self.seed_url),
            watches=self._watches,
            may_match_nothing=self.is_monitored,
            is_quarantined=claim.crashes >= CRASHES_TO_READ_APART,
            **more,
        )
        if self.seed_url:
            seed, credentials = split_credentials(self.seed_url)
            fetch.origin, fetch.headers = origin_of(seed), {**credentials, **fetch.headers}
        return fetch

    def reader_for(self, claim: Claim, **more: Any) -> PageReader:
        """`more` goes to the fetch."""
        return PageReader(self.scraper.crawler, self.options, self.fetch_for(claim, **more))

    async def wait_for_permit(self, host: str) -> Permit:
        """For a fetch that the frontier did not hand out. Its `timeout` starts after the wait."""
        return await self.scraper.resources.limiter.acquire(host, deadline=math.inf)

    def is_known_to_refuse(self, url: str) -> bool:
        return self.scraper.resources.robots.is_known_to_refuse(url)

    def learn_of_host(self, entry: Entry) -> None:
        # A crawl keeps its pace through an outage, so that most of its pages come after it.
        if not self.seed_url and self.is_known_to_refuse(entry.url):
            self.refusing.add(entry.host)

    async def recall(self, key: str) -> Remembered | None:
        """The page as an earlier run last read it."""
        return Remembered.of(await self.earlier.recall(key)) if self.earlier else None

    def failed_line(self, entry: Entry, problem: Problem, **more: Any) -> Line:
        url, error = without_credentials(entry.url), problem.to_dict(self.request_context)
        body = FailureItem(ok=False, url=url, error=error, **more)
        return Line(key=entry.key, state="failed", body=body)


def as_page_failure(entry: Entry, error: Exception) -> Problem:
    """A fault on one page must not end the job. Only the service's own is raised again."""
    if not isinstance(error, Problem):
        logger.error("Failed on %s", without_credentials(entry.url), exc_info=error)
        return Problem(Code.INTERNAL, f"Reading the page raised {type(error).__name__}.")
    if error.code is Code.UNAVAILABLE:
        raise error
    return error
