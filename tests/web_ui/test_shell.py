"""The key's life in a tab, typed lists, and the API's reference."""

import json
from contextlib import suppress

from playwright.sync_api import Error, expect

from tests.harness.site import article
from tests.harness.whole import KEY
from tests.web_ui.helpers import downloaded, give_key, press, set_options


def test_back_shows_nothing_of_a_forgotten_key(open_tab, whole_stack, site):
    site["/"] = article("Confidential")
    tab = open_tab(whole_stack)
    tab.goto(f"/page?url={site.url()}")
    give_key(tab, KEY)
    expect(tab.locator(".prose h1")).to_have_text("Confidential")
    tab.get_by_role("radiogroup").get_by_text("File").click()
    tab.get_by_label("Pasted HTML").fill(article("Also confidential"))
    set_options(tab, summary=True)
    press(tab, "Read this")
    expect(tab.locator(".prose h1")).to_have_text("Also confidential")
    press(tab, "Forget my key")
    expect(tab.locator(".hero")).to_be_visible()
    for _ in range(2):
        tab.evaluate("document.querySelector('#url').value = 'stale'")
        tab.go_back()
        expect(tab.get_by_label("URL or domain")).to_have_value("")
        expect(tab.get_by_label("Pasted HTML")).to_have_value("")
        expect(tab.locator("#result")).to_be_empty()
        assert tab.evaluate("history.state") is None
    assert site.paths() == ["/"]


def test_a_screen_that_back_brings_from_memory_is_drawn_again(tab):
    tab.goto("/jobs")
    # Playwright turns the back/forward cache off.
    # The reload may overtake the script's answer.
    with tab.expect_navigation(), suppress(Error):
        tab.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    expect(tab.get_by_role("heading", name="Jobs")).to_be_visible()


def test_a_scrape_key_gets_a_typed_list_to_its_end(open_tab, whole_stack):
    made = whole_stack.client.post(
        "/v1/auth/keys", json={"scopes": ["scrape"]}, headers={"X-API-Key": KEY}
    )
    tab = open_tab(whole_stack)
    tab.goto("/sites?site=shop.example&resource=products")
    give_key(tab, made.json()["api_key"])
    expect(tab.locator("#about")).to_contain_text("LACEWING_SITE_ORIGINS=shop.example=")
    tab.get_by_label("Follow pages").check()
    tab.get_by_label("Pages at a time").fill("2")
    press(tab, "Extract")
    expect(tab.locator("#result")).to_contain_text("2 of 3 pages")
    press(tab, "Get more")
    expect(tab.locator("#result")).to_contain_text("3 of 3 pages")
    expect(tab.get_by_role("button", name="Get more")).to_have_count(0)
    expect(tab.locator("#result tbody tr")).to_have_count(24)
    products = json.loads(downloaded(tab, "JSON").read_text())["products"]
    assert len({product["url"] for product in products}) == len(products) == 24


def test_swagger_shows_json_lines_as_they_are(tab, stack, site):
    site["*"] = article("Alpha")
    job = stack.client.post("/v1/batch", json={"urls": [site.url("/a"), site.url("/b")]}).json()
    stack.client.get(f"/v1/batch/{job['id']}/events")
    # Swagger UI takes seconds to draw every route.
    document, path = stack.client.get("/openapi.json").json(), "/v1/batch/{job_id}/results"
    document["paths"] = {path: document["paths"][path]}
    tab.route("**/openapi.json", lambda route: route.fulfill(json=document))
    tab.goto("/swagger")
    tab.locator(f"[data-path='{path}']").click()
    press(tab, "Try it out")
    tab.get_by_placeholder("job_id").fill(job["id"])
    press(tab, "Execute")
    body = tab.locator(".live-responses-table .highlight-code")
    expect(body).to_contain_text("Alpha")
    expect(body).not_to_contain_text("can't parse")


def test_what_was_typed_before_a_key_was_given_goes_with_that_key(open_tab, whole_stack, site):
    tab = open_tab(whole_stack)
    tab.goto("/?kind=list")
    tab.get_by_role("textbox", name="URLs").fill(site.url("/confidential"))
    press(tab, "Read these URLs")
    give_key(tab, KEY)
    expect(tab.locator("#status")).to_have_text("Failed")
    press(tab, "Forget my key")
    expect(tab.locator(".hero")).to_be_visible()
    tab.go_back()
    tab.go_back()
    assert tab.evaluate("history.state") is None
    expect(tab.locator("[name=urls]")).to_have_value("")
