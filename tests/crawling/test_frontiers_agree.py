"""The local frontier and the shared one, given the same seeded visits, say the same."""

import asyncio
import random

import orjson
import pytest

from crawler.crawling.frontier import Entry, GoodPage, Line, Outage, Outcome, Skip
from crawler.crawling.local import LocalFrontier
from crawler.fetching.hosts import LocalHostLimiter
from crawler.running import run
from lacewing.options.jobs import CrawlRequest
from lacewing.results import ResultLine
from lacewing.settings import FetchSettings
from tests.crawling.test_shared_frontier import next_tasks
from worker.accounts.payer import Payer
from worker.hosts import RedisHostLimiter
from worker.jobs import records, results
from worker.jobs.frontier import RedisFrontier
from worker.jobs.submit import Submitter, start_crawl

HOSTS = ("a.test", "b.test")
NO_LIMITS = FetchSettings(host_rps=0, host_concurrency=1000)
KEYS = [f"k{number}" for number in range(40)]


def url_of(key):
    return f"http://a.test/{key}"


def visit(entry, chance):
    """A page, a redirect to any page, a failure, a refusal, a dropped page or another try."""
    outcome = Outcome(entry=entry)
    what = chance.choice(["page", "page", "redirect", "redirect", "failure", "skip", "again"])
    if chance.random() < 0.03:
        error = {"detail": "It is down.", "target_status": 503}
        outcome.outage = Outage(
            host=entry.host, since=1, pause=0, error=error, is_site_wide=True, is_given_up=True
        )
    outcome.good_page = GoodPage(entry.url, None) if what == "page" else None
    if what == "again":
        outcome.again = entry
        return outcome
    key = chance.choice(KEYS) if what == "redirect" else entry.key
    if what == "failure":
        body = ResultLine(ok=False, url=url_of(key), error={"code": "ERR::UPSTREAM::STATUS"})
        outcome.line = Line(key=key, state="failed", body=body)
    elif what != "skip":
        content = str(chance.randrange(20))
        body = ResultLine(ok=True, url=url_of(key), content_hash=content, strategy="static")
        outcome.line = Line(key=key, state="completed", body=body.merged({"credits": 1}))
    if what == "skip" or key != entry.key:
        outcome.skip = Skip(key=entry.key, url=entry.url, reason=what, detail="")
    for link in chance.sample(KEYS, 6):
        if reason := chance.choice([None, None, None, "trap", "dropped", "scope"]):
            outcome.left_out.append(Skip(key=link, url=url_of(link), reason=reason, detail=""))
        else:
            level, host = entry.level + (chance.random() < 0.2), chance.choice(HOSTS)
            outcome.found.append(Entry(key=link, url=url_of(link), host=host, level=level))
    return outcome


async def take_all(frontier):
    """With nothing pending, the first call may only move on to the next level."""
    for _ in range(10):
        taken = await frontier.take(100, {}, 100, HOSTS)
        if taken.claims or taken.closed:
            break
    return sorted((claim.entry for claim in taken.claims), key=lambda entry: entry.key)


@pytest.mark.parametrize("seed", range(40))
def test_the_same_visits_give_the_same_job(backend, seed):
    chance, request = random.Random(seed), CrawlRequest(url="http://a.test/")
    job = start_crawl(backend, Submitter(Payer("ann")), request)
    [(_, lease)] = next_tasks(backend)
    lines, skips = [], []

    async def keep(committed):
        lines.extend(line.body for line in committed.lines)
        skips.extend(skip.to_dict() for skip in committed.skips)

    local = LocalFrontier.for_crawl(request, LocalHostLimiter(NO_LIMITS), keep)

    async def crawl():
        async with backend.connect_async() as client:
            shared = RedisFrontier(backend, RedisHostLimiter(NO_LIMITS, client), job, lease)
            while entries := await take_all(local):
                assert await take_all(shared) == entries
                chance.shuffle(entries)
                for entry in entries:
                    outcome = visit(entry, chance)
                    for frontier in (local, shared):
                        await frontier.commit([[outcome]])
                    assert await shared.good_page(entry.host) in (
                        await local.good_page(entry.host),
                        None,  # Once the job has ended.
                    )
            assert await take_all(shared) == []

    run(crawl())
    job = records.find(backend, job.id)
    assert list(map(orjson.loads, results.lines(backend, job))) == lines
    assert [skip for _, skip in results.skipped(backend, job)] == skips
    assert (job.tally, job.stop_reason) == (local.tally, local.stop_reason)
    assert {outage.host: outage for outage in job.outages} == local.outages


def test_a_paused_host_gives_one_entry_at_a_time_until_one_gets_through(backend):
    request = CrawlRequest(url="http://a.test/")
    job = start_crawl(backend, Submitter(Payer("ann")), request)
    [(_, lease)] = next_tasks(backend)
    found = [Entry(key=key, url=url_of(key), host="a.test") for key in KEYS[:3]]
    outage = Outage(host="a.test", since=1, pause=0, error={}, is_site_wide=True)

    async def keep(committed):
        pass

    async def try_out(frontier):
        [seed] = await take_all(frontier)
        await frontier.commit([[Outcome(entry=seed, found=found, outage=outage)]])
        [trial] = (await frontier.take(100, {}, 100, HOSTS)).claims
        assert (trial.outage, await take_all(frontier)) == (outage, [])
        await frontier.commit([[Outcome(entry=trial.entry)]])
        await asyncio.sleep(0.3)
        assert await take_all(frontier) == found[1:]

    async def both():
        await try_out(LocalFrontier.for_crawl(request, LocalHostLimiter(NO_LIMITS), keep))
        async with backend.connect_async() as client:
            await try_out(RedisFrontier(backend, RedisHostLimiter(NO_LIMITS, client), job, lease))

    run(both())
