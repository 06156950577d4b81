import json
import subprocess
import sys

from playwright.sync_api import expect

from api.resources.ui import LONGEST_PREVIEW
from tests.harness.site import Reply, article
from tests.harness.stack import environment
from tests.web_ui.helpers import choose, copied, downloaded, press, start

PAGE = """<!doctype html><title>Lacewings</title>
<meta name="description" content="Green insects">
<script type="application/ld+json">{"@type": "Article", "headline": "Lacewings"}</script>
<nav><a href="/shop">Visit the shop</a> <a href="/about">About us</a></nav>
<main><article><h1>Lacewings</h1>
<p>A lacewing's larva hunts <em>aphids</em> along the leaves, and eats hundreds before it pupates.
The adult flies at dusk, and lives on nectar and pollen.</p>
<table><tr><th>Stage<th>Days<tr><td>Egg<td>5<tr><td>Larva<td>12</table></article></main>"""


def test_a_page_run_shows_its_stages_and_each_form_of_the_page(tab, site):
    site["/"] = PAGE
    start(tab, f" {site.url()} ")
    expect(tab.locator(".prose em")).to_have_text("aphids")
    figures = ["characters", "words", "sure", "Kept", "1 credit"]
    expect(tab.locator("#stages .lead")).to_contain_text(figures)
    expect(tab.locator(".prose")).not_to_contain_text("Visit the shop")
    assert downloaded(tab, "Download").read_text() == copied(tab, "Copy")
    tab.get_by_label("Content only").uncheck()
    expect(tab.locator(".prose")).to_contain_text("Visit the shop")
    expect(choose(tab, "Source")).to_contain_text("# Lacewings")
    expect(choose(tab, "Blocks").locator("li.dropped")).to_contain_text(["Visit the shop"])
    expect(choose(tab, "Metadata")).to_contain_text("Green insects")
    expect(choose(tab, "Links")).to_contain_text(site.url("/about"))
    expect(choose(tab, "Tables").get_by_role("row")).to_have_count(3)
    tab.keyboard.press("ArrowRight")
    expect(tab.get_by_role("tabpanel")).to_contain_text('"headline": "Lacewings"')


def test_a_reload_fetches_nothing_but_a_second_run_does(tab, site):
    site["/"] = article("First")
    start(tab, site.url())
    expect(tab.locator(".prose h1")).to_have_text("First")
    site["/"] = article("Second")
    tab.reload()
    expect(tab.locator(".prose h1")).to_have_text("First")
    press(tab, "Run")
    expect(tab.locator(".prose h1")).to_have_text("Second")
    assert site.paths() == ["/", "/"]


def test_the_code_of_a_run_repeats_it(tab, site):
    site["*"] = PAGE
    start(tab, site.url("/it's?$(a)=`b`"), exclude_selectors="table\n[x='y']", redact_pii=True)
    markdown = copied(tab, "Copy")
    assert "aphids" in markdown and "Larva" not in markdown
    press(tab, "As code")
    curl = copied(tab, "Copy as curl")
    choose(tab, "Python")
    python = copied(tab, "Copy as Python")

    def run(*command):
        return subprocess.check_output(command, env=environment({"no_proxy": "*"}), text=True)

    assert json.loads(run("sh", "-c", curl))["markdown"] == markdown
    assert run(sys.executable, "-c", python) == markdown + "\n"


def test_a_failed_fetch_says_why_and_offers_to_paste(tab, site):
    site["/"] = Reply("<h1>Gone fishing</h1>", status=410)
    start(tab, site.url(), timeout="1m")
    expect(tab.get_by_role("alert")).to_contain_text("410")
    expect(tab.get_by_role("alert")).to_contain_text("What to try")
    tab.get_by_label("The page’s HTML").fill(article("Pasted", text="See <a href=/more>more</a>."))
    press(tab, "Read this HTML")
    expect(tab.locator(".prose a")).to_have_attribute("href", site.url("/more"))
    tab.reload()
    expect(tab.locator("#stages")).to_contain_text("From the HTML you pasted")
    assert site.paths() == ["/"]


def test_a_long_page_is_laid_out_in_parts(tab, site):
    section = "## Part {}\n\n" + "word " * (LONGEST_PREVIEW // 8) + "\n\n"
    site["/"] = Reply(section.format(1) + section.format(2), content_type="text/markdown")
    start(tab, site.url())
    expect(tab.locator(".prose h2")).to_have_text(["Part 1"])
    press(tab, "Show the next part")
    expect(tab.locator(".prose h2")).to_have_text(["Part 1", "Part 2"])


def test_a_screenshot_is_shown(tab, site):
    site["/"] = article("Seen")
    start(tab, site.url(), screenshot=True)
    expect(choose(tab, "Screenshot").get_by_role("img")).to_have_js_property("naturalWidth", 1280)


def test_a_map_lists_and_filters_urls(tab, site):
    site["/"] = article("Home", *(f"/page-{number}" for number in range(60)))
    start(tab, site.url(), "Map")
    expect(tab.get_by_role("heading", level=1)).to_have_text("61 URLs")
    press(tab, "Next")
    expect(tab.locator(".entry")).to_have_count(11)
    tab.get_by_label("Filter").fill("PAGE-42")
    expect(tab.locator(".entry")).to_contain_text(["/page-42"])
    assert len(copied(tab, "Copy").splitlines()) == 61


def test_a_bad_option_is_explained(tab, site, console):
    start(tab, site.url(), wait_for="a[[")
    expect(tab.get_by_role("alert")).to_contain_text("“Wait for”")
    expect(tab.locator("#paste")).to_be_hidden()
    assert "400" in console.pop()
