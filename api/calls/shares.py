"""Shares of an API process's threads, so that one slow host or one account cannot hold them all."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from lacewing.problems import Code, Problem

_LOOK_SECONDS = 0.25


@dataclass
class _Holders:
    """The requests that hold a place under one name, and those in line for one."""

    # When each present holder was admitted, oldest first.
    holders: dict[threading.Event, float] = field(default_factory=dict)
    waiting: deque[threading.Event] = field(default_factory=deque)

    def is_slow(self, seconds: float) -> bool:
        began = list(self.holders.values())
        return time.monotonic() - began[len(began) // 2] > seconds


class Shares:
    """At most `share` at once for a name. More wait in line while it moves, or else are refused."""

    def __init__(self, share: int, code: Code, slow_after: float) -> None:
        self._share = share
        self._code = code
        # A line counts as slow once half of the admitted requests have run for this long.
        self._slow_after = slow_after
        self._lines: dict[str, _Holders] = {}
        self._lock = threading.Lock()

    @contextmanager
    def take(self, name: str, deadline: float) -> Iterator[None]:
        ticket = threading.Event()
        with self._lock:
            line = self._lines.setdefault(name, _Holders())
            line.waiting.append(ticket)
            self._admit(name, line)
        try:
            while not self._is_admitted(name, line, ticket, deadline):
                ticket.wait(_LOOK_SECONDS)
            yield
        finally:
            with self._lock:
                if line.holders.pop(ticket, None) is not None:
                    self._admit(name, line)

    def _admit(self, name: str, line: _Holders) -> None:
        if line.waiting and len(line.holders) < self._share:
            ticket = line.waiting.popleft()
            line.holders[ticket] = time.monotonic()
            ticket.set()
        if not line.holders:
            del self._lines[name]

    def _is_admitted(
        self, name: str, line: _Holders, ticket: threading.Event, deadline: float
    ) -> bool:
        with self._lock:
            if ticket.is_set():
                return True
            if time.monotonic() < deadline and not line.is_slow(self._slow_after):
                return False
            line.waiting.remove(ticket)
        raise Problem(
            self._code,
            f"{self._share} requests for {name} are already waiting for their answers.",
            hint="Wait for Retry-After seconds. For many URLs, use a batch, which queues them.",
            retry_after=self._slow_after,
        )
