"""The browser's only way out: a SOCKS5 proxy on loopback that asks the address guard.

Request interception would not do, since WebSockets, workers and pop-ups pass it by.
"""

import asyncio
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial

from playwright.async_api import ProxySettings

from crawler.fetching.transport.messages import Origin
from crawler.fetching.transport.proxies import Proxy
from crawler.fetching.transport.routes import Link, Router
from lacewing.problems import Code, Problem

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_CHUNK_BYTES = 64 * 1024
_END_OF_HEAD = b"\r\n\r\n"
_TLS_HANDSHAKE = b"\x16"
_BROKEN_STREAM = (OSError, ValueError, EOFError, asyncio.LimitOverrunError)


@dataclass
class ProxyPolicy:
    """Where one page's connections may go, and the hosts that they were kept from."""

    router: Router
    # A request's own proxy, in place of the operator's.
    own_proxy: str | None = None
    refused: set[str] = field(default_factory=set)


class GuardedProxy:
    """It refuses everything, without even a DNS lookup, while it has no `policy`."""

    def __init__(self) -> None:
        self.policy: ProxyPolicy | None = None
        self.accepted = 0
        self._server: asyncio.Server | None = None
        self._relays: set[asyncio.Task[None]] = set()

    async def start(self) -> ProxySettings:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        # By default Chromium goes to loopback addresses directly.
        return {"server": f"socks5://127.0.0.1:{port}", "bypass": "<-loopback>"}

    def close(self) -> None:
        if self._server:
            self._server.close()
        self.hang_up()

    def hang_up(self) -> None:
        for relay in self._relays:
            relay.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.accepted += 1
        relay = asyncio.create_task(self._relay(reader, writer))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)
        relay.add_done_callback(lambda _: writer.close())

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(*_BROKEN_STREAM):
            host, port = await _destination(reader, writer)
            if not (policy := self.policy):
                return
            try:
                far = await _connect(policy, host, port, reader, writer)
            except Problem as problem:
                if problem.code is Code.ADDRESS_REFUSED:
                    policy.refused.add(host)
                return
            with closing(far.writer):
                await asyncio.gather(_copy(reader, far.writer), _copy(far.reader, writer))


async def _destination(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[str, int]:
    """RFC 1928, as far as Chromium uses it: it sends even an address as a name."""
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    request = await reader.readexactly(5)
    if not request.startswith(_CONNECT_BY_NAME):
        raise ValueError("not a SOCKS5 request to connect")
    host = (await reader.readexactly(request[4])).decode("ascii")
    return host, int.from_bytes(await reader.readexactly(2))


async def _connect(
    policy: ProxyPolicy,
    host: str,
    port: int,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> Link:
    router = policy.router
    if not router.has_proxy(policy.own_proxy):
        link = await router.open(host, port, None)
        writer.write(_GRANTED)
        return link
    # Most proxies allow a tunnel only for TLS and WebSockets, so we must see what it is for.
    writer.write(_GRANTED)
    sent, is_plain = await reader.readexactly(1), False
    if sent != _TLS_HANDSHAKE:
        sent += await reader.readuntil(_END_OF_HEAD)
        is_plain = b"\r\nupgrade: websocket\r\n" not in sent.lower()
    link = await router.in_turn(
        policy.own_proxy, partial(router.open, host, port, may_forward=is_plain)
    )
    if link.forwarder:
        sent = _for_proxy(sent, Origin(False, host, port), link.forwarder)
    link.writer.write(sent)
    return link


def _for_proxy(head: bytes, origin: Origin, proxy: Proxy) -> bytes:
    """A request's head with its whole URL. The connection ends there, as no other is rewritten."""
    request_line, *headers = head.removesuffix(_END_OF_HEAD).split(b"\r\n")
    request_line = request_line.replace(b" /", f" http://{origin.authority}/".encode(), 1)
    kept = [header for header in headers if not header.lower().startswith(b"connection:")]
    lines = [request_line, *kept, *map(b": ".join, proxy.headers), b"Connection: close"]
    return b"\r\n".join(lines) + _END_OF_HEAD


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while (chunk := await reader.read(_CHUNK_BYTES)) and not writer.is_closing():
            writer.write(chunk)
            await writer.drain()
