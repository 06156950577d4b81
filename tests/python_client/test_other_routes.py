import httpx
import pytest

from examples.shop import WARES
from lacewing import Client, Code, Problem
from tests.harness.site import article
from tests.harness.waiting import wait_until
from tests.harness.whole import KEY

SHOP = "https://shop.example"


def test_extracting_one_resource(client):
    ware = WARES[0]
    assert client.extract(SHOP + ware.path).data["product"]["name"] == ware.name
    slug = {"slug": ware.path.rpartition("/")[2]}
    by_name = client.extract_resource("shop.example", "product", params=slug, resources=["product"])
    assert by_name.data["product"]["name"] == ware.name
    for url, code in [(f"{SHOP}/products/none", Code.STATUS), ("a.test", Code.NO_MATCHING_SITE)]:
        with pytest.raises(Problem) as raised:
            client.extract(url)
        assert raised.value.code is code


def test_a_list_is_followed_to_its_end(client):
    pages = client.extract_pages({"site": "shop.example", "resource": "products"})
    names = [entry["name"] for page in pages for entry in page.data["products"]]
    assert names == [ware.name for ware in WARES]


def test_more_extracts_than_one_request_takes_keep_their_order(client):
    wares = WARES[:3] * 35
    *good, bad = client.extract_many([*(SHOP + ware.path for ware in wares), {"site": "a.test"}])
    assert [one.data["product"]["name"] for one in good] == [ware.name for ware in wares]
    assert bad.data is None and bad.error["kind"] == "invalid_parameter"


def test_discovery(client):
    assert "shop.example" in [site.domain for site in client.sites().sites]
    assert client.site("shop.example").resources[0].params["slug"].required
    assert "Product" in [schema.name for schema in client.schemas()]
    assert "name" in client.schema("Product", site="shop.example")["properties"]
    assert "shop.example" in [one.domain for one in client.schema_sites("Product")]


def test_a_monitor_from_start_to_end(client, site):
    site["/"] = article("Before")
    watch = client.create_monitor(site.url(), interval_seconds="1d").id
    wait_until(lambda: client.monitor(watch).check_count)
    site["/"] = article("After")
    client.check_monitor(watch)
    [check] = wait_until(lambda: list(client.monitor_checks(watch, status="changed")))
    assert f"+{client.monitor_baseline(watch).text.splitlines()[-1]}" in check.diff
    assert "After" in check.diff
    assert client.update_monitor(watch, interval_seconds=None).config["interval_seconds"] == 3600
    assert list(client.monitor_deliveries(watch)) == []
    client.delete_monitor(watch)
    assert list(client.monitors()) == []


def test_a_session_from_start_to_end(client, site):
    site["/"] = article("Home")
    session = client.create_session(cookies=[{"name": "a", "value": "b", "url": site.url()}])
    client.scrape(site.url(), session=session.id)
    assert site.hits[-1].headers["Cookie"] == "a=b"
    assert client.session(session.id).cookies[0].name == "a"
    client.delete_session(session.id)
    assert list(client.sessions()) == []


def test_an_account_from_start_to_end(client, make_client, whole_stack, site):
    site["/"] = article("Home")
    first = client.sign_up("someone@example.com")
    own = make_client(whole_stack.url, first.api_key)
    own.scrape(site.url())
    assert own.usage().items[0].credits == 1
    assert [one.url for one in own.requests(route="/v1/scrape", failed=False)] == [site.url()]
    idle = own.key(own.create_key(scopes=["read"]).id)
    assert own.revoke_key(idle.id, stop_work=True) == idle
    [kept] = own.keys()
    assert kept.id == first.id
    assert first.consumer_id in [one.id for one in client.consumers()]
    client.update_consumer(first.consumer_id, monthly_credits=3)
    assert client.consumer(first.consumer_id).monthly_credits == 3

    site["/"], site["*"] = article("Home", "/a", "/b", "/c"), lambda hit: article(hit.path)
    with pytest.raises(Problem, match="CREDITS"):
        list(own.crawl(site.url()).pages())


def test_a_scrape_whose_answer_was_lost_is_fetched_and_paid_for_once(whole_stack, site, pauses):
    class LosingTheFirstAnswer(httpx.HTTPTransport):
        has_lost_one = False

        def handle_request(self, request):
            response = super().handle_request(request)
            if self.has_lost_one:
                return response
            self.has_lost_one = True
            response.close()
            raise httpx.ReadError("Connection reset")

    site["/"] = article("Once")
    with Client(whole_stack.url, KEY, transport=LosingTheFirstAnswer()) as client:
        page = client.scrape(site.url())
        assert ("called Once" in page.markdown, page.credits, site.paths()) == (True, 0, ["/"])
        assert not client.scrape(site.url()).cached
