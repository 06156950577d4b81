"""Sessions, through the API and the command line."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from crawler.browser.state import StorageSync
from crawler.crawling.logins import log_out_refusal
from crawler.sessions import Session
from lacewing.options.schema import load
from lacewing.options.sessions import SessionRequest
from lacewing.problems import Code, Problem
from tests.fetching.test_spiders import scrapy
from tests.harness import jobs
from tests.harness.site import Reply, article, redirect
from tests.harness.stack import LACEWING, environment
from tests.rendering.helpers import html, shell
from worker.sessions import records, using

LOGIN_PAGE = html(
    "<h1>Log in</h1><form method=post action=/login onsubmit='localStorage.theme = `dark`'>"
    "<input name=user><input type=password name=password><button>Log in</button></form>"
)
LOG_IN = [
    {"type": "type", "selector": "[name=user]", "text": "ada"},
    {"type": "type", "selector": "[name=password]", "text": "secret"},
    {"type": "click", "selector": "button"},
]
COOKIE = {"name": "sid", "value": "token-of-ada", "domain": "127.0.0.1"}


@pytest.fixture
def club(site):
    """A site for members. `club.visits` counts down to the end of their login."""

    def log_in(hit):
        if hit.body != b"user=ada&password=secret":
            return LOGIN_PAGE
        headers = {"Set-Cookie": "sid=token-of-ada; Path=/; HttpOnly", "Location": site.landing}
        return Reply(status=303, headers=headers)

    def for_members(hit):
        site.visits -= 1
        if "sid=token-of-ada" not in (hit.headers["Cookie"] or "") or site.visits < 0:
            return redirect("/login")
        if hit.path == "/theme":
            return shell("app.append(`Your theme is ${localStorage.theme}.`)")
        links = [f"/room/{number}" for number in range(site.rooms)]
        return article(f"Members {hit.path}", "/logout", *links) + "<a href=/bye>Sign out</a>"

    site.visits, site.rooms, site.landing = 10**6, 3, "/"
    site["/login"], site["*"] = log_in, for_members
    site["/favicon.ico"] = site["/missing"] = lambda hit: None
    return site


def new_session(stack, **given):
    answer = stack.client.post("/v1/sessions", json=given)
    assert answer.status_code == 201, answer.text
    return answer.json()["id"]


def scrape(stack, url, **options):
    return stack.client.post("/v1/scrape", json={"url": url, **options}).json()


def test_a_login_is_kept_even_if_it_lands_on_an_error(stack, chromium, club):
    assert stack.client.get("/health").json()["browser"]
    session, other = new_session(stack), new_session(stack)
    club.landing = "/missing"
    assert scrape(stack, club.url(), session=session, actions=LOG_IN)["target_status"] == 404
    static = scrape(stack, club.url("/room/1"), session=session)
    assert (static["strategy"], static["metadata"]["title"]) == ("static", "Members /room/1")
    assert scrape(stack, club.url("/theme"), session=session)["markdown"] == "Your theme is dark."
    for stranger in ({}, {"session": other}):
        assert scrape(stack, club.url(), **stranger)["code"] == "ERR::UPSTREAM::LOGIN_REQUIRED"
    report = stack.client.get(f"/v1/sessions/{session}")
    assert [cookie["name"] for cookie in report.json()["cookies"]] == ["sid"]
    assert report.json()["origins"] == [club.origin]
    assert "token-of-ada" not in report.text


def test_sessions_are_listed_and_deleted(stack, club):
    first, second = new_session(stack, cookies=[COOKIE], ttl="1h"), new_session(stack)
    assert [one["id"] for one in jobs.listed(stack, "/v1/sessions")][:2] == [second, first]
    assert stack.client.delete(f"/v1/sessions/{first}").json()["ttl"] == 3600
    assert stack.client.get(f"/v1/sessions/{first}").status_code == 404
    assert scrape(stack, club.url(), session=first)["status"] == 404
    crawl = stack.client.post("/v1/crawl", json={"url": club.url(), "session": first})
    assert crawl.status_code == 404


def test_a_session_is_its_accounts_alone_and_use_renews_it(redis):
    made = records.create(redis, "ada", load(SessionRequest, {"cookies": [COOKIE], "ttl": 100}))
    for attempt in (records.get, records.delete, using.snapshot):
        with pytest.raises(Problem, match="NOT_FOUND"):
            attempt(redis, "bob", made.id)
    redis.expire(f"lw:session:{made.id}", 5)
    assert len(using.snapshot(redis, "ada", made.id, "JOB")) == 1
    assert redis.ttl(f"lw:session:{made.id}") > 5
    records.delete(redis, "ada", made.id)
    assert len(using.snapshot(redis, "ada", made.id, "JOB")) == 1


def test_scrapes_of_one_session_take_turns(stack, site):
    def count(hit):
        seen = int((hit.headers["Cookie"] or "n=0").removeprefix("n="))
        headers = {"Set-Cookie": f"n={seen + 1}"}
        return Reply(article(f"Visit {seen}"), headers=headers, delay=0.05)

    site["/"] = count
    session = new_session(stack)
    with ThreadPoolExecutor(4) as threads:
        pages = list(threads.map(lambda _: scrape(stack, site.url(), session=session), range(4)))
    assert sorted(page["metadata"]["title"] for page in pages) == [f"Visit {n}" for n in range(4)]


def test_the_selector_tells_a_logged_out_page(stack, club):
    for selector, code in (("a[href='/bye']", None), (".avatar", "ERR::UPSTREAM::LOGIN_REQUIRED")):
        session = new_session(stack, cookies=[COOKIE], logged_in_selector=selector)
        assert scrape(stack, club.url(), session=session, mode="static").get("code") == code


def test_a_crawl_never_logs_out(stack, club):
    session = new_session(stack, cookies=[COOKIE])
    job = jobs.finished(stack, jobs.start(stack, url=club.url(), session=session, sitemap="skip"))
    assert (job["status"], job["completed"], job["skipped"]) == ("completed", 4, {"logout": 2})
    assert {"/logout", "/bye"}.isdisjoint(club.paths())
    assert not stack.redis().exists(f"lw:job:{job['id']}:session")


def test_a_crawl_stops_when_it_is_logged_out(stack, club):
    club.visits, club.rooms = 12, 200
    session = new_session(stack, cookies=[COOKIE])
    job = jobs.finished(stack, jobs.start(stack, url=club.url(), session=session, sitemap="skip"))
    assert job["error"]["code"] == "ERR::UPSTREAM::LOGIN_REQUIRED"
    assert (job["stop_reason"], job["completed"]) == ("error", 12)
    assert len(club.paths()) < 150


def test_a_session_file_serves_the_command_line(club, tmp_path):
    def lacewing(*arguments):
        command = [*LACEWING, *arguments, "--session-file", str(file)]
        settings = environment({"LACEWING_HOST_RPS": 0})
        return subprocess.run(command, env=settings, capture_output=True, text=True, check=True)

    file = tmp_path / "cookies.json"
    file.write_text(json.dumps([COOKIE | {"expirationDate": 4e9}]), encoding="utf-16")
    club["/new"] = Reply(article("New"), headers={"Set-Cookie": "seen=1"})
    lacewing("scrape", club.url("/new"))
    assert {cookie["name"] for cookie in json.loads(file.read_text())["cookies"]} == {"sid", "seen"}
    assert file.stat().st_mode & 0o077 == 0
    assert len(lacewing("crawl", club.url(), "--sitemap", "skip").stdout.splitlines()) == 4


def test_a_session_file_serves_scrapy_crawl(club, tmp_path):
    file = tmp_path / "cookies.json"
    file.write_text(saved := json.dumps([COOKIE]))
    arguments = [f"-aurl={club.url()}", "-asitemap=skip", f"-asession_file={file}"]
    done = scrapy("crawl", "crawl", *arguments, "-o", "-:jsonl")
    assert [json.loads(line)["ok"] for line in done.stdout.splitlines()] == [True] * 4, done.stderr
    assert {"/logout", "/bye"}.isdisjoint(club.paths())
    assert file.read_text() == saved
    assert COOKIE["value"] not in done.stderr


def test_storage_outlasts_a_page_that_ends_before_it_began(browser, site, monkeypatch):
    async def run_out_of_time(*_):
        raise TimeoutError

    monkeypatch.setattr(StorageSync, "load", run_out_of_time)
    site["/"] = article("Home")
    origins = [{"origin": site.origin, "localStorage": [{"name": "token", "value": "ada"}]}]
    session = Session.from_state({"cookies": [], "origins": origins}, is_saved=True)
    problem = browser.refusal(site.url(), mode="dynamic", state={"cookies": session})
    assert problem.code is Code.TIMEOUT
    assert session.origins == origins


def test_a_cookie_that_chromium_refuses_costs_only_itself(browser, site):
    site["/"] = shell("app.append(document.cookie)")
    cookies = [COOKIE | {"name": name, "value": "1"} for name in ("a", "__Host-b", "c", "d")]
    text = browser.text(site.url(), state={"cookies": Session.from_state({"cookies": cookies})})
    assert sorted(text.split("; ")) == ["a=1", "c=1", "d=1"]


def test_cookies_pass_both_ways_between_a_jar_and_the_browser(browser, site):
    url = f"http://localhost:{site.port}/"
    site["/"] = Reply(
        shell(
            """app.append(document.cookie);
               document.cookie = 'a=; max-age=0'; document.cookie = 'c=3'"""
        ),
        headers={"Set-Cookie": "b=2"},
    )
    session = Session.from_state({"cookies": [{"name": "a", "value": "1", "domain": "localhost"}]})
    assert sorted(browser.text(url, state={"cookies": session}).split("; ")) == ["a=1", "b=2"]
    assert site.hits[1].headers["Cookie"] == "a=1"
    kept = {(cookie["name"], cookie["domain"]) for cookie in session.state()["cookies"]}
    assert kept == {("b", "localhost"), ("c", "localhost")}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"cookies": [{"name": "a", "value": "1"}]}, "needs a `domain` or a `url`"),
        ({"cookies": [COOKIE | {"value": "secret\r\nX: 1"}]}, "no `;` or line break"),
        ({"cookies": [COOKIE | {"expires": "soon"}]}, "number of seconds"),
        ({"storage_state": {"name": "a"}}, "must have `cookies` or `origins`"),
        ({"storage_state": {"origins": ["x"]}}, "needs an `origin`"),
    ],
)
def test_a_bad_session_is_refused_with_its_cause(given, said):
    with pytest.raises(Problem) as caught:
        load(SessionRequest, given)
    assert said in caught.value.detail
    assert "secret" not in caught.value.detail


@pytest.mark.parametrize(
    ("path", "logs_out"),
    [
        ("/logout", True),
        ("/users/sign_out?next=/", True),
        ("/wp-login.php?action=logout&nonce=1", True),
        ("/Account/LogOff", True),
        ("/index.php?title=Special:UserLogout", True),
        ("/#/logout", True),
        ("/docs/how-to-log-out-of-an-app", False),
        ("/blog/outlook", False),
        ("/catalog/outdoor", False),
        ("/catalog-outdoor", False),
        ("/design-office", False),
        ("/blog-offers", False),
    ],
)
def test_log_out_links_are_known(path, logs_out):
    assert bool(log_out_refusal(f"https://example.com{path}")) == logs_out


def test_storage_that_cannot_be_saved_does_not_cost_the_page(browser, site):
    # An upgrade that never ends keeps everyone else from opening the database.
    site["/"] = shell(
        """const first = indexedDB.open("kept", 1);
        first.onsuccess = () => { window.kept = first.result; indexedDB.open("kept", 2) };
        app.append("The page is whole.")"""
    )
    session = Session.from_state({"cookies": []}, is_saved=True)
    assert browser.text(site.url(), state={"cookies": session}, timeout=6) == "The page is whole."
