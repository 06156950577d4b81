"""One HTTP exchange, over a guarded connection, within a size limit."""

import ssl
from functools import cached_property

import aiohttp
from scrapy import Request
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
from crawler.fetching.guard import AddressGuard
from crawler.fetching.state import Fetch
from lacewing.problems import Code, Problem, invalid
from lacewing.reading.formats.sniffing import media_type_of
from lacewing.settings import check_proxy
from lacewing.urls import host_of

# Three attempts fit in the default budget, so a silent address is reported as unreachable.
CONNECT_SECONDS = 8
# Of an error page or a redirect, only the start is of any use.
MAX_ERROR_BYTES = 1024 * 1024
# Content-Security-Policy and Link headers outgrow aiohttp's 8 KB.
MAX_HEADER_BYTES = 128 * 1024
MAX_HEADERS = 512
_ALLOW_ALL = AddressGuard(["0.0.0.0/0", "::/0"])


class HttpClient:
    def __init__(self, guard: AddressGuard, proxy_url: str | None) -> None:
        self._guard = guard
        self._proxy_url = proxy_url
        self._sessions: dict[AddressGuard, aiohttp.ClientSession] = {}

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def send(self, request: Request, url: str, fetch: Fetch) -> Response:
        """`url` is the request's, in normal form."""
        proxy = self.proxy_for(fetch)
        async with await self._open(request, url, proxy) as answer:
            if proxy and answer.status == 407:
                raise proxy_problem("The proxy answered 407: it wants other credentials.")
            media_type = media_type_of(answer.headers.get("Content-Type"))
            if fetch.check_content_type and 200 <= answer.status < 300:
                fetch.check_content_type(media_type)
            body = await _read_body(answer, fetch, host_of(url))
        headers = [pair for pair in answer.raw_headers if pair[0].lower() != b"content-encoding"]
        kind = responsetypes.from_mimetype(media_type)
        if kind is Response:
            kind = responsetypes.from_body(body)
        return kind(url, status=answer.status, headers=headers, body=body, request=request)

    def proxy_for(self, fetch: Fetch) -> str | None:
        try:
            return check_proxy(fetch.proxy) if fetch.proxy else self._proxy_url
        except ValueError as error:
            raise invalid(f"A request's `proxy` {error}.", "Correct its meta key.") from None

    async def _open(self, request: Request, url: str, proxy: str | None) -> aiohttp.ClientResponse:
        target, headers = _verbatim(url), request.headers.to_tuple_list()
        # Through a tunnel, this header would otherwise reach the site.
        for_proxy = [pair for pair in headers if pair[0].lower() == "proxy-authorization"]
        is_tls = target.scheme == "https"
        if for_proxy and (is_tls or not proxy):
            headers = [pair for pair in headers if pair not in for_proxy]
        try:
            if proxy:
                await check_for_proxy(self._guard, target.raw_host or "", target.port or 0)
            return await self._session(proxy).request(
                request.method,
                target,
                data=request.body or None,
                headers=headers,
                ssl=self._tls if is_tls else True,
                proxy=proxy,
                proxy_headers=for_proxy if proxy and is_tls else None,
                allow_redirects=False,
            )
        except (aiohttp.ClientError, OSError) as error:
            raise connection_problem(error, host_of(url)) from None

    def _session(self, proxy: str | None) -> aiohttp.ClientSession:
        """The operator's proxy may be private. One that a request names must pass the guard."""
        guard = _ALLOW_ALL if proxy and proxy == self._proxy_url else self._guard
        if guard not in self._sessions:
            session = self._sessions[guard] = aiohttp.ClientSession(
                connector=GuardedConnector(guard),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
                auto_decompress=False,
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
                max_headers=MAX_HEADERS,
            )
            # aiohttp would repeat a dropped request by itself, uncounted and without a permit.
            session._retry_connection = False
        return self._sessions[guard]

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
