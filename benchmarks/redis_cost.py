"""What work costs Redis, which all machines share, and so how many busy workers one can feed.

    python -m benchmarks.redis_cost [FOLDER]

FOLDER holds the pages of the wide batch, as for `benchmarks.wide_batch`.
"""

import argparse
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.measuring import cpu_seconds
from benchmarks.wide_batch import SETTINGS, batch_of, slow_web
from tests.harness import jobs
from tests.harness.site import Site
from tests.harness.stack import Stack

PAGES, SCRAPES = 3000, 500


@contextmanager
def measured(stack, name, count):
    redis, worker = stack.redis(), stack.pids()["worker-1"]
    before, working = redis.info(), -cpu_seconds(worker)
    yield
    after = redis.info()
    working += cpu_seconds(worker)
    seconds, kept = (
        sum(after[field] - before[field] for field in fields)
        for fields in (("used_cpu_user", "used_cpu_sys"), ("used_memory",))
    )
    print(
        f"{name}: {seconds / count * 1000:.2f} ms of Redis's CPU and {working / count * 1000:.1f}"
        f" of a worker's, so {working / seconds:.0f} workers; {kept / count:,.0f} bytes kept"
    )


def run_job(stack, name, count, kind, **body):
    with measured(stack, name, count):
        job_id = jobs.start(stack, kind, **body)
        # Polling would add to the cost.
        stack.client.get(f"/v1/crawl/{job_id}/events?brief=true").raise_for_status()
    job = jobs.status(stack, job_id)
    assert job["completed"] + job["failed"] == count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    site = Site()
    root = jobs.grow_tree(site, PAGES)
    with closing(Stack()) as stack:
        jobs.finished(stack, jobs.start(stack, url=root, limit=50))
        run_job(stack, "A tiny page of a crawl", PAGES, "crawl", url=root, limit=0)
        with measured(stack, "A scrape of one", SCRAPES):
            for number in range(SCRAPES):
                body = {"url": site.url(f"/p/{number}"), "store_in_cache": False}
                stack.client.post("/v1/scrape", json=body).raise_for_status()
    with slow_web(folder) as listing, closing(Stack(SETTINGS)) as stack:
        body = batch_of(listing).body
        run_job(stack, "A page of a wide batch", len(body["urls"]), "batch", **body)


if __name__ == "__main__":
    main()
