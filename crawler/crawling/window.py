"""How many pages a job works on at once.

Pages from many hosts spend most of their time on the network, so keeping the cores busy takes
hundreds of requests. But large files would share the bandwidth until they all timed out, and pages
that wait to be read fill the memory. So the window starts small, and follows the answers.
"""

import asyncio
import time
from typing import ClassVar
from weakref import WeakSet

from scrapy.http import Response

from crawler.callbacks import Answer
from crawler.fetching.open_files import within_file_limit
from crawler.fetching.state import Fetch
from lacewing.problems import Code, Problem

# Every job may have this many visits, and no more than this many are read at once.
LEAST_VISITS = 64
# For all the jobs of a process together.
MOST_VISITS = 512
LARGE_BYTES = 2_000_000
_GROWTH = 2


class Window:
    _all: ClassVar[WeakSet["Window"]] = WeakSet()

    def __init__(self) -> None:
        self.visits = 0
        self._size = LEAST_VISITS
        # Each visit has a socket, and so have idle connections, scrapes and the browser.
        self._most = within_file_limit(MOST_VISITS, 1 / 3)
        self._readers = asyncio.Semaphore(LEAST_VISITS)
        # The pages that are being read, or wait to be.
        self._answered = 0
        self._all.add(self)

    @property
    def room(self) -> int:
        """How many more visits may start."""
        if self._answered > 2 * LEAST_VISITS:
            return 0
        shared = self._most - sum(window.visits for window in self._all)
        return max(0, LEAST_VISITS - self.visits, min(self._size - self.visits, shared))

    async def start_reading(self, answer: Answer, fetch: Fetch) -> None:
        """Wait for a turn, and not out of the page's own time."""
        self._resize(answer)
        self._answered += 1
        asked = time.monotonic()
        try:
            await self._readers.acquire()
        except asyncio.CancelledError:
            self._answered -= 1
            raise
        fetch.waited += time.monotonic() - asked

    def end_reading(self) -> None:
        self._answered -= 1
        self._readers.release()

    def _resize(self, answer: Answer) -> None:
        if _strains_the_network(answer):
            self._size = self._size * 3 // 4
        elif self._answered < LEAST_VISITS // 2:
            self._size += _GROWTH
        elif self._answered > LEAST_VISITS:
            # Pages that wait here could have gone to another worker.
            self._size -= 1
        self._size = max(LEAST_VISITS, min(self._size, MOST_VISITS))


def _strains_the_network(answer: Answer) -> bool:
    if isinstance(answer, Response):
        return len(answer.body) > LARGE_BYTES
    return isinstance(answer, Problem) and answer.code is Code.TIMEOUT
