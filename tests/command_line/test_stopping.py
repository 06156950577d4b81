"""A worker closes its spiders only when no job can use them any more."""

import asyncio
from types import SimpleNamespace

from worker.process import _Worker


def test_a_job_that_arrives_during_a_stop_is_finished_or_never_begun():
    worker, finished, tasks = _Worker(None), [], []

    def relay(name):
        job = SimpleNamespace(func=work, args=(name,), timeout=60)
        tasks.append(asyncio.create_task(worker._perform(job)))

    async def work(_, name):
        if name == "running":
            relay("late")
        await asyncio.sleep(0.05 if name == "late" else 0)
        finished.append(name)

    async def stop():
        relay("running")
        await asyncio.sleep(0)
        await worker._finish_jobs()
        assert finished == ["running", "late"]
        relay("too late")
        await asyncio.wait(tasks)

    asyncio.run(stop())
    assert finished == ["running", "late"]
