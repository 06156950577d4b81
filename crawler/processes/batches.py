"""Bulk pages are read in batches, whose results are handed back together.

Reading a page pushes all other code out of the processor's caches. So it is faster to read several
pages, and then fetch and commit several, than to alternate for each page.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple, TypeVar

from crawler.processes.child import RAISED
from crawler.processes.lockstep import Task, in_lockstep
from crawler.processes.pool import ProcessPool

Result = TypeVar("Result")
# Gives what `attempt` does, for each task.
BatchReader = Callable[[list[Task]], Awaitable[list[tuple[int, Any]]]]

PAGES_PER_BATCH = 16
BYTES_PER_BATCH = 300_000
# The loop runs after this much reading. A waiting caller needs many of its iterations, and should
# not wait for a slice on each.
_SLICE_SECONDS = 0.008
_ITERATIONS_BETWEEN_SLICES = 4
# The loop is busy if it computes this long in a tick.
_TICK_SECONDS, _BUSY_SECONDS = 0.001, 0.0003
# A batch waits for a busy loop only so long, and not at all once so many pages are in line.
_MOST_WAIT_SECONDS = 0.03
_BACKLOG = 2 * PAGES_PER_BATCH
# Longer than heavy pages, with the longest `timeout`, can keep a batch from a child.
_SECONDS_IN_POOL = 330


class _Waiting(NamedTuple):
    task: Task
    size: int
    outcome: asyncio.Future[Any]


class ReadingBatches:
    def __init__(self, pool: ProcessPool | None = None) -> None:
        """With no pool, pages are read on the event loop."""
        self._read: BatchReader = partial(_read_in_child, pool) if pool else _read_here
        self._shares_loop = pool is None
        self._most_readers = pool.size if pool else 1
        self._readers: set[asyncio.Task[None]] = set()
        self._queue: deque[_Waiting] = deque()

    async def read(self, task: Callable[[], Result], size: int) -> Result:
        """What `task`, which reads a body of `size` bytes, returns or raises."""
        outcome: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append(_Waiting(task, size, outcome))
        if len(self._readers) < self._most_readers:
            self._readers.add(asyncio.create_task(self._read_until_done()))
        return await outcome

    async def close(self) -> None:
        for reader in self._readers:
            reader.cancel()
        await asyncio.gather(*self._readers, return_exceptions=True)

    async def _read_until_done(self) -> None:
        while self._queue:
            if self._shares_loop and len(self._queue) <= _BACKLOG:
                await _until_loop_is_quiet()
            batch = self._next_batch()
            outcomes = await self._read([waiting.task for waiting in batch])
            for waiting, (kind, value) in zip(batch, outcomes, strict=True):
                future = waiting.outcome
                if not future.cancelled():
                    (future.set_exception if kind == RAISED else future.set_result)(value)
        self._readers.discard(asyncio.current_task())

    def _next_batch(self) -> list[_Waiting]:
        """No more than its share of the queue, so that no other reader is left idle."""
        count = min(PAGES_PER_BATCH, len(self._queue) / self._most_readers)
        batch: list[_Waiting] = []
        size = 0
        while self._queue and len(batch) < count and size < BYTES_PER_BATCH:
            if not (waiting := self._queue.popleft()).outcome.cancelled():
                batch.append(waiting)
                size += waiting.size
        return batch


async def _until_loop_is_quiet() -> None:
    """Answers that are at hand join the batch, and their permits go back to the other workers."""
    deadline = time.monotonic() + _MOST_WAIT_SECONDS
    while time.monotonic() < deadline:
        before = time.thread_time()
        await asyncio.sleep(_TICK_SECONDS)
        if time.thread_time() - before < _BUSY_SECONDS:
            return


async def _read_here(tasks: list[Task]) -> list[tuple[int, Any]]:
    outcomes: list[tuple[int, Any]] = []
    slice_end = 0.0
    with closing(in_lockstep(tasks, outcomes)) as stages:
        for _ in stages:
            if time.monotonic() >= slice_end:
                for _ in range(_ITERATIONS_BETWEEN_SLICES):
                    await asyncio.sleep(0)
                slice_end = time.monotonic() + _SLICE_SECONDS
    return outcomes


async def _read_in_child(pool: ProcessPool, tasks: list[Task]) -> list[tuple[int, Any]]:
    try:
        return await pool.run(partial(_attempt_each, tasks), _SECONDS_IN_POOL)
    except Exception as failure:  # It goes to a page's visit, which would otherwise wait for ever.
        if len(tasks) == 1:
            return [(RAISED, failure)]
    # Only the page that ended the child is to fail.
    return [outcome for task in tasks for outcome in await _read_in_child(pool, [task])]


def _attempt_each(tasks: list[Task]) -> list[tuple[int, Any]]:
    outcomes: list[tuple[int, Any]] = []
    for _ in in_lockstep(tasks, outcomes):
        pass
    return outcomes
