"""The cache, stale answers, shared fetches and drift."""

import threading

import httpx

from tests.harness.site import Reply
from tests.harness.waiting import wait_until
from tests.http_api.helpers import at_once, problem
from tests.typed.conftest import fruit, settings_for


def name_in(envelope):
    (only,) = envelope["data"].values()
    return only["name"]


def test_fresh_fetches_and_writes_back(orchard, get, id):
    orchard[f"/fruit/{id}"] = fruit("Green")
    get("fruit", id)
    orchard[f"/fruit/{id}"] = fruit("Ripe")
    assert name_in(get("fruit", id)) == "Green"
    assert name_in(get("fruit", id, fresh=True, maxAge="1d")) == "Ripe"
    assert name_in(get("fruit", id)) == "Ripe"


def test_max_age_is_held_within_the_resources_bounds(orchard, get, id):
    for resource, folder in (("fruit", "fruit"), ("berry", "berries"), ("windfall", "windfalls")):
        orchard[f"/{folder}/{id}"] = fruit("Any")
        get(resource, id)
    assert get("fruit", id, max_age=0)["cached"]
    assert not get("berry", id, max_age=0)["cached"]
    assert get("berry", id, max_age="15m")["cached"]
    assert not get("windfall", id)["cached"]
    assert not get("windfall", id, max_age="1d")["cached"]


def test_a_failure_never_replaces_good_data(orchard, get, id):
    orchard[f"/fruit/{id}"] = fruit("Pear")
    good = get("fruit", id)
    for page, kind in (("<p>A new design.</p>", "invalid_data"), (Reply(status=403), "blocked")):
        orchard[f"/fruit/{id}"] = page
        stale = get("fruit", id, fresh=True)
        assert (stale["status"], stale["error"]["kind"], stale["cached"]) == ("stale", kind, True)
        assert (stale["data"], stale["extracted_at"]) == (good["data"], good["extracted_at"])
        refused = get("fruit", id, fresh=True, acceptStale=False)
        assert (refused["status"], refused["data"]) == ("error", None)
    assert get("fruit", id)["status"] == "success"


def test_drift_shows_in_the_sites_detail(server, orchard, get):
    pages = [fruit("A", "1"), fruit("B"), fruit("C"), "<p>A new design.</p>", Reply(status=404)]
    for number, page in enumerate(pages):
        orchard[f"/quinces/{number}"] = page
        get("quince", number)
    resources = server.client.get("/v1/sites/orchard.example").json()["resources"]
    health = next(one["health"] for one in resources if one["name"] == "quince")
    assert (health["extractions"], health["success_rate"]) == (4, 0.75)
    assert health["field_presence"].items() >= {"name": 1, "weight": 0.333}.items()
    assert health["failures"] == {"invalid_data": 1}
    assert "`name`" in health["last_failure"]["detail"]


def test_fifty_callers_on_two_api_processes_cause_one_fetch(server, orchard, id):
    gate, second = threading.Event(), server.add_api()
    orchard[f"/fruit/{id}"] = lambda hit: gate.wait(90) and fruit("Shared")
    path, redis = f"/v1/sites/orchard.example/fruit?id={id}", server.redis()

    def open_once_both_listen():
        def listeners(key):
            return sum(field.startswith(b"to:") for field in redis.hkeys(key))

        wait_until(lambda: f"/fruit/{id}" in orchard.paths(), timeout=60)
        wait_until(lambda: 2 in map(listeners, redis.keys("lw:call:*")), timeout=60)
        gate.set()

    calls = [lambda api=api: api.client.get(path).json() for api in (server, second) * 25]
    *answers, _ = at_once([*calls, open_once_both_listen])
    assert [name_in(answer) for answer in answers] == ["Shared"] * 50
    assert orchard.paths().count(f"/fruit/{id}") == 1


def test_with_keys_and_with_the_target_stopped(make_stack, site):
    site["/fruit/a"] = fruit("Pear")
    keys = [f"key-{number}-{'k' * 30}" for number in range(2)]
    limits = {"LACEWING_API_KEYS": ",".join(keys), "LACEWING_RATE_LIMIT_RPM": 20}
    stack = make_stack(settings_for(site) | limits)
    assert "not ready" in stack.log(), "A broken site is reported before any request."
    path = "/v1/sites/orchard.example/fruit?id=a"
    problem(stack.client.get(path), "AUTH::MISSING_KEY")
    stack.client.headers["X-API-Key"] = keys[0]
    assert stack.client.get(path).json()["credits"] == 1

    site.stop()
    stale = stack.client.get(f"{path}&fresh=true").json()
    assert (stale["status"], name_in(stale), stale["credits"]) == ("stale", "Pear", 0)
    assert stack.client.get(f"{path}&fresh=true&accept_stale=false").json()["status"] == "error"

    # Each entry of a batch counts against the key's rate.
    with httpx.Client(base_url=stack.url, headers={"X-API-Key": keys[1]}, trust_env=False) as other:
        batch = {"requests": [{"url": "orchard.example/fruit/a"}] * 19}
        responses = [other.post("/v1/extract", json=batch) for _ in range(3)]
    assert {slot["cached"] for slot in responses[0].json()["results"]} == {True}
    assert (responses[-1].status_code, responses[-1].json()["status"]) == (429, "rate_limited")
    assert int(responses[-1].headers["Retry-After"]) >= 1
