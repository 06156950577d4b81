"""The RQ queues. Whoever watches them can read a job, so its arguments are only ids."""

from functools import cache
from typing import Any

from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer
from rq.utils import import_attribute

# Calls that a request waits for, the tasks of crawls and batches, and the checks of monitors.
SCRAPES, CRAWLS, CHECKS = "scrapes", "crawls", "checks"
# A job is `await function(runtime, *arguments)`. It keeps its own time, so RQ sets it no limit.
JOB_OPTIONS: dict[str, Any] = {"timeout": -1, "failure_ttl": 86_400}
# By then the lease of a job that is still queued has expired.
_LEASED_JOB_SECONDS = 60

find_function = cache(import_attribute)


def open_queue(name: str, client: Redis) -> Queue:
    return Queue(name, client, serializer=JSONSerializer)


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
