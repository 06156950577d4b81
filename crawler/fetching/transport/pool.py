"""Connections kept for reuse, and the opening of new ones."""

import asyncio
import ssl
import time
from collections import OrderedDict
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from crawler.fetching.open_files import within_file_limit
from crawler.fetching.transport.connection import Connection
from crawler.fetching.transport.failures import NotProcessed, connection_problem
from crawler.fetching.transport.http1 import Http1Connection
from crawler.fetching.transport.http2 import Http2Connection
from crawler.fetching.transport.messages import Answer, Header, Message, Origin
from crawler.fetching.transport.proxies import Proxy, wrong_credentials
from crawler.fetching.transport.routes import CONNECT_SECONDS, Link, Router, closed_on_failure
from crawler.fetching.transport.tls import lacks_issuer
from lacewing.urls import clean_url

Route = tuple[Origin, Proxy | None]

KEEP_ALIVE_SECONDS = 15
# A batch visits its hosts in turn, so it reuses nothing unless there is room for all of them.
MAX_IDLE_CONNECTIONS = within_file_limit(384, 1 / 8)
MAX_CERTIFICATE_BYTES = 64 * 1024
MAX_CERTIFICATE_HOPS = 3
_MAX_HTTP1_ORIGINS = 1000
_MAX_RESENDS = 5


class ConnectionPool:
    def __init__(self, router: Router) -> None:
        self.router = router
        self._connections: dict[Route, list[Connection]] = {}
        # With when each fell idle, oldest first.
        self._idle: OrderedDict[Connection, float] = OrderedDict()
        self._opening: dict[Route, asyncio.Event] = {}
        # Those whose HTTP/2 has failed.
        self._http1_origins: OrderedDict[Origin, None] = OrderedDict()
        self._sweep: asyncio.TimerHandle | None = None

    def close(self) -> None:
        for connection in [one for same in self._connections.values() for one in same]:
            connection.close()
        if self._sweep:
            self._sweep.cancel()
            self._sweep = None

    async def send(self, message: Message, own_proxy: str | None = None) -> Answer:
        """The answer, once its head has come. The caller closes it. Every failure is a problem."""
        send = partial(self._send, message)
        for _ in range(_MAX_RESENDS):
            with suppress(NotProcessed):
                return await self.router.in_turn(own_proxy, send)
        return await self.router.in_turn(own_proxy, send)

    async def _send(self, message: Message, proxy: Proxy | None) -> Answer:
        if proxy and message.proxy_authorization:
            proxy = replace(proxy, authorization=message.proxy_authorization)
        route = message.origin, proxy
        if message.is_retry:
            self._drop_idle(route)
        connection = self._with_room(route) or await self._obtain(route, message)
        self._idle.pop(connection, None)
        answer, sent_at = connection.send(message), time.monotonic()
        try:
            await answer.wait_for_head()
            if answer.status == 407 and connection.link.forwarder:
                raise wrong_credentials()
        except BaseException:
            is_silent = answer.failure or time.monotonic() - sent_at > CONNECT_SECONDS
            if connection.link.forwarder and is_silent:
                self.router.set_aside(connection.link.forwarder, "It gave no answer.")
            answer.close()
            raise
        finally:
            self._note_protocol(route, connection)
        return answer

    def _drop_idle(self, route: Route) -> None:
        for connection in [one for one in self._connections.get(route, ()) if one in self._idle]:
            if isinstance(connection, Http1Connection):
                connection.close()

    def _with_room(self, route: Route) -> Connection | None:
        for connection in self._connections.get(route, ()):
            if connection.has_room:
                return connection
        return None

    async def _obtain(self, route: Route, message: Message) -> Connection:
        """Over TLS, one connection is opened first, since with HTTP/2 it will serve everyone."""
        others = self._connections.get(route)
        if not message.origin.is_tls or (others and isinstance(others[-1], Http1Connection)):
            return await self._open(route, message)
        if opening := self._opening.get(route):
            await opening.wait()
            return self._with_room(route) or await self._open(route, message)
        self._opening[route] = asyncio.Event()
        try:
            return await self._open(route, message)
        finally:
            self._opening.pop(route).set()

    async def _open(self, route: Route, message: Message) -> Connection:
        origin, proxy = route
        try:
            if origin.is_tls:
                link = await self._verified(route, message)
            else:
                link = await self.router.open(origin.host, origin.port, proxy, may_forward=True)
            tls = link.writer.get_extra_info("ssl_object") if origin.is_tls else None
            is_http2 = tls and tls.selected_alpn_protocol() == "h2"
            kind = Http2Connection if is_http2 else Http1Connection
            connection = kind(link, origin.authority, partial(self._rest, route))
            with closed_on_failure(link):
                await connection.take_over()
        except OSError as error:
            raise connection_problem(error, origin.authority) from None
        self._connections.setdefault(route, []).append(connection)
        return connection

    async def _verified(self, route: Route, message: Message) -> Link:
        origin, trust = route[0], self.router.trust
        context = partial(trust.context_for, origin.authority)
        http2 = origin not in self._http1_origins
        try:
            return await self._handshake(route, context(http2=http2))
        except ssl.SSLCertVerificationError as error:
            if trust.forget_chain(origin.authority):  # The host has a new certificate.
                return await self._verified(route, message)
            if not (lacks_issuer(error) and (chain := await self._find_chain(route, message))):
                raise
        trust.remember_chain(origin.authority, chain)
        return await self._handshake(route, context(http2=http2))

    async def _handshake(self, route: Route, context: ssl.SSLContext) -> Link:
        (_, host, port), proxy = route
        link = await self.router.open(host, port, proxy)
        with closed_on_failure(link):
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    await link.writer.start_tls(context, server_hostname=host.rstrip("."))
            except UnicodeError:
                raise ssl.SSLError("The name cannot be sent.") from None
        return link

    async def _find_chain(self, route: Route, message: Message) -> bytes | None:
        # It takes long to import, and few servers need it.
        from crawler.fetching.transport.issuers import complete_chain

        link = await self._handshake(route, self.router.trust.unverified)
        tls = link.writer.get_extra_info("ssl_object")
        leaf = tls.getpeercert(binary_form=True) if tls else None
        link.writer.transport.abort()
        agent = [header for header in message.headers if header[0].lower() == b"user-agent"]
        return await complete_chain(leaf or b"", partial(self._certificate, route[1], agent))

    async def _certificate(self, proxy: Proxy | None, headers: list[Header], url: str) -> bytes:
        with suppress(TimeoutError, ValueError):
            async with asyncio.timeout(CONNECT_SECONDS):
                for _ in range(MAX_CERTIFICATE_HOPS):
                    message = Message("GET", clean_url(url), headers)
                    if message.origin.is_tls:
                        break
                    with closing(await self._send(message, proxy)) as answer:
                        if not (moved := answer.values(b"location")):
                            await answer.wait_for_body(MAX_CERTIFICATE_BYTES)
                            return answer.body[:MAX_CERTIFICATE_BYTES]
                    url = urljoin(url, moved[0].decode("latin-1"))
        return b""

    def _note_protocol(self, route: Route, connection: Connection) -> None:
        if isinstance(connection, Http2Connection) and connection.needs_http1:
            self._http1_origins[route[0]] = None
            if len(self._http1_origins) > _MAX_HTTP1_ORIGINS:
                self._http1_origins.popitem(last=False)

    def _rest(self, route: Route, connection: Connection) -> None:
        if connection.is_closed:
            self._forget(route, connection)
            return
        self._idle[connection] = time.monotonic()
        if len(self._idle) > MAX_IDLE_CONNECTIONS:
            next(iter(self._idle)).close()
        if not self._sweep:
            self._close_stale()

    def _forget(self, route: Route, connection: Connection) -> None:
        self._idle.pop(connection, None)
        self._note_protocol(route, connection)
        if connection in (same := self._connections.get(route, [])):
            same.remove(connection)
            if not same:
                del self._connections[route]

    def _close_stale(self) -> None:
        self._sweep = None
        while self._idle and not self._sweep:
            connection, since = next(iter(self._idle.items()))
            if (left := since + KEEP_ALIVE_SECONDS - time.monotonic()) > 0:
                self._sweep = asyncio.get_running_loop().call_later(left, self._close_stale)
            else:
                connection.close()
