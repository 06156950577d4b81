"""Redirects, and what does and does not travel along them."""

from http.cookiejar import CookieJar

import pytest

from crawler.fetching.origins import stays_on
from lacewing.problems import Code
from tests.harness.site import Reply, redirect


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_follows_a_redirect_and_records_each_hop(resident, site, status):
    site["/a/b"], site["/c"] = redirect("../c", status), "there"
    hops = []
    assert resident.fetch(site.url("/a/b"), hops=hops).url == site.url("/c")
    assert [(hop.url, hop.status) for hop in hops] == [
        (site.url("/a/b"), status),
        (site.url("/c"), 200),
    ]


@pytest.mark.parametrize("path", ["/a%2Fb/%7e//c;x=1?z=1&a=%2f+b&a[]=|&flag", "/a?", "/100%"])
def test_urls_go_out_as_given(resident, site, path):
    resident.fetch(site.url(path + "#part"))
    assert site.paths() == [path]


@pytest.mark.parametrize(("encoding", "path"), [("utf-8", "/caf%C3%A9"), ("latin-1", "/caf%E9")])
def test_a_location_keeps_its_bytes(resident, site, encoding, path):
    site["/"] = redirect("/café".encode(encoding).decode("latin-1"))
    assert resident.fetch(site.url()).url == site.url(path)


@pytest.mark.parametrize(
    ("page", "requests"), [(redirect("/"), 2), (lambda hit: redirect(hit.path + "x"), 21)]
)
def test_loops_end(resident, site, page, requests):
    site["*"] = page
    assert resident.problem(site.url()).code is Code.REDIRECT_LOOP
    assert len(site.paths()) == requests


def test_a_round_trip_that_sets_a_cookie_is_no_loop(resident, site):
    site["/"] = lambda hit: hit.headers["Cookie"] or redirect("/gate")
    site["/gate"] = Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    assert resident.fetch(site.url()).text == "seen=1"


@pytest.mark.parametrize(
    "url", ["file:///none", "data:,x", "ftp://127.0.0.1/", "s3://b/k", "http://["]
)
def test_only_http_is_fetched(resident, site, url):
    site["/"] = redirect(url)
    assert resident.problem(url).code is Code.INVALID_PARAMETER
    assert resident.problem(site.url()).code is Code.STATUS


def test_a_redirect_check_ends_the_fetch(resident, site):
    site["/"] = redirect("/out")
    with pytest.raises(KeyError, match="/out"):
        resident.fetch(site.url(), check_redirect={}.__getitem__)
    assert site.paths() == ["/"]


@pytest.mark.parametrize(
    ("html", "lands"),
    [
        ('<meta http-equiv="refresh" content="0; url=/next">', "/next"),
        ("<META CONTENT=\"0;URL='next?a=1&amp;b'\" HTTP-EQUIV=Refresh>", "/next?a=1&b"),
        ('<meta http-equiv="refresh" content="1,/next">', "/next"),
        ('<meta http-equiv="refresh" content="10; url=/next">', "/"),
        ('<meta http-equiv="refresh" content="0">', "/"),
        ('<meta http-equiv="refresh" content="0; url=/#top">', "/"),
        ('<meta http-equiv="refresh" content="0; url=app://open">', "/"),
        ('<noscript><meta http-equiv="refresh" content="0; url=/next"></noscript>', "/"),
        ('<body><noscript><meta http-equiv="refresh" content="0; url=/next"></noscript>', "/"),
        ('<noscript><img src=p><meta http-equiv="refresh" content="0; url=/next"></noscript>', "/"),
        ('<!-- <meta http-equiv="refresh" content="0; url=/next"> -->', "/"),
        ('<pre>&lt;meta http-equiv="refresh" content="0; url=/next"&gt;</pre>', "/"),
    ],
)
def test_only_an_immediate_refresh_is_followed(resident, site, html, lands):
    site["/"] = html
    assert resident.fetch(site.url()).url == site.url(lands)


def test_a_refresh_is_read_from_a_body_that_is_cut_off_in_a_tag(resident, site):
    html = '<meta http-equiv="refresh" content="0; url=/next"><meta'
    site["/"] = Reply(html, content_type="text/html")
    assert resident.fetch(site.url()).url == site.url("/next")


def test_headers_and_credentials_stay_on_their_origin(resident, make_site):
    home, away = make_site(), make_site()
    home["/"], away["/"] = redirect(away.url()), redirect(home.url("/back"))
    headers = {"X-Api-Key": "k", "Cookie": "given=1"}
    hops = []
    response = resident.fetch(home.url().replace("//", "//me:p%40ss@"), headers=headers, hops=hops)

    def secrets(hit):
        return [hit.headers[name] for name in ("X-Api-Key", "Cookie", "Authorization")]

    sent = ["k", "given=1", "Basic bWU6cEBzcw=="]
    assert [secrets(hit) for hit in home.hits] == [[None] * 3, sent, sent]
    assert [secrets(hit) for hit in away.hits] == [[None] * 3] * 2
    assert "me:" not in repr([response, response.request, hops])


@pytest.mark.parametrize(
    ("origin", "url", "stays"),
    [
        ("http://a.test", "https://a.test/", True),
        ("https://a.test", "http://a.test/", False),
        ("http://a.test:81", "https://a.test:81/", False),
        ("https://a.test", "https://www.a.test/", False),
        ("https://a.test", "https://a.test@b.test/", False),
    ],
)
def test_what_counts_as_the_same_origin(origin, url, stays):
    assert stays_on(origin, url) is stays


def test_each_fetch_has_its_own_cookies(resident, site):
    site["/in"] = Reply(headers={"Set-Cookie": "id=new"})
    site["/"] = lambda hit: hit.headers["Cookie"] or "none"
    jar = CookieJar()
    resident.fetch(site.url("/in"), cookies=jar)
    assert resident.fetch(site.url()).text == "none"
    given = {"cookie": "id=old; theme=dark"}
    assert resident.fetch(site.url(), cookies=jar, headers=given).text == "theme=dark; id=new"


def test_a_site_cannot_grow_a_jar_without_end(resident, site):
    site["*"] = lambda hit: Reply(headers={"Set-Cookie": f"n{hit.path[1:]}={'x' * 500}"})
    site["/login"] = Reply(headers={"Set-Cookie": "session=1"})
    jar = CookieJar()
    for path in ["login", *range(30)]:
        resident.fetch(site.url(f"/{path}"), cookies=jar)
    assert len(site.hits[-1].headers["Cookie"]) < 8000
    assert "session=1" in site.hits[-1].headers["Cookie"]


def test_validators_go_only_to_their_url(resident, site):
    site["/"] = redirect("/page")
    resident.fetch(site.url(), validators={site.url("/page"): {"If-None-Match": '"v1"'}})
    assert [hit.headers["If-None-Match"] for hit in site.hits] == [None, None, '"v1"']


def test_says_who_it_is(make_resident, site):
    make_resident().fetch(site.url())
    make_resident(user_agent="Acme/1").fetch(site.url())
    agents = [hit.headers["User-Agent"].partition("/")[0] for hit in site.hits]
    assert agents == ["Lacewing", "Lacewing", "Acme", "Acme"]
