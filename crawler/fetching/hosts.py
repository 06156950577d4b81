"""Politeness: a request to a host needs a permit, and permits come only so fast."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import OrderedDict
from dataclasses import dataclass, field
from secrets import token_hex

from crawler.fetching.holds import Hold
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings

# How soon to ask again when all of a host's permits are out.
POLL_SECONDS = 0.02
# While a caller waits for a host, bulk work stands back for this long past the caller's next try.
URGENT_HOLD_SECONDS = 0.1
# A host's Crawl-delay is remembered this long after robots.txt last gave it.
DELAY_MEMORY_SECONDS = 86_400
# Requests arrive a little unevenly, and the host must not count one too many in any second.
_RATE_MARGIN = 1.03


@dataclass(frozen=True)
class Permit:
    host: str
    id: str = field(default_factory=lambda: token_hex(6))


class HostLimiter(ABC):
    """Holds each host to a rate and to a number of requests at once."""

    def __init__(self, settings: FetchSettings) -> None:
        self.interval = _RATE_MARGIN / settings.host_rps if settings.host_rps else 0.0
        self.concurrency = settings.host_concurrency

    def slow_down(self, interval: float, concurrency: int) -> None:
        """Apply Scrapy's own limits where they are the stricter. 0 is no limit."""
        self.interval = max(self.interval, interval)
        self.concurrency = min(self.concurrency, concurrency or self.concurrency)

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
    crawl_delay: float = 0.0


class LocalHostLimiter(HostLimiter):
    """For one process."""

    MAX_HOSTS = 20_000

    def __init__(self, settings: FetchSettings) -> None:
        super().__init__(settings)
        self._hosts: OrderedDict[str, _Host] = OrderedDict()

    async def try_acquire(self, permit: Permit, seconds: float, urgent: bool) -> float:
        host, now = self._host(permit.host), time.monotonic()
        free_at = max(
            host.last_start + max(self.interval, host.crawl_delay),
            host.paused_until,
            0 if urgent else host.held_until,
        )
        wait = max(free_at - now, POLL_SECONDS if len(host.permits) >= self.concurrency else 0)
        if not wait:
            host.permits.add(permit.id)
            host.last_start = now
        elif urgent and wait < seconds:
            host.held_until = max(host.held_until, now + wait + URGENT_HOLD_SECONDS)
        return wait

    def release(self, permit: Permit) -> None:
        self._host(permit.host).permits.discard(permit.id)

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
