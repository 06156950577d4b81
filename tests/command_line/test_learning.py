import json

from tests.harness.model import ROUTE, SCHEMA, facts, open_shop, product, reads_the_shop

AS_JSON = ["--formats", "json", "--json-schema", json.dumps(SCHEMA)]


def test_learn_prints_a_schema_that_scrape_takes(lacewing, site):
    open_shop(site, 3)
    learned = lacewing("learn", site.url("/item/1"), '{"price": "11.75"}', site.url("/item/0"))
    assert "10.75" in learned.stderr
    page = lacewing("scrape", "-", "--extract-schema", learned.stdout, stdin=product(2))
    assert json.loads(page.stdout)["extracted"] == {"price": 12.75}


def test_json_from_a_file(lacewing, site):
    site[ROUTE] = reads_the_shop
    settings = {"LACEWING_MODEL_URL": site.url("/v1")}
    page = lacewing("scrape", "-", *AS_JSON, "--timeout", 60, stdin=product(2), env=settings)
    assert json.loads(page.stdout)["json"] == facts(2)


def test_with_no_model_nothing_is_sent_and_the_other_ways_are_named(lacewing, site):
    result = lacewing("scrape", site.url(), *AS_JSON)
    assert (result.returncode, site.hits) == (1, [])
    assert all(way in result.stderr for way in ("product", "records", "lacewing learn"))
