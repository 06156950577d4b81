"""A site's code runs in child processes, which can be killed wherever it is stuck.

A thread would not do: one regular expression that never ends holds the whole interpreter.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from crawler.processes.pool import ProcessPool
from lacewing.problems import Code, Problem
from lacewing.reading.source import Observer, Source
from sites.authoring.extracting import Extracted, extract
from sites.authoring.visiting import Visit
from sites.catalog.entries import Address

if TYPE_CHECKING:
    from sites.authoring.site import Site
    from sites.registry import Registry

_MOST_CHILDREN = 4
_LOADING_SECONDS = 60
# A child takes most of a second to start, which a caller who asks now and then should be spared.
_IDLE_SECONDS = 1800
# Most pages take milliseconds, so a busy child is usually free long before a new one is ready.
_PATIENCE_SECONDS = 0.25


class Extractors:
    """Make it before the first page is fetched, so that a child loads the sites meanwhile.

    Each child has a pool to itself, and gets no page until it has loaded them. Otherwise a
    `timeout` shorter than its start would kill one after another, and no page would be read.
    """

    def __init__(self) -> None:
        self._children: set[ProcessPool] = set()
        self._free: asyncio.LifoQueue[ProcessPool] = asyncio.LifoQueue()
        self._start_child()

    async def read(self, site: "Site", address: Address, found: Visit, seconds: float) -> Extracted:
        task = partial(
            _extract, site.domain, site.described().entry.revision, found.source, address
        )
        try:
            async with asyncio.timeout(seconds):
                async with self._child() as child:
                    if extracted := await child.run(task, seconds + 1, _log_here):
                        return extracted
                # Its files have changed since it was loaded, so only this process has its code.
                return await asyncio.to_thread(extract, site, found.source, address)
        except TimeoutError:
            if not self._children:
                self._start_child()
            raise Problem(Code.TIMEOUT, "The page was not extracted within `timeout`.") from None
        except Problem as problem:
            if found.retry_after is not None:
                problem.retry_after = max(1, round(found.retry_after))
            raise

    async def aclose(self) -> None:
        self._loading.cancel()
        await asyncio.gather(self._loading, return_exceptions=True)
        await asyncio.gather(*(child.close() for child in self._children))

    @asynccontextmanager
    async def _child(self) -> AsyncIterator[ProcessPool]:
        growing = asyncio.create_task(self._add_children())
        try:
            child = await self._free.get()
        finally:
            growing.cancel()
        try:
            yield child
        except asyncio.CancelledError:
            # Its pool has killed it.
            self._children.remove(child)
            raise
        finally:
            if child in self._children:
                self._free.put_nowait(child)

    async def _add_children(self) -> None:
        while True:
            await asyncio.sleep(_PATIENCE_SECONDS)
            if self._loading.done() and len(self._children) < _MOST_CHILDREN:
                self._start_child()

    def _start_child(self) -> None:
        self._children.add(child := ProcessPool(1, _IDLE_SECONDS))
        self._loading = asyncio.create_task(child.run(_load, _LOADING_SECONDS))
        self._loading.add_done_callback(lambda _: self._free.put_nowait(child))


def _installed() -> "Registry":
    # The registry imports `Site`, which imports this.
    from sites.registry import installed

    return installed()


def _load() -> None:
    _installed()


def _extract(
    domain: str, revision: str, source: Source, address: Address, observe: Observer
) -> Extracted | None:
    logging.basicConfig(level=logging.INFO, handlers=[_ToParent(observe)], force=True)
    site = _installed().spider_at(domain, revision)
    return extract(site, source, address) if site else None


class _ToParent(logging.Handler):
    """The parent's log has the form that the operator chose, and keeps secrets out."""

    def __init__(self, observe: Observer) -> None:
        super().__init__()
        self._observe = observe

    def emit(self, record: logging.LogRecord) -> None:
        traceback = record.exc_info and logging.Formatter().formatException(record.exc_info)
        said = {"level": record.levelno, "message": record.getMessage(), "traceback": traceback}
        self._observe(record.name, said)


def _log_here(logger: str, said: dict[str, Any]) -> None:
    cause = said["traceback"] and ChildProcessError(said["traceback"])
    logging.getLogger(logger).log(said["level"], "%s", said["message"], exc_info=cause)
