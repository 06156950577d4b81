"""Options mean what they mean to Firecrawl, or are refused by name."""

import json
import socket
import threading
from itertools import pairwise

import pytest
from firecrawl import Firecrawl
from firecrawl.v2.types import WebhookConfig
from firecrawl.v2.utils import error_handler as errors

from crawler.fetching.transport.failures import connection_problem
from lacewing.firecrawl.documents import error_code
from tests.firecrawl_sdk.conftest import needs_browser
from tests.harness.search import query_of, rows, searxng
from tests.harness.site import Reply, article
from tests.harness.waiting import wait_until


def crawled(sdk, site, seed, **options):
    job = sdk.crawl(site.url(seed), poll_interval=0.1, **options)
    return {page.metadata.url.removeprefix(site.origin) for page in job.data}


@pytest.mark.parametrize(
    ("seed", "options", "others"),
    [
        ("/docs", {}, {"/docs/a", "/docs/b?v=2"}),
        ("/blog", {}, set()),
        ("/blog", {"crawl_entire_domain": True}, {"/docs/a", "/docs/b?v=2", "/blogroll"}),
        ("/docs", {"include_paths": [""], "prompt": ""}, {"/docs/a", "/docs/b?v=2"}),
        ("/docs", {"include_paths": ["^/docs/a$", "blog"]}, {"/docs/a"}),
        ("/docs", {"exclude_paths": ["a$", "v=2"]}, {"/docs/b?v=2"}),
        ("/docs", {"exclude_paths": [r"^http.*\?v=2"], "regex_on_full_url": True}, {"/docs/a"}),
    ],
)
def test_scope(sdk, site, seed, options, others):
    site["*"] = lambda hit: article(hit.path, "/docs/a", "/docs/b?v=2", "/blog", "/blogroll")
    assert crawled(sdk, site, seed, **options) == {seed} | others


def test_a_pattern_that_backtracks_elsewhere_hangs_nothing(sdk, site):
    path = "/" + "a" * 80 + "!"
    site["/"] = site[path] = article("Page", path)
    assert crawled(sdk, site, "/", exclude_paths=["^/(a+)+$"]) == {"/", path}


@pytest.mark.parametrize(
    ("options", "others"),
    [
        ({"max_discovery_depth": 0}, {"/listed"}),
        ({"max_discovery_depth": 1}, {"/listed", "/listed/1", "/linked"}),
        ({"max_discovery_depth": 1, "sitemap": "skip"}, {"/listed", "/linked"}),
    ],
)
def test_a_sitemaps_pages_are_at_depth_zero(sdk, site, options, others):
    site["/"] = article("Home", "/linked", "/listed")
    site["*"] = lambda hit: article(hit.path, f"{hit.path}/1")
    sitemap = f"<urlset><url><loc>{site.url('/listed')}</loc></url></urlset>"
    site["/sitemap.xml"] = Reply(sitemap, content_type="application/xml")
    assert crawled(sdk, site, "/", **options) == {"/"} | others


def test_max_concurrency_holds_from_the_first_page(sdk, site):
    places, overflowed = threading.Semaphore(2), []

    def page(hit):
        if not places.acquire(blocking=False):
            return overflowed.append(hit.path)
        threading.Event().wait(0.03)
        places.release()
        return article(hit.path, *(f"/p{n}" for n in range(20)))

    site["*"] = page
    assert len(crawled(sdk, site, "/", max_concurrency=2, sitemap="skip")) == 21
    assert overflowed == []


def test_delay_lies_between_all_pages(server, sdk, site):
    site["*"] = lambda hit: article(hit.path, *(f"/p{n}" for n in range(10)))
    asked = {"url": site.url(), "delay": 0.15, "sitemap": "skip"}
    job_id = server.client.post("/v2/crawl", json=asked).json()["id"]
    wait_until(lambda: sdk.get_crawl_status(job_id).completed == 11)
    # Load can only lengthen a gap.
    assert all(later.at - earlier.at >= 0.14 for earlier, later in pairwise(site.hits[1:]))


def test_webhooks(sdk, site, make_site):
    receiver = make_site()
    receiver["/hook"] = receiver["/failures"] = ""
    site["/"] = article("Home", "/gone")
    hook = {"url": receiver.url("/hook"), "headers": {"X-Token": "t"}, "metadata": {"run": "7"}}
    job = sdk.start_crawl(site.url(), webhook=hook)
    wait_until(lambda: len(receiver.hits) == 4)
    events = [json.loads(hit.body) for hit in receiver.hits]
    assert [(event["type"], event["success"]) for event in events] == [
        ("crawl.started", True),
        ("crawl.page", True),
        ("crawl.page", False),
        ("crawl.completed", True),
    ]
    assert all((event["id"], event["metadata"]) == (job.id, {"run": "7"}) for event in events)
    assert {hit.headers["X-Token"] for hit in receiver.hits} == {"t"}
    assert "called Home" in events[1]["data"][0]["markdown"]

    only_failures = WebhookConfig(url=receiver.url("/failures"), events=["failed"])
    for path in ("/", "/gone"):
        sdk.batch_scrape([site.url(path)], webhook=only_failures, poll_interval=0.1)
    wait_until(lambda: receiver.hits[4:])
    assert [json.loads(hit.body)["type"] for hit in receiver.hits[4:]] == ["batch_scrape.failed"]


def test_only_a_max_age_that_was_asked_for_gives_a_cached_page(sdk, site):
    site["*"] = article("Page")

    def state(path, **options):
        return sdk.scrape(site.url(path), formats=["markdown"], **options).metadata.cache_state

    assert [state("/"), state("/"), state("/", max_age=60_000)] == ["miss", "miss", "hit"]
    assert [state("/b", store_in_cache=False), state("/b", max_age=60_000)] == ["miss", "miss"]


def test_a_job_takes_max_age_and_fetches_all_the_same(sdk, site):
    site["*"] = article("Page")
    sdk.scrape(site.url())
    sdk.batch_scrape([site.url()], max_age=60_000, poll_interval=0.1)
    sdk.crawl(site.url(), limit=1, scrape_options={"max_age": 60_000}, poll_interval=0.1)
    assert site.paths() == ["/"] * 3


def test_attributes_and_unknown_fields(server, site):
    site["/"] = article("Home", "/a", "/b")
    selector = {"selector": "nav a", "attribute": "href"}
    formats = [{"type": "attributes", "selectors": [selector]}]
    asked = {"url": site.url(), "formats": formats, "origin": "js", "nextYearsField": 1}
    page = server.client.post("/v2/scrape", json=asked).json()["data"]
    assert page["attributes"] == [selector | {"values": [site.url("/a"), site.url("/b")]}]
    assert "markdown" not in page
    assert "nextYearsField" in page["warning"] and "origin" not in page["warning"]


@needs_browser
def test_actions_and_screenshot(sdk, site):
    site["/"] = article("Form") + (
        "<input onkeydown=\"if (event.key == 'Enter') document.querySelector('p').append(value)\">"
    )
    actions = [
        {"type": "click", "selector": "input"},
        {"type": "write", "text": " Typed in."},
        {"type": "press", "key": "Enter"},
        {"type": "scroll", "direction": "down"},
        {"type": "wait", "selector": "p"},
    ]
    formats = ["markdown", {"type": "screenshot", "full_page": True}]
    page = sdk.scrape(site.url(), formats=formats, actions=actions, wait_for=10, timeout=90_000)
    assert "Typed in." in page.markdown and page.screenshot.startswith("data:image/png;base64,")


def test_batch_sets_invalid_urls_aside_and_is_idempotent(server, site):
    def start(**more):
        asked = {"urls": [site.url(), "ftp://example.com/"]} | more
        return server.client.post(
            "/v2/batch/scrape", json=asked, headers={"x-idempotency-key": "1"}
        )

    assert start().json()["invalidURLs"] == ["ftp://example.com/"]
    assert start().json()["id"] == start().json()["id"]
    assert start(ignoreInvalidURLs=False).status_code == 400


@pytest.mark.parametrize(
    ("route", "fields", "said"),
    [
        ("scrape", {"formats": ["question"]}, "the format `json` with a `prompt`"),
        ("scrape", {"formats": ["json"]}, "needs `schema` or `prompt`"),
        ("scrape", {"formats": [{"type": "changeTracking", "modes": ["x"]}]}, "git-diff and json"),
        ("scrape", {"redactPII": {"entities": ["EMAIL", "PERSON"]}}, "PERSON"),
        ("scrape", {"redactPII": {"replaceStyle": "remove"}}, "`replaceStyle`"),
        ("scrape", {"parsePDF": False}, "`parsePDF`"),
        ("scrape", {"actions": [{"type": "screenshot"}]}, "the format `screenshot`"),
        ("crawl", {"prompt": "Only the blog"}, "`includePaths`"),
        ("extract", {"prompt": "Prices"}, "`urls` is empty"),
        ("extract", {"urls": ["127.0.0.1"]}, "nothing to extract"),
        ("extract", {"urls": ["127.0.0.1/*", "127.0.0.1/a"], "prompt": "x"}, "with /*"),
        ("extract", {"enableWebSearch": True}, "search first"),
        ("scrape", {"proxy": "stealth"}, "`proxy` = 'stealth'"),
        ("scrape", {"mobile": True}, "`mobile`"),
        ("scrape", {"parsers": [{"type": "pdf", "maxPages": 2}]}, "`parsers`"),
        ("scrape", {"actions": [{"type": "executeJavascript"}]}, "needs `script`"),
        ("scrape", {"includeTags": ["<p"]}, "`includeTags`"),
        ("scrape", {"timeout": "soon"}, "`timeout` must be a whole number"),
        ("scrape", {"formats": [7]}, "`formats`"),
        ("crawl", {"ignoreRobotsTxt": True}, "robots.txt is always obeyed"),
        ("crawl", {"allowExternalLinks": True}, "`allowExternalLinks`"),
        ("crawl", {"includePaths": ["(?!x)"]}, "`includePaths`"),
        ("crawl", {"scrapeOptions": {"location": {"country": "DE"}}}, "`location`"),
        ("crawl", {"webhook": {"events": ["page"]}}, "needs `url`"),
        ("search", {"query": "x", "sources": ["images"]}, "`images`"),
        ("search", {"query": "x", "tbs": "qdr:h"}, "`tbs`"),
    ],
)
def test_what_cannot_be_honoured_is_refused(server, site, route, fields, said):
    response = server.client.post(f"/v2/{route}", json={"url": site.url()} | fields)
    assert (response.status_code, response.json()["success"]) == (400, False)
    assert said in response.json()["error"]
    assert site.hits == []


def test_failures_raise_the_sdks_own_classes_and_are_not_sent_again(server, sdk, site, make_site):
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
    site["/slow"] = Reply(article("Slow"), delay=3)
    with pytest.raises(errors.FirecrawlError, match="404") as caught:
        sdk.scrape(site.url("/gone"))
    assert (caught.value.status_code, site.paths()) == (424, ["/gone"])
    with pytest.raises(errors.RequestTimeoutError):
        sdk.scrape(site.url("/slow"), timeout=1000)
    with pytest.raises(errors.WebsiteNotSupportedError, match="robots"):
        sdk.scrape(site.url("/private"))
    with pytest.raises(errors.WebsiteNotSupportedError, match="private"):
        sdk.scrape(make_site("127.0.0.2").url())
    with pytest.raises(errors.UnauthorizedError):
        Firecrawl(api_key="wrong", api_url=server.url).scrape(site.url())
    assert "/v2 serves" in server.client.post("/v2/nothing").json()["error"]
    assert "lacewing mcp" in server.client.post("/v2/agent").json()["error"]


def test_a_name_that_is_not_found_has_firecrawls_code():
    problem = connection_problem(socket.gaierror(socket.EAI_NONAME, "Unknown"), "example.invalid")
    assert error_code(problem) == "SCRAPE_DNS_RESOLUTION_ERROR"


def test_a_source_that_fails_does_not_lose_the_one_that_was_paid_for(sdk, backend):
    web = searxng(rows(2))
    backend["/search"] = lambda hit: None if query_of(hit)["categories"] == "news" else web(hit)
    found = sdk.search("half of it", sources=["web", "news"])
    assert (len(found.web), found.news) == (2, None)
    assert found.warning.startswith("`news` failed")
    with pytest.raises(errors.FirecrawlError, match="No search backend answered"):
        sdk.search("half of it", sources=["news"])
