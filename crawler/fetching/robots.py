"""Each origin's robots.txt, fetched once for all who ask and kept for a while."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import dataclass
from weakref import WeakValueDictionary

from scrapy.http import Response

from crawler.fetching.hosts import HostLimiter
from crawler.fetching.rules import MAX_ROBOTS_BYTES, RobotsRules
from crawler.fetching.state import Fetch, timed_out
from lacewing.problems import Code, Problem
from lacewing.urls import host_of, origin_of

Download = Callable[[str, Fetch], Awaitable[Response]]

RULES_SECONDS = 3600
# Long enough to answer those who waited for the same fetch.
FAILURE_SECONDS = 2
# A timeout is the site's failure, and not the caller's haste, after this long without an answer.
SILENCE_SECONDS = 10
# An origin that has failed for this long is down. A shorter failure may be a hiccup.
DOWN_SECONDS = 5
# When a refresh fails, the rules that we had stand in for this long.
STAND_IN_SECONDS = 60
MAX_STAND_IN_AGE_SECONDS = 86_400
# The cache's budget in bytes, and about what an origin and a parsed rule take of it.
MAX_CACHE_SIZE = 32_000_000
ORIGIN_SIZE = 2000
RULE_SIZE = 600

_SITE_FAULTS = (Code.UNREACHABLE, Code.TLS, Code.ADDRESS_REFUSED)


@dataclass
class _Entry:
    outcome: RobotsRules | Problem
    # For a failure, when the first of those in a row was met.
    fetched: float
    expires: float

    @property
    def size(self) -> int:
        if isinstance(rules := self.outcome, Problem):
            return ORIGIN_SIZE
        return ORIGIN_SIZE + len(rules.text) + RULE_SIZE * len(rules.rules_for_us)

    @property
    def has_rules(self) -> bool:
        """Whether the site really answered. A 429 allows, as any 4xx does, but says nothing."""
        rules = self.outcome
        return isinstance(rules, RobotsRules) and not rules.is_unavailable and rules.status != 429


class RobotsCache:
    def __init__(self, limiter: HostLimiter) -> None:
        self._limiter = limiter
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._size = 0
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def known(self, url: str) -> RobotsRules | None:
        entry = self._fresh(origin_of(url))
        return entry.outcome if entry and isinstance(entry.outcome, RobotsRules) else None

    def is_known_to_refuse(self, url: str) -> bool:
        """Whether a fetch would fail at once on what is known of the origin, sending nothing."""
        if not (entry := self._fresh(origin_of(url))):
            return False
        refuses = isinstance(entry.outcome, Problem) or not entry.outcome.allows(url)
        return refuses and (entry.has_rules or time.monotonic() - entry.fetched >= DOWN_SECONDS)

    async def rules(self, url: str, fetch: Fetch, download: Download) -> RobotsRules:
        """One caller fetches while the others wait. If it gives up, the next takes over."""
        origin = origin_of(url)
        lock = self._locks.setdefault(origin, asyncio.Lock())
        if lock.locked():
            # Used after the wait, the permit would break the host's rate.
            fetch.release_permit(self._limiter)
        async with lock:
            entry = self._fresh(origin) or await self._refresh(origin, fetch, download)
        if isinstance(entry.outcome, Problem):
            raise copy(entry.outcome)
        return entry.outcome

    def _fresh(self, origin: str) -> _Entry | None:
        entry = self._entries.get(origin)
        if entry is None or entry.expires <= time.monotonic():
            return None
        self._entries.move_to_end(origin)
        return entry

    async def _refresh(self, origin: str, fetch: Fetch, download: Download) -> _Entry:
        outcome = await self._download(origin, fetch, download)
        now, old = time.monotonic(), self._entries.get(origin)
        entry = _Entry(outcome, now, now + FAILURE_SECONDS)
        if entry.has_rules:
            entry.expires = now + RULES_SECONDS
            if _crawl_delay(entry) or _crawl_delay(old):
                await self._limiter.set_crawl_delay(host_of(origin), _crawl_delay(entry))
        elif old and old.has_rules and now - old.fetched < MAX_STAND_IN_AGE_SECONDS:
            entry = _Entry(old.outcome, old.fetched, now + STAND_IN_SECONDS)
        elif old and not old.has_rules:
            entry.fetched = old.fetched
        self._remember(origin, entry)
        return entry

    async def _download(
        self, origin: str, caller: Fetch, download: Download
    ) -> RobotsRules | Problem:
        # The answer is shared, so none of the caller's headers or cookies go with it.
        fetch = Fetch(
            timeout=caller.timeout,
            started=caller.started + caller.waited,
            urgent=caller.urgent,
            permit=caller.take_permit(),
            under_way=caller.under_way,
            max_bytes=MAX_ROBOTS_BYTES,
            truncate=True,
            proxy=caller.proxy,
        )
        try:
            response = await download(f"{origin}/robots.txt", fetch)
        except Problem as problem:
            if problem.code in (Code.REDIRECT_LOOP, Code.STATUS):
                # Redirects that lead nowhere mean that there is no robots.txt.
                return RobotsRules(fetch.hops[-1].status or 404)
            # One request's own proxy says nothing of the site.
            if problem.code in _SITE_FAULTS and not fetch.proxy:
                return copy(problem)
            if problem.code is Code.TIMEOUT:
                raise timed_out(origin, caller, at_robots=True) from None
            raise
        finally:
            self._note_silence(origin, fetch)
        return RobotsRules.from_answer(response.status, response.body)

    def _note_silence(self, origin: str, fetch: Fetch) -> None:
        """The caller's deadline cancels the download, which so has no outcome to remember."""
        old, last = self._entries.get(origin), fetch.hops[-1] if fetch.hops else None
        if last and last.error and last.seconds >= SILENCE_SECONDS and not (old and old.has_rules):
            now = time.monotonic()
            problem = timed_out(origin, fetch, at_robots=True)
            self._remember(origin, _Entry(problem, now - last.seconds, now + FAILURE_SECONDS))

    def _remember(self, origin: str, entry: _Entry) -> None:
        if old := self._entries.pop(origin, None):
            self._size -= old.size
        self._entries[origin] = entry
        self._size += entry.size
        while self._size > MAX_CACHE_SIZE and len(self._entries) > 1:
            self._size -= self._entries.popitem(last=False)[1].size


def _crawl_delay(entry: _Entry | None) -> float:
    rules = entry and entry.outcome
    return (rules.crawl_delay or 0) if isinstance(rules, RobotsRules) else 0


def check_allowed(url: str, rules: RobotsRules) -> None:
    if rules.allows(url):
        return
    robots_url = f"{origin_of(url)}/robots.txt"
    if rules.is_unavailable:
        raise Problem(
            Code.ROBOTS_DISALLOWED,
            f"{robots_url} answered {rules.status}, which disallows the whole site (RFC 9309).",
            hint="Try again when the site has recovered.",
            target_status=rules.status,
            retryable=True,
        )
    rule = rules.rule_against(url)[:300]
    raise Problem(Code.ROBOTS_DISALLOWED, f"{robots_url} disallows {url} by the rule `{rule}`.")
