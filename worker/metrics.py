"""Counts over all processes. commit.lua adds those of jobs.

lw:metrics  hash: a series (its name and label values, joined by tabs) -> its count
lw:metrics:browser:WORKER  JSON: what that worker's browser is doing
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, Literal

import orjson
from redis import Redis
from redis.asyncio import Redis as AsyncRedis

from worker.leases import LEASE_SECONDS
from worker.queues import SCRAPES, open_queue
from worker.scripts import Script

Source = Literal["request", "job", "monitor"]
# Label values -> count.
Samples = dict[tuple[str, ...], float]

_KEY = "lw:metrics"
_BACKLOG = Script("jobs/lua/backlog.lua")
BUCKETS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, float("inf"))


def page(source: Source, strategy: str) -> str:
    return f"pages\t{source}\t{strategy}"


def error(source: Source, code: str) -> str:
    return f"errors\t{source}\t{code}"


def request(route: str, status: int, seconds: float) -> dict[str, float]:
    return {
        f"requests\t{route}\t{status}": 1,
        f"bucket\t{route}\t{bisect_left(BUCKETS, seconds)}": 1,
        f"seconds\t{route}": seconds,
    }


def add(client: Redis, counts: Mapping[str, float]) -> None:
    for series, count in counts.items():
        client.hincrbyfloat(_KEY, series, count)


async def add_one(client: AsyncRedis, series: str) -> None:
    await client.hincrby(_KEY, series)


def counted(client: Redis) -> dict[str, Samples]:
    """Each name's counts. A `bucket`'s second label is its place in `BUCKETS`."""
    stored: Any = client.hgetall(_KEY)
    counts: dict[str, Samples] = defaultdict(dict)
    for series, count in sorted(stored.items()):
        name, *labels = series.decode().split("\t")
        counts[name][tuple(labels)] = float(count)
    return counts


def report_browser(client: Redis, worker_id: str, figures: dict[str, int]) -> None:
    client.set(f"{_KEY}:browser:{worker_id}", orjson.dumps(figures), ex=int(LEASE_SECONDS))


def browsers(client: Redis, worker_ids: list[str]) -> Counter[str]:
    """The sums of what these workers last reported."""
    reports: Any = client.mget([f"{_KEY}:browser:{worker_id}" for worker_id in worker_ids])
    return sum((Counter(orjson.loads(report)) for report in reports if report), Counter())


def backlog(client: Redis) -> dict[str, int]:
    """The open `jobs`, the `pages` that they may still fetch, and the queued `requests`."""
    return {**_BACKLOG(client), "requests": open_queue(SCRAPES, client).count}
