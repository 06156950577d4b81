"""What RQ's own tools show of a server."""

import asyncio
import re
import subprocess
import sys
import threading
import zlib
from contextlib import suppress

from rq import Worker

from tests.harness import jobs
from tests.harness.site import Reply, article
from tests.harness.waiting import wait_until
from worker.consumer import FAILURES_KEPT, Consumer
from worker.queues import CRAWLS, JOB_OPTIONS, SCRAPES, open_queue

SECRET = "s3cret"


def rq_info(stack):
    url = stack.shared_env["LACEWING_REDIS_URL"]
    return subprocess.check_output(
        [sys.executable, "-m", "rq.cli", "info", "--url", url], text=True
    )


def shows(stack, *patterns):
    return all(re.search(pattern, info) for info in [rq_info(stack)] for pattern in patterns)


def all_of_rq(redis):
    """Each key of RQ's with what it holds, and the jobs and failures as its tools decode them."""
    parts = []
    for key in redis.scan_iter("rq:*"):
        for value in redis.hvals(key) if redis.type(key) == b"hash" else ():
            with suppress(zlib.error):
                value = zlib.decompress(value)
            parts.append(value)
    for name in (SCRAPES, CRAWLS):
        queue = open_queue(name, redis)
        failed = map(queue.fetch_job, queue.failed_job_registry.get_job_ids())
        parts += [job.latest_result().exc_string for job in failed]
    return repr(parts)


def test_rq_info_shows_work_and_failures_but_no_secret(make_stack, site):
    stack, hold = make_stack(), threading.Event()
    site["*"] = lambda hit: hold.wait(60) and article("Held")
    site["/robots.txt"] = site["/gone"] = Reply(SECRET, status=404)
    private = {"custom_headers": {"X-Token": SECRET}, "timeout": 55}

    def scrape(path):
        url = site.url(f"{path}?key={SECRET}").replace("//", f"//ann:{SECRET}@")
        return stack.client.post("/v1/scrape", json={"url": url, **private})

    job_id = jobs.start(stack, url=site.url(), **private)
    (slow := threading.Thread(target=scrape, args=["/slow"])).start()
    try:
        assert scrape("/gone").is_error
        busy = (r"crawls .* 1 executing", r"scrapes .* 1 executing.* 1 failed", r": busy ")
        wait_until(lambda: shows(stack, *busy, "1 workers"), timeout=40)
        (worker,) = Worker.all(stack.redis())
        running = {execution.job.description for execution in worker.get_current_executions()}
        assert f"crawl {job_id}" in running
        # As rq-dashboard reads it, with RQ's default serializer.
        assert worker.get_current_job().get_call_string().startswith("worker.")
        assert "ERR::" in (seen := all_of_rq(stack.redis()))
        assert SECRET not in seen
    finally:
        hold.set()
        slow.join()
    jobs.finished(stack, job_id)
    wait_until(lambda: shows(stack, r"crawls .* 0 executing", r"scrapes .* 0 executing", ": idle "))


def test_a_killed_workers_job_is_shown_as_failed_and_the_worker_goes(make_stack, site):
    stack, hold = make_stack(), threading.Event()
    site["/"] = lambda hit: hold.wait(60) and article("Held")
    job_id = jobs.start(stack, "batch", urls=[site.url()])
    wait_until(lambda: site.paths() and shows(stack, r"crawls .* 1 executing"))
    stack.kill("worker-1")
    hold.set()
    assert jobs.finished(stack, job_id)["status"] == "completed"
    wait_until(lambda: shows(stack, r"crawls .* 0 executing.* 1 failed", "1 workers"), timeout=60)


async def fail(_):
    raise ValueError(SECRET)


async def meet(barrier):
    await barrier.wait()


def consume(redis, runtime, until, jobs_at_once=8):
    async def consuming():
        consumer = Consumer("worker", redis, {SCRAPES: jobs_at_once})
        consumer.start(runtime)
        try:
            await asyncio.to_thread(wait_until, lambda: until(consumer), timeout=60)
        finally:
            await consumer.stop()

    asyncio.run(consuming())


def test_failures_are_few_and_expire_and_keep_their_messages_to_themselves(redis):
    queue, count = open_queue(SCRAPES, redis), FAILURES_KEPT + 5
    for _ in range(count):
        queue.enqueue_call(fail, **JOB_OPTIONS)

    def is_trimmed(consumer):
        has_failed = redis.hget(consumer.key, "failed_job_count") == b"%d" % count
        return has_failed and len(redis.keys("rq:job:*")) == FAILURES_KEPT

    consume(redis, None, is_trimmed)
    assert all(redis.ttl(key) > 0 for key in redis.keys("rq:job:*") + redis.keys("rq:results:*"))
    assert "ValueError" in (seen := all_of_rq(redis))
    assert SECRET not in seen


def test_hundreds_of_jobs_run_at_once_and_leave_nothing(redis):
    queue = open_queue(SCRAPES, redis)
    for _ in range(512):
        queue.enqueue_call(meet, **JOB_OPTIONS)
    consume(redis, asyncio.Barrier(512), lambda _: not redis.keys("rq:job:*"), jobs_at_once=512)
    assert redis.hget("rq:worker:worker", "successful_job_count") == b"512"
    assert {key for key in redis.scan_iter() if redis.ttl(key) == -1} == {b"rq:queues"}
