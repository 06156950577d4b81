"""Content that comes late is waited for, and what never ends is not."""

import itertools
import shutil
import subprocess
import tarfile
import time

import pytest

from crawler.browser import stability
from lacewing.problems import Code
from tests.harness.site import Reply, redirect
from tests.rendering.helpers import PROSE, built, html, plain, shell

VUE = "vue@3.5.13"


@pytest.fixture(scope="module")
def vue(request):
    folder = request.config.cache.mkdir("vue")
    if not any(folder.glob("*.tgz")) and shutil.which("npm"):
        command = ["npm", "pack", "--silent", "--fetch-retries=0", "--fetch-timeout=20000", VUE]
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if not any(folder.glob("*.tgz")):
        pytest.skip(f"needs npm and its registry, to fetch {VUE}")
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        return package.extractfile("package/dist/vue.global.prod.js").read()


def test_a_vue_app_is_rendered_by_default_and_fetched_once(browser, site, vue):
    site["/vue.js"] = Reply(vue, content_type="text/javascript")
    site["/birds"] = plain('["Avocet", "Bittern", "Curlew"]', delay=0.2)
    site["/"] = html(
        "<div id='app'></div><script src='/vue.js'></script>",
        """Vue.createApp({
             data: () => ({ birds: [] }),
             async mounted() { this.birds = await (await fetch('/birds')).json() },
             template: `<h1>Birds of the estuary</h1>
                        <ul><li v-for="bird in birds">{{ bird }}</li></ul>`,
           }).mount('#app')""",
    )
    page = browser.page(site.url())
    assert page.markdown == "# Birds of the estuary\n\n- Avocet\n- Bittern\n- Curlew"
    assert (page.strategy, page.credits, page.target_status) == ("dynamic", 5, 200)
    assert page.warnings == []
    assert site.paths().count("/") == 1


def test_a_chain_of_late_causes_is_followed_to_its_end(browser, site):
    site["/part.js"] = Reply("export default 'imported'", content_type="text/javascript", delay=0.2)
    site["/late"] = plain("fetched", delay=0.4)
    site["/"] = shell(
        """setTimeout(async () => {
             const first = (await import('/part.js')).default;
             const second = await (await fetch('/late')).text();
             let ticks = 0;
             const timer = setInterval(() => {
               app.append(` ${first} ${second} ${++ticks}`);
               if (ticks == 5) clearInterval(timer);
             }, 60);
           }, 300)""",
        f"<p>{PROSE}</p>",
    )
    assert "imported fetched 5" in browser.text(site.url())


def test_clocks_polls_and_an_image_that_never_loads_do_not_hold_a_page(browser, site, monkeypatch):
    monkeypatch.setattr(stability, "OWN_REQUEST_SECONDS", 0.4)
    monkeypatch.setattr(stability, "OTHER_CAUSE_SECONDS", 0.3)
    site["/poll"] = plain("nothing new", delay=0.05)
    site["/stuck.png"] = Reply(time.sleep(0.1) or b"." for _ in itertools.count())
    site["/"] = html(
        f"<p>{PROSE}</p><p id='clock'></p><img src='/stuck.png'>",
        """setInterval(() => clock.textContent = Date.now(), 10);
           (async () => { for (;;) await fetch('/poll') })()""",
    )
    page = browser.page(site.url(), mode="dynamic")
    assert PROSE in page.markdown
    assert not any("an end to its changes" in warning for warning in page.warnings)


def test_a_request_that_was_given_up_on_is_named(browser, site, monkeypatch):
    monkeypatch.setattr(stability, "OWN_REQUEST_SECONDS", 0.3)
    site["/slow"] = plain("too late", delay=20)
    site["/"] = html(f"<p>{PROSE}</p>", "fetch('/slow?token=secret')")
    (warning,) = browser.page(site.url(), mode="dynamic").warnings
    assert site.url("/slow") in warning
    assert "secret" not in warning


@pytest.mark.parametrize(
    ("page", "asked", "is_own"),
    [
        ("https://app.example.co.uk/", "wss://api.example.co.uk:8443/live", True),
        ("https://example.com/", "https://notexample.com/", False),
        ("https://one.github.io/", "https://other.github.io/", False),
        ("http://127.0.0.1/", "http://127.0.0.2/", False),
    ],
)
def test_which_requests_go_to_the_pages_own_site(page, asked, is_own):
    assert stability.is_same_site(page, asked) is is_own


def test_a_script_that_redirects_is_followed(browser, site):
    site["/"] = shell("setTimeout(() => location = '/next', 50)")
    site["/next"] = Reply(built(PROSE), delay=0.3)
    page = browser.page(site.url())
    assert (page.url, page.requested_url, page.markdown) == (site.url("/next"), site.url(), PROSE)


def test_the_status_is_that_of_the_last_document(browser, site):
    site["/"] = shell("location = '/gone'")
    problem = browser.refusal(site.url())
    assert (problem.code, problem.target_status) == (Code.STATUS, 404)


def test_an_endless_script_times_out_and_the_next_page_works(browser, site):
    site["/loop"] = html(f"<p>{PROSE}</p>", "for (;;) {}")
    site["/"] = built(PROSE)
    dynamic = browser.scraping(site.url("/loop"), mode="dynamic", timeout=2)
    union = browser.page(site.url("/loop"), mode="union", timeout=2)
    assert dynamic.exception().code is Code.TIMEOUT
    assert (union.markdown, union.strategy, union.credits) == (PROSE, "static", 1)
    assert "never ends" in union.render_error
    assert browser.text(site.url()) == PROSE


def test_a_page_that_forbids_scripts_is_read(browser, site):
    site["/"] = Reply(html(f"<p>{PROSE}</p>"), headers={"Content-Security-Policy": "sandbox"})
    assert browser.text(site.url()) == PROSE


def test_a_route_survives_a_redirect(browser, site):
    site["/app"] = redirect("/app/")
    site["/app/"] = shell("app.append('The view is ' + location.hash.slice(2))")
    assert browser.page(site.url("/app#/tides")).markdown == "The view is tides"


def test_dialogs_popups_and_downloads_do_not_hang_a_page(browser, site):
    site["/file"] = Reply(b"PK", headers={"Content-Disposition": "attachment"})
    site["/other"] = built("another window")
    site["/"] = shell(
        f"""alert('hello'); confirm('sure?'); prompt('name?'); print();
            addEventListener('beforeunload', (event) => event.preventDefault());
            app.innerHTML = `<p>{PROSE}</p><a id=get href=/file>Get</a>
                             <a id=pop href=/other target=_blank>Open</a>`"""
    )
    actions = [{"type": "click", "selector": "#get"}, {"type": "click", "selector": "#pop"}]
    page = browser.page(site.url(), actions=actions)
    assert PROSE in page.markdown
    assert page.url == site.url()
