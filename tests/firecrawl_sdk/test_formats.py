"""The formats, `/extract` and credits, through the unmodified SDK."""

import pytest
from firecrawl.v2.types import ParseOptions

from api.firecrawl.extraction import _Merger
from api.firecrawl.fields import Fields
from api.firecrawl.page_options import json_options
from api.firecrawl.requests import crawl_request
from lacewing.firecrawl.documents import document
from lacewing.firecrawl.products import product_profile
from lacewing.page import Page
from lacewing.product import Product, Variant
from tests.firecrawl_sdk.conftest import needs_browser
from tests.harness import model
from tests.harness.search import searxng
from tests.harness.site import Reply, article
from tests.harness.waiting import wait_until

pytestmark = pytest.mark.filterwarnings("ignore:.*extract.*:DeprecationWarning")


def extracted(sdk, urls, **options):
    job = sdk.start_extract(urls, **options)
    wait_until(lambda: sdk.get_extract_status(job.id).status != "processing")
    return sdk.get_extract_status(job.id)


def test_json_product_and_summary(sdk, shop, backend):
    asked = {"type": "json", "schema": model.SCHEMA, "prompt": "The kettle on offer"}
    page = sdk.scrape(shop.url("/item/1"), formats=[asked, "product", "summary"], parsers=[])
    assert page.json == model.facts(1) and b"The kettle on offer" in backend.hits[-1].body
    assert "boils water" in page.summary and page.markdown is None
    (variant,) = page.product.variants
    assert (page.product.title, page.product.url) == ("Kettle 1", shop.url("/item/1"))
    assert (variant.price.amount, variant.price.currency) == (11.75, "GBP")
    assert variant.availability.in_stock
    assert sdk.scrape(shop.url("/about"), formats=["product"]).product is None


def test_an_upload_gives_json(sdk, shop):
    asked = ParseOptions(formats=[{"type": "json", "schema": model.SCHEMA}])
    page = sdk.parse(model.product(2).encode(), filename="kettle.html", options=asked)
    assert page.json == model.facts(2)


def test_a_variant_has_its_own_price_and_stock_or_else_the_products():
    variants = [Variant(name="S"), Variant(name="L", price="12.00", availability="SoldOut")]
    product = Product(name="Hat", price="8.00", regular_price="10.00", variants=variants)
    small, large = product_profile(Page(url=None, product=product).to_dict())["variants"]
    assert (small["price"]["amount"], small["sale"]["originalPrice"]["amount"]) == (8, 10)
    assert small["availability"] == {"inStock": False, "text": "Unknown"}
    assert large["price"]["amount"] == 12 and "sale" not in large
    assert large["availability"] == {"inStock": False, "text": "SoldOut"}


@pytest.mark.parametrize(
    ("stated", "in_stock"),
    [("LimitedAvailability", True), ("BackOrder", False), ("PreOrder", False), (None, False)],
)
def test_a_product_is_in_stock_only_if_its_page_says_so(stated, in_stock):
    page = document(Page(url=None, product=Product(name="Hat", availability=stated)).to_dict())
    assert page["product"]["variants"][0]["availability"]["inStock"] is in_stock
    assert ("warning" in page) is (stated is None)


@pytest.mark.parametrize(
    ("schema", "is_sketch"),
    [
        ({"name": "string", "type": "string"}, True),
        ({"address": "string", "properties": ["string"]}, True),
        ({"type": "string", "description": "The name"}, False),
        ({"properties": {"name": {"type": "string"}}}, False),
        ({"type": ["array", "null"], "items": {}}, False),
    ],
)
def test_a_sketch_is_told_from_a_schema(schema, is_sketch):
    assert ("json_prompt" in json_options(Fields({"schema": schema}))) is is_sketch


def test_a_forms_blank_objects_ask_for_nothing():
    pages = {"formats": [{"type": ""}], "actions": [{"type": "", "selector": ""}]}
    blank = {"webhook": {"url": "", "headers": {}, "events": []}, "scrapeOptions": pages}
    url = {"url": "http://127.0.0.1/"}
    assert crawl_request(Fields(url | blank)) == crawl_request(Fields(url))


@pytest.mark.parametrize(
    ("path", "asked"),
    [
        ("/v2/search", {"scrapeOptions": {"redactPII": {"entities": []}}}),
        ("/v1/search", {"scrape": {"redact_pii": True}}),
    ],
)
def test_redaction_covers_a_searchs_titles_and_snippets(server, backend, site, path, asked):
    site["/"] = article("Moths")
    found = [(site.url(one), "ann@example.com", "Moths: ann@example.com") for one in ("/", "/gone")]
    backend["/search"] = searxng(found)
    answer = server.client.post(path, json={"query": f"moths {site.url()}"} | asked).text
    assert "Moths: [EMAIL]" in answer and "ann@" not in answer


@pytest.mark.parametrize("asked", [True, {}, {"entities": ["EMAIL"], "mode": "fast"}])
def test_redaction_says_what_it_leaves(server, site, asked):
    site["/"] = article("Write to ann@example.com")
    answer = server.client.post("/v2/scrape", json={"url": site.url(), "redactPII": asked})
    assert "ann@" not in answer.text and "no names" in answer.json()["data"]["warning"]


@needs_browser
def test_execute_javascript(sdk, site):
    site["/"] = article("Home")
    actions = [{"type": "executeJavascript", "script": "document.title"}]
    page = sdk.scrape(site.url(), actions=actions, timeout=90_000)
    assert page.actions["javascriptReturns"] == [{"type": "string", "value": "Home"}]


def test_extract_gives_one_answer_and_says_where_pages_disagree(sdk, shop):
    urls = [shop.url(path) for path in ("/about", "/item/2", "/item/1", "/gone")]
    job = extracted(sdk, urls, schema=model.SCHEMA)
    assert (job.status, job.data) == ("completed", model.facts(2))
    assert (job.sources["name"], job.sources["currency"]) == (urls[1:2], urls[1:3])
    assert "disagree on `name`, `price`," in job.warning and "failed: 1" in job.warning


def test_extract_crawls_a_wildcard(sdk, site, backend):
    site["/shop/"] = article("Shop", "/shop/a", "/other")
    site["/shop/a"] = site["/other"] = article("Other")

    def titles(hit):
        return model.completion(
            {"titles": ["Other" if "# Other" in model.question(hit) else "Shop"]}
        )

    backend[model.ROUTE] = titles
    job = extracted(sdk, [site.url("/shop/*")], prompt="The titles")
    assert job.data == {"titles": ["Shop", "Other"]} and "/other" not in site.paths()


def test_an_extract_that_fails_says_why(sdk, site):
    job = extracted(sdk, [site.url("/gone")], prompt="Anything")
    assert job.status == "failed" and "404" in job.error


def test_merging_loses_no_item():
    pages = [
        ("a", {"rows": [1, 1], "firm": {"name": None}}),
        ("b", {"rows": [1, 2], "firm": {"name": "X"}}),
    ]
    merger = _Merger()
    assert merger.merged(pages) == {"rows": [1, 1, 2], "firm": {"name": "X"}}
    assert (merger.sources, merger.disputed) == ({"rows": ["a", "b"], "firm.name": ["b"]}, [])


@pytest.mark.parametrize(
    ("seed", "paths"),
    [
        ("/docs", {"/docs", "/docs/a", "/docs/listed"}),
        ("/docs/a.html", {"/docs/a.html", "/docs/a", "/docs/listed"}),
        ("/", {"/", "/docs/a", "/docsify", "/docs/listed", "/listed"}),
    ],
)
def test_a_map_keeps_to_its_path(sdk, site, seed, paths):
    site[seed] = article("Page", "/docs/a", "/docsify")
    listed = "".join(f"<url><loc>{site.url(p)}</loc></url>" for p in ("/listed", "/docs/listed"))
    site["/sitemap.xml"] = Reply(f"<urlset>{listed}</urlset>", content_type="application/xml")
    assert {link.url for link in sdk.map(site.url(seed)).links} == set(map(site.url, paths))


def test_credit_usage(sdk, site):
    site["/"] = article("Home")
    sdk.scrape(site.url())
    usage = sdk.get_credit_usage()
    assert usage.remaining_credits > 10**8 and usage.plan_credits is None
    (month,) = wait_until(lambda: sdk.v2.get_credit_usage_historical().periods)
    assert month.startDate == usage.billing_period_start and month.creditsUsed > 0
