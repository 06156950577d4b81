"""What a crawl finds and leaves out, on the local frontier and through the API alike."""

from base64 import b64encode
from collections import Counter
from itertools import count

import pytest

from crawler.policy.traps import Traps
from tests.crawling.conftest import crawl_locally
from tests.harness import jobs
from tests.harness.jobs import grow_tree
from tests.harness.site import Reply, article, redirect
from tests.harness.waiting import wait_until


def sitemap(*urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return Reply(f"<{root}>{entries}</{root}>", content_type="application/xml")


def test_every_page_is_fetched_and_reported_once(crawl, site):
    crawled = crawl(grow_tree(site, 150), sitemap="skip")
    assert sorted(crawled.paths) == sorted(site.paths()) == sorted(f"/p/{n}" for n in range(150))
    assert (crawled.stop_reason, crawled.remaining, crawled.warnings) == ("exhausted", 0, [])
    line = crawled.by_path["/p/5"]
    assert (line["ok"], line["depth"]) == (True, 2)
    assert line["citation"] == {"url": site.url("/p/1"), "text": "Go to /p/5"}
    assert "links" not in line


def test_the_limit_is_exact_and_nothing_is_fetched_past_it(crawl, site):
    crawled = crawl(grow_tree(site, 500), limit=37, sitemap="skip")
    assert len(set(crawled.paths)) == len(crawled.paths) == len(site.paths()) == 37
    assert crawled.stop_reason == "limit"
    assert crawled.remaining > 0


def test_a_failed_page_gets_a_line_and_stops_nothing(crawl, site):
    site["/"] = article("Home", "/gone", "/here")
    site["/here"] = article("Here")
    line = crawl(site.url()).by_path["/gone"]
    assert (line["ok"], line["depth"], line["error"]["target_status"]) == (False, 1, 404)


def test_each_url_left_out_has_its_reason(crawl, site, make_site):
    elsewhere = make_site()
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /docs/private", content_type="text/plain")
    links = ["private", "photo.jpg", "data", "away", "old/a", "/blog", "one"]
    site["/docs/"] = article("Docs", *links)
    site["/docs/data"] = Reply(b"\0" * 1000, content_type="application/zip")
    site["/docs/away"] = redirect(elsewhere.url("/docs/x"))
    site["/docs/one"] = article("One", "two")
    crawled = crawl(site.url("/docs/"), exclude_paths=["/docs/old/**"], max_depth=1)
    assert sorted(crawled.paths) == ["/docs/", "/docs/one"]
    assert crawled.reasons == {
        "/docs/private": "robots",
        "/docs/photo.jpg": "file_type",
        "/docs/data": "file_type",
        "/docs/away": "scope",
        "/docs/old/a": "glob",
        "/blog": "scope",
        "/docs/two": "depth",
    }
    assert "/docs/photo.jpg" not in site.paths()
    assert not elsewhere.hits


def test_urls_that_lead_to_one_page_give_one_line(crawl, site):
    site["/"] = article("Home", "/a", "/b", "/page?x=1&y=2#top", "/page?y=2&x=1&utm_source=z")
    site["/a"] = site["/b"] = redirect("/target")
    site["/target"], site["/page"] = article("Target", "/target"), article("Page")
    crawled = crawl(site.url())
    assert sorted(crawled.paths) == ["/", "/page?x=1&y=2", "/target"]
    assert list(crawled.reasons.values()) == ["duplicate"]


def test_depth_is_the_shortest_path_however_slow_that_path_is(crawl, site):
    site["/"] = article("Home", "/slow", "/quick")
    site["/slow"] = Reply(article("Slow", "/goal"), delay=0.5)
    site["/quick"], site["/via"] = article("Quick", "/via"), article("Via", "/goal")
    site["/goal"], site["/beyond"] = article("Goal", "/beyond"), article("Beyond", "/too-far")
    depths = {path: line["depth"] for path, line in crawl(site.url(), max_depth=3).by_path.items()}
    assert depths == {"/": 0, "/slow": 1, "/quick": 1, "/via": 2, "/goal": 2, "/beyond": 3}


def test_a_sitemap_read_late_still_gives_depth_one(crawl, site):
    parts = [f"/part{n}.xml" for n in range(6)]
    site["/sitemap.xml"] = sitemap(*map(site.url, ["/sitemap.xml", *parts]), tag="sitemap")
    for part in parts:
        site[part] = sitemap(site.url("/listed"))
    site[parts[-1]] = sitemap(site.url("/deep"))
    site["/"] = article("Home", "/a", "/b", "/c", "/d")
    site["*"] = lambda hit: article(hit.path, "/deep")
    crawled = crawl(site.url(), max_depth=1)
    assert sorted(crawled.paths) == ["/", "/a", "/b", "/c", "/d", "/deep", "/listed"]
    assert crawled.by_path["/deep"]["citation"]["url"] == site.url(parts[-1])
    assert max(Counter(site.paths()).values()) == 1


def test_sitemap_only_follows_no_link(crawl, site):
    site["/sitemap.xml"] = sitemap(site.url("/listed"))
    site["*"] = lambda hit: article(hit.path, "/linked")
    assert sorted(crawl(site.url(), sitemap="only").paths) == ["/", "/listed"]


def test_a_page_with_links_but_no_text_still_leads_on(crawl, site):
    site["/"] = '<html><frameset><frame src="/inner"></frameset></html>'
    site["/inner"] = article("Inner")
    assert crawl(site.url()).by_path["/inner"]["ok"]


def test_a_crawl_of_one_page_says_why(crawl, site):
    site["/docs/"] = article("Docs", "/elsewhere")
    [warning] = crawl(site.url("/docs/")).warnings
    assert "outside the scope" in warning


def test_an_endless_calendar_ends_but_a_long_pagination_does_not(crawl, site):
    def month(hit):
        year, number = map(int, hit.path.rpartition("=")[2].split("-"))
        following = f"{year + number // 12}-{number % 12 + 1:02}"
        return article(f"Events {year}-{number}", f"/calendar?month={following}", text="No events.")

    def listing(hit):
        number = int(hit.path.rpartition("=")[2])
        return article(f"Items {number}", *([f"/items?page={number + 1}"] if number < 80 else []))

    site["/"] = article("Home", "/calendar?month=2027-01", "/items?page=1")
    site["/calendar"], site["/items"] = month, listing
    crawled = crawl(site.url())
    assert crawled.stop_reason == "exhausted"
    assert "/items?page=80" in crawled.paths
    assert set(crawled.reasons.values()) == {"trap"}


def test_repeats_are_marked_and_many_are_a_warning(crawl, site):
    site["/"] = article("Home", "/a", "/b", "/c")
    site["/a"] = site["/b"] = site["/c"] = article("Same")
    crawled = crawl(site.url(), sitemap="skip")
    # Pages that are read at once may be committed in any order.
    first, *repeats = sorted(crawled.lines[1:], key=lambda line: "duplicate_of" in line)
    assert "duplicate_of" not in first
    assert [line["duplicate_of"] for line in repeats] == [first["url"]] * 2
    assert crawled.warnings[0].startswith("identical-content")


PITCH = "Our lighthouse museum has been run by volunteers since the last keeper retired."


def page_with_pitch(hit):
    story = f"The story of {hit.path} is told here at some length, by those who lived it. " * 4
    links = [f"/story-{letter}" for letter in "abcdefghijkl"]
    text = f"{story}</p><p>{story[::-1]}</p><p><a href='https://a.test/give'>{PITCH}</a>"
    return article(hit.path, *links, text=text).replace("main>", "div>")


def test_site_boilerplate_is_left_out_of_every_page_from_the_first(crawl, site):
    site["*"] = page_with_pitch
    assert PITCH in crawl(site.url(), limit=1).lines[0]["markdown"]
    lines = crawl(site.url(), sitemap="skip").lines
    assert len(lines) == 13
    assert all("The story" in line["markdown"] and PITCH not in line["markdown"] for line in lines)


@pytest.mark.parametrize("max_depth", [None, 1])
def test_on_a_slow_host_only_the_seed_comes_before_the_boilerplate(site, monkeypatch, max_depth):
    monkeypatch.setattr("crawler.crawling.probe.NOTICEABLE_SECONDS", 0.01)
    site["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 0.01", content_type="text/plain")
    site["*"] = page_with_pitch
    seed, *others = crawl_locally(site.url(), max_depth=max_depth).lines
    assert PITCH in seed["markdown"]
    assert len(others) == 12
    assert not any(PITCH in line["markdown"] for line in others)


def test_a_crawl_delay_is_explained_and_holds_back_no_first_result(stack, site):
    site["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 2", content_type="text/plain")
    site["*"] = page_with_pitch
    job_id = jobs.start(stack, url=site.url())
    wait_until(lambda: jobs.results(stack, job_id))
    job = jobs.status(stack, job_id)
    stack.client.delete(f"/v1/crawl/{job_id}")
    assert job["completed"] == 1
    assert job["warnings"] == [
        f"crawl-delay: 127.0.0.1:{site.port} allows one request every 2 s, by its robots.txt."
    ]


def test_a_long_retry_after_is_explained_while_it_lasts(stack, site):
    site["/"] = Reply("Later", status=429, headers={"Retry-After": "300"})
    job_id = jobs.start(stack, "batch", urls=[site.url()])
    [warning] = wait_until(lambda: jobs.status(stack, job_id)["warnings"])
    assert warning.startswith(f"host-paused: 127.0.0.1:{site.port} asked us to slow down")
    with stack.client.stream("GET", f"/v1/batch/{job_id}/events") as events:
        assert any('"code":"host-paused"' in line for line in events.iter_lines())
    assert stack.client.delete(f"/v1/batch/{job_id}").json()["warnings"] == []
    # The next site to get this port has asked for no pause.
    stack.redis().delete(f"lw:host:127.0.0.1:{site.port}")


def test_a_fault_in_settling_a_page_fails_that_page_alone(site, monkeypatch):
    judge = Traps.judge
    monkeypatch.setattr(Traps, "judge", lambda *link: judge(*link) if link[1][-1] != "x" else 1 / 0)
    site["/"], site["/odd"] = article("Home", "/odd"), article("Odd", "/next", "/x")
    site["/next"] = article("Next")
    lines = crawl_locally(site.url()).by_path
    assert {path: line["ok"] for path, line in lines.items()} == {
        "/": True,
        "/odd": False,
        "/next": True,
    }
    assert "ZeroDivisionError" in lines["/odd"]["error"]["detail"]


def test_time_running_out_keeps_the_results_so_far(crawl, site):
    crawled = crawl(grow_tree(site, 100_000, delay=0.2), limit=0, max_duration=3)
    assert crawled.stop_reason == "max_duration"
    assert crawled.lines


def test_the_seeds_credentials_reach_its_pages_but_no_result(crawl, site):
    site["/"], site["/next"] = article("Home", "/next"), article("Next")
    crawled = crawl(site.url().replace("://", "://ann:hunter2@"), custom_headers={"X-Team": "blue"})
    sent = site.hits[-1].headers
    assert sent["Authorization"] == "Basic " + b64encode(b"ann:hunter2").decode()
    assert sent["X-Team"] == "blue"
    assert "hunter2" not in repr(crawled)


def test_ever_new_links_that_redirect_back_come_to_an_end(crawl, site):
    nonces = count()
    site["/"] = lambda _: article("Shop", "/about", f"/add?n={next(nonces)}")
    site["/about"] = article("About")
    site["/add"] = redirect("/")
    crawled = crawl(site.url(), max_duration=60)
    assert (crawled.stop_reason, sorted(crawled.paths)) == ("exhausted", ["/", "/about"])
    assert crawled.reasons == {"/add?n=0": "duplicate"}


def test_a_link_first_seen_on_a_repeat_is_still_followed_from_another_page(crawl, site):
    site["/"] = lambda _: article("Home", "/old", "/slow", *["/new"] * ("/old" in site.paths()))
    site["/old"] = redirect("/")
    site["/slow"] = Reply(article("Slow", "/new"), delay=0.5)
    site["/new"] = article("New")
    assert sorted(crawl(site.url()).paths) == ["/", "/new", "/slow"]


@pytest.mark.parametrize("landing", ["/en/docs/", "/en/docs/intro", "/manual/intro"])
def test_a_folder_that_has_moved_is_still_a_folder(crawl, site, landing):
    site["/docs"] = redirect(landing)
    site[landing] = article("Intro", "next", "/blog")
    site["*"] = article("Other")
    crawled = crawl(site.url("/docs"), sitemap="skip")
    assert (len(crawled.lines), crawled.reasons) == (2, {"/blog": "scope"})


def test_a_calendar_ends_whatever_the_formats(crawl, site):
    def month(hit):
        year, number = map(int, hit.path.split("/")[2:4])
        earlier = divmod(year * 12 + number - 2, 12)
        link = f"/events/{earlier[0]}/{earlier[1] + 1:02}/"
        return article(f"Events in {year}-{number:02}", link, text="Nothing is planned.")

    site["*"] = month
    seed = site.url("/events/2024/06/")
    crawled = crawl(seed, formats=["tables"], whole_site=True, sitemap="skip", limit=100)
    assert (crawled.stop_reason, list(crawled.reasons.values())) == ("exhausted", ["trap"])


def test_a_login_page_is_left_out_and_many_are_a_warning(crawl, site):
    site["/"] = article("Home", "/about", "/login", "/account", "/orders")
    site["/about"] = article("About")
    site["/login"] = "<title>Log in</title><h1>Log in</h1><form><input type=password></form>"
    site["/account"] = site["/orders"] = redirect("/login")
    crawled = crawl(site.url())
    assert sorted(crawled.paths) == ["/", "/about"]
    assert crawled.reasons == dict.fromkeys(["/login", "/account", "/orders"], "login")
    assert [warning.partition(":")[0] for warning in crawled.warnings] == ["login-required"]
    assert crawl(site.url("/account")).lines[0]["error"]["code"].endswith("LOGIN_REQUIRED")


def test_a_small_crawl_with_a_depth_limit_does_not_read_every_sitemap(crawl, site):
    site["/sitemap.xml"] = sitemap(*(site.url(f"/map?{n}") for n in range(30)), tag="sitemap")
    site["/map"] = lambda hit: sitemap(*(site.url(f"/p{hit.path[5:]}-{n}") for n in range(2500)))
    site["*"] = lambda hit: article(hit.path)
    assert len(crawl(site.url(), limit=10, max_depth=2).lines) == 10
    assert sum(path.startswith("/map") for path in site.paths()) < 10


@pytest.mark.parametrize(("status", "headers"), [(429, {}), (503, {"Retry-After": "1"})])
def test_a_page_that_came_too_soon_is_asked_for_again(crawl, site, status, headers):
    too_soon = Reply("Slow down.", status, headers)
    site["/"] = article("Home", "/a")
    site["/a"] = lambda _: too_soon if site.paths().count("/a") <= 3 else article("A")
    assert crawl(site.url()).by_path["/a"]["ok"]
