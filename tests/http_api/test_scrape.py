import itertools
import socket
import threading
import time
from contextlib import closing
from functools import partial

import httpx
import pytest

from api.calls.caller import Caller
from api.calls.client import Calls
from api.calls.scrapes import Scrapes
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem
from tests.harness.site import Reply, article, redirect
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until
from tests.http_api.helpers import at_once, events_of, held, problem
from worker.accounts.payer import Payer
from worker.scrapes.cache import CacheSettings, PageCache


@pytest.fixture
def scrape(stack):
    return lambda **options: stack.client.post("/v1/scrape", json=options)


def test_get_and_post_give_the_same_page(stack, scrape, site):
    site["/"] = article("Home", "/next")
    query = {"url": site.url(), "formats": "markdown,text", "extract": '{"heading": "h1"}'}
    got = stack.client.get("/v1/scrape", params=query).json()
    posted = scrape(url=site.url(), formats=["markdown", "text"], extractSchema={"heading": "h1"})
    assert got | {"extracted_at": ""} == posted.json() | {"extracted_at": ""}
    assert got["markdown"].startswith("# Home")
    assert got["extracted"] == {"heading": "Home"}
    assert [link["url"] for link in got["links"]] == [site.url("/next")]
    assert (got["strategy"], got["cached"], got["credits"]) == ("static", False, 1)


def test_supplied_html_is_read_without_a_fetch(scrape, site):
    page = scrape(html=article("Saved", "next"), url=site.url("/a/")).json()
    assert (page["strategy"], page["links"][0]["url"]) == ("supplied", site.url("/a/next"))
    assert not site.hits


@pytest.mark.parametrize(
    ("form", "media_type", "heading"),
    [("markdown", "markdown", "# Café"), ("text", "plain", "Café"), ("html", "html", ">Café</h1>")],
)
def test_a_bare_body_cannot_run_in_a_browser(scrape, form, media_type, heading):
    response = scrape(html=article("Café"), response_format=form)
    assert heading in response.text
    assert response.headers["Content-Type"] == f"text/{media_type}; charset=utf-8"
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert {"sandbox", "default-src 'none'"} <= set(
        response.headers["Content-Security-Policy"].split("; ")
    )


def test_urls_run_side_by_side_and_fail_one_by_one(scrape, site):
    together = threading.Barrier(3, timeout=20)
    site["*"] = lambda hit: (together.wait(), article(hit.path))[1]
    site["/gone"] = Reply("Gone", status=410)
    urls = [site.url("/a"), "ftp://me:secret@x", site.url("/b"), site.url("/gone"), site.url("/c")]
    response = scrape(urls=urls)
    a, bad, b, gone, c = response.json()["results"]
    assert [page["metadata"]["title"] for page in (a, b, c)] == ["/a", "/b", "/c"]
    assert bad["error"]["code"] == "ERR::REQUEST::INVALID_PARAMETER"
    assert (gone["url"], gone["error"]["target_status"]) == (site.url("/gone"), 410)
    assert gone["error"]["request_id"] == response.headers["X-Request-Id"]
    assert "secret" not in response.text


def test_a_large_page_comes_back_whole(stack, scrape, site):
    text = "Ünï “quoted” \\ text. " * 100_000
    site["/"] = Reply(text, content_type="text/plain; charset=utf-8")
    assert scrape(url=site.url(), formats=["text"]).json()["text"].strip() == text.strip()
    assert not stack.redis().keys("lw:inbox:*")


def test_the_cache_answers_only_when_asked_and_for_the_same_options(scrape, site):
    site["/"] = article("Old")
    scrape(url=site.url())
    site["/"] = article("New")
    hit = scrape(url=site.url(), max_age="1h", timeout=9).json()
    assert (hit["metadata"]["title"], hit["cached"], hit["credits"]) == ("Old", True, 0)
    assert hit["cached_at"]
    for options in ({"max_age": "1h", "formats": ["text"]}, {"max_age": 0.0001}, {}):
        assert scrape(url=site.url(), **options).json()["metadata"]["title"] == "New"


def test_a_private_page_is_neither_cached_nor_shared(stack, scrape, site, gate, background):
    site["/"] = held(gate)
    options = {"url": site.url(), "custom_headers": {"X-Token": "hush"}}
    redis = stack.redis()
    cached_before = redis.hlen("lw:cache:pages")
    calls = [background(scrape, **options) for _ in range(2)]
    wait_until(lambda: len(site.paths()) == 2)
    assert not any(b"hush" in b"".join(redis.hvals(key)) for key in redis.keys("lw:call:*"))
    gate.set()
    assert [call.result().status_code for call in calls] == [200, 200]
    assert redis.hlen("lw:cache:pages") == cached_before


def test_two_hundred_scrapes_of_one_fast_host_are_all_served(stack, site):
    site["*"] = lambda hit: article(hit.path)
    limits = httpx.Limits(max_connections=None)
    # On a busy machine the worker is slow, however fast the host, and the line would be refused.
    with (
        closing(Stack(stack.shared_env | {"LACEWING_API_SLOW_AFTER": 30}, workers=0)) as api,
        httpx.Client(base_url=api.url, timeout=60, limits=limits, trust_env=False) as client,
    ):
        paths = [f"/{number}" for number in range(200)]
        get = partial(client.get, "/v1/scrape")
        pages = at_once([partial(get, params={"url": site.url(path)}) for path in paths])
    assert [page.json().get("url") or page.text for page in pages] == list(map(site.url, paths))


def drip():
    while True:
        yield b"<p>more</p>"
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("page", "timeout", "code"),
    [
        (Reply(article("Slow"), delay=20), 1, "UPSTREAM::TIMEOUT"),
        (lambda hit: Reply(drip()), 1, "UPSTREAM::TIMEOUT"),
        (Reply(itertools.repeat(b"x" * 2**20)), 30, "UPSTREAM::TOO_LARGE"),
        (redirect("/bad"), 30, "UPSTREAM::REDIRECT_LOOP"),
        (Reply("No such page", status=404), 30, "UPSTREAM::STATUS"),
    ],
    ids=["slow", "endless", "oversized", "looping", "missing"],
)
def test_a_bad_target_gets_its_problem_and_the_server_carries_on(scrape, site, page, timeout, code):
    site["/bad"], site["/good"] = page, article("Good")
    problem(scrape(url=site.url("/bad"), timeout=timeout), code)
    assert scrape(url=site.url("/good")).status_code == 200


def test_a_target_that_refuses_connections_is_unreachable(scrape):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        problem(scrape(url=f"http://127.0.0.1:{closed.getsockname()[1]}"), "UPSTREAM::UNREACHABLE")


def test_a_refused_address_hears_nothing(scrape, site, make_site):
    private = make_site("127.0.0.2")
    site["/"] = redirect(private.url())
    for url in (private.url(), site.url()):
        problem(scrape(url=url), "REQUEST::ADDRESS_REFUSED")
    assert not private.hits


def test_a_stream_sends_each_stage_as_it_happens(stack, site, gate):
    site["/"] = held(gate, "Streamed")
    with stack.client.stream("POST", "/v1/scrape/stream", json={"url": site.url()}) as response:
        events = events_of(response)
        run, stage = next(events), next(events)
        gate.set()
        rest = list(events)
    assert (run["type"], run["id"]) == ("run", response.headers["X-Request-Id"])
    assert (stage["type"], stage["stage"]) == ("stage", "resolve")
    kinds = [event["type"] for event in rest if event["type"] != "stage"]
    assert kinds == ["resolve", "parse", "classify", "select", "done"]
    assert rest[-1]["markdown"].startswith("# Streamed")


def test_a_stream_ends_in_its_problem(stack, site):
    response = stack.client.post("/v1/scrape/stream", json={"url": site.url()})
    last = list(events_of(response))[-1]
    assert (last["type"], last["error"]["code"]) == ("error", "ERR::UPSTREAM::STATUS")
    assert last["error"]["request_id"] == response.headers["X-Request-Id"]


def test_a_caller_gets_the_trace_of_a_failure_too(stack, site):
    site["/"] = redirect("/gone")
    redis, caller = stack.redis(), Caller(Payer("tracer"), "a-request")
    scrapes = Scrapes(Calls(redis, threads=8, slow_after=3), PageCache(redis, CacheSettings()))
    with pytest.raises(Problem):
        scrapes.page(caller, site.url(), ScrapeOptions())
    (trace,) = caller.traces
    assert [(hop["url"], hop["status"]) for hop in trace.hops][-2:] == [
        (site.url(), 302),
        (site.url("/gone"), 404),
    ]
    assert (list(trace.stages), trace.credits) == (["queue", "scrape"], 0)


def test_a_map_merges_the_sitemap_with_the_links(stack, site):
    site["/"] = article("Home", "/linked")
    site["/sitemap.xml"] = f"<urlset><url><loc>{site.url('/listed')}</loc></url></urlset>"
    found = stack.client.get("/v1/map", params={"url": site.url(), "search": "/li"}).json()
    assert {link["url"]: link["source"] for link in found["links"]} == {
        site.url("/listed"): "sitemap",
        site.url("/linked"): "link",
    }
    assert (found["count"], found["truncated"]) == (2, False)
