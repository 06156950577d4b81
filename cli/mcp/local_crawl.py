"""A crawl that runs in the background of this process, with its results in a temporary file."""

import asyncio
import logging
import os
from contextlib import ExitStack
from typing import IO, Any

import orjson
from ulid import ULID

from cli.mcp.engine import CrawlState
from crawler.crawling.context import JobContext
from crawler.crawling.local import Committed, LocalFrontier
from crawler.resources import Resources
from crawler.running import run_job
from crawler.spiders.jobs import CrawlSpider
from lacewing.client import Result
from lacewing.options.jobs import CrawlOptions
from lacewing.options.passages import PassageQuery
from lacewing.passages import Passages
from lacewing.problems import Code, Problem
from lacewing.results import ResultLine
from lacewing.retrieval.index import Index, open_index
from lacewing.retrieval.models import RetrievalSettings
from lacewing.retrieval.search import embed, search

logger = logging.getLogger(__name__)


class LocalCrawl:
    def __init__(self, resources: Resources, options: CrawlOptions, file: IO[bytes]) -> None:
        self.id = str(ULID())
        # Other crawls write to it too.
        self._file = file
        # The offset and length of each result, which is stored with its outline.
        self._places: list[tuple[int, int]] = []
        self._error: Problem | None = None
        self._closing = ExitStack()
        self._index: Index | None = None
        self._searching = asyncio.Lock()
        self._frontier = LocalFrontier.for_crawl(options, resources.limiter, self._keep)
        self._task = asyncio.create_task(self._run(resources, options))

    @property
    def is_running(self) -> bool:
        return not self._task.done()

    async def state(self, wait: float = 0) -> CrawlState:
        """As soon as the crawl has ended, or after `wait` seconds."""
        await asyncio.wait([self._task], timeout=wait)
        tally = self._frontier.tally
        ended_by = "error" if self._error else self._frontier.stop_reason or "cancelled"
        stop_reason = None if self.is_running else ended_by
        return CrawlState(
            id=self.id,
            stop_reason=stop_reason,
            completed=tally.completed,
            failed=tally.failed,
            remaining=tally.remaining,
            skipped=dict(tally.skipped),
            warnings=self._frontier.warnings(),
            error=self._error,
        )

    async def results(self, start: int, limit: int) -> list[Result]:
        return [
            Result.from_dict(self._stored_at(at)[0]) for at in self._places[start : start + limit]
        ]

    async def search(self, wanted: PassageQuery) -> Passages:
        models = RetrievalSettings.from_environment()
        async with self._searching:
            index = self._index = self._index or self._closing.enter_context(open_index(None))

            def answer() -> Passages:
                stored = map(self._stored_at, self._places[index.lines :])
                index.add((ResultLine(body), outline) for body, outline in stored)
                embed(index, models)
                return search(index, wanted, models)

            return await asyncio.to_thread(answer)

    def close(self) -> None:
        self._closing.close()

    async def cancel(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _run(self, resources: Resources, options: CrawlOptions) -> None:
        try:
            await run_job(CrawlSpider, JobContext(self._frontier, options, self.id), resources)
        except Problem as problem:
            self._error = problem
        except Exception as error:  # No one awaits this task, so the model must be told.
            logger.exception("The crawl %s failed", self.id)
            self._error = Problem(Code.INTERNAL, f"The crawl raised {error!r:.200}.")

    async def _keep(self, committed: Committed) -> None:
        for line in committed.lines:
            offset = self._file.seek(0, os.SEEK_END)
            length = self._file.write(orjson.dumps([line.body, line.memo.get("outline")]))
            self._file.flush()
            self._places.append((offset, length))

    def _stored_at(self, place: tuple[int, int]) -> Any:
        offset, length = place
        return orjson.loads(os.pread(self._file.fileno(), length, offset))
