"""Schedules in cron's notation."""

import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from lacewing.cron import shortest_gap
from lacewing.options.monitors import MonitorOptions
from lacewing.options.schema import load
from lacewing.problems import Problem
from lacewing.times import parse_time
from tests.harness.site import article

# Each zone's two changes of 2027. Santiago's are at midnight, and Lord Howe's are half an hour.
CHANGES = {
    "Europe/Berlin": ("03-28", "10-31"),
    "America/New_York": ("03-14", "11-07"),
    "America/Santiago": ("04-04", "09-05"),
    "Australia/Lord_Howe": ("04-04", "10-03"),
}


def options(**given):
    return load(MonitorOptions, {"url": "example.com"} | given)


@pytest.mark.parametrize("zone", CHANGES)
@pytest.mark.parametrize("at", ["30 2", "0 2", "30 1", "0 3", "0 0", "30 23", "15 2", "0 9"])
@pytest.mark.parametrize("lateness", [0, 0.25, 40 * 60, 70 * 60])
def test_a_daily_schedule_fires_once_a_day_when_the_clocks_change(zone, at, lateness):
    daily, local = options(schedule=f"{at} * * *", timezone=zone), ZoneInfo(zone)
    for day in CHANGES[zone]:
        noon = datetime.fromisoformat(f"2027-{day}T12:00").replace(tzinfo=local)
        assert (noon - timedelta(1)).utcoffset() != noon.utcoffset()
        began, dates = (noon - timedelta(3)).timestamp(), []
        for _ in range(6):
            due = daily.run_after(began)
            dates.append(datetime.fromtimestamp(due, local).date())
            began = due + lateness
        assert dates == [dates[0] + timedelta(days) for days in range(6)]


def test_a_skipped_time_runs_as_the_clocks_jump_and_a_doubled_one_the_first_time():
    nightly = options(schedule="30 2 * * *", timezone="europe/berlin")
    for began, due in [
        ("2027-03-27T12:00Z", "2027-03-28T01:00Z"),
        ("2027-10-30T12:00Z", "2027-10-31T00:30Z"),
        # A check asked for during the hour's second pass.
        ("2027-10-31T01:10Z", "2027-11-01T01:30Z"),
    ]:
        assert nightly.run_after(parse_time(began)) == parse_time(due)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"schedule": "daily"}, "five fields"),
        ({"schedule": "* * * * * *"}, "five fields"),
        ({"schedule": "0 24 * * *"}, "bad hour"),
        ({"schedule": "0 0 30 2 *"}, "day"),
        ({"schedule": "@daily", "timezone": "../../etc/passwd"}, "Europe/London"),
        ({"schedule": "@daily", "interval": "5m"}, "cannot be used with"),
    ],
)
def test_a_bad_schedule_is_refused(given, words):
    with pytest.raises(Problem, match=words):
        options(**given)


@pytest.mark.parametrize(
    ("days", "weekdays"), [("SAT-SUN", {5, 6}), ("mon-sun", {*range(7)}), ("SUN-SUN", {6})]
)
def test_a_range_of_days_can_end_on_sunday(days, weekdays):
    schedule, at, found = options(schedule=f"0 9 * * {days}"), 0, set()
    for _ in range(7):
        at = schedule.run_after(at)
        found.add(datetime.fromtimestamp(at, UTC).weekday())
    assert found == weekdays


def test_the_shortest_gap():
    assert shortest_gap("0,59 9,10 * * *", time.time()) == 60
    assert shortest_gap("0 9 * * MON,TUE", time.time()) == 86_400


def test_the_server_keeps_to_a_schedule(server, watch, site):
    site["/"] = article("Page")
    far = (datetime.now(UTC).month + 5) % 12 + 1
    monitor = watch(site.url(), schedule=f"30 6 1 {far} *", timezone="Asia/Kolkata")
    due = monitor.report()["next_check"]
    assert due.endswith(f"-{far:02}-01T01:00:00Z")
    monitor.check()
    assert monitor.patch(name="Yearly")["next_check"] == due
    assert monitor.patch(timezone=None)["next_check"].endswith("-01T06:30:00Z")

    # A run that was missed while it was paused is made up for, once.
    monitor.patch(paused=True)
    server.redis().hset(f"lw:monitor:{monitor.id}", "cron_due", time.time() - 3 * 86_400)
    monitor.patch(paused=False)
    assert monitor.wait_for(3)["status"] == "unchanged"
    assert monitor.report()["next_check"].endswith("-01T06:30:00Z")

    hourly = monitor.patch(schedule=None, interval="1h")
    assert parse_time(hourly["next_check"]) <= parse_time(hourly["last_check"]) + 3600
