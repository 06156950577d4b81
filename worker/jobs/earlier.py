"""A finished crawl's stored lines, as a later crawl's `since` reads them."""

import asyncio
from collections import OrderedDict
from itertools import islice
from typing import Any

from crawler.crawling.frontier import Line
from worker.backend import Backend
from worker.hosts import as_redis_down
from worker.jobs import memory, records
from worker.jobs.carrying import carry_over
from worker.jobs.memory import Shelf

_KEYS_AT_HAND = 1000
_SHELVES_PER_STEP = 20


class StoredCrawl:
    """Two crawls of a site go in much the same order, so one blob answers many recalls."""

    def __init__(self, backend: Backend, job_id: str) -> None:
        self._backend = backend
        self._job_id = job_id
        self._at_hand: OrderedDict[str, tuple[Shelf, int]] = OrderedDict()
        self._loading = asyncio.Lock()

    async def plan(self) -> dict[str, Any]:
        """The later crawl asks for this before anything else."""
        await asyncio.to_thread(carry_over, self._backend, self._job_id)
        return await asyncio.to_thread(records.plan_of, self._backend, self._job_id)

    async def recall(self, key: str) -> Line | None:
        if key not in self._at_hand:
            async with self._loading:
                if key not in self._at_hand:
                    await self._load(key)
        shelf, position = self._at_hand.get(key, (None, 0))
        return shelf.line(position) if shelf else None

    async def lines(self, cursor: int) -> tuple[list[Line], int | None]:
        return await asyncio.to_thread(self._lines, cursor)

    def _lines(self, cursor: int) -> tuple[list[Line], int | None]:
        step = list(islice(memory.shelves(self._backend, self._job_id, cursor), _SHELVES_PER_STEP))
        lines = [shelf.line(position) for shelf in step for position in shelf.positions]
        return lines, cursor + len(step) if len(step) == _SHELVES_PER_STEP else None

    async def _load(self, wanted: str) -> None:
        # Pages are recalled while they are settled, where any other error is the page's own.
        with as_redis_down():
            shelf = await asyncio.to_thread(memory.shelf_with, self._backend, self._job_id, wanted)
        if not shelf:
            return
        for position in shelf.positions:
            for key in shelf.keys(position):
                self._at_hand[key] = (shelf, position)
                self._at_hand.move_to_end(key)
        while len(self._at_hand) > _KEYS_AT_HAND:
            self._at_hand.popitem(last=False)
