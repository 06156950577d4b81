"""The scheduler's loop: take entries, visit them side by side, commit outcomes in batches."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from crawler.callbacks import SpiderClosing
from crawler.crawling.context import JobContext
from crawler.crawling.frontier import Claim, Outcome, Taken
from crawler.crawling.logins import LoggedOut
from crawler.crawling.window import MOST_VISITS
from crawler.processes.batches import PAGES_PER_BATCH

Visitor = Callable[[Claim], Awaitable[list[Outcome]]]

# One batch of pages is fetched while two are read. A slow host still cannot fill every place.
VISITS_PER_HOST = 3 * PAGES_PER_BATCH
COMMIT_SIZE = 4 * PAGES_PER_BATCH
COMMIT_SECONDS = 0.5
# How often to look for other workers' finds, and for a cancellation.
_POLL_SECONDS = 0.1
# A loop that has only just begun, or run out of work, is likely to get more at any moment.
_EAGER_POLL_SECONDS, _EAGER_FOR_SECONDS = 0.01, 0.5


class FrontierLoop:
    """It runs from when it is made. What ends it early is left in the job's `error`."""

    def __init__(self, job: JobContext, visit: Visitor, is_closing: Callable[[], bool]) -> None:
        self._job = job
        self._visit = visit
        self._is_closing = is_closing
        self._places = job.scraper.crawler.settings.getint("CONCURRENT_REQUESTS") or MOST_VISITS
        self._visits: dict[asyncio.Future[list[Outcome]], Claim] = {}
        self._uncommitted: list[list[Outcome]] = []
        self._uncommitted_since = 0.0
        self._commit: asyncio.Task[None] | None = None
        self._progress = asyncio.Event()
        self._last_busy = time.monotonic()
        self._was_cut_short = False
        self.task = asyncio.create_task(self._run())

    async def close(self, reason: str) -> None:
        """Commit what the engine has finished. Unless the process is stopping, the job ends."""
        if self._visits:
            # Those that remain are waiting for a host, to send what the engine would refuse.
            for visit in (await asyncio.wait(self._visits, timeout=1))[1]:
                visit.cancel()
        await asyncio.wait([self.task])
        if self._was_cut_short and reason != "shutdown" and not self._job.error:
            await self._job.frontier.stop(reason)

    async def _run(self) -> None:
        try:
            while await self._step():
                pass
        except Exception as error:
            self._job.error = error
        finally:
            await self._abandon()

    async def _step(self) -> bool:
        job = self._job
        self._progress.clear()
        self._collect()
        if self._is_closing():
            self._was_cut_short = True
            job.draining.set()
        busy = Counter(claim.entry.host for claim in self._visits.values())
        taken = await job.frontier.take(self._room(), busy, VISITS_PER_HOST, job.refusing)
        if taken.closed:
            self._was_cut_short = False
            return False
        for claim in taken.claims:
            visit = asyncio.ensure_future(self._visit(claim))
            visit.add_done_callback(lambda _: self._progress.set())
            self._visits[visit] = claim
        if self._should_commit(taken):
            self._commit = asyncio.create_task(job.frontier.commit(self._uncommitted))
            self._commit.add_done_callback(lambda _: self._progress.set())
            self._uncommitted = []
        if job.draining.is_set() and not (self._visits or self._uncommitted or self._commit):
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(self._seconds_to_next_look(taken)):
                await self._progress.wait()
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
            if not self._uncommitted:
                self._uncommitted_since = time.monotonic()
            try:
                self._uncommitted.append(visit.result())
            except LoggedOut as error:
                # What was read until then is committed first.
                self._job.error = error
                self._job.draining.set()
            except (SpiderClosing, asyncio.CancelledError):
                pass  # Its entry is still the frontier's.
        if self._commit and self._commit.done():
            commit, self._commit = self._commit, None
            commit.result()

    def _room(self) -> int:
        window = self._job.window
        window.visits = len(self._visits)
        # A slow store must slow the fetching, or pages would pile up in memory.
        if self._job.draining.is_set() or len(self._uncommitted) >= 2 * COMMIT_SIZE:
            return 0
        return min(window.room, self._places - window.visits)

    def _should_commit(self, taken: Taken) -> bool:
        if self._commit or not self._uncommitted:
            return False
        return (
            (taken.wait is None and self._may_free_work())
            or self._job.draining.is_set()
            or len(self._uncommitted) >= COMMIT_SIZE
            or time.monotonic() - self._uncommitted_since >= COMMIT_SECONDS
        )

    def _may_free_work(self) -> bool:
        """Whether the frontier may have more to give, or may end, once it has these outcomes."""
        if not self._visits or self._job.pace.pages_at_once:
            return True
        return any(one.found or not one.line for group in self._uncommitted for one in group)

    async def _abandon(self) -> None:
        visits, self._visits = self._visits, {}
        self._job.window.visits = 0
        for visit, claim in visits.items():
            visit.cancel()
            self._release(claim)
        await asyncio.gather(*visits, *filter(None, [self._commit]), return_exceptions=True)

    def _release(self, claim: Claim) -> None:
        if claim.permit:
            self._job.scraper.resources.limiter.release(claim.permit)
