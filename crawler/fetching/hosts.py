"""Politeness: a request to a host needs a permit, and permits come only so fast."""

import asyncio
import re
import time
from abc import ABC, abstractmethod
from collections import OrderedDict
from dataclasses import dataclass, field
from secrets import token_hex
from typing import NamedTuple

from crawler.fetching.holds import Hold
from crawler.fetching.throttle import MEMORY_SECONDS, Throttle
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings, parse_host_rate

# How soon to ask again when all of a host's permits are out.
POLL_SECONDS = 0.02
# While a caller waits for a host, bulk work stands back for this long past the caller's next try.
URGENT_HOLD_SECONDS = 0.1
# A host's Crawl-delay is remembered this long after robots.txt last gave it.
DELAY_MEMORY_SECONDS = 86_400
# Requests arrive a little unevenly, and the host must not count one too many in any second.
_RATE_MARGIN = 1.03
_PORT = re.compile(r":\d+$")


@dataclass(frozen=True)
class Permit:
    host: str
    id: str = field(default_factory=lambda: token_hex(6))


class Pace(NamedTuple):
    # Seconds from one request's start to the next. 0 is no limit.
    interval: float
    concurrency: int

    @classmethod
    def of(cls, per_second: float, concurrency: int) -> "Pace":
        return cls(_RATE_MARGIN / per_second if per_second else 0.0, concurrency)


class HostLimiter(ABC):
    """Holds each host to a rate and to a number of requests at once."""

    def __init__(self, settings: FetchSettings) -> None:
        # By a host, a `*.domain`, or `*` for all others.
        self._paces = {"*": Pace.of(settings.host_rps, settings.host_concurrency)}
        for name, per_second, at_once in map(parse_host_rate, settings.host_rates):
            self._paces[name] = Pace.of(per_second, at_once or settings.host_concurrency)
        self._throttle = Throttle()

    def pace_of(self, host: str) -> Pace:
        """The most specific name wins. permits.lua does the same."""
        if len(self._paces) > 1:
            for name in (host, _PORT.sub("", host)):
                wildcards = ("*" + name[at:] for at, letter in enumerate(name) if letter == ".")
                for pattern in (name, *wildcards):
                    if pattern in self._paces:
                        return self._paces[pattern]
        return self._paces["*"]

    def slow_down(self, interval: float, concurrency: int) -> None:
        """Apply Scrapy's own limits where they are the stricter. 0 is no limit."""
        for name, pace in self._paces.items():
            at_once = min(pace.concurrency, concurrency or pace.concurrency)
            self._paces[name] = Pace(max(pace.interval, interval), at_once)

    def note_answer(self, host: str, status: int | None, latency: float) -> None:
        """Adapt to how the host is coping, unless it has no limit. No `status` is no answer."""
        if interval := self.pace_of(host).interval:
            gap = self._throttle.note(host, interval, status, latency)
            if gap is not None:
                self.set_backoff(host, gap)

    async def acquire(self, host: str, *, deadline: float, urgent: bool = False) -> Permit:
        """Wait for a permit until `deadline` (monotonic). `urgent` goes ahead of bulk work."""
        permit = Permit(host)
        while wait := await self.try_acquire(permit, deadline - time.monotonic(), urgent):
            if time.monotonic() + wait >= deadline:
                raise Problem(
                    Code.HOST_BUSY,
                    f"No turn at {host} comes within the time limit: it is held to a polite rate,"
                    " its Crawl-delay and any Retry-After that it sent.",
                    retry_after=wait,
                )
            await asyncio.sleep(wait)
        return permit

    @abstractmethod
    async def try_acquire(self, permit: Permit, seconds: float, urgent: bool) -> float:
        """Grant the permit for at most `seconds` and return 0, or return how long to wait."""

    @abstractmethod
    def release(self, permit: Permit) -> None:
        """Give a permit back. Doing so twice is harmless."""

    @abstractmethod
    def waive_crawl_delay(self, permit: Permit) -> None:
        """This permit fetched no page, so if it is the latest, the next need not wait that long."""

    @abstractmethod
    def set_backoff(self, host: str, seconds: float) -> None:
        """Keep this much time between the host's requests for a while."""

    @abstractmethod
    async def set_crawl_delay(self, host: str, seconds: float) -> None:
        """Keep this much time between the host's requests, starting with the next."""

    @abstractmethod
    async def pause(self, host: str, seconds: float) -> None:
        """Grant nothing for this long, as a Retry-After asks."""


@dataclass
class _Host:
    permits: set[str] = field(default_factory=set)
    last_start: float = float("-inf")
    paused_until: float = 0.0
    held_until: float = 0.0
    # The permit that it is held for, unless there are several.
    held_for: str | None = None
    crawl_delay: float = 0.0
    # The latest permit, unless it was waived.
    counted: str | None = None
    backoff: float = 0.0
    backoff_until: float = 0.0


class LocalHostLimiter(HostLimiter):
    """For one process."""

    MAX_HOSTS = 20_000

    def __init__(self, settings: FetchSettings) -> None:
        super().__init__(settings)
        self._hosts: OrderedDict[str, _Host] = OrderedDict()

    async def try_acquire(self, permit: Permit, seconds: float, urgent: bool) -> float:
        host, now = self._host(permit.host), time.monotonic()
        interval, concurrency = self.pace_of(permit.host)
        crawl_delay = host.crawl_delay if host.counted else 0
        backoff = host.backoff if host.backoff_until > now else 0
        free_at = max(host.last_start + max(interval, crawl_delay, backoff), host.paused_until)
        # A hold ends as soon as its caller has a permit.
        is_busy = len(host.permits) >= concurrency or (not urgent and host.held_until > now)
        wait = max(free_at - now, POLL_SECONDS if is_busy else 0)
        if not wait:
            host.permits.add(permit.id)
            host.last_start, host.counted = now, permit.id
            if host.held_for == permit.id:
                host.held_until = 0
        elif urgent and wait < seconds:
            is_alone = host.held_until <= now or host.held_for == permit.id
            host.held_for = permit.id if is_alone else None
            host.held_until = max(host.held_until, now + wait + URGENT_HOLD_SECONDS)
        return wait

    def release(self, permit: Permit) -> None:
        self._host(permit.host).permits.discard(permit.id)

    def waive_crawl_delay(self, permit: Permit) -> None:
        if (state := self._host(permit.host)).counted == permit.id:
            state.counted = None

    def set_backoff(self, host: str, seconds: float) -> None:
        state = self._host(host)
        state.backoff, state.backoff_until = seconds, time.monotonic() + MEMORY_SECONDS

    async def set_crawl_delay(self, host: str, seconds: float) -> None:
        self._host(host).crawl_delay = seconds

    async def pause(self, host: str, seconds: float) -> None:
        state = self._host(host)
        state.paused_until = max(state.paused_until, time.monotonic() + seconds)

    def hold_on(self, host: str) -> Hold:
        state = self._hosts.get(host) or _Host()
        return Hold(host, max(state.paused_until - time.monotonic(), 0), state.crawl_delay)

    def _host(self, name: str) -> _Host:
        if name not in self._hosts:
            self._hosts[name] = _Host()
            if len(self._hosts) > self.MAX_HOSTS:
                self._hosts.popitem(last=False)
        self._hosts.move_to_end(name)
        return self._hosts[name]
