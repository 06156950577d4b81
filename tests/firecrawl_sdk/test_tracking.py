"""The format `changeTracking`."""

import json
import random

import pytest
from firecrawl.v2.utils.error_handler import FirecrawlError

from lacewing.page import Page
from tests.harness import model
from tests.harness.site import article
from tests.harness.waiting import wait_until
from worker.scrapes.tracking import Documents, Tracking

DIFF = {"type": "changeTracking", "modes": ["git-diff"]}


def test_a_page_is_new_then_the_same_then_changed(sdk, site):
    def tracked(tag=None, **options):
        formats = ["markdown", DIFF | {"tag": tag}]
        return sdk.scrape(site.url(), formats=formats, max_age=60_000, **options).change_tracking

    site["/"] = article("Moths")
    first, second = tracked(), tracked()
    assert (first["changeStatus"], first["previousScrapeAt"]) == ("new", None)
    assert second["changeStatus"] == "same" and second["previousScrapeAt"] and "diff" not in second
    site["/"] = article("Herons")
    third = tracked()
    assert third["changeStatus"] == "changed" and "-# Moths\n" in third["diff"]["text"]
    changes = third["diff"]["json"]["files"][0]["chunks"][0]["changes"]
    assert {"type": "add", "add": True, "ln": 1, "content": "+# Herons"} in changes
    assert tracked("weekly")["changeStatus"] == tracked(exclude_tags=["p"])["changeStatus"] == "new"


def test_the_mode_json_compares_fields(sdk, shop):
    formats = ["markdown", {"type": "changeTracking", "modes": ["json"], "schema": model.SCHEMA}]
    sdk.scrape(shop.url("/item/1"), formats=formats)
    shop["/item/1"] = model.product(2)
    fields = sdk.scrape(shop.url("/item/1"), formats=formats).change_tracking["json"]
    assert fields["price"] == {"previous": 11.75, "current": 12.75} and "currency" not in fields


def test_jobs_share_the_history_and_each_poll_and_webhook_agrees(sdk, site, make_site):
    def statuses(documents):
        return {one.metadata.url: one.change_tracking["changeStatus"] for one in documents}

    receiver, formats = make_site(), ["markdown", DIFF]
    receiver["/"], site["/"], site["/a"] = "", article("Home", "/a", "/b"), article("A")
    sdk.batch_scrape([site.url(), site.url("/a")], formats=formats, poll_interval=0.1)
    site["/a"], site["/b"] = article("Another"), article("B")
    hook = {"url": receiver.url(), "events": ["page"]}
    job = sdk.start_crawl(site.url(), scrape_options={"formats": formats}, webhook=hook)
    wait_until(lambda: sdk.get_crawl_status(job.id).completed == len(receiver.hits) == 3)
    expected = {site.url(): "same", site.url("/a"): "changed", site.url("/b"): "new"}
    assert sdk.scrape(site.url("/a"), formats=formats).change_tracking["changeStatus"] == "same"
    assert statuses(sdk.get_crawl_status(job.id).data) == expected
    sent = [json.loads(hit.body)["data"][0] for hit in receiver.hits]
    assert {
        one["metadata"]["url"]: one["changeTracking"]["changeStatus"] for one in sent
    } == expected


def test_a_page_that_is_gone_is_removed_only_if_it_was_read_before(sdk, site):
    def status():
        page = sdk.scrape(site.url("/a#top"), formats=["markdown", DIFF])
        return page.change_tracking["changeStatus"], page.metadata.status_code

    with pytest.raises(FirecrawlError, match="404"):
        status()
    site["/a"] = article("A")
    assert status() == ("new", 200)
    site["/a"] = None
    assert status() == status() == ("removed", 404)
    site["/a"] = article("A")
    assert status() == ("new", 200)


def test_a_job_lists_a_removed_page_and_its_webhook_agrees(sdk, site, make_site):
    receiver, options = make_site(), {"formats": ["markdown", DIFF]}
    receiver["/"], site["/"], site["/a"] = "", article("Home", "/a", "/never"), article("A")
    sdk.crawl(site.url(), scrape_options=options, poll_interval=0.1)
    site["/a"] = None
    hook = {"url": receiver.url(), "events": ["page"]}
    job = sdk.crawl(site.url(), scrape_options=options, webhook=hook, poll_interval=0.1)
    expected = {site.url(): "same", site.url("/a"): "removed"}
    assert {one.metadata.url: one.change_tracking["changeStatus"] for one in job.data} == expected
    wait_until(lambda: len(receiver.hits) == 3)
    assert sum(b'"changeStatus":"removed"' in hit.body for hit in receiver.hits) == 1


def test_no_diff_shows_what_another_login_read(sdk, site):
    def tracked(name, url=None, **options):
        site["/"] = article(name)
        return sdk.scrape(url or site.url(), formats=["markdown", DIFF], **options).change_tracking

    firsts = [
        tracked("Ann", headers={"Cookie": "user=ann"}),
        tracked("Bob", headers={"Cookie": "user=bob"}),
        tracked("Cy", site.url().replace("//", "//cy:password@")),
        tracked("Nobody"),
    ]
    assert [first["changeStatus"] for first in firsts] == ["new"] * 4
    assert tracked("Ann", headers={"cookie": "user=ann"})["changeStatus"] == "same"


@pytest.fixture
def track(redis, monkeypatch):
    monkeypatch.setenv("LACEWING_TRACKING_MB", "0.1")

    def one(account, path, text="A page.", job_id=None, **more):
        page = Page(url=f"http://127.0.0.1/{path}", markdown=text, **more).to_dict()
        return Documents(redis, account, Tracking("", []), job_id).of(page)

    return one


def test_each_account_has_a_bounded_history_of_its_own(track, redis):
    track("ann", "kept")
    assert track("bob", "kept")["changeTracking"]["changeStatus"] == "new"
    noise = random.Random(1)
    for number in range(100):
        track("bob", number, noise.randbytes(3000).hex())
    assert track("ann", "kept")["changeTracking"]["changeStatus"] == "same"
    forgotten = track("bob", "kept")
    assert forgotten["changeTracking"]["changeStatus"] == "new"
    assert "older readings were dropped" in forgotten["warning"]
    assert sum(map(len, redis.hvals("lw:account:bob:tracking:readings:pages"))) <= 0.1 * 2**20
    assert all(redis.ttl(key) > 0 for key in redis.keys("lw:account:*:tracking:*"))
    assert "could not be kept" in track("ann", "large", noise.randbytes(20_000).hex())["warning"]


def test_a_doubtful_reading_is_no_baseline(track):
    track("ann", "", extracted_at="2027-01-02T00:00:00Z")
    for doubt in ({"render_error": "It failed."}, {"partial": True}, {"job_id": "earlier"}):
        page = track("ann", "", "Half", extracted_at="2027-01-01T00:00:00Z", **doubt)
        assert "changeTracking" not in page and "no `changeTracking`" in page["warning"]
    assert track("ann", "")["changeTracking"]["changeStatus"] == "same"
