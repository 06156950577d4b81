"""The one browser of a process. It lends tabs, and starts, replaces and stops Chromium."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, Literal, TypeVar

from playwright.async_api import Error
from scrapy.crawler import Crawler

from crawler.browser.executable import require_chromium
from crawler.browser.handler import ChromiumHandler
from crawler.browser.tab import Tab
from crawler.browser.usage import counted_in
from crawler.browser.wiping import can_be_wiped, wipe
from crawler.fetching.state import Fetch
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings

Result = TypeVar("Result")
# What becomes of a tab after its page: it waits for the same job, is made clean, or goes.
Disposal = Literal["keep", "wipe", "close"]

MAX_OPEN_PAGES = 6
# Jobs leave the rest to callers who wait.
MAX_JOB_PAGES = 4
SPARE_TABS = 2
# A job's tab waits this long for the job's next page.
KEPT_SECONDS = 3
MAX_USES_PER_TAB = 100
IDLE_SECONDS = 60
# Past either of these, a Chromium finishes its pages while the next takes over.
MAX_PAGES_PER_CHROMIUM = 500
MAX_MEMORY_BYTES = 2 * 1024**3
_PAGES_PER_MEMORY_CHECK = 20


class Browser:
    """A pool of tabs, which the crawlers of one process share."""

    def __init__(self, crawler: Crawler, settings: FetchSettings) -> None:
        self._crawler = crawler
        self._settings = settings
        self._chromium: ChromiumHandler | None = None
        self._pages = 0
        # Each Chromium that is running, with the number of its tabs that are lent.
        self._lent: Counter[ChromiumHandler] = Counter()
        self._spare: deque[asyncio.Task[Tab]] = deque()
        self._kept: dict[Tab, asyncio.TimerHandle] = {}
        self._slots = asyncio.Semaphore(MAX_OPEN_PAGES)
        self._job_slots = asyncio.Semaphore(MAX_JOB_PAGES)
        self._idle: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    async def close(self) -> None:
        self._retire()
        for chromium in list(self._lent):
            self._stop(chromium)
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @asynccontextmanager
    async def slot_for(self, fetch: Fetch) -> AsyncIterator[None]:
        """Wait for room to open a page. In a job, the wait is not taken from the page's time."""
        async with AsyncExitStack() as slots:
            asked = time.monotonic()
            try:
                with counted_in("waiting_pages"):
                    async with asyncio.timeout(fetch.remaining if fetch.urgent else None):
                        if not fetch.urgent:
                            await slots.enter_async_context(self._job_slots)
                        await slots.enter_async_context(self._slots)
            except TimeoutError:
                detail = "The browser had no room for another page within `timeout`."
                raise Problem(Code.QUEUE_FULL, detail, retry_after=5) from None
            if not fetch.urgent:
                fetch.waited += time.monotonic() - asked
            with counted_in("open_pages"):
                yield

    @asynccontextmanager
    async def tab_for(self, fetch: Fetch, disposal: Disposal) -> AsyncIterator[Tab]:
        """A clean tab, or one that was kept for this fetch's cookie jar."""
        chromium = self._current()
        self._lent[chromium] += 1
        tab, is_fit = None, False
        try:
            kept = self._take_kept(fetch) if disposal == "keep" else None
            tab = kept or await self._take_spare(chromium)
            tab.uses += 1
            yield tab
            is_fit = tab.uses < MAX_USES_PER_TAB and chromium is self._chromium
        finally:
            if tab:
                self._put_away(tab, disposal if is_fit else "close")
            self._returned(chromium, wants_spares=disposal != "keep")

    def _put_away(self, tab: Tab, disposal: Disposal) -> None:
        if disposal == "keep":
            self._keep(tab)
        elif disposal == "wipe" and can_be_wiped(tab) and len(self._spare) < MAX_OPEN_PAGES:
            self._spare.append(self._spawn(self._renew(tab)))
        else:
            self._spawn(tab.close())

    async def _renew(self, tab: Tab) -> Tab:
        try:
            await wipe(tab)
        except (Error, TimeoutError):
            await tab.close()
            return await Tab.open(tab.chromium, self._settings.user_agent_header)
        return tab

    def _current(self) -> ChromiumHandler:
        if self._idle:
            self._idle.cancel()
        if self._chromium and self._chromium.is_dead:
            self._retire()
        if not self._chromium:
            self._chromium = ChromiumHandler(self._crawler, require_chromium(self._settings))
            self._pages = 0
        return self._chromium

    def _take_kept(self, fetch: Fetch) -> Tab | None:
        for tab in self._kept:
            if tab.owner is fetch.cookies and not tab.is_lost:
                self._kept.pop(tab).cancel()
                return tab
        return None

    async def _take_spare(self, chromium: ChromiumHandler) -> Tab:
        opening = self._spare.popleft() if self._spare else self._open(chromium)
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            if chromium is self._chromium:
                self._spare.append(opening)
            else:
                self._spawn(_discard(opening))
            raise
        except Error:
            # A browser that cannot open a tab is of no more use, even if it seems to run.
            if chromium is self._chromium:
                self._retire()
            raise

    def _open(self, chromium: ChromiumHandler) -> asyncio.Task[Tab]:
        return self._spawn(Tab.open(chromium, self._settings.user_agent_header))

    def _keep(self, tab: Tab) -> None:
        self._kept[tab] = asyncio.get_running_loop().call_later(KEPT_SECONDS, self._drop, tab)
        if len(self._kept) > MAX_JOB_PAGES:
            self._drop(next(iter(self._kept)))

    def _drop(self, tab: Tab) -> None:
        self._kept.pop(tab).cancel()
        self._spawn(tab.close())

    def _returned(self, chromium: ChromiumHandler, *, wants_spares: bool) -> None:
        if chromium not in self._lent:
            return
        self._lent[chromium] -= 1
        if chromium is not self._chromium:
            self._stop_if_unused(chromium)
            return
        self._pages += 1
        if chromium.is_dead or self._needs_recycling(chromium):
            self._retire()
        elif not self._lent[chromium]:
            self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire)
        while wants_spares and self._chromium and len(self._spare) < SPARE_TABS:
            self._spare.append(self._open(chromium))

    def _needs_recycling(self, chromium: ChromiumHandler) -> bool:
        if self._pages >= MAX_PAGES_PER_CHROMIUM:
            return True
        is_due = self._pages % _PAGES_PER_MEMORY_CHECK == 0
        return is_due and chromium.browser_provider.memory() > MAX_MEMORY_BYTES

    def _retire(self) -> None:
        """Lend no more of the current Chromium's tabs, and stop it when the last is back."""
        if self._idle:
            self._idle.cancel()
        for tab in list(self._kept):
            self._drop(tab)
        while self._spare:
            self._spawn(_discard(self._spare.pop()))
        chromium, self._chromium = self._chromium, None
        if chromium:
            self._stop_if_unused(chromium)

    def _stop_if_unused(self, chromium: ChromiumHandler) -> None:
        if not self._lent[chromium]:
            self._stop(chromium)

    def _stop(self, chromium: ChromiumHandler) -> None:
        del self._lent[chromium]
        self._spawn(chromium.close())

    def _spawn(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


async def _discard(opening: asyncio.Task[Tab]) -> None:
    (tab,) = await asyncio.gather(opening, return_exceptions=True)
    if isinstance(tab, Tab):
        await tab.close()
