import json
import re
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.harness.site import article
from tests.harness.whole import KEY
from tests.web_ui.helpers import PHONE, choose, fits_the_width, give_key, press, set_options


@pytest.fixture
def watch(open_tab, whole_stack):
    """Makes a monitor through the form, and returns the tab once its first check is shown."""
    tab = open_tab(whole_stack, viewport=PHONE, timezone_id="Europe/Paris")
    made = []

    def watch_(url, scope="Page", **options):
        tab.goto("/monitors")
        give_key(tab, KEY)
        tab.get_by_role("radiogroup", name="What to watch").get_by_text(scope).click()
        set_options(tab, **options)
        tab.get_by_label("URL to watch").fill(url)
        press(tab, "Watch")
        expect(tab.locator(".check")).to_have_count(1)
        made.append(f"/v1/monitor/{tab.url.rpartition('/')[2]}")
        return tab

    yield watch_
    # A screen that still polled would log that its monitor is gone.
    tab.close()
    for path in made:
        whole_stack.client.delete(path, headers={"X-API-Key": KEY})


def check(tab):
    """Check now, and return that check's row."""
    rows = choose(tab, "History").locator(".check")
    before = rows.count()
    press(tab, "Check now")
    expect(rows).to_have_count(before + 1)
    return rows.first


def save(tab):
    with tab.expect_response(lambda answer: answer.request.method == "PATCH") as answer:
        press(tab, "Save")
    return answer.value.json()["config"]


def offer(price):
    product = {"@type": "Product", "name": "Planter", "offers": {"price": price}}
    page = article("Planter", text=f"A copper planter costs £{price} in the shop today.")
    return f'{page}<script type="application/ld+json">{json.dumps(product)}</script>'


def test_a_monitor_shows_its_diff_and_can_be_paused_and_deleted(watch, site):
    site["/"] = article("Prices", text="A copper planter costs 40 pounds in the shop today.")
    tab = watch(site.url())
    site["/"] = article("Prices", text="A copper planter costs 35 pounds in the shop today.")
    expect(check(tab).locator(".diff mark")).to_have_text(["40", "35"])
    press(tab, "Pause")
    expect(tab.locator("#state")).to_contain_text("Paused")
    tab.once("dialog", lambda question: question.accept())
    press(tab, "Delete")
    tab.wait_for_url("**/monitors")


def test_a_monitor_that_never_read_its_page_says_so_until_its_url_is_mended(watch, site):
    site["/"] = article("Here")
    tab = watch(site.url("/typo"))
    expect(tab.locator("#failure")).to_contain_text("Not read")
    tab.get_by_label("Changes only").check()
    expect(tab.locator(".empty")).to_contain_text("Nothing has been compared")
    tab.goto("/monitors")
    row = tab.locator(".entry", has_text=f"{site.port}/typo")
    expect(row).to_contain_text(re.compile("Not read.*Failing"))
    row.get_by_role("link").click()
    choose(tab, "Options").get_by_label("URL", exact=True).fill(site.url())
    save(tab)
    expect(tab.locator("#state")).to_contain_text("Active")
    expect(tab.locator("#failure")).to_be_empty()


def test_the_screen_goes_on_after_a_failed_request(watch, site, console):
    site["/"] = article("Here")
    tab = watch(site.url())
    tab.route("**/checks?*", lambda route: route.abort(), times=1)
    expect(check(tab)).to_contain_text("Unchanged")
    expect(tab.locator("#trouble")).to_be_empty()
    assert "ERR_FAILED" in console.pop()


def test_a_schedule_needs_no_cron_and_an_edit_keeps_the_rest(watch, site):
    site["/"] = article("Here")
    tab = watch(site.url(), interval_seconds="2 hours", webhook_url=site.url("/hook"))
    panel = choose(tab, "Options")
    expect(panel.get_by_label("Every")).to_have_value("2 hours")
    panel.get_by_text("Days", exact=True).click()
    for day in ("Monday", "Sunday"):
        panel.get_by_label(day).check()
    panel.get_by_label("At", exact=True).fill("06:30")
    config = save(tab)
    assert (config["schedule"], config["timezone"]) == ("30 6 * * 1,0", "Europe/Paris")
    expect(tab.locator("#state")).to_contain_text("every Monday and Sunday at 06:30")
    tab.reload()
    expect(choose(tab, "Options").get_by_label("Sunday")).to_be_checked()
    tab.get_by_text("Interval", exact=True).click()
    config = save(tab)
    assert config["schedule"] is None and config["webhook_url"] and fits_the_width(tab)


def test_events_headers_and_rarer_options_are_edited(watch, site):
    site["/"], site["/hook"] = article("Here"), "Thanks"
    tab = watch(site.url(), webhook_url=site.url("/hook"), webhook_headers="X-Token: a:b")
    panel = choose(tab, "Options")
    headers = panel.get_by_label("Webhook’s headers")
    headers.fill(headers.input_value() + "\nX-Team: moths")
    panel.get_by_label("Recovered").uncheck()
    choose(tab, "History")
    choose(tab, "Options")
    panel.get_by_text("Rarer options").click()
    panel.get_by_label("Redact PII").check()
    panel.get_by_label("Webhook metadata").fill('{"shop": 7}')
    config = save(tab)
    assert config["webhook_events"] == ["changed", "error"] and fits_the_width(tab)
    assert config["redact_pii"] and config["webhook_metadata"] == {"shop": 7}
    choose(tab, "Alerts")
    press(tab, "Send a test alert")
    expect(tab.locator(".panel [role=status] .badge")).to_have_text("Delivered")
    sent = next(hit.headers for hit in site.hits if hit.path == "/hook")
    assert (sent["X-Token"], sent["X-Team"]) == ("a:b", "moths")


def test_a_price_is_charted_and_alerts_below_a_limit(watch, site):
    site["/"], site["/hook"] = offer("40.00"), "Thanks"
    tab = watch(site.url(), below="36.50", webhook_url=site.url("/hook"))
    choose(tab, "Alerts")
    press(tab, "Send a test alert")
    expect(tab.locator(".panel [role=status] .badge")).to_have_text("Delivered")
    site["/"] = offer("38.00")
    expect(check(tab)).to_contain_text("met no condition")
    site["/"] = offer("35.25")
    expect(check(tab).locator(".notice.good")).to_contain_text("35.25")
    expect(tab.get_by_role("img", name="From 35.25 to 40.00")).to_be_visible()
    assert fits_the_width(tab)


def test_what_is_ignored_can_be_overruled_either_way(watch, site):
    visits = count(1041)
    site["/"] = lambda hit: article("Hello", text=f"You are visitor number {next(visits)} here.")
    tab = watch(site.url())
    expect(check(tab)).to_contain_text("Unchanged")
    expect(choose(tab, "Watched text").locator(".ignored")).to_contain_text("visitor number")
    press(tab, "Watch it")
    expect(tab.get_by_text("Always watched")).to_be_visible()
    expect(check(tab)).to_contain_text("Changed")
    choose(tab, "Watched text")
    tab.locator(".rules").get_by_role("button", name="Undo").click()
    expect(tab.get_by_text("Always watched")).to_be_hidden()
    tab.locator(".entry", has_text="visitor number").get_by_role("button", name="Ignore").click()
    expect(choose(tab, "History").locator(".check").first).to_contain_text("Check 4")
    expect(check(tab)).to_contain_text("Unchanged")
    rules = choose(tab, "Watched text").locator(".rules")
    expect(rules).to_contain_text("You are visitor number # here.Always ignored")
    expect(tab.locator(".panel .title", has_text=re.compile(r"number \d"))).to_have_count(0)


def test_a_typed_resources_monitor_shows_its_fields_and_is_edited(watch):
    tab = watch("https://shop.example/products/copper-planter", "Typed")
    expect(choose(tab, "Watched text")).to_contain_text("Copper planter")
    choose(tab, "Options").locator("[name=name]").fill("The planter")
    assert save(tab)["scope"] == "resource" and fits_the_width(tab)
    expect(tab.locator("#subject")).to_have_text("The planter")


def test_a_sites_kept_pages_can_be_searched(watch, site):
    site["/"], site["/moths"] = article("Home", "/moths"), article("Moths")
    tab = watch(site.url(), "Site", keep_results=True)
    tab.get_by_role("link", name="Its pages").click()
    tab.get_by_label("Search these pages").fill("moth")
    tab.keyboard.press("Enter")
    expect(tab.locator(".passage").first).to_contain_text("/moths")
    expect(tab.locator("#actions")).to_have_text("Export")


def test_a_link_sets_no_option_out_of_sight(tab):
    tab.goto("/monitors?url=example.com&wait_for=main")
    expect(tab.get_by_role("textbox", name="Wait for")).to_have_value("main")
