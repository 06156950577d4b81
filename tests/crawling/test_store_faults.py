"""A store that is nearly full, gone or damaged."""

import io
import zipfile

import pytest

from cli.serving.redis_server import private_url
from tests.harness import jobs
from tests.harness.site import article
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until
from worker.backend import Backend
from worker.jobs import index, records, retention
from worker.settings import JobSettings, StorageSettings


@pytest.fixture(scope="module")
def stack():
    own = Stack()
    yield own
    own.close()


def backend_of(stack, **settings):
    store = (stack.data_dir / "store").as_uri()
    storage = StorageSettings(redis_url=private_url(stack.data_dir), store_url=store, **settings)
    return Backend.open(storage, JobSettings())


def crawl(stack, url, **options):
    return jobs.finished(stack, jobs.start(stack, url=url, **options))


def truncate_last_blob(stack, job_id):
    """Returns how many lines it held."""
    row = [row for row in index.rows(backend_of(stack), job_id) if row.start < row.end][-1]
    file = stack.data_dir / f"store/jobs/{job_id}/{row.blob}.jsonl.zst"
    file.write_bytes(file.read_bytes()[:-20])
    return row.end - row.start


def test_retention_frees_a_nearly_full_disk_and_keeps_inherited_pages(stack, site):
    url = jobs.grow_tree(site, 12)
    old = crawl(stack, url)["id"]
    new = crawl(stack, url, since=old, limit=2)["id"]
    full = backend_of(stack, min_free_disk_mb=10**9)
    full.redis.zadd("lw:jobs:ended", {old: 1})
    retention.apply(full)
    assert not records.find(full, old)
    wait_until(lambda: not list(full.store.paths(f"jobs/{old}")))
    assert crawl(stack, url, since=new)["changes"] == {"unchanged": 12}


def test_a_job_that_cannot_be_purged_does_not_block_the_next(stack, site):
    site["/"] = article("Here")
    blocked, next_one = (crawl(stack, site.url())["id"] for _ in range(2))
    crawl(stack, site.url(), since=blocked)
    for file in stack.data_dir.glob(f"store/jobs/{blocked}/*"):
        file.unlink()
    backend = backend_of(stack)
    backend.redis.zadd("lw:jobs:ended", {blocked: 1, next_one: 2})
    retention.apply(backend)
    assert not records.find(backend, next_one)


def test_a_truncated_blob_costs_only_its_own_lines_and_is_named(stack, site):
    url = jobs.grow_tree(site, 30)
    job_id = crawl(stack, url, max_concurrency=2)["id"]
    lost, path = truncate_last_blob(stack, job_id), f"/v1/crawl/{job_id}"
    notice = f"it lacks {lost} of the results. The store's file jobs/{job_id}/"
    archive = zipfile.ZipFile(io.BytesIO(stack.client.get(f"{path}/export").content))
    assert len(archive.namelist()) == 30 - lost + 1
    assert notice in archive.read("INCOMPLETE.txt").decode()
    for name in ("llms.txt", "llms-full.txt"):
        assert notice in stack.client.get(f"{path}/export", params={"format": name}).text
    assert [line["ok"] for line in jobs.results(stack, job_id)].count(False) == lost
    assert stack.client.get(f"{path}/events").text.count('"type":"page"') == 30
    assert stack.client.get(f"/v2/crawl/{job_id}").is_success
    assert crawl(stack, url, since=job_id)["changes"] == {"unchanged": 30 - lost, "added": lost}


def test_health_needs_the_store(stack):
    moved = (stack.data_dir / "store").rename(stack.data_dir / "elsewhere")
    answer = stack.client.get("/health")
    moved.rename(stack.data_dir / "store")
    assert (answer.status_code, answer.json()["store"]) == (503, False)
    assert stack.client.get("/health").status_code == 200
