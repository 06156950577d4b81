"""Sites in trouble: a crawl waits for them, takes no error for content, and can go on later."""

import time

import pytest

from crawler.downloader import PoliteDownloader
from lacewing.problems import Code, Problem
from tests.crawling.conftest import crawl_locally, path_of
from tests.crawling.test_crawl import sitemap
from tests.harness import jobs
from tests.harness.jobs import grow_tree
from tests.harness.site import Reply, article
from tests.harness.troubles import IN_FINNISH, TROUBLES, Troubled
from tests.harness.waiting import wait_until

PAGES = 45
EVERY_PAGE = sorted(f"/p/{number}" for number in range(PAGES))


class Outage(Troubled):
    """A tree that goes down after some of its pages, for a time that starts then."""

    def __init__(self, site, trouble, after=22, seconds=1.5, spared=()):
        self.url = grow_tree(site, PAGES)
        super().__init__(site)
        self._coming, self._left, self._seconds, self._spared = trouble, after, seconds, spared
        self.ends = None

    def answer(self, hit):
        self._left -= hit.path.startswith("/p/")
        if self._left < 0:
            self.ends = self.ends or time.monotonic() + self._seconds
            self.trouble = self._coming if time.monotonic() < self.ends else None
        return self.healthy_page(hit) if hit.path in self._spared else super().answer(hit)

    def end(self):
        self.ends = time.monotonic()


def assert_is_whole(lines):
    assert sorted(map(path_of, lines)) == EVERY_PAGE
    for line in lines:
        assert f"Leaf {int(path_of(line)[3:]) * 7919}," in line.get("markdown", ""), line


def retried(stack, job_id, **body):
    answer = stack.client.post(f"/v1/crawl/{job_id}/retry", json=body)
    assert answer.status_code == 202, answer.text
    return jobs.finished(stack, answer.json()["id"])


@pytest.mark.timeout(300)
def test_workers_ride_out_each_kind_of_outage(stack, make_site):
    started = {name: jobs.start(stack, url=Outage(make_site(), name).url) for name in TROUBLES}
    for trouble, job_id in started.items():
        job = jobs.finished(stack, job_id)
        assert (trouble, job["status"], job["warnings"]) == (trouble, "completed", [])
        assert_is_whole(jobs.results(stack, job_id))


@pytest.mark.parametrize("trouble", ["hang-up", "redirect", "login", "foreign page"])
def test_a_local_crawl_rides_out_an_outage(site, trouble):
    crawled = crawl_locally(Outage(site, trouble, seconds=0.6).url)
    assert_is_whole(crawled.lines)
    assert (crawled.skips, crawled.warnings) == ([], [])


def test_a_job_says_why_it_waits_though_a_cache_serves_the_seed(stack, site):
    outage = Outage(site, "503", after=5, seconds=600, spared=["/p/0"])
    job_id = jobs.start(stack, url=outage.url)
    said = f"host-paused: 127.0.0.1:{site.port} is down"
    wait_until(lambda: [w for w in jobs.status(stack, job_id)["warnings"] if w.startswith(said)])
    outage.end()
    assert jobs.finished(stack, job_id)["warnings"] == []
    assert_is_whole(jobs.results(stack, job_id))


def test_a_batch_rides_out_an_outage(stack, site):
    Outage(site, "page in the template", after=10, seconds=1)
    job_id = jobs.start(stack, "batch", urls=list(map(site.url, EVERY_PAGE)), max_concurrency=4)
    jobs.finished(stack, job_id)
    assert_is_whole(jobs.results(stack, job_id))


@pytest.mark.parametrize("trouble", ["429", "page in the template"])
def test_an_endless_outage_ends_the_crawl_and_says_what_is_missing(site, trouble):
    crawled = crawl_locally(Outage(site, trouble, seconds=600).url, {"max_outage": 0})
    assert crawled.warnings[0].startswith(f"outage: 127.0.0.1:{site.port} did not recover")
    assert all("Leaf" in line["markdown"] for line in crawled.lines if line["ok"])
    assert any(not line["ok"] and line["error"]["retryable"] for line in crawled.lines)


def test_broken_pages_of_a_healthy_site_are_no_outage(site):
    broken = [f"/broken/{number}" for number in range(8)]
    site["/"], site["/a"] = article("Home", "/a", *broken), article("A")
    for path in broken:
        site[path] = Reply("Oh dear.", status=500)
    crawled = crawl_locally(site.url(), {"max_outage": 600})
    assert sorted(path_of(line) for line in crawled.lines if not line["ok"]) == broken
    assert crawled.warnings == []


def test_a_health_check_asks_for_a_small_page(site):
    missing = [f"/missing/{number}" for number in range(8)]
    site["/"], site["/small"] = article("Home", "/small"), article("Small", "/large")
    site["/large"] = article("Large", *missing, text="The tide rose. " * 20_000)
    crawl_locally(site.url())
    assert site.paths().count("/small") > 1
    assert site.paths().count("/large") == 1


def test_a_site_of_large_pages_below_a_small_first_one_is_not_taken_to_be_down(site):
    broken = [f"/broken/{number}" for number in range(8)]
    site["/"] = article("Home", "/ebb")
    site["/ebb"] = article("Ebb", "/flood", text="The tide fell. " * 20_000)
    site["/flood"] = article("Flood", *broken, text="The tide rose. " * 20_000)
    for path in broken:
        site[path] = Reply("Oh dear.", status=503)
    assert crawl_locally(site.url(), {"max_outage": 10}).warnings == []
    assert set(broken) <= set(site.paths())


def test_a_health_check_is_not_rendered_as_a_sample(site):
    home = article("Home", *(f"/missing/{number}" for number in range(8)))
    site["/"] = home.replace("</main>", "<div id=sponsors></div></main><script src=/a.js></script>")
    site["/a.js"] = Reply("fetch('/rendered', {cache: 'no-store'})", content_type="text/javascript")
    crawl_locally(site.url())
    assert site.paths().count("/") > 1
    assert site.paths().count("/rendered") == 1


@pytest.mark.parametrize("checks_that_fail", [0, 1])
@pytest.mark.parametrize("trouble", ["redirect", "foreign page", "503"])
def test_a_sitemap_that_falls_in_an_outage_is_read_after_it(site, trouble, checks_that_fail):
    """The outage begins with the sitemap, and ends before or after the seed is asked for again."""

    def answer(hit):
        paths = site.paths()
        if "/sitemap.xml" in paths and paths.count("/") < 2 + checks_that_fail:
            return TROUBLES[trouble](hit)
        pages = {"/": article("Home", "/"), "/sitemap.xml": sitemap(site.url("/listed"))}
        return pages.get(hit.path)

    site["*"], site["/listed"] = answer, article("Listed")
    assert sorted(crawl_locally(site.url()).paths) == ["/", "/listed"]


def test_a_soft_404_is_known_though_the_sitemap_fell_in_an_outage(site):
    site["/"], site["/a"] = article("Home", "/a", "/gone"), article("A")
    site["/sitemap.xml"], site["*"] = TROUBLES["503"], article("Sivua ei löytynyt", "/")
    assert crawl_locally(site.url()).by_path["/gone"]["error"]["target_status"] == 404


def test_a_soft_404_is_a_404_in_any_language(crawl, site):
    site["/"], site["/a"] = article("Home", "/a", "/gone"), article("A")
    site["*"] = article("Sivua ei löytynyt", "/", text="Etsimääsi sivua ei ole olemassa.")
    lines = crawl(site.url()).by_path
    assert (lines["/a"]["ok"], lines["/gone"]["error"]["target_status"]) == (True, 404)


def test_an_outage_does_not_pass_for_the_sites_soft_404(site):
    site["/"], site["/a"] = article("Home", "/a", "/gone"), article("A")
    in_outage = iter([IN_FINNISH])
    soft_404 = article("Sivua ei löytynyt", "/")
    site["*"] = lambda hit: next(in_outage, soft_404) if "no-such" in hit.path else soft_404
    assert crawl_locally(site.url()).by_path["/gone"]["error"]["target_status"] == 404


def test_a_fault_of_our_own_does_not_pass_for_the_sites_soft_404(site, monkeypatch):
    async def without_redis(self, url, fetch):
        if "no-such" in url:
            raise Problem(Code.UNAVAILABLE, "Redis is not answering.")

    monkeypatch.setattr(PoliteDownloader, "check_robots", without_redis)
    site["/"], site["*"] = article("Home", "/gone"), article("Sivua ei löytynyt", "/")
    with pytest.raises(Problem, match="Redis"):
        crawl_locally(site.url(), only_main_content=False)


def test_a_site_that_answers_any_url_with_its_first_page_loses_nothing(site):
    site["*"], site["/a"] = article("Home", "/a", "/index.html"), article("A")
    assert [line["ok"] for line in crawl_locally(site.url()).lines] == [True] * 3


def test_a_crawl_goes_on_from_its_failures_to_one_whole_result(stack, site):
    url = grow_tree(site, PAGES)
    site["/p/1"] = site["/p/9"] = Reply("No.", status=403)
    first = jobs.finished(stack, jobs.start(stack, url=url))
    read = {path_of(line) for line in jobs.results(stack, first["id"]) if line["ok"]}
    del site.pages["/p/1"], site.pages["/p/9"]
    site.hits.clear()
    second = retried(stack, first["id"])
    assert (first["status"], second["status"]) == ("partial", "completed")
    assert sorted({*site.paths()} - {"/sitemap.xml"}) == sorted({*EVERY_PAGE} - read)
    assert second["credits"] == PAGES - len(read)
    assert stack.client.delete(f"/v1/crawl/{first['id']}?purge=true").status_code == 200
    assert_is_whole(jobs.results(stack, second["id"]))
    export = stack.client.get(f"/v1/crawl/{second['id']}/export?format=llms.txt").text
    assert export.count("](http") == PAGES
    assert stack.client.post(f"/v1/crawl/{second['id']}/retry").status_code == 409


@pytest.mark.parametrize("max_depth", [None, 3])
def test_a_crawl_goes_on_past_its_limit(stack, site, max_depth):
    url = grow_tree(site, PAGES)
    first = jobs.finished(stack, jobs.start(stack, url=url, limit=8, max_depth=max_depth))
    second = retried(stack, first["id"])
    assert (second["completed"], second["stop_reason"]) == (16, "limit")
    assert (
        stack.client.post(f"/v1/crawl/{second['id']}/retry", json={"limit": 9}).status_code == 409
    )
    third = retried(stack, second["id"], limit=0)
    assert (third["status"], third["remaining"]) == ("completed", 0)
    assert_is_whole(jobs.results(stack, third["id"]))


def test_a_refresh_pays_for_the_pages_that_were_carried_over(stack, site):
    def tagged(page):
        fresh = Reply(page, headers={"ETag": '"1"'})
        return lambda hit: Reply(status=304) if hit.headers["If-None-Match"] else fresh

    site["/"], site["/a"] = tagged(article("Home", "/a", "/b")), tagged(article("A"))
    first = jobs.finished(stack, jobs.start(stack, url=site.url()))
    site["/b"] = tagged(article("B"))
    second = retried(stack, first["id"])
    refresh = jobs.finished(stack, jobs.start(stack, url=site.url(), since=second["id"]))
    assert (refresh["changes"], refresh["credits"]) == ({"unchanged": 3}, 3)


def test_a_cancelled_crawl_goes_on_with_its_sitemaps_pages(stack, site):
    outage = Outage(site, "503", seconds=600)
    site["/sitemap.xml"] = sitemap(*map(site.url, EVERY_PAGE))
    job_id = jobs.start(stack, url=outage.url, sitemap="only")
    wait_until(lambda: jobs.status(stack, job_id)["warnings"])
    stack.client.delete(f"/v1/crawl/{job_id}")
    outage.end()
    assert_is_whole(jobs.results(stack, retried(stack, job_id)["id"]))


def test_a_refresh_that_fails_keeps_its_pages_in_the_export_and_can_go_on(stack, site):
    site["/"], site["/a"], site["/b"] = article("Home", "/a", "/b"), article("A"), article("B")
    first = jobs.finished(stack, jobs.start(stack, url=site.url()))
    site["/a"] = site["/b"] = IN_FINNISH
    second = jobs.finished(stack, jobs.start(stack, url=site.url(), since=first["id"]))
    assert (second["failed"], second["changes"]) == (2, {"unchanged": 1})
    export = stack.client.get(f"/v1/crawl/{second['id']}/export?format=llms-full.txt").text
    assert "page called A" in export and "Huoltokatko" not in export
    site["/a"], site["/b"] = article("A"), article("B", text="It says something new.")
    assert retried(stack, second["id"])["changes"] == {"unchanged": 2, "modified": 1}


def test_a_refresh_knows_an_outage_that_begins_just_after_its_seed(stack, site):
    site["/"], site["/a"] = article("Home", "/a"), article("A")
    first = jobs.finished(stack, jobs.start(stack, url=site.url()))
    site.hits.clear()

    def answer(hit):
        paths = site.paths()
        is_down = "/a" in paths and paths.count("/a") < 3
        return TROUBLES["foreign page"](hit) if is_down else healthy[hit.path]

    healthy = dict(site.pages)
    site["/"] = site["/a"] = answer
    second = jobs.finished(stack, jobs.start(stack, url=site.url(), since=first["id"]))
    assert second["changes"] == {"unchanged": 2}
