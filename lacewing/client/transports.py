"""The only I/O of the client, in an async form and a blocking one."""

import asyncio
import time
from collections.abc import AsyncGenerator
from typing import Any

import httpx


class AsyncTransport:
    def __init__(self, **settings: Any) -> None:
        self.http = httpx.AsyncClient(**settings)

    async def send(self, request: httpx.Request, *, stream: bool) -> httpx.Response:
        response = await self.http.send(request, stream=stream)
        if not response.is_success:
            await response.aread()
        return response

    async def chunks(self, response: httpx.Response) -> AsyncGenerator[bytes, None]:
        """A streamed response's body. Closing the generator closes the response."""
        try:
            async for chunk in response.aiter_bytes():
                yield chunk
        finally:
            await response.aclose()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        await self.http.aclose()


class BlockingTransport:
    """Its coroutines never suspend, so neither does code on top of it: that needs no event loop."""

    def __init__(self, **settings: Any) -> None:
        self.http = httpx.Client(**settings)

    async def send(self, request: httpx.Request, *, stream: bool) -> httpx.Response:
        response = self.http.send(request, stream=stream)
        if not response.is_success:
            response.read()
        return response

    async def chunks(self, response: httpx.Response) -> AsyncGenerator[bytes, None]:
        try:
            for chunk in response.iter_bytes():
                yield chunk
        finally:
            response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:
        self.http.close()


Transport = AsyncTransport | BlockingTransport
