import pytest
from playwright.sync_api import expect

from tests.harness.site import article
from tests.harness.whole import KEY
from tests.web_ui.helpers import PHONE, copied, fits_the_width, give_key, press


@pytest.fixture
def keyed_tab(open_tab, whole_stack):
    tab = open_tab(whole_stack, viewport=PHONE)
    tab.goto("/jobs")
    give_key(tab, KEY)
    expect(tab.locator("#forget-key")).to_be_visible()
    return tab


def test_the_key_is_asked_for_once_and_stays_out_of_addresses(open_tab, whole_stack, site):
    site["/"] = article("Behind a key")
    tab, addresses = open_tab(whole_stack), []
    tab.on("request", lambda request: addresses.append(request.url))
    tab.goto(f"/page?url={site.url()}")
    give_key(tab, f" {KEY} ")
    expect(tab.locator(".prose h1")).to_have_text("Behind a key")
    press(tab, "As code")
    assert "$LACEWING_API_KEY" in copied(tab, "Copy as curl")
    tab.goto("/requests?route=/v1/scrape")
    tab.locator(".entry", has_text=f":{site.port}").get_by_role("link").click()
    expect(tab.locator(".timeline li")).to_contain_text(["queue", "scrape"])
    assert not any(KEY in text for text in [*addresses, tab.url, tab.content()])
    assert tab.evaluate("localStorage.length") == 0


def test_a_wrong_key_is_asked_for_again(open_tab, whole_stack, console):
    tab = open_tab(whole_stack)
    tab.goto("/monitors")
    give_key(tab, "not-the-key")
    expect(tab.get_by_role("dialog").get_by_role("alert")).to_contain_text("key")
    give_key(tab, KEY)
    expect(tab.locator("#list").locator(".empty, .entries")).to_be_visible()
    assert "401" in console.pop()


def test_a_typed_resource_has_a_form(keyed_tab):
    keyed_tab.goto("/sites?site=shop.example&resource=product")
    keyed_tab.get_by_label("Slug").fill("copper-planter")
    press(keyed_tab, "Extract")
    expect(keyed_tab.locator("#result")).to_contain_text('"name": "Copper planter"')
    assert fits_the_width(keyed_tab)


def test_search_results_come_a_page_at_a_time_and_stay_with_their_key(keyed_tab, console):
    tab, results = keyed_tab, keyed_tab.locator(".entry")
    tab.goto("/search")
    tab.get_by_label("Search for").fill("lacewing")
    press(tab, "Search")
    expect(results).to_have_count(10)
    tab.route("**/v1/search", lambda route: route.abort(), times=1)
    press(tab, "Show more")
    expect(tab.get_by_role("alert")).to_contain_text("out of reach")
    assert "ERR_FAILED" in console.pop()
    press(tab, "Show more")
    expect(results.nth(10).get_by_role("link").first).to_be_focused()
    assert fits_the_width(tab)
    tab.reload()
    expect(results).to_have_count(20)
    press(tab, "Forget my key")
    expect(tab.locator(".hero")).to_be_visible()
    tab.go_back()
    expect(tab.get_by_label("Search for")).to_be_focused()
    expect(tab.get_by_label("Search for")).to_have_value("")
