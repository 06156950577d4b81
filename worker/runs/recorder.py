"""Commits a run's items, failures and charges as its spider goes.

A spider whose process dies starts again from its beginning, since its state went with it. A line's
key is made of its content, so the commit refuses what an earlier start gave, and only pages beyond
those already paid for are charged.
"""

import asyncio
import re
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from typing import Any

import orjson
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError, HttpErrorMiddleware
from twisted.python.failure import Failure

from crawler.crawling.frontier import Entry, Line, LineState, Outcome, Skip
from crawler.crawling.seeds import RUN_SEED
from crawler.items import as_json
from crawler.signals import download_failed
from lacewing import prices
from lacewing.problems import Code, Problem
from lacewing.results import ResultLine
from lacewing.tally import closing_reason
from lacewing.urls import without_credentials
from worker.backend import Backend
from worker.jobs import records
from worker.jobs.frontier import RedisFrontier
from worker.jobs.records import Job

_MOST_UNCOMMITTED = 1000
# For an outcome that finishes nothing in the frontier.
_NO_ENTRY = Entry(key="", url="", kind="run")
# A Unix time in seconds or milliseconds, or a date and time as ISO 8601 or Python writes it.
_TIME = re.compile(rb"\b(\d{10})(?:\d{3}|\.\d+)?\b|(\d{4}-\d\d-\d\d[T ]\d\d:\d\d)[\d:.]*")
# Wide enough for any time zone.
_NOW_SECONDS = 86_400


class Recorder:
    def __init__(
        self,
        crawler: Crawler,
        backend: Backend,
        frontier: RedisFrontier,
        job: Job,
        warnings: list[str],
    ) -> None:
        self._crawler = crawler
        self._backend = backend
        self._frontier = frontier
        self._job = job
        self._warnings = warnings
        self._uncommitted = [Outcome(entry=_NO_ENTRY, plan={"warnings": self._warnings})]
        self._committing = asyncio.Lock()
        self._prepaid = job.tally.credits
        self._occurrences: Counter[bytes] = Counter()
        self._has_responses = False
        self._lost: Exception | None = None
        self._stopping: asyncio.Task[None] | None = None
        crawler.signals.connect(self._response_received, signals.response_received)
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._code_failed, signals.item_error)
        crawler.signals.connect(self._code_failed, signals.spider_error)
        crawler.signals.connect(self._download_failed, download_failed)

    def stop_spider(self) -> None:
        self._stopping = asyncio.create_task(self._crawler.stop_async(mode="fast"))

    async def commit(self) -> None:
        """Raises once anything has been lost, so that the run never ends as if it were whole."""
        async with self._committing:
            outcomes, self._uncommitted = self._uncommitted, []
            try:
                if outcomes and not self._lost:
                    await self._frontier.commit([outcomes])
            except Exception as error:
                self._lost = error
        if self._lost:
            raise self._lost

    async def finish(self, reason: str) -> None:
        """Ends the job, unless its worker stopped the spider."""
        await self.commit()
        if reason != "finished":
            if not self._stopping:
                await self._frontier.stop(closing_reason(reason))
            return
        job = await asyncio.to_thread(records.find, self._backend, self._job.id)
        if extra := job and job.tally.completed - self._occurrences.total():
            self._warnings.append(
                f"restarted: the spider was cut short and started again. {extra:,} earlier items"
                " did not come again as they were, and are kept beside the later ones."
            )
        await self._frontier.commit([[Outcome(entry=RUN_SEED, plan={"warnings": self._warnings})]])

    def _response_received(self, response: Response) -> None:
        self._has_responses = True
        if 200 <= response.status < 300:
            paid = min(self._prepaid, prices.STATIC_PAGE)
            self._prepaid -= paid
            self._uncommitted.append(Outcome(entry=_NO_ENTRY, credits=prices.STATIC_PAGE - paid))
        elif middleware := self._crawler.get_spider_middleware(HttpErrorMiddleware):
            try:
                middleware.process_spider_input(response)
            except HttpError:
                status = response.status
                detail, may_pass = f"The site answered {status}.", status == 429 or status >= 500
                problem = Problem(Code.STATUS, detail, target_status=status, retryable=may_pass)
                self._fail(response.url, problem)

    async def _item_scraped(self, item: Any, response: Response | Failure | None) -> None:
        try:
            members = as_json(item)
        except Problem as problem:
            return self._fail(_url_of(response), problem)
        whole = orjson.dumps(members, option=orjson.OPT_SORT_KEYS)
        # A recent time may be all that tells two items apart, and pages come in any order.
        if (content := _TIME.sub(_unless_now, whole)) != whole:
            content += _url_of(response).encode()
        self._occurrences[digest := blake2b(content, digest_size=12).digest()] += 1
        key = f"{digest.hex()}-{self._occurrences[digest]}"
        self._add(key, "completed", ResultLine(ok=True, item=members))
        if len(self._uncommitted) >= _MOST_UNCOMMITTED:
            with suppress(Exception):  # The next commit raises it too, where it ends the process.
                await self.commit()
        return None

    def _code_failed(self, failure: Failure, response: Response | Failure | None) -> None:
        detail = f"The spider raised {type(failure.value).__name__}: {str(failure.value)[:300]}"
        problem = Problem(Code.EXTRACTION_FAILED, detail, hint="The log has the traceback.")
        self._fail(_url_of(response), problem)

    def _download_failed(self, request: Request, error: Exception) -> None:
        if isinstance(error, IgnoreRequest):
            return
        if not isinstance(error, Problem):
            error = Problem(Code.INTERNAL, f"Its download raised {type(error).__name__}.")
        if error.code is Code.UNAVAILABLE:
            self._lost = error
        elif error.code is Code.ROBOTS_DISALLOWED and self._has_responses and not error.retryable:
            url = without_credentials(request.url)
            skip = Skip(key=_key_of(url), url=url, reason="robots", detail=error.detail)
            self._uncommitted.append(Outcome(entry=_NO_ENTRY, left_out=[skip]))
        else:
            self._fail(request.url, error)

    def _fail(self, url: str, problem: Problem) -> None:
        url, error = without_credentials(url), problem.to_dict(self._job.request_context)
        self._add(_key_of(url), "failed", ResultLine(ok=False, url=url, error=error))

    def _add(self, key: str, state: LineState, body: ResultLine) -> None:
        line = Line(key=key, state=state, body=body)
        self._uncommitted.append(Outcome(entry=Entry(key=key, url="", kind="run"), line=line))


def _unless_now(match: re.Match[bytes]) -> bytes:
    """An item that says when it was scraped is the same item at the next start."""
    with suppress(ValueError):
        moment = (
            int(match[1]) if match[1] else datetime.fromisoformat(match[2].decode()).timestamp()
        )
        if abs(moment - time.time()) < _NOW_SECONDS:
            return b""
    return match[0]


def _url_of(response: Response | Failure | None) -> str:
    request = getattr(response, "request", None)
    return request.url if request else ""


def _key_of(url: str) -> str:
    return blake2b(url.encode(), digest_size=12).hexdigest()
