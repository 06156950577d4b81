"""A flight is an errand on its way: what was asked, which worker has it, and who listens.

Callers who name the same topic while it lasts share it. The request waits here, not in the RQ
job, and is deleted when a worker takes it. Replies are published, so pages do not pile up in
Redis or in its log on disk.
"""

import time
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Literal, Self

import orjson
import redis
import redis.asyncio
from rq.job import Job

from worker.queues import WAITING_QUEUE, JobQueue
from worker.scripts import Script

# A flight outlives its deadline by this much, so that the worker's own account of a time-out,
# which names the cause, still reaches the caller.
GRACE_SECONDS = 3.0
# Redis drops a subscriber that falls 32 MB behind, so a longer message waits under a key.
_MAX_PUBLISHED_BYTES = 100_000

_PERFORM = "worker.scrapes.performing.perform"
_JOIN = Script("scrapes/lua/join.lua")
_TAKE = Script("scrapes/lua/take.lua")
_SEND = Script("scrapes/lua/send.lua")
_STATE = Script("scrapes/lua/state.lua")

State = Literal["queued", "unclaimed", "running", "orphaned", "no_worker", "ended"]


@dataclass(frozen=True)
class Message:
    """`body` is JSON: an event's fields, the answer, or a problem. `lost` asks for a new try."""

    topic: str
    flight_id: str
    kind: Literal["event", "answer", "problem", "lost"]
    body: bytes
    trace: dict[str, Any] | None = None

    def encode(self) -> bytes:
        return orjson.dumps([self.topic, self.flight_id, self.kind, self.trace]) + b"\n" + self.body

    @classmethod
    def receive(cls, client: redis.Redis, published: bytes) -> Self | None:
        """What was published is the message itself, or the key that it waits under."""
        encoded: Any = published if published.startswith(b"[") else client.getdel(published)
        if encoded is None:
            return None
        header, _, body = encoded.partition(b"\n")
        topic, flight_id, kind, trace = orjson.loads(header)
        return cls(topic, flight_id, kind, body, trace)


def join(queue: JobQueue, topic: str, inbox: str, request: Any, seconds: float) -> tuple[str, bool]:
    """The id of the topic's flight, and whether this call began it and queued its job."""
    new_id, lifetime = token_hex(12), seconds + GRACE_SECONDS
    flight_id = _JOIN(
        queue.connection,
        topic=topic,
        id=new_id,
        inbox=inbox,
        request=orjson.dumps(request).decode(),
        lifetime_ms=int(lifetime * 1000),
        job=queue.draft(_PERFORM, topic, new_id, seconds=lifetime),
    )
    return flight_id, flight_id == new_id


def state(queue: JobQueue, topic: str, flight_id: str) -> State:
    found: State = _STATE(queue.connection, topic=topic, id=flight_id, queue=queue.key)
    return found


class FlightQueue(JobQueue):
    """A worker's end of the waiting queue. One call to Redis takes a job and its flight."""

    def __init__(self, connection: redis.Redis, worker_id: str) -> None:
        super().__init__(WAITING_QUEUE, connection)
        self._worker_id = worker_id

    def load(self, job: Job) -> bool:
        """Adds the request and its deadline to the job's arguments."""
        taken = _TAKE(self.connection, job=job.key, worker=self._worker_id)
        if not taken:
            return False
        job.restore({"data": taken["data"].encode(), "timeout": taken["timeout"]})
        deadline = time.monotonic() + taken["left_ms"] / 1000 - GRACE_SECONDS
        job.args = (*job.args, orjson.loads(taken["request"]), deadline)
        return True


def send(client: redis.Redis, message: Message) -> None:
    """Tell all who listen. Anything but an event ends the flight."""
    _SEND(client, **_sending(message))


async def send_async(client: redis.asyncio.Redis, message: Message) -> None:
    await _SEND.run_async(client, **_sending(message))


def _sending(message: Message) -> dict[str, Any]:
    return {
        "topic": message.topic,
        "id": message.flight_id,
        "message": message.encode().decode(),
        "last": message.kind != "event",
        "parcel": len(message.body) > _MAX_PUBLISHED_BYTES and token_hex(8),
    }
