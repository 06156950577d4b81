"""Leases: a worker's right to work on a job, a monitor or an outbox. See lua/leases.lua."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from secrets import token_hex
from typing import Any

from redis import Redis

from worker.scripts import Script

HEARTBEAT_SECONDS = 1.0
# A worker, and each lease that it renews, counts as dead after this long in silence.
LEASE_SECONDS = 8.0

_HEARTBEAT = Script("lua/leases.lua", "heartbeat")


def terms() -> dict[str, Any]:
    """The input that a script needs in order to grant leases."""
    return {"lease_prefix": token_hex(10), "lease_seconds": LEASE_SECONDS}


class Leases:
    """The leases that one worker holds. The script that ends a piece of work releases its lease."""

    def __init__(self) -> None:
        self._held: dict[str, Callable[[], object]] = {}

    @contextmanager
    def hold(self, lease: str) -> Iterator[asyncio.Event]:
        """Have the heartbeat renew it. The event is set when its work should come to an end."""
        retiring = asyncio.Event()
        self._held[lease] = partial(asyncio.get_running_loop().call_soon_threadsafe, retiring.set)
        try:
            yield retiring
        finally:
            self._held.pop(lease, None)

    def heartbeat(self, client: Redis) -> None:
        """Renew ours, and expire those of dead workers. Safe from any thread."""
        held = self._held.copy()
        for lease in _HEARTBEAT(client, held=list(held), lease_seconds=LEASE_SECONDS):
            held[lease]()

    def retire_all(self) -> None:
        for retire in self._held.values():
            retire()
