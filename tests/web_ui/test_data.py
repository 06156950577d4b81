import csv
import json

from playwright.sync_api import expect

from tests.extending.conftest import SPIDERS
from tests.harness.site import article
from tests.web_ui.helpers import (
    PHONE,
    choose,
    downloaded,
    fits_the_width,
    press,
    start,
    start_crawl,
)

GOODS = {"Kettle": "18.75", "Pan": "32.00", "Whisk": "4.20", "=Ladle <b>": "6.10"}


def stock(site):
    cards = ""
    for number, (name, price) in enumerate(GOODS.items()):
        shown = name.replace("<", "&lt;")
        offer = {"@type": "Product", "name": name, "offers": {"price": price}}
        site[f"/{number}"] = (
            f'<title>{shown}</title><script type="application/ld+json">{json.dumps(offer)}</script>'
            f'<nav><a href="/">Kitchen</a></nav>'
            f'<main><h1>{shown}</h1><p class="price">£{price}</p><button>Add to basket</button>'
            f"<table><tr><th>Made of</th><td>Alloy {number}</td></tr>"
            f"<tr><th>Care</th><td>Wash by hand</td></tr></table></main>"
        )
        cards += f'<li><h2><a href="/{number}">{shown}</a></h2><p class="price">£{price}</p></li>'
    site["/"] = f"<title>Kitchen</title><main><h1>Kitchen</h1><ul>{cards}</ul></main>"


def column(tab, name):
    with downloaded(tab, "Download CSV").open(encoding="utf-8-sig") as file:
        return sorted(row[name] for row in csv.DictReader(file))


def test_a_pages_records_are_a_table_with_downloads(open_tab, stack, site):
    stock(site)
    tab = open_tab(stack, viewport=PHONE)
    start(tab, site.url())
    expect(choose(tab, "Records").locator("td:first-child")).to_have_text(list(GOODS))
    assert column(tab, "title") == ["'=Ladle <b>", "Kettle", "Pan", "Whisk"]
    assert downloaded(tab, "Download Excel").read_bytes().startswith(b"PK")
    assert fits_the_width(tab)


def test_a_crawls_products_are_a_table(tab, site):
    stock(site)
    tab.goto("/?kind=site&formats=product")
    tab.get_by_label("URL or domain").fill(site.url())
    tab.keyboard.press("Enter")
    expect(tab.locator("#data tbody tr")).to_have_count(4)
    assert column(tab, "price") == sorted(GOODS.values())


def test_values_that_are_picked_become_a_crawls_fields(tab, site):
    stock(site)
    start(tab, site.url("/0"))
    choose(tab, "Pick fields")
    for value in ("Kettle", "£18.75", "Alloy 0"):
        press(tab, value)
    tab.get_by_label("Another page").fill(site.url("/1"))
    press(tab, "Learn these fields")
    expect(tab.locator(".data").last).to_contain_text("made_ofAlloy 1")
    tab.get_by_role("link", name="Crawl the site for them").click()
    expect(tab.get_by_label("URL or domain")).to_have_value(site.url("/0"))
    press(tab, "Run")
    expect(tab.locator("#status")).to_have_text("Completed")
    expect(tab.locator("#data")).to_contain_text("Alloy 0")
    assert "/" in site.paths()
    assert column(tab, "title") == ["'=Ladle <b>", "Kettle", "Pan", "Whisk"]


def test_two_picked_entries_give_the_whole_list(tab, site):
    stock(site)
    start(tab, site.url())
    choose(tab, "Pick fields")
    for value, name in [
        ("Kettle", "name"),
        ("£18.75", "price"),
        ("Pan", "name"),
        ("£32.00", "price"),
    ]:
        press(tab, value)
        tab.get_by_label("Name", exact=True).last.fill(name)
    press(tab, "Learn these fields")
    expect(tab.locator(".data td:first-child")).to_have_text(list(GOODS))


def test_a_search_of_a_crawl_marks_its_passages(tab, site):
    site["/"] = article("Home", "/moths")
    site["/moths"] = article("Moths", text="🦋 A moth is flying to the lamp &lt;i&gt; in the café.")
    start_crawl(tab, site.url())
    expect(tab.locator("#status")).to_have_text("Completed")
    tab.get_by_label("Search these pages").fill("the lamps of a CAFE")
    tab.keyboard.press("Enter")
    expect(tab.locator(".passage mark")).to_have_text(["lamp", "café"])
    expect(tab.locator(".passage i")).to_have_count(0)


def test_a_spider_is_run_and_its_items_shown(open_tab, make_stack, site):
    site["/"], site["/more"] = article("First", "/more", "/gone"), article("Second")
    tab = open_tab(make_stack({"LACEWING_SITES_PATH": SPIDERS}), viewport=PHONE)
    tab.goto("/jobs")
    tab.get_by_role("link", name="Spiders").click()
    tab.get_by_role("combobox").select_option("headings")
    tab.get_by_label("Arguments").fill(site.url())
    press(tab, "Run the spider")
    expect(tab.get_by_role("alert")).to_contain_text("has no name")
    tab.get_by_label("Arguments").fill(f"url = {site.url()}")
    press(tab, "Run the spider")
    expect(tab.locator("#items")).to_contain_text("Second")
    expect(tab.locator("#failures")).to_contain_text("404")
    assert len(downloaded(tab, "Download JSON Lines").read_text().splitlines()) == 5
    assert fits_the_width(tab)
    tab.once("dialog", lambda question: question.accept())
    press(tab, "Delete")
    expect(tab.locator("#list")).to_contain_text("No runs yet")
