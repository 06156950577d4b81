"""Each route and each status, through the real stack."""

import json
import time

import psutil
import pytest

from tests.harness.site import Reply, redirect
from tests.harness.waiting import wait_until
from tests.http_api.helpers import problem
from tests.typed.conftest import ROOT, basket, fruit


def test_a_url_and_a_resource_are_one_page(server, orchard, get, id):
    orchard[f"/fruit/{id}"] = fruit("Pear", "1,250.5 g")
    typed = f" WWW.Orchard.example/fruit/{id}/?utm_source=mail#top"
    first = server.client.get("/v1/extract", params={"url": typed}).json()
    assert first["site"] == {"domain": "orchard.example", "name": "The orchard"}
    assert (first["status"], first["cached"], first["credits"]) == ("success", False, 1)
    assert first["url"] == f"https://orchard.example/fruit/{id}"
    assert first["data"]["fruit"].items() >= {"name": "Pear", "weight": 1250.5}.items()
    assert first["data"]["fruit"]["@type"] == "Product"
    assert first.keys().isdisjoint({"cached_at", "error", "pagination"})
    marks = {"cached": True, "cached_at": first["extracted_at"], "credits": 0}
    assert get("fruit", id) == first | marks
    assert orchard.paths().count(f"/fruit/{id}") == 1


def test_each_locale_has_its_own_page(server, orchard, get, id):
    orchard[f"/fruit/{id}"], orchard[f"/de/fruit/{id}"] = fruit("Pear"), fruit("Birne")
    url = f"orchard.example/de/fruit/{id}"
    answers = [
        get("fruit", id),
        get("fruit", id, locale="DE"),
        server.client.get("/v1/extract", params={"url": url}).json(),
        server.client.get("/v1/extract", params={"url": url, "locale": "en"}).json(),
    ]
    assert [(one["locale"], one["data"]["fruit"]["name"], one["cached"]) for one in answers] == [
        ("en", "Pear", False), ("de", "Birne", False), ("de", "Birne", True), ("en", "Pear", True),
    ]  # fmt: skip


def test_resources_narrows_the_answer_but_not_the_cache(orchard, get, id):
    orchard[f"/baskets/{id}"] = basket("Monday", "plum")
    assert list(get("basket", id, resources="itemList")["data"]) == ["item_list"]
    whole = get("basket", id)
    assert (list(whole["data"]), whole["cached"]) == (["basket", "item_list"], True)


@pytest.mark.parametrize(
    "path", ["/v1/extract?url=nowhere.example/a", "/v1/sites/nowhere.example/a"]
)
def test_no_matching_site(server, path):
    response = server.client.get(path)
    body = response.json()
    assert (response.status_code, body["status"], body["data"]) == (404, "no_matching_site", None)
    assert (body["error"]["kind"], body["error"]["hostname"]) == (body["status"], "nowhere.example")


def test_a_url_that_is_no_resource(server):
    body = server.client.get("/v1/extract?url=orchard.example/about").json()
    assert (body["status"], body["error"]["kind"]) == ("error", "no_matching_resource")
    assert "/fruit/{id}" in body["error"]["diagnostics"]["hint"]


@pytest.mark.parametrize(
    ("page", "status", "kind", "said"),
    [
        (Reply("<h1>No</h1>", status=403), "blocked", "blocked", "403"),
        ("<h1>Access denied</h1><p>Prove that you are human.</p>", "blocked", "blocked", "human"),
        (Reply("<h1>Gone</h1>", status=404), "error", "upstream_status", "404"),
        (Reply(fruit("Half"), status=206), "error", "upstream_status", "206"),
        ("<p>The heading has moved elsewhere.</p>", "error", "invalid_data", "`name`: nothing"),
        (fruit("Pear", "1.250,5"), "error", "extraction_failed", "`fruit` raised ValueError"),
    ],
)
def test_failures(orchard, get, id, page, status, kind, said):
    orchard[f"/fruit/{id}"] = page
    body = get("fruit", id)
    assert (body["status"], body["error"]["kind"]) == (status, kind)
    assert (body["data"], body["credits"]) == (None, 0)
    assert said in body["error"]["detail"]


def test_another_sites_page_is_not_extracted(orchard, site, get, id):
    site["/"], orchard[f"/fruit/{id}"] = fruit("Domain for sale"), redirect(site.url())
    assert "redirects out of the site" in get("fruit", id)["error"]["detail"]


def test_forbidden_by_robots(orchard, get):
    orchard["/fruit/forbidden"] = fruit("Apple")
    assert get("fruit", "forbidden", fresh=True)["status"] == "forbidden_by_robots"
    assert "/fruit/forbidden" not in orchard.paths()


def test_the_sites_own_rate_limit(server, orchard):
    orchard["/first"] = orchard["/second"] = fruit("Snail")
    first, second, again = (
        server.client.get(f"/v1/extract?url=slow.example/{name}")
        for name in ("first", "second", "first")
    )
    assert first.json()["status"] == again.json()["status"] == "success"
    assert (second.status_code, second.json()["status"]) == (429, "rate_limited")
    assert int(second.headers["Retry-After"]) > 60
    assert "/second" not in orchard.paths()


def test_versions(orchard, get, id):
    orchard[f"/fruit/{id}"] = fruit("Pear")
    assert get("fruit", id, version="2.9.1")["status"] == "success"
    body = get("fruit", id, http=409, version="1.2.0")
    assert (body["status"], body["data"]) == ("error", None)
    facts = {"site": "orchard.example", "client_version": "1.2.0", "server_version": "2.1.0"}
    assert body["error"].items() >= {"kind": "site_version_mismatch", **facts}.items()


def test_each_slot_of_a_batch_stands_alone(server, orchard, id):
    orchard[f"/fruit/{id}"], orchard[f"/de/fruit/{id}"] = fruit("Pear"), fruit("Birne")
    named = {"site": "orchard.example", "resource": "fruit", "params": {"id": id}}
    requests = [
        {"url": f"orchard.example/fruit/{id}"},
        named | {"version": "2.0.0", "locale": "en"},
        named | {"version": "3.0.0"},
        {"url": "nowhere.example"},
        {"ulr": "x"},
    ]
    response = server.client.post("/v1/extract", json={"requests": requests, "locale": "de"})
    slots = response.json()["results"]
    assert response.status_code == 200
    assert [slot["data"]["fruit"]["name"] for slot in slots[:2]] == ["Birne", "Pear"]
    assert [(slot["status"], slot["error"]["status"]) for slot in slots[2:]] == [
        ("error", 409), ("no_matching_site", 404), ("error", 400),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("", "`id` is missing"),
        ("id=a&frsh=true", "Did you mean `fresh`?"),
        ("id=..", "`..`"),
        ("id=a&locale=fr", "no locale 'fr'"),
        ("id=a&resources=basket", "no resource `basket`"),
        ("id=a&paginate=true", "`paginate` cannot apply"),
        ("id=a&maxPages=2", "only with `paginate`"),
        ("id=a&version=latest", "such as 1.2.0"),
        ('id=a&params={"id":"b"}', "inside `params`"),
    ],
)
def test_a_malformed_request_is_a_problem(server, query, said):
    response = server.client.get(f"/v1/sites/orchard.example/fruit?{query}")
    assert said in problem(response, "REQUEST::INVALID_PARAMETER")["detail"]


@pytest.mark.parametrize("body", [{}, {"requests": []}, {"requests": [{"url": "a.example"}] * 101}])
def test_a_malformed_batch_is_a_problem(server, body):
    problem(server.client.post("/v1/extract", json=body), "REQUEST::INVALID_PARAMETER")


def test_a_site_that_needs_the_browser(server, orchard, id):
    script = "document.body.innerHTML = '<h1>Drawn late</h1><a href=/more>A page of its own</a>'"
    orchard[f"/{id}"] = f"<body><script>setTimeout(() => {{{script}}}, 100)</script>"
    body = server.client.get(
        f"/v1/extract?url=scripted.example/{id}&timeout=100", timeout=110
    ).json()
    assert (body["status"], body["credits"]) == ("success", 5), body
    assert body["data"]["product"]["name"] == "Drawn late"
    assert body["data"]["product"]["url"] == "https://scripted.example/more"


def test_the_shipped_sites(server, orchard):
    def saved(name):
        return (ROOT / f"sites/{name}.html").read_text()

    def data(path):
        return server.client.get(f"/v1/{path}").json()["data"]

    orchard["/wiki/AC/DC%3F%20100%25"] = saved("wikipedia/fixtures/article")
    orchard["/wiki/Category:Insekt"] = saved("wikipedia/fixtures/category")
    orchard["/library/json.html"] = saved("python_docs/fixtures/module").replace("pebbles", "json")
    assert data("sites/en.wikipedia.org/article?title=AC/DC%3F+100%25")["article"]["headline"]
    assert list(data("extract?url=de.wikipedia.org/wiki/Kategorie:Insekt")) == [
        "category",
        "item_list",
    ]
    tool = data("sites/docs.python.org/module?name=json.tool")["module"]
    assert (tool["title"], tool["functions"][0]["name"]) == ("On the command line", "main")


def test_discovery(server):
    def get(path):
        return server.client.get(f"/v1/{path}").json()

    listing = get("sites")
    wikipedia = next(site for site in listing["sites"] if site["name"] == "Wikipedia")
    assert wikipedia["resources"][0]["schema"] == "Article"
    assert wikipedia["resources"][0]["params"] == {
        "title": {"type": "string", "required": True, "default": None}
    }
    assert ["not ready" in broken["error"] for broken in listing["broken"]] == [True]
    detail = get("sites/orchard.example")
    assert detail["locales"] == {"strategy": "path", "default": "en", "available": ["en", "de"]}
    assert detail["rate_limit"] == {"requests_per_second": 1000, "max_concurrent": 32}
    assert detail["resources"][0]["ttl"] == {"default": 3600, "min": 600, "max": 604_800}
    assert {"name": "Article", "sites": ["en.wikipedia.org"]} in get("schemas")["schemas"]
    provider = {"domain": "orchard.example", "name": "The orchard", "resource": "fruit"}
    assert provider in get("schemas/Product/sites")["sites"]
    assert "@type" in get("schemas/article")["required"]
    assert get("schemas/ItemList")["type"] == "array"
    assert get("schemas/Basket")["code"] == "ERR::REQUEST::CONFLICT"
    assert list(get("schemas/Basket?site=slow.example")["properties"]) == ["title"]
    for missing in ("sites/nowhere.example", "schemas/Recipe", "sites/orchard.example/fruits"):
        assert get(missing)["status"] == 404


def test_the_api_loads_no_sites_code(server):
    server.client.get("/v1/sites").raise_for_status()
    maps = {name: psutil.Process(pid).memory_maps() for name, pid in server.pids().items()}
    with_pydantic = [name for name in maps if any("pydantic" in one.path for one in maps[name])]
    assert with_pydantic == ["worker-1"]


def test_a_sites_traceback_is_in_the_workers_log(server, orchard, get, id):
    orchard[f"/fruit/{id}"] = fruit("Pear", "1.250,5")
    get("fruit", id)
    (line,) = [
        line for line in server.log().splitlines() if "`fruit` failed" in line and id in line
    ]
    assert "spider.py" in json.loads(line)["exception"]


def test_an_extraction_that_is_stuck_in_native_code_is_ended(server, orchard, get, id):
    orchard[f"/brambles/{id}-stuck"] = fruit("Endless")
    orchard[f"/brambles/{id}"] = fruit("Blackberry")
    get("bramble", id)
    assert get("bramble", f"{id}-stuck", timeout=1)["error"]["kind"] == "timeout"
    # That is too short for the next child to start.
    wait_until(lambda: get("bramble", id, fresh=True, timeout=0.3)["status"] == "success")


def test_requests_queue_for_the_sites_few_places(server, orchard, id):
    page = (ROOT / "sites/example_shop/fixtures/product.html").read_text()
    inside, crowds = set(), []

    def slowly(hit):
        inside.add(hit.path)
        crowds.append(len(inside))
        time.sleep(0.4)
        inside.remove(hit.path)
        return page

    paths = [f"/products/{id}-{number}" for number in range(6)]
    for path in paths:
        orchard[path] = slowly
    batch = {"requests": [{"url": f"shop.example{path}"} for path in paths]}
    slots = server.client.post("/v1/extract", json=batch).json()["results"]
    assert [slot["status"] for slot in slots] == ["success"] * 6
    assert max(crowds) <= 4
