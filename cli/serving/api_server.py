"""The API on granian, behind a socket that the supervisor owns.

Because the socket outlives the API's process, a request that comes during a restart waits for it.
"""

import errno
import json
import socket
import sys
from collections.abc import Callable
from functools import cache
from http.client import HTTPConnection, HTTPException
from typing import TYPE_CHECKING, Any

from granian.constants import Interfaces
from granian.log import LogLevels
from granian.net import SocketHolder  # type: ignore[attr-defined]
from granian.server.mp import MPServer

from api.calls.slots import most_streams
from lacewing.problems import Code, Problem, invalid
from worker import logs

if TYPE_CHECKING:
    from flask import Flask

_BACKLOG = 2048


def listen(host: str, port: int, count: int) -> list[socket.socket]:
    """A listener for each of `count` API processes, all on one port."""
    try:
        return _listeners(host, port, count)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Problem(
                Code.CONFLICT,
                f"Port {port} on {host} is already in use.",
                hint="Stop the program that uses it, or choose another with --port.",
            ) from None
        raise invalid(
            f"Cannot listen on {host}, port {port}: {str(error.strerror).partition(' (')[0]}.",
            "Give --host an address of this machine, and --port a port above 1023.",
        ) from None


def _listeners(host: str, port: int, count: int) -> list[socket.socket]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Bound on its own first, or it could share the port with another server unnoticed.
    first = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    if count == 1 or sys.platform != "linux":
        return [first] * count
    # On one socket the quickest process takes most connections; Linux deals them out over several.
    with first:
        address = first.getsockname()[:2]
    return [
        socket.create_server(address, family=family, backlog=_BACKLOG, reuse_port=True)
        for _ in range(count)
    ]


def local_address(listener: socket.socket) -> str:
    """The host and port by which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def health(listener: socket.socket) -> dict[str, Any]:
    """What /health says, whatever its status, or nothing while the API is not up."""
    connection = HTTPConnection(local_address(listener), timeout=5)
    try:
        connection.request("GET", "/health")
        return dict(json.load(connection.getresponse()))
    except (OSError, HTTPException, ValueError):
        return {}
    finally:
        connection.close()


@cache
def load_app() -> "Flask":
    """Once in the supervisor, for forked children to share."""
    from api.app import with_routes

    return with_routes()


def serve_api(listener: socket.socket, threads: int) -> None:
    from api.app import connect

    logs.configure("api")
    server = _InThisProcess(
        "api",
        interface=Interfaces.WSGI,
        blocking_threads=threads + most_streams(threads),
        backlog=_BACKLOG,
        websockets=False,
        log_level=LogLevels.error,
    )
    server.listener = listener
    server.serve(target_loader=lambda: connect(load_app()), wrap_loader=False)


class _InThisProcess(MPServer):
    """Granian without its own supervisor.

    Its public interface takes no open socket, and serves WSGI only from a further process.
    """

    listener: socket.socket
    _shd: Any

    def _serve(self, spawn_target: Callable[..., None], target_loader: Any) -> None:
        self.listener.setblocking(False)
        # Connections inherit this. Else an answer sent in pieces can wait 40 ms for an ACK.
        self.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._ssp, self._sso = None, None
        # Its type stub omits the constructor: a descriptor, whether it is Unix, and the backlog.
        self._shd = SocketHolder(self.listener.detach(), False, _BACKLOG)  # type: ignore[call-arg]
        self._spawn_worker(0, spawn_target, target_loader).inner.run()
