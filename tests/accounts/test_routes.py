"""Each test walks the app's own route table, so a new route is checked without being named."""

import re
from urllib.parse import urlsplit

import pytest

from lacewing.accounts import SCOPES
from tests.accounts.objects import OWNED, objects_for, routes_of
from tests.accounts.team import ADMIN, SECRET, SHOP_LIST, bearer
from tests.harness.site import article
from tests.harness.waiting import wait_until
from tests.http_api.helpers import problem

# To open a route to everyone takes a line here too.
PUBLIC = {
    "/errors",
    "/health",
    "/healthz",
    "/openapi.json",
    "/swagger",
    "/swagger/<name>",
    "/v1/auth/signup",
    # The web UI's screens hold no data: their scripts ask /v1 for it, with the user's key.
    "/",
    "/jobs",
    "/jobs/<id>",
    "/keys",
    "/map",
    "/monitors",
    "/monitors/<id>",
    "/page",
    "/requests",
    "/runs/<id>",
    "/search",
    "/sites",
    "/spiders",
    "/ui/<path:name>",
    "/ui/preview",
    "/ui/table",
    "/ui/urls",
}


@pytest.fixture
def routes(app):
    return routes_of(app)


@pytest.fixture
def keyed(routes):
    return [route for route in routes if route.scope in SCOPES]


def refusal(response):
    """The status, and our code wherever the route's shape of error has it."""
    code = re.search(r"ERR::(\w+::\w+)", response.text)
    return response.status_code, code and code[1]


def test_every_route_names_its_scope(routes):
    assert {route.rule for route in routes if route.scope == "public"} == PUBLIC
    assert {route.scope for route in routes} <= {*SCOPES, "public", "admin"}


def test_every_route_refuses_a_missing_wrong_or_revoked_key(team, keyed):
    member = team.member()
    revoked = member.with_key()
    assert revoked.get("/v1/usage").status_code == 200
    member.request("DELETE", f"/v1/auth/keys/{revoked.key_id}")
    in_query = dict.fromkeys(["api_key", "apikey", "key", "access_token"], member.key)
    for route in keyed:
        for sent, code in [
            ({}, "MISSING_KEY"),
            ({"params": in_query}, "MISSING_KEY"),
            ({"headers": ADMIN}, "MISSING_KEY"),
            ({"headers": bearer(member.key[:-1])}, "INVALID_KEY"),
            ({"headers": {"X-API-Key": revoked.key}}, "INVALID_KEY"),
        ]:
            response = team.client.request(route.method, route.path(), **sent)
            assert refusal(response) == (401, f"AUTH::{code}"), route


def test_every_route_needs_its_scope_and_no_other(team, keyed):
    member = team.member()
    only = {scope: member.with_key(scopes=[scope]) for scope in SCOPES}
    without = {
        opening: member.with_key(scopes=list(set(SCOPES) - set(opening)))
        for opening in {(route.scope, route.also) for route in keyed}
    }
    for route in keyed:
        response = without[route.scope, route.also].request(route.method, route.path())
        assert refusal(response) == (403, "AUTH::INSUFFICIENT_SCOPE"), route
        for scope in filter(None, (route.scope, route.also)):
            assert only[scope].request(route.method, route.path()).status_code != 403, route


def test_every_admin_route_needs_the_secret_in_its_header(team, routes):
    key = team.member().key
    for route in [route for route in routes if route.scope == "admin"]:
        for sent in (
            {},
            {"headers": bearer(key)},
            {"headers": bearer(SECRET)},
            {"headers": {"X-Admin-Secret": key}},
            {"params": {"admin_secret": SECRET}},
        ):
            problem(team.client.request(route.method, route.path(), **sent), "AUTH::FORBIDDEN")


def query_for(route):
    """A search is refused for want of a query before its job is looked for."""
    return {"query": "sentence"} if route.rule.endswith("<job_id>/search") else {}


def test_every_route_hides_another_accounts_objects(team, keyed):
    owner, stranger = team.member(), team.member()
    kept = objects_for(OWNED, owner, team.site.url())
    for route in keyed:
        if route.method == "GET" and not route.variables:
            shown = stranger.get(route.rule).text
            assert not [made for made in kept.values() if made in shown], route
    for route in keyed:
        if OWNED.keys() & route.variables:
            refused = stranger.request(route.method, route.path(kept), params=query_for(route))
            assert refused.status_code == 404, route
    # The ids were right, and are still good: the owner gets through on each of those routes.
    for route in keyed:
        is_kept = route.method != "DELETE" and OWNED.keys() >= set(route.variables)
        if route.variables:
            own = kept if is_kept else objects_for(route.variables, owner, team.site.url())
            answer = owner.request(route.method, route.path(own), params=query_for(route))
            assert answer.status_code != 404, route
            assert not query_for(route) or answer.json()["results"], route


def test_another_accounts_object_is_hidden_as_an_option_too(team):
    owner, stranger, url = team.member(), team.member(), team.site.url()
    crawl, session = owner.finish("/v1/crawl", url=url)["id"], OWNED["session_id"](owner, url)
    for path, body in [
        ("/v1/crawl", {"url": url, "since": crawl}),
        ("/v1/crawl", {"url": url, "session": session}),
        ("/v1/batch", {"urls": [url], "session": session}),
        ("/v1/scrape", {"url": url, "session": session}),
        ("/v1/monitor", {"url": url, "session": session}),
        ("/v1/learn", {"pages": [{"url": url, "values": {"title": "At /"}}], "session": session}),
    ]:
        problem(stranger.post(path, **body), "REQUEST::NOT_FOUND")
        refused = owner.with_key(scopes=["scrape", "batch", "monitor"]).post(path, **body)
        assert (refused.status_code == 403) == ("session" in body), path


def paid_requests(url):
    """What to send to each route that starts work. Each call asks for pages not yet cached."""
    shop = {"fresh": True}
    return {
        "/v1/batch": {"urls": [url]},
        "/v1/batch/scrape": {"urls": [url]},
        "/v1/crawl": {"url": url},
        "/v1/crawl/stream": {"url": url},
        "/v1/extract": {"url": SHOP_LIST, **shop},
        "/v1/learn": {"pages": [{"url": url, "values": {"title": f"At {urlsplit(url).path}"}}]},
        "/v1/map": {"url": url},
        "/v1/monitor": {"url": url},
        "/v1/run": {"spider": "rules", "arguments": {"start_urls": [url]}},
        "/v1/scrape": {"url": url},
        "/v1/scrape/stream": {"url": url},
        "/v1/search": {"query": url},
        "/v1/sites/<domain>/<resource>": shop,
        "/v2/batch/scrape": {"urls": [url]},
        "/v2/crawl": {"url": url},
        "/v2/extract": {"urls": [url], "prompt": "The title"},
        "/v2/map": {"url": url},
        "/v2/monitor": {"targets": [{"type": "scrape", "urls": [url]}]},
        "/v2/parse": {"file": ("notes.html", article(f"Notes on {url}"))},
        "/v2/scrape": {"url": url},
        "/v2/search": {"query": url},
    }


def starts_work(route):
    """But for those that go on with an earlier job or monitor, which have tests of their own."""
    is_new = route.method == "POST" and not route.variables
    return route.scope == "scrape" or (is_new and route.scope in ("batch", "monitor"))


def test_every_route_that_starts_work_charges_and_does_none_without_credits(team, keyed):
    for number, route in enumerate(filter(starts_work, keyed)):
        page = f"/paid/{number}/"
        member, url = team.member(monthly_credits=0), team.site.url(page)
        fields = paid_requests(url)[re.sub("^/firecrawl/v.", "/v2", route.rule)]
        path = route.path(objects_for(route.variables, member, url))
        body = "files" if "file" in fields else "json"
        sent = {"params" if route.method == "GET" else body: fields}

        seen = len(team.site.hits)
        refused = member.request(route.method, path, **sent)
        assert refusal(refused) == (402, "LIMIT::CREDITS"), route
        asked = [hit.path for hit in team.site.hits[seen:]]
        assert not [path for path in asked if path.startswith((page, "/products", "/search"))], (
            route
        )

        member.limit(monthly_credits=10)
        assert member.request(route.method, path, **sent).is_success, route
        (row,) = wait_until(lambda member=member: member.get("/v1/usage").json()["items"])
        assert (row["route"], row["credits"]) == (route.rule, 1)
