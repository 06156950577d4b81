"""The RQ queues. Whoever watches them can read a job, so its arguments are only ids."""

from functools import cache
from typing import Any

import orjson
from redis import Redis
from rq import Queue
from rq.utils import import_attribute

# Calls that a request waits for, the tasks of crawls and batches, and the checks of monitors.
SCRAPES, CRAWLS, CHECKS = "scrapes", "crawls", "checks"
# A job is `await function(runtime, *arguments)`. It keeps its own time, so RQ sets it no limit.
JOB_OPTIONS: dict[str, Any] = {"timeout": -1, "failure_ttl": 86_400}
# By then the lease of a job that is still queued has expired.
_LEASED_JOB_SECONDS = 60

find_function = cache(import_attribute)


class JobSerializer:
    """JSON, framed as a pickle that calls `json.loads`. Lacewing itself never unpickles.

    rq-dashboard's page of workers can read a job only as a pickle, even with `--json`.
    """

    _HEAD, _TAIL = b"cjson\nloads\n(V", b"\ntR."

    @classmethod
    def dumps(cls, value: Any, /) -> bytes:
        return cls._HEAD + orjson.dumps(value) + cls._TAIL

    @classmethod
    def loads(cls, data: bytes, /) -> Any:
        return orjson.loads(data.removeprefix(cls._HEAD).removesuffix(cls._TAIL))


def open_queue(name: str, client: Redis) -> Queue:
    return Queue(name, client, serializer=JobSerializer)


def enqueue_leased(client: Redis, name: str, function: str, subjects: dict[str, str]) -> None:
    """A job for each lease and its subject. Queued in one step, they spread over the workers."""
    queue = open_queue(name, client)
    with client.pipeline() as pipeline:
        for lease, subject in subjects.items():
            queue.enqueue_call(
                function,
                (subject, lease),
                description=f"{function.rpartition('.')[2]} {subject}",
                ttl=_LEASED_JOB_SECONDS,
                pipeline=pipeline,
                **JOB_OPTIONS,
            )
        pipeline.execute()
