"""Content that takes scrolling, a frame or a second try, and templates that need the browser."""

import re
from contextlib import suppress

import psutil
import pytest

from crawler.browser import launching
from lacewing.problems import Code
from tests.harness.site import Reply, Site, article
from tests.rendering.helpers import PROSE, html, in_order, plain, shell
from tests.rendering.test_crawls import lines_of

LOADS = "fetch('/api').then(r => r.ok && r.text()).then(t => { if (t) list.innerHTML = t })"
WAITING = html(f"<main><h1>Tides</h1><p>{PROSE}</p><div id=list>Loading…</div></main>", LOADS)
LONG = f"<p>{PROSE}</p>" * 30
PANE = "<div id=box style='height:400px;overflow:auto'><div id=rows style='{}'></div></div>"
TALL = "position:relative;height:3000px"
REDRAWS = """
const draw = () => {
  const first = Math.floor((box.scrollTop || 0) / 50);
  rows.innerHTML = Array.from({length: Math.min(10, 60 - first)}, (_, n) => first + n)
    .map((n) => `<p style="position:absolute;margin:0;top:${n * 50}px">Berth ${n}.</p>`).join('');
};
box.onscroll = draw; draw();
"""
REUSES = """
const pool = Array.from({length: 20}, () => rows.appendChild(document.createElement('div')));
const draw = () => {
  const first = Math.min(Math.floor(scrollY / 50), 40);
  for (let n = first; n < first + 20; n++) {
    pool[n % 20].style = `position:absolute;height:50px;transform:translateY(${n * 50}px)`;
    pool[n % 20].textContent = `Berth ${n}.`;
  }
};
onscroll = draw; draw();
"""


@pytest.mark.parametrize(
    "watch",
    [
        "const seen = new IntersectionObserver((all) => all.forEach((one) =>"
        " one.isIntersecting && draw(one.target))); parts.forEach((one) => seen.observe(one))",
        "(onscroll = () => parts.filter((one) => one.getBoundingClientRect().top < innerHeight)"
        ".forEach(draw))()",
    ],
)
def test_sections_that_are_drawn_in_view_are_read(browser, site, watch):
    site["/"] = shell(
        "app.innerHTML = '<section style=min-height:900px></section>'.repeat(5);"
        "const parts = [...app.children];"
        "const draw = (one) => { one.innerHTML = `<p>Part ${parts.indexOf(one)} of five.</p>`;"
        f" location.hash = 'part' }}; {watch}"
    )
    page = browser.page(site.url())
    assert re.findall(r"Part (\d)", page.markdown) == list("01234")
    assert not page.warnings


@pytest.mark.parametrize("actions", [[], [{"type": "scroll_to_bottom"}]])
@pytest.mark.parametrize(
    "page", [html(PANE.format(TALL), REDRAWS), html(f"<div id=rows style='{TALL}'></div>", REUSES)]
)
def test_a_list_that_recycles_its_rows_gives_each_once(browser, site, page, actions):
    site["/"] = page
    rows = re.findall(r"Berth (\d+)", browser.text(site.url(), actions=actions))
    assert list(map(int, rows)) == list(range(60))


def test_a_failed_data_request_is_tried_again(browser, site):
    answers = [plain("High water at six."), Reply(status=500)]
    site["/"], site["/api"] = WAITING, lambda hit: answers.pop()
    page = browser.page(site.url())
    assert page.markdown.endswith("High water at six.")
    assert page.render_error is None


def test_a_page_whose_data_keeps_failing_says_so(browser, site):
    site["/"], site["/api"] = WAITING, Reply(status=500)
    site["/shell"] = html("<div id=list>Loading…</div>", LOADS)
    assert f"{site.url('/api')} got 500" in browser.page(site.url()).render_error
    problem = browser.refusal(site.url("/shell"))
    assert (problem.code, problem.retryable) == (Code.UNREACHABLE, True)


def test_a_lost_beacon_leaves_a_page_whole(browser, site):
    site["/"], site["/hit"] = html(f"<p>{PROSE}</p>", "fetch('/hit')"), Reply(status=500)
    assert browser.page(site.url(), mode="dynamic").render_error is None
    assert site.paths().count("/hit") == 1


def test_fields_are_read_as_scripts_set_them_but_not_as_actions_typed_them(browser, site):
    fields = "<input id=a><select id=b><option>Free<option>Pro</select><input id=c><textarea id=d>"
    site["/"] = html(
        f"<p>{PROSE}</p>{fields}</textarea>",
        "a.value = 'Ann'; b.value = 'Pro'; d.value = 'Late';"
        "c.oninput = () => c.setAttribute('value', c.value)",
    )
    typing = [{"type": "type", "selector": "#c", "text": "sesame"}]
    assert browser.text(site.url(), actions=typing).endswith("Ann Pro Late")


def test_a_page_that_is_one_frame_needs_no_browser(browser, site):
    other = Site()
    try:
        other["/in"] = article("Inside")
        site["/"] = f"<frameset><frame src='{other.url('/in')}'></frameset>"
        page = browser.page(site.url())
    finally:
        other.stop()
    assert (page.strategy, page.url) == ("static", other.url("/in"))
    assert "# Inside" in page.markdown


def test_frames_are_read_in_place_as_far_as_robots_txt_allows(browser, site):
    site["/robots.txt"] = plain("User-agent: *\nDisallow: /private")
    site["/"] = "<h1>Lesson</h1><iframe src=/one></iframe><iframe src=/private></iframe><p>Quiz"
    site["/one"] = site["/private"] = article("Inside")
    page = browser.page(site.url())
    assert in_order(page.markdown, "Lesson", "Inside", "Quiz")
    assert "/private" not in site.paths()
    assert "robots.txt" in page.warnings[0]


def test_a_crawl_learns_which_templates_need_the_browser(browser, site):
    paths = [f"/{folder}/{number}" for folder in ("shop", "news", "docs") for number in range(5)]
    site["/"] = article("Home", *paths)
    site["/fill.js"] = Reply("price.innerText = 'It costs £58.'", content_type="text/javascript")
    site["/idle.js"] = Reply(
        "", content_type="text/javascript", headers={"Cache-Control": "no-store"}
    )
    extras = {
        "shop": "<div id=price></div><script src=/fill.js></script>",
        "news": "<div id=poll></div><script src=/idle.js></script>",
        "docs": "<div role=navigation><div id=versions></div></div><script src=/never.js></script>",
    }
    for path in paths:
        prose = LONG.replace("harbour", path)
        site[path] = f"<main><h1>{path}</h1>{prose}{extras[path[1:5]]}</main>"
    _, commits = browser.crawl(site.url())
    rendered = {url for url, page in lines_of(commits).items() if page["strategy"] != "static"}
    assert rendered == {site.url(path) for path in paths[:5]}
    assert site.paths().count("/idle.js") == 3
    assert "/never.js" not in site.paths()


def test_a_seed_that_gained_nothing_is_not_tried_again_under_another_spelling(browser, site):
    site["/idle.js"] = Reply(
        "", content_type="text/javascript", headers={"Cache-Control": "no-store"}
    )
    extras = "<div id=poll></div><script src=/idle.js></script><a href=/>Home</a>"
    site["/"] = site["/index.html"] = f"<main><h1>Home</h1>{LONG}{extras}</main>"
    _, commits = browser.crawl(site.url("/index.html"))
    assert len(lines_of(commits)) == 2
    assert site.paths().count("/idle.js") == 1


def test_pages_are_whole_after_the_network_process_dies(make_browser, chromium, site, monkeypatch):
    monkeypatch.setattr(launching, "_SYSTEM_SWITCHES", [])
    browser = make_browser(user_agent="A browser with a network process")

    def answer(hit):
        if site.paths().count("/api") == 1:
            for child in browser.scraper.resources.browser._chromium.browser_provider.processes():
                with suppress(psutil.Error):
                    if "network.mojom.NetworkService" in " ".join(child.cmdline()):
                        child.kill()
        return plain("High water at six.", delay=0.2)

    site["/"], site["/api"] = WAITING, answer
    for _ in range(4):
        assert browser.page(site.url()).markdown.endswith("High water at six.")


def test_a_page_cannot_tell_that_it_is_drawn_small(browser, site):
    site["/"] = shell(
        """const once = (watch) => new Promise(watch);
        const working = setInterval(() => {}, 500);
        app.append('Loading');
        Promise.all([
          once((done) => new IntersectionObserver(done).observe(app)),
          once((done) => new PerformanceObserver(done).observe({ type: 'paint', buffered: true })),
          app.animate({ opacity: [0.5, 1] }, 30).finished,
        ]).then(() => {
          clearInterval(working);
          const sizes = [innerWidth, innerHeight, screen.width, visualViewport.width];
          app.textContent = `Sizes: ${sizes} at ${devicePixelRatio}`;
        });"""
    )
    assert browser.text(site.url()) == "Sizes: 1280,800,1280,1280 at 1"
