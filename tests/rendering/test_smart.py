"""Which pages `smart` sends to the browser."""

import gzip
from contextlib import suppress

import pytest

from lacewing.options.reading import ReadingOptions
from lacewing.problems import Problem
from lacewing.reading.refusals import ScriptShell
from lacewing.reading.resolving import resolve
from lacewing.reading.source import Source
from tests.rendering.helpers import PROSE, html, plain

INTRO = f"<h1>Tide tables</h1><p>{PROSE} {PROSE}</p>"
FILLS = "fetch('/api').then(r => r.text()).then(t => document.getElementById('list').innerHTML = t)"
ANALYTICS = "var s = document.createElement('script'); document.head.appendChild(s)"


def is_rendered(body, url="https://example.com/"):
    with suppress(Problem):
        try:
            resolve(Source(body=body, url=url), ReadingOptions(), may_render=True)
        except ScriptShell:
            return True
    return False


@pytest.mark.parametrize(
    "page",
    [
        html("<div id=root></div>", "start()"),
        html(f"{INTRO}<div id=root></div>", "start()"),
        html(f"{INTRO}<div id=root><span hidden>Tide tables</span></div>", "start()"),
        html(f"{INTRO}<ul id=list></ul>", FILLS),
        html(f"{INTRO}<p>Loading prices…</p>", "start()"),
        html(f"{INTRO}<p>{{{{ product.name }}}}</p>", "start()"),
        html(f"{INTRO}<div id=out></div>", "out.innerHTML = data.map(row).join('')"),
        html(f"{INTRO}<iframe src=/lesson></iframe>"),
        html(f"{INTRO}<tide-table></tide-table>", "start()"),
        html(f"{INTRO}<p>{PROSE}<div hidden>{f'<p>{PROSE}</p>' * 9}</div>", "start()"),
        html(INTRO, f"window.state = {[f'On day {n}, {PROSE}' for n in range(9)]}"),
    ],
)
def test_a_page_whose_content_comes_by_script_is_rendered(page):
    assert is_rendered(page)


@pytest.mark.parametrize(
    "page",
    [
        html(INTRO, ANALYTICS),
        html(f"{INTRO}<div id=comments></div>", ANALYTICS),
        html(f"{INTRO}<p>Write <code>{{{{ name }}}}</code> in a template.</p>", ANALYTICS),
        html(f"{INTRO}<footer><p id=year></p></footer>", "year.textContent = 2030"),
        html(f"{INTRO}<ul><li><a href=/cargo>Loading</a></ul>", ANALYTICS),
        html(f"{INTRO * 20}<div id=list>Loading…</div>", FILLS),
        f"{INTRO}<div id=root></div>",
        html(f"{INTRO}<div hidden><h3>Tide tables</h3><iframe src=/dialog></iframe></div>"),
        html(
            f"{INTRO}<iframe src=https://video.example/1></iframe><ion-icon></ion-icon>", ANALYTICS
        ),
    ],
)
def test_a_page_that_has_its_content_is_not(page):
    assert not is_rendered(page)


def test_a_route_in_the_fragment_needs_the_browser_and_an_anchor_does_not():
    assert is_rendered(html(INTRO * 20, "route()"), "https://example.com/#/guide")
    assert not is_rendered(html(INTRO * 20, "route()"), "https://example.com/#guide")


def test_few_real_pages_are_rendered(shared_data):
    files = sorted((shared_data / "wcxb" / "html").iterdir())[::10]
    rendered = [file for file in files if is_rendered(gzip.decompress(file.read_bytes()))]
    assert len(rendered) <= 0.03 * len(files)


def test_a_partly_scripted_page_is_merged(browser, site):
    site["/api"] = plain("<li>High water at 06:12</li>")
    site["/"] = html(f"{INTRO}<ul id=list><li>Loading…</ul>", FILLS)
    page = browser.page(site.url())
    assert page.strategy == "union"
    assert page.markdown.endswith(f"{PROSE}\n\n- High water at 06:12")
