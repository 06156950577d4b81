import json
import shutil
import threading
from dataclasses import replace

import pytest

from lacewing.problems import Code, Problem
from tests.harness.search import as_json, brave, query_of, results_page, rows, searxng
from tests.harness.site import Reply, article

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


@pytest.fixture
def both(site, configure):
    """SearXNG, which a test sets, and then a Brave that works."""
    site["/web/search"] = site["/news/search"] = brave(rows(3, "brave.example"))
    configure(searxng_url=site.url(), brave_api_key="key", brave_url=site.url())
    return site


def failure(search, **options):
    with pytest.raises(Problem) as caught:
        search(**options)
    return caught.value


def test_with_no_backend_the_problem_says_how_to_get_one(search):
    problem = failure(search)
    assert problem.code is Code.NOT_CONFIGURED
    assert "LACEWING_SEARXNG_URL" in problem.hint and "LACEWING_BRAVE_API_KEY" in problem.hint


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply("Forbidden", 403), "search.formats"),
        (Reply("Too many", 429), "server.limiter"),
        (Reply("<p>A login page</p>"), "no results in JSON"),
        (as_json({"results": None}), "no results in JSON"),
        (as_json({"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}), "CAPTCHA"),
    ],
)
def test_a_failed_backend_falls_through_and_is_named(search, both, reply, said):
    both["/search"] = reply
    found = search()
    assert (found.backend, found.count) == ("brave", 3)
    assert found.warnings[0].startswith("searxng failed") and said in found.warnings[0]


def test_a_backend_that_hangs_leaves_time_for_the_next(search, both):
    released = threading.Event()
    both["/search"] = lambda hit: released.wait(30) and None
    found = search(timeout=3)
    released.set()
    assert found.backend == "brave"


def test_finding_nothing_is_no_failure(search, both):
    both["/search"] = searxng([])
    found = search()
    assert (found.backend, found.results, found.has_more) == ("searxng", [], False)


def with_suspended_engine(answer, timing):
    """As SearXNG's `get_translated_errors` and `post_request` write it."""
    body = json.loads(answer.body) | {"unresponsive_engines": [["google", "Suspended: CAPTCHA"]]}
    return replace(as_json(body), headers={"Server-Timing": timing} if timing else {})


@pytest.mark.parametrize("timing", ["total;dur=9.1, render;dur=0, total_0_bing;dur=8.2", None])
def test_a_suspended_engine_does_not_fail_an_empty_result(search, both, timing):
    def answer(hit):
        found = rows(3, "a.org") if query_of(hit)["q"] == "number" else []
        return with_suspended_engine(searxng(found)(hit), timing)

    both["/search"] = answer
    empty, narrowed = search(query="nothing"), search(include_domains=["a.org"])
    assert (empty.backend, empty.count) == ("searxng", 0) and "google" in empty.warnings[0]
    assert (narrowed.backend, narrowed.count) == ("searxng", 3)


def test_with_every_engine_suspended_the_next_backend_is_asked(search, both):
    timing = "total;dur=1.2, render;dur=0"
    both["/search"] = lambda hit: with_suspended_engine(searxng([])(hit), timing)
    assert search().backend == "brave"


@pytest.mark.parametrize(
    ("query", "is_cut"), [("a " * 50, False), ("a " * 51, True), ("!abcdef " * 50, True)]
)
def test_brave_gets_no_more_words_than_it_takes(search, site, configure, query, is_cut):
    site["/web/search"] = brave(rows(3, "a.org"))
    configure(brave_api_key="key", brave_url=site.url())
    found = search(query=query, include_domains=["a.org"])
    assert (found.count, bool(found.warnings)) == (3, is_cut)


def test_a_later_page_that_fails_keeps_the_earlier_ones(search, both):
    first = searxng(rows(10))
    both["/search"] = lambda hit: first(hit) if "pageno=1" in hit.path else Reply("", 500)
    found = search(limit=15)
    assert (found.backend, found.count, found.next_offset) == ("searxng", 10, 10)
    assert "500" in found.warnings[0]


def test_when_all_fail_each_cause_is_told_and_no_secret(search, both, configure):
    configure(searxng_url=both.url().replace("//", "//me:hunter2@"), brave_api_key="wrong-key")
    problem = failure(search)
    assert problem.code is Code.UNAVAILABLE
    assert "searxng failed: it answered 404" in problem.detail
    assert "SUBSCRIPTION_TOKEN_INVALID" in problem.detail
    assert "hunter2" not in problem.detail and "wrong-key" not in problem.detail
    assert both.hits[0].headers["Authorization"].startswith("Basic ")


def test_rows_that_are_no_web_page_are_dropped(search, both):
    junk = [None, {}, {"url": 7}, {"url": "magnet:?xt=1"}, {"url": "ftp://a.org/"}]
    both["/search"] = as_json({"results": [*junk, {"url": "https://u:p@a.org", "title": None}]})
    assert [(one.url, one.title) for one in search().results] == [("https://a.org/", "")]


@pytest.mark.parametrize(
    ("options", "to_searxng", "to_brave"),
    [
        ({"mode": "fast"}, {"time_range": "day"}, {"freshness": "pd"}),
        ({"mode": "fast", "max_age": 30}, {"time_range": "month"}, {"freshness": "pm"}),
        ({"mode": "news"}, {"categories": "news", "path": "/search"}, {"path": "/news/search"}),
        ({"category": "code"}, {"categories": "it", "q": "number"}, {"path": "/web/search"}),
        ({"include_domains": "a.org"}, {"q": "number site:a.org"}, {"q": "number site:a.org"}),
        ({"query": "a&b=c !!g :fr"}, {"q": 'a&b=c "!!g" ":fr"'}, {}),
    ],
)
def test_options_reach_each_backend_in_its_own_terms(search, both, options, to_searxng, to_brave):
    search(**options)
    for hit, expected in zip(both.hits, (to_searxng, to_brave), strict=False):
        assert (query_of(hit) | {"path": hit.path.partition("?")[0]}).items() >= expected.items()


def test_brave_is_paged_within_its_limits_and_its_markup_goes(search, site, configure):
    site["/web/search"] = brave([("https://a.org/", "A", "Use <b> & co"), *rows(300)])
    configure(brave_api_key="key", brave_url=site.url())
    assert search(limit=1).results[0].description == "Use <b> & co"
    last = search(offset=190, limit=20)
    assert (last.count, last.has_more, last.warnings) == (10, False, [])


def test_a_private_backend_does_not_open_its_host_to_scrapes(search, both):
    both["/inside"] = article("Inside")
    both["/search"] = searxng([(both.url("/inside"), "Inside", "")])
    assert search(scrape={}).results[0].error["code"] == "ERR::REQUEST::ADDRESS_REFUSED"
    assert "/inside" not in both.paths()
    assert "Inside" in search(scrape={}, allow=["127.0.0.1"]).results[0].page.markdown


@needs_chromium
def test_the_results_page_is_read_in_the_browser_under_our_name(search, site, configure):
    site["/html/"] = results_page(rows(12))
    configure(browser_search=True, browser_search_url=site.url("/html/"))
    found = search(allow=["127.0.0.1"], max_age_days=7, limit=20)
    assert found.backend == "browser"
    assert [(one.url, one.title, one.description) for one in found.results] == rows(12)
    asked = next(hit for hit in site.hits if hit.path.startswith("/html/"))
    assert query_of(asked) == {"q": "number", "df": "w"}
    assert "Lacewing" in asked.headers["User-Agent"]


@needs_chromium
def test_a_disallowed_or_unknown_results_page_is_a_failure(search, site, configure):
    site["/html/"] = article("Pick the squares that show a duck")
    configure(browser_search=True, browser_search_url=site.url("/html/"))
    assert "no list of results" in failure(search, allow=["127.0.0.1"]).detail
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /html", content_type="text/plain")
    site.hits.clear()
    assert "robots.txt" in failure(search, allow=["127.0.0.1"]).detail
    assert site.paths() == []
