import re
import threading

from PIL import Image
from playwright.sync_api import expect

from api.resources.ui import LONGEST_PREVIEW
from tests.harness.site import Reply, article
from tests.harness.waiting import wait_until
from tests.web_ui.helpers import (
    choose,
    copied,
    downloaded,
    output_of_code,
    press,
    set_options,
    start,
)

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
    expect(tab.locator(".stages .lead")).to_contain_text(figures)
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


def test_the_code_of_a_run_repeats_it(tab, site, tmp_path):
    site["*"] = PAGE
    start(tab, site.url("/it's?$(a)=`b`"), exclude_selectors="table\n[x='y']", redact_pii=True)
    markdown = copied(tab, "Copy")
    assert "aphids" in markdown and "Larva" not in markdown
    page, printed = output_of_code(tab, tmp_path)
    assert (page["markdown"], printed) == (markdown, markdown + "\n")
    tab.get_by_label("Content only").uncheck()
    whole = copied(tab, "Copy")
    page, printed = output_of_code(tab, tmp_path)
    assert (page["full_markdown"], printed) == (whole, whole + "\n") and "the shop" in whole


def test_back_shows_the_earlier_run_under_its_own_form(tab, site):
    site["/a"], site["/b"] = article("Alpha"), article("Beta")
    start(tab, site.url("/a"))
    expect(tab.locator(".prose h1")).to_have_text("Alpha")
    tab.get_by_label("URL or domain").fill(site.url("/b"))
    set_options(tab, redact_pii=True)
    expect(tab.get_by_text("The form has changed")).to_be_visible()
    press(tab, "Run")
    expect(tab.locator(".prose h1")).to_have_text("Beta")
    tab.get_by_label("URL or domain").fill("never run")
    tab.get_by_role("link", name="Jobs").click()
    for path, title, is_masked in (("/b", "Beta", True), ("/a", "Alpha", False)):
        tab.go_back()
        expect(tab.locator(".prose h1")).to_have_text(title)
        expect(tab.get_by_label("URL or domain")).to_have_value(site.url(path))
        expect(tab.get_by_label("Mask personal data")).to_be_checked(checked=is_masked)
        expect(tab.get_by_text("The form has changed")).to_be_hidden()
    assert site.paths() == ["/a", "/b"]


def test_a_slow_run_gives_way_to_the_next(tab, site):
    gate = threading.Event()
    site["/slow"], site["/b"] = lambda hit: gate.wait(90) and article("Slow"), article("Beta")
    start(tab, site.url("/slow"))
    wait_until(site.paths)
    tab.get_by_label("URL or domain").fill(site.url("/b"))
    tab.keyboard.press("Enter")
    expect(tab.locator(".prose h1")).to_have_text("Beta")
    gate.set()
    tab.go_back()
    expect(tab.locator(".prose h1")).to_have_text("Slow")


def test_a_dropped_block_says_why_and_is_kept_with_one_click(tab, site):
    site["/"] = PAGE
    start(tab, site.url())
    choose(tab, "Blocks")
    block = tab.locator(".block", has_text="Visit the shop")
    expect(block).to_contain_text("marks it as navigation")
    tab.get_by_role("radiogroup").get_by_text("Site").click()
    block.get_by_role("button", name="Keep").click()
    expect(block.locator(".badge")).to_have_text("Kept")
    expect(block).to_be_focused()
    expect(choose(tab, "Source")).to_contain_text(re.compile("Visit the shop.*aphids", re.DOTALL))


def test_a_long_page_is_laid_out_in_parts(tab, site):
    section = "## Part {}\n\n" + "word " * (LONGEST_PREVIEW // 8) + "\n\n"
    site["/"] = Reply(section.format(1) + section.format(2), content_type="text/markdown")
    start(tab, site.url())
    expect(tab.locator(".prose h2")).to_have_text(["Part 1"])
    press(tab, "Show the next part")
    expect(tab.locator(".prose h2")).to_have_text(["Part 1", "Part 2"])


def test_a_cut_inside_code_leaves_the_rest_as_it_was(tab, site):
    code = "# a remark\n\n" * (LONGEST_PREVIEW // 10)
    site["/"] = Reply(f"Start\n\n```sh\n{code}```\n\n## After\n", content_type="text/markdown")
    start(tab, site.url())
    press(tab, "Show the next part")
    expect(tab.locator(".prose :is(h1, h2)")).to_have_text(["After"])
    assert "".join(tab.locator(".prose pre").all_text_contents()) == code


def test_a_screenshot_of_the_whole_page_is_shown_and_saved(tab, site):
    site["/"] = article("Seen") + "<div style='height: 3000px'></div>"
    start(tab, site.url(), **{"screenshot": True, "screenshot_opts.full_page": True})
    expect(choose(tab, "Screenshot").get_by_role("img")).to_have_js_property("naturalWidth", 1280)
    assert Image.open(downloaded(tab, "Save the screenshot")).height > 3000
    tab.reload()
    expect(tab.get_by_label("Whole page")).to_be_checked()


def test_a_map_lists_and_filters_urls(tab, site):
    site["/"] = article("Home", *(f"/page-{number}" for number in range(58)), "/café", "/東京")
    start(tab, site.url(), "Map")
    expect(tab.get_by_role("heading", level=1)).to_have_text("61 URLs")
    press(tab, "Next")
    expect(tab.locator(".entry")).to_have_count(11)
    for typed, found in (("PAGE-42", "/page-42"), ("CAFE\u0301", "/café"), ("東京", "/東京")):
        tab.get_by_label("Filter").fill(typed)
        expect(tab.locator(".entry")).to_contain_text([found])
        expect(tab.locator(".entry")).to_have_count(1)
    assert len(copied(tab, "Copy").splitlines()) == 61


def test_a_bad_option_is_explained(tab, site, console):
    start(tab, site.url(), wait_for="a[[")
    expect(tab.get_by_role("alert")).to_contain_text("“Wait for”")
    expect(tab.get_by_role("button", name="Paste")).to_be_hidden()
    assert "400" in console.pop()
