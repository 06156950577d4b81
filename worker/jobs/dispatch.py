"""Grant the leases under which workers crawl, each with the RQ job that will hold it."""

from typing import Literal

import orjson
import redis

from lacewing.problems import Problem
from worker import leases, queues
from worker.scripts import Script

PLACES_PER_WORKER = 8
# A lease lasts as long as its job, unless it is this old and another job waits for a place.
LEAST_SECONDS = 10
# A job fails after this many tasks in a row broke off, each waiting a second longer.
_MAX_ABORTS = 12

_DISPATCH = Script("jobs/lua/dispatch.lua", "dispatch")
_START = Script("jobs/lua/dispatch.lua", "start")
_STOP = Script("jobs/lua/dispatch.lua", "stop")

Start = Literal["started", "no_place", "gone"]


def dispatch(client: redis.Redis) -> None:
    """Safe from any process at any time. A lease whose task never starts just expires."""
    granted = _DISPATCH(
        client, places=PLACES_PER_WORKER, least_seconds=LEAST_SECONDS, **leases.terms()
    )
    enqueue(client, {lease["id"]: lease["subject"] for lease in granted})


def enqueue(client: redis.Redis, jobs_by_lease: dict[str, str]) -> None:
    queues.enqueue_leased(client, queues.CRAWLS, "worker.jobs.crawl_task.crawl", jobs_by_lease)


def start(client: redis.Redis, lease: str, worker_id: str) -> Start:
    """A worker has no place for a job if it is full, or already works on that job."""
    answer: Start = _START(client, lease=lease, worker=worker_id, places=PLACES_PER_WORKER)
    return answer


def stop(client: redis.Redis, lease: str, problem: Problem | None = None) -> None:
    """Release the lease, and put back what it still holds. `problem` is what broke its task off."""
    broke_off = {"problem": orjson.dumps(problem.to_dict()).decode()} if problem else {}
    _STOP(client, lease=lease, max_aborts=_MAX_ABORTS, **broke_off)
    dispatch(client)
