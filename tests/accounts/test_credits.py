import json
import math
from collections import Counter
from datetime import UTC, datetime
from functools import partial

import httpx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lacewing.options.accounts import KeyOptions
from lacewing.problems import Problem
from tests.accounts.team import Team, bearer, samples
from tests.harness.jobs import grow_tree
from tests.harness.site import Reply, article
from tests.harness.waiting import wait_until
from tests.http_api.helpers import at_once, events_of, held, problem
from tests.typed.conftest import OWN_SITES
from worker.accounts import consumers, keys, ledger
from worker.accounts.payer import Payer
from worker.scripts import _expand

PLAIN = {"trust_env": False, "verify": False}
SHELL = (
    "<!doctype html><title>App</title><div id='root'></div><script>document.querySelector('#root')"
    ".innerHTML = '<main><h1>Built</h1><p>A script wrote this whole sentence.</p></main>'</script>"
)


def scrape_all(member, urls, **options):
    def scrape(url):
        # A connection each, since httpx's pool is not safe under this many threads.
        with httpx.Client(base_url=member.client.base_url, timeout=90, **PLAIN) as client:
            body = {"url": url, **options}
            return client.post("/v1/scrape", json=body, headers=bearer(member.key)).status_code

    return Counter(at_once([partial(scrape, url) for url in urls]))


@pytest.mark.parametrize("mode", ["static", "smart"])
def test_200_scrapes_at_once_spend_50_credits_exactly(team, site, mode):
    site["*"] = article("One of many")
    member = team.member(monthly_credits=50)
    urls = [site.url(f"/{number}") for number in range(200)]
    assert scrape_all(member, urls, mode=mode) == {200: 50, 402: 150}
    assert len(site.paths()) == 50
    usage = member.get("/v1/usage").json()
    assert (usage["credits"], usage["monthly_credits"], usage["remaining_credits"]) == (50, 50, 0)


def test_failures_and_cache_hits_are_free(team, site):
    site["/"] = article("Home")
    member = team.member(monthly_credits=2)
    for _ in range(3):
        problem(member.post("/v1/scrape", url=site.url("/gone")), "UPSTREAM::STATUS")
    slots = member.post("/v1/scrape", urls=[site.url("/gone"), site.url()]).json()["results"]
    assert [slot.get("credits") for slot in slots] == [None, 1]
    assert list(events_of(member.post("/v1/scrape/stream", url=site.url())))[-1]["credits"] == 1
    assert member.post("/v1/scrape", url=site.url(), max_age="1h").json()["credits"] == 0
    problem(member.post("/v1/scrape", url=site.url()), "LIMIT::CREDITS")
    rows = member.get("/v1/usage").json()["items"]
    assert [(row["route"], row["credits"]) for row in rows] == [
        ("/v1/scrape", 1),
        ("/v1/scrape/stream", 1),
    ]
    assert rows[0]["day"] == f"{datetime.now(UTC):%F}"
    assert member.get("/v1/usage", month="2020-01").json()["items"] == []


def test_test_keys_draw_on_their_own_allowance(team, site):
    site["*"] = article("Any")
    live = team.member(monthly_credits=0, daily_test_credits=3)
    tester = live.with_key(kind="test")
    assert tester.post("/v1/scrape", url=site.url()).status_code == 200
    job = tester.finish("/v1/batch", urls=[site.url(f"/{number}") for number in range(5)])
    assert (job["completed"], job["stop_reason"]) == (2, "credits")
    live.limit(monthly_credits=None)
    assert "test" in problem(tester.post("/v1/scrape", url=site.url()), "LIMIT::CREDITS")["detail"]
    usage = live.get("/v1/usage").json()
    assert (usage["credits"], usage["test_credits"], usage["remaining_credits"]) == (0, 3, None)


def test_a_crawl_that_runs_out_stops_and_keeps_its_results(team, site):
    member = team.member(monthly_credits=12)
    job = member.finish("/v1/crawl", url=grow_tree(site, 100), mode="static")
    assert (job["status"], job["stop_reason"]) == ("partial", "credits")
    assert (job["completed"], job["credits"], member.spent()) == (12, 12, 12)
    assert job["remaining"] and job["warnings"][0].startswith("out-of-credits")
    lines = member.get(f"/v1/crawl/{job['id']}/results").text.splitlines()
    assert len({json.loads(line)["url"] for line in lines}) == 12


def test_a_batch_that_the_credits_just_cover_completes(team, site):
    site["*"] = article("Any")
    job = team.member(monthly_credits=2).finish("/v1/batch", urls=[site.url(), site.url("/b")])
    assert (job["status"], job["stop_reason"]) == ("completed", "exhausted")


def test_a_page_that_cannot_be_paid_for_stays_remaining(team, site, gate, background):
    site["*"] = held(gate)
    member = team.member(monthly_credits=3)
    job = background(member.finish, "/v1/batch", urls=[site.url(f"/{n}") for n in range(3)])
    wait_until(lambda: len(site.paths()) == 3)
    member.limit(monthly_credits=1)
    gate.set()
    job = job.result()
    assert (job["stop_reason"], job["completed"], job["remaining"]) == ("credits", 1, 2)
    assert len(member.get(f"/v1/batch/{job['id']}/results").text.splitlines()) == 1
    assert member.spent() == 1


def test_jobs_and_scrapes_together_cannot_overspend(team, site, background):
    site["*"] = Reply(article("Any"), delay=0.02)
    member = team.member(monthly_credits=40)
    urls = [site.url(f"/{number}") for number in range(30)]
    started = [member.post("/v1/batch", urls=urls).headers["Location"] for _ in range(2)]
    scraped = scrape_all(member, urls)[200]
    wait_until(lambda: all(member.get(job).json()["finished_at"] for job in started))
    delivered = scraped + sum(member.get(job).json()["completed"] for job in started)
    assert delivered == member.spent() == 40


def test_a_retry_and_a_monitors_check_are_paid_for(team, site):
    member = team.member()
    job = member.finish("/v1/batch", urls=[site.url()])
    site["/"] = article("Back")
    assert member.finish(f"/v1/batch/{job['id']}/retry")["credits"] == 1
    monitor = member.post("/v1/monitor", url=site.url()).headers["Location"]
    wait_until(lambda: member.spent() == 2)
    member.limit(monthly_credits=2)
    seen = len(site.hits)
    member.post(f"{monitor}/check")
    (check,) = wait_until(lambda: member.get(f"{monitor}/checks", status="error").json()["items"])
    assert (check["error"]["code"], len(site.hits)) == ("ERR::LIMIT::CREDITS", seen)


def test_suspension_stops_a_running_job(team, site, gate):
    site["*"] = held(gate)
    member = team.member()
    job = member.post("/v1/batch", urls=[site.url()]).headers["Location"]
    wait_until(site.paths)
    member.limit(suspended=True)
    wait_until(lambda: not team.redis().exists(f"lw:turns:{member.id}"))
    member.limit(suspended=False)
    assert (member.get(job).json()["stop_reason"], member.spent()) == ("credits", 0)


@pytest.fixture(scope="module")
def own_team():
    """With a browser, and for tests that kill its processes."""
    server = Team(sites_path=OWN_SITES)
    yield server
    server.close()


def test_rendering_needs_its_scope_and_five_credits(own_team, site):
    site["/"] = SHELL
    member = own_team.member(monthly_credits=9)
    plain = member.with_key(scopes=["scrape", "batch"])
    for path, body in [
        ("/v1/scrape", {"url": site.url(), "screenshot": True}),
        ("/v1/scrape", {"urls": [site.url()], "mode": "union"}),
        ("/v1/scrape/stream", {"url": site.url(), "mode": "dynamic"}),
        ("/v1/crawl", {"url": site.url(), "mode": "dynamic"}),
    ]:
        problem(plain.post(path, **body), "AUTH::INSUFFICIENT_SCOPE")
    assert not site.hits

    assert member.post("/v1/scrape", url=site.url()).json()["credits"] == 5
    problem(plain.post("/v1/scrape", url=site.url(), max_age="1h"), "AUTH::INSUFFICIENT_SCOPE")
    (failure,) = plain.finish("/v1/batch", urls=[site.url()])["failed_urls"]
    assert failure["error"]["code"] == "ERR::AUTH::INSUFFICIENT_SCOPE"

    for mode in ("smart", "dynamic"):
        problem(member.post("/v1/scrape", url=site.url(), mode=mode), "LIMIT::CREDITS")
    job = member.finish("/v1/batch", urls=[site.url()])
    assert (job["stop_reason"], job["remaining"], member.spent()) == ("credits", 1, 5)


def test_watching_a_rendered_resource_needs_the_browser_scope(own_team):
    member = own_team.member()
    plain = member.with_key(scopes=["monitor"])
    watch = {"url": "https://scripted.example/1", "scope": "resource", "paused": True}
    problem(plain.post("/v1/monitor", **watch), "AUTH::INSUFFICIENT_SCOPE")
    other = plain.post("/v1/monitor", url=own_team.site.url(), paused=True).json()["id"]
    problem(plain.request("PATCH", f"/v1/monitor/{other}", json=watch), "AUTH::INSUFFICIENT_SCOPE")
    assert member.post("/v1/monitor", **watch).status_code == 201


def test_metrics_show_the_browser_at_work(own_team, site, gate, background):
    def use():
        found = samples(member)
        return [found[f"browser_{name}",] for name in ("processes", "open_pages", "waiting_pages")]

    site["/"], site["/held"] = f"{article('Home')}<script src=/held></script>", held(gate)
    member = own_team.member()
    scraping = background(member.post, "/v1/scrape", url=site.url(), mode="dynamic", timeout=100)
    wait_until(lambda: use() == [1, 1, 0])
    gate.set()
    assert scraping.result().status_code == 200
    wait_until(lambda: use() == [1, 0, 0])


def test_a_crash_of_the_api_costs_nothing(own_team, site, gate, background):
    site["/"], site["/held"] = article("Home"), held(gate)
    member = own_team.member(monthly_credits=1)
    background(member.post, "/v1/scrape", url=site.url("/held"), timeout=4)
    wait_until(site.paths)
    own_team.kill("api")
    gate.set()
    own_team.wait_until_healthy()
    wait_until(lambda: member.post("/v1/scrape", url=site.url()).status_code == 200)
    assert member.spent() == 1


@pytest.fixture
def payer(redis):
    account = keys.issue(redis, "payer", KeyOptions()).consumer_id
    consumers.update(redis, account, {"monthly_credits": 5})
    return Payer(account, "/route")


def test_credits_that_a_failure_frees_go_to_one_who_waits(redis, payer, background):
    def spend():
        with ledger.Reservation(redis, payer) as reservation:
            reservation.hold(5, seconds=60)
            reservation.charge(5)

    with ledger.Reservation(redis, payer) as failing:
        failing.hold(1, seconds=60)
        with pytest.raises(Problem) as refused:
            spend()
        waiting = background(spend)
    waiting.result()
    assert refused.value.retryable
    assert ledger.balance(redis, payer) == 0
    assert ledger.balance(redis, Payer("unlimited")) == math.inf


def test_a_price_above_the_hold_cannot_overspend(redis, payer):
    with pytest.raises(Problem), ledger.Reservation(redis, payer) as reservation:
        reservation.hold(1, seconds=60)
        reservation.charge(6)
    assert ledger.balance(redis, payer) == 5


def test_the_ledgers_calendar_is_the_real_one(redis):
    script = _expand("accounts/lua/ledger.lua", set()) + "return date_of(tonumber(ARGV[1]))"

    @given(st.integers(0, 2**33))
    @example(int(datetime(2028, 2, 29, 23, 59, 59, tzinfo=UTC).timestamp()))
    @example(int(datetime(2100, 3, 1, tzinfo=UTC).timestamp()))
    @example(int(datetime(2027, 12, 31, tzinfo=UTC).timestamp()))
    def check(moment):
        assert redis.eval(script, 0, moment).decode() == f"{datetime.fromtimestamp(moment, UTC):%F}"

    check()
