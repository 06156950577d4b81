"""Monitors of one page."""

import json
import threading
import time
from itertools import count

import pytest

from lacewing.webhooks import SIGNATURE_HEADER, sign
from tests.harness.site import Reply, article, redirect
from tests.harness.waiting import wait_until
from tests.monitoring.conftest import SETTINGS, Watched, changed_lines
from tests.monitoring.noisy import noisy_page

WALL = "<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1>"


def says(text):
    return article("News", text=f"The page has one sentence, and today it says {text}.")


def test_noise_sends_nothing_and_one_digit_sends_one_event(make_stack, site, receiver):
    stack, visits, edits = make_stack(SETTINGS), count(), {}
    site["/"] = lambda hit: noisy_page(next(visits), **edits)
    monitor = Watched(stack, site.url(), webhook_url=receiver.url, webhook_secret="s3cret")
    assert monitor.first["status"] == "baseline"
    assert {monitor.check()["status"] for _ in range(8)} == {"unchanged"}
    assert not monitor.deliveries()

    receiver.is_up, edits["price"] = False, "49.80"
    check = monitor.check()
    wait_until(monitor.deliveries)
    stack.kill("worker-1")
    receiver.is_up = True
    assert monitor.check()["status"] == "unchanged"
    event, *_ = receiver.events(1)

    hit = receiver.accepted[0]
    assert hit.headers[SIGNATURE_HEADER] == sign(hit.body, "s3cret")
    assert {attempt["event_id"] for attempt in monitor.deliveries()} == {event["event_id"]}
    removed, added, *fields = changed_lines(event["diff"])
    assert (removed[:16], added[:16]) == ("-It costs €49.90", "+It costs €49.80")
    assert fields == ["-[product] price 49.90", "+[product] price 49.80"]
    assert event["fields"] == {"price": {"old": "49.90", "new": "49.80"}}
    assert (event["monitor_id"], event["url"], event["changed"]) == (monitor.id, site.url(), True)
    assert event["hash_old"] == monitor.first["hash_new"]
    assert event["hash_new"] == monitor.report()["last_hash"] != event["hash_old"]
    assert (event["diff"], event["changed_at"]) == (check["diff"], check["checked_at"])


def test_a_check_that_loses_redis_is_made_again_under_the_same_lease(make_stack, site):
    stack, leases, gone = make_stack(SETTINGS), [], threading.Event()
    site["/"] = says("hello")
    monitor = Watched(stack, site.url())

    def page(hit):
        leases.append(stack.redis().hget(f"lw:monitor:{monitor.id}", "lease"))
        gone.wait(30)
        return says("goodbye")

    site["/"] = page
    stack.client.post(f"/v1/monitor/{monitor.id}/check")
    wait_until(lambda: leases)
    with stack.without("redis"):
        gone.set()
        time.sleep(1)
    stack.wait_until_healthy()
    wait_until(lambda: monitor.report()["last_status"] == "changed")
    assert len(set(leases)) == 1


def test_failures_are_never_changes(watch, site, receiver):
    site["/"] = Reply("<h1>Forbidden</h1>", status=403)
    monitor = watch(site.url(), webhook_url=receiver.url, mode="static", timeout=3)
    assert (monitor.first["status"], monitor.report()["last_hash"]) == ("error", None)
    site["/"] = says("hello")
    assert monitor.check()["status"] == "baseline"

    for failure in (WALL, "<html><body></body></html>", None, Reply(says("late"), delay=4)):
        site["/"] = failure
        assert monitor.check()["status"] == "error"
    report = monitor.report()
    assert (report["status"], report["consecutive_failures"]) == ("failing", 4)
    assert report["last_error"]["code"] == "ERR::UPSTREAM::TIMEOUT"

    site["/"] = says("hello")
    assert monitor.check()["status"] == "unchanged"
    site["/"] = says("goodbye")
    assert monitor.check()["status"] == "changed"
    events = receiver.events(3)
    assert [event["event"] for event in events] == ["error", "recovered", "changed"]
    assert events[0]["error"]["target_status"] == 404


def test_only_the_chosen_events_are_sent(watch, site, receiver):
    monitor = watch(
        site.url(), webhook_url=receiver.url, webhook_events=["recovered"], error_after=1
    )
    site["/"] = says("hello")
    monitor.check()
    assert [event["event"] for event in receiver.events(1)] == ["recovered"]


def test_a_change_says_where_the_page_now_leads(watch, site, receiver):
    site["/"], site["/closed"] = says("hello"), says("we have closed")
    monitor = watch(site.url(), webhook_url=receiver.url)
    assert monitor.first["final_url"] == site.url()
    site["/"] = redirect("/closed")
    assert monitor.check()["final_url"] == receiver.events(1)[0]["final_url"] == site.url("/closed")


def test_with_a_schema_only_its_fields_count(watch, site):
    page = "<h1>Kettle</h1><p>{} people like this fine kettle.</p><b class='{}'>{}</b>".format
    site["/"] = page(1, "price", "€10")
    monitor = watch(site.url(), extract={"name": "h1", "price": ".price", "sale": ".sale"})
    site["/"] = page(2, "price", "€10")
    assert monitor.check()["status"] == "unchanged"
    site["/"] = page(2, "cost", "€11")
    assert "'price'" in monitor.check()["error"]["detail"]
    site["/"] = page(3, "price", "€11")
    assert monitor.check()["fields"] == {"price": {"old": "€10", "new": "€11"}}


@pytest.mark.parametrize(
    "options",
    [{"extract": {"a": ".no"}}, {"include_selectors": [".no"]}, {"ignore_patterns": [".+"]}],
)
def test_nothing_is_never_a_baseline(watch, site, options):
    site["/"] = says("hello")
    assert watch(site.url(), mode="static", **options).first["error"]["code"] == "ERR::PAGE::EMPTY"


def test_new_options_take_a_baseline_quietly_and_a_new_schedule_does_not(server, watch, site):
    site["/"] = says("1")
    monitor = watch(site.url())
    site["/"] = says("2")
    monitor.patch(interval_seconds="2h")
    assert monitor.check()["status"] == "changed"
    monitor.patch(ignorePatterns=[r"\d"])
    assert monitor.wait_for(3)["status"] == "baseline"
    site["/"] = says("3")
    assert monitor.check()["status"] == "unchanged"
    folder = server.data_dir / "store" / "monitors" / monitor.id
    assert len(list(folder.iterdir())) == 1

    monitor.delete()
    assert not list(folder.glob("*"))
    assert not server.redis().keys(f"*{monitor.id}*")


def test_a_check_under_way_is_neither_overlapped_nor_kept_after_new_options(watch, site):
    site["/"] = says("1")
    monitor, release, inside, most = watch(site.url()), threading.Event(), [], []

    def held(hit):
        inside.append(hit)
        most.append(len(inside))
        release.wait(30)
        inside.remove(hit)
        return says("2")

    site["/"] = held
    monitor.ask()
    wait_until(lambda: inside)
    monitor.ask()
    assert monitor.patch(formats=["text"])["checking"]
    release.set()
    assert monitor.wait_for(2)["status"] == "baseline"
    assert set(most) == {1}


def test_a_session_s_cookies_are_sent(server, watch, site):
    site["/"] = says("hello")
    cookies = [{"name": "user", "value": "ada", "url": site.url()}]
    session = server.client.post("/v1/sessions", json={"cookies": cookies}).json()["id"]
    watch(site.url(), session=session)
    assert site.hits[-1].headers["Cookie"] == "user=ada"


def test_the_baseline_fixes_the_strategy(watch, site):
    site["/"] = says("hello")
    monitor = watch(site.url())
    script = f"document.body.innerHTML = {json.dumps(says('something else'))}"
    site["/"] = f"<html><body><div id='root'></div><script>{script}</script></body></html>"
    assert monitor.check()["status"] == "error"


def test_a_products_price_is_compared_though_it_is_outside_the_chosen_content(watch, site):
    def shop_page(price):
        return (
            "<title>Kettle</title><main><h1>Kettle</h1>"
            f"<p class=price>€{price}</p><button>Add to cart</button>"
            "<p id=about>This kettle boils a litre of water in under three minutes.</p></main>"
        )

    site["/"] = shop_page("18.75")
    monitor = watch(site.url(), formats=["markdown", "product"], include_selectors=["#about"])
    site["/"] = shop_page("16.25")
    check = monitor.check()
    assert check["status"] == "changed"
    assert "price 16.25" in check["diff"]
