"""What only the shared frontier has to get right: leases, quarantine and turns."""

import json
import sys
from dataclasses import replace

import pytest

from crawler.crawling.frontier import Line, Outcome
from crawler.running import run
from lacewing.options.jobs import BatchRequest
from lacewing.problems import Code, Problem
from lacewing.results import ResultLine
from lacewing.settings import FetchSettings
from worker import presence
from worker.accounts.payer import Payer
from worker.hosts import RedisHostLimiter
from worker.jobs import blobs, dispatch, records, results, retention
from worker.jobs.frontier import RedisFrontier
from worker.jobs.submit import Submitter, start_batch
from worker.leases import Leases
from worker.queues import CRAWLS, open_queue


def submit(backend, count=3, account="ann", **more):
    urls = [f"http://a.test/{number}" for number in range(count)]
    return start_batch(backend, Submitter(Payer(account), **more), BatchRequest(urls=urls))


def queued_tasks(backend):
    queue = open_queue(CRAWLS, backend.redis)
    tasks = [tuple(job.args) for job in queue.jobs]
    queue.empty()
    return tasks


def next_tasks(backend, worker="w"):
    """The new tasks that this worker starts, each as its job's id and its lease."""
    presence.announce(backend.redis, worker)
    Leases().heartbeat(backend.redis)
    dispatch.dispatch(backend.redis)
    tasks = queued_tasks(backend)
    return [task for task in tasks if dispatch.start(backend.redis, task[1], worker) == "started"]


def table(backend):
    return [json.loads(lease) for lease in backend.redis.hvals("lw:leases")]


def expire_leases(backend):
    for lease in table(backend):
        backend.redis.zadd("lw:leases:ends", {lease["id"]: 1})


def age_leases(backend):
    for lease in table(backend):
        lease["granted"] -= 3600
        backend.redis.hset("lw:leases", lease["id"], json.dumps(lease))


def retiring(backend):
    return [lease["subject"] for lease in table(backend) if lease.get("retiring")]


def work(backend, task, step):
    async def opened():
        async with backend.connect_async() as client:
            limiter = RedisHostLimiter(FetchSettings(host_rps=0, host_concurrency=100), client)
            job = records.find(backend, task[0])
            return await step(RedisFrontier(backend, limiter, job, task[1]))

    return run(opened())


def take(backend, task):
    return work(backend, task, lambda frontier: frontier.take(10, {}, 10)).claims


def commit(backend, task, claims):
    def outcome(entry):
        body = ResultLine(ok=True, url=entry.url, strategy="static", credits=1)
        return [Outcome(entry=entry, line=Line(key=entry.key, state="completed", body=body))]

    work(backend, task, lambda frontier: frontier.commit([outcome(c.entry) for c in claims]))


def test_a_task_that_lost_its_lease_can_commit_nothing(backend):
    job = submit(backend)
    [slow] = next_tasks(backend)
    held = take(backend, slow)
    expire_leases(backend)
    [heir] = next_tasks(backend)
    inherited = take(backend, heir)
    commit(backend, slow, held)
    commit(backend, heir, inherited)
    job = records.find(backend, job.id)
    assert (job.status, job.tally.completed, job.tally.credits) == ("completed", 3, 3)
    assert len(list(results.lines(backend, job))) == 3
    assert len(list(backend.store.paths(blobs.folder(job.id)))) == 2


def test_entries_held_at_two_deaths_are_tried_alone(backend):
    submit(backend)
    for _ in range(2):
        assert len(take(backend, next_tasks(backend)[0])) == 3
        expire_leases(backend)
    [task] = next_tasks(backend)
    for _ in range(3):
        [claim] = take(backend, task)
        assert claim.crashes == 2
        assert take(backend, task) == []
        commit(backend, task, [claim])


def test_a_task_that_ends_in_good_order_blames_no_entry(backend):
    submit(backend)
    [task] = next_tasks(backend)
    take(backend, task)
    dispatch.stop(backend.redis, task[1])
    assert [claim.crashes for claim in take(backend, next_tasks(backend)[0])] == [0, 0, 0]


def test_a_lease_that_ran_out_while_redis_was_away_can_still_be_renewed(backend):
    job = submit(backend)
    [task] = next_tasks(backend)
    held = take(backend, task)
    backend.redis.zincrby("lw:leases:ends", -600, task[1])
    backend.redis.incrbyfloat("lw:leases:looked", -600)
    assert next_tasks(backend) == []
    commit(backend, task, held)
    assert records.find(backend, job.id).status == "completed"


def test_a_final_status_never_changes_and_the_frontier_goes(backend):
    job = submit(backend)
    [task] = next_tasks(backend)
    claims = take(backend, task)
    commit(backend, task, claims[:1])
    records.cancel(backend, job)
    commit(backend, task, claims[1:])
    records.finish(backend, job.id, "exhausted")
    job = records.find(backend, job.id)
    assert (job.status, job.tally.completed, job.tally.remaining) == ("cancelled", 1, 2)
    kept = {key.decode().split(":", 3)[3] for key in backend.redis.keys(f"lw:job:{job.id}:*")}
    assert kept == {"index", "pages", "previews"}


def test_accounts_take_turns(backend):
    for _ in range(2 * dispatch.PLACES_PER_WORKER):
        submit(backend, account="busy")
    late = submit(backend, account="late")
    tasks = next_tasks(backend)
    assert len(tasks) == dispatch.PLACES_PER_WORKER
    assert late.id in [job_id for job_id, _ in tasks[:2]]


def test_a_lease_gives_way_only_when_it_is_old_and_another_job_waits(backend):
    for _ in range(dispatch.PLACES_PER_WORKER):
        submit(backend)
    next_tasks(backend)
    age_leases(backend)
    assert next_tasks(backend) == retiring(backend) == []

    late = submit(backend)
    assert [job_id for job_id, _ in next_tasks(backend)] == [late.id]
    assert len(retiring(backend)) == 1


def test_a_young_lease_keeps_its_place(backend, monkeypatch):
    monkeypatch.setattr(dispatch, "LEAST_SECONDS", 600)
    for _ in range(dispatch.PLACES_PER_WORKER + 1):
        submit(backend)
    assert len(next_tasks(backend)) == dispatch.PLACES_PER_WORKER
    assert next_tasks(backend) == retiring(backend) == []


def test_an_account_with_many_jobs_cannot_push_out_anothers_only_job(backend):
    only = submit(backend, account="modest")
    for _ in range(3 * dispatch.PLACES_PER_WORKER):
        submit(backend, account="busy")
    next_tasks(backend)
    age_leases(backend)
    assert len(next_tasks(backend)) == dispatch.PLACES_PER_WORKER - 1
    assert only.id not in retiring(backend)


def test_each_worker_gets_one_task_of_a_job(backend):
    for worker in ("a", "b"):
        presence.announce(backend.redis, worker)
    submit(backend)
    (_, first), (_, second) = queued_tasks(backend)
    assert dispatch.start(backend.redis, first, "b") == "started"
    assert dispatch.start(backend.redis, second, "b") == "no_place"
    assert next_tasks(backend, "a") == []
    assert dispatch.start(backend.redis, second, "a") == "started"
    assert dispatch.start(backend.redis, second, "a") == "gone"


def test_what_is_held_under_a_lease_that_is_not_in_the_table_is_put_back(backend):
    job = submit(backend)
    [(_, lease)] = next_tasks(backend)
    take(backend, (job.id, lease))
    backend.redis.delete("lw:leases", "lw:leases:ends")
    backend.redis.set("lw:shifts:solo", lease)
    for key in backend.redis.hkeys(f"lw:job:{job.id}:pending"):
        backend.redis.hset(f"lw:job:{job.id}:strikes", key, 1)
    [heir] = next_tasks(backend)
    for _ in range(3):
        commit(backend, heir, take(backend, heir))
    assert records.find(backend, job.id).tally.completed == 3


def test_a_job_whose_tasks_keep_breaking_off_fails_with_the_cause(backend):
    job = submit(backend)
    while records.find(backend, job.id).is_open:
        backend.redis.zadd("lw:turns:ann", {job.id: 0})
        [(_, task)] = next_tasks(backend)
        dispatch.stop(backend.redis, task, Problem(Code.UNAVAILABLE, "The store failed."))
    report = records.report(backend, records.find(backend, job.id))
    assert (report.status, report.error["detail"]) == ("failed", "The store failed.")


def test_an_account_has_a_limit_on_open_jobs(backend):
    backend = replace(backend, job_settings=replace(backend.job_settings, max_open_jobs=1))
    first = submit(backend, idempotency_key="k")
    assert submit(backend, idempotency_key="k").id == first.id
    with pytest.raises(Problem) as raised:
        submit(backend)
    assert raised.value.code is Code.QUEUE_FULL
    records.cancel(backend, first)
    assert submit(backend).is_open


def test_orphans_are_swept_and_expired_jobs_leave_nothing(backend):
    job = submit(backend)
    [task] = next_tasks(backend)
    commit(backend, task, take(backend, task))
    backend.store.put(blobs.path(job.id, "orphan"), b"written just before a crash")
    retention.sweep(backend, job.id)
    assert len(list(backend.store.paths("jobs"))) == 2
    assert len(list(results.lines(backend, records.find(backend, job.id)))) == 3

    retention.apply(replace(backend, settings=replace(backend.settings, retention=0)))
    assert list(backend.store.paths("jobs")) == []
    assert backend.redis.keys(f"*{job.id}*") == []


def test_the_list_of_a_batch_that_was_never_made_is_swept(backend, monkeypatch):
    request, who = BatchRequest(urls=["http://a.test/"]), Submitter(Payer("ann"))
    made = start_batch(backend, who, request)
    monkeypatch.setattr("worker.jobs.submit._CREATE", lambda *_, **__: sys.exit("killed"))
    with pytest.raises(SystemExit):
        start_batch(backend, who, request)
    assert len(list(backend.store.paths("jobs"))) == 2
    monkeypatch.setattr("worker.jobs.retention._SWEEP_DELAY_SECONDS", -1)
    retention.apply(backend)
    assert list(backend.store.paths("jobs")) == [f"jobs/{made.id}/urls.jsonl.zst"]
