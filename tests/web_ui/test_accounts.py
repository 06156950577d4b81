import re

import pytest
from playwright.sync_api import expect

from tests.accounts.team import sign_up
from tests.harness.site import article
from tests.harness.whole import ADMIN_SECRET
from tests.web_ui.helpers import PHONE, copied, fits_the_width, give_key, press


@pytest.fixture
def member(whole_stack):
    return sign_up(whole_stack.client, secret=ADMIN_SECRET)


@pytest.fixture
def own_tab(open_tab, whole_stack, member):
    tab = open_tab(whole_stack, viewport=PHONE)
    tab.goto("/keys")
    give_key(tab, member.key)
    expect(tab.locator("#list")).to_contain_text("In use here")
    return tab


def test_a_double_click_makes_one_key_and_its_box_says_which(own_tab, member):
    own_tab.get_by_label("What the key is for").fill("A dashboard")
    own_tab.locator(".options > summary").click()
    own_tab.get_by_label("See usage, the request log").check()
    own_tab.get_by_role("button", name="Make a key").dblclick()
    expect(own_tab.locator(".outcome")).to_contain_text(re.compile(r"A dashboard.*scopes: read\."))
    expect(own_tab.locator(".options > summary")).to_have_text("Options")
    _, made = member.get("/v1/auth/keys").json()["items"]
    assert copied(own_tab, "Copy the key").startswith(made["prefix"])
    assert made["scopes"] == ["read"] and fits_the_width(own_tab)


def test_revoking_a_key_offers_to_stop_its_work(own_tab, member, site):
    site["/"] = article("Watched")
    other = member.with_key(label="Old")
    monitor = other.post("/v1/monitor", url=site.url()).headers["Location"]
    own_tab.reload()
    press(own_tab, "Revoke Old")
    expect(own_tab.get_by_label("Also pause its 1 monitor")).to_be_checked()
    press(own_tab, "Revoke the key")
    expect(own_tab.locator(".entry")).to_have_count(1)
    assert other.get(monitor).status_code == 401
    assert member.get(monitor).json()["status"] == "paused"
    press(own_tab, "Revoke Unnamed key")
    expect(own_tab.get_by_role("dialog")).to_contain_text("No other live key can make keys")


def test_a_keyless_server_offers_no_narrow_first_key(tab):
    tab.goto("/keys")
    expect(tab.get_by_text("The first key is your own")).to_be_visible()
    expect(tab.locator(".options")).to_be_hidden()


def test_a_past_month_shows_no_balance(own_tab):
    expect(own_tab.locator("#usage")).to_contain_text("Credits left")
    own_tab.get_by_label("Month").fill("2020-01")
    expect(own_tab.locator("#usage .figure")).to_have_count(2)
    expect(own_tab.locator("#usage")).not_to_contain_text("left")


def test_a_trace_says_which_page_failed_and_why(own_tab, member, site):
    site["/"] = article("Fine")
    member.post("/v1/scrape", urls=[site.url(), site.url("/Gone")])
    own_tab.goto("/requests")
    own_tab.get_by_label("URL contains").fill("gone")
    own_tab.keyboard.press("Enter")
    expect(own_tab.locator(".entry .badge")).to_have_text(["Failed"])
    own_tab.reload()
    own_tab.locator(".entry").get_by_role("link").click()
    expect(own_tab.get_by_role("alert")).to_contain_text(re.compile("/Gone.*404.*What to try"))
    assert fits_the_width(own_tab)


def test_the_log_hides_the_screens_own_reads_until_asked(own_tab, member):
    member.with_key(label="Made")
    own_tab.goto("/requests")
    expect(own_tab.locator(".entry .title")).to_have_text(["POST /v1/auth/keys"])
    own_tab.get_by_label("Hide status checks").uncheck()
    expect(own_tab.locator("#list")).to_contain_text("GET /v1/auth/keys")


def test_a_key_that_lacks_a_scope_can_be_changed_on_the_spot(
    open_tab, whole_stack, member, console
):
    tab = open_tab(whole_stack)
    tab.goto("/jobs")
    give_key(tab, member.with_key(scopes=["scrape"]).key)
    press(tab, "Use another key")
    give_key(tab, member.key)
    expect(tab.locator("#list")).to_contain_text("No crawls yet")
    assert "403" in console.pop()
