"""Crawls of sites that scripts build."""

import json
from http.cookiejar import CookieJar

from tests.harness.site import article
from tests.rendering.helpers import PROSE, html, plain, shell


def lines_of(commits):
    return {line.body["url"]: line.body for committed in commits for line in committed.lines}


def analysis_of(browser, frontier):
    found = browser.run(frontier.plan())["analysis"]
    return found["render_required"], found["render_loses_content"]


def test_a_crawl_follows_routes_and_judges_each_page(browser, site):
    site["/plain"] = article("Plain")
    site["/away"] = shell("location = '/private/page'")
    site["/app.js"] = plain(
        f"""const route = location.hash.slice(2) || 'home';
            app.innerHTML = `<h1>View ${{route}}</h1><p>{PROSE}</p>` +
              ['#/one', '#/two', '/plain', '/away'].map((to) => `<a href="${{to}}">${{to}}</a>`)""",
        headers={"Cache-Control": "max-age=600"},
    )
    site["/"] = html("<div id='app'></div><script src='/app.js'></script>")
    frontier, commits = browser.crawl(site.url(), exclude_paths=["/private/**"])
    lines = lines_of(commits)
    assert {url.removeprefix(site.origin): line["credits"] for url, line in lines.items()} == {
        "/": 5,
        "/#/one": 5,
        "/#/two": 5,
        "/plain": 1,
    }
    assert "View two" in lines[site.url("/#/two")]["markdown"]
    assert analysis_of(browser, frontier) == (True, False)
    assert "/private/page" not in site.paths()
    assert [skip.url for committed in commits for skip in committed.skips] == [site.url("/away")]


def test_a_crawl_reports_a_root_that_rendering_only_harms(browser, site):
    site["/"] = html(f"<p>{PROSE}</p><p id=rest>Only subscribers read on.</p>", "rest.remove()")
    assert analysis_of(browser, browser.crawl(site.url(), mode="union")[0]) == (False, True)
    assert analysis_of(browser, browser.crawl(site.url())[0]) == (False, None)


def test_a_jobs_pages_share_a_tab_without_disturbing_each_other(browser, site):
    site["*"] = lambda hit: shell(
        f"""app.append('This is {hit.path} after ' + (sessionStorage.pages ??= '') + '.');
            sessionStorage.pages += 'x';
            setTimeout(() => location = '/elsewhere', 2600)"""
    )
    state = {"urgent": False, "cookies": CookieJar()}
    texts = [browser.text(site.url(path), state=state) for path in ("/a", "/a", "/b")]
    assert texts == ["This is /a after .", "This is /a after x.", "This is /b after xx."]


def app(site, views):
    site["/app.js"] = plain(
        f"""const views = {json.dumps(views)};
            app.innerHTML = views[location.hash.slice(1).split('?')[0]] ?? views[''];"""
    )
    site["/"] = html("<div id='app'></div><script src='/app.js'></script>")


def paths_read(browser, site, **options):
    lines = lines_of(browser.crawl(site.url(), **options)[1])
    return {url.removeprefix(site.origin): line for url, line in lines.items()}


def test_a_fragment_that_points_at_nothing_in_an_app_is_a_route(browser, site):
    links = "<a href='#about'>About</a> <a href='#end'>End</a> <a href='#top'>Top</a>"
    app(site, {"": f"<p id=end>{PROSE}</p>{links}", "about": f"<h1>About us</h1><p>{PROSE}</p>"})
    lines = paths_read(browser, site)
    assert lines.keys() == {"/", "/#about"}
    assert "About us" in lines["/#about"]["markdown"]


def test_a_link_to_a_routes_heading_is_no_page_but_one_to_an_item_is(browser, site):
    def anchors(*routes):
        return " ".join(f"<a href='#{route}'>{route}</a>" for route in routes)

    home = f"<p>{PROSE}</p>" + anchors("/kiln?id=ramp", "/kiln#cool", "/item?id=1", "/item?id=2")
    kiln = f"<h2 id=ramp>Ramp</h2><h2 id=cool>Cool</h2><p>{PROSE}</p>" + anchors("/kiln?id=cool")
    app(site, {"": home, "/kiln": kiln, "/item": f"<h1>Item</h1><p>{PROSE}</p>"})
    assert paths_read(browser, site).keys() == {"/", "/#/kiln", "/#/item?id=1", "/#/item?id=2"}


def test_a_crawl_skips_the_steps_whose_target_a_page_lacks(browser, site, monkeypatch):
    monkeypatch.setattr("crawler.browser.actions.OPTIONAL_SECONDS", 0.8)
    adds = "more.onclick = () => more.insertAdjacentHTML('afterend', '<a id=new href=/b>B</a>')"
    site["/"] = html(f"<p>{PROSE}</p><button id=more>More</button>", adds)
    site["/b"] = article("B")
    steps = [{"type": "click", "selector": "#more"}, {"type": "wait_selector", "selector": "#new"}]
    lines = paths_read(browser, site, actions=steps)
    assert [len(lines[path]["warnings"]) for path in ("/", "/b")] == [0, 2]
    assert lines["/b"]["warnings"][0].startswith("Step 1 (click) was skipped")
