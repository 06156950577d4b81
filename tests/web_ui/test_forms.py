"""What all forms and lists share."""

import pytest
from playwright.sync_api import expect

from tests.harness.site import article
from tests.web_ui.helpers import press, start


def test_an_impatient_hand_starts_one_crawl(tab, stack, site):
    site["/"] = article("Home")
    tab.goto(f"/?kind=site&url={site.url()}")
    sent = []
    tab.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    tab.get_by_role("button", name="Run").dblclick()
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/jobs/*")
    assert len(sent) == 1


def test_an_error_names_a_field_by_its_label_and_points_at_it(tab, site, console):
    start(tab, site.url(), "Site", max_duration="a while")
    expect(tab.get_by_role("alert")).to_contain_text("“Time limit”: must be")
    expect(tab.get_by_label("Time limit")).to_be_focused()
    tab.get_by_label("Time limit").fill("2 hours")
    tab.get_by_label("Fetch mode").select_option("static")
    tab.get_by_label("Wait for").fill("main")
    press(tab, "Run")
    expect(tab.get_by_role("alert")).to_contain_text("Drop “Wait for”, or use “Fetch mode” set to")
    assert "400" in console.pop() and "400" in console.pop()


def test_an_invalid_field_in_a_closed_panel_is_shown(tab, site):
    tab.goto(f"/?kind=site&url={site.url()}&limit=-1")
    press(tab, "Run")
    expect(tab.get_by_label("Page limit")).to_be_focused()


@pytest.mark.parametrize(
    ("screen", "route", "body"),
    [("/jobs", "crawl", "Bad"), ("/monitors", "monitor", '{"error": "Bad gateway"}')],
)
def test_polling_outlasts_failed_requests(tab, console, screen, route, body):
    tab.route(f"**/v1/{route}?*", lambda route: route.fulfill(status=502, body=body))
    tab.goto(screen)
    expect(tab.get_by_role("alert")).to_contain_text("502")
    tab.unroute_all(behavior="wait")
    expect(tab.locator("#list").locator(".empty, .entries")).to_be_visible()
    expect(tab.get_by_role("alert")).to_have_count(0)
    assert all("502" in line for line in console)
    console.clear()


def test_an_error_inside_a_field_points_at_that_field(tab, site, console):
    tab.goto(f'/monitors?url={site.url()}&actions=[{{"type": "dance"}}]')
    press(tab, "Watch")
    expect(tab.get_by_role("alert")).to_contain_text("“Actions” (type): Must be one of")
    expect(tab.locator("[name=actions]")).to_be_focused()
    assert "400" in console.pop()
