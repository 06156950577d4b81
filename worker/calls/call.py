"""A call, and the messages that answer it.

A call may hold passwords and whole pages, so it waits under a key of its own, not in its RQ job,
and is deleted when a worker takes it. Replies are published, so that pages do not pile up in Redis.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, Literal, Self

import orjson
import redis

from lacewing import prices
from lacewing.reading.source import Observer
from worker.scripts import Script

# A call outlives its deadline by this much, so that the worker's own account of a time-out,
# which names the cause, still reaches the caller.
GRACE_SECONDS = 3.0
# Redis drops a subscriber that falls 32 MB behind, so a longer message waits under a key.
_MAX_PUBLISHED_BYTES = 100_000

SEND = Script("calls/calls.lua", "send")


@dataclass
class Trace:
    """One call as its worker saw it. Its URLs are as given, so they may hold a password."""

    # Seconds by stage, in order.
    stages: dict[str, float] = field(default_factory=dict)
    # Each attempt at each URL: `url`, `seconds`, and `status` or `error`.
    hops: list[dict[str, Any]] = field(default_factory=list)
    credits: int = 0
    # The part of `credits` that an earlier try of the same request paid.
    prepaid: int = 0
    # How its page was had, if it gave one: a page's `strategy`, or "cached".
    strategy: str | None = None


@dataclass(frozen=True, kw_only=True)
class Call:
    """`await function(runtime, call, **arguments)` in a worker, which returns JSON or raises."""

    function: str
    arguments: Mapping[str, Any]
    timeout: float
    # The target whose share of the API's threads this counts against.
    host: str | None = None
    # Calls with one key share one run, and may be run again if their worker dies.
    share_key: str | None = None
    # The least that a success costs, which is held meanwhile. `trace.credits` is what is charged.
    price: int = prices.STATIC_PAGE
    wants_events: bool = False

    # The API fills these in. Rendering takes the `browser` scope and the credits for it.
    account: str = ""
    request_id: str = ""
    may_render: bool = True

    # The worker fills these in: what is left of `timeout`, and what sends an event if wanted.
    seconds: float = 0
    observe: Observer | None = None
    trace: Trace = field(default_factory=Trace)

    @property
    def name(self) -> str:
        return self.function.rpartition(".")[2]

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self.trace.stages[stage] = round(time.monotonic() - started, 4)


@dataclass(frozen=True)
class Message:
    """`body` is JSON: an event's fields, the answer, or a problem. `lost` asks for a new try."""

    topic: str
    call_id: str
    kind: Literal["event", "answer", "problem", "lost"]
    body: bytes
    trace: dict[str, Any] | None = None

    def for_sending(self) -> dict[str, Any]:
        """The input with which `SEND` tells all who listen. Anything but an event ends the call."""
        header = orjson.dumps([self.topic, self.call_id, self.kind, self.trace])
        return {
            "topic": self.topic,
            "id": self.call_id,
            "message": (header + b"\n" + self.body).decode(),
            "last": self.kind != "event",
            "parcel": len(self.body) > _MAX_PUBLISHED_BYTES and token_hex(8),
        }

    @classmethod
    def receive(cls, client: redis.Redis, published: bytes) -> Self | None:
        """What was published is the message itself, or the key that it waits under."""
        encoded: Any = published if published.startswith(b"[") else client.getdel(published)
        if encoded is None:
            return None
        header, _, body = encoded.partition(b"\n")
        topic, call_id, kind, trace = orjson.loads(header)
        return cls(topic, call_id, kind, body, trace)
