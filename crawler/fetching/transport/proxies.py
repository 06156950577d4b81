"""Asking an HTTP or SOCKS5 proxy for a tunnel, and using several proxies in turn."""

import asyncio
import logging
import re
import time
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Self
from urllib.parse import unquote_to_bytes, urlsplit

from crawler.fetching.transport.failures import ProxyFailure, proxy_failure
from crawler.fetching.transport.messages import Header, host_and_port
from crawler.fetching.transport.names import is_address

SET_ASIDE_SECONDS = 60
_DEFAULT_PORTS = {"http": 80, "https": 443}
_SOCKS_PORT = 1080
_STATUS = re.compile(rb"HTTP/\S+ +(\d{3})")
# The replies of RFC 1928, section 6.
_SOCKS_REFUSALS = {2: "not allowed", 7: "command not supported", 8: "address type not supported"}
_SOCKS_FAILURES = {3: "network unreachable", 4: "host unreachable", 5: "connection refused"}

logger = logging.getLogger(__name__)


class NoTunnel(Exception):
    """The proxy works, but opened no tunnel. `by_rule` is false if it tried and failed."""

    def __init__(self, reply: str, *, by_rule: bool) -> None:
        self.reply = reply
        self.by_rule = by_rule


@dataclass(frozen=True)
class Proxy:
    scheme: str
    host: str
    port: int
    user: bytes = field(repr=False)
    password: bytes = field(repr=False)
    # A request's own Proxy-Authorization header.
    authorization: bytes | None = field(default=None, repr=False)

    @classmethod
    def from_url(cls, url: str) -> Self:
        parts = urlsplit(url)
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme, _SOCKS_PORT)
        user, password = (unquote_to_bytes(part or "") for part in (parts.username, parts.password))
        return cls(parts.scheme, parts.hostname or "", port, user, password)

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    @property
    def headers(self) -> list[Header]:
        basic = self.user and b"Basic " + b64encode(self.user + b":" + self.password)
        value = self.authorization or basic
        return [(b"Proxy-Authorization", value)] if value else []

    async def greet(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """SOCKS begins by agreeing how to log in (RFC 1928, RFC 1929)."""
        writer.write(b"\x05\x02\x00\x02" if self.user else b"\x05\x01\x00")
        version, method = await reader.readexactly(2)
        if version != 5:
            raise proxy_failure("The proxy does not speak SOCKS5.")
        if method == 2 and self.user:
            writer.write(b"\x01" + _counted(self.user) + _counted(self.password))
            _, method = await reader.readexactly(2)
        if method:
            raise proxy_failure("The SOCKS proxy wants other credentials.")

    async def tunnel(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int
    ) -> None:
        if self.is_socks:
            await _socks_tunnel(reader, writer, host, port)
            return
        target = host_and_port(host, port).encode()
        headers = map(b": ".join, [(b"Host", target), *self.headers])
        writer.write(b"\r\n".join([b"CONNECT %s HTTP/1.1" % target, *headers, b"", b""]))
        if not (status_line := _STATUS.match(line := await reader.readline())):
            raise proxy_failure("The proxy does not speak HTTP.") if line else EOFError
        if (status := int(status_line[1])) in (401, 407):
            raise wrong_credentials(status)
        if not 200 <= status < 300:
            raise NoTunnel(str(status), by_rule=status < 500 or status == 501)
        while (await reader.readline()).strip():
            pass


def wrong_credentials(status: int = 407) -> ProxyFailure:
    return proxy_failure(f"The proxy answered {status}: it wants other credentials.")


async def _socks_tunnel(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int
) -> None:
    if is_address(host):
        address = ip_address(host)
        target = (b"\x01" if address.version == 4 else b"\x04") + address.packed
    else:
        target = b"\x03" + _counted(host.encode())
    writer.write(b"\x05\x01\x00" + target + port.to_bytes(2))
    _, reply, _, kind = await reader.readexactly(4)
    if reply:
        words = (_SOCKS_REFUSALS | _SOCKS_FAILURES).get(reply, "failure")
        raise NoTunnel(f'"{words}"', by_rule=reply in _SOCKS_REFUSALS)
    size = {1: 4, 4: 16}.get(kind) or (await reader.readexactly(1))[0]
    await reader.readexactly(size + 2)


def _counted(text: bytes) -> bytes:
    if len(text) > 255:
        raise NoTunnel('"name too long"', by_rule=False)
    return bytes([len(text)]) + text


class ProxyRotation:
    def __init__(self, urls: Iterable[str]) -> None:
        self.proxies = [Proxy.from_url(url) for url in urls]
        self._turn = -1
        self._aside_until: dict[Proxy, float] = {}

    def in_turn(self) -> list[Proxy]:
        """The next first. Those set aside come last, since a dead proxy may have recovered."""
        now = time.monotonic()
        self._aside_until = {one: end for one, end in self._aside_until.items() if end > now}
        working = [proxy for proxy in self.proxies if proxy not in self._aside_until]
        self._turn += 1
        first = self._turn % (len(working) or 1)
        return [*working[first:], *working[:first], *self._aside_until]

    def has_one_at(self, host: str, port: int) -> bool:
        return any((proxy.host, proxy.port) == (host, port) for proxy in self.proxies)

    def set_aside(self, proxy: Proxy, reason: str) -> None:
        if len(self.proxies) > 1 and proxy in self.proxies:
            if not self._aside_until.pop(proxy, None):
                logger.warning("%s is set aside. %s", host_and_port(proxy.host, proxy.port), reason)
            self._aside_until[proxy] = time.monotonic() + SET_ASIDE_SECONDS
