"""The browser starts on first need, is replaced, and leaves nothing behind."""

import asyncio
import itertools
import subprocess
import sys
import threading
from http.cookiejar import CookieJar

import psutil
import pytest
from playwright.async_api import BrowserContext

from crawler.browser import pool, usage
from crawler.browser.executable import require_chromium
from lacewing.problems import Code
from lacewing.settings import FetchSettings
from tests.harness.site import article
from tests.harness.stack import is_running
from tests.harness.waiting import wait_until
from tests.rendering.helpers import PROSE, built, html, plain, shell


def chromium_of(browser):
    return browser.scraper.resources.browser._chromium


def processes_of(browser):
    """The driver, then Chromium and all below it."""
    processes = chromium_of(browser).browser_provider.processes()
    return [processes[0].parent(), *processes]


@pytest.mark.parametrize("victim", [1, 0], ids=["chromium", "driver"])
def test_pages_outlive_the_death_of_their_browser(browser, site, victim):
    killed, answers = [], itertools.count()

    def kill_once(hit):
        if next(answers) == 1:
            killed.extend(processes_of(browser))
            killed[victim].kill()
        return plain(PROSE)

    site["/text"] = kill_once
    site["/"] = shell("fetch('/text').then(async (answer) => app.append(await answer.text()))")
    job = {"urgent": False, "cookies": CookieJar()}
    scrapes = [browser.scraping(site.url(), state=state) for state in (job, job, job, {})]
    assert [scrape.result().reading.page.markdown for scrape in scrapes] == [PROSE] * 4
    wait_until(lambda: not any(map(is_running, killed)))


def test_a_page_outlives_a_browser_that_dies_as_its_tab_opens(make_browser, site, monkeypatch):
    async def never_answer(_):
        """As Playwright does, if Chromium dies at the wrong moment of this call."""
        patch.undo()
        processes_of(fresh)[1].kill()
        await asyncio.Event().wait()

    site["/"] = built(PROSE)
    fresh = make_browser(user_agent="A browser of its own")
    with monkeypatch.context() as patch:
        patch.setattr(BrowserContext, "new_page", never_answer)
        assert fresh.text(site.url()) == PROSE


def test_a_browser_is_replaced_when_it_grows_and_stops_when_idle(browser, site, monkeypatch):
    site["/"] = built(PROSE)
    browser.text(site.url())
    grown = processes_of(browser)
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_PAGES_PER_MEMORY_CHECK", 1)
        patch.setattr(pool, "MAX_MEMORY_BYTES", 1)
        assert browser.text(site.url()) == PROSE
    wait_until(lambda: not any(map(is_running, grown)))

    idle = []
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.1)
    site["/note"] = lambda hit: idle.extend(processes_of(browser))
    site["/"] = html(f"<p>{PROSE}</p>", "fetch('/note')")
    assert browser.text(site.url()) == PROSE
    wait_until(lambda: idle and not any(map(is_running, idle)))
    wait_until(lambda: not any(usage.current.values()))


def test_a_cancelled_scrape_closes_its_page(browser, site):
    asked = threading.Event()
    site["/slow"] = lambda hit: asked.set() or plain("late", delay=60)
    site["/"] = shell("fetch('/slow')")
    scraping = browser.scraping(site.url())
    assert asked.wait(60)
    scraping.cancel()
    contexts = chromium_of(browser).browser.contexts
    wait_until(lambda: all(page.url == "about:blank" for one in contexts for page in one.pages))


def test_without_a_browser_static_pages_work_and_the_rest_say_how_to_get_one(make_browser, site):
    bare = make_browser(chromium="/no/such/chromium")
    site["/static"] = article("Still here")
    site["/shell"] = built(PROSE)
    site["/partly"] = html(f"<h1>Tides</h1><p>{PROSE}</p><p>Loading…</p>", "void 0")
    assert bare.page(site.url("/static")).render_error is None
    for path, mode in (("/partly", "smart"), ("/static", "union")):
        page = bare.page(site.url(path), mode=mode)
        assert (page.strategy, page.credits) == ("static", 1)
        assert "apt install chromium" in page.render_error
    for path, mode in (("/shell", "smart"), ("/shell", "union"), ("/static", "dynamic")):
        problem = bare.refusal(site.url(path), mode=mode)
        assert problem.code is Code.BROWSER_UNAVAILABLE
        assert "apt install chromium" in problem.hint


def test_a_program_that_is_no_browser_is_reported(make_browser, site):
    site["/"] = built(PROSE)
    before = psutil.Process().children()
    broken = make_browser(chromium="false")
    assert "did not start" in broken.refusal(site.url()).detail
    wait_until(lambda: set(psutil.Process().children()) <= set(before))


def test_a_browser_that_dies_as_it_starts_is_started_again(make_browser, site, tmp_path):
    site["/"] = built(PROSE)
    program = tmp_path / "chromium"
    real = require_chromium(FetchSettings())
    program.write_text(f'#!/bin/sh\nmkdir "$0.ran" && kill -9 $$\nexec "{real}" "$@"\n')
    program.chmod(0o700)
    assert make_browser(chromium=str(program)).text(site.url()) == PROSE


def test_a_caller_without_the_scope_gets_no_rendering(browser, site):
    site["/"] = built(PROSE)
    site["/static"] = article("No scripts")
    state = {"may_render": False}
    assert browser.refusal(site.url(), state=state).code is Code.INSUFFICIENT_SCOPE
    problem = browser.refusal(site.url("/static"), state=state, mode="union")
    assert problem.code is Code.INSUFFICIENT_SCOPE
    assert browser.page(site.url("/static"), state=state).strategy == "static"


def test_playwright_is_not_loaded_until_a_page_needs_it():
    check = "import sys, worker.process; assert 'playwright' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
