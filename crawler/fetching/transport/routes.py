"""Opening a stream to a host, directly or through a proxy, where the address guard allows.

The address that is checked is the one connected to, so a name cannot change in between. A proxy is
given that address too, and is given the name only if it takes no addresses.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, TypeVar

from aiohappyeyeballs import start_connection

from crawler.fetching.guard import AddressGuard
from crawler.fetching.transport.failures import ProxyFailure, in_words, proxy_failure
from crawler.fetching.transport.names import NameCache, is_address
from crawler.fetching.transport.proxies import NoTunnel, Proxy, ProxyRotation
from crawler.fetching.transport.tls import Trust
from lacewing.problems import Code, Problem, invalid
from lacewing.settings import check_proxy

T = TypeVar("T")

# Three attempts fit in the default budget, so a silent address is reported as unreachable.
CONNECT_SECONDS = 8
# Where the proxy looks names up, our own resolver may never answer.
LOOKUP_PATIENCE_SECONDS = 1
_NEXT_ADDRESS_SECONDS = 0.25
_MAX_TUNNEL_ADDRESSES = 3
_BROKEN = (OSError, EOFError, ValueError)


class Reader(asyncio.StreamReader):
    # Unlike `at_eof`, it is true while bytes are still unread.
    has_ended = False

    def feed_eof(self) -> None:
        self.has_ended = True
        super().feed_eof()


class Link(NamedTuple):
    reader: Reader
    writer: asyncio.StreamWriter
    # Set if this is no tunnel: it ends at this HTTP proxy, which takes requests with whole URLs.
    forwarder: Proxy | None = None


class Router:
    def __init__(
        self, guard: AddressGuard, proxy_urls: Sequence[str] = (), *, proxy_dns: bool = False
    ) -> None:
        """With `proxy_dns`, a name that we cannot resolve is left to the proxy."""
        self.guard = guard
        self.trust = Trust()
        self._rotation = ProxyRotation(proxy_urls)
        self._proxy_dns = proxy_dns
        self._names = NameCache()

    def has_proxy(self, own_proxy: str | None) -> bool:
        return bool(own_proxy or self._rotation.proxies)

    async def in_turn(
        self, own_proxy: str | None, attempt: Callable[[Proxy | None], Awaitable[T]]
    ) -> T:
        """Attempt something through the next proxy that works, or directly if there is none."""
        if not self.has_proxy(own_proxy):
            return await attempt(None)
        for proxy in [parse_own_proxy(own_proxy)] if own_proxy else self._rotation.in_turn():
            try:
                return await attempt(proxy)
            except ProxyFailure as failure:
                self._rotation.set_aside(proxy, failure.detail)
                last = failure
        raise last

    def set_aside(self, proxy: Proxy, reason: str) -> None:
        self._rotation.set_aside(proxy, reason)

    async def open(
        self, host: str, port: int, proxy: Proxy | None, *, may_forward: bool = False
    ) -> Link:
        """Raises a problem or an OSError. `may_forward` says that plain HTTP will be sent."""
        if not proxy:
            addresses = self.guard.select(host, port, await self._names.addresses(host))
            return await _first_to_answer(addresses, port)
        may_forward = may_forward and not proxy.is_socks
        addresses = await self._checked_for_proxy(host, port, proxy)
        try:
            if not is_address(host) and (link := await self._pinned(proxy, addresses, port)):
                return link
            if may_forward:
                return (await self._reach(proxy))._replace(forwarder=proxy)
            return await self._tunnel(proxy, host, port)
        except NoTunnel as refusal:
            detail = f"The proxy answered {refusal.reply} when asked for {host}."
            hint = (
                "Check that the site is up, and that the proxy allows it. For a proxy that takes"
                " only names, the operator sets LACEWING_PROXY_DNS=true."
            )
            raise Problem(Code.UNREACHABLE, detail, hint=hint) from None

    async def _checked_for_proxy(self, host: str, port: int, proxy: Proxy) -> list[str]:
        """The addresses to ask for. A proxy that gets the name picks one, so all have to pass."""
        by_name = self._proxy_dns or proxy.scheme == "socks5h"
        try:
            patience = LOOKUP_PATIENCE_SECONDS if by_name else None
            addresses = await self._names.addresses(host, patience=patience)
        except socket.gaierror as error:
            raise Problem(
                Code.UNREACHABLE,
                f"{host} could not be reached: {in_words(error)}.",
                hint="Check the URL. If only the proxy can look names up, the operator sets"
                " LACEWING_PROXY_DNS=true.",
            ) from None
        for address in addresses:
            self.guard.select(host, port, [address])
        if not addresses:
            self.guard.check_unresolved(host, port)
        # Many proxies have no IPv6.
        return [] if by_name else sorted(addresses, key=lambda address: ":" in address)

    async def _pinned(self, proxy: Proxy, addresses: list[str], port: int) -> Link | None:
        """A tunnel to one of the addresses, or None if the proxy's rules allow none.

        An address that is merely down is a failure. A hostile site could otherwise arrange one, to
        have the proxy look its name up again.
        """
        failure = None
        for address in addresses[:_MAX_TUNNEL_ADDRESSES]:
            try:
                return await self._tunnel(proxy, address, port)
            except NoTunnel as refusal:
                if refusal.by_rule and not failure:
                    return None
                failure = failure or refusal
        if failure:
            raise failure
        return None

    async def _tunnel(self, proxy: Proxy, host: str, port: int) -> Link:
        link = await self._reach(proxy)
        with closed_on_failure(link):
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    await proxy.tunnel(link.reader, link.writer, host, port)
            except TimeoutError:
                # The site may be the silent one, so the other proxies are not made to wait for it.
                self.set_aside(proxy, "It opened no tunnel in time.")
                raise NoTunnel("nothing", by_rule=False) from None
            except _BROKEN:
                # A proxy that only forwards may hang up on CONNECT.
                self.set_aside(proxy, "It hung up when asked for a tunnel.")
                raise NoTunnel("by hanging up", by_rule=not proxy.is_socks) from None
        return link

    async def _reach(self, proxy: Proxy) -> Link:
        """The operator's proxies may be private. One that a request names must pass the guard."""
        try:
            addresses: Sequence[str] = await self._names.addresses(proxy.host)
            if not self._rotation.has_one_at(proxy.host, proxy.port):
                addresses = self.guard.select(proxy.host, proxy.port, addresses)
            link = await _first_to_answer(addresses, proxy.port)
            with closed_on_failure(link):
                async with asyncio.timeout(CONNECT_SECONDS):
                    if proxy.scheme == "https":
                        await link.writer.start_tls(self.trust.http1, server_hostname=proxy.host)
                    elif proxy.is_socks:
                        await proxy.greet(link.reader, link.writer)
        except (*_BROKEN, NoTunnel) as error:
            raise proxy_failure(f"The proxy could not be reached: {in_words(error)}.") from None
        return link


def parse_own_proxy(url: str) -> Proxy:
    try:
        return Proxy.from_url(check_proxy(url))
    except ValueError as error:
        raise invalid(f"A request's `proxy` {error}.", "Correct its meta key.") from None


@contextmanager
def closed_on_failure(link: Link) -> Iterator[None]:
    try:
        yield
    except BaseException:
        link.writer.transport.abort()
        raise


async def _first_to_answer(addresses: Sequence[str], port: int) -> Link:
    candidates = [
        (socket.AF_INET6 if ":" in one else socket.AF_INET, socket.SOCK_STREAM, 0, "", (one, port))
        for one in addresses
    ]
    async with asyncio.timeout(CONNECT_SECONDS):
        connected = await start_connection(candidates, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS)
    loop, reader = asyncio.get_running_loop(), Reader()
    transport, protocol = await loop.create_connection(
        partial(asyncio.StreamReaderProtocol, reader), sock=connected
    )
    return Link(reader, asyncio.StreamWriter(transport, protocol, reader, loop))
