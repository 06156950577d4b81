import base64
import itertools
import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.fetching import robots
from crawler.fetching.rules import RobotsRules
from crawler.fetching.state import Fetch
from lacewing.problems import Code, Problem
from tests.harness.site import Reply, redirect
from tests.harness.waiting import wait_until

CLOSED = "User-agent: *\nDisallow: /\n"


def allows(text, path):
    return RobotsRules.from_answer(200, text.encode()).allows(f"http://a.test{path}")


def test_googles_specification_cases(shared_data):
    failed = [
        case["name"]
        for case in json.loads((shared_data / "cases/robots.json").read_text())
        if case["allowed"]
        != RobotsRules.from_answer(
            200, base64.b64decode(case["robots_txt_base64"]), case["user_agent"].lower()
        ).allows(case["url"])
    ]
    # These compare raw bytes, where RFC 9309 (2.2.2) first gives both sides one percent-encoding.
    assert failed == ["non-ascii-paths-2-2", "non-ascii-paths-3-2", "non-ascii-paths-4-1"]


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: LACEWING/2.0\nDisallow: /", False),
        ("User-agent: Lace\nDisallow: /", True),
        ("User-agent: lacewing-news\nDisallow: /", True),
        (CLOSED + "User-agent: Lacewing\nDisallow:", True),
        ("User-agent: lacewing\n\nSitemap: /s\nUser-agent: b\nDisallow: /", False),
        ("User-agent: lacewing\nAllow: /x\nUser-agent: lacewing\nDisallow: /page", False),
        ("User-agent: *\nCrawl-delay: 1\n\nUser-agent: b\nDisallow: /", False),
        (CLOSED + "Allow: /p*e$", True),
        ("Disallow: /", True),
    ],
)
def test_which_rules_are_ours(text, allowed):
    assert allows(text, "/page") is allowed


def test_another_crawlers_delay_is_not_ours():
    delays = {"a": 9, "*": 1, "b": 7}
    text = "".join(f"User-agent: {name}\nCrawl-delay: {delays[name]}\n" for name in delays)
    assert RobotsRules(200, text).crawl_delay == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_however_it_was_saved(encoding, line_end):
    body = "USER-AGENT : *\n\n disallow:/café # no\n".replace("\n", line_end).encode(encoding)
    rules = RobotsRules.from_answer(200, body)
    assert not rules.allows("http://a.test/caf%C3%A9")
    assert rules.allows("http://a.test/cafe")


patterns = st.text("/ab*$%é ", max_size=5)


@given(st.lists(st.tuples(st.sampled_from(["Allow", "Disallow"]), patterns)), st.text("/ab$"))
def test_every_refusal_can_name_its_rule(lines, path):
    rules = RobotsRules(200, "User-agent: *\n" + "\n".join(map(": ".join, lines)))
    url = f"http://a.test/{path}"
    assert rules.allows(url) or rules.rule_against(url).startswith("Disallow")


def test_a_refusal_names_the_rule_whatever_the_user_agent(make_resident, site):
    site["/robots.txt"] = (
        "User-agent: Acme\nAllow: /\nUser-agent: Lacewing\nDisallow: /a\nDisallow: /a/*.pdf"
    )
    site["/"] = redirect("/a/b.pdf")
    problem = make_resident(user_agent="Acme").problem(site.url(), headers={"User-Agent": "Acme"})
    assert (problem.code, problem.retryable, site.paths()) == (Code.ROBOTS_DISALLOWED, False, ["/"])
    assert "`Disallow: /a/*.pdf`" in problem.detail


@pytest.mark.parametrize(
    "answer",
    [Reply(CLOSED, status=status) for status in (401, 403, 404)]
    + [redirect("/robots.txt"), redirect("mailto:a@b.test")],
)
def test_no_robots_file_allows(resident, site, answer):
    site["/robots.txt"], site["/"] = answer, "open"
    assert resident.fetch(site.url()).text == "open"


def test_a_server_error_refuses_but_only_briefly(resident, site, monkeypatch):
    monkeypatch.setattr(robots, "FAILURE_SECONDS", 0)
    site["/robots.txt"], site["/"] = Reply(status=503), "open"
    problem = resident.problem(site.url())
    assert problem.code is Code.ROBOTS_DISALLOWED
    assert (problem.retryable, problem.target_status, len(site.hits)) == (True, 503, 3)
    site["/robots.txt"] = ""
    assert resident.fetch(site.url()).text == "open"


def test_rules_expire_and_stand_in_when_a_refresh_fails(resident, site, monkeypatch):
    monkeypatch.setattr(robots, "RULES_SECONDS", 0)
    site["/robots.txt"], site["/"] = CLOSED, "open"
    assert resident.problem(site.url()).code is Code.ROBOTS_DISALLOWED
    site["/robots.txt"] = ""
    assert resident.fetch(site.url()).text == "open"
    site["/robots.txt"] = Reply(status=500)
    assert resident.fetch(site.url()).text == "open"


def test_rules_belong_to_one_origin_even_when_redirected_from_another(resident, make_site):
    site, elsewhere = make_site(), make_site()
    site["/robots.txt"] = redirect(elsewhere.url("/rules"))
    elsewhere["/rules"] = CLOSED + "Sitemap: http://a.test/map.xml"
    assert resident.scraper.known_robots(site.url()) is None
    rules = resident.run(resident.scraper.robots(site.url(), Fetch(timeout=30)))
    assert (rules.rules_for_us, rules.sitemaps) == (["Disallow: /"], ["http://a.test/map.xml"])
    assert resident.scraper.known_robots(site.url("/any")) is rules
    assert resident.scraper.known_robots(site.url().replace("http", "https")) is None
    assert resident.scraper.known_robots(elsewhere.url()) is None


def test_the_start_of_an_endless_file_is_obeyed(resident, site):
    lines = itertools.chain([CLOSED.encode()], itertools.repeat(b"# more\n" * 1000))
    site["/robots.txt"] = Reply(lines)
    assert resident.problem(site.url()).code is Code.ROBOTS_DISALLOWED


def test_one_callers_short_deadline_does_not_fail_the_others(resident, site):
    answer = threading.Event()
    site["/robots.txt"], site["/"] = lambda hit: answer.wait(30) and "", "open"
    hasty = resident.start(resident.scraper.fetch(site.url(), Fetch(timeout=1)))
    wait_until(lambda: site.hits or hasty.done())
    others = [resident.start(resident.scraper.fetch(site.url(), Fetch(timeout=60))) for _ in "abc"]
    assert isinstance(hasty.exception(), Problem)
    assert "robots.txt" in hasty.exception().detail
    answer.set()
    assert [other.result().text for other in others] == ["open"] * 3
    assert len(site.hits) <= 2 + 3


def test_the_cache_is_bounded(resident, make_site, monkeypatch):
    monkeypatch.setattr(robots, "MAX_CACHE_SIZE", 2 * robots.ORIGIN_SIZE)
    sites = [make_site() for _ in range(3)]
    for site in sites:
        resident.fetch(site.url())
    known = [bool(resident.scraper.known_robots(site.url())) for site in sites]
    assert known == [False, True, True]


def test_a_long_silence_is_remembered_but_not_a_callers_haste(resident, site, monkeypatch):
    site["/robots.txt"] = Reply(delay=60)
    for silence, asked in ((30, 2), (0.1, 1)):
        monkeypatch.setattr(robots, "SILENCE_SECONDS", silence)
        monkeypatch.setattr(robots, "FAILURE_SECONDS", 30)
        site.hits.clear()
        codes = {resident.problem(site.url(), timeout=0.5).code for _ in range(2)}
        assert (codes, len(site.hits)) == ({Code.TIMEOUT}, asked)


@pytest.mark.parametrize(
    ("rule", "refused", "allowed"),
    [
        ("/go?to=https%3A%2F%2Fa.org", "/go?to=https://a.org", "/go?to=https://b.org"),
        ("/go?to=https://a.org", "/go?to=https%3a%2f%2fa.org", "/go?to=a.org"),
        ("/*=https%3A%2F%2F", "/a/go?x=1&to=https://a.org", "/to=https://a.org"),
        ("/*%2F", "/a%2Fb", "/a/b"),
        ("/a/b", "/a/b?c=%2F", "/a%2Fb"),
    ],
)
def test_a_slash_is_its_escape_in_a_query_only(resident, site, rule, refused, allowed):
    site["/robots.txt"] = Reply(f"User-agent: *\nDisallow: {rule}", content_type="text/plain")
    site["*"] = "Here"
    assert rule in resident.problem(site.url(refused)).detail
    assert resident.fetch(site.url(allowed)).status == 200
