"""A copy of this process, made before it has threads, that forks the pools' children.

A forked child is ready in milliseconds and shares our memory. A new interpreter takes a third of a
second to load the same code again. The price is 5 MB for each idle worker.
"""

import gc
import os
import signal
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import count
from typing import ClassVar, NoReturn, Self

from crawler.processes import child

# macOS's system libraries don't survive a fork.
FORKS = sys.platform == "linux"
# A child's number. Sent with a socket it orders the child, and sent alone, its end.
_ORDER = struct.Struct("!Q")


def fork_server() -> AbstractContextManager[object]:
    """Enter it while the process has no thread and no event loop."""
    return ForkServer() if FORKS else nullcontext()


class ForkServer:
    current: ClassVar["ForkServer | None"] = None

    def __enter__(self) -> Self:
        self._numbers = count()
        self._orders, theirs = socket.socketpair()
        # A collection writes to every object, which would give each process its own copy.
        gc.freeze()
        with theirs:
            self._pid = os.fork()
            if not self._pid:
                self._orders.close()
                _serve(theirs)
        ForkServer.current = self
        return self

    def __exit__(self, *_: object) -> None:
        ForkServer.current = None
        self._orders.close()
        os.waitpid(self._pid, 0)

    def start_child(self, connection: socket.socket) -> Callable[[], None]:
        """Returns the function that kills it. Raises `ConnectionError` if the server has died."""
        order = _ORDER.pack(next(self._numbers))
        socket.send_fds(self._orders, [order], [connection.fileno()])

        def kill() -> None:
            with suppress(OSError):  # Then the fork server has gone, and its children with it.
                self._orders.sendall(order)

        return kill


def _serve(orders: socket.socket) -> NoReturn:
    """Until the parent closes its end, or dies."""
    children: dict[bytes, int] = {}
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        own_pid = os.getpid()
        while (received := socket.recv_fds(orders, _ORDER.size, 1))[0]:
            order, descriptors, *_ = received
            if not descriptors:
                _end(children.pop(order))
                continue
            with socket.socket(fileno=descriptors[0]) as connection:
                if not (pid := os.fork()):
                    orders.close()
                    child.serve(connection, own_pid)
            children[order] = pid
    finally:
        for pid in children.values():
            _end(pid)
        os._exit(0)


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
