"""Riding out an outage: which replies are errors, which pages wait, and for how long.

This is a circuit breaker for each host of a job. An outcome with an `Outage` has the frontier pause
that host, and then hand out one of its entries at a time until one gets through.
"""

import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from crawler.crawling.earlier import Remembered
from crawler.crawling.frontier import Claim, Entry, GoodPage, Outage, Outcome
from crawler.crawling.health import (
    JSON,
    LOGIN,
    MUCH_SHORTER,
    NOT_FOUND,
    REDIRECT,
    UNREAD,
    HostHealth,
    Reply,
    may_pass,
)
from crawler.policy.keys import url_key
from crawler.scraping import NotModified, Scraped
from crawler.scraping.reader import PageReader
from lacewing.problems import Code, Problem
from lacewing.reading.refusals.error_pages import ErrorPage, error_page
from lacewing.urls import host_of, without_credentials

if TYPE_CHECKING:
    from crawler.crawling.context import JobContext, Result

# A page that fails while its site is up is queued again this often, and for at least this share of
# the time that an outage gets: 15 seconds by default.
MAX_REQUEUES = 3
_PAGE_SHARE = 1 / 48
# So many failures in a row look like an outage, even if a cache still serves the pages before them.
_FAILURES_IN_A_ROW = 5
_LEAST_PAUSE_SECONDS, _MOST_PAUSE_SECONDS = 0.5, 30
# A host that asks for a longer wait is given up at once.
MAX_RETRY_AFTER_SECONDS = 600
# How long all jobs leave a host alone after a 429 that names no time.
_THROTTLED_SECONDS = 2
_LINKS_TO_TRY = 20


@dataclass(frozen=True)
class _Case:
    """One reply under review."""

    claim: Claim
    reply: Reply
    reader: PageReader
    host: HostHealth
    # The page as an earlier crawl read it. Looked up only for a reply that is in doubt.
    known: Remembered | None = None

    @property
    def is_in_outage(self) -> bool:
        return bool(self.claim.outage and self.claim.outage.is_site_wide)

    @property
    def is_one_of_many(self) -> bool:
        return self.is_in_outage or self.host.failures_in_a_row >= _FAILURES_IN_A_ROW


class CircuitBreaker:
    def __init__(self, job: "JobContext") -> None:
        self._job = job
        self._hosts: dict[str, HostHealth] = {}
        # A crawl's first page, once it has been read.
        self.seed: GoodPage | None = None
        # Whether the site may answer 200 for pages that it lacks.
        self.may_have_soft_404s = False

    def health_of(self, host: str) -> HostHealth:
        if host not in self._hosts:
            self._hosts[host] = HostHealth(self._job, host)
        return self._hosts[host]

    async def review(
        self, claim: Claim, outcome: Outcome, result: "Result", reader: PageReader
    ) -> "Result":
        """The result to record, unless this sets the outcome's `again`."""
        entry, host = claim.entry, self.health_of(claim.entry.host)
        reply = Reply.of(entry.url, result, reader.fetch)
        if entry.kind == "seed":
            host.has_unseen_pages = bool(self._job.earlier)
        host.note(reply, reader.fetch)
        known = await self._job.recall(entry.key) if reply.signature or may_pass(result) else None
        case = _Case(claim, reply, reader, host, known)
        if reply.signature and not may_pass(result):
            if found := await self._unmask(case, outcome):
                return found
        elif isinstance(result, Problem) and may_pass(result):
            host.failures_in_a_row += not entry.requeues
            await self._back_off(case, outcome, result, await self._is_down(case))
        if reply.is_page:
            host.note_accepted(reply)
            if entry.kind == "page" and reply.cost <= host.check_cost:
                host.check_cost = reply.cost
                signature = UNREAD if isinstance(result, NotModified) else reply.signature
                has_links = isinstance(result, Scraped) and not reply.has_no_links
                outcome.good_page = GoodPage(entry.url, signature, reply.length, has_links)
        return result

    async def waits_for_site(
        self, claim: Claim, outcome: Outcome, problem: Problem, reader: PageReader
    ) -> bool:
        """For a sitemap that could not be read. If the site is down, the outcome pauses it."""
        name = claim.entry.host
        host, reply = self.health_of(name), Reply.of(claim.entry.url, problem, reader.fetch)
        if good := await self._good_page(name) or self._seed_on(name):
            now = await host.ask(good.url, reader, since=reply.answered_at)
            has_changed = now.signature and good.signature not in (UNREAD, now.signature)
            if may_pass(now.result) or (has_changed and (now.is_redirected or now.has_no_links)):
                cause = now.result if isinstance(now.result, Problem) else _as_failure(now)
                await self._back_off(_Case(claim, reply, reader, host), outcome, cause, True)
        if not (outcome.again or claim.entry.requeues) and may_pass(problem):
            outcome.again = replace(claim.entry, requeues=1)
        return bool(outcome.again)

    async def _unmask(self, case: _Case, outcome: Outcome) -> Problem | None:
        """The failure that a reply stands for, if it is not what it seems to be."""
        entry, reply, host = case.claim.entry, case.reply, case.host
        is_in_doubt, seed = await self._is_in_doubt(case), self._seed_on(entry.host)
        is_missing, is_down = False, False
        if seed and self._may_be_soft_404(case, seed):
            is_down = not await self._learn_made_up(case, seed)
            is_missing = bool(host.made_up and _is_same_page(host.made_up, reply))
        if not (is_in_doubt or is_missing or is_down):
            return None
        problem = _as_failure(reply)
        is_down = is_down or await self._is_down(case)
        if is_down or await self._has_replaced_good_page(case, is_missing):
            host.failures_in_a_row += not entry.requeues
            await self._back_off(case, outcome, problem, is_down or await self._is_down(case))
            return problem
        # The site may have recovered between this reply and the check.
        if entry.requeues < MAX_REQUEUES and await self._has_passed(case):
            outcome.again = replace(entry, requeues=entry.requeues + 1)
            return problem
        return error_page(404, 200) if is_missing else None

    async def _is_in_doubt(self, case: _Case) -> bool:
        reply, host, known = case.reply, case.host, case.known
        assert reply.signature
        if reply.signature == LOGIN:
            return not self._job.is_logged_in  # Else `LoginWatch` decides.
        if not reply.is_page and not reply.is_redirected:
            host.failures_in_a_row += 1
            return bool(known) or case.is_one_of_many or reply.signature != NOT_FOUND
        has_changed = False
        if known and isinstance(reply.result, Scraped):
            content = reply.result.reading.page.content_hash
            has_changed = content != known.body.content_hash
            host.note_source(content, known.body.content_hash)
        if case.claim.entry.kind == "seed":
            return has_changed
        # If the next reply is just the same, neither of them is taken on trust.
        is_odd = reply.is_redirected or host.is_first_dead_end(reply)
        if not (await host.serves_other_page(reply, is_strict=False) or is_odd):
            last = await self._good_page(case.claim.entry.host)
            is_odd = bool(last and reply.length < MUCH_SHORTER * last.length)
        return has_changed or is_odd or case.is_in_outage or host.is_shared(reply.signature)

    async def _is_down(self, case: _Case) -> bool:
        reply, host, entry = case.reply, case.host, case.claim.entry
        last = await self._good_page(entry.host)
        candidates = [last, self._seed_on(entry.host), await self._linked_earlier(case)]
        good = next((page for page in candidates if page and reply.is_told_from(page)), None)
        if good and await host.serves_other_page(reply):
            return False
        if good and await host.fails_check(reply, good, case.reader):
            return True
        if not (_is_temporary(reply.result) and case.is_one_of_many):
            return False
        if not last:
            # A host that has never answered at all is more likely gone than down.
            return bool(good or (isinstance(reply.result, Problem) and reply.result.target_status))
        made_up = await host.ask_made_up(last.url, case.reader, since=reply.answered_at)
        return _is_temporary(made_up.result)

    def _may_be_soft_404(self, case: _Case, seed: GoodPage) -> bool:
        """Many sites answer any URL with their first page, and that is only a copy."""
        reply = case.reply
        if not (isinstance(reply.result, Scraped) and (digest := reply.result.reading.digest)):
            return False
        is_front_page = urlsplit(reply.url)[2:4] == ("/", "")
        if is_front_page or seed.signature in (UNREAD, digest):
            return False
        return self.may_have_soft_404s or case.host.is_shared(digest)

    async def _learn_made_up(self, case: _Case, seed: GoodPage) -> bool:
        """False if the site is down. What it answered then must not stand for its soft 404."""
        host, reader = case.host, case.reader
        if host.made_up:
            return True
        made_up = await host.ask_made_up(seed.url, reader, since=case.reply.answered_at)
        for _ in range(MAX_REQUEUES if made_up.signature != NOT_FOUND else 0):
            if await self._is_down(replace(case, reply=made_up)):
                return False
            before = made_up
            made_up = await host.ask_made_up(seed.url, reader, since=before.answered_at)
            if made_up.signature == before.signature:
                break
        host.made_up = made_up
        return True

    async def _has_replaced_good_page(self, case: _Case, is_missing: bool) -> bool:
        """Whether pages that used to differ have begun to give one answer."""
        result, signature = case.reply.result, case.reply.signature
        if not case.known:
            return False
        if is_missing:
            return not await self._good_page(case.claim.entry.host)
        has_moved = any(hop.status in (301, 308) for hop in case.reader.fetch.hops)
        if not isinstance(result, Scraped):
            is_sent_away = signature == REDIRECT and case.host.is_shared(REDIRECT) and not has_moved
            return signature == JSON or is_sent_away
        return not has_moved and case.host.is_shared(result.reading.page.content_hash)

    async def _has_passed(self, case: _Case) -> bool:
        """Asks once more for each kind of reply that could stand in for any page."""
        reply, host = case.reply, case.host
        assert reply.signature
        is_generic = host.is_shared(reply.signature) or host.is_first_dead_end(reply)
        if case.known and reply.is_page:
            before = case.known.body
            is_generic |= reply.length < MUCH_SHORTER * len(before.markdown or before.text or "")
            is_generic |= reply.has_no_links and bool(case.known.links)
        if not (is_generic or case.is_in_outage or reply.signature == LOGIN):
            return False
        again = await host.ask(reply.url, case.reader, since=0, topic=reply.signature)
        return again.signature != reply.signature

    async def _back_off(
        self, case: _Case, outcome: Outcome, problem: Problem, is_down: bool
    ) -> None:
        """Queue the entry again and pause its host, unless it has had its time."""
        entry, before, now = case.claim.entry, case.claim.outage, time.time()
        patience, is_throttled = self._job.max_outage, problem.target_status == 429
        if entry.kind == "seed":  # Nothing is under way that a long wait would save.
            patience *= _PAGE_SHARE
        if is_throttled and not problem.retry_after:
            await self._job.scraper.resources.limiter.pause(entry.host, _THROTTLED_SECONDS)
        since = before.since if before and before.is_site_wide == is_down else now
        is_given_up = (problem.retry_after or 0) > MAX_RETRY_AFTER_SECONDS
        if is_down:
            is_given_up |= now - since >= patience
            outcome.again = entry
            case.host.forget_replies()
        elif not is_given_up:
            outcome.again, is_early = await self._next_try(entry, problem, now)
            if not (outcome.again and (is_early or is_throttled or problem.retry_after)):
                return
        outcome.outage = Outage(
            host=entry.host,
            since=since,
            pause=min(max((now - since) / 2, _LEAST_PAUSE_SECONDS), _MOST_PAUSE_SECONDS),
            error=problem.to_dict(),
            is_site_wide=is_down or is_given_up,
            is_given_up=is_given_up,
        )
        if is_given_up:
            outcome.again = None

    async def _next_try(
        self, entry: Entry, problem: Problem, now: float
    ) -> tuple[Entry | None, bool]:
        """For a page that fails alone: its entry if it has tries left, and whether its last one
        came round too soon for the failure to have passed."""
        has_answered = self._seed_on(entry.host) or await self._good_page(entry.host)
        is_temporary = _is_temporary(problem) and (
            has_answered or problem.code is not Code.UNREACHABLE
        )
        since = entry.failing_since or now
        is_recent = bool(is_temporary) and now - since < self._job.max_outage * _PAGE_SHARE
        if not is_recent and entry.requeues >= (MAX_REQUEUES if is_temporary else 1):
            return None, False
        again = replace(entry, requeues=entry.requeues + 1, failing_since=since)
        return again, is_recent and entry.requeues > 0

    async def _good_page(self, host: str) -> GoodPage | None:
        return await self._job.frontier.good_page(host)

    def _seed_on(self, host: str) -> GoodPage | None:
        return self.seed if self.seed and host_of(self.seed.url) == host else None

    async def _linked_earlier(self, case: _Case) -> GoodPage | None:
        """A refresh reads its seed first, so that is held against a page that it linked to."""
        entry, known = case.claim.entry, case.known
        if not (known and entry.kind == "seed"):
            return None
        own = [url for url in known.links if host_of(url) == host_of(known.body.url)]
        for url in own[:_LINKS_TO_TRY]:
            page = await self._job.recall(url_key(url))
            if page and page.body.content_hash != known.body.content_hash:
                return GoodPage(page.body.url, None, has_links=bool(page.links))
        return None


def _is_same_page(made_up: Reply, reply: Reply) -> bool:
    """What a made-up URL is redirected to may be a real page, where it is linked to."""
    return made_up.signature == reply.signature and made_up.is_redirected <= reply.is_redirected


def _is_temporary(result: object) -> bool:
    """A 500 or a timeout is as often one page's lasting fault, so it gets less patience."""
    if not (isinstance(result, Problem) and may_pass(result)):
        return False
    return result.target_status != 500 and result.code is not Code.TIMEOUT


def _as_failure(reply: Reply) -> Problem:
    result = reply.result
    if isinstance(result, Problem) and reply.signature in (LOGIN, NOT_FOUND):
        detail = f"The site gives one answer for all its pages. {result.detail}"
        return ErrorPage(result.code, detail, target_status=result.target_status, retryable=True)
    if not isinstance(result, Scraped):
        return error_page(503, None)
    page = result.reading.page
    landed = without_credentials((page.url or "").partition("?")[0])
    more = f" It redirected to {landed}." if reply.is_redirected else ""
    return error_page(503, page.target_status, more)


def not_asked_for(entry: Entry, outage: Outage) -> Problem:
    """The failure of each page that was still waiting when its host was given up."""
    problem = Problem.from_dict(outage.error)
    problem.detail = f"It was not asked for, as {entry.host} stayed down. {problem.detail}"
    return problem
