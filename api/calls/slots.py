"""Whoever waits or streams holds a thread of the API process, so they may take only a part.

The rest stay free to refuse. With none free, requests would queue unseen until they time out.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from lacewing.problems import Code, Problem


class Slots:
    """At most `share` for one account, and `total` for all. Any more are refused at once."""

    def __init__(self, share: int, total: int, what: str, hint: str) -> None:
        self._share, self._total = max(1, share), max(1, total)
        self._what, self._hint = what, hint
        self._open: Counter[str] = Counter()
        self._lock = threading.Lock()

    def take(self, account: str) -> None:
        with self._lock:
            is_own_doing = self._open[account] >= self._share
            if is_own_doing or self._open.total() >= self._total:
                whose = "This account" if is_own_doing else "The server"
                raise Problem(
                    Code.QUEUE_FULL,
                    f"{whose} has as many {self._what} as are allowed.",
                    hint=self._hint,
                    retry_after=5,
                )
            self._open[account] += 1

    def release(self, account: str) -> None:
        with self._lock:
            self._open -= Counter([account])

    @contextmanager
    def hold(self, account: str) -> Iterator[None]:
        self.take(account)
        try:
            yield
        finally:
            self.release(account)


def most_streams(threads: int) -> int:
    """The server is given this many threads on top of `threads`, which waiting callers can fill."""
    return threads * 3 // 8


def stream_slots(threads: int) -> Slots:
    hint = "Close the streams that you no longer read, or poll instead."
    return Slots(threads // 4, most_streams(threads), "open streams and downloads", hint)


def waiting_slots(threads: int) -> Slots:
    hint = "Wait for Retry-After seconds. For many URLs, use a batch, which queues them."
    # By default that leaves an account room for 200 calls at once.
    return Slots(threads * 4 // 5, threads * 7 // 8, "requests waiting for their answers", hint)
