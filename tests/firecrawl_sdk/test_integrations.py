"""The requests of n8n, Dify, Open WebUI and LibreChat, replayed, and v1's SDK."""

import pytest
import requests
from firecrawl.v1.client import V1FirecrawlApp, V1JsonConfig

from tests.firecrawl_sdk.conftest import KEY
from tests.harness import model
from tests.harness.site import article
from tests.harness.waiting import wait_until

# What n8n's node 2.1 sends once its "Scrape Options" are opened.
N8N_OPTIONS = {
    "formats": [], "onlyMainContent": True, "includeTags": [], "excludeTags": [], "headers": {},
    "waitFor": 0, "mobile": False, "skipTlsVerification": False, "timeout": 30000, "actions": {},
    "location": {}, "removeBase64Images": True, "blockAds": True, "storeInCache": True,
    "proxy": "basic",
}  # fmt: skip
N8N_CRAWL = {"integration": "n8n", "prompt": "", "limit": 500, "maxConcurrency": 100}
# Dify's key check, but for its URL.
DIFY_CRAWL = {
    "includePaths": [], "excludePaths": [], "limit": 1, "scrapeOptions": {"onlyMainContent": True},
}  # fmt: skip
DIFY_SCRAPE = {"formats": ["markdown"], "onlyMainContent": True, "timeout": 30000}
LIBRECHAT = {"formats": ["markdown", "rawHtml"], "timeout": 7500}
OPEN_WEBUI = {"formats": ["markdown"], "skipTlsVerification": False, "removeBase64Images": True}


@pytest.fixture
def post(server):
    def send(path, body, **more):
        response = server.client.post(path, json=body, **more)
        assert response.status_code == 200 and response.json()["success"], response.text
        assert "did not apply" not in response.text
        return response.json()

    return send


@pytest.fixture
def ended(server):
    def wait(path):
        wait_until(lambda: server.client.get(path).json()["status"] in ("completed", "failed"))
        return server.client.get(path).json()

    return wait


@pytest.mark.parametrize(
    ("base", "body"),
    [
        pytest.param("/v2", {"integration": "n8n", "parsers": []} | N8N_OPTIONS, id="n8n"),
        pytest.param("/firecrawl/v2", DIFY_SCRAPE, id="Dify"),
        pytest.param("/firecrawl/v1", DIFY_SCRAPE, id="older Dify"),
        pytest.param("/v2", OPEN_WEBUI, id="Open WebUI"),
        pytest.param("/firecrawl/v1", {}, id="older Open WebUI"),
        pytest.param("/v2", LIBRECHAT | {"parsePDF": True}, id="LibreChat"),
        pytest.param("/firecrawl/v1", LIBRECHAT, id="LibreChat on v1"),
    ],
)
def test_scrape(post, site, base, body):
    site["/"] = article("Home")
    page = post(f"{base}/scrape", {"url": site.url()} | body)["data"]
    assert "called Home" in page["markdown"]
    assert (page["metadata"]["title"], page["metadata"]["sourceURL"]) == ("Home", site.url())


@pytest.mark.parametrize(
    ("base", "body", "paths"),
    [
        pytest.param("/v2", N8N_CRAWL, ["/", "/a", "/a/b"], id="n8n"),
        pytest.param("/firecrawl/v1", DIFY_CRAWL, ["/"], id="Dify's key check"),
        pytest.param("/firecrawl/v2", DIFY_CRAWL | {"limit": 2}, ["/", "/a"], id="Dify"),
        pytest.param(
            "/v2",
            {"maxDepth": 1, "limit": 5, "allowBackwardLinks": False, "allowExternalLinks": False}
            | {"scrapeOptions": {"onlyMainContent": False, "waitFor": 0}},
            ["/", "/a"],
            id="Dify's tool",
        ),
    ],
)
def test_crawl(server, post, ended, site, base, body, paths):
    site["/"], site["/a"], site["/a/b"] = article("Home", "/a"), article("A", "/a/b"), article("B")
    started = post(f"{base}/crawl", {"url": site.url()} | body)
    assert started["url"] == f"{server.url}{base}/crawl/{started['id']}"
    job = ended(started["url"])
    assert job["total"] == job["completed"] == len(paths) and "error" not in job
    assert [page["metadata"]["sourceURL"] for page in job["data"]] == list(map(site.url, paths))


def test_n8n_crawls_with_formats_and_a_header(post, ended, site):
    site["/"] = article("Home")
    form = {"formats": {"format": [{"type": "html"}]}, "headers": {"key": "X-Team", "value": "7"}}
    body = N8N_CRAWL | {"ignoreSitemap": True, "formats": ["html"]}
    started = post("/v2/crawl", body | {"url": site.url(), "scrapeOptions": N8N_OPTIONS | form})
    (page,) = ended(started["url"])["data"]
    assert "<h1>" in page["html"] and "markdown" not in page
    (hit,) = [hit for hit in site.hits if hit.path == "/"]
    assert hit.headers["X-Team"] == "7" and "/sitemap.xml" not in site.paths()


def test_n8ns_other_operations(server, post, ended, shop, backend):
    url, n8n = shop.url("/item/1"), {"integration": "n8n"}
    assert server.client.get("/v2/team/credit-usage").json()["data"]["remainingCredits"]
    asked = {"sitemap": "include", "includeSubdomains": False, "limit": 5000, "timeout": 10000}
    assert {"url": shop.url("/about")} in post("/v2/map", n8n | asked | {"url": shop.url()})[
        "links"
    ]

    asked = {"maxConcurrency": 100, "ignoreInvalidURLs": True, "zeroDataRetention": False}
    started = post("/v2/batch/scrape", n8n | N8N_OPTIONS | asked | {"urls": [url]})
    assert ended(started["url"])["completed"] == 1

    asked = {"prompt": "", "schema": {"name": "string", "price": "number"}, "ignoreSitemap": True}
    asked |= dict.fromkeys(["includeSubdomains", "enableWebSearch", "showSources"], False)
    started = post("/v2/extract", n8n | asked | {"urls": [url]})
    assert ended(f"/v2/extract/{started['id']}")["data"] == model.facts(1)
    assert b"Use this shape" in backend.hits[-1].body


@pytest.mark.parametrize(
    "body",
    [
        pytest.param({"sources": [{"type": "web"}], "timeout": 60000, "tbs": ""}, id="n8n"),
        pytest.param({"lang": "en", "country": "us", "scrapeOptions": {}}, id="Dify"),
        pytest.param({"timeout": 9000, "ignoreInvalidURLs": True}, id="Open WebUI"),
    ],
)
def test_search(post, findable, body):
    first = post("/v2/search", {"query": findable.url(), "limit": 5} | body)["data"]["web"][0]
    assert (first["url"], first["description"]) == (findable.url("/found"), "A snippet.")
    assert findable.hits == []


def test_older_open_webui_searches_at_the_root_whatever_its_base_url(post, findable):
    headers = {"User-Agent": "Open WebUI (https://github.com/open-webui/open-webui) RAG Bot"}
    body = {"query": findable.url(), "limit": 3}
    found = post("/v1/search", body, headers=headers, follow_redirects=True)["data"]
    assert [result["title"] for result in found] == ["Found", "Gone"]


def test_dify_is_told_why_a_crawl_failed(post, ended, site):
    job = ended(post("/v2/crawl", DIFY_CRAWL | {"url": site.url("/gone")})["url"])
    assert job["status"] == "failed" and "404" in job["error"] and "/gone" in job["error"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/crawl", DIFY_CRAWL),
        ("/v1/scrape", DIFY_SCRAPE),
        ("/v1/scrape", LIBRECHAT),
        ("/v1/scrape", {"waitFor": 500}),
        ("/v1/map", {"origin": "python-sdk@2.0"}),
        ("/v1/team/credit-usage", {}),
    ],
)
def test_a_v1_client_at_our_own_v1_is_told_its_base_url(server, site, path, body):
    refusal = server.client.post(path, json=body | {"url": site.url()})
    assert refusal.status_code in (400, 404) and "Did you mean" not in refusal.text
    assert f"the base URL {server.url}/firecrawl." in refusal.json()["error"]


def test_a_bare_url_with_firecrawls_key_is_answered_in_both_shapes(server, site):
    site["/"] = article("Home")
    page = server.client.post("/v1/scrape", json={"url": site.url()}).json()
    assert page["success"] and page["data"]["metadata"]["sourceURL"] == site.url()
    assert "called Home" in page["markdown"] and page["data"]["markdown"] == page["markdown"]
    ours = {"url": site.url(), "include_links": False}
    assert "data" not in server.client.post("/v1/scrape", json=ours).json()


def test_an_older_sdk_is_sent_on_by_a_server_that_needs_no_key(stack, site):
    def call(method, path, key, **body):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return requests.request(method, stack.url + path, json=body or None, headers=headers)

    site["/"] = article("Home")
    for key in ("None", KEY):
        assert call("POST", "/v1/map", key, url=site.url()).json()["links"] == [site.url()]
    job = f"/v1/crawl/{call('POST', '/v1/crawl', KEY, url=site.url()).json()['id']}"
    wait_until(lambda: call("GET", job, KEY).json()["data"])
    assert call("GET", f"{job}?skip=1", KEY).json()["data"] == []
    assert call("POST", "/v1/scrape", "any", url=site.url()).json()["success"]
    assert "success" not in call("POST", "/v1/scrape", None, url=site.url()).json()
    assert not call("POST", "/v1/map", "any", url=site.url()).history


def test_our_own_v1_is_as_it_was(server, site):
    site["/"] = article("Home")
    asked = {"url": site.url(), "onlyMainContent": True, "timeout": 30}
    assert "called Home" in server.client.post("/v1/scrape", json=asked).json()["markdown"]
    mistyped = server.client.post("/v1/scrape", json=asked | {"formt": "text"})
    assert "Did you mean `formats`" in mistyped.text and "Firecrawl" not in mistyped.text


@pytest.mark.filterwarnings("ignore:The `dict` method is deprecated")
def test_the_v1_sdk(server, shop, findable):
    app = V1FirecrawlApp(api_key=KEY, api_url=f"{server.url}/firecrawl")

    wanted = V1JsonConfig(schema=model.SCHEMA)
    page = app.scrape_url(
        shop.url("/item/1"), formats=["extract", "changeTracking"], extract=wanted
    )
    assert (page.extract, page.changeTracking.changeStatus) == (model.facts(1), "new")
    assert shop.url("/about") in app.map_url(shop.url(), ignore_sitemap=True).links
    assert app.search(shop.url()).data[0]["url"] == shop.url("/found")
    job = app.async_crawl_url(shop.url("/list/0"), allow_backward_links=True, limit=3)
    wait_until(lambda: app.check_crawl_status(job.id).status == "completed")
    assert len(app.check_crawl_status(job.id).data) == 3
    assert app.get_credit_usage().data.remaining_credits
