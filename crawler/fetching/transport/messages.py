"""A request as it is sent, and its answer as it arrives."""

import asyncio
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from lacewing.problems import Problem, invalid

Header = tuple[bytes, bytes]

# Chromium's limit.
MAX_HEAD_BYTES = 256 * 1024
WITHOUT_BODY = (204, 205, 304)
TOKEN = re.compile(rb"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
LINE_BREAK = re.compile(rb"[\r\n\0]")
_FRAMING = (b"content-length", b"transfer-encoding")


class Origin(NamedTuple):
    is_tls: bool
    host: str
    port: int

    @property
    def authority(self) -> str:
        """As in a URL, so without the default port."""
        return host_and_port(self.host, self.port).removesuffix(":443" if self.is_tls else ":80")


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@lru_cache(1024)
def _origin(scheme: str, authority: str) -> Origin:
    host, _, port = authority.rpartition(":")
    if not (host and port.isdigit()):
        host, port = authority, "443" if scheme == "https:" else "80"
    return Origin(scheme == "https:", host.strip("[]"), int(port))


class Message:
    """A request. Its URL is in normal form, and has no credentials."""

    def __init__(self, method: str, url: str, headers: Iterable[Header], body: bytes = b"") -> None:
        scheme, _, authority, rest = url.partition("#")[0].split("/", 3)
        authority = authority.rpartition("@")[2]
        self.origin = _origin(scheme, authority)
        self.method = method.encode()
        self.path = f"/{rest}".encode()
        self.host = authority.encode()
        self.body = body
        self.headers: list[Header] = []
        self.proxy_authorization: bytes | None = None
        # The last attempt got no answer, so the host's idle connections may all be dead.
        self.is_retry = False
        if not TOKEN.fullmatch(self.method):
            raise invalid(f"{method!r} is not an HTTP method.", "Give one such as GET or POST.")
        for name, value in headers:
            self._add(name, value)
        if body or method in ("POST", "PUT", "PATCH"):
            self.headers.append((b"Content-Length", b"%d" % len(body)))

    def _add(self, name: bytes, value: bytes) -> None:
        if not TOKEN.fullmatch(name) or LINE_BREAK.search(value):
            raise invalid(
                f"The header {name.decode('latin-1')[:100]!r} cannot be sent.",
                "Remove the line breaks from its value, and the spaces and colons from its name.",
            )
        lower = name.lower()
        if lower == b"host":
            self.host = value
        elif lower == b"proxy-authorization":
            self.proxy_authorization = value
        elif lower not in _FRAMING:
            self.headers.append((name, value))


class Answer:
    """Its connection fills it in. Whoever asked closes it, which stops a body still on its way."""

    def __init__(self, abandon: Callable[[], None]) -> None:
        self.status = 0
        self.protocol = ""
        # With names in lower case.
        self.headers: list[Header] = []
        # The size of the body, if it was announced.
        self.length: int | None = None
        self.has_ended = False
        self.failure: Problem | None = None
        self._abandon = abandon
        # A list of pieces would take many times the size of a body that comes in tiny ones.
        self._body = bytearray()
        self._limit = -1
        self._waiter: asyncio.Future[None] | None = None

    def values(self, name: bytes) -> list[bytes]:
        return [value for found, value in self.headers if found == name]

    @property
    def codings(self) -> str:
        return b",".join(self.values(b"content-encoding")).decode("latin-1")

    @property
    def body(self) -> bytes:
        """What has come so far."""
        return bytes(self._body)

    @property
    def is_short(self) -> bool:
        return len(self._body) < (self.length or 0)

    async def wait_for_head(self) -> None:
        while not self.status:
            if self.failure:
                raise self.failure
            await self._changed()

    async def wait_for_body(self, limit: int) -> None:
        """Until it ends, fails or passes `limit` bytes."""
        self._limit = limit
        while not self.has_ended and len(self._body) <= limit:
            await self._changed()

    def close(self) -> None:
        if not self.has_ended:
            self.has_ended = True
            self._abandon()

    def begin(self, protocol: str, status: int, headers: list[Header]) -> None:
        self.protocol, self.status, self.headers = protocol, status, headers
        self._wake()

    def add(self, chunk: bytes) -> None:
        self._body += chunk
        if len(self._body) > self._limit:
            self._wake()

    def end(self, failure: Problem | None = None) -> None:
        self.has_ended, self.failure = True, failure
        self._wake()

    def _changed(self) -> asyncio.Future[None]:
        self._waiter = asyncio.get_running_loop().create_future()
        return self._waiter

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)


def as_length(value: bytes) -> int | None:
    """A Content-Length that is no number counts as none."""
    return int(value) if value.isdigit() and len(value) < 19 else None
