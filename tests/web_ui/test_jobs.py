import threading
import zipfile

import pytest
from playwright.sync_api import expect

from tests.harness.site import Reply, article
from tests.web_ui.helpers import choose, downloaded, press, start_crawl
from worker.jobs.records import job_key


@pytest.fixture
def stalling(site):
    """A site whose crawl reads some pages, and then waits for /slow."""
    gate = threading.Event()
    site["/"] = article("Home", "/a")
    site["/a"] = article("Alpha", "/slow")
    site["/slow"] = lambda hit: gate.wait(90) and article("Slow")
    yield site
    gate.set()


def test_a_site_run_shows_what_it_found(tab, site):
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
    home = article("Home", "/a", "/gone", "/private", "/logo.png")
    site["/"] = home + '<meta name="generator" content="Hugo 0.140">'
    site["/a"] = article("Alpha")
    start_crawl(tab, site.url())
    expect(tab.locator("#status")).to_have_text("Partial")
    expect(tab.locator("#figure")).to_have_text("2 of 3 pages read, 1 failed")
    counters = ["5 Discovered", "0 Queued", "2 Extracted", "1 Failed", "2 Skipped"]
    expect(tab.get_by_role("tab")).to_have_text(counters)
    for counter in counters:
        expect(choose(tab, counter).locator(".entry")).to_have_count(int(counter[0]))
    expect(choose(tab, "Skipped")).to_contain_text("Disallow: /private")
    expect(choose(tab, "Failed")).to_contain_text("404")
    expect(tab.locator("#technologies")).to_contain_text("Hugo")
    expect(tab.locator("#discovery")).to_contain_text("/sitemap.xml")
    expect(tab.locator("#kinds")).to_contain_text("image")
    expect(tab.get_by_role("img", name="3 pages in")).to_be_visible()

    choose(tab, "Extracted").get_by_role("link", name="Alpha").click()
    tab.reload()
    expect(tab.locator(".drawer .prose h1")).to_have_text("Alpha")
    expect(tab.locator(".drawer .facts")).to_contain_text("Go to /a")
    tab.keyboard.press("Escape")
    press(tab, "Export")
    with zipfile.ZipFile(downloaded(tab, "Download Markdown files")) as export:
        assert sum(name.endswith(".md") for name in export.namelist()) == 2


def test_a_crawl_that_read_nothing_opens_on_its_failure(tab, site):
    start_crawl(tab, site.url())
    expect(tab.get_by_role("tabpanel")).to_contain_text("404")


def test_a_crawl_that_ran_out_of_time_says_so(tab, stalling):
    start_crawl(tab, stalling.url(), max_duration="1s")
    expect(tab.locator("#story")).to_have_text("Ran out of time")


def test_a_crawl_survives_a_reload_and_stops_when_told(tab, stack, stalling):
    job = start_crawl(tab, stalling.url(), timeout="90s")
    tab.reload()
    expect(tab.locator("#story")).to_have_text("It goes on if you close this tab")
    expect(choose(tab, "1 Queued").locator(".entry")).to_contain_text(["/slow"])
    press(tab, "Stop")
    expect(tab.locator("#status")).to_have_text("Cancelled")
    assert stack.client.get(job).json()["completed"] == 2
    tab.get_by_role("link", name="Jobs").click()
    expect(tab.locator(".entry", has_text=f":{stalling.port}")).to_contain_text("Cancelled")


def test_a_crawl_needs_no_listener(tab, stack, stalling):
    job = start_crawl(tab, stalling.url(), timeout="90s")
    tab.close()
    assert not stack.redis().hexists(job_key(job.rpartition("/")[2]), "patience")
    assert stack.client.delete(job).json()["stop_reason"] == "cancelled"


def test_a_crawl_goes_on_after_a_stop_and_after_its_limit(tab, site):
    gate = threading.Event()
    site["/"] = article("Home", "/a")
    site["/a"] = lambda hit: gate.wait(90) and article("Alpha", "/b")
    site["/b"] = article("Beta")
    start_crawl(tab, site.url(), limit="2", timeout="90s")
    choose(tab, "1 Extracted")
    press(tab, "Stop")
    expect(tab.locator("#figure")).to_have_text("1 of 2 pages read, 1 not reached")
    gate.set()
    press(tab, "Go on")
    expect(tab.locator("#story")).to_have_text("Reached its limit of pages")
    press(tab, "Go on")
    tab.get_by_label("New page limit").fill("0")
    tab.keyboard.press("Enter")
    expect(tab.locator("#figure")).to_have_text("3 of 3 pages read")


def test_a_refresh_shows_only_what_changed(tab, stack, site):
    def price(pounds):
        return article("Prices", text=f"A copper planter costs {pounds} pounds in the shop today.")

    site["/"] = article("Home", "/prices", "/old", "/new")
    site["/prices"], site["/old"] = price(40), article("Old")
    first = {"url": site.url(), "custom_headers": {"X-Token": "secret"}}
    tab.goto(f"/jobs/{stack.client.post('/v1/crawl', json=first).json()['id']}")
    expect(tab.locator("#status")).to_have_text("Partial")
    site["/prices"], site["/old"], site["/new"] = price(35), None, article("New")
    press(tab, "Check for changes")
    expect(tab.locator("#changes")).to_contain_text("1 added, 1 modified, 1 removed, 1 unchanged")
    expect(tab.locator(".entry")).to_have_count(3)
    expect(tab.locator(".entry", has_text="Removed")).to_contain_text("/old")
    expect(tab.locator(".entry .diff mark")).to_have_text(["40", "35"])
    assert {hit.headers["X-Token"] for hit in site.hits if hit.path == "/prices"} == {"secret"}


def test_a_warning_names_options_as_the_form_does_and_leads_back_to_it(tab, site):
    site["/docs/"] = article("Docs", "/blog/")
    start_crawl(tab, site.url("/docs/"), max_depth="3")
    expect(tab.locator("#warnings")).to_contain_text("see “Whole host” and “Subdomains”")
    tab.get_by_role("link", name="Change options").click()
    expect(tab.get_by_label("Depth limit")).to_have_value("3")


def test_a_large_job_draws_one_page_of_its_list(tab, stack, site):
    site["/last"] = article("The last one")
    urls = [f"ftp://nowhere/{number}" for number in range(1999)] + [site.url("/last")]
    tab.goto(f"/jobs/{stack.client.post('/v1/batch', json={'urls': urls}).json()['id']}")
    expect(tab.locator("#status")).to_have_text("Partial")
    expect(choose(tab, "1,999 Failed").locator(".entry")).to_have_count(50)
    expect(choose(tab, "0 Queued")).to_contain_text("Nothing is queued")
    choose(tab, "Extracted").get_by_role("link").click()
    expect(tab.locator(".drawer .prose h1")).to_have_text("The last one")
    assert tab.locator("*").count() < 1000


def test_a_broken_stream_is_resumed(tab, stack, site):
    site["/"], site["/a"] = article("Home", "/a"), article("Alpha")

    def cut_after_a_page(route):
        frames = route.fetch().text().split("\n\n")
        place = next(place for place, frame in enumerate(frames) if '"type":"page"' in frame)
        route.fulfill(body="\n\n".join(frames[: place + 1]) + "\n\ndata: {")

    tab.route("**/events*", cut_after_a_page, times=1)
    tab.goto(f"/jobs/{stack.client.post('/v1/crawl', json={'url': site.url()}).json()['id']}")
    expect(tab.locator("#figure")).to_have_text("2 of 2 pages read")
    expect(tab.locator(".entry .title")).to_have_text(["Home", "Alpha"])
    expect(tab.get_by_text("Reconnecting")).to_be_hidden()


def test_a_job_that_has_ended_gives_no_figure_until_it_has_them_all(tab, stack, site):
    site["/"] = article("Home")
    job = stack.client.post("/v1/batch", json={"urls": [site.url()]}).json()["id"]
    stack.client.get(f"/v1/batch/{job}/events")
    tab.route("**/events*", lambda route: route.fulfill(body=""))
    tab.goto(f"/jobs/{job}")
    expect(tab.locator("#figure")).to_have_text("Loading…")
    tab.unroute_all(behavior="wait")
    expect(tab.locator("#figure")).to_have_text("1 of 1 page read")
