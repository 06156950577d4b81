import json
import re
import subprocess
from pathlib import Path

import pytest

from lacewing import Client, Code, Problem
from tests.harness.assistant import connected
from tests.harness.site import Reply
from tests.harness.stack import LACEWING, environment
from tests.harness.whole import ADMIN_SECRET, KEY
from tests.retrieval.conftest import SETTINGS, doc

MANUAL = (Path(__file__).parents[2] / "docs/answers.md").read_text()


@pytest.fixture
def client(whole_stack):
    with Client(whole_stack.url, api_key=KEY, admin_secret=ADMIN_SECRET) as made:
        yield made


def test_a_job_is_searched_by_its_owner_until_it_is_purged(whole_stack, client, manual):
    crawl, batch = client.crawl(manual.url()), client.batch([manual.url("/settings")])
    for job in (crawl, batch):
        job.wait()
        best = job.search("max_wal_size").results[0]
        assert (best.url, best.title) == (manual.url("/settings#max"), "Settings")
        assert best.headings == ["Settings", "Write-ahead log", "max_wal_size"]
    assert len(crawl.search("hound").results) == 1
    assert crawl.search("").results == crawl.search('"*(').results == []

    refreshed = client.crawl(manual.url(), since=crawl.id)
    refreshed.wait()
    assert refreshed.search("checkpoints").results[0].url == manual.url("/settings#max")

    stranger = {"Authorization": f"Bearer {client.sign_up('stranger@example.com').api_key}"}
    route = f"/v1/batch/{batch.id}/search?query=log"
    assert whole_stack.client.get(route, headers=stranger).status_code == 404
    files = Path(whole_stack.data_dir, "search")
    assert list(files.glob(f"{batch.id}*"))
    batch.cancel(purge=True)
    assert not list(files.glob(f"{batch.id}*"))
    with pytest.raises(Problem) as raised:
        batch.search("log")
    assert raised.value.code is Code.NOT_FOUND


def test_the_recipe_keeps_a_vector_store_in_step(client, manual):
    from qdrant_client import QdrantClient

    recipe = {}
    exec(re.search(r"```python\n(from qdrant.*?)```", MANUAL, re.DOTALL)[1], recipe)
    store, embedded = QdrantClient(":memory:"), []

    def embed(texts):
        embedded.extend(texts)
        return [[len(text), 1.0] for text in texts]

    def sync(since):
        job = recipe["sync"](client, store, embed, manual.url(), since)
        wanted = {chunk.id: chunk.text for page in job.results() for chunk in page.chunks or []}
        points, _ = store.scroll("site", limit=1000)
        assert {point.id.replace("-", ""): point.payload["text"] for point in points} == wanted
        return job

    store.create_collection("site", recipe["models"].VectorParams(size=2, distance="Cosine"))
    first = sync(None)
    embedded.clear()
    manual["/settings"] = SETTINGS.replace("a signal", "a command") + "<a href='/new'>New</a>"
    manual["/new"] = doc("New", "This page was added after the first crawl.")
    manual["/pets"] = manual["/copy"] = Reply(status=404)
    second = sync(first.id)
    assert len(embedded) == 2
    assert {page.url for page in second.pages(change=["added"])} == {manual.url("/new")}
    assert len(list(second.pages(change=["removed", "modified"]))) == 3


def test_an_output_is_searched_and_a_refresh_embeds_what_changed(manual, endpoint, tmp_path):
    settings = {"LACEWING_HOST_RPS": "0", "LACEWING_EMBEDDING_URL": endpoint.url("/v1")}

    def run(*arguments):
        command = [*LACEWING, *arguments]
        ran = subprocess.run(command, env=environment(settings), cwd=tmp_path, capture_output=True)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    run("crawl", manual.url(), "-o", "docs/")
    assert json.loads(run("find", "docs", "dog", "--json"))["results"][0]["title"] == "Pets"
    endpoint.texts.clear()
    manual["/settings"] = SETTINGS.replace("a signal", "a lever")
    run("crawl", manual.url(), "-o", "docs/")

    flags = ["mcp", "--allow-network", "127.0.0.1/32", "--output", str(tmp_path / "docs")]
    with connected(flags, settings) as assistant:
        assert "/settings#end" in assistant.ask("search_crawl", id="docs", query="lever", limit=1)
        assert ["lever" in text for text in endpoint.texts] == [True, True]
        assert "NOT_FOUND" in assistant.error("search_crawl", id=str(tmp_path), query="lever")
