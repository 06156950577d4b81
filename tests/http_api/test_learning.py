"""Learning by example, and the format `json` against a stand-in for a model."""

import json

import pytest

from lacewing import Client, Problem
from lacewing.problems import Code
from tests.harness.jobs import finished, results, start
from tests.harness.model import (
    ROUTE,
    SCHEMA,
    completion,
    facts,
    open_shop,
    product,
    question,
    reads_the_shop,
)
from tests.harness.site import Reply, Site
from tests.harness.stack import Stack

KEY = "a-key-for-the-model"
AS_JSON = {"formats": ["json"], "json_schema": SCHEMA}


@pytest.fixture(scope="module")
def served():
    model = Site()
    settings = {"URL": model.url("/v1"), "NAME": "small", "API_KEY": KEY}
    stack = Stack({f"LACEWING_MODEL_{name}": settings[name] for name in settings}, workers=2)
    with Client(stack.url, retries=0) as client:
        yield stack, client, model
    stack.close()
    model.stop()


@pytest.fixture
def lacewing(served):
    return served[1]


@pytest.fixture
def model(served):
    served[2].hits.clear()
    served[2][ROUTE] = reads_the_shop
    return served[2]


def in_turn(*replies):
    rest = iter(replies)
    return lambda hit: next(rest)


def test_learn_gives_a_schema_for_scrapes(lacewing, site, model):
    open_shop(site, 3)
    pages = [{"url": site.url("/item/1"), "values": {"price": "11.75"}}, {"html": product(5)}]
    learned = lacewing.learn(pages)
    assert [page.extracted["price"] for page in learned.pages] == [11.75, 15.75]
    page = lacewing.scrape(site.url("/item/2"), extract_schema=learned.extract_schema)
    assert (page.extracted, learned.credits, model.hits) == ({"price": 12.75}, 2, [])


def test_learn_is_behind_the_address_guard(lacewing, refused_site):
    with pytest.raises(Problem, match="Page 1") as caught:
        lacewing.learn([{"url": refused_site.url(), "values": {"word": "secret"}}])
    assert (caught.value.code, refused_site.hits) == (Code.ADDRESS_REFUSED, [])


def test_an_answer_is_returned_and_its_inventions_are_flagged(lacewing, model):
    model[ROUTE] = completion('```json\n{"name": "Kettle 1", "price": 99}\n```')
    page = lacewing.scrape_html(product(1), **AS_JSON)
    assert page.json == {"name": "Kettle 1", "price": 99}
    assert (page.json_source, page.json_unverified) == ("model", ["price"])
    [hit] = model.hits
    sent = json.loads(hit.body)
    assert (sent["model"], hit.headers["Authorization"]) == ("small", f"Bearer {KEY}")
    assert "tools" not in sent and "£11.75" in question(hit)


def test_firecrawls_json_format(served, site, model):
    site["/"] = product(1)
    body = {"url": site.url(), "formats": [{"type": "json", "schema": SCHEMA}]}
    assert served[0].client.post("/v2/scrape", json=body).json()["data"]["json"] == facts(1)


def test_a_bad_answer_gets_one_more_try(lacewing, model):
    model[ROUTE] = in_turn(completion({"name": "Kettle 1", "price": "low"}), completion(facts(1)))
    assert lacewing.scrape_html(product(1), **AS_JSON).json == facts(1)
    assert "$.price" in question(model.hits[1])


def test_a_server_that_takes_no_schema_is_asked_without(lacewing, model):
    model[ROUTE] = in_turn(Reply(status=400), completion(facts(1)))
    assert lacewing.scrape_html(product(1), formats=["json"], json_prompt="Facts").json == facts(1)
    assert "response_format" not in json.loads(model.hits[1].body)


def test_what_is_redacted_is_not_sent(lacewing, model):
    page = lacewing.scrape_html("<p>Write to ann@example.com.", redact_pii=True, **AS_JSON)
    assert page.to_dict()["json"] is None and "ann@" not in question(model.hits[0])


def hang_up(hit):
    raise ConnectionError


@pytest.mark.parametrize(
    ("reply", "code", "words"),
    [
        (completion("Sure! Here it is."), Code.MODEL_INVALID, "not JSON"),
        (completion({"name": "Kettle 1"}), Code.MODEL_INVALID, "'price' is a required"),
        (completion('{"data": {', "length"), Code.MODEL_INVALID, "cut off"),
        (Reply("<h1>It works</h1>"), Code.MODEL_FAILED, "no chat completion"),
        (
            Reply(json.dumps({"error": {"message": f"No {KEY}"}}), 404),
            Code.MODEL_FAILED,
            "said: No",
        ),
        (hang_up, Code.MODEL_FAILED, "no answer"),
    ],
)
def test_a_failure_names_its_cause_and_not_the_operators_secrets(
    lacewing, model, reply, code, words
):
    model[ROUTE] = reply
    with pytest.raises(Problem, match=words) as caught:
        lacewing.scrape_html(product(1), **AS_JSON)
    assert caught.value.code is code
    assert KEY not in str(caught.value) and str(model.port) not in str(caught.value)


def test_a_slow_model_has_only_the_pages_time(lacewing, model):
    model[ROUTE] = completion(facts(1), delay=20)
    with pytest.raises(Problem, match="`timeout`"):
        lacewing.scrape_html(product(1), timeout=1.5, **AS_JSON)


def test_a_schema_is_checked_and_never_fetched(lacewing, site):
    for schema in ({"type": "money"}, {"$ref": site.url()}, {"price": "number"}, None):
        with pytest.raises(Problem, match="json_schema"):
            lacewing.scrape_html(product(1), formats=["json"], json_schema=schema)
    assert not site.hits


def test_a_shop_of_200_pages_costs_at_most_10_calls_over_two_workers(served, site, model):
    stack = served[0]
    open_shop(site, 188)
    job = start(stack, url=site.url(), limit=500, **AS_JSON)
    finished(stack, job)
    found = {line["url"].removeprefix(site.origin): line["json"] for line in results(stack, job)}
    assert len(found) == 200
    items = {f"/item/{n}": facts(n) for n in range(188)}
    assert {path: value for path, value in found.items() if value} == items
    assert len(model.hits) <= 10


def test_a_crawl_goes_on_past_a_page_that_the_model_fails_on(served, site, model):
    stack = served[0]
    open_shop(site, 2)
    model[ROUTE] = lambda hit: (
        Reply(status=500) if "# All" in question(hit) else reads_the_shop(hit)
    )
    job = start(stack, url=site.url(), **AS_JSON)
    finished(stack, job)
    lines = {line["url"].removeprefix(site.origin): line for line in results(stack, job)}
    assert lines["/list/0"]["error"]["code"] == Code.MODEL_FAILED.wire_name
    assert lines["/item/1"]["json"] == facts(1)
