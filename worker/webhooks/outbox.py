"""What can be read of an outbox. queue.lua lists its keys."""

from dataclasses import dataclass, field
from typing import Any

import orjson

from lacewing.job import Channel
from worker.backend import Backend

ATTEMPTS_KEPT = 1000


@dataclass(frozen=True)
class Webhook:
    """An outbox's item, made ready to send."""

    url: str
    secret: str | None
    # Has `event_id` and `event`.
    body: dict[str, Any]
    headers: dict[str, str] = field(default_factory=dict)
    # A chat service's own JSON, which is sent in place of `body`.
    payload: dict[str, Any] | None = None
    channel: Channel = "webhook"


def attempts(backend: Backend, owner: str) -> list[dict[str, Any]]:
    """The latest attempts, newest first."""
    logged = backend.redis.lrange(f"lw:outbox:{owner}:attempts", 0, -1)
    defaults = {"status": None, "error": None, "channel": "webhook"}
    return [defaults | orjson.loads(attempt) for attempt in logged]
