"""Workers that share nothing but Redis and a real S3 server."""

import shutil

import pytest

from lacewing.problems import Problem
from tests.harness import jobs
from tests.harness.s3 import CREDENTIALS, LOCATION, seaweedfs
from tests.harness.site import Reply
from worker.store import Store


@pytest.fixture
def s3_store(tmp_path):
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS (`weed`) on PATH")
    with seaweedfs(tmp_path):
        yield Store(LOCATION)


def test_a_crawl_is_stored_read_and_purged_on_s3(s3_store, make_stack, site):
    stack = make_stack({"LACEWING_STORE_URL": LOCATION})
    stack.add_worker()
    job = jobs.finished(stack, jobs.start(stack, url=jobs.grow_tree(site, 120)))
    assert len({line["url"] for line in jobs.results(stack, job["id"])}) == 120
    assert list(s3_store.paths("jobs"))
    found = stack.client.get(f"/v1/crawl/{job['id']}/search?query=leaf 7919").json()
    assert found["results"][0]["url"] == site.url("/p/1")
    assert not list(stack.data_dir.glob("store/**/*.zst"))
    assert stack.client.delete(f"/v1/crawl/{job['id']}?purge=true").is_success
    assert not list(s3_store.paths("jobs"))
    assert stack.client.get("/health").json()["store"]
    missing = Store("s3://missing/lacewing")
    assert not missing.is_reachable()
    with pytest.raises(Problem, match="NoSuchBucket"):
        missing.get("key")


@pytest.fixture
def mock_s3(site, monkeypatch):
    for name, value in (CREDENTIALS | {"AWS_ENDPOINT_URL": site.origin}).items():
        monkeypatch.setenv(name, value)
    return Store(LOCATION)


@pytest.mark.parametrize(("status", "code"), [(403, "InvalidAccessKeyId"), (400, "ExpiredToken")])
def test_an_error_keeps_its_code_and_message(mock_s3, site, status, code):
    fields = f"<Code>{code}</Code>\n<Message>Not so.</Message><Token-0>hush</Token-0>"
    site["*"] = Reply(f'<?xml version="1.0" encoding="UTF-8"?>\n<Error>{fields}</Error>', status)
    with pytest.raises(Problem, match=f"{status}.*{code}: Not so.$") as caught:
        mock_s3.get("key")
    assert "hush" not in str(caught.value) and not mock_s3.is_reachable()


def test_deleting_needs_no_bulk_request(mock_s3, site):
    site["*"] = lambda hit: Reply(status=204 if hit.method == "DELETE" else 501)
    site["/pages/lacewing/gone"] = Reply(status=404)
    mock_s3.delete("a", "b")
    assert sorted(site.paths()) == ["/pages/lacewing/a", "/pages/lacewing/b"]
    mock_s3.delete("gone", *map(str, range(30)))
    assert len(set(site.paths())) == 33


def test_a_server_whose_bucket_is_refused_starts_and_says_why(mock_s3, site, make_stack):
    site["*"] = Reply("<?xml?>\n<Error><Code>AccessDenied</Code></Error>", 403)
    stack = make_stack({"LACEWING_STORE_URL": LOCATION})
    assert "LACEWING_STORE_URL cannot be reached" in stack.log()
    assert stack.client.get("/health").status_code == 503
    assert "AccessDenied" in stack.client.post("/v1/batch", json={"urls": [site.url()]}).text
