import asyncio
import time
from collections import Counter

import pytest

from crawler.fetching.hosts import LocalHostLimiter
from crawler.fetching.state import Fetch
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings
from lacewing.urls import host_of
from tests.harness.site import Reply, redirect


class Ledger(LocalHostLimiter):
    """The local limiter, with a record of what it was asked."""

    def __init__(self, **settings):
        super().__init__(FetchSettings(**{"host_rps": 0, **settings}))
        self.granted, self.out, self.delays, self.error = Counter(), set(), [], None
        self.urgency = []

    async def acquire(self, host, **terms):
        if self.error:
            raise self.error
        permit = await super().acquire(host, **terms)
        self.granted[host] += 1
        self.urgency.append(terms.get("urgent", False))
        self.out.add(permit)
        return permit

    def release(self, permit):
        self.out.discard(permit)
        super().release(permit)

    async def set_crawl_delay(self, host, seconds):
        self.delays.append(seconds)
        await super().set_crawl_delay(host, seconds)


@pytest.fixture
def ledger():
    return Ledger()


@pytest.fixture
def resident(make_resident, ledger):
    return make_resident(ledger)


def permit_for(resident, site):
    acquire = resident.spider.limiter.acquire
    return resident.run(acquire(host_of(site.url()), deadline=time.monotonic() + 30))


def test_every_request_has_a_permit_of_its_own_host(resident, ledger, make_site):
    first, second = make_site(), make_site()
    first["/"], second["/"] = redirect(second.url()), Reply(status=500)
    resident.fetch(first.url(), permit=permit_for(resident, first))
    assert (len(first.hits), len(second.hits)) == (2, 4)
    assert ledger.granted == {host_of(first.url()): 2, host_of(second.url()): 4}
    assert not ledger.out


def test_a_fetch_under_way_goes_ahead_of_new_bulk_work(resident, ledger, site):
    site["/"] = redirect("/next")
    resident.fetch(site.url(), permit=permit_for(resident, site))
    resident.fetch(site.url())
    assert ledger.urgency == [False, True, True, False, True]


def test_a_permit_held_while_robots_is_awaited_is_not_used_late(resident, ledger, site):
    site["/robots.txt"] = Reply(delay=0.05)
    fetches = [Fetch(timeout=30, permit=permit_for(resident, site)) for _ in range(3)]

    async def together():
        await asyncio.gather(*(resident.scraper.fetch(site.url(), fetch) for fetch in fetches))

    resident.run(together())
    assert (len(site.hits), ledger.granted.total(), ledger.out) == (4, 6, set())


@pytest.mark.parametrize("path", ["/closed", "/" + "x" * 9000], ids=["disallowed", "invalid"])
def test_an_unused_permit_is_released(resident, ledger, site, path):
    site["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    resident.fetch(site.url())
    resident.problem(site.url(path), permit=permit_for(resident, site))
    assert not ledger.out


@pytest.mark.parametrize("path", ["/robots.txt", "/moved.txt"])
def test_crawl_delay_holds_from_the_second_page(resident, ledger, site, path):
    site["/robots.txt"] = redirect("/moved.txt")
    site[path], site["/"] = "User-agent: *\nCrawl-delay: 600", "first"
    assert resident.fetch(site.url()).text == "first"
    assert resident.problem(site.url("/second")).code is Code.HOST_BUSY
    assert (ledger.delays, site.paths()[-1]) == ([600], "/")


def test_failing_pages_slow_a_host_down_but_one_broken_page_does_not(make_resident, site):
    backoffs = []
    limiter = Ledger(host_rps=1000)
    limiter.set_backoff = lambda host, seconds: backoffs.append(seconds)
    resident = make_resident(limiter)
    site["*"], site["/well"] = Reply(status=503), "well"
    resident.fetch(site.url("/1"))
    assert backoffs == []
    for number in range(2, 5):
        resident.fetch(site.url(f"/{number}"))
    assert backoffs == pytest.approx([0.002, 0.004, 0.008], rel=0.1)
    while backoffs[-1] and len(site.hits) < 200:
        resident.fetch(site.url("/well"))
    assert backoffs[-1] == 0


def test_a_long_retry_after_is_returned_and_holds_the_whole_host(resident, site):
    site["/"] = Reply(status=429, headers={"Retry-After": "600"})
    assert resident.fetch(site.url()).status == 429
    assert resident.problem(site.url("/other")).code is Code.HOST_BUSY
    assert site.paths() == ["/"]


def test_a_short_retry_after_is_waited_out(resident, site):
    busy = Reply(status=503, headers={"Retry-After": "0.2"})
    site["/"] = lambda hit: busy if len(site.paths()) == 1 else "now"
    assert resident.fetch(site.url()).text == "now"


def test_with_no_turn_for_a_retry_the_sites_answer_stands(resident, ledger, site):
    def fail_and_fill_up(hit):
        ledger.error = Problem(Code.HOST_BUSY, "No turn.")
        return Reply(status=503)

    site["/"] = fail_and_fill_up
    assert resident.fetch(site.url()).status == 503


@pytest.mark.parametrize("error", [Problem(Code.UNAVAILABLE, "No Redis."), ConnectionError()])
def test_the_limiters_errors_pass_through_and_are_not_cached(resident, ledger, site, error):
    ledger.error = error
    with pytest.raises(type(error)) as caught:
        resident.fetch(site.url())
    assert caught.value is error
    ledger.error = None
    assert resident.fetch(site.url()).status == 404


def test_a_redirect_does_not_wait_out_the_crawl_delay_but_the_next_page_does(resident, site):
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 600"
    site["/"], site["/en"], site["/en/"] = redirect("/en"), redirect("/en/"), "first"
    assert resident.fetch(site.url()).text == "first"
    assert resident.problem(site.url("/second")).code is Code.HOST_BUSY


def test_a_redirect_to_another_host_counts_toward_the_crawl_delay(resident, site, make_site):
    other = make_site()
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 600"
    site["/"], other["/"] = redirect(other.url()), "first"
    assert resident.fetch(site.url()).text == "first"
    assert resident.problem(site.url("/second")).code is Code.HOST_BUSY
