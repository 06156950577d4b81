"""A request that is sent again, because its answer was lost, is paid for once."""

import httpx
import pytest

from lacewing import Client
from lacewing.client.transports import BlockingTransport
from tests.accounts.team import SHOP, SHOP_LIST, bearer
from tests.harness.site import article

CALLS = {
    "cached": (1, lambda client, url: client.scrape(url)),
    "private": (1, lambda client, url: client.scrape(url, custom_headers={"X-Mine": "1"})),
    "many": (3, lambda client, url: client.scrape_many([url, url, url], store_in_cache=False)),
    "html": (1, lambda client, url: client.scrape_html(article("Sent"))),
    "stream": (1, lambda client, url: list(client.scrape_events(url, store_in_cache=False))),
    "map": (1, lambda client, url: client.map(url)),
    "search": (2, lambda client, url: client.search("found", scrape={"store_in_cache": False})),
    "extract": (1, lambda client, url: client.extract(SHOP_LIST, fresh=True)),
    "resource": (1, lambda client, url: client.extract_resource(SHOP, "products", fresh=True)),
    "batch": (1, lambda client, url: client.batch([url]).wait()),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_last_credits_cover_the_clients_retry(team, monkeypatch, name):
    (price, call), answers = CALLS[name], []

    def lose_the_first(response):
        answers.append(response.read())
        if len(answers) == 1:
            raise httpx.ReadError("lost")

    async def no_pause(*_):
        pass

    monkeypatch.setattr(BlockingTransport, "sleep", no_pause)
    exact, roomy = team.member(monthly_credits=price), team.member()
    for member in (exact, roomy):
        answers.clear()
        with Client(team.url, member.key, event_hooks={"response": [lose_the_first]}) as client:
            call(client, team.site.url("/page"))
        assert len(answers) > 1 and b"ERR::" not in answers[-1]
        assert member.spent() == price


def scrape(member, url, key):
    headers = bearer(member.key) | {"Idempotency-Key": key}
    return member.client.get("/v1/scrape", params={"url": url}, headers=headers).raise_for_status()


def test_a_key_covers_only_its_own_request_and_ten_tries(team):
    member, url = team.member(), team.site.url("/page")
    answers = [scrape(member, url, "one") for _ in range(10)]
    assert ({answer.json()["credits"] for answer in answers}, member.spent()) == ({1}, 1)
    scrape(member, url, "one")
    scrape(member, url, "another")
    scrape(member, team.site.url("/other"), "another")
    assert member.spent() == 4
    assert sum(entry["credits"] for entry in member.get("/v1/requests").json()["items"]) == 4
