import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from crawler.resources import Resources
from crawler.running import open_spider, run
from crawler.spiders.map import MapSpider
from lacewing.options.jobs import MapRequest
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings
from lacewing.site_map import MapLink, SiteMap
from tests.harness.site import Reply, article, redirect


def mapped(url, **options):
    async def main():
        settings = FetchSettings(allow_networks=["127.0.0.1/32"], host_rps=0)
        async with open_spider(MapSpider, Resources(settings)) as spider:
            return await spider.map(MapRequest(url=url, **options))

    return run(main())


def paths(site, site_map):
    return [link.url.removeprefix(site.origin) for link in site_map.links]


def urlset(*urls):
    rows = "".join(f"<url><loc>{url}</loc><lastmod>2024-05-01</lastmod></url>" for url in urls)
    return f"<urlset>{rows}</urlset>"


def index(*urls):
    rows = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return f"<sitemapindex>{rows}</sitemapindex>"


@pytest.fixture
def small(site):
    site["/"] = article("Home", "/both#top", "/linked", "/logo.png", "https://other.test/")
    site["/sitemap.xml"] = urlset("/listed", "/both", "/Café")
    return site


def test_sitemaps_and_links_are_merged(small):
    site_map = mapped(small.url())
    assert site_map.links == [
        MapLink(small.url(), "link"),
        MapLink(small.url("/both"), "sitemap", "2024-05-01"),
        MapLink(small.url("/linked"), "link"),
        MapLink(small.url("/listed"), "sitemap", "2024-05-01"),
        MapLink(small.url("/Caf%C3%A9"), "sitemap", "2024-05-01"),
    ]
    assert (site_map.truncated, site_map.warnings) == (False, [])
    assert site_map.discovery["seeds_accepted"] == 3
    assert small.paths() == ["/", "/sitemap.xml"]
    assert SiteMap.from_dict(json.loads(json.dumps(site_map.to_dict()))) == site_map


@pytest.mark.parametrize(
    ("options", "expected", "reason"),
    [
        ({"sitemap": "only"}, ["/listed", "/both", "/Caf%C3%A9"], None),
        ({"sitemap": "skip"}, ["/", "/both", "/linked"], None),
        ({"search": "café", "limit": 1}, ["/Caf%C3%A9"], None),
        ({"search": "CAFE\u0301"}, ["/Caf%C3%A9"], None),
        ({"limit": 4}, ["/", "/both", "/linked", "/listed"], "limit"),
        ({"limit": 2}, ["/", "/both"], "limit"),
    ],
)
def test_options(small, options, expected, reason):
    site_map = mapped(small.url(), **options)
    assert (paths(small, site_map), site_map.truncated_reason) == (expected, reason)


def test_indexes_from_robots_may_nest_and_loop(site):
    site["/"] = article("Home")
    site["/robots.txt"] = f"User-agent: *\nDisallow: /private\nSitemap: {site.url('/index')}"
    site["/index"] = index("/inner", "/gone", "/index")
    site["/inner"] = index("/index", "/pages")
    site["/pages"] = Reply(gzip.compress(urlset("/a", "https://other.test/b").encode()))
    site_map = mapped(site.url())
    assert paths(site, site_map) == ["/", "/a"]
    reports = [(report["status"], report["count"]) for report in site_map.discovery["sitemaps"]]
    assert reports == [(200, 3), (200, 2), (404, 0), (200, 2)]
    assert site_map.discovery["robots"]["rules_for_us"] == ["Disallow: /private"]
    assert "other.test" in site_map.warnings[0]


def test_indexes_that_go_on_for_ever_end(site):
    site["/"] = article("Home")
    site["*"] = lambda hit: index(hit.path + "x")
    assert mapped(site.url()).truncated_reason == "sitemap"


def test_a_shell_at_every_path_does_no_harm(site):
    site["*"] = article("Home", "/a")
    site_map = mapped(site.url())
    assert (paths(site, site_map), site_map.truncated) == (["/", "/a"], False)
    assert "HTML" in site_map.discovery["sitemaps"][0]["error"]


def test_the_site_is_where_the_seed_lands(small, make_site):
    old = make_site()
    old["/"] = redirect(small.url())
    site_map = mapped(old.url())
    assert (site_map.url, site_map.count) == (small.url(), 5)


def test_the_seed_may_be_a_sitemap(site):
    site["/maps/news.xml"] = urlset("/a")
    assert paths(site, mapped(site.url("/maps/news.xml"))) == ["/a"]


@pytest.mark.parametrize(
    ("reply", "code"), [(None, Code.STATUS), (article("Hi"), Code.UNSUPPORTED)]
)
def test_a_seed_that_is_no_sitemap_after_all_is_a_problem(site, reply, code):
    site["/maps/news.xml"] = reply
    with pytest.raises(Problem) as caught:
        mapped(site.url("/maps/news.xml"))
    assert caught.value.code is code


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(status=403), "sitemap"),
        (article("Checking your browser"), "sitemap"),
        (redirect("/private"), "sitemap"),
        (Reply(status=404), None),
        (urlset(), None),
    ],
)
def test_a_listed_sitemap_that_is_withheld_truncates_the_map(site, reply, reason):
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/sitemap.xml"] = index("/open", "/withheld")
    site["/open"], site["/withheld"] = urlset("/a"), reply
    site_map = mapped(site.url("/sitemap.xml"))
    assert (paths(site, site_map), site_map.truncated_reason) == (["/a"], reason)


def test_a_sitemap_past_the_download_limit_truncates_the_map(small):
    small["/sitemap.xml"] = Reply(iter([b""]), headers={"Content-Length": str(10**9)})
    assert mapped(small.url()).truncated_reason == "sitemap"


def test_a_failing_seed_is_a_problem_unless_a_sitemap_answers(site):
    with pytest.raises(Problem) as caught:
        mapped(site.url())
    assert caught.value.target_status == 404
    site["/sitemap.xml"] = urlset("/a")
    site_map = mapped(site.url())
    assert paths(site, site_map) == ["/a"]
    assert "404" in site_map.warnings[0]


def test_an_unreachable_site_is_a_problem(site):
    site.stop()
    with pytest.raises(Problem) as caught:
        mapped(site.url())
    assert caught.value.code is Code.UNREACHABLE


def test_out_of_time_gives_what_was_found(site):
    site["/sitemap.xml"] = index("/slow", "/quick")
    site["/slow"] = Reply(urlset("/late"), delay=60)
    site["/quick"] = urlset("/a")
    site_map = mapped(site.url("/sitemap.xml"), timeout=3)
    assert (paths(site, site_map), site_map.truncated_reason) == (["/a"], "timeout")


def test_scrapy_crawl_map(small, tmp_path):
    arguments = ["-a", f"url={small.url()}", "-a", "search=listed", "-O", tmp_path / "map.json"]
    command = [sys.executable, "-m", "scrapy", "crawl", "map", *arguments]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True, capture_output=True)
    assert json.loads((tmp_path / "map.json").read_text()) == [
        {"url": small.url("/listed"), "source": "sitemap", "lastmod": "2024-05-01"}
    ]
