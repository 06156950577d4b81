"""Making calls: for an answer, a list that pages, a download or a stream of events."""

import os
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar
from uuid import uuid4

import httpx

from lacewing.client.answers import Event, events_in
from lacewing.client.calls import Call, header_value
from lacewing.client.failures import RetryPolicy, foreign, json_of, refusal, unreachable
from lacewing.client.transports import AsyncTransport, Transport
from lacewing.decoding import build
from lacewing.loopback import is_loopback
from lacewing.problems import Problem
from lacewing.settings import PREFIX
from lacewing.urls import clean_url
from lacewing.version import VERSION

T = TypeVar("T")

DEFAULT_URL = "http://127.0.0.1:8000"
# The server keeps to each call's own `timeout`, of 300 seconds at most.
_TIMEOUT = httpx.Timeout(660, connect=10)
# A stream that is alive sends something every few seconds.
_STREAM_TIMEOUT = httpx.Timeout(60, connect=10, pool=None)


class Connection:
    """Sends calls over a transport, and retries them by a policy."""

    def __init__(self, transport: Transport, policy: RetryPolicy) -> None:
        self.transport = transport
        self.policy = policy

    async def get(self, kind: type[T], call: Call) -> T:
        return build(kind, await self.json(call))

    async def json(self, call: Call) -> dict[str, Any]:
        return await self.read(call, json_of)

    async def read(self, call: Call, parse: Callable[[httpx.Response], T]) -> T:
        """A problem that `parse` raises is tried again like any other."""

        async def attempt(call: Call) -> T:
            return parse(await self._send(call))

        return await self._retrying(call, attempt)

    async def items(self, kind: type[T], call: Call) -> AsyncGenerator[T, None]:
        while True:
            listing = await self.json(call)
            for item in listing["items"]:
                yield build(kind, item)
            if listing["next_cursor"] is None:
                return
            call = call.with_fields(cursor=listing["next_cursor"])

    async def download(self, call: Call, path: Path) -> None:
        """The file appears whole or not at all."""
        partial = path.with_name(f".{uuid4().hex}.part")

        async def attempt(call: Call) -> None:
            with partial.open("wb") as file:
                async with aclosing(self._chunks(call)) as chunks:
                    async for chunk in chunks:
                        file.write(chunk)

        try:
            await self._retrying(call, attempt)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    async def events(self, call: Call, *, resumes: bool) -> AsyncGenerator[Event, None]:
        """Up to `done`. A stream that `resumes` goes on after a break, from the last id."""
        attempt, has_begun = 0, False
        while True:
            try:
                async with aclosing(events_in(self._chunks(call, _STREAM_TIMEOUT))) as events:
                    async for event in events:
                        has_begun = True
                        if event.id:
                            attempt = 0
                            call = call.with_header("Last-Event-ID", event.id)
                            call = replace(call, follows_job=True)
                        yield event
                        if event.type == "done":
                            return
                raise unreachable(self.transport.http.base_url, "the stream ended before `done`")
            except Problem as problem:
                if has_begun and not resumes:
                    raise
                await self._pause(problem, call, attempt)
                attempt += 1

    async def _retrying(self, call: Call, act: Callable[[Call], Awaitable[T]]) -> T:
        began, attempts = monotonic(), count()
        while True:
            try:
                return await act(call)
            except Problem as problem:
                await self._pause(problem, call, next(attempts))
                call = call.repeated(monotonic() - began)

    async def _pause(self, problem: Problem, call: Call, attempt: int) -> None:
        seconds = self.policy.pause(problem, call, attempt)
        if seconds is None:
            raise problem
        await self.transport.sleep(seconds)

    async def _send(self, call: Call, *, stream: bool = False, **more: Any) -> httpx.Response:
        request = self.transport.http.build_request(
            call.method, call.path, headers=call.headers, **call.encoded(), **more
        )
        with self._breaks_as_problems():
            response = await self.transport.send(request, stream=stream)
        if not response.is_success:
            raise refusal(response)
        return response

    async def _chunks(
        self, call: Call, timeout: Any = httpx.USE_CLIENT_DEFAULT
    ) -> AsyncGenerator[bytes, None]:
        response = await self._send(call, stream=True, timeout=timeout)
        with self._breaks_as_problems():
            async with aclosing(self.transport.chunks(response)) as chunks:
                async for chunk in chunks:
                    if "X-Request-Id" not in response.headers:
                        raise foreign(response)
                    yield chunk

    @contextmanager
    def _breaks_as_problems(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            raise unreachable(self.transport.http.base_url, error) from error


class Connected:
    """What the groups of a client's methods share."""

    _transport_class: Callable[..., Transport] = AsyncTransport

    def __init__(
        self,
        base_url: str | None = None,
        api_key: str | None = None,
        *,
        admin_secret: str | None = None,
        retries: int = 3,
        max_retry_wait: float = 60,
        **http_settings: Any,
    ) -> None:
        """The URL and the key default to LACEWING_URL and LACEWING_API_KEY.

        A longer Retry-After than `max_retry_wait` is raised instead of waited for. Any other
        keyword, such as `verify` or `proxy`, goes to httpx.
        """
        url = _server_url(base_url or os.environ.get(f"{PREFIX}URL") or DEFAULT_URL)
        key = os.environ.get(f"{PREFIX}API_KEY", "") if api_key is None else api_key
        headers = {"User-Agent": f"lacewing-python/{VERSION}", "Content-Type": "application/json"}
        # Not Authorization, which a proxy's own password in the URL would replace.
        if key := header_value("The API key", key):
            headers["X-API-Key"] = key
        settings = {
            "timeout": _TIMEOUT,
            # HTTP_PROXY names a way to other machines, and would be shown the key.
            "trust_env": url.scheme == "https" or not is_loopback(url.host),
            **http_settings,
            "base_url": url,
            "headers": headers | dict(http_settings.get("headers", {})),
        }
        policy = RetryPolicy(retries, max_retry_wait)
        self._connection = Connection(self._transport_class(**settings), policy)
        secret = header_value("The admin secret", admin_secret or "")
        self._admin_headers = {"X-Admin-Secret": secret} if admin_secret else {}


def _server_url(typed: str) -> httpx.URL:
    url = httpx.URL(clean_url(typed))
    if "://" not in typed and is_loopback(url.host):
        url = url.copy_with(scheme="http")
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/v1"), query=None, fragment=None)
