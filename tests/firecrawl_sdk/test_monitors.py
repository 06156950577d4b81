"""Monitors, through the unmodified SDK."""

import json

import pytest
from firecrawl.v2.utils.error_handler import FirecrawlError

from api.firecrawl import monitors
from api.firecrawl.fields import Fields
from api.firecrawl.schedules import schedule_report
from lacewing.problems import Problem
from tests.harness.site import article
from tests.harness.waiting import wait_until

PAGE = {"type": "scrape", "urls": ["http://127.0.0.1/"]}


def ended(sdk, monitor, check_id, **options):
    wait_until(lambda: sdk.get_monitor_check(monitor.id, check_id).finished_at)
    return sdk.get_monitor_check(monitor.id, check_id, **options)


def test_a_page_from_creation_to_deletion(sdk, site, make_site):
    receiver = make_site()
    receiver["/"], site["/"] = "", article("Moths")
    hook = {"url": receiver.url(), "headers": {"X-Token": "t0ken"}, "metadata": {"run": "7"}}
    target = {"type": "scrape", "urls": [site.url()], "scrapeOptions": {"formats": ["markdown"]}}
    monitor = sdk.create_monitor("News", {"text": "every 30 minutes"}, [target], webhook=hook)
    assert (monitor.name, monitor.schedule.cron) == ("News", "*/30 * * * *")
    assert "t0ken" not in monitor.model_dump_json()
    assert ended(sdk, monitor, "1").summary.new == 1

    site["/"] = article("Herons")
    (page,) = ended(sdk, monitor, sdk.run_monitor(monitor.id).id).pages
    assert (page.url, page.status) == (site.url(), "changed") and "+# Herons" in page.diff.text
    assert sdk.get_monitor(monitor.id).last_check_summary.changed == 1

    # Its webhook comes back as it was shown, with the header hidden.
    cron = {"cron": "0 9 * * *", "timezone": "Europe/London"}
    paused = sdk.update_monitor(monitor.id, status="paused", schedule=cron, webhook=monitor.webhook)
    assert (paused.status, paused.schedule.cron, paused.next_run_at) == (
        "paused",
        "0 9 * * *",
        None,
    )
    site["/"] = None
    failed = ended(sdk, monitor, sdk.run_monitor(monitor.id).id)
    assert (failed.status, failed.summary.error) == ("failed", 1) and "404" in failed.error
    assert [check.id for check in sdk.list_monitor_checks(monitor.id, offset=1)] == ["2", "1"]

    wait_until(lambda: len(receiver.hits) == 6)
    events = [json.loads(hit.body) for hit in receiver.hits]
    assert [event["type"] for event in events] == ["monitor.page", "monitor.check.completed"] * 3
    statuses = [event["data"][0]["status"] for event in events]
    assert statuses == ["new", "completed", "changed", "completed", "error", "failed"]
    assert all(event["metadata"] == {"run": "7"} for event in events)
    assert {hit.headers["X-Token"] for hit in receiver.hits} == {"t0ken"}

    assert monitor.id in [one.id for one in sdk.list_monitors()] and sdk.delete_monitor(monitor.id)
    with pytest.raises(FirecrawlError, match="no monitor"):
        sdk.get_monitor(monitor.id)


def test_a_site_and_a_change_of_target(server, sdk, site):
    site["/"], site["/a"] = article("Home", "/a", "/b", "/skipped"), article("A")
    site["/skipped"] = article("Skipped")
    scope = {"limit": 10, "excludePaths": ["skipped"], "maxConcurrency": 2}
    target = {"type": "crawl", "url": site.url(), "crawlOptions": scope}
    monitor = sdk.create_monitor("Site", {"text": "daily"}, [target])
    assert ended(sdk, monitor, "1").summary.new == 2

    site["/a"], site["/b"] = article("Another"), article("B")
    check = ended(sdk, monitor, sdk.run_monitor(monitor.id).id, limit=1)
    found = {page.url: page.status for page in check.pages}
    assert found == {site.url("/a"): "changed", site.url("/b"): "new"}
    assert (check.summary.total_pages, check.summary.same) == (3, 1)
    assert len(ended(sdk, monitor, check.id, status="new").pages) == 1

    sdk.update_monitor(monitor.id, name="Renamed", targets=monitor.targets)
    assert server.client.get(f"/v1/monitor/{monitor.id}").json()["config"]["limit"] == 10

    page = {"type": "scrape", "urls": [site.url("/a")]}
    assert sdk.update_monitor(monitor.id, targets=[page]).targets == [page | {"id": monitor.id}]
    sdk.delete_monitor(monitor.id)


def translated(**fields):
    return monitors.monitor_request(Fields({"targets": [PAGE]} | fields))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Hourly", "0 * * * *"),
        ("every 120 minutes", "0 */2 * * *"),
        ("every 300 minutes", "every 5 hours"),
        ("weekly", "0 0 * * 0"),
        ("every 15 minutes starting at :22", "7-59/15 * * * *"),
        ("daily at 9:05", "5 9 * * *"),
        ("daily at 12am", "0 0 * * *"),
        ("every day at 5:30 PM", "30 17 * * *"),
    ],
)
def test_a_schedule_in_words(text, meaning):
    assert meaning in schedule_report(translated(schedule={"text": text})).values()


def test_difys_monitor():
    target = {"type": "scrape", "url": "http://127.0.0.1/a"}
    options = translated(targets=[target], notification={"email": "ann@example.com"})
    assert (options.url, options.email_to) == (target["url"], ["ann@example.com"])


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"schedule": {"text": "daily at 13pm"}}, "not understood"),
        ({"goal": "When the price falls"}, "`below`"),
        ({"targets": [PAGE, PAGE]}, "one target with one URL"),
        ({"targets": [{"type": "search"}]}, "`search`"),
        ({"notification": {"email": {"enabled": True}}}, "`recipients`"),
    ],
)
def test_refusals(fields, said):
    with pytest.raises(Problem) as caught:
        translated(**fields)
    assert said in caught.value.detail
