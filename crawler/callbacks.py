"""Sending a request through Scrapy's engine, and waiting until the engine has finished with it.

Scrapy does not tell a request's sender what became of it. But a job may commit a page, and a scrape
may answer, only after its items have left the pipelines and its links have reached the scheduler.

The scheduler starts each request in its sender's context. So the downloader, the callback and the
signals all find the request's `Output` in `current_output`, and their log lines carry its ids.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar, copy_context
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from crawler.fetching.origins import split_credentials
from crawler.fetching.state import FETCH, Fetch
from crawler.resources import resources_of
from lacewing.problems import Code, Problem
from lacewing.urls import clean_url

# A response, or why there is none.
Answer = Response | Exception
# A callback and an errback in one. It yields items and requests.
Callback = Callable[[Answer], AsyncIterator[Any]]

# Its key in `Request.meta`, until the scheduler has the request.
OUTPUT = "_output"
# Our callbacks report an error page themselves, but want redirects followed.
_HANDLED_STATUSES = frozenset(range(1000)) - {301, 302, 303, 307, 308}
# A cancelled page may still have a login to save.
_WINDING_UP_SECONDS = 5

current_output: ContextVar["Output | None"] = ContextVar("output", default=None)


class SpiderClosing(Problem):
    def __init__(self, *_: object) -> None:
        super().__init__(Code.UNAVAILABLE, "The spider closed before the page was read.")


class Output:
    """What came of one request."""

    def __init__(self, crawler: Crawler, *, collects_links: bool = False) -> None:
        # As the pipelines returned them.
        self.items: list[Any] = []
        # What a pipeline or spider middleware raised, after the item that it was about, if any.
        self.errors: list[tuple[Any, BaseException]] = []
        # The URLs of the links that reached the scheduler, in order.
        self.links: dict[str, None] = {}
        self.collects_links = collects_links
        self.is_scheduled = self.is_cancelled = False
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.limiter = resources_of(crawler).limiter
        self.fetch: Fetch | None = None
        self._crawler = crawler
        self._failure: Exception | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    async def crawl(self, url: str, fetch: Fetch, callback: Callback, depth: int = 0) -> None:
        """Raises what the callback raised, or `SpiderClosing`."""
        self._callback, self._context, self.fetch = callback, copy_context(), fetch
        try:
            if refusal := self._schedule(url, fetch, depth):
                return await self.process(callback(refusal))
            await asyncio.shield(self.done)
        except asyncio.CancelledError:
            self.is_cancelled = True
            if [task for task in self._tasks if task.cancel()]:
                await asyncio.wait([self.done], timeout=_WINDING_UP_SECONDS)
            raise
        finally:
            fetch.release_permit(self.limiter)
            # Contexts outlive their requests, as in a connection's callbacks.
            del self._callback, self._context
            self.fetch = None
        if failure := self._failure:
            self._failure = None
            raise failure
        return None

    async def process(self, results: AsyncIterator[Any]) -> None:
        """For results that come of no response. Their items still go through the pipelines."""
        token = current_output.set(self)
        try:
            async for result in results:
                if isinstance(result, Request):
                    self.links[result.url] = None
                else:
                    await self._crawler.engine.scraper.start_itemproc_async(result, response=None)
        finally:
            current_output.reset(token)

    def problem(self) -> Problem:
        """Why the callback's result is missing."""
        return problem_of(self.errors[0][1] if self.errors else IgnoreRequest())

    def enter_context(self) -> None:
        for variable, value in self._context.items():
            variable.set(value)
        current_output.set(self)

    def abort(self) -> None:
        if not self.done.done():
            self._failure = SpiderClosing()
            self.done.set_result(None)

    def finish_with_task(self) -> None:
        """Scrapy runs a callback, and all that its output sets off, in a task of its own."""
        _current_task().add_done_callback(self._finish)

    def _finish(self, *_: object) -> None:
        if not self.done.done():
            self.done.set_result(None)

    def _schedule(self, url: str, fetch: Fetch, depth: int) -> Problem | None:
        """Returns why the request will not be sent, if it will not."""
        if not self._crawler.engine.running:
            raise SpiderClosing
        try:
            url = clean_url(url)
        except Problem as problem:
            return problem
        url, credentials = split_credentials(url)
        meta = {
            FETCH: fetch,
            OUTPUT: self,
            "depth": depth,
            "verbatim_url": True,
            "dont_cache": bool(credentials),
            "handle_httpstatus_list": _HANDLED_STATUSES,
        }
        self._crawler.engine.crawl(
            Request(url, _parse, headers=credentials, meta=meta, dont_filter=True, errback=_parse)
        )
        return None if self.is_scheduled else problem_of(IgnoreRequest())

    async def _run_callback(self, answer: Answer) -> AsyncIterator[Any]:
        try:
            results = self._callback(answer)
            while True:
                with cancellable():
                    result = await anext(results)
                yield result
        except StopAsyncIteration:
            pass
        except Exception as error:
            self._failure = error
        except asyncio.CancelledError:
            # The task is Scrapy's, which would wait for ever for one that ends cancelled.
            if not self.is_cancelled:
                raise
            _current_task().uncancel()


def _parse(result: Response | Failure) -> AsyncIterator[Any] | None:
    if not (output := current_output.get()):
        return None
    output.finish_with_task()
    answer = result.value if isinstance(result, Failure) else result
    if output.is_cancelled or not isinstance(answer, Answer):
        output.abort()
        return None
    if isinstance(answer, HttpError) and answer.response.status not in _HANDLED_STATUSES:
        answer = answer.response  # A redirect that names no target.
    return output._run_callback(problem_of(answer) if isinstance(answer, IgnoreRequest) else answer)


def problem_of(error: BaseException) -> Problem:
    """What a component's exception means for the page."""
    if isinstance(error, IgnoreRequest | DropItem):
        why = f": {str(error)[:300].rstrip('.')}" if str(error) else ""
        return Problem(Code.DROPPED, f"A Scrapy component dropped it{why}.")
    detail = f"A Scrapy component raised {type(error).__name__}."
    return Problem(Code.INTERNAL, detail, hint="The log has the traceback.")


class cancellable:
    """Within this block, cancelling the current request's sender cancels this task too."""

    def __enter__(self) -> None:
        self._output = current_output.get()
        if self._output:
            if self._output.is_cancelled:
                raise asyncio.CancelledError
            self._task = _current_task()
            self._output._tasks.add(self._task)

    def __exit__(self, *_: object) -> None:
        if self._output:
            self._output._tasks.discard(self._task)


def collect_outputs(crawler: Crawler) -> None:
    """The failures, that is. `OutputPipeline` collects the items."""
    crawler.signals.connect(_item_dropped, signals.item_dropped)
    crawler.signals.connect(_item_error, signals.item_error)
    crawler.signals.connect(_spider_error, signals.spider_error)


def _item_dropped(item: Any, exception: BaseException) -> None:
    if output := current_output.get():
        output.errors.append((item, exception))


def _item_error(item: Any, failure: Any) -> None:
    _item_dropped(item, failure.value)


def _spider_error(failure: Any) -> None:
    _item_dropped(None, failure.value)
    if output := current_output.get():
        output.finish_with_task()


def _current_task() -> asyncio.Task[Any]:
    task = asyncio.current_task()
    assert task
    return task
