"""What all the pages of one crawl or batch share, and what is done when one of them fails."""

import asyncio
import logging
import math
import re
from dataclasses import dataclass, field, replace
from http.cookiejar import CookieJar
from typing import Any, Protocol

from crawler.crawling.earlier import EarlierCrawl
from crawler.crawling.frontier import Claim, Entry, Frontier, Line
from crawler.credentials import CookieJars, scoped_headers
from crawler.fetching.hosts import Permit
from crawler.fetching.origins import split_credentials
from crawler.fetching.state import Fetch
from crawler.items import FailureItem
from crawler.policy.refusal import Refusal
from crawler.scraping import NotModified, Scraped, Scraper
from crawler.scraping.reader import PageReader
from crawler.scraping.templates import TemplateEvidence
from crawler.sessions import Session
from lacewing.options.jobs import CrawlOptions, Pace
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem, RequestContext
from lacewing.urls import origin_of, without_credentials

# A crash is a worker that died holding the page. If the page is the cause, reading it in a process
# of its own shows that. So the last limit can be one that no page reaches by bad luck.
CRASHES_TO_READ_APART = 3
MAX_CRASHES = 8
MAX_REQUEUES = 3
# A page is queued again for a Retry-After up to this long. A longer one fails it.
MAX_RETRY_AFTER_SECONDS = 600
# How long a host is left alone after a 429 that names no time. It doubles with each try of a page.
FIRST_PAUSE_SECONDS = 2

_CREDENTIAL_HEADER = re.compile("auth|key|token|session|secret", re.IGNORECASE)

logger = logging.getLogger(__name__)


class LeftOut(Exception):
    """The fetch led somewhere that the crawl does not go."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


Result = Scraped | NotModified | LeftOut | Problem


class CachedPages(Protocol):
    """Pages, as JSON objects, that are young enough for a batch's `max_age`."""

    async def get(self, url: str) -> dict[str, Any] | None: ...

    async def put(self, url: str, page: dict[str, Any]) -> None: ...


@dataclass
class JobContext:
    """A job as one spider works on it."""

    frontier: Frontier
    options: ScrapeOptions
    id: str | None = None
    earlier: EarlierCrawl | None = None
    cache: CachedPages | None = None
    request_context: RequestContext = field(default_factory=RequestContext)
    # A `Session`, for a job that is logged in.
    cookies: CookieJar = field(default_factory=CookieJar)
    may_render: bool = True
    # A crawl's seed. What was given for it goes to its origin's other pages, and nowhere else.
    seed_url: str | None = None
    # For a batch, the origin that its `custom_headers` are for.
    headers_origin: str | None = None
    # Hosts whose last page was refused with no request sent, as a dead host's are. The frontier
    # hands out their pages without permits, or thousands would each wait for a turn to do nothing.
    refusing: set[str] = field(default_factory=set)
    templates: TemplateEvidence = field(default_factory=TemplateEvidence)
    # Set it to have the spider take nothing more, and close once what it took is committed.
    draining: asyncio.Event = field(default_factory=asyncio.Event)
    # What stopped the spider, if it was not the frontier's end.
    error: Exception | None = None
    # The spider's, once it has opened.
    scraper: Scraper = field(init=False)
    has_started: bool = False

    def __post_init__(self) -> None:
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
    def pace(self) -> Pace:
        return self.options if isinstance(self.options, Pace) else Pace()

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
            skips_absent_targets=bool(self.seed_url),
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

    async def learn_of_host(self, entry: Entry, problem: Problem) -> None:
        # A crawl keeps its pace through an outage, so that most of its pages come after it.
        if not self.seed_url and self.is_known_to_refuse(entry.url):
            self.refusing.add(entry.host)
        elif requeued(entry, problem) and not problem.retry_after:
            seconds = FIRST_PAUSE_SECONDS * 2**entry.requeues
            await self.scraper.resources.limiter.pause(entry.host, seconds)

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


def requeued(entry: Entry, result: Result) -> Entry | None:
    """The entry to queue again, if it only came too soon for its host. A job can wait."""
    if isinstance(result, Problem) and _came_too_soon(result) and entry.requeues < MAX_REQUEUES:
        return replace(entry, requeues=entry.requeues + 1)
    return None


def _came_too_soon(problem: Problem) -> bool:
    if problem.code is Code.HOST_BUSY:
        return True
    if problem.retry_after:
        is_throttled = problem.target_status in (429, 503)
        return is_throttled and problem.retry_after <= MAX_RETRY_AFTER_SECONDS
    return problem.target_status == 429
