"""A finished crawl's stored lines, as a later crawl's `since` reads them."""

import asyncio
from collections import OrderedDict
from itertools import islice
from typing import Any

from crawler.crawling.frontier import Line
from crawler.crawling.resuming import Portion
from worker.backend import Backend
from worker.hosts import as_redis_down
from worker.jobs import index, memory, records
from worker.jobs.memory import Segment

_KEYS_AT_HAND = 1000
_SEGMENTS_PER_STEP = 20
_LINES_PER_PORTION = 64


class StoredCrawl:
    """Two crawls of a site go in much the same order, so one blob answers many recalls."""

    def __init__(self, backend: Backend, job_id: str) -> None:
        self._backend = backend
        self._job_id = job_id
        self._at_hand: OrderedDict[str, tuple[Segment, int]] = OrderedDict()
        self._loading = asyncio.Lock()

    async def plan(self) -> dict[str, Any]:
        """The later crawl asks for this before anything else."""
        await asyncio.to_thread(memory.inherit, self._backend, self._job_id)
        return await asyncio.to_thread(records.plan_of, self._backend, self._job_id)

    async def recall(self, key: str) -> Line | None:
        if key not in self._at_hand:
            async with self._loading:
                if key not in self._at_hand:
                    await self._load(key)
        segment, position = self._at_hand.get(key, (None, 0))
        return segment.line(position) if segment else None

    async def lines(self, cursor: int) -> tuple[list[Line], int | None]:
        return await asyncio.to_thread(self._lines, cursor)

    async def portion(self, cursor: int) -> Portion:
        with as_redis_down():
            return await asyncio.to_thread(self._portion, cursor)

    def _portion(self, cursor: int) -> Portion:
        lines: list[Line] = []
        skips: list[dict[str, Any]] = []
        for row in index.rows(self._backend, self._job_id, cursor):
            if len(lines) >= _LINES_PER_PORTION:
                return Portion(lines, skips, row.number)
            segment = memory.own_segment(self._backend, self._job_id, row)
            lines += map(segment.line, segment.positions)
            skips += index.accepted(segment.blob.head["skips"], row.skips)
        return Portion(lines, skips, None)

    def _lines(self, cursor: int) -> tuple[list[Line], int | None]:
        step = list(
            islice(memory.segments(self._backend, self._job_id, cursor), _SEGMENTS_PER_STEP)
        )
        lines = [segment.line(position) for segment in step for position in segment.positions]
        return lines, cursor + len(step) if len(step) == _SEGMENTS_PER_STEP else None

    async def _load(self, wanted: str) -> None:
        # Pages are recalled while their outcomes are made, where any other error is the page's own.
        with as_redis_down():
            segment = await asyncio.to_thread(
                memory.segment_with, self._backend, self._job_id, wanted
            )
        if not segment:
            return
        for position in segment.positions:
            for key in segment.keys(position):
                self._at_hand[key] = (segment, position)
                self._at_hand.move_to_end(key)
        while len(self._at_hand) > _KEYS_AT_HAND:
            self._at_hand.popitem(last=False)
