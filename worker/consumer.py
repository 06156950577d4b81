"""An RQ worker whose jobs are coroutines on one event loop, so that a slow site holds no thread."""

import asyncio
import logging
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from redis import Redis, RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.exceptions import DequeueTimeout, NoSuchJobError
from rq.executions import Execution
from rq.intermediate_queue import IntermediateQueue
from rq.job import Job

from lacewing.problems import Problem
from worker.queues import JobSerializer, find_function

FAILURES_KEPT = 100
_REPORT_SECONDS = 0.25
_HEARTBEAT_SECONDS = 4
# After this long in silence, RQ forgets a worker and fails its jobs.
_DEAD_SECONDS = 12
_TAKE_SECONDS = 2
_STOP_GRACE_SECONDS = 3

logger = logging.getLogger(__name__)


@dataclass
class _Taken:
    """A job that this worker has begun, until RQ has been told of its end."""

    job: Job
    queue: Queue
    # Its result says why the job failed, if it did.
    task: asyncio.Task[str | None]
    execution: Execution | None = None


class Consumer(SimpleWorker):
    """A thread for each queue takes jobs and starts them on the loop. Another reports to RQ.

    Reports go out a few times a second, so a job does not wait for them, and one that has
    succeeded by then is only counted.
    """

    def __init__(self, name: str, connection: Redis, jobs_at_once: dict[str, int]) -> None:
        super().__init__(
            list(jobs_at_once),
            name,
            connection=connection,
            serializer=JobSerializer,
            worker_ttl=_DEAD_SECONDS,
        )
        self.log.setLevel(logging.CRITICAL)
        self._room = {queue: threading.Semaphore(most) for queue, most in jobs_at_once.items()}
        self._loop = asyncio.get_running_loop()
        self._taken: dict[str, _Taken] = {}
        self._taking = threading.Lock()
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._reporter = threading.Thread(target=self._keep_reporting, name="rq", daemon=True)

    def start(self, runtime: object) -> None:
        """`runtime` is each job's first argument."""
        self._runtime = runtime
        self._reporter.start()
        for queue in self.queues:
            threading.Thread(target=self._consume, args=[queue], daemon=True).start()

    async def stop(self) -> None:
        """Take no more jobs. Give those under way a moment, and then cancel them."""
        with self._taking:
            self._stopping.set()
        await asyncio.sleep(0)  # A job that was just handed over begins.
        if tasks := [taken.task for taken in self._taken.copy().values()]:
            await asyncio.wait(tasks, timeout=_STOP_GRACE_SECONDS)
        if unfinished := [task for task in tasks if task.cancel()]:
            await asyncio.wait(unfinished, timeout=1)
        self._stopped.set()
        await asyncio.to_thread(self._reporter.join, 1)

    def get_heartbeat_ttl(self, job: Job, working_time: float = 0.0) -> int:
        return _DEAD_SECONDS

    def _consume(self, queue: Queue) -> None:
        room = self._room[queue.name]
        while room.acquire() and not self._stopping.is_set():
            try:
                self._take(queue)
            except DequeueTimeout:
                room.release()
            except Exception as error:
                level = logging.DEBUG if isinstance(error, RedisError) else logging.ERROR
                logger.log(level, "No job could be taken from %s: %s", queue.name, error)
                room.release()
                time.sleep(0.2)

    def _take(self, queue: Queue) -> None:
        found = Queue.dequeue_any([queue], _TAKE_SECONDS, self.connection, None, JobSerializer)
        assert found
        with self._taking:
            if not self._stopping.is_set():
                self._loop.call_soon_threadsafe(self._begin, *found)
                return
        queue.intermediate_queue.remove(found[0].id)
        queue.enqueue_job(found[0], at_front=True)

    def _begin(self, job: Job, queue: Queue) -> None:
        task = self._loop.create_task(self._perform(job))
        task.add_done_callback(lambda _: self._room[queue.name].release())
        self._taken[job.id] = _Taken(job, queue, task)

    async def _perform(self, job: Job) -> str | None:
        """Says nothing of an error's message, which may quote a URL or a page."""
        try:
            await find_function(job.func_name or "")(self._runtime, *job.args)
        except Problem as problem:
            return problem.code.wire_name
        except RedisError as error:
            logger.warning("%s lost Redis: %s", job.description, error)
            return type(error).__name__
        except Exception as error:
            logger.exception("%s failed", job.description)
            return "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])
        return None

    def _keep_reporting(self) -> None:
        next_heartbeat = 0.0
        while not self._stopped.is_set():
            try:
                if time.monotonic() >= next_heartbeat:
                    self._beat()
                    self._tidy()
                    next_heartbeat = time.monotonic() + _HEARTBEAT_SECONDS
                self._report()
            except RedisError:
                next_heartbeat = 0.0
            except Exception:
                logger.exception("The report to RQ failed")
            self._stopped.wait(_REPORT_SECONDS)
        with suppress(RedisError):
            self._report()
            self.register_death()  # type: ignore[no-untyped-call]

    def _report(self) -> None:
        """Tell RQ which jobs have started, and how those that are over have ended."""
        if not (all_taken := self._taken.copy()):
            return
        with self.connection.pipeline() as pipeline:
            for job_id, taken in all_taken.items():
                if taken.task.done():
                    self._mark_ended(taken, pipeline)
                    del self._taken[job_id]
                else:
                    self._mark_started(taken)
            self._mark_alive(pipeline)
            pipeline.execute()

    def _mark_started(self, taken: _Taken) -> None:
        if not taken.execution:
            taken.execution = self.prepare_execution(taken.job)
            self.prepare_job_execution(taken.job, remove_from_intermediate_queue=True)

    def _mark_ended(self, taken: _Taken, pipeline: Pipeline) -> None:
        job, task = taken.job, taken.task
        if failure := "The worker was stopped." if task.cancelled() else task.result():
            self._mark_started(taken)
            job.ended_at = datetime.now(UTC)
            self.handle_job_failure(job, taken.queue, None, failure, taken.execution)
        else:
            IntermediateQueue(taken.queue.key, pipeline).remove(job.id)
            self.cleanup_execution(job, pipeline, taken.execution)
            self.increment_successful_job_count(pipeline)
            job.cleanup(ttl=1, pipeline=pipeline)

    def _mark_alive(self, pipeline: Pipeline) -> None:
        self.set_state("busy" if self._taken else "idle", pipeline)
        self.heartbeat(_DEAD_SECONDS, pipeline)

    def _beat(self) -> None:
        # The record may have expired while Redis was away, and a report then made a part of it.
        if not self.connection.hexists(self.key, "birth"):
            self.connection.delete(self.key)
            self.register_birth()  # type: ignore[no-untyped-call]
        with self.connection.pipeline() as pipeline:
            self._mark_alive(pipeline)
            for taken in self._taken.copy().values():
                if execution := taken.execution:
                    execution.heartbeat(taken.job.started_job_registry, _DEAD_SECONDS, pipeline)
            pipeline.execute()

    def _tidy(self) -> None:
        """Fail the jobs of dead workers, and drop the oldest failures."""
        for queue in self.queues:
            queue.started_job_registry.cleanup()
            for job_id in queue.failed_job_registry.get_job_ids(0, -FAILURES_KEPT - 1):
                with suppress(NoSuchJobError):
                    queue.failed_job_registry.remove(job_id, delete_job=True)
        if self.should_run_maintenance_tasks:
            self.run_maintenance_tasks()  # type: ignore[no-untyped-call]
