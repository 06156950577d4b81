import json
import re
import threading
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from crawler.browser.executable import find_chromium
from examples.shop import WARES
from lacewing.settings import FetchSettings
from tests.harness.assistant import connected
from tests.harness.site import article
from tests.harness.waiting import wait_until
from tests.mcp_server.conftest import PART_SIZE

MANUAL = (Path(__file__).parents[2] / "docs/mcp.md").read_text()


def id_in(status):
    return re.match(r"The crawl (\w+)", status)[1]


def test_the_tools_are_those_of_the_manual(assistant):
    tools = assistant.tools()
    rows = re.findall(r"^\| (`[a-z].*?) \|", MANUAL, re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(rows))) == tools.keys()
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.input_schema)
    crawl = tools["crawl"].input_schema
    assert (crawl["required"], crawl["properties"]["limit"]["default"]) == (["url"], 50)


def test_scrape(assistant, site):
    site["/"] = article("Köln", "/next")
    text = assistant.ask("scrape", url=site.url())
    assert text.startswith(f"URL: {site.url()}\nTitle: Köln\n\n# Köln\n") and "Links:" not in text
    assert f"- {site.url('/next')}" in assistant.ask("scrape", url=site.url(), include_links=True)
    fields = assistant.ask("scrape", url=site.url(), extract_schema={"name": "h1"})
    assert fields.endswith('\n\n{"name":"Köln"}')


def test_learn_and_the_formats_of_data(assistant, site):
    site["/"] = "<h1>Kettle</h1><p class=price>£18.75</p><button>Add to basket</button>"
    text = assistant.ask("learn", pages=[{"url": site.url(), "values": {"price": "18.75"}}])
    assert '"p.price"' in text and text.endswith('gives {"price":18.75}')
    assert '"price":"18.75"' in assistant.ask("scrape", url=site.url(), formats=["product"])
    refusal = assistant.error("scrape", url=site.url(), formats=["json"], json_prompt="The price")
    assert "LACEWING_MODEL_URL" in refusal


@pytest.mark.skipif(not find_chromium(FetchSettings()), reason="needs Chromium")
def test_a_screenshot_is_an_image(assistant, site):
    site["/"] = article("Home")
    _, image = assistant.call("scrape", url=site.url(), screenshot=True).content
    assert (image.mime_type, image.data[:4]) == ("image/jpeg", "/9j/")


def test_a_failure_tells_the_model_its_cause(assistant, site):
    assert "404" in assistant.error("scrape", url=site.url())
    assert "404" in assistant.error("crawl", url=site.url())
    assert "`url`" in assistant.error("scrape")
    assert "only http and https" in assistant.error("scrape", url="file:///no/such/file")
    assert "The arguments are" in assistant.error("crawl", url=site.url(), webhook_url=site.url())
    assert "NOT_FOUND" in assistant.error("crawl_results", id="none")


def test_a_long_page_comes_whole_in_parts_from_one_fetch(assistant, site):
    sentences = [f"Paragraph {n} has a sentence of its own, to be read." for n in range(200)]
    site["/"] = article("Long", text="</p><p>".join(sentences))
    parts = [assistant.ask("scrape", url=site.url(), only_main_content=False)]
    while onward := re.search(r'id "(\w+)" and part (\d+)\.\]$', parts[-1]):
        parts.append(assistant.ask("read_part", id=onward[1], part=int(onward[2])))
    assert max(map(len, parts)) <= PART_SIZE
    assert re.findall("Paragraph .*", "".join(parts)) == sentences
    assert site.paths() == ["/"]


def test_map(assistant, site):
    site["/"] = article("Home", *(f"/p{n}" for n in range(300)))
    assert assistant.ask("map", url=site.url(), search="p299").endswith(site.url("/p299"))
    assert ": 200.\nWarning: There are more" in assistant.ask("map", url=site.url())


def test_a_crawl_gives_each_result_once(assistant, site):
    paths = [f"/p{n}" for n in range(30)]
    site["/"] = article("Home", *paths, "/gone")
    site.pages.update({path: article(path) for path in paths})
    status = assistant.ask("crawl", url=site.url(), wait=50)
    assert "has finished. Pages read: 31. Failed: 1." in status
    answers = [assistant.ask("crawl_results", id=id_in(status))]
    while onward := re.search(r"with start (\d+)", answers[-1]):
        answers.append(assistant.ask("crawl_results", id=id_in(status), start=int(onward[1])))
    text = "\n".join(answers)
    assert sorted(re.findall("URL: (.*)", text)) == sorted(map(site.url, ["/", "/gone", *paths]))
    assert "Failed: ERR::UPSTREAM::STATUS" in text and "[Part" not in text
    assert "has 32 results" in assistant.error("crawl_results", id=id_in(status), start=33)


def test_a_running_crawl_can_be_read_and_cancelled(assistant, site):
    released = threading.Event()
    site["/"], site["/late"] = article("Home", "/late"), lambda _: released.wait(60) and "Late"
    crawl = id_in(assistant.ask("crawl", url=site.url(), wait=0))
    wait_until(lambda: "running. Pages read: 1" in assistant.ask("crawl_status", id=crawl, wait=0))
    assert "with start 1" in assistant.ask("crawl_results", id=crawl)
    assert "was cancelled" in assistant.ask("cancel_crawl", id=crawl)
    released.set()
    assert "# Home" in assistant.ask("crawl_results", id=crawl)


def test_search(assistant):
    text = assistant.ask("search", query="number", limit=2)
    assert "give offset 2" in text and "Title: Page 1\nURL: https://example.com/1" in text


def test_extract(assistant):
    assert "- product(slug) gives Product" in assistant.ask("list_sites")
    product = assistant.ask("extract", url=f"shop.example{WARES[0].path}")
    assert json.loads(product.splitlines()[-1])["product"]["name"] == WARES[0].name
    listing = {"site": "shop.example", "resource": "products"}
    cursor = re.search('cursor "(.*)"', assistant.ask("extract", **listing))[1]
    assert WARES[10].name in assistant.ask("extract", **listing, cursor=cursor)
    assert "list_sites" in assistant.error("extract", url="a.test")


def test_as_the_manual_sets_it_up_no_tool_reaches_a_private_address(site):
    site["/"] = article("Private")
    pasted = json.loads(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL)[1])
    with connected(pasted["mcpServers"]["lacewing"]["args"], {}, mode="legacy") as assistant:
        for tool in ("scrape", "map", "crawl"):
            assert "ADDRESS_REFUSED" in assistant.error(tool, url=site.url())
    assert site.hits == []
