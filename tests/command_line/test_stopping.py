"""A worker closes its spiders only when no job can use them any more."""

import asyncio
from types import SimpleNamespace

from tests.harness.waiting import wait_until
from worker.consumer import Consumer
from worker.queues import open_queue


async def work(runtime, name):
    runtime.begun.append(name)
    await runtime.may_end.wait()
    runtime.ended.append(name)


def test_a_stop_finishes_the_jobs_under_way_and_leaves_later_ones_queued(redis):
    queue = open_queue("work", redis)
    runtime = SimpleNamespace(begun=[], ended=[], may_end=asyncio.Event())

    async def stop_during_a_job():
        consumer = Consumer("worker", redis, {"work": 8})
        consumer.start(runtime)
        queue.enqueue(work, "running")
        await asyncio.to_thread(wait_until, lambda: runtime.begun)
        stopping = asyncio.create_task(consumer.stop())
        await asyncio.sleep(0)
        queue.enqueue(work, "late")
        runtime.may_end.set()
        await stopping

    asyncio.run(stop_during_a_job())
    assert runtime.begun == runtime.ended == ["running"]
    wait_until(lambda: [tuple(job.args) for job in queue.jobs] == [("late",)])
