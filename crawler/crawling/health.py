"""Telling a page's own fault from its site's, and an error page from content, by evidence.

A reply is in doubt if it failed, or if it could stand in for any page: a redirect, a login form, a
short text. The site is up if it then gives a later request something else. If no other request is
under way, a page that it served before is asked for again, as a health check.
"""

import asyncio
import math
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from secrets import token_hex
from typing import TYPE_CHECKING, Any, NamedTuple

from ada_url import join_url

from crawler.callbacks import Output
from crawler.crawling.frontier import Claim, Entry, GoodPage
from crawler.fetching.state import Fetch
from crawler.policy.fragments import is_plain_route
from crawler.policy.refusal import LeftOut
from crawler.scraping import NotModified, Scraped
from crawler.scraping.pages import crawl_page
from crawler.scraping.reader import PageReader
from lacewing.problems import Code, Problem
from lacewing.urls import host_of

if TYPE_CHECKING:
    from crawler.crawling.context import JobContext

LOGIN, NOT_FOUND, REDIRECT, JSON = "login", "not-found", "redirect", "json"
# The signature of a page that answered 304.
UNREAD = ""
# An error page has less than this share of a real page's text.
MUCH_SHORTER = 0.6
# A reply waits at most this long for a later one.
_MOST_WAIT_SECONDS = 2
# A site is known to link from every page once it has done so from this many.
_PAGES_WITH_LINKS = 5
# Requests that are sent together may reach the site in another order, by a few places.
_OVERTAKING_REPLIES = 4
_MOST_REMEMBERED = 256
_MOST_BYTES_OF_A_QUICK_CHECK = 200_000


def made_up_name() -> str:
    return f"no-such-page-{token_hex(6)}"


def may_pass(result: object) -> bool:
    """Whether this is a failure of the kind that an outage causes."""
    return isinstance(result, Problem) and result.retryable and result.code is not Code.UNAVAILABLE


class Cost(NamedTuple):
    """What makes it slow to ask for a page again. The cheaper of two sorts first."""

    is_rendered: bool
    is_large: bool


@dataclass(frozen=True)
class Reply:
    """What came of asking for a URL. Times are monotonic."""

    url: str
    result: object
    asked_at: float
    answered_at: float
    # The same for replies that look alike. None for a long page, and for most failures.
    signature: str | None
    is_redirected: bool
    has_no_links: bool

    @classmethod
    def of(cls, url: str, result: object, fetch: Fetch) -> "Reply":
        signature, is_redirected = None, bool(fetch.redirected_from)
        if isinstance(result, Scraped):
            page = result.reading.page
            landed = _path_of(page.url or url)
            is_redirected = landed != _path_of(url)
            signature = result.reading.digest or (landed if is_redirected else None)
        elif isinstance(result, Problem) and result.code is Code.LOGIN_REQUIRED:
            signature = LOGIN
        elif isinstance(result, Problem) and result.target_status in (404, 410):
            signature = NOT_FOUND
        elif isinstance(result, Problem) and result.code is Code.EMPTY:
            signature = result.code.name
        elif isinstance(result, LeftOut) and result.content_type.endswith("json"):
            signature = JSON
        elif is_redirected and not isinstance(result, NotModified):
            signature = REDIRECT
        has_no_links = isinstance(result, Scraped) and not result.reading.links
        now = time.monotonic()
        return cls(url, result, fetch.started, now, signature, is_redirected, has_no_links)

    @property
    def length(self) -> int:
        return len(self.result.reading.main_text) if isinstance(self.result, Scraped) else 0

    @property
    def is_page(self) -> bool:
        return isinstance(self.result, Scraped | NotModified)

    @property
    def cost(self) -> Cost:
        if not isinstance(self.result, Scraped):
            return Cost(is_rendered=False, is_large=False)
        source = self.result.source
        return Cost(bool(source.rendering), len(source.body) > _MOST_BYTES_OF_A_QUICK_CHECK)

    def is_told_from(self, good: GoodPage) -> bool:
        """A page that always looked like this reply would prove nothing by doing so now."""
        if good.url == self.url or (self.signature and good.signature == self.signature):
            return False
        if not isinstance(self.result, Scraped):
            return True
        return good.signature != UNREAD and good.url != self.result.reading.page.url


def _path_of(url: str) -> str:
    """A redirect that only changes the scheme, `www.`, the query or a last slash stays put."""
    place = url.partition("#")[0].partition("?")[0].split("/", 3)
    return f"{host_of(url).removeprefix('www.')}/{place[-1].rstrip('/')}"


class HostHealth:
    """What one process has seen of one host during a job."""

    def __init__(self, job: "JobContext", host: str) -> None:
        self._job = job
        self._host = host
        # How many pages have failed, on their first try, since one was read.
        self.failures_in_a_row = 0
        self.pages_read = 0
        # What the page costs that health checks ask for. No dearer one takes its place.
        self.check_cost = Cost(is_rendered=True, is_large=True)
        self._has_linkless_pages = False
        # Whether a crawl has read pages that this process did not see, as in a refresh.
        self.has_unseen_pages = bool(job.seed_url)
        self._under_way: dict[int, Fetch] = {}
        # When the latest request that gave a page was sent, and that page's signature.
        self._latest: tuple[float, str | None] = (float("-inf"), None)
        self._replies = 0
        self._news = asyncio.Event()
        # For each signature or content, what the pages that gave it are otherwise told apart by.
        self._sources: OrderedDict[str, set[str]] = OrderedDict()
        self._asking: dict[str, tuple[float, asyncio.Future[Reply]]] = {}
        self._forgotten_at = 0.0
        # Its reply for a page that it lacks, once that is known not to come of an outage.
        self.made_up: Reply | None = None
        self._made_up_name = made_up_name()

    @contextmanager
    def fetching(self, fetch: Fetch) -> Iterator[None]:
        self._under_way[id(fetch)] = fetch
        try:
            yield
        finally:
            self._under_way.pop(id(fetch), None)

    def note(self, reply: Reply, fetch: Fetch) -> None:
        self._under_way.pop(id(fetch), None)
        if reply.is_page and reply.asked_at > self._latest[0] and not self.is_first_dead_end(reply):
            self._latest = (reply.asked_at, reply.signature)
        if reply.signature:
            self.note_source(reply.signature, reply.url)
        self._replies += 1
        self._news.set()
        self._news.clear()

    def note_source(self, answer: str, source: str) -> None:
        if len(sources := self._sources.setdefault(answer, set())) < 2:
            sources.add(source)
        self._sources.move_to_end(answer)
        if len(self._sources) > _MOST_REMEMBERED:
            self._sources.popitem(last=False)

    def is_shared(self, answer: str) -> bool:
        """Whether different pages have given this one answer."""
        return len(self._sources.get(answer, ())) > 1

    def note_accepted(self, reply: Reply) -> None:
        self.failures_in_a_row = 0
        self.pages_read += 1
        self._has_linkless_pages |= reply.has_no_links

    def is_first_dead_end(self, reply: Reply) -> bool:
        """A server's own error page has none of the site's links."""
        is_after_many = self.has_unseen_pages or self.pages_read >= _PAGES_WITH_LINKS
        return reply.has_no_links and is_after_many and not self._has_linkless_pages

    async def serves_other_page(self, reply: Reply, *, is_strict: bool = True) -> bool:
        """Waits a moment for a page that is unlike this reply, and was asked for after it came.

        Unless `is_strict`, one that was asked for just after it will do, once a few more have come.
        """
        # Workers take turns, so this one's next request may be a few turns away.
        pace = self._job.scraper.resources.limiter.pace_of(self._host)
        next_turn = reply.answered_at + (3 * pace.interval if self.pages_read else 0)
        enough = math.inf if is_strict else self._replies + _OVERTAKING_REPLIES
        while True:
            asked_at, signature = self._latest
            is_later = asked_at > (reply.asked_at if self._replies >= enough else reply.answered_at)
            if is_later and (not signature or signature != reply.signature):
                return True
            is_due = any(fetch.started > reply.asked_at for fetch in self._under_way.values())
            last_moment = reply.answered_at + _MOST_WAIT_SECONDS
            left = (last_moment if is_due else min(next_turn, last_moment)) - time.monotonic()
            if left <= 0:
                return False
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._news.wait()

    async def fails_check(self, reply: Reply, good: GoodPage, reader: PageReader) -> bool:
        """Whether a page that the site served now fails, or has become just like this reply."""
        # A check that overlaps it can show that the site is down, but not that it is up.
        for since in (reply.asked_at, reply.answered_at):
            if self._shows_outage(await self.ask(good.url, reader, since), reply, good):
                return True
        return False

    def _shows_outage(self, now: Reply, reply: Reply, good: GoodPage) -> bool:
        if may_pass(now.result):
            return True
        if reply.has_no_links and now.has_no_links and good.has_links:
            return True
        return bool(reply.signature and now.signature == reply.signature)

    async def ask_made_up(self, beside: str, reader: PageReader, since: float = 0) -> Reply:
        """How the site answers for a page that it cannot have."""
        return await self.ask(join_url(beside, self._made_up_name), reader, since)

    async def ask(self, url: str, reader: PageReader, since: float, topic: str = "") -> Reply:
        """All who ask about one topic share any request that was sent after their `since`.

        With 0 for that, any since the last outage will do.
        """
        topic, since = topic or url, since or self._forgotten_at
        while (asking := self._asking.get(topic)) and not asking[1].done() and asking[0] < since:
            await asyncio.wait([asking[1]])
        if not asking or asking[0] < since or asking[1].cancelled():
            asking = self._asking[topic] = (time.monotonic(), asyncio.Future())
            if len(self._asking) > _MOST_REMEMBERED:
                del self._asking[next(iter(self._asking))]
            try:
                asking[1].set_result(await self._fetch(url, reader))
            finally:
                asking[1].cancel()
        await asyncio.wait([asking[1]])
        if asking[1].cancelled():
            return await self.ask(url, reader, since, topic)
        return asking[1].result()

    def forget_replies(self) -> None:
        """Those of an outage say nothing of the site after it."""
        self._forgotten_at = time.monotonic()
        self.made_up = None

    async def _fetch(self, url: str, reader: PageReader) -> Reply:
        claim = Claim(Entry(key="", url=url, host=host_of(url)))
        fetch = self._job.fetch_for(
            claim,
            under_way=True,
            may_be_sample=False,
            is_route=is_plain_route(url),
            check_redirect=reader.fetch.check_redirect,
            check_content_type=reader.fetch.check_content_type,
        )
        replies: list[Reply] = []

        async def keep(result: Scraped | Exception) -> AsyncIterator[Any]:
            # Our own fault, such as Redis being away, says nothing of the site.
            if isinstance(result, Problem) and result.code is Code.UNAVAILABLE:
                raise result
            replies.append(Reply.of(url, result, fetch))
            return
            yield

        output = Output(reader.crawler)
        await crawl_page(url, replace(reader, fetch=fetch), keep, output)
        reply = replies[0] if replies else Reply.of(url, output.problem(), fetch)
        # Only the signature of a page is compared, and its body may be large.
        return replace(reply, result=None) if reply.is_page else reply
