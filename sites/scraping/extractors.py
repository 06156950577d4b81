"""A site's code runs in child processes, which can be killed wherever it is stuck.

A thread would not do: one regular expression that never ends holds the whole interpreter.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from crawler.processes.pool import ProcessPool
from lacewing.problems import Code, Problem
from lacewing.reading.source import Observer, Source
from sites.authoring import Site
from sites.catalog.entries import Address
from sites.describing import describe
from sites.envelopes.records import Extracted
from sites.scraping.extracting import extract
from sites.scraping.fetching import FetchedPage

# Loads the sites, and gives the one with this domain and revision. It must be picklable.
SiteFinder = Callable[[str, str], Site | None]

_MOST_CHILDREN = 4
_LOADING_SECONDS = 60
# A child takes most of a second to start, which a caller who asks now and then should be spared.
_IDLE_SECONDS = 1800
# Most pages take milliseconds, so a busy child is usually free long before a new one is ready.
_GROW_AFTER_SECONDS = 0.25


class Extractors:
    """The child processes. Make this before the first fetch, so that one starts meanwhile.

    Each child has a pool to itself, and gets no page until it has loaded them. Otherwise a
    `timeout` shorter than its start would kill one after another, and no page would be read.
    """

    def __init__(self, find_site: SiteFinder) -> None:
        self._find_site = find_site
        self._children: set[ProcessPool] = set()
        self._free: asyncio.LifoQueue[ProcessPool] = asyncio.LifoQueue()
        self._start_child()

    async def read(
        self, site: Site, address: Address, page: FetchedPage, seconds: float
    ) -> Extracted:
        revision = describe(type(site)).entry.revision
        task = partial(_extract, self._find_site, site.domain, revision, page.source, address)
        try:
            async with asyncio.timeout(seconds):
                async with self._child() as child:
                    if extracted := await child.run(task, seconds + 1, _log_here):
                        return extracted
                # Its files have changed since it was loaded, so only this process has its code.
                return await asyncio.to_thread(extract, site, page.source, address)
        except TimeoutError:
            if not self._children:
                self._start_child()
            raise Problem(Code.TIMEOUT, "The page was not extracted within `timeout`.") from None
        except Problem as problem:
            if page.retry_after is not None:
                problem.retry_after = max(1, round(page.retry_after))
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
            await asyncio.sleep(_GROW_AFTER_SECONDS)
            if self._loading.done() and len(self._children) < _MOST_CHILDREN:
                self._start_child()

    def _start_child(self) -> None:
        self._children.add(child := ProcessPool(1, _IDLE_SECONDS))
        # Any look-up loads the sites.
        load = partial(self._find_site, "", "")
        self._loading = asyncio.create_task(child.run(load, _LOADING_SECONDS))
        self._loading.add_done_callback(lambda _: self._free.put_nowait(child))


def _extract(
    find: SiteFinder,
    domain: str,
    revision: str,
    source: Source,
    address: Address,
    observe: Observer,
) -> Extracted | None:
    logging.basicConfig(level=logging.INFO, handlers=[_ToParent(observe)], force=True)
    site = find(domain, revision)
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
