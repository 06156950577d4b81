"""Child processes for work that would stall the event loop, crash, or never end.

The standard library's pools cannot kill one task, and outlive a parent that is killed.
"""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from crawler.processes import child
from crawler.processes.fork_server import ForkServer
from lacewing.problems import Code, Problem
from lacewing.reading.source import Observer

Result = TypeVar("Result")

MAX_CHILDREN = max(2, min(os.cpu_count() or 1, 4))
# An idle child is stopped after this long, which returns its memory.
IDLE_SECONDS = 60


class ChildDied(Problem):
    pass


class OutOfTime(Problem):
    pass


@dataclass(eq=False)
class _Child:
    connection: socket.socket
    kill: Callable[[], None]
    retirement: asyncio.TimerHandle | None = None

    @property
    def has_died(self) -> bool:
        """An idle child sends nothing, so all that there can be to read is the end."""
        try:
            return not self.connection.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return False

    async def run(
        self, task: Callable[..., Any], seconds: float, observe: Observer | None
    ) -> tuple[int, Any]:
        request = child.frame((task, seconds, observe is not None))
        try:
            await asyncio.get_running_loop().sock_sendall(self.connection, request)
            while (message := await self._message())[0] == child.EVENT:
                cast(Observer, observe)(*message[1])
        except (ConnectionError, EOFError):
            detail = "Reading it crashed the reader, or used up its memory."
            raise ChildDied(Code.TOO_COMPLEX, detail) from None
        return message

    async def _message(self) -> tuple[int, Any]:
        (length,) = child.LENGTH.unpack(await self._receive(child.LENGTH.size))
        return cast(tuple[int, Any], pickle.loads(await self._receive(length)))

    async def _receive(self, length: int) -> bytearray:
        loop, data = asyncio.get_running_loop(), bytearray(length)
        unfilled = memoryview(data)
        while unfilled:
            if not (count := await loop.sock_recv_into(self.connection, unfilled)):
                raise EOFError
            unfilled = unfilled[count:]
        return data


class ProcessPool:
    def __init__(self, size: int = MAX_CHILDREN, idle_seconds: float = IDLE_SECONDS) -> None:
        self.size = size
        self._idle_seconds = idle_seconds
        self._places = asyncio.Semaphore(size)
        self._children: set[_Child] = set()
        self._idle: list[_Child] = []
        self._dying: set[asyncio.Future[Any]] = set()

    async def run(
        self,
        task: Callable[..., Result],
        seconds: float,
        observe: Observer | None = None,
        *,
        is_patient: bool = False,
    ) -> Result:
        """What a picklable `task` returns or raises. It gets `observe=` if that is given.

        `seconds` includes the wait for a child, unless the caller `is_patient`.
        """
        try:
            whole = asyncio.timeout(None if is_patient else seconds)
            async with whole, self._places, asyncio.timeout(seconds):
                kind, outcome = await self._run_in_child(task, seconds, observe)
        except TimeoutError:
            raise OutOfTime(
                Code.TOO_COMPLEX,
                "Reading it did not finish within the time limit.",
                hint="Raise `timeout`.",
                retryable=True,
            ) from None
        if kind == child.RAISED:
            raise outcome
        return cast(Result, outcome)

    async def close(self) -> None:
        for process in list(self._children):
            self._kill(process)
        await asyncio.gather(*self._dying)

    async def _run_in_child(
        self, task: Callable[..., Any], seconds: float, observe: Observer | None
    ) -> tuple[int, Any]:
        process = self._take_child()
        try:
            reply = await process.run(task, seconds, observe)
        except BaseException:
            self._kill(process)
            raise
        self._idle.append(process)
        loop = asyncio.get_running_loop()
        process.retirement = loop.call_later(self._idle_seconds, self._kill, process)
        return reply

    def _take_child(self) -> _Child:
        while self._idle and self._idle[-1].has_died:
            self._kill(self._idle[-1])
        process = self._idle.pop() if self._idle else self._start_child()
        if process.retirement:
            process.retirement.cancel()
        return process

    def _start_child(self) -> _Child:
        ours, theirs = socket.socketpair()
        with theirs:
            process = _Child(ours, _fork(theirs) or self._spawn(theirs))
        ours.setblocking(False)
        self._children.add(process)
        return process

    def _spawn(self, connection: socket.socket) -> Callable[[], None]:
        # -P: a `crawler.py` in the working directory must not stand in for our package.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", child.__name__, str(os.getpid())],
            stdin=connection.fileno(),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

        def kill() -> None:
            process.kill()
            # A process that holds a gigabyte takes a while to go.
            dying = asyncio.get_running_loop().run_in_executor(None, process.wait)
            self._dying.add(dying)
            dying.add_done_callback(self._dying.discard)

        return kill

    def _kill(self, process: _Child) -> None:
        if process in self._children:
            self._children.remove(process)
            with suppress(ValueError):
                self._idle.remove(process)
            process.kill()
            process.connection.close()


def _fork(connection: socket.socket) -> Callable[[], None] | None:
    """None where there is no fork server, or no longer."""
    with suppress(ConnectionError):
        return ForkServer.current.start_child(connection) if ForkServer.current else None
    return None
