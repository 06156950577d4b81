"""Workers that share nothing but Redis and a real S3 server."""

import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress

import httpx
import pytest

from lacewing.problems import Problem
from tests.harness import jobs
from tests.harness.site import Reply
from tests.harness.waiting import wait_until
from worker.store import Store

LOCATION = "s3://pages/lacewing"
CREDENTIALS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "local"}


def free_ports(count):
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


@pytest.fixture
def s3_store(tmp_path, monkeypatch):
    if not (weed := shutil.which("weed")):
        pytest.skip("needs SeaweedFS (`weed`) on PATH")
    parts = ("s3", "master", "volume", "filer")
    flags = [f"-{part}.port{protocol}" for part in parts for protocol in ("", ".grpc")]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    command = [weed, "server", "-s3", f"-dir={tmp_path}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16"]
    command += [*(f"{flag}={port}" for flag, port in ports.items())]
    settings = CREDENTIALS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['-s3.port']}"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    store = Store(LOCATION)

    def takes_objects():
        with suppress(httpx.TransportError, Problem):
            httpx.post(f"http://127.0.0.1:{ports['-filer.port']}/buckets/pages/", trust_env=False)
            store.put("probe", b"x")
            return True

    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(takes_objects, timeout=90, interval=0.5)
            yield store
        finally:
            server.kill()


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
