"""Politeness held across all workers."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import redis.asyncio
from redis import RedisError

from crawler.fetching.hosts import (
    DELAY_MEMORY_SECONDS,
    POLL_SECONDS,
    URGENT_HOLD_SECONDS,
    HostLimiter,
    Permit,
)
from crawler.fetching.throttle import MEMORY_SECONDS
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings
from worker.leases import LEASE_SECONDS
from worker.scripts import Script

_HOST = Script("lua/host.lua")
# A release waits this long for a script that is going to Redis anyway.
_RELEASE_DELAY_SECONDS = 0.001
# No fetch lasts longer, so a permit this old was forgotten.
_MAX_PERMIT_SECONDS = 330


class RedisDown(Problem):
    """A lost Redis, in the form that can pass up through the spiders, which know no Redis."""


@contextmanager
def as_redis_down() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise RedisDown(Code.UNAVAILABLE, f"Redis is not answering: {error}") from error


class RedisHostLimiter(HostLimiter):
    """Permits are short leases, so those of a killed worker come free within seconds."""

    def __init__(self, settings: FetchSettings, client: redis.asyncio.Redis) -> None:
        super().__init__(settings)
        self._client = client
        self._held: dict[Permit, float] = {}
        # The ids of those given back since the last script, by host.
        self._released: dict[str, list[str]] = {}
        # These go with the next script too, which a release makes sure of.
        self._waived: dict[str, list[str]] = {}
        self._backoffs: dict[str, float] = {}
        self._flush: asyncio.Task[None] | None = None

    async def try_acquire(self, permit: Permit, seconds: float, urgent: bool) -> float:
        wait: float = await self.run(
            _HOST,
            host=permit.host,
            permit=permit.id,
            urgent=urgent,
            patience=min(seconds, _MAX_PERMIT_SECONDS),
            hold=URGENT_HOLD_SECONDS,
        )
        if not wait:
            self.hold(permit)
        return wait

    def hold(self, permit: Permit) -> None:
        """Keep renewing a permit that a script granted."""
        self._held[permit] = time.monotonic()

    def release(self, permit: Permit) -> None:
        if self._held.pop(permit, None) is not None:
            self._released.setdefault(permit.host, []).append(permit.id)
            self._flush = self._flush or asyncio.create_task(self._flush_releases())

    def waive_crawl_delay(self, permit: Permit) -> None:
        self._waived.setdefault(permit.host, []).append(permit.id)

    def set_backoff(self, host: str, seconds: float) -> None:
        self._backoffs[host] = seconds

    async def set_crawl_delay(self, host: str, seconds: float) -> None:
        await self.run(_HOST, host=host, crawl_delay=seconds, remember=DELAY_MEMORY_SECONDS)

    async def pause(self, host: str, seconds: float) -> None:
        await self.run(_HOST, host=host, pause=seconds)

    async def renew(self) -> None:
        oldest = time.monotonic() - _MAX_PERMIT_SECONDS
        self._held = {permit: since for permit, since in self._held.items() if since > oldest}
        if self._held:
            await self.run(_HOST, renew=list(self._held))

    async def run(self, script: Script, **given: Any) -> Any:
        """Run a script that includes permits.lua."""
        released, self._released = self._released, {}
        waived, self._waived = self._waived, {}
        backoffs, self._backoffs = self._backoffs, {}
        limits = {
            "paces": {name: pace._asdict() for name, pace in self._paces.items()},
            "lease": LEASE_SECONDS,
            "poll": POLL_SECONDS,
            "released": released,
            "waived": waived,
            "backoffs": backoffs,
            "backoff_seconds": MEMORY_SECONDS,
        }
        with as_redis_down():
            return await script.run_async(self._client, limits=limits, **given)

    async def _flush_releases(self) -> None:
        while self._released:
            await asyncio.sleep(_RELEASE_DELAY_SECONDS)
            if self._released:
                with suppress(RedisDown):  # Their leases run out by themselves.
                    await self.run(_HOST)
        self._flush = None
