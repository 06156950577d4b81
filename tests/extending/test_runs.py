"""Ordinary Scrapy spiders as jobs."""

import time
from contextlib import closing

import psutil
import pytest

import lacewing
from tests.accounts.team import SECRET, bearer, sign_up
from tests.extending.conftest import SPIDERS
from tests.harness import jobs
from tests.harness.site import Reply, article, redirect
from tests.harness.stack import Stack, is_running
from tests.harness.waiting import wait_until

SETTINGS = {"LACEWING_SITES_PATH": SPIDERS}


@pytest.fixture(scope="module")
def stack():
    with closing(Stack(SETTINGS)) as stack:
        yield stack


def start(stack, spider, **arguments):
    return jobs.start(stack, "run", spider=spider, arguments=arguments)


def run(stack, spider, **arguments):
    job = jobs.finished(stack, start(stack, spider, **arguments))
    return job, jobs.results(stack, job["id"])


def headings(lines):
    return sorted(line["item"]["text"] for line in lines if "text" in line.get("item", ()))


def leaves(count):
    return sorted(f"Leaf {number * 7919}" for number in range(count))


def spider_processes(stack):
    def runs_a_spider(process):
        try:
            return "worker.runs" in process.cmdline()
        except psutil.Error:
            return False

    return list(filter(runs_a_spider, stack.processes()))


def test_spiders_are_listed_with_those_that_cannot_load(stack):
    listed = lacewing.Client(stack.url).spiders()
    names = ["headings", "listed", "outdated", "readings", "rules", "scripted"]
    assert [spider.name for spider in listed.spiders] == names
    assert listed.spiders[0].description == "Each page's heading."
    assert ["reactor" in broken.error for broken in listed.broken] == [True]


def test_a_spider_runs_as_a_job_and_is_charged_by_the_page(stack, site):
    job = lacewing.Client(stack.url).run("headings", arguments={"url": jobs.grow_tree(site, 12)})
    lines = [result.to_dict() for result in job.pages()]

    assert lines == jobs.results(stack, job.id)
    assert (headings(lines), lines.count({"ok": True, "item": {"the same": "on every page"}})) == (
        leaves(12),
        12,
    )
    report = job.report
    assert (report.kind, report.status, report.total, report.credits) == (
        "run",
        "completed",
        24,
        12,
    )
    assert job.id in [one["id"] for one in jobs.listed(stack, "/v1/run")]
    assert [event.type for event in job.events()].count("page") == 24
    assert stack.client.get(f"/v1/run/{job.id}/export").status_code == 409
    assert stack.client.get(f"/v2/crawl/{job.id}").status_code == 404
    assert job.retry().wait().total == 24


def test_a_crawl_spider_is_held_to_our_rules_and_its_failures_show(stack, site, refused_site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    site["/"] = article("Home", "/a", "/again", "/closed", "/gone", "/inside", refused_site.url())
    site["/a"], site["/again"] = article("A"), redirect("/a")
    site["/inside"] = redirect(refused_site.url())
    job, lines = run(stack, "rules", start_urls=[site.url()])

    assert [line["item"] for line in lines if line["ok"]] == [{"url": site.url("/a")}]
    assert [line["url"] for line in lines if not line["ok"]] == [site.url("/gone")]
    assert (job["status"], job["skipped"]) == ("partial", {"robots": 1})
    assert [warning.split()[3] for warning in job["warnings"]] == ["DOWNLOADER", "ROBOTSTXT_OBEY"]
    assert ("/closed" in site.paths(), refused_site.hits) == (False, [])


def test_a_sitemap_spider_has_a_process_of_its_own(stack, site):
    listed = f"<urlset><url><loc>{site.url('/a')}</loc></url></urlset>"
    site["/sitemap.xml"], site["/a"] = Reply(listed, content_type="text/xml"), article("A")
    _, (line,) = run(stack, "listed", sitemap=site.url("/sitemap.xml"))
    assert line["item"]["url"] == site.url("/a")
    assert line["item"]["pid"] not in stack.pids().values()


def test_a_private_address_is_refused(stack, refused_site):
    job, (line,) = run(stack, "headings", url=refused_site.url())
    assert (job["status"], line["error"]["code"]) == ("failed", "ERR::REQUEST::ADDRESS_REFUSED")
    assert refused_site.hits == []


@pytest.mark.parametrize(
    ("path", "status", "stop_reason"),
    [
        ("/raise", "partial", "exhausted"),
        ("/close", "partial", "enough"),
        ("/close?limit", "partial", "closespider_limit"),
        ("/die", "failed", "error"),
    ],
)
def test_a_spider_that_does_not_finish_never_passes_for_whole(
    stack, site, path, status, stop_reason
):
    site["/"], site[path] = article("Home", path), Reply(article("Last"), delay=0.5)
    job, lines = run(stack, "headings", url=site.url())
    assert (job["status"], job["stop_reason"]) == (status, stop_reason)
    assert headings(lines) in (["Home"], [] if path == "/die" else ["Home"])


def items(lines, member):
    return [line["item"][member] for line in lines if member in line.get("item", ())]


def test_requests_are_filtered_as_in_scrapy(stack, site):
    site["/echo"] = lambda hit: hit.body.decode() or hit.path.partition("?")[2]
    site["/form"] = redirect("/echo", 307)
    site["/old"] = site["/older"] = redirect("/echo?new")
    forms = [{"url": site.url("/form"), "method": "POST", "body": body} for body in "ab"]
    copies = [{"url": site.url(f"/echo?copy#{part}")} for part in "ab"]
    moved = [{"url": site.url(path)} for path in ("/old", "/older")]
    first = {"url": site.url("/echo?first"), "cb_kwargs": {"then": copies}}
    _, lines = run(stack, "scripted", requests=[*forms, *moved, first])
    assert sorted(items(lines, "text")) == ["a", "b", "copy", "first", "new"]
    assert items(lines, "failed") == []


def test_meta_keys_and_cookies_mean_what_they_do_in_scrapy(stack, site):
    site["/login"] = Reply(status=302, headers={"Location": "/home", "Set-Cookie": "user=ann"})
    site["/see"], site["/down"], site["*"] = redirect("/on", 303), Reply(status=500), "page"
    then = [
        {"url": site.url("/same")},
        {"url": site.url("/other"), "meta": {"cookiejar": 2}},
        {"url": site.url("/none"), "meta": {"dont_merge_cookies": True}, "headers": {}},
    ]
    requests = [
        {"url": site.url("/login"), "cb_kwargs": {"then": then}},
        {"url": site.url("/typed"), "meta": {"cookiejar": 3}, "headers": {"Cookie": "user=bo"}},
        {"url": site.url("/see"), "meta": {"fetch": "details"}},
        {"url": site.url("/down?0"), "meta": {"dont_retry": True}},
        {"url": site.url("/down?1"), "meta": {"max_retry_times": 1}},
    ]
    _, lines = run(stack, "scripted", requests=requests)
    cookies = {hit.path: hit.headers["Cookie"] for hit in site.hits}
    assert [cookies[path] for path in ("/same", "/other", "/none")] == ["user=ann", None, None]
    assert cookies["/typed"] == "user=bo"
    assert [site.paths().count(path) for path in ("/down?0", "/down?1", "/on")] == [1, 2, 0]
    assert {"ok": True, "item": {"status": 303, "text": "", "own": "details"}} in lines


def test_a_run_inherits_nothing_from_another_accounts(make_stack, site, tmp_path):
    folders = {"RUN_JOBDIR": tmp_path / "state", "RUN_CACHE": tmp_path / "cache"}
    stack = make_stack(SETTINGS | folders | {"LACEWING_ADMIN_SECRET": SECRET})
    site["/"] = lambda hit: hit.headers["Authorization"]
    for user in ("ann", "bob"):
        stack.client.headers.update(bearer(sign_up(stack.client).key))
        requests = [{"url": site.url(), "headers": {"Authorization": user}}]
        job, lines = run(stack, "scripted", requests=requests)
        assert (items(lines, "text"), "JOBDIR" in job["warnings"][0]) == ([user], True)


def test_a_restart_loses_no_item_that_differs_only_in_its_time(stack, site, tmp_path):
    times = [str(int(time.time()) - age) for age in (3600, 0)]
    site["/a"], site["/b"] = times[0], Reply(times[1], delay=1)
    urls = [site.url("/a"), site.url("/b")]
    _, lines = run(stack, "readings", urls=urls, marker=str(tmp_path / "started"))
    assert sorted(items(lines, "at")) == times


def test_a_spider_that_scrapy_would_not_start_fails(stack):
    job, _ = run(stack, "outdated")
    assert (job["status"], "start_requests" in job["error"]["detail"]) == ("failed", True)


def test_a_missing_argument_is_named(stack):
    job, _ = run(stack, "listed")
    assert (job["status"], "'sitemap'" in job["error"]["detail"]) == ("failed", True)
    job, (line,) = run(stack, "headings")
    assert (job["status"], "'url'" in line["error"]["detail"]) == ("failed", True)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"spider": "crawl"}, 404),
        ({"spider": "headings", "settings": {"ROBOTSTXT_OBEY": False}}, 400),
        ({"spider": "headings", "arguments": {"custom_settings": {}}}, 400),
        ({"spider": "headings", "arguments": {"download_delay": 0}}, 400),
        ({"spider": "headings", "arguments": {"_job": "1"}}, 400),
    ],
)
def test_a_request_cannot_reach_scrapys_settings(stack, body, status):
    assert stack.client.post("/v1/run", json=body).status_code == status


def test_cancelling_ends_the_process_and_keeps_the_items(stack, site):
    job_id = start(stack, "headings", url=jobs.grow_tree(site, 10_000, delay=0.2))
    wait_until(lambda: jobs.status(stack, job_id)["completed"])
    assert stack.client.delete(f"/v1/run/{job_id}").json()["status"] == "cancelled"
    wait_until(lambda: not spider_processes(stack))
    assert jobs.results(stack, job_id)


def test_after_its_worker_is_killed_a_run_gives_each_item_once(make_stack, site):
    stack = make_stack(SETTINGS | {"LACEWING_HOST_CONCURRENCY": 2})
    job_id = start(stack, "headings", url=jobs.grow_tree(site, 60, delay=0.1))
    wait_until(lambda: jobs.status(stack, job_id)["completed"] > 10)
    (first,) = spider_processes(stack)
    stack.kill("worker-1")
    wait_until(lambda: not is_running(first))

    job = jobs.finished(stack, job_id)
    assert (job["status"], job["total"], job["credits"]) == ("completed", 120, 60)
    assert (headings(jobs.results(stack, job_id)), job["warnings"]) == (leaves(60), [])
