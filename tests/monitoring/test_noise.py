"""Noise that is learnt from a second fetch, through a server."""

from itertools import count, cycle

import pytest

from tests.harness import jobs
from tests.harness.site import Reply, article
from tests.monitoring.conftest import changed_lines

QUOTES = ["Still waters run deep.", "A stitch in time saves nine!", "Look before you leap."]


def page(*paragraphs):
    prose = "The lock is open from dawn to dusk, and the keeper answers on channel seventy-four."
    return article("Lock", text="</p><p>".join([prose, *paragraphs, "Boats wait at the pontoon."]))


def diff_of(check):
    assert check["status"] == "changed"
    return changed_lines(check["diff"] or check["modified"][0]["diff"])


def baseline(server, monitor, **query):
    return server.client.get(f"{monitor.path}/baseline", params=query).json()


@pytest.mark.parametrize("scope", ["page", "site"])
def test_what_moves_between_fetches_is_ignored_shown_and_can_be_overruled(
    server, watch, site, scope
):
    visits, quotes, depth = count(1), cycle(QUOTES), [142]
    site["/"] = lambda hit: page(
        f"Olet kävijä {next(visits)}", f"The water is {depth[0]} cm deep.", next(quotes)
    )
    monitor = watch(site.url(), scope=scope)
    checks = [monitor.check() for _ in range(5)]
    assert {(check["status"], check["credits"]) for check in checks} == {("unchanged", 1)}

    site.hits.clear()
    assert monitor.check()["status"] == "unchanged"
    assert site.paths().count("/") == 1 or scope == "site"
    depth[0] = 143
    assert diff_of(monitor.check()) == ["-The water is 142 cm deep.", "+The water is 143 cm deep."]

    shown = baseline(server, monitor)
    assert "143 cm" in shown["text"]
    (counter,) = (line for line in shown["ignored"] if "kävijä" in line["text"])
    monitor.patch(watch_patterns=[counter["pattern"]])
    assert [line[:12] for line in diff_of(monitor.check())] == ["-Olet kävijä", "+Olet kävijä"]
    monitor.patch(watch_patterns=None, learn_noise=False)
    assert len(diff_of(monitor.check())) == 4
    assert not baseline(server, monitor)["ignored"]


def test_two_real_edits_in_a_row_are_reported_by_the_next_check(watch, site):
    scores = iter(["Leeds 0", "Leeds 1"])
    site["/"] = lambda hit: page(next(scores, "Leeds 2"))
    monitor = watch(site.url())
    assert monitor.check()["status"] == "unchanged"
    assert diff_of(monitor.check()) == ["-Leeds 0", "+Leeds 2"]
    assert monitor.check()["status"] == "unchanged"


def test_a_failed_second_fetch_hides_nothing(watch, site):
    replies = iter([page("Open"), page("Shut")])
    site["/"] = lambda hit: next(replies, Reply("<h1>Forbidden</h1>", status=403))
    assert diff_of(watch(site.url(), mode="static").check()) == ["-Open", "+Shut"]


def refreshed(server, site, since=None):
    options = {"since": since["id"]} if since else {}
    job = jobs.finished(server, jobs.start(server, url=site.url(), max_concurrency=1, **options))
    lines = jobs.results(server, job["id"])
    return job, [changed_lines(line["diff"]) for line in lines if line.get("diff")]


def test_a_crawl_s_own_cookies_make_no_change(server, site):
    order, edits = ["/ash", "/birch", "/cedar"], {}

    def tree(hit):
        seen = (hit.headers["Cookie"] or "seen=").removeprefix("seen=")
        history = [f"You have read about the {name} lately." for name in seen.split("/")[1:]]
        body = page(edits.get(hit.path, f"All about {hit.path}."), *history)
        return Reply(body, headers={"Set-Cookie": f"seen={seen}{hit.path}; Path=/"})

    def home(hit):
        return Reply(article("Trees", *order), headers={"Set-Cookie": "seen=; Path=/"})

    site["/"] = home
    for path in order:
        site[path] = tree
    job, _ = refreshed(server, site)
    for _ in range(2):
        order.reverse()
        job, diffs = refreshed(server, site, job)
        assert diffs == []
    assert refreshed(server, site, job)[1] == []
    edits["/birch"] = "It has white bark."
    order.reverse()
    assert refreshed(server, site, job)[1] == [["-All about /birch.", "+It has white bark."]]


def test_the_first_refresh_of_a_crawl_sees_sidebars_and_controls(server, site):
    def shop(price, label):
        return page(f"<button>{label}</button>") + f"<aside><p>Mooring: £{price}</p></aside>"

    site["/"] = shop(12, "Notify me")
    job, _ = refreshed(server, site)
    site["/"] = shop(14, "Book")
    assert sorted(refreshed(server, site, job)[1][0]) == [
        "+[aside] Mooring: £14",
        "+[control] Book",
        "-[aside] Mooring: £12",
        "-[control] Notify me",
    ]


@pytest.mark.parametrize(
    "margin",
    [
        "<nav><p><a href=/>Home</a><p><a href=/>Fees</a><p><a href=/>Map</a><p>{}</nav>",
        "<footer><p><a href=/>Home</a><p><a href=/>Fees</a><p><a href=/>Map</a><p>{}</footer>",
        "<aside><ul><li><a href=/>Home</a><li><a href=/>Fees</a><li>{}</aside>",
    ],
)
def test_a_price_after_the_links_of_a_menu_is_watched(watch, site, margin):
    prose = page(*(f"{quote} The keeper has said so on many a long day." * 4 for quote in QUOTES))
    site["/"] = prose + margin.format("Mooring: £12")
    monitor = watch(site.url())
    site["/"] = prose + margin.format("Mooring: £14")
    assert diff_of(monitor.check()) == ["-[menu] Mooring: £12", "+[menu] Mooring: £14"]
    site["/"] = prose + margin.replace("<a href=/>Home</a>", "<a href=/>Start</a>").format(
        "Mooring: £14"
    )
    assert monitor.check()["status"] == "unchanged"


def test_a_site_s_first_page_need_not_match_include_selectors(server, watch, site):
    def priced(price):
        return article("Kettle", text=f"It boils water, for <b class=price>€{price}</b> only.")

    site["/"], site["/a"], site["/b"] = article("Home", "/a", "/b"), priced(10), article("B")
    monitor = watch(site.url(), scope="site", include_selectors=[".price"])
    assert (monitor.first["status"], monitor.first["warnings"]) == ("baseline", [])
    site["/a"] = priced(11)
    assert diff_of(monitor.check()) == ["-**€10**", "+**€11**"]
    site["/b"] = priced(7)
    assert diff_of(monitor.check()) == ["+**€7**"]
    assert baseline(server, monitor, url=site.url("/b"))["text"] == "**€7**"
    assert baseline(server, monitor, url=site.url("/c"))["status"] == 404
    nothing = watch(site.url(), scope="site", include_selectors=[".cost"])
    assert "match nothing on any page" in nothing.first["error"]["detail"]
