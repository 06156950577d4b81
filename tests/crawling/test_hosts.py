"""Both host limiters keep the same promises."""

import subprocess
import time

import pytest

from crawler.fetching.hosts import POLL_SECONDS, Pace, Permit
from crawler.running import run
from lacewing.problems import Code, Problem
from tests.harness import jobs
from tests.harness.site import Reply, article
from tests.harness.stack import LACEWING, environment


async def wait_for(limiter, host="a.test", urgent=False):
    return await limiter.try_acquire(Permit(host), 1000, urgent)


def test_permits_are_spaced_by_the_rate_for_each_host(open_limiter):
    async def scenario():
        async with open_limiter(host_rps=0.01) as limiter:
            return [await wait_for(limiter, host) for host in ("a.test", "a.test", "b.test")]

    assert run(scenario()) == [0, pytest.approx(100, abs=10), 0]


def test_a_released_permit_makes_room_once(open_limiter):
    async def scenario():
        async with open_limiter(host_concurrency=2) as limiter:
            first = await limiter.acquire("a.test", deadline=time.monotonic() + 30)
            waits = [await wait_for(limiter), await wait_for(limiter)]
            limiter.release(first)
            limiter.release(first)
            return [*waits, await wait_for(limiter), await wait_for(limiter)]

    assert [wait > 0 for wait in run(scenario())] == [False, True, False, True]


@pytest.mark.parametrize("slow_down", ["set_crawl_delay", "pause"])
def test_the_site_can_slow_us_further(open_limiter, slow_down):
    async def scenario():
        async with open_limiter() as limiter:
            await wait_for(limiter)
            await getattr(limiter, slow_down)("a.test", 100)
            await limiter.acquire("a.test", deadline=time.monotonic() + 30, urgent=True)

    with pytest.raises(Problem) as raised:
        run(scenario())
    assert raised.value.code is Code.HOST_BUSY
    assert raised.value.retry_after > 60


@pytest.mark.parametrize(
    ("host", "seconds"),
    [
        ("ours.test", 0),
        ("ours.test:8080", 0),
        ("ours.test:81", 500),
        ("www.ours.test", 100),
        ("a.b.slow.test", 1000),
        ("fast.slow.test", 0),
        ("notslow.test", 100),
        ("[::1]:8000", 0),
    ],
)
def test_a_named_host_has_its_own_rate(open_limiter, host, seconds):
    rates = "Ours.test=0 ours.test:81=.002 *.slow.test=0.001 fast.slow.test=0 [::1]=0"

    async def scenario():
        async with open_limiter(host_rps=0.01, host_rates=rates.split()) as limiter:
            return [await wait_for(limiter, host) for _ in range(2)]

    assert run(scenario()) == [0, pytest.approx(seconds, rel=0.2)]


def test_a_named_host_has_its_own_concurrency(open_limiter):
    async def scenario():
        async with open_limiter(host_concurrency=1, host_rates=["a.test=0/3"]) as limiter:
            return [await wait_for(limiter, host) > 0 for host in ["a.test"] * 4 + ["b.test"] * 2]

    assert run(scenario()) == [False, False, False, True, False, True]


def test_only_the_latest_permit_can_waive_the_crawl_delay(open_limiter):
    async def scenario():
        async with open_limiter() as limiter:
            await limiter.set_crawl_delay("a.test", 100)
            limiter.waive_crawl_delay(robots := await limiter.acquire("a.test", deadline=0))
            first = await wait_for(limiter)
            limiter.waive_crawl_delay(robots)
            return first, await wait_for(limiter)

    assert run(scenario()) == (0, pytest.approx(100, abs=20))


def test_a_backoff_holds_until_it_is_lifted(open_limiter):
    async def scenario():
        async with open_limiter() as limiter:
            await wait_for(limiter)
            limiter.set_backoff("a.test", 100)
            slowed = await wait_for(limiter)
            limiter.set_backoff("a.test", 0)
            return slowed, await wait_for(limiter)

    assert run(scenario()) == (pytest.approx(100, abs=20), 0)


def test_a_waiting_caller_goes_ahead_of_bulk_work(open_limiter):
    async def scenario():
        async with open_limiter(host_rps=0.01) as limiter:
            await wait_for(limiter)
            await wait_for(limiter, urgent=True)
            limiter._paces["*"] = Pace.of(0, 100)
            return await wait_for(limiter), await wait_for(limiter, urgent=True)

    # Bulk work asks again soon, since the hold ends when the caller has its turn.
    assert run(scenario()) == (POLL_SECONDS, 0)


@pytest.mark.parametrize("callers", [1, 2])
def test_bulk_work_goes_on_once_the_only_waiting_caller_has_its_turn(open_limiter, callers):
    async def scenario():
        async with open_limiter(host_rps=0.01) as limiter:
            await wait_for(limiter)
            permits = [Permit("a.test") for _ in range(callers)]
            for permit in permits:
                assert await limiter.try_acquire(permit, 1000, True)
            # The rate is lifted, so only the hold is left.
            limiter._paces["*"] = Pace.of(0, 100)
            assert not await limiter.try_acquire(permits[0], 1000, True)
            return await wait_for(limiter)

    assert (run(scenario()) > 0) == (callers > 1)


def test_urls_for_which_nothing_is_sent_wait_for_no_turn(make_stack, site, make_site):
    stack, dead = make_stack({"LACEWING_HOST_RPS": "4"}), make_site()
    dead.stop()
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /no", content_type="text/plain")
    site["/yes"] = article("Yes")
    # At a turn each, these would take minutes.
    urls = [one.url(f"/no/{number}") for one in (dead, site) for number in range(600)]
    job = jobs.finished(stack, jobs.start(stack, "batch", urls=[*urls, site.url("/yes")]))
    assert (job["completed"], job["failed"], site.paths()) == (1, 1200, ["/yes"])


def test_the_command_says_why_it_waits(site):
    site["/"] = Reply("Later", status=429, headers={"Retry-After": "300"})
    command = [*LACEWING, "crawl", site.url()]
    with subprocess.Popen(command, env=environment({}), stderr=subprocess.PIPE) as crawl:
        said = crawl.stderr.readline().decode()
        crawl.kill()
    assert said.startswith(f"warning: host-paused: 127.0.0.1:{site.port} asked us to slow down")
