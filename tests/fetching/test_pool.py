import asyncio
import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from crawler.processes.batches import ReadingBatches
from crawler.processes.child import MAX_GROWTH_BYTES
from crawler.processes.fork_server import FORKS
from crawler.processes.pool import ProcessPool
from lacewing.problems import Code, Problem
from tests.harness.waiting import wait_until


@pytest.fixture
def run(loop):
    pool = ProcessPool()
    yield lambda task, seconds=60: asyncio.run_coroutine_threadsafe(
        pool.run(task, seconds), loop
    ).result()
    asyncio.run_coroutine_threadsafe(pool.close(), loop).result()


def is_gone(pid):
    try:
        # It shows as a zombie once its first thread has ended, but the last one closes its files.
        process = psutil.Process(pid)
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


def test_a_child_is_reused_and_survives_errors_and_printing(run):
    pid = run(os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        run(partial(int, "x"))
    run(partial(print, "noise", flush=True))
    assert run(os.getpid) == pid != os.getpid()


@pytest.mark.parametrize(
    ("task", "seconds", "cause"),
    [(partial(time.sleep, 600), 0.2, "time limit"), (partial(os._exit, 1), 60, "crashed")],
)
def test_a_stuck_or_dead_child_is_replaced(run, task, seconds, cause):
    pid = run(os.getpid)
    with pytest.raises(Problem, match=cause) as caught:
        run(task, seconds)
    assert caught.value.code is Code.TOO_COMPLEX
    wait_until(lambda: is_gone(pid))
    assert run(os.getpid) != pid


def test_a_child_that_died_while_idle_costs_no_task(run):
    os.kill(pid := run(os.getpid), signal.SIGKILL)
    wait_until(lambda: is_gone(pid))
    assert run(os.getpid) != pid


def test_an_idle_child_is_stopped(loop):
    running = ProcessPool(idle_seconds=0).run(os.getpid, 60)
    pid = asyncio.run_coroutine_threadsafe(running, loop).result()
    wait_until(lambda: not psutil.pid_exists(pid))


def test_only_the_page_that_ends_a_reader_fails_with_it():
    async def read_all():
        batches = ReadingBatches(pool := ProcessPool(1))
        tasks = [partial(abs, -1), partial(os._exit, 1), partial(int, "x"), partial(abs, -4)]
        reads = [batches.read(task, 100) for task in tasks]
        outcomes = await asyncio.gather(*reads, return_exceptions=True)
        await pool.close()
        return outcomes

    first, crashed, raised, last = asyncio.run(read_all())
    assert (first, crashed.code, type(raised), last) == (1, Code.TOO_COMPLEX, ValueError, 4)


@pytest.mark.parametrize("error", [StopIteration, BaseException])
def test_no_error_keeps_the_next_pages_from_being_read(error):
    def fail():
        raise error

    async def read_all():
        batches = ReadingBatches()
        reads = [batches.read(task, 100) for task in (fail, int)]
        return await asyncio.wait_for(asyncio.gather(*reads, return_exceptions=True), 30)

    failure, next_page = asyncio.run(read_all())
    assert (type(failure), next_page) == (RuntimeError, 0)


def test_a_page_whose_visit_was_cancelled_is_not_read():
    async def read_all():
        batches, read = ReadingBatches(), []
        reads = [asyncio.create_task(batches.read(partial(read.append, n), 100)) for n in range(30)]
        await asyncio.sleep(0)
        reads[20].cancel()
        await asyncio.wait(reads)
        return read

    assert asyncio.run(read_all()) == [n for n in range(30) if n != 20]


PARENT = """
import asyncio, contextlib, functools, os, sys, time
from crawler.processes.child import MAX_GROWTH_BYTES
from crawler.processes.fork_server import fork_server
from crawler.processes.pool import ProcessPool

async def main():
    pool = ProcessPool()
    pid = await pool.run(os.getpid, 60)
    asyncio.get_running_loop().call_later(0.1, lambda: print(pid, flush=True))
    await pool.run(functools.partial(time.sleep, 600), 600)

with fork_server() if sys.argv[1] == "forked" else contextlib.nullcontext():
    asyncio.run(main())
"""


@pytest.mark.parametrize("start", ["spawned", "forked"])
def test_a_busy_child_dies_with_a_killed_parent(start):
    with subprocess.Popen([sys.executable, "-c", PARENT, start], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    wait_until(lambda: is_gone(pid))


ORPHANED = """
import asyncio, functools, os, psutil, time
from crawler.processes.child import MAX_GROWTH_BYTES
from crawler.processes.fork_server import fork_server
from crawler.processes.pool import ProcessPool

async def main():
    pool = ProcessPool()
    [parent] = psutil.Process().children()
    assert await pool.run(os.getppid, 60) == parent.pid
    await asyncio.gather(pool.run(functools.partial(time.sleep, 600), 0.05), return_exceptions=True)
    while parent.children():
        await asyncio.sleep(0.01)
    parent.kill()
    while parent.status() != psutil.STATUS_ZOMBIE:
        await asyncio.sleep(0.01)
    assert await pool.run(os.getppid, 60) == os.getpid()
    await pool.close()

with fork_server():
    asyncio.run(main())
"""


@pytest.mark.skipif(not FORKS, reason="There is no fork server here.")
def test_the_fork_server_starts_and_kills_children_and_is_not_missed_if_it_dies():
    subprocess.run([sys.executable, "-c", ORPHANED], check=True, timeout=60)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_task_cannot_take_all_memory(run):
    with pytest.raises(Problem, match="memory"):
        run(partial(bytes, 2 * MAX_GROWTH_BYTES))
