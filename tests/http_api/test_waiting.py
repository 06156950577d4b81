"""Callers who wait, while they share, crowd one another or lose a part of the server."""

import time
from concurrent.futures import as_completed
from contextlib import ExitStack, closing

import psutil
import pytest

from tests.harness.site import article
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until
from tests.http_api.helpers import held, problem
from worker import presence

UNAVAILABLE = "SERVICE::UNAVAILABLE"
HOST_SHARE = STREAM_SHARE = 4
WAITING_SHARE = 12


@pytest.fixture(scope="module")
def small_stack():
    with closing(Stack({"LACEWING_API_THREADS": 16})) as started:
        yield started


@pytest.fixture
def stack(small_stack):
    small_stack.wait_until_healthy()
    return small_stack


def scrape(stack, url, **options):
    return stack.client.post("/v1/scrape", json={"url": url, **options})


def listeners(stack):
    redis = stack.redis()
    fields = (field for key in redis.keys("lw:call:*") for field in redis.hkeys(key))
    return sum(field.startswith(b"to:") for field in fields)


def test_api_processes_share_a_fetch_that_outlives_its_leader(stack, site, gate, background):
    site["/"] = held(gate)
    other = stack.add_api()
    background(scrape, other, site.url())
    wait_until(site.paths)
    follower = background(scrape, stack, site.url())
    wait_until(lambda: listeners(stack) == 2)
    other.kill("api")
    gate.set()
    assert follower.result().status_code == 200
    assert site.paths() == ["/"]


def test_a_longer_timeout_is_not_cut_short_by_anothers(stack, site, gate, background):
    site["/"] = held(gate)
    hasty = background(scrape, stack, site.url(), timeout=1)
    wait_until(site.paths)
    patient = background(scrape, stack, site.url())
    problem(hasty.result(), "UPSTREAM::TIMEOUT")
    gate.set()
    assert patient.result().status_code == 200


def test_a_late_joiner_uses_the_time_that_it_has_left(stack, site, gate, background):
    site["/"] = held(gate)
    leader = background(scrape, stack, site.url(), timeout=4)
    wait_until(site.paths)
    site["/"] = article("Quick now")
    time.sleep(2.5)
    assert scrape(stack, site.url(), timeout=4).status_code == 200
    problem(leader.result(), "UPSTREAM::TIMEOUT")


def test_a_slow_host_leaves_threads_for_the_others(stack, site, make_site, gate, background):
    site["*"], other = held(gate), make_site()
    other["/"] = article("Other")
    admitted = [background(scrape, stack, site.url(f"/{n}")) for n in range(HOST_SHARE)]
    wait_until(lambda: len(site.paths()) == HOST_SHARE)
    refused = scrape(stack, site.url("/one-more"))
    assert problem(refused, "LIMIT::HOST_BUSY")["retry_after"] == int(
        refused.headers["Retry-After"]
    )
    assert scrape(stack, other.url()).status_code == 200
    gate.set()
    assert {call.result().status_code for call in admitted} == {200}


def test_a_crowd_is_refused_before_it_holds_every_thread(stack, site, gate, background):
    site["*"] = held(gate)
    crowd = [background(scrape, stack, site.url(f"/{n}")) for n in range(WAITING_SHARE + 2)]
    first = next(as_completed(crowd)).result()
    assert "waiting for their answers as are" in problem(first, "LIMIT::QUEUE_FULL")["detail"]
    gate.set()
    assert {call.result().status_code for call in crowd} == {200, 429}
    assert scrape(stack, site.url()).status_code == 200


def test_streams_are_capped_and_a_closed_one_frees_its_place(stack, site, gate):
    site["*"] = held(gate)
    quick = {"html": article("Quick")}
    with ExitStack() as streams:
        for _ in range(STREAM_SHARE):
            opening = stack.client.stream("POST", "/v1/scrape/stream", json={"url": site.url()})
            streams.enter_context(opening)
        problem(stack.client.post("/v1/scrape/stream", json=quick), "LIMIT::QUEUE_FULL")
        problem(
            stack.client.post("/v1/crawl/stream", json={"url": site.url()}), "LIMIT::QUEUE_FULL"
        )
        assert stack.client.get("/v1/crawl").json()["items"] == []
    wait_until(lambda: stack.client.post("/v1/scrape/stream", json=quick).status_code == 200, 20)


def test_a_killed_workers_fetch_is_taken_over_unless_private(stack, site, gate, background):
    site["*"] = held(gate)
    shared = background(scrape, stack, site.url("/shared"), timeout=55)
    private = background(scrape, stack, site.url("/private"), custom_headers={"X-Buy": "1"})
    wait_until(lambda: len(site.paths()) == 2)
    (doomed,) = presence.live_workers(stack.redis())
    stack.kill("worker-1")
    wait_until(lambda: set(presence.live_workers(stack.redis())) - {doomed})
    # In place of waiting for its lease to run out.
    presence.withdraw(stack.redis(), doomed)
    gate.set()
    assert shared.result().status_code == 200
    assert "worker stopped" in problem(private.result(), UNAVAILABLE)["detail"]
    assert sorted(site.paths()) == ["/private", "/shared", "/shared"]


def test_with_no_worker_a_scrape_fails_and_is_not_run_later(stack, site):
    site["*"] = article("Page")
    supervisor = psutil.Process(stack.process.pid)
    supervisor.suspend()
    try:
        psutil.Process(stack.pids()["worker-1"]).terminate()
        wait_until(lambda: stack.client.get("/health").status_code == 503)
        assert "No worker" in problem(scrape(stack, site.url("/early")), UNAVAILABLE)["detail"]
    finally:
        supervisor.resume()
    stack.wait_until_healthy()
    assert scrape(stack, site.url("/late")).status_code == 200
    assert site.paths() == ["/late"]


def test_a_stopped_redis_is_named_and_the_server_recovers(stack, site, gate, background):
    site["/held"], site["/"] = held(gate), article("Page")
    waiting = background(scrape, stack, site.url("/held"))
    wait_until(site.paths)
    with stack.without("redis"):
        for response in (
            waiting.result(),
            stack.client.get("/v1/crawl"),
            scrape(stack, site.url()),
        ):
            assert "Redis" in problem(response, UNAVAILABLE)["detail"]
        gate.set()
        assert stack.client.get("/health").json()["redis"] is False
        assert stack.client.get("/healthz").status_code == 200
    stack.wait_until_healthy()
    assert scrape(stack, site.url("/held")).status_code == 200


def test_a_frozen_redis_ends_scrapes_and_streams(stack, site, background):
    site["/"] = article("Page")
    redis = psutil.Process(stack.pids()["redis"])
    redis.suspend()
    try:
        streamed = background(stack.client.post, "/v1/scrape/stream", json={"url": site.url()})
        problem(scrape(stack, site.url()), UNAVAILABLE)
        problem(streamed.result(), UNAVAILABLE)
    finally:
        redis.resume()
    assert scrape(stack, site.url()).status_code == 200
