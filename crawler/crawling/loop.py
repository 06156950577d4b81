"""Work through a frontier: take entries, visit them side by side, commit outcomes in batches."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from crawler.crawling.attempts import Attempts
from crawler.crawling.frontier import Claim, Frontier, Outcome, Taken
from crawler.crawling.logins import LoggedOut
from crawler.processes.waves import PAGES_PER_WAVE

Visit = Callable[[Claim], Awaitable[list[Outcome]]]

VISITS_AT_ONCE = 64
# One wave is fetched while another is read. A slow host still cannot fill every place.
VISITS_PER_HOST = 2 * PAGES_PER_WAVE
BATCH_SIZE = 4 * PAGES_PER_WAVE
BATCH_SECONDS = 0.5
# How often to look for other workers' finds, and for a cancellation.
_POLL_SECONDS = 0.1
# A loop that has only just begun, or run out of work, is likely to get more at any moment.
_EAGER_POLL_SECONDS, _EAGER_FOR_SECONDS = 0.01, 0.5
# Visits that end within this time of each other share one call to the frontier.
_GATHER_SECONDS = 0.002


class CrawlLoop:
    def __init__(self, frontier: Frontier, visit: Visit, attempts: Attempts) -> None:
        self._frontier = frontier
        self._visit = visit
        self._attempts = attempts
        self._visits: dict[asyncio.Task[list[Outcome]], Claim] = {}
        self._unsettled: list[list[Outcome]] = []
        self._unsettled_since = 0.0
        self._commit: asyncio.Task[None] | None = None
        self._progress = asyncio.Event()
        self._last_busy = time.monotonic()
        self._retiring = False
        self._logged_out: LoggedOut | None = None

    def retire(self) -> None:
        """Take nothing more, and end once what was taken is committed."""
        self._retiring = True
        self._progress.set()

    async def run(self) -> None:
        try:
            while await self._turn():
                pass
        finally:
            await self._abandon()
        if self._logged_out:
            raise self._logged_out

    async def _turn(self) -> bool:
        self._progress.clear()
        self._collect()
        room = self._room()
        busy = Counter(claim.entry.host for claim in self._visits.values())
        taken = await self._frontier.take(room, busy, VISITS_PER_HOST, self._attempts.refusing)
        if taken.closed:
            return False
        for claim in taken.claims:
            visit = asyncio.ensure_future(self._visit(claim))
            visit.add_done_callback(lambda _: self._progress.set())
            self._visits[visit] = claim
        if self._should_commit(taken):
            self._commit = asyncio.create_task(self._frontier.commit(self._unsettled))
            self._commit.add_done_callback(lambda _: self._progress.set())
            self._unsettled = []
        if self._retiring and not (self._visits or self._unsettled or self._commit):
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(self._seconds_to_next_look(taken)):
                await self._progress.wait()
        if self._visits:
            await asyncio.sleep(_GATHER_SECONDS)
        return True

    def _seconds_to_next_look(self, taken: Taken) -> float:
        now = time.monotonic()
        if self._visits:
            self._last_busy = now
        if taken.wait:
            return min(taken.wait, _POLL_SECONDS)
        is_eager = not self._visits and now - self._last_busy < _EAGER_FOR_SECONDS
        return _EAGER_POLL_SECONDS if is_eager else _POLL_SECONDS

    def _collect(self) -> None:
        for visit in [visit for visit in self._visits if visit.done()]:
            self._release(self._visits.pop(visit))
            if isinstance(error := visit.exception(), LoggedOut):
                # What was read until then is committed first.
                self._logged_out, self._retiring = error, True
                continue
            if not self._unsettled:
                self._unsettled_since = time.monotonic()
            self._unsettled.append(visit.result())
        if self._commit and self._commit.done():
            commit, self._commit = self._commit, None
            commit.result()

    def _room(self) -> int:
        # A slow store must slow the fetching, or pages would pile up in memory.
        if self._retiring or len(self._unsettled) >= 2 * BATCH_SIZE:
            return 0
        return VISITS_AT_ONCE - len(self._visits)

    def _should_commit(self, taken: Taken) -> bool:
        if self._commit or not self._unsettled:
            return False
        return (
            taken.wait is None
            or self._retiring
            or len(self._unsettled) >= BATCH_SIZE
            or time.monotonic() - self._unsettled_since >= BATCH_SECONDS
        )

    async def _abandon(self) -> None:
        for visit, claim in self._visits.items():
            visit.cancel()
            self._release(claim)
        under_way = [*self._visits, *([self._commit] if self._commit else [])]
        await asyncio.gather(*under_way, return_exceptions=True)

    def _release(self, claim: Claim) -> None:
        if claim.permit:
            self._attempts.limiter.release(claim.permit)
