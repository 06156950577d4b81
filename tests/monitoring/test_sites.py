"""Monitors of a whole site."""

from hashlib import sha1
from itertools import count

import pytest

from tests.harness import jobs
from tests.harness.site import Reply, article, redirect
from tests.harness.troubles import Troubled
from tests.harness.waiting import wait_until
from tests.monitoring.conftest import SETTINGS, Watched, changed_lines
from tests.monitoring.noisy import noisy_page


@pytest.fixture
def pages(site):
    """HTML by path, served with ETags; a number is a status. /kettle is never the same twice."""
    visits = count()
    pages = {
        "/": article("Home", "/a", "/b", "/c", "/kettle"),
        "/a": article("A", "/behind"),
        "/kettle": {},
    } | {f"/{name}": article(name) for name in ["b", "c", "behind"]}

    def serve(hit):
        page = pages.get(hit.path, 404)
        if isinstance(page, int):
            return Reply("<h1>Sorry</h1>", status=page)
        if isinstance(page, Reply):
            return page
        if isinstance(page, dict):
            return noisy_page(next(visits), **page)
        tag = f'"{sha1(page.encode()).hexdigest()}"'
        if hit.headers["If-None-Match"] == tag:
            return Reply(status=304)
        return Reply(page, headers={"ETag": tag})

    site["*"] = serve
    return pages


def paths(check):
    return {
        change: ["/" + page["url"].split("/", 3)[3] for page in check[change]]
        for change in ("added", "removed", "modified")
        if check[change]
    }


def test_one_event_lists_what_was_added_removed_and_modified(watch, site, pages, receiver):
    monitor = watch(site.url(), scope="site", webhook_url=receiver.url, ignore_patterns=["#\\d"])
    pages["/c"] = pages["/c"].replace("read.", "read. #1")
    assert monitor.check()["status"] == "unchanged"

    pages["/a"], pages["/new"] = article("A", "/behind", "/new"), article("New")
    pages["/behind"] = article("behind", text="This page now has something else to say.")
    pages["/b"], pages["/kettle"] = 404, {"availability": "SoldOut"}
    check = monitor.check()
    expected = {"added": ["/new"], "removed": ["/b"], "modified": ["/behind", "/kettle"]}
    (event,) = receiver.events(1)
    assert paths(check) == paths(event) == expected
    behind, kettle = (changed_lines(page["diff"])[1] for page in event["modified"])
    assert behind == "+This page now has something else to say."
    assert kettle.endswith("SoldOut")
    assert event["hash_old"] != event["hash_new"]
    assert monitor.check()["status"] == "unchanged"


def test_a_page_that_moves_for_good_is_removed_once(watch, site, make_site, pages):
    monitor = watch(site.url(), scope="site")
    pages["/b"] = redirect("/", 302)
    assert monitor.check()["status"] == "unchanged"
    pages["/b"], pages["/c"] = redirect("/", 301), redirect("/c2", 308)
    pages["/behind"], pages["/c2"] = redirect(make_site().url(), 301), article("c")
    assert paths(monitor.check()) == {"added": ["/c2"], "removed": ["/b", "/behind", "/c"]}
    assert [monitor.check()["status"] for _ in range(2)] == ["unchanged"] * 2


def test_an_outage_removes_nothing(watch, site, pages):
    monitor, healthy = watch(site.url(), scope="site"), dict(pages)
    pages.clear()
    assert monitor.check()["error"]["target_status"] == 404
    pages.update(dict.fromkeys(healthy, 403) | {"/": healthy["/"]})
    assert monitor.check()["error"]["detail"].startswith("Most pages failed")
    pages.update(healthy | {"/a": 403})
    assert monitor.check()["status"] == "unchanged"
    pages.update(healthy)
    assert monitor.check()["status"] == "unchanged"


def test_a_page_that_failed_at_the_baseline_is_not_new(watch, site, pages):
    page, pages["/a"] = pages["/a"], 403
    monitor = watch(site.url(), scope="site")
    pages["/a"] = page
    assert monitor.check()["status"] == "unchanged"
    pages["/behind"] = article("behind", text="It is watched from now on, like the others.")
    assert paths(monitor.check()) == {"modified": ["/behind"]}


def test_within_a_limit_only_newly_linked_pages_are_new(watch, site, pages):
    monitor = watch(site.url(), scope="site", limit=3)
    assert monitor.first["warnings"][0].startswith("incomplete")
    pages["/"], pages["/new"] = article("Home", "/c", "/new", "/a", "/b"), article("New")
    assert paths(monitor.check()) == {"added": ["/new"]}
    pages["/"] = article("Home", "/a", "/b", "/c", "/new")
    assert monitor.check()["status"] == "unchanged"


def test_with_a_schema_only_its_fields_count(watch, site, pages):
    monitor = watch(site.url(), scope="site", extract={"price": ".price"})
    pages["/b"], pages["/kettle"] = article("b", text="Other words."), {"price": "39.90"}
    (page,) = monitor.check()["modified"]
    assert page["fields"] == {"price": {"old": "€49.90", "new": "€39.90"}}
    pages["/kettle"] = article("Kettle")
    check = monitor.check()
    assert check["status"] == "unchanged"
    assert "no longer finds 'price'" in check["warnings"][0]
    pages["/kettle"] = {"price": "39.90"}
    assert monitor.check()["status"] == "unchanged"


def test_its_crawls_are_unseen_uncounted_and_deleted(make_stack, site, pages, make_site):
    stack = make_stack(SETTINGS | {"LACEWING_MAX_OPEN_JOBS": "1", "LACEWING_RETENTION": "1"})
    slow = make_site()
    slow["/"] = Reply(article("Slow"), delay=25)
    waiting = Watched(stack, slow.url(), scope="site", wait=False)
    wait_until(slow.paths)
    own = jobs.start(stack, url=slow.url())
    monitor = Watched(stack, site.url(), scope="site")
    assert [job["id"] for job in jobs.listed(stack, "/v1/crawl")] == [own]
    stack.client.delete(f"/v1/crawl/{own}")
    waiting.delete()

    def stored():
        return list((stack.data_dir / "store").glob("jobs/*"))

    monitor.check()
    wait_until(lambda: len(stored()) == 1)
    pages["/b"] = 410
    assert paths(monitor.check()) == {"removed": ["/b"]}
    monitor.delete()
    wait_until(lambda: not stored() and not stack.redis().keys("lw:job:*"))


def test_a_304_proves_nothing_about_a_page_that_scripts_build(watch, site, pages):
    script = "fetch('/data').then(r => r.text()).then(html => document.body.innerHTML = html)"
    pages["/b"] = f"<html><body><div id='root'></div><script>{script}</script></body></html>"
    pages["/data"] = article("App", text="The scripts wrote this sentence into the page.")
    monitor = watch(site.url(), scope="site")
    pages["/data"] = article("App", text="The scripts wrote another sentence into the page.")
    assert paths(monitor.check()) == {"modified": ["/b"]}


@pytest.mark.parametrize(
    ("scope", "troubles"),
    [("site", ["error page", "foreign page"]), ("page", ["error page", "page in the template"])],
)
def test_an_error_page_is_never_a_change(watch, site, scope, troubles):
    url = jobs.grow_tree(site, 6)
    troubled, monitor = Troubled(site), watch(url, scope=scope)
    for troubled.trouble in troubles:
        assert monitor.check()["status"] == "error"
    troubled.trouble = None
    assert monitor.check()["status"] == "unchanged"


def test_a_link_to_a_random_page_adds_nothing_and_hides_nothing(watch, site, pages):
    draws = count()
    pages["/"] = article("Home", "/random", "/a")
    pages.update({f"/unlinked/{number}": article(f"Unlinked {number}") for number in range(50)})
    site["/random"] = lambda hit: redirect(f"/unlinked/{next(draws)}", 302)
    monitor = watch(site.url(), scope="site")
    assert [monitor.check()["status"] for _ in range(3)] == ["unchanged"] * 3

    # The draw reaches this page before the link to it does.
    draws = count(40)
    pages["/behind"] = article("behind", "/unlinked/40")
    assert paths(monitor.check())["added"] == ["/unlinked/40"]


@pytest.mark.parametrize("is_signed", [False, True])
def test_a_passing_redirect_to_a_new_page_adds_it(watch, site, pages, is_signed):
    tokens, latest = count(), "/v1"
    pages["/"], site["/v1"], site["/v2"] = article("Home", "/latest"), article("1"), article("2")
    site["/latest"] = lambda hit: redirect(f"{latest}?sig={next(tokens) * is_signed}", 302)
    monitor = watch(site.url(), scope="site")
    latest = "/v2"
    assert [page["title"] for page in monitor.check()["added"]] == ["2"]


def test_a_new_page_behind_a_permanent_redirect_is_not_tried_for_randomness(watch, site, pages):
    monitor = watch(site.url(), scope="site")
    pages["/b"], pages["/7"] = article("b", "/7"), redirect("/7-kettles", 301)
    pages["/7-kettles"] = article("Kettles")
    assert paths(monitor.check())["added"] == ["/7-kettles"]
    # The second request tells the redirect from an outage.
    assert site.paths().count("/7") <= 2
