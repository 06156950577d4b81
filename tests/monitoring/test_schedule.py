"""When checks run, and what the routes accept."""

import threading
import time

import pytest

from lacewing.options.monitors import MonitorOptions
from lacewing.options.schema import describe, dump, load, revise
from lacewing.problems import Problem
from lacewing.scrubbing import HIDDEN
from tests.harness import jobs
from tests.harness.site import article
from tests.harness.waiting import wait_until
from tests.monitoring.conftest import SETTINGS, Watched
from worker.monitors.recording import HISTORY_LENGTH


def test_each_due_check_runs_once_and_downtime_leaves_no_backlog(make_stack, site):
    stack, hold = make_stack(SETTINGS, workers=2), threading.Event()
    site["*"] = article("Page")
    monitors = [Watched(stack, site.url(f"/{number}"), wait=False) for number in range(40)]
    for monitor in monitors:
        monitor.wait_for(1)
    assert sorted(site.paths()) == sorted(f"/{number}" for number in range(40))

    site["/held"] = lambda hit: hold.wait(30) and article("Held")
    cut_off = Watched(stack, site.url("/held"), wait=False)
    wait_until(lambda: "/held" in site.paths())
    with stack.without("worker-1", "worker-2"):
        hold.set()
        # Its lease is made to run out now, rather than waited for.
        lease = stack.redis().hget(f"lw:monitor:{cut_off.id}", "lease")
        assert stack.redis().zadd("lw:leases:ends", {lease: 1}, xx=True, ch=True)
        week_ago = time.time() - 7 * 86_400
        stack.redis().hset(f"lw:monitor:{monitors[0].id}", "began", week_ago)
        monitors[0].patch(interval_seconds=1800)
    assert cut_off.wait_for(1)["status"] == "baseline"
    monitors[0].wait_for(2)
    assert site.paths().count("/0") == 2


def test_a_slow_host_holds_up_no_other(watch, site, make_site):
    slow, hold = make_site(), threading.Event()
    slow["*"], site["/"] = lambda hit: hold.wait(60) and article("Slow"), article("Quick")
    crowd = [watch(slow.url(f"/{number}"), wait=False, timeout=90) for number in range(150)]
    assert watch(site.url()).first["status"] == "baseline"
    assert crowd[0].report()["check_count"] == 0
    hold.set()


def test_pausing(watch, site):
    site["/"] = article("Page")
    monitor = watch(site.url(), interval_seconds=1)
    monitor.wait_for(2)
    assert monitor.patch(paused=True)["next_check"] is None
    wait_until(lambda: not monitor.report()["checking"])
    number = monitor.check()["number"]
    assert (monitor.report()["status"], monitor.report()["next_check"]) == ("paused", None)
    monitor.patch(paused=False)
    monitor.wait_for(number + 1)


def test_the_history_is_bounded_and_keeps_its_changes(server, watch, site):
    site["/"] = article("One")
    monitor = watch(site.url())
    site["/"] = article("Two")
    change = monitor.check()
    filler = {f'{{"number": {n}, "status": "unchanged"}}': n for n in range(3, 3 + HISTORY_LENGTH)}
    server.redis().zadd(f"lw:monitor:{monitor.id}:checks", filler)
    server.redis().hset(f"lw:monitor:{monitor.id}", "checks", 2 + HISTORY_LENGTH)
    newest = monitor.check()["number"]
    numbers = [check["number"] for check in jobs.listed(server, f"{monitor.path}/checks")]
    assert numbers == [*range(newest, newest - HISTORY_LENGTH, -1), 2]
    assert monitor.checks(status="changed") == [change]


def test_one_header_or_action_changes_while_the_others_stay_hidden():
    typing, wait = {"type": "type", "selector": "#a", "text": "pa55"}, {"type": "wait_ms", "ms": 5}
    given = {"url": "https://a.test/", "custom_headers": {"A": "1"}, "actions": [typing]}
    options = load(MonitorOptions, given)
    (shown,) = describe(options)["actions"]
    changes = {"custom_headers": {"A": HIDDEN, "B": "2"}, "actions": [wait, shown]}
    kept = {"custom_headers": {"A": "1", "B": "2"}, "actions": [wait, typing]}
    assert dump(revise(options, changes)) == given | kept
    for change in ({"custom_headers": {"B": HIDDEN}}, {"actions": [shown | {"selector": "#b"}]}):
        with pytest.raises(Problem, match="new or changed"):
            revise(options, change)


def test_secrets_are_hidden_and_survive_being_sent_back(watch, site, receiver):
    site["/"] = article("Page")
    secrets = {"webhook_secret": "s3cret", "custom_headers": {"X-Key": "k3y"}}
    monitor = watch(site.url(), webhook_url=receiver.url, **secrets)
    report = monitor.report()
    assert "s3cret" not in str(report)
    assert "k3y" not in str(report)
    assert monitor.patch(**report["config"])["last_hash"] == report["last_hash"]
    monitor.check()
    assert site.hits[-1].headers["X-Key"] == "k3y"
    assert monitor.patch(webhook_url=None, webhook_secret=None)["config"]["webhook_url"] is None


def test_an_idempotency_key_makes_one_monitor(server, site):
    def create(**body):
        body = {"url": site.url(), "paused": True} | body
        return server.client.post("/v1/monitor", json=body, headers={"Idempotency-Key": "once"})

    first = create().json()["id"]
    assert create().json()["id"] == first
    assert create(interval_seconds=99).status_code == 409
    assert [monitor["id"] for monitor in jobs.listed(server, "/v1/monitor")] == [first]
    assert server.client.delete(f"/v1/monitor/{first}").status_code == 200
    assert server.client.get(f"/v1/monitor/{first}").status_code == 404


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"interval_seconds": 59}, 400, "at least 60"),
        ({"ignore_patterns": ["(?=a)"]}, 400, "look-around"),
        ({"max_depth": 2}, 400, "`max_depth` does not apply"),
        ({"scope": "site", "locale": "en"}, 400, "`locale` does not apply"),
        ({"scope": "resource", "mode": "static"}, 400, "`mode` does not apply"),
        ({"scope": "resource"}, 404, "site"),
        ({"screenshot": True}, 400, "`screenshot`"),
        ({"formats": ["html"]}, 400, "one format"),
        ({"webhook_events": ["changed"]}, 400, "needs `webhook_url`"),
    ],
)
def test_refusals(stack, site, body, status, words):
    answer = stack.client.post("/v1/monitor", json={"url": site.url()} | body)
    assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text


def test_a_private_webhook_is_refused(stack, site):
    body = {"url": site.url(), "webhook_url": site.url("/hook")}
    assert stack.client.post("/v1/monitor", json=body).status_code == 403
