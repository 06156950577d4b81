"""The browser's only way out: a SOCKS5 proxy on loopback that asks the address guard.

Request interception would not do, since WebSockets, workers and pop-ups pass it by.
"""

import asyncio
from base64 import b64encode
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from socket import AF_INET, AF_INET6, SOCK_STREAM

from aiohappyeyeballs import start_connection
from playwright.async_api import ProxySettings
from yarl import URL

from crawler.fetching.connections import allowed_addresses, check_for_proxy
from crawler.fetching.guard import AddressGuard
from lacewing.problems import Problem

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_CHUNK_BYTES = 64 * 1024
_END_OF_HEAD = b"\r\n\r\n"
_TLS_HANDSHAKE = b"\x16"
_NEXT_ADDRESS_SECONDS = 0.25
_BROKEN_STREAM = (OSError, ValueError, EOFError, asyncio.LimitOverrunError)


@dataclass
class ProxyPolicy:
    """Where one page's connections may go, and the hosts that they were kept from."""

    guard: AddressGuard
    upstream: str | None
    refused: set[str] = field(default_factory=set)


class GuardedProxy:
    """It refuses everything, without even a DNS lookup, while it has no `policy`."""

    def __init__(self) -> None:
        self.policy: ProxyPolicy | None = None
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
                far_reader, far_writer = await _connect(policy, host, port)
            except Problem:
                policy.refused.add(host)
                return
            with closing(far_writer):
                writer.write(_GRANTED)
                if policy.upstream:
                    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
                    await _chain(URL(policy.upstream), target, reader, (far_reader, far_writer))
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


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


async def _connect(policy: ProxyPolicy, host: str, port: int) -> Streams:
    if not policy.upstream:
        return await _first_to_answer(await allowed_addresses(policy.guard, host, port), port)
    await check_for_proxy(policy.guard, host, port)
    proxy = URL(policy.upstream)
    return await asyncio.open_connection(proxy.host, proxy.port, ssl=proxy.scheme == "https")


async def _first_to_answer(addresses: Sequence[str], port: int) -> Streams:
    candidates = [
        (AF_INET6 if ":" in address else AF_INET, SOCK_STREAM, 0, "", (address, port))
        for address in addresses
    ]
    connected = await start_connection(candidates, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS)
    return await asyncio.open_connection(sock=connected)


async def _chain(proxy: URL, target: str, browser: asyncio.StreamReader, upstream: Streams) -> None:
    """Tell the operator's proxy where to go. Most allow a tunnel only for TLS and WebSockets."""
    reader, writer = upstream
    sent = await browser.readexactly(1)
    if sent != _TLS_HANDSHAKE:
        sent += await browser.readuntil(_END_OF_HEAD)
        if b"\r\nupgrade: websocket\r\n" not in sent.lower():
            writer.write(_for_proxy(sent, target, _credentials(proxy)))
            return
    head = [f"CONNECT {target} HTTP/1.1".encode(), f"Host: {target}".encode(), *_credentials(proxy)]
    writer.write(b"\r\n".join(head) + _END_OF_HEAD)
    if not (await reader.readuntil(_END_OF_HEAD)).partition(b" ")[2].startswith(b"2"):
        raise ConnectionRefusedError
    writer.write(sent)


def _for_proxy(head: bytes, target: str, credentials: list[bytes]) -> bytes:
    """A request's head with its whole URL. The connection ends there, as no other is rewritten."""
    request_line, *headers = head.removesuffix(_END_OF_HEAD).split(b"\r\n")
    origin = f" http://{target.removesuffix(':80')}/".encode()
    kept = [header for header in headers if not header.lower().startswith(b"connection:")]
    lines = [request_line.replace(b" /", origin, 1), *kept, *credentials, b"Connection: close"]
    return b"\r\n".join(lines) + _END_OF_HEAD


def _credentials(proxy: URL) -> list[bytes]:
    token = b64encode(f"{proxy.user}:{proxy.password or ''}".encode())
    return [b"Proxy-Authorization: Basic " + token] if proxy.user else []


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while (chunk := await reader.read(_CHUNK_BYTES)) and not writer.is_closing():
            writer.write(chunk)
            await writer.drain()
