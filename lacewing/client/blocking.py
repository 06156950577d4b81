"""The same methods without `await`: the async code, run to its end on a transport that blocks."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast, overload

from lacewing.client.asynchronous import AsyncClient
from lacewing.client.jobs import AsyncJob
from lacewing.client.transports import BlockingTransport
from lacewing.job import JobReport

P = ParamSpec("P")
T = TypeVar("T")


@overload
def _blocking(
    method: Callable[Concatenate[Any, P], Awaitable[AsyncJob]],
) -> Callable[Concatenate[Any, P], "Job"]: ...


@overload
def _blocking(
    method: Callable[Concatenate[Any, P], Awaitable[T]],
) -> Callable[Concatenate[Any, P], T]: ...


@overload
def _blocking(
    method: Callable[Concatenate[Any, P], AsyncGenerator[T, None]],
) -> Callable[Concatenate[Any, P], Generator[T, None, None]]: ...


def _blocking(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def run(self: "Client | Job", /, *args: Any, **kwargs: Any) -> Any:
        pending = method(self._inner, *args, **kwargs)
        if isinstance(pending, AsyncGenerator):
            return _iterate(pending)
        answer = _finish(pending)
        return Job(answer) if isinstance(answer, AsyncJob) else answer

    return run


def _finish(pending: Awaitable[T]) -> T:
    try:
        next(pending.__await__())
    except StopIteration as end:
        return cast(T, end.value)
    raise AssertionError("A client's method may await nothing but its transport.")


def _iterate(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    try:
        while True:
            yield _finish(anext(items))
    except StopAsyncIteration:
        return
    finally:
        _finish(items.aclose())


def _takes_what(
    kind: Callable[P, AsyncClient],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, P], None]]:
    return wraps(kind.__init__)


class _OnBlockingTransport(AsyncClient):
    _transport_class = BlockingTransport


class Job:
    """A crawl, batch or run on the server. `report` is its state when it was last asked for."""

    def __init__(self, inner: AsyncJob) -> None:
        self._inner = inner

    @property
    def id(self) -> str:
        return self._inner.id

    @property
    def report(self) -> JobReport:
        return self._inner.report

    def __repr__(self) -> str:
        return repr(self._inner)

    pages = _blocking(AsyncJob.pages)
    results = _blocking(AsyncJob.results)
    search = _blocking(AsyncJob.search)
    refresh = _blocking(AsyncJob.refresh)
    wait = _blocking(AsyncJob.wait)
    events = _blocking(AsyncJob.events)
    tasks = _blocking(AsyncJob.tasks)
    skipped = _blocking(AsyncJob.skipped)
    deliveries = _blocking(AsyncJob.deliveries)
    export = _blocking(AsyncJob.export)
    retry = _blocking(AsyncJob.retry)
    recrawl = _blocking(AsyncJob.recrawl)
    cancel = _blocking(AsyncJob.cancel)


class Client:
    """A Lacewing server's API. Threads may share one. Every failure is a `Problem`."""

    @_takes_what(AsyncClient)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._inner = _OnBlockingTransport(*args, **kwargs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    close = _blocking(AsyncClient.close)

    scrape = _blocking(AsyncClient.scrape)
    scrape_many = _blocking(AsyncClient.scrape_many)
    scrape_html = _blocking(AsyncClient.scrape_html)
    scrape_file = _blocking(AsyncClient.scrape_file)
    scrape_events = _blocking(AsyncClient.scrape_events)
    map = _blocking(AsyncClient.map)
    learn = _blocking(AsyncClient.learn)
    search = _blocking(AsyncClient.search)

    crawl = _blocking(AsyncClient.crawl)
    crawl_events = _blocking(AsyncClient.crawl_events)
    batch = _blocking(AsyncClient.batch)
    run = _blocking(AsyncClient.run)
    spiders = _blocking(AsyncClient.spiders)
    job = _blocking(AsyncClient.job)
    jobs = _blocking(AsyncClient.jobs)

    extract = _blocking(AsyncClient.extract)
    extract_resource = _blocking(AsyncClient.extract_resource)
    extract_pages = _blocking(AsyncClient.extract_pages)
    extract_many = _blocking(AsyncClient.extract_many)
    sites = _blocking(AsyncClient.sites)
    site = _blocking(AsyncClient.site)
    schemas = _blocking(AsyncClient.schemas)
    schema = _blocking(AsyncClient.schema)
    schema_sites = _blocking(AsyncClient.schema_sites)

    create_monitor = _blocking(AsyncClient.create_monitor)
    monitors = _blocking(AsyncClient.monitors)
    monitor = _blocking(AsyncClient.monitor)
    update_monitor = _blocking(AsyncClient.update_monitor)
    delete_monitor = _blocking(AsyncClient.delete_monitor)
    check_monitor = _blocking(AsyncClient.check_monitor)
    test_monitor = _blocking(AsyncClient.test_monitor)
    monitor_baseline = _blocking(AsyncClient.monitor_baseline)
    monitor_checks = _blocking(AsyncClient.monitor_checks)
    monitor_deliveries = _blocking(AsyncClient.monitor_deliveries)

    create_session = _blocking(AsyncClient.create_session)
    sessions = _blocking(AsyncClient.sessions)
    session = _blocking(AsyncClient.session)
    delete_session = _blocking(AsyncClient.delete_session)

    sign_up = _blocking(AsyncClient.sign_up)
    create_key = _blocking(AsyncClient.create_key)
    keys = _blocking(AsyncClient.keys)
    key = _blocking(AsyncClient.key)
    revoke_key = _blocking(AsyncClient.revoke_key)
    usage = _blocking(AsyncClient.usage)
    requests = _blocking(AsyncClient.requests)
    request = _blocking(AsyncClient.request)

    consumers = _blocking(AsyncClient.consumers)
    consumer = _blocking(AsyncClient.consumer)
    update_consumer = _blocking(AsyncClient.update_consumer)
