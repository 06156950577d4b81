"""Scrapy's components and settings in a crawl, whichever way it is started."""

from itertools import pairwise

from tests.extending.conftest import Project, lines_of
from tests.harness import jobs
from tests.harness.site import article, redirect
from tests.harness.waiting import wait_until


def by_path(site, lines):
    assert len({line["url"] for line in lines}) == len(lines)
    return {line["url"].removeprefix(site.origin): line for line in lines}


def test_every_page_passes_each_component_once_and_the_stats_agree(make_project, site):
    project = make_project()
    lines = project.crawl(jobs.grow_tree(site, 30))

    pages = sorted(site.url(f"/p/{number}") for number in range(30))
    assert sorted(line["url"] for line in lines) == pages
    assert {(line["price"], line["markdown"][-2:]) for line in lines} == {("1.50", ".!")}
    assert sorted(note["url"] for note in project.notes("item", site)) == pages
    for what in ("input", "received"):
        noted = sorted(note["url"] for note in project.notes(what, site))
        assert noted == [*pages, site.url("/sitemap.xml")]
    sent = [hit.headers for hit in site.hits if hit.path != "/robots.txt"]
    assert {(one["X-Early"], one["Accept-Language"]) for one in sent} == {("yes", "cy")}

    def closed():
        # Other spiders of the shared server close too, some without an item.
        notes = project.notes("closed")
        return [one for one in notes if one["stats"].get("item_scraped_count") == 30]

    (note,) = wait_until(closed)
    assert (note["spider"], note["reason"]) == ("crawl", "finished")
    assert note["stats"]["downloader/request_count"] == len(site.hits) == 32
    assert note["stats"]["response_received_count"] == note["stats"]["scheduler/dequeued"] == 31


def test_what_a_component_drops_or_breaks_is_accounted_for(make_project, site):
    dropped = ["/drop-item", "/drop-link", "/ignore-request", "/refuse-input"]
    broken = ["/break-pipeline", "/break-middleware"]
    site["*"] = lambda hit: None if hit.path == "/sitemap.xml" else article(hit.path)
    site["/"] = article("Home", *dropped, *broken, "/add-link", "/old", "/older", "/gone/drop-item")
    site["/drop-item"], site["/gone/drop-item"] = article("Dropped", "/behind"), lambda hit: None
    site["/old"] = site["/older"] = redirect("/behind")
    project = make_project()
    lines = by_path(site, project.crawl(site.url()))

    assert {path for path in lines if lines[path]["ok"]} == {"/", "/add-link", "/added", "/behind"}
    assert not {"/drop-link", "/ignore-request"} & set(site.paths())
    assert [note["url"] for note in project.notes("item", site)].count(site.url("/behind")) == 1
    if project.job:
        failed = {path: line["error"]["detail"] for path, line in lines.items() if not line["ok"]}
        assert "404" in failed.pop("/gone/drop-item")
        assert failed == dict.fromkeys(broken, "A Scrapy component raised KeyError.")
        skips = by_path(site, jobs.listed(project.stack, f"/v1/crawl/{project.job['id']}/skipped"))
        assert sorted(path for path in skips if skips[path]["reason"] == "dropped") == dropped
        assert project.job["credits"] == 4


def test_a_middleware_can_download_while_its_page_has_the_hosts_only_permit(site, tmp_path):
    site["/"], site["/needs-token/issue"] = article("Home", "/needs-token"), "granted"
    site["/needs-token"] = lambda hit: article(hit.headers["X-Token"])
    project = Project(tmp_path, CONCURRENT_REQUESTS_PER_DOMAIN=1)
    lines = lines_of(project.lacewing("crawl", site.url()))
    assert [line["metadata"]["title"] for line in lines] == ["Home", "granted"]


def test_closespider_ends_the_job_and_keeps_what_was_read(make_project, site):
    project = make_project(CLOSESPIDER_PAGECOUNT=5, CONCURRENT_REQUESTS=2)
    lines = project.crawl(jobs.grow_tree(site, 200))

    assert 4 <= len(lines) <= 6
    assert sorted(by_path(site, lines)) == sorted(set(site.paths()) - {"/sitemap.xml"})
    if job := project.job:
        assert (job["status"], job["stop_reason"]) == ("partial", "closespider_pagecount")
        assert job["warnings"][0].startswith("spider-closed")
        for number in range(7):
            scraped = project.stack.client.get(
                "/v1/scrape", params={"url": site.url(f"/p/{number}")}
            )
            assert scraped.status_code == 200


def test_a_second_crawl_is_answered_by_the_http_cache(make_project, site, tmp_path):
    project = make_project(HTTPCACHE_ENABLED=True, HTTPCACHE_DIR=str(tmp_path / "cache"))
    first = by_path(site, project.crawl(jobs.grow_tree(site, 12)))
    site.hits.clear()
    again = by_path(site, project.crawl(site.url("/p/0")))

    assert site.paths() == []
    assert len(first) == 12
    assert all(again[path]["markdown"] == first[path]["markdown"] for path in first)


def test_download_delay_and_depth_limit_apply(make_project, site):
    lines = make_project(DOWNLOAD_DELAY=0.3, DEPTH_LIMIT=1).crawl(jobs.grow_tree(site, 30))

    assert sorted(by_path(site, lines)) == [f"/p/{number}" for number in range(5)]
    # A slow machine makes single gaps uneven, but never the whole shorter.
    assert sum(b.at - a.at for a, b in pairwise(site.hits[1:])) > 1
