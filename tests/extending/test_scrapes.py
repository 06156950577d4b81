"""Scrapy's components in scrapes, batches and maps, and the rules that they cannot lift."""

import json

import pytest

from tests.extending.conftest import Project, lines_of
from tests.harness import jobs
from tests.harness.site import article
from tests.monitoring.conftest import Watched


def scrape(server, url, **options):
    return server.stack.client.post("/v1/scrape", json={"url": url, **options}).json()


def test_a_scrape_is_what_the_pipelines_make_of_it(server, site):
    site["*"] = article("Home")
    pages = [
        scrape(server, site.url()),
        scrape(server, site.url(), html=article("Home")),
        scrape(server, site.url(), max_age="1h"),
        *lines_of(server.lacewing("scrape", site.url(), "--json")),
        *lines_of(server.scrapy("page", url=site.url())),
    ]
    assert [(page["price"], page["markdown"][-2:]) for page in pages] == [("1.50", ".!")] * 5


def test_a_monitor_sees_a_change_in_a_line_that_a_pipeline_edits(server, site):
    site["/"] = article("Lock", text="The lock is open from dawn to dusk on every day of the week.")
    monitor = Watched(server.stack, site.url(), mode="static")
    site["/"] = article("Lock", text="The lock is shut from dawn to dusk on every day of the week")
    assert monitor.check()["status"] == "changed"
    monitor.delete()


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("/drop-item", "PAGE::DROPPED"),
        ("/ignore-request", "PAGE::DROPPED"),
        ("/refuse-input", "PAGE::DROPPED"),
        ("/break-pipeline", "SERVICE::INTERNAL"),
        ("/break-middleware", "SERVICE::INTERNAL"),
        ("/again", "UPSTREAM::REDIRECT_LOOP"),
    ],
)
def test_a_page_that_a_component_stops_is_a_failure(server, site, path, code):
    site["*"] = article("Home")
    job = jobs.finished(server.stack, jobs.start(server.stack, "batch", urls=[site.url(path)]))
    (line,) = jobs.results(server.stack, job["id"])
    assert scrape(server, site.url(path))["code"] == line["error"]["code"] == f"ERR::{code}"


def test_members_that_a_job_needs_keep_their_types(server, site):
    site["*"], url = article("Home"), site.url("/blank-members")
    job = jobs.finished(server.stack, jobs.start(server.stack, url=url))
    for page in (scrape(server, url), *jobs.results(server.stack, job["id"])):
        assert (page["url"], page["metadata"]["title"]) == (url, "Home")


def test_a_maps_urls_are_items(server, site):
    site["/"] = article("Home", "/kept", "/drop-item")
    found = server.stack.client.post("/v1/map", json={"url": site.url()}).json()
    assert [link["url"] for link in found["links"]] == [site.url(), site.url("/kept")]
    assert "1 URLs are left out" in found["warnings"][-1]
    assert {note["type"] for note in server.notes("item", site)} == {"UrlItem"}
    assert lines_of(server.scrapy("map", url=site.url())) == found["links"]


def test_a_new_request_is_answered_without_the_callers_headers(server, site, make_site):
    other = make_site()
    other["/"] = article("Elsewhere")
    page = scrape(server, site.url(f"/replace?{other.url()}"), custom_headers={"X-Key": "k"})
    assert (page["url"], other.hits[-1].headers["X-Key"]) == (other.url(), None)


def test_the_proxy_key_is_used_for_robots_txt_too(server, site, make_site):
    proxy = make_site()
    url = site.url(f"/proxy?{proxy.origin}")
    proxy[url] = article("Proxied")
    assert scrape(server, url)["metadata"]["title"] == "Proxied"
    assert ([hit.path for hit in proxy.hits], site.hits) == ([site.url("/robots.txt"), url], [])


def test_robots_txt_and_the_guard_hold_after_the_last_middleware(
    server, site, make_site, refused_site
):
    proxy = make_site()
    site["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    refusals = {
        site.url(f"/replace?{site.url('/closed')}"): "ROBOTS_DISALLOWED",
        site.url(f"/replace?{refused_site.url()}"): "ADDRESS_REFUSED",
        site.url(f"/proxy?{refused_site.origin}"): "ADDRESS_REFUSED",
        refused_site.url(f"/proxy?{proxy.origin}"): "ADDRESS_REFUSED",
    }
    assert {url: scrape(server, url)["code"].split("::")[2] for url in refusals} == refusals
    assert site.paths() == refused_site.hits == proxy.hits == []


def test_the_http_cache_keeps_no_page_that_took_credentials(site, tmp_path):
    project = Project(tmp_path, HTTPCACHE_ENABLED=True)
    site["/"] = lambda hit: article(hit.headers["X-Key"] or "Nobody")
    header = json.dumps({"X-Key": "Ann"})
    titles = [
        project.lacewing("scrape", site.url(), *more).stdout.split()[1]
        for more in (["--custom-headers", header], [], [], ["--custom-headers", header])
    ]
    assert (titles, len(site.paths())) == (["Ann", "Nobody", "Nobody", "Ann"], 3)


def test_settings_that_have_no_effect_are_named_once_and_change_nothing(site, tmp_path):
    site["/robots.txt"], site["/"] = "User-agent: *\nDisallow: /", article("Closed")
    ignored = {
        "ROBOTSTXT_OBEY": False,
        "AUTOTHROTTLE_ENABLED": True,
        "DOWNLOADER": "scrapy.core.downloader.Downloader",
        "JOBDIR_SYNC_EVERY": 7,
    }
    project = Project(tmp_path, **ignored, DOWNLOAD_DELAY=0.01)
    for done in (project.lacewing("crawl", site.url()), project.scrapy("page", url=site.url())):
        named = [line for line in done.stderr.splitlines() if "has no effect" in line]
        assert sorted(line.split("setting ")[1].split()[0] for line in named) == sorted(ignored)
        assert "ROBOTS_DISALLOWED" in done.stdout


@pytest.mark.parametrize("command", ["scrape http://127.0.0.1:1/", "serve --port 0"])
def test_a_component_that_cannot_load_is_named(tmp_path, command):
    done = Project(tmp_path, ITEM_PIPELINES={"no.such.Pipeline": 1}).lacewing(*command.split())
    assert done.returncode == 1
    assert "no.such.Pipeline cannot be loaded" in done.stderr
    assert "Traceback" not in done.stderr
