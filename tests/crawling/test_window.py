"""A job has as many requests under way as keep it busy, and no more."""

import asyncio
import threading
from contextlib import aclosing

import pytest
from scrapy.http import Response

from crawler.crawling.context import JobContext
from crawler.crawling.local import LocalFrontier
from crawler.crawling.window import LARGE_BYTES, LEAST_VISITS, MOST_VISITS, Window
from crawler.fetching.state import Fetch
from crawler.resources import Resources
from crawler.running import run, run_job
from crawler.spiders.jobs import BatchSpider
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings
from tests.harness.site import article

SMALL = Response("http://a.test/", body=b"A page")
LARGE = Response("http://a.test/", body=bytes(LARGE_BYTES + 1))


async def read(window, answer, times):
    for _ in range(times):
        await window.start_reading(answer, Fetch(timeout=30))
        window.end_reading()


async def batch(urls, sink):
    settings = FetchSettings(allow_networks=["127.0.0.1/32"], host_rps=0, host_concurrency=10)
    async with aclosing(Resources(settings)) as resources:
        frontier = LocalFrontier.for_batch(urls, resources.limiter, sink)
        await run_job(BatchSpider, JobContext(frontier, ScrapeOptions()), resources)
    return frontier.tally


def test_a_batch_over_many_hosts_waits_for_more_answers_than_it_began_with(make_site):
    wanted, waiting, enough = LEAST_VISITS + 16, [], threading.Event()

    def held(hit):
        waiting.append(hit)
        if len(waiting) >= wanted:
            enough.set()
        return article(hit.path) if enough.wait(20) else None

    sites = [make_site() for _ in range(10)]
    for site in sites:
        site["/quick"], site["/held"] = lambda hit: article(hit.path), held
    urls = [
        site.url(f"/{path}?{n}") for path in ("quick", "held") for n in range(10) for site in sites
    ]

    tally = run(batch(urls, lambda _: asyncio.sleep(0)))
    assert (tally.completed, tally.failed) == (200, 0)


def test_a_slow_commit_that_fails_fails_the_job_though_it_is_the_last(site):
    site["/"] = article("Home")

    async def sink(_):
        await asyncio.sleep(0.2)
        raise OSError("The disk is full.")

    with pytest.raises(OSError, match="full"):
        run(batch([site.url()], sink))


def test_large_files_and_timeouts_narrow_it_again():
    async def scenario():
        window, rooms = Window(), []
        for trouble in (LARGE, Problem(Code.TIMEOUT, "Too slow.")):
            await read(window, SMALL, 50)
            rooms.append(window.room)
            await read(window, trouble, 10)
            rooms.append(window.room)
        return rooms

    assert [room > LEAST_VISITS for room in run(scenario())] == [True, False, True, False]


def test_jobs_share_the_width_but_each_keeps_its_least():
    async def scenario():
        wide, other = Window(), Window()
        await read(other, SMALL, 50)
        wide.visits = MOST_VISITS
        crowded, wide.visits = other.room, 0
        return crowded, other.room > LEAST_VISITS

    assert run(scenario()) == (LEAST_VISITS, True)


def test_a_wait_to_be_read_is_not_out_of_the_pages_time():
    async def scenario():
        window, fetch = Window(), Fetch(timeout=30)
        for _ in range(LEAST_VISITS):
            await window.start_reading(SMALL, Fetch(timeout=30))
        before = fetch.deadline
        turn = asyncio.create_task(window.start_reading(SMALL, fetch))
        await asyncio.sleep(0.01)
        assert not turn.done()
        window.end_reading()
        await turn
        return fetch.deadline - before

    assert run(scenario()) > 0
