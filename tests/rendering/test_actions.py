"""Actions, `wait_for`, blocking and screenshots."""

import base64
import io

import pytest
from PIL import Image

from crawler.browser import actions, interceptor, screenshots
from lacewing.problems import Code
from tests.harness.site import Reply
from tests.rendering.helpers import PROSE, html, plain, shell

FEED = shell(
    """let page = 0, busy = false;
       async function more() {
         if (busy || page >= LAST) return;
         busy = true;
         const text = await (await fetch('/item?' + ++page)).text();
         app.insertAdjacentHTML('beforeend', `<p style="height:1000px">${text}</p>`);
         busy = false;
       }
       new IntersectionObserver(([seen]) => seen.isIntersecting && more()).observe(end)""",
).replace("</div>", "</div><div id='end' style='height:5px'></div>")


def picture(page):
    data = base64.b64decode(page.screenshot.data)
    assert len(data) == page.screenshot.size_bytes
    image = Image.open(io.BytesIO(data))
    assert image.size == (page.screenshot.width, page.screenshot.height)
    assert image.format.lower() == page.screenshot.format
    return image.convert("RGB")


def test_each_action_takes_effect(browser, site):
    site["/found"] = lambda hit: plain(f"Results for {hit.path.partition('?')[2]}", delay=0.1)
    site["/"] = html(
        """<button class=more hidden></button><button class=more>More</button>
           <p id=answer style='display:none'>The revealed answer</p><input id=query>
           <p id=results></p><p id=where style='height:3000px'></p>""",
        """document.querySelectorAll('.more')[1].onclick = () =>
             setTimeout(() => answer.style.display = '', 100);
           query.onkeydown = async ({ key }) => {
             if (key != 'Enter') return;
             results.innerText = await (await fetch('/found?' + query.value)).text();
           };
           onscroll = () => where.innerText = 'Scrolled to ' + scrollY""",
    )
    steps = [
        {"type": "click", "selector": ".more"},
        {"type": "wait_selector", "selector": "#answer"},
        {"type": "type", "selector": "#query", "text": "herons"},
        {"type": "press", "key": "Enter"},
        {"type": "wait_ms", "ms": 10},
        {"type": "scroll_down"},
    ]
    text = browser.page(site.url(), actions=steps, wait_for="#results:not(:empty)").markdown
    assert text.split("\n\n")[-3:] == [
        "The revealed answer",
        "Results for herons",
        "Scrolled to 800",
    ]


@pytest.mark.parametrize(("last", "reached", "warned"), [(4, 4, False), (10**6, 5, True)])
def test_infinite_scroll(browser, site, monkeypatch, last, reached, warned):
    monkeypatch.setattr(actions, "MAX_SCROLLS", 4)
    site["/item"] = lambda hit: plain(f"Entry number {hit.path.partition('?')[2]} of the feed")
    site["/"] = FEED.replace("LAST", str(last))
    page = browser.page(site.url(), actions=[{"type": "scroll_to_bottom"}])
    assert page.markdown.split("\n\n") == [
        f"Entry number {number} of the feed" for number in range(1, reached + 1)
    ]
    assert bool(page.warnings) == warned


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (
            {"type": "click", "selector": "#absent"},
            "Step 2 (click) failed: nothing matches '#absent'",
        ),
        ({"type": "click", "selector": "[hidden]"}, "'[hidden]' matches is hidden"),
        ({"type": "type", "selector": "p", "text": "hunter2"}, "Step 2 (type) failed on 'p'"),
        ({"type": "press", "key": "Retrun"}, 'Step 2 (press) failed: Unknown key: "Retrun"'),
        ({"type": "wait_ms", "ms": 60_000}, "Step 2 (wait_ms) failed"),
    ],
)
def test_a_failed_action_names_its_step(browser, site, monkeypatch, step, said):
    if step["type"] == "click":
        monkeypatch.setattr(actions, "ELEMENT_SECONDS", 0.3)
    site["/"] = html(f"<p>{PROSE}</p><button hidden></button>")
    problem = browser.refusal(site.url(), actions=[{"type": "wait_ms", "ms": 0}, step])
    assert problem.code is Code.ACTION_FAILED
    assert said in problem.detail
    assert "hunter2" not in problem.detail


def test_resources_and_ads_are_blocked(browser, site, monkeypatch):
    monkeypatch.setattr(interceptor, "_AD_HOSTS", ["localhost"])
    site["/"] = html(
        f"""<p>{PROSE}</p><img src=/picture.png><link rel=stylesheet href=/style.css>
            <script src=/script.js></script><script src=//localhost:{site.port}/ad.js></script>"""
    )
    browser.page(site.url(), block_resources=["image", "stylesheet"])
    assert {"/picture.png", "/style.css", "/ad.js"}.isdisjoint(site.paths())
    assert "/script.js" in site.paths()
    browser.page(site.url(), mode="dynamic", block_ads=False)
    assert {"/picture.png", "/style.css", "/ad.js"} <= set(site.paths())


def test_a_screenshot_has_its_size_and_waits_for_its_element(browser, site):
    site["/colour"] = plain("rgb(0, 0, 255)", delay=0.2)
    site["/"] = html(
        "",
        """fetch('/colour').then((answer) => answer.text()).then((colour) =>
             document.body.innerHTML =
               `<canvas style="width:50vw;height:100vh;background:${colour}">`)""",
        style="body{margin:0}",
    )
    wanted = {"width": 300, "height": 300, "format": "png", "wait_selector": "canvas"}
    page = browser.page(site.url(), screenshot=True, screenshot_opts=wanted)
    assert picture(page).size == (300, 300)
    assert [picture(page).getpixel((x, 290)) for x in (140, 160)] == [(0, 0, 255), (255, 255, 255)]
    assert page.warnings == ["The page has no text."]


def test_a_full_page_screenshot_is_cut_at_the_limit(browser, site, monkeypatch):
    monkeypatch.setattr(screenshots, "MAX_HEIGHT", 2000)
    site["*"] = lambda hit: html(
        f"<p>{PROSE}</p>", style=f"*{{margin:0}} p{{height:{hit.path[1:]}px;background:red}}"
    )
    whole, cut = (
        browser.page(site.url(f"/{height}"), screenshot=True, screenshot_opts={"full_page": True})
        for height in (1500, 2500)
    )
    assert (picture(whole).size, whole.screenshot.truncated) == ((1280, 1500), False)
    assert (picture(cut).size, cut.screenshot.truncated) == ((1280, 2000), True)
    assert picture(cut).getpixel((600, 1990))[0] > 240


def test_a_file_is_read_without_the_browser_and_says_so(browser, site):
    site["/"] = Reply('{"name": "Avocet"}', content_type="application/json")
    page = browser.page(site.url(), mode="dynamic")
    assert (page.strategy, page.credits) == ("static", 1)
    assert "Only HTML" in page.render_error


def evaluating(*scripts):
    return [{"type": "evaluate", "script": script} for script in scripts]


def test_scripts_change_the_page_and_give_their_values(browser, site):
    site["/"] = Reply(html(PROSE), headers={"Content-Security-Policy": "script-src 'none'"})
    values = {
        "document.body.append('Added by a script.'); document.title": "A page",
        "const half = 21; return {answer: [half * 2]}": {"answer": [42]},
        "await Promise.resolve(true);": True,
        "(async () => 1.5)() // A comment.": 1.5,
        "var runs = (window.runs ?? 0) + 1; try { JSON.parse('{') } catch {}; runs": 1,
        "void 0": None,
        "'Write to ann@example.com'": "Write to [EMAIL]",
    }
    page = browser.page(site.url(), actions=evaluating(*values), redact_pii=True)
    assert page.script_results == list(values.values())
    assert "Added by a script." in page.markdown


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("nothing.here", "ReferenceError: nothing is not defined"),
        ("if (", "SyntaxError"),
        ("throw Error('No ann@example.com')", "No [EMAIL]"),
        ("'x'.repeat(2e6)", "over 1,000,000 characters"),
        ("Array(300).fill().reduce(inner => [inner], [])", "not plain JSON"),
    ],
)
def test_a_script_that_fails_says_why(browser, site, script, said):
    site["/"] = html(PROSE)
    problem = browser.refusal(site.url(), actions=evaluating(script), redact_pii=True)
    assert problem.code is Code.ACTION_FAILED
    assert "Step 1 (evaluate)" in problem.detail and said in problem.detail


def test_a_script_may_lead_to_another_page(browser, site):
    site["/"], site["/next"] = html(PROSE), html(f"{PROSE}<p>The next page.</p>")
    scripts = ("location = '/next'; await new Promise(() => {})", "location.pathname")
    page = browser.page(site.url(), actions=evaluating(*scripts))
    assert page.script_results == [None, "/next"] and "The next page." in page.markdown
    assert "Step 1 (evaluate) has no value" in " ".join(page.warnings)


def test_a_script_obeys_robots_and_the_address_guard(browser, site, make_site):
    private = make_site("127.0.0.2")
    site["/robots.txt"] = plain("User-agent: *\nDisallow: /closed")
    site["/"], site["/open"], site["/closed"] = html(PROSE), plain("Open"), plain("Closed")
    urls = ("/open", "/closed", private.url())
    scripts = (f"fetch('{url}').then(answer => answer.text(), () => 'Refused')" for url in urls)
    page = browser.page(site.url(), actions=evaluating(*scripts))
    assert page.script_results == ["Open", "Refused", "Refused"]
    assert "/closed" not in site.paths() and not private.hits
    assert "robots.txt" in " ".join(page.warnings)


def test_a_script_is_kept_from_a_sessions_cookies(browser, site):
    problem = browser.refusal(site.url(), actions=evaluating("document.cookie"), session="any")
    assert "cannot be used with `session`" in problem.detail


def test_a_script_that_never_ends_harms_no_later_page(browser, site):
    site["/"] = html(PROSE)
    problem = browser.refusal(site.url(), actions=evaluating("for (;;);"), timeout=3)
    assert problem.code in (Code.ACTION_FAILED, Code.TIMEOUT)
    assert browser.page(site.url(), actions=evaluating("1 + 1")).script_results == [2]
