"""Crawls, batches and runs."""

import os
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

import httpx
import orjson

from lacewing.client.answers import Event, Result
from lacewing.client.calls import Call, making, path_of
from lacewing.client.connection import Connected, Connection
from lacewing.client.keywords import Idempotent, takes
from lacewing.client.scraping import listed
from lacewing.exports import ExportFormat
from lacewing.job import OPEN_STATUSES, Delivery, JobKind, JobReport, Skipped, Task
from lacewing.options.jobs import BatchOptions, CrawlRequest, RunRequest
from lacewing.passages import Passages
from lacewing.problems import Code, Problem
from lacewing.results import Change
from lacewing.site_index import SpiderList
from lacewing.tabular import format_of
from lacewing.tabular.rows import RowKind

_LINES_AT_ONCE = 100
# The server reads no more of one.
_LONGEST_QUERY = 2000
_FIRST_POLL_SECONDS = 0.05
_LONGEST_POLL_SECONDS = 2.0


class JobFailed(Problem):
    """A job read no page, or something ended it before its work was done."""

    report: JobReport


class AsyncJob:
    """A crawl, batch or run on the server. `report` is its state when it was last asked for."""

    def __init__(self, connection: Connection, report: JobReport) -> None:
        self.report = report
        self._connection = connection
        self._cancelled_here = False

    @property
    def id(self) -> str:
        return self.report.id

    def __repr__(self) -> str:
        return f"<{self.report.kind} {self.id}: {self.report.status}>"

    async def pages(
        self, start: int = 0, *, change: Sequence[Change] = ()
    ) -> AsyncGenerator[Result, None]:
        """Each result as it arrives, failed ones too, until the job ends. `start` skips so many.

        In a refresh, `change` keeps only the results with one of those changes.
        After the last one, raises `JobFailed` if the job did.
        """
        cursor: str | None = str(start)
        pauses = _pauses()
        while cursor is not None:
            before = int(cursor)
            lines, cursor = await self._lines(cursor, _LINES_AT_ONCE, change)
            for line in lines:
                yield Result.from_dict(orjson.loads(line))
            if lines:
                pauses = _pauses()
            if cursor is not None and int(cursor) - before < _LINES_AT_ONCE:
                await self._connection.transport.sleep(next(pauses))
        await self.wait()

    async def results(self, start: int = 0, limit: int = _LINES_AT_ONCE) -> list[Result]:
        """Results that are stored now, whatever the job's status. Their order never changes."""
        lines, _ = await self._lines(str(start), limit)
        return [Result.from_dict(orjson.loads(line)) for line in lines]

    async def search(self, query: str, limit: int = 5) -> Passages:
        """The passages of its pages that best answer a question, or have some words."""
        call = self._call("GET", "search", query=query[:_LONGEST_QUERY], limit=limit)
        return await self._connection.get(Passages, call)

    async def refresh(self) -> JobReport:
        self.report = await self._connection.get(JobReport, self._call("GET"))
        return self.report

    async def wait(self, timeout: float | None = None) -> JobReport:
        """The final report, or `JobFailed`. After `TimeoutError` the job still runs."""
        deadline = monotonic() + (float("inf") if timeout is None else timeout)
        pauses = _pauses()
        while (await self.refresh()).status in OPEN_STATUSES:
            if (left := deadline - monotonic()) <= 0:
                raise TimeoutError(f"The job {self.id} is still {self.report.status}.")
            await self._connection.transport.sleep(min(next(pauses), left))
        if cause := await self._failure():
            failure = JobFailed.from_dict(cause.to_dict())
            failure.report = self.report
            raise failure
        return self.report

    def events(self, after: str | None = None) -> AsyncGenerator[Event, None]:
        """From the start, or `after` an event's id, up to `done`. A broken stream is resumed."""
        call = self._call("GET", "events")
        resumed = call.with_header("Last-Event-ID", after) if after else call
        return self._connection.events(resumed, resumes=True)

    def tasks(self) -> AsyncGenerator[Task, None]:
        """Each URL of a batch, with its state."""
        return self._connection.items(Task, self._call("GET", "tasks", limit=1000))

    def skipped(self) -> AsyncGenerator[Skipped, None]:
        """Each URL that was found but not fetched, and why."""
        return self._connection.items(Skipped, self._call("GET", "skipped", limit=1000))

    def deliveries(self) -> AsyncGenerator[Delivery, None]:
        """The attempts to deliver its webhooks, oldest first."""
        return self._connection.items(Delivery, self._call("GET", "deliveries"))

    async def export(
        self,
        path: str | os.PathLike[str],
        format: ExportFormat | None = None,
        *,
        rows: RowKind | None = None,
        skip_duplicates: bool = False,
    ) -> None:
        """Write the pages stored so far to a file: a table if its name says so, or else a zip."""
        format = format or format_of(Path(path)) or "zip"
        call = self._call(
            "GET", "export", format=format, rows=rows, skip_duplicates=skip_duplicates or None
        )
        await self._connection.download(call, Path(path))

    async def retry(self, *, limit: int | None = None) -> "AsyncJob":
        """A new job for what this one is missing. A crawl's also has this one's pages."""
        return await _job(self._connection, self._call("POST", "retry", limit=limit).once())

    async def recrawl(self) -> "AsyncJob":
        """A new crawl with this one's options, whose lines say what has changed since."""
        return await _job(self._connection, self._call("POST", "recrawl").once())

    async def cancel(self, *, purge: bool = False) -> JobReport:
        """Stop it. Its results stay, unless you `purge` them."""
        self._cancelled_here = True
        self.report = await self._connection.get(JobReport, self._call("DELETE", purge=purge))
        return self.report

    def _call(self, method: str, *under: str, **fields: Any) -> Call:
        return Call(method, path_of(self.report.kind, self.id, *under), fields, follows_job=True)

    async def _lines(
        self, cursor: str, limit: int, change: Sequence[Change] = ()
    ) -> tuple[list[bytes], str | None]:
        def parse(response: httpx.Response) -> tuple[list[bytes], str | None]:
            return response.content.splitlines(), response.headers.get("X-Next-Cursor")

        call = self._call("GET", "results", cursor=cursor, limit=limit, change=change or None)
        return await self._connection.read(call, parse)

    async def _failure(self) -> Problem | None:
        report = self.report
        done = f"after {report.completed + report.failed:,} results"
        if report.error:
            return Problem.from_dict(report.error)
        if report.stop_reason == "credits":
            return Problem(Code.CREDITS, f"The job ran out of credits {done}.")
        if report.status == "cancelled" and not self._cancelled_here:
            hint = "`results` reads what it stored."
            return Problem(Code.CONFLICT, f"The job was cancelled {done}.", hint=hint)
        if report.status != "failed":
            return None
        first = await self.results(limit=1)
        hint = "`skipped` says why each URL was left out."
        detail = f"The job read no page ({report.stop_reason})."
        return first[0].error if first else Problem(Code.EMPTY, detail, hint=hint)


@dataclass(frozen=True, kw_only=True)
class _CrawlKeywords(Idempotent, CrawlRequest):
    pass


@dataclass(frozen=True, kw_only=True)
class _BatchKeywords(Idempotent, BatchOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class _RunKeywords(Idempotent, RunRequest):
    pass


class Jobs(Connected):
    @takes(_CrawlKeywords)
    async def crawl(self, url: str, **options: Any) -> AsyncJob:
        """Start a crawl. It goes on without this program."""
        return await _job(self._connection, making("/v1/crawl", options | {"url": url}))

    @takes(_CrawlKeywords)
    def crawl_events(self, url: str, **options: Any) -> AsyncGenerator[Event, None]:
        """Start a crawl and follow it. It is cancelled 30 seconds after you stop listening."""
        call = making("/v1/crawl/stream", options | {"url": url})
        return self._connection.events(call, resumes=True)

    @takes(_BatchKeywords)
    async def batch(self, urls: Iterable[str], **options: Any) -> AsyncJob:
        """Start scraping up to 10,000 URLs."""
        return await _job(self._connection, making("/v1/batch", options | {"urls": listed(urls)}))

    @takes(_RunKeywords)
    async def run(self, spider: str, **options: Any) -> AsyncJob:
        """Start one of the server's ordinary Scrapy spiders. Each result has an `item`."""
        return await _job(self._connection, making("/v1/run", options | {"spider": spider}))

    async def spiders(self) -> SpiderList:
        return await self._connection.get(SpiderList, Call("GET", "/v1/spiders"))

    async def job(self, job_id: str) -> AsyncJob:
        """A crawl, batch or run that was started earlier."""
        return await _job(self._connection, Call("GET", path_of("crawl", job_id)))

    def jobs(self, kind: JobKind = "crawl") -> AsyncGenerator[JobReport, None]:
        """The account's crawls, batches or runs, newest first."""
        return self._connection.items(JobReport, Call("GET", path_of(kind)))


async def _job(connection: Connection, call: Call) -> AsyncJob:
    return AsyncJob(connection, await connection.get(JobReport, call))


def _pauses() -> Iterator[float]:
    """Short at first, since most waits are."""
    seconds = _FIRST_POLL_SECONDS
    while True:
        yield seconds
        seconds = min(seconds * 1.5, _LONGEST_POLL_SECONDS)
