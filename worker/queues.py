"""RQ, set up for jobs that are coroutines on the worker's one event loop."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Coroutine
from functools import partial
from secrets import token_hex
from typing import Any

import orjson
import redis
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.utils import missing_keys
from rq.worker_registration import REDIS_WORKER_KEYS, WORKERS_BY_QUEUE_KEY, get_keys

from worker.scripts import Script

WAITING_QUEUE, CRAWLS, CHECKS = "waiting", "crawls", "checks"
_TAKE_SECONDS = 2
_ENQUEUE = Script("lua/enqueue.lua")

logger = logging.getLogger(__name__)


def enqueue_leased(
    client: redis.Redis, queue: str, function: str, subjects_by_lease: dict[str, str]
) -> None:
    for lease, subject in subjects_by_lease.items():
        JobQueue(queue, client).submit(function, subject, lease, seconds=60)


class JobQueue(Queue):
    """Replies and leases are Lacewing's own, so RQ keeps a job only until it is taken."""

    def __init__(self, name: str, connection: redis.Redis) -> None:
        super().__init__(name, connection, serializer=JSONSerializer)

    def submit(self, function: str, *arguments: Any, seconds: float) -> None:
        """Queue `await function(runtime, *arguments)`, named by its dotted path.

        It is dropped if no worker takes it within `seconds`, and cancelled if it runs that long.
        """
        _ENQUEUE(self.connection, job=self.draft(function, *arguments, seconds=seconds))

    def draft(self, function: str, *arguments: Any, seconds: float) -> dict[str, Any]:
        """The job that `submit` would queue, for a script to hand to lua/rq.lua's `enqueue`."""
        job_id = token_hex(12)
        return {
            "id": job_id,
            "key": Job.key_for(job_id),
            "queue": self.key,
            "origin": self.name,
            "timeout": int(seconds) + 1,
            "data": orjson.dumps([function, None, arguments, {}]).decode(),
        }

    def take(self, seconds: int) -> Job | None:
        """The next job, if one comes within `seconds` and has not expired."""
        popped: Any = self.connection.blpop([self.key], seconds)
        if not popped:
            return None
        job = Job(popped[1].decode(), self.connection, self.serializer)
        return job if self.load(job) else None

    def load(self, job: Job) -> bool:
        """Fill the job from its record and delete that. False if there is none."""
        with self.connection.pipeline(transaction=False) as pipeline:
            pipeline.hgetall(job.key)
            pipeline.delete(job.key)
            record, _ = pipeline.execute()
        if record:
            job.restore(record)
        return bool(record)


class RelayWorker(SimpleWorker):
    """Takes jobs from one queue, in a thread, and starts each on the event loop.

    A job that waits for a slow site then holds no thread.
    """

    _HEARTBEAT_SECONDS = 30

    def __init__(
        self,
        queue: JobQueue,
        loop: asyncio.AbstractEventLoop,
        perform: Callable[[Job], Coroutine[Any, Any, None]],
        capacity: threading.Semaphore,
    ) -> None:
        super().__init__([queue], serializer=JSONSerializer, worker_ttl=20)
        self._queue = queue
        self._loop = loop
        self._perform = perform
        self._capacity = capacity
        self._last_beat = 0.0

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[Job, Queue] | None:
        """None makes RQ end this worker. A lost connection does too, and `Relay` makes another."""
        while not self._stop_requested:
            self.heartbeat()
            try:
                if job := self._queue.take(_TAKE_SECONDS):
                    return job, self._queue
            except redis.RedisError:
                break
        return None

    def execute_job(self, job: Job, queue: Queue) -> None:
        self._loop.call_soon_threadsafe(self._start, job)
        self._capacity.acquire()

    def _start(self, job: Job) -> None:
        running = self._loop.create_task(self._perform(job))
        running.add_done_callback(lambda _: self._capacity.release())

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        if time.monotonic() > self._last_beat + self._HEARTBEAT_SECONDS:
            super().heartbeat(timeout, pipeline)
            self._forget_the_dead()
            self._last_beat = time.monotonic()

    def register_birth(self) -> None:
        super().register_birth()  # type: ignore[no-untyped-call]
        self._forget_the_dead()

    def _forget_the_dead(self) -> None:
        """RQ leaves that to the other workers of a queue, and most queues here have only one."""
        self.connection.expire(WORKERS_BY_QUEUE_KEY % self._queue.name, 3 * self._HEARTBEAT_SECONDS)
        if dead := missing_keys(self.connection, list(get_keys(connection=self.connection))):
            self.connection.srem(REDIS_WORKER_KEYS, *dead)

    def check_for_suspension(self, burst: bool) -> None:
        """Lacewing has no `rq suspend`."""

    def subscribe(self) -> None:
        """Nor does it take RQ's remote commands."""

    def _install_signal_handlers(self) -> None:
        """Signals belong to the main thread."""

    def stop(self) -> None:
        self._stop_requested = True


class Relay(threading.Thread):
    """Keeps a `RelayWorker` on a queue, through any outage of Redis."""

    def __init__(
        self,
        queue: JobQueue,
        perform: Callable[[Job], Coroutine[Any, Any, None]],
        *,
        jobs_at_once: int,
    ) -> None:
        super().__init__(name=f"rq-{queue.name}", daemon=True)
        # The worker takes one job before it asks for room for the next.
        capacity = threading.Semaphore(jobs_at_once - 1)
        loop = asyncio.get_running_loop()
        self._make_worker = partial(RelayWorker, queue, loop, perform, capacity)
        self._worker: RelayWorker | None = None
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._worker = self._make_worker()
                self._worker.work(logging_level="CRITICAL")
            except redis.RedisError as error:
                logger.debug("%s is waiting for Redis: %s", self.name, error)
            self._stopping.wait(0.2)

    def stop(self) -> None:
        self._stopping.set()
        if self._worker:
            self._worker.stop()
