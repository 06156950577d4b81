"""A real Redis whose clock is set back an hour."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.harness import jobs
from tests.harness.site import article
from tests.harness.waiting import wait_until
from worker.scrapes.cache import CacheSettings, PageCache

FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


@pytest.fixture
def fast_redis(tmp_path_factory):
    """The URL of a Redis that is an hour ahead, and the file that holds that offset."""
    if not FAKETIME:
        pytest.skip("needs `apt install libfaketime`")
    folder = tmp_path_factory.mktemp("clock")
    offset, socket = folder / "offset", folder / "redis.sock"
    offset.write_text("+3600")
    settings = {
        # libfaketime deadlocks with jemalloc, so libc's allocator goes first.
        "LD_PRELOAD": f"{FAKETIME} libc.so.6",
        "FAKETIME_TIMESTAMP_FILE": offset,
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    program = shutil.which("redis-server") or "valkey-server"
    command = [program, "--port", "0", "--unixsocket", socket, "--save", "", "--dir", folder]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(socket.exists)
            yield f"unix://{socket}", offset
        finally:
            server.kill()


def test_hosts_and_jobs_go_on_after_the_clock_is_set_back(fast_redis, make_stack, site):
    url, offset = fast_redis
    stack = make_stack({"LACEWING_REDIS_URL": url, "LACEWING_HOST_RPS": 10})
    job_id = jobs.start(stack, url=jobs.grow_tree(site, 25))
    wait_until(lambda: len(site.paths()) > 12)
    offset.with_name("new").write_text("+0")
    offset.with_name("new").replace(offset)
    assert jobs.finished(stack, job_id, timeout=40)["completed"] == 25
    assert "clock was set back" in stack.log()
    site["/new"] = article("New")
    assert stack.client.post("/v1/scrape", json={"url": site.url("/new")}).is_success
    assert jobs.finished(stack, jobs.start(stack, url=site.url("/new")), timeout=40)["completed"]
    stack.stop()


def test_a_page_cached_in_the_future_is_not_fresh(redis):
    cache = PageCache(redis, CacheSettings())
    cache.put("key", b"page")
    assert cache.get("key", 60)
    redis.zincrby("lw:cache:times", 3600, "key")
    assert cache.get("key", 60) is None
