"""One HTTP exchange for Scrapy, within a size limit."""

import asyncio
import time
from contextlib import closing, suppress

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawler.fetching.compression import decompress
from crawler.fetching.guard import AddressGuard
from crawler.fetching.state import Fetch
from crawler.fetching.transport.failures import cut_short
from crawler.fetching.transport.messages import Answer, Message
from crawler.fetching.transport.pool import ConnectionPool
from crawler.fetching.transport.routes import Router
from lacewing.problems import Code, Problem
from lacewing.reading.formats.sniffing import media_type_of
from lacewing.settings import FetchSettings
from lacewing.urls import host_of

# Of an error page or a redirect, only the start is of any use.
MAX_ERROR_BYTES = 1024 * 1024
MAX_HEADER_NAMES = 512
# Browsers do not wait for a redirect's body, so nobody notices one that never ends.
REDIRECT_BODY_SECONDS = 0.25


class HttpClient:
    def __init__(self, guard: AddressGuard, settings: FetchSettings) -> None:
        self.router = Router(guard, settings.proxy_urls, proxy_dns=settings.proxy_dns)
        self._pool = ConnectionPool(self.router)

    async def close(self) -> None:
        self._pool.close()

    async def send(self, request: Request, url: str, fetch: Fetch) -> Response:
        """`url` is the request's, in normal form."""
        sent = [(name, value) for name, values in dict.items(request.headers) for value in values]
        message, started = Message(request.method, url, sent, request.body), time.monotonic()
        message.is_retry = isinstance(fetch.last_failure, Problem)
        with closing(await self._pool.send(message, fetch.proxy)) as answer:
            request.meta["download_latency"] = time.monotonic() - started
            media_type = _media_type(answer)
            if fetch.check_content_type and 200 <= answer.status < 300:
                fetch.check_content_type(media_type)
            if 200 <= answer.status < 300:
                body = await _content(answer, fetch, host_of(url), request.method)
            else:
                body = await _other_body(answer)
        kind = responsetypes.from_mimetype(media_type)
        if kind is Response:
            kind = responsetypes.from_body(body)
        response = kind(url, answer.status, body=body, request=request, protocol=answer.protocol)
        _copy_headers(answer, response.headers)
        return response


def _media_type(answer: Answer) -> str:
    """As in browsers, the last one counts."""
    named = [value for value in answer.values(b"content-type") if b"/" in value]
    return media_type_of(named[-1].decode("latin-1") if named else None)


def _copy_headers(answer: Answer, headers: Headers) -> None:
    """Scrapy's own methods compare each name with all the others, as its copies will."""
    for name, value in answer.headers:
        if name != b"content-encoding" and len(headers) < MAX_HEADER_NAMES:
            dict.setdefault(headers, name.title(), []).append(value)


async def _content(answer: Answer, fetch: Fetch, host: str, method: str) -> bytes:
    limit = fetch.max_bytes
    if not fetch.truncate and method != "HEAD" and (answer.length or 0) > limit:
        raise _too_large(host, limit)
    await answer.wait_for_body(limit)
    received = answer.body
    body = decompress(received, answer.codings, limit)
    if max(len(received), len(body.data)) > limit:
        if not fetch.truncate:
            raise _too_large(host, limit)
    # Some servers give the length before compression, which browsers forgive.
    elif not body.whole or (answer.failure and len(body.data) != answer.length):
        raise cut_short(host)
    return body.data[:limit]


async def _other_body(answer: Answer) -> bytes:
    """The status of an error or a redirect stands, whatever becomes of its body."""
    if not answer.has_ended:
        is_redirect = 300 <= answer.status < 400
        with suppress(TimeoutError):
            async with asyncio.timeout(REDIRECT_BODY_SECONDS if is_redirect else None):
                await answer.wait_for_body(MAX_ERROR_BYTES)
    return decompress(answer.body, answer.codings, MAX_ERROR_BYTES).data[:MAX_ERROR_BYTES]


def _too_large(host: str, limit: int) -> Problem:
    size = f"{limit / 2**20:g} MB" if limit >= 2**20 else f"{limit / 2**10:g} KB"
    return Problem(Code.UPSTREAM_TOO_LARGE, f"The response from {host} is larger than {size}.")
