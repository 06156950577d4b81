"""One try at a page of a crawl or batch, and the line that reports it."""

import asyncio
import logging
import math
import time
from dataclasses import dataclass, field, replace
from http.cookiejar import CookieJar
from typing import Any

from crawler.crawling.frontier import Claim, Entry, Line
from crawler.fetching.hosts import HostLimiter, Permit
from crawler.fetching.state import Fetch
from crawler.fetching.trip import split_credentials
from crawler.policy.refusal import Refusal
from crawler.scraping import NotModified, Scraped, Scraper
from crawler.sessions import Session
from lacewing.options.jobs import Pace
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Occasion, Problem
from lacewing.urls import origin_of, without_credentials

# A strike is a worker that died holding the page. If the page is the cause, reading it apart
# shows that. So the last limit can be one that an innocent page does not reach by bad luck.
STRIKES_TO_READ_APART = 3
MAX_STRIKES = 8
MAX_REQUEUES = 3
# A page is queued again for a Retry-After up to this long. A longer one fails it.
MAX_RETRY_AFTER_SECONDS = 600
# How long a host is left alone after a 429 that names no time. It doubles with each try of a page.
FIRST_PAUSE_SECONDS = 2

logger = logging.getLogger(__name__)


class LeftOut(Exception):
    """The fetch led somewhere that the crawl does not go."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


Result = Scraped | NotModified | LeftOut | Problem


@dataclass(frozen=True)
class Attempts:
    """What all the pages of one job share."""

    scraper: Scraper
    limiter: HostLimiter
    options: ScrapeOptions
    occasion: Occasion = field(default_factory=Occasion)
    # A `Session`, for a job that is logged in.
    cookies: CookieJar = field(default_factory=CookieJar)
    may_render: bool = True
    # A crawl's seed. What was given for it goes to its origin's other pages, and nowhere else.
    seed_url: str | None = None
    # Hosts whose last page was refused with no request sent, as a dead host's are. The frontier
    # hands out their pages without permits, or thousands would each wait for a turn to do nothing.
    refusing: set[str] = field(default_factory=set)

    @property
    def is_logged_in(self) -> bool:
        has_cookies = "cookie" in map(str.lower, self.options.custom_headers)
        return has_cookies or isinstance(self.cookies, Session)

    @property
    def pace(self) -> Pace:
        return self.options if isinstance(self.options, Pace) else Pace()

    def fetch_for(self, claim: Claim, **more: Any) -> Fetch:
        fetch = Fetch.for_options(
            self.options,
            permit=claim.permit,
            cookies=self.cookies,
            may_render=self.may_render,
            is_suspect=claim.strikes >= STRIKES_TO_READ_APART,
            **more,
        )
        if self.seed_url:
            seed, credentials = split_credentials(self.seed_url)
            fetch.origin, fetch.headers = origin_of(seed), {**credentials, **fetch.headers}
        return fetch

    async def wait_for_turn(self, host: str) -> Permit:
        """For a fetch that the frontier did not hand out. Its `timeout` starts after the wait."""
        return await self.limiter.acquire(host, deadline=math.inf)

    async def scrape(self, claim: Claim, fetch: Fetch, **reading: Any) -> Result:
        """Returns whatever is the page's fault, and raises only what is the service's."""
        entry = claim.entry
        if not (claim.permit or self.scraper.is_known_to_refuse(entry.url)):
            self.refusing.discard(entry.host)
            fetch.permit = await self.wait_for_turn(entry.host)
            fetch.started = time.monotonic()
        result = await self._try(claim, fetch, **reading)
        if isinstance(result, Problem):
            await self._learn_of_host(entry, result)
        # The page stays pending meanwhile, which keeps every worker from the next one.
        if delay := self.pace.delay:
            await asyncio.sleep(delay)
        return result

    async def _learn_of_host(self, entry: Entry, problem: Problem) -> None:
        # A crawl keeps its pace through an outage, so that most of its pages come after it.
        if not self.seed_url and self.scraper.is_known_to_refuse(entry.url):
            self.refusing.add(entry.host)
        elif requeued(entry, problem) and not problem.retry_after:
            await self.limiter.pause(entry.host, FIRST_PAUSE_SECONDS * 2**entry.requeues)

    async def _try(self, claim: Claim, fetch: Fetch, **reading: Any) -> Result:
        if claim.strikes >= MAX_STRIKES:
            return Problem(
                Code.TOO_COMPLEX,
                f"{claim.strikes} workers in turn died while they held this page.",
                hint="It may need more memory than a worker has; see the workers' logs.",
            )
        try:
            return await self.scraper.scrape(claim.entry.url, self.options, fetch, **reading)
        except (NotModified, LeftOut) as signal:
            return signal
        except Exception as error:
            return as_page_failure(claim.entry, error)

    def failed_line(self, entry: Entry, problem: Problem, **more: Any) -> Line:
        body = {
            "ok": False,
            "url": without_credentials(entry.url),
            "error": problem.to_dict(self.occasion),
        }
        return Line(key=entry.key, state="failed", body=body | more)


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
