"""Jobs on real processes that are killed, starved or many."""

import json
import os
import shutil
import signal
from itertools import pairwise

import psutil
import pytest

from crawler.crawling.context import MAX_CRASHES
from tests.harness import jobs
from tests.harness.site import Reply, article
from tests.harness.waiting import wait_until
from worker.jobs.dispatch import PLACES_PER_WORKER

WEBHOOKS = {"LACEWING_WEBHOOK_NETWORKS": "127.0.0.1/32"}


def test_a_crawl_outlives_its_worker_api_and_redis(make_stack, site, make_site):
    stack, receiver = make_stack(WEBHOOKS | {"LACEWING_HOST_CONCURRENCY": "4"}), make_site()
    receiver["/hook"] = "ok"
    job_id = jobs.start(
        stack,
        url=jobs.grow_tree(site, 400, delay=0.05),
        webhook_url=receiver.url("/hook"),
        webhook_events=["page", "done"],
    )
    for step, victim in enumerate(("worker-1", "api", "redis"), 1):
        wait_until(lambda step=step: len(set(site.paths())) >= 90 * step, timeout=60)
        stack.kill(victim)
    stack.wait_until_healthy()

    job = jobs.finished(stack, job_id)
    urls = sorted(site.url(f"/p/{number}") for number in range(400))
    assert sorted(line["url"] for line in jobs.results(stack, job_id)) == urls
    assert (job["status"], job["completed"], job["credits"]) == ("completed", 400, 400)
    assert stack.client.get("/v1/usage").json()["credits"] == 400
    wait_until(lambda: json.loads(receiver.hits[-1].body)["event"] == "done", timeout=60)
    events = {(event := json.loads(hit.body))["event_id"]: event for hit in receiver.hits}
    assert sorted(event["page"]["url"] for event in list(events.values())[:-1]) == urls


@pytest.mark.timeout(240)
def test_a_page_that_kills_its_worker_fails_alone(make_stack, site):
    stack = make_stack()
    redis = stack.redis()

    def poison(hit):
        os.kill(stack.pids()["worker-1"], signal.SIGKILL)
        # Each death takes a lease to be noticed, so the later ones are only counted.
        for key in redis.keys("lw:job:*:strikes"):
            for entry, strikes in redis.hgetall(key).items():
                if int(strikes) == 2 and redis.hexists(key.replace(b"strikes", b"pending"), entry):
                    redis.hset(key, entry, MAX_CRASHES - 1)

    site["/poison"] = poison
    site["*"] = lambda hit: Reply(article(hit.path), delay=0.2)
    urls = [site.url(path) for path in ("/a", "/b", "/poison", "/c", "/d")]
    job = jobs.finished(stack, jobs.start(stack, "batch", urls=urls), timeout=200)
    assert (job["status"], job["completed"]) == ("partial", 4)
    [failure] = job["failed_urls"]
    assert failure["url"] == site.url("/poison")
    assert "died" in failure["error"]["detail"]


def test_a_page_that_many_workers_died_holding_is_read_in_another_process(make_stack, site):
    site["/"] = article("Innocent")
    stack = make_stack(workers=0)
    job_id = jobs.start(stack, "batch", urls=[site.url()])
    redis = stack.redis()
    [queue] = redis.keys(f"lw:job:{job_id}:lane:*")
    redis.hset(f"lw:job:{job_id}:strikes", redis.lindex(queue, 0).split()[0], MAX_CRASHES - 1)
    worker = stack.add_worker()
    assert jobs.finished(stack, job_id)["status"] == "completed"
    assert psutil.Process(worker.pids()["worker-1"]).children()


def test_three_workers_share_a_limit_and_a_rate(make_stack, site):
    rate = 40
    stack = make_stack({"LACEWING_HOST_RPS": rate}, workers=2)
    stack.add_worker()
    job = jobs.finished(stack, jobs.start(stack, url=jobs.grow_tree(site, 2000), limit=137))
    urls = [line["url"] for line in jobs.results(stack, job["id"])]
    assert len(urls) == len(set(urls)) == job["completed"] == 137
    # A busy machine can only stretch the run, so the whole of it is what can be asserted.
    times = [hit.at for hit in site.hits]
    assert sum(later - earlier for earlier, later in pairwise(times)) >= (len(times) - 5) / rate


def test_a_long_job_gives_way_to_a_new_one_and_is_not_blamed(make_stack, site):
    stack = make_stack()
    site["*"] = lambda hit: Reply(article(hit.path), delay=0.5)
    urls = [site.url(f"/{number}") for number in range(500)]
    for _ in range(PLACES_PER_WORKER):
        job_id = jobs.start(stack, "batch", urls=urls, max_concurrency=1)
        wait_until(lambda job_id=job_id: jobs.status(stack, job_id)["status"] == "running")
    redis = stack.redis()
    # In place of waiting until the leases have had their time.
    old = redis.hgetall("lw:leases")
    for lease, stored in old.items():
        redis.hset("lw:leases", lease, json.dumps(json.loads(stored) | {"granted": 0}))

    assert jobs.finished(stack, jobs.start(stack, "batch", urls=urls[:1]))["completed"] == 1
    wait_until(lambda: old.keys() - set(redis.hkeys("lw:leases")))
    assert not redis.keys("lw:job:*:strikes")


def test_a_nearly_full_disk_stops_the_job_and_keeps_its_results(make_stack, site):
    stack = make_stack({"LACEWING_HOST_CONCURRENCY": "2"})
    job_id = jobs.start(stack, url=jobs.grow_tree(site, 5000, delay=0.05), limit=0)
    wait_until(lambda: jobs.status(stack, job_id)["completed"] > 10)
    stack.env["LACEWING_MIN_FREE_DISK_MB"] = shutil.disk_usage(stack.data_dir).total >> 20
    stack.restart()

    job = jobs.finished(stack, job_id)
    assert job["status"] == "failed"
    assert "disk is nearly full" in job["error"]["detail"]
    assert len(jobs.results(stack, job_id)) == job["completed"] > 10
    assert stack.client.post("/v1/crawl", json={"url": site.url()}).status_code == 503


def test_a_hanging_host_holds_up_no_other_and_a_cancel_frees_it(stack, site, make_site):
    hanging = make_site()
    hanging["*"] = Reply(article("Late"), delay=100)
    site["*"] = lambda hit: article(hit.path)
    urls = [host.url(f"/{number}") for host in (hanging, site) for number in range(100)]
    job_id = jobs.start(stack, "batch", urls=urls, timeout=200)
    wait_until(lambda: jobs.status(stack, job_id)["completed"] == 100)
    assert stack.client.delete(f"/v1/batch/{job_id}").json()["status"] == "cancelled"
    redis = stack.redis()
    wait_until(lambda: not redis.exists(f"lw:host:127.0.0.1:{hanging.port}:permits"))
    assert len(jobs.results(stack, job_id)) == 100
