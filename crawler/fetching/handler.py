"""The download handler: one HTTP exchange, over a guarded connection, within a size limit."""

import ssl
from functools import cached_property
from typing import Self

import aiohttp
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from crawler.fetching.compression import decompress
from crawler.fetching.connections import (
    GuardedConnector,
    check_for_proxy,
    connection_problem,
    cut_short,
    proxy_problem,
)
from crawler.fetching.downloader import downloader_of
from crawler.fetching.guard import AddressGuard
from crawler.fetching.headers import headers_of
from crawler.fetching.state import Fetch
from crawler.fetching.trip import trip_of
from lacewing.problems import Code, Problem
from lacewing.reading.formats.sniffing import media_type_of
from lacewing.urls import host_of

# Three attempts fit in the default budget, so a silent address is reported as unreachable.
CONNECT_SECONDS = 8
# Of an error page or a redirect, only the start is of any use.
MAX_ERROR_BYTES = 1024 * 1024
# Content-Security-Policy and Link headers outgrow aiohttp's 8 KB.
MAX_HEADER_BYTES = 128 * 1024
MAX_HEADERS = 512


class GuardedHandler:
    lazy = True

    def __init__(self, guard: AddressGuard, proxy_url: str | None) -> None:
        self._guard = guard
        self._proxy = URL(proxy_url) if proxy_url else None
        self._session = aiohttp.ClientSession(
            # Behind a proxy the only connections are to it, and it may be private.
            connector=GuardedConnector(AddressGuard(["0.0.0.0/0", "::/0"]) if proxy_url else guard),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            auto_decompress=False,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )
        # aiohttp would repeat a dropped request by itself, uncounted and without a permit.
        self._session._retry_connection = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        downloader = downloader_of(crawler)
        return cls(downloader.guard, downloader.fetch_settings.proxy_url)

    async def close(self) -> None:
        await self._session.close()

    async def download_request(self, request: Request) -> Response:
        fetch = trip_of(request).fetch
        async with await self._send(request) as answer:
            if self._proxy and answer.status == 407:
                raise proxy_problem("The proxy answered 407: it wants other credentials.")
            media_type = media_type_of(answer.headers.get("Content-Type"))
            if fetch.check_content_type and 200 <= answer.status < 300:
                fetch.check_content_type(media_type)
            body = await _read_body(answer, fetch, host_of(request.url))
        headers = [pair for pair in answer.raw_headers if pair[0].lower() != b"content-encoding"]
        kind = responsetypes.from_mimetype(media_type)
        if kind is Response:
            kind = responsetypes.from_body(body)
        response = kind(request.url, status=answer.status, body=body, request=request)
        response.headers = headers_of(headers)
        return response

    async def _send(self, request: Request) -> aiohttp.ClientResponse:
        url = _verbatim(request.url)
        try:
            if self._proxy:
                await check_for_proxy(self._guard, url.raw_host or "", url.port or 0)
            return await self._session.request(
                request.method,
                url,
                data=request.body or None,
                headers=request.headers.to_tuple_list(),
                ssl=self._tls if url.scheme == "https" else True,
                proxy=self._proxy,
                allow_redirects=False,
            )
        except (aiohttp.ClientError, OSError) as error:
            raise connection_problem(error, host_of(request.url)) from None

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        paths = ssl.get_default_verify_paths()
        if paths.cafile or paths.capath:
            return ssl.create_default_context()
        # Python from python.org has no trusted certificates on macOS.
        import certifi

        return ssl.create_default_context(cafile=certifi.where())


def _verbatim(text: str) -> URL:
    url = URL(text, encoded=True)
    # yarl drops a "?" with nothing after it.
    if not url.raw_query_string and text.partition("#")[0].endswith("?"):
        return url.with_path(f"{url.raw_path}?", encoded=True)
    return url


async def _read_body(answer: aiohttp.ClientResponse, fetch: Fetch, host: str) -> bytes:
    is_content = 200 <= answer.status < 300
    limit = fetch.max_bytes if is_content else MAX_ERROR_BYTES
    may_truncate = fetch.truncate or not is_content
    if not may_truncate and answer.method != "HEAD" and (answer.content_length or 0) > limit:
        raise _too_large(host, limit)
    received = await _receive(answer, limit, host)
    body = decompress(received, ",".join(answer.headers.getall("Content-Encoding", ())), limit)
    if max(len(received), len(body.data)) > limit:
        if not may_truncate:
            raise _too_large(host, limit)
    elif is_content and not body.whole:
        raise cut_short(host)
    return body.data[:limit]


async def _receive(answer: aiohttp.ClientResponse, limit: int, host: str) -> bytes:
    """The body as sent, up to the first chunk that passes the limit."""
    chunks = []
    size = 0
    try:
        while size <= limit and (chunk := await answer.content.readany()):
            chunks.append(chunk)
            size += len(chunk)
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
        raise cut_short(host) from None
    return b"".join(chunks)


def _too_large(host: str, limit: int) -> Problem:
    size = f"{limit / 2**20:g} MB" if limit >= 2**20 else f"{limit / 2**10:g} KB"
    return Problem(Code.UPSTREAM_TOO_LARGE, f"The response from {host} is larger than {size}.")
