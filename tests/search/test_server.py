import json
import subprocess
from itertools import pairwise

import pytest

from lacewing.decoding import build
from lacewing.search import SearchResults
from tests.harness.search import brave, rows, searxng
from tests.harness.site import Site, article
from tests.harness.stack import LACEWING, Stack, environment
from tests.http_api.helpers import at_once, problem


@pytest.fixture(scope="module")
def backends():
    site = Site()
    site["/web/search"] = brave(rows(3))
    yield site
    site.stop()


@pytest.fixture(scope="module")
def client(backends):
    settings = {
        "LACEWING_SEARXNG_URL": backends.url(),
        "LACEWING_BRAVE_URL": backends.url(),
        "LACEWING_BRAVE_API_KEY": "key",
    }
    stack = Stack(settings, workers=2)
    yield stack.client
    stack.close()


def test_paging_sees_one_list_and_a_cache_hit_is_free(client, backends):
    backends["/search"] = searxng(rows(25))
    first = client.get("/v1/search", params={"q": "paged", "limit": 4}).json()
    assert (first["count"], first["next_offset"], first["credits"]) == (4, 4, 1)
    assert first["results"][0].keys() == {"title", "url", "description", "highlights", "relevance"}

    # The backend's order has changed, but its first page is not asked for again.
    backends["/search"] = searxng(rows(25)[9::-1] + rows(25)[10:])
    second = client.post("/v1/search", json={"query": "paged", "limit": 4, "offset": 4}).json()
    rest = client.post("/v1/search", json={"query": "paged", "limit": 50, "offset": 8}).json()
    assert (second["cached"], second["credits"], rest["credits"]) == (True, 0, 1)
    found = [one["url"] for part in (first, second, rest) for one in part["results"]]
    assert found == [url for url, _, _ in rows(25)]


def test_each_result_gains_its_page_or_its_problem(client, backends, site):
    site["/good"] = article("Good")
    backends["/search"] = searxng([(site.url(path), "", "") for path in ("/good", "/gone")])
    response = client.post("/v1/search", json={"q": "pages", "scrape": {"formats": ["text"]}})
    answer = build(SearchResults, response.json())
    good, gone = answer.results
    assert "called Good" in good.page.text
    assert (gone.page, gone.error["target_status"]) == (None, 404)
    assert answer.credits == 2


def test_brave_gets_one_query_a_second_over_all_workers(client, backends):
    backends["/search"] = None
    calls = [lambda n=n: client.get("/v1/search", params={"q": f"brave {n}"}) for n in range(3)]
    assert [response.json()["backend"] for response in at_once(calls)] == ["brave"] * 3
    arrivals = [hit.at for hit in backends.hits if hit.path.startswith("/web")]
    # Load can delay one request towards the next, but not by half their distance.
    assert all(later - earlier > 0.5 for earlier, later in pairwise(arrivals))


def test_a_server_with_no_backend_says_so(stack):
    problem(stack.client.get("/v1/search?q=x"), "SERVICE::NOT_CONFIGURED")


def test_the_command_needs_no_server(site):
    site["/page"] = article("Found")
    site["/search"] = searxng([(site.url("/page"), "Found \x1b[31m", "A page."), *rows(1)])
    settings = {"LACEWING_SEARXNG_URL": site.url(), "LACEWING_ALLOW_NETWORKS": "127.0.0.1"}

    def run(*flags):
        command = [*LACEWING, "search", "a", "page", "--limit", "1", *flags]
        return subprocess.run(
            command, env=environment(settings), capture_output=True, encoding="utf-8", check=True
        )

    plain = run()
    assert plain.stdout == f"Found \N{REPLACEMENT CHARACTER}[31m\n{site.url('/page')}\nA page.\n"
    assert "--offset 1" in plain.stderr
    assert "called Found" in json.loads(run("--scrape").stdout)["results"][0]["page"]["markdown"]
