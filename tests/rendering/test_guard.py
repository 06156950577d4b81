"""The browser keeps the rules that a plain fetch keeps."""

import socket

import pytest

from crawler.browser import pool, proxy, renderer
from lacewing.problems import Code
from tests.harness.site import Reply, redirect
from tests.rendering.helpers import PROSE, built, html, plain, shell

JAVASCRIPT = "text/javascript"


@pytest.fixture
def refused_ports():
    """A TCP and a UDP socket on a refused address, which show even a bare connection."""
    with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        try:
            tcp.bind(("127.0.0.2", 0))
        except OSError:
            pytest.skip("needs a second loopback address")
        udp.bind(tcp.getsockname())
        tcp.listen(100)
        tcp.setblocking(False)
        udp.setblocking(False)
        yield tcp, udp


def test_a_refused_server_receives_nothing(browser, site, refused_ports):
    tcp, udp = refused_ports
    there = "{}:{}".format(*tcp.getsockname())
    site["/bounce"] = redirect(f"http://{there}/redirect")
    site["/worker.js"] = Reply(f"fetch('http://{there}/worker')", content_type=JAVASCRIPT)
    site["/"] = html(
        f"""<p>{PROSE}</p><img src=//{there}/image><img src=/bounce>
            <iframe src=//{there}/frame></iframe><iframe src=/bounce></iframe>
            <link rel=preconnect href=//{there}><link rel=prefetch href=//{there}/prefetch>
            <button onclick="window.open('//{there}/popup')">Open</button>""",
        f"""fetch('//{there}/fetch'); fetch('/bounce'); navigator.sendBeacon('//{there}/beacon');
            new WebSocket('ws://{there}/socket'); new EventSource('//{there}/events').onerror =
              ({{ target }}) => target.close();
            new Worker('/worker.js'); new SharedWorker('/worker.js');
            ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, '/worker.js');
            const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{there}' }}] }});
            peer.createDataChannel('data'); peer.setLocalDescription();""",
    )
    steps = [{"type": "click", "selector": "button"}, {"type": "wait_ms", "ms": 500}]
    page = browser.page(site.url(), actions=steps)
    assert PROSE in page.markdown
    assert "/worker.js" in site.paths()
    assert "127.0.0.2" in page.warnings[-1]
    with pytest.raises(BlockingIOError):
        tcp.accept()
    with pytest.raises(BlockingIOError):
        udp.recv(100)


def test_a_navigation_to_a_refused_address_fails(browser, site, refused_site):
    site["/"] = shell("location = '/bounce'")
    site["/bounce"] = redirect(refused_site.url())
    assert browser.refusal(site.url()).code is Code.ADDRESS_REFUSED
    assert refused_site.hits == []


def test_navigations_and_their_redirects_obey_robots(browser, site):
    site["/robots.txt"] = plain("User-agent: *\nDisallow: /private")
    site["/"] = shell("location = '/bounce'")
    site["/bounce"] = redirect("/private")
    assert browser.refusal(site.url()).code is Code.ROBOTS_DISALLOWED
    assert browser.refusal(site.url("/private"), mode="dynamic").code is Code.ROBOTS_DISALLOWED
    assert "/private" not in site.paths()


def test_a_navigation_needs_a_permit_and_gives_it_back(make_browser, browser, site):
    single = make_browser(host_concurrency=1)
    site["/"] = shell("location = '/bounce'")
    site["/bounce"] = redirect("/next")
    site["/next"] = built(PROSE)
    assert single.text(site.url()) == PROSE

    def pause_the_host(hit):
        single.start(single.spider.limiter.pause(f"127.0.0.1:{site.port}", 600)).result()
        return shell("location = '/next'")

    site["/pausing"] = pause_the_host
    assert single.refusal(site.url("/pausing")).code is Code.HOST_BUSY


def test_custom_headers_go_to_the_targets_origin_only(browser, site, make_site):
    other = make_site()
    other["*"] = built(PROSE)
    site["/data"] = plain("data")
    site["/bounce"] = redirect(other.url("/bounced"))
    site["/"] = shell(
        "fetch('/data').then(() => location = '/bounce')",
        f"<img src='{other.url('/image')}'><img src='/bounce'>",
    )
    given = {"X-Token": "secret", "Cookie": "sid=1"}
    assert browser.text(site.url(), custom_headers=given) == PROSE
    assert {hit.headers["Cookie"] for hit in site.hits if hit.path == "/data"} == {"sid=1"}
    ours = {hit.path: hit.headers["X-Token"] for hit in site.hits if hit.path != "/robots.txt"}
    assert {ours["/"], ours["/data"], ours["/bounce"]} == {"secret"}
    assert "/bounced" in other.paths()
    assert not any(hit.headers["X-Token"] or hit.headers["Cookie"] for hit in other.hits)
    assert all(hit.headers["User-Agent"].startswith("Lacewing/") for hit in site.hits + other.hits)


def test_a_given_cookie_goes_beside_those_that_the_site_sets(browser, site):
    site["/data"] = lambda hit: plain(hit.headers["Cookie"])
    page = shell("fetch('/data').then(async (answer) => app.append(await answer.text()))")
    site["/"] = Reply(page, headers={"Set-Cookie": "csrf=2"})
    assert browser.text(site.url(), custom_headers={"Cookie": "sid=1"}) == "sid=1; csrf=2"


def test_chromium_calls_no_one_unasked(browser, site, monkeypatch):
    wanted = set()
    connect = proxy._connect

    async def only_the_site(policy, host, port, *streams):
        wanted.add((host, port))
        if (host, port) != ("127.0.0.1", site.port):
            raise ConnectionRefusedError
        return await connect(policy, host, port, *streams)

    monkeypatch.setattr(proxy, "_connect", only_the_site)
    site["/welcome"] = built(PROSE)
    site["/"] = html(
        "<form action=/welcome method=post><input name=email><input name=address><input name=city>"
        "<input type=password name=password><textarea></textarea><button>Go</button></form>"
    )
    steps = [
        {"type": "type", "selector": "[name=email]", "text": "ada@example.com"},
        {"type": "type", "selector": "[type=password]", "text": "correct horse"},
        {"type": "press", "key": "Enter"},
        {"type": "wait_ms", "ms": 300},
    ]
    assert browser.page(site.url(), actions=steps).markdown == PROSE
    assert wanted == {("127.0.0.1", site.port)}


def test_the_operators_proxy_carries_the_browsers_traffic(make_browser, browser, site, make_site):
    upstream = make_site()
    upstream[site.url("/robots.txt")] = plain("")
    upstream[site.url("/one")] = plain("Carried by the proxy,")
    upstream[site.url("/two")] = plain("and again.")
    upstream[site.url()] = shell(
        """const get = async (url) => (await fetch(url)).text();
           (async () => app.append(await get('/one'), ' ', await get('/two')))()"""
    )
    behind = make_browser(proxy_url=upstream.url().replace("//", "//ada:secret@"))
    assert behind.text(site.url()) == "Carried by the proxy, and again."
    assert site.hits == []
    assert {hit.headers["Proxy-Authorization"] for hit in upstream.hits} == {
        "Basic YWRhOnNlY3JldA=="
    }


LEAVES_TRACES = """
    const traces = async () => [
      document.cookie, window.name, document.referrer, ...Object.keys(localStorage),
      ...Object.keys(sessionStorage), ...await caches.keys(), history.length > 2 ? 'history' : '',
      ...(await indexedDB.databases()).map((database) => database.name),
      ...await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
      ...await navigator.storageBuckets.keys(),
      ...await navigator.serviceWorker.getRegistrations(),
      ...(await navigator.locks.query()).held.map((lock) => lock.name),
      ...navigation.entries().map((entry) => new URL(entry.url).search),
    ].filter(Boolean);
    function leave() {
      document.cookie = 'cookie=1'; window.name = 'name'; localStorage.local = 1;
      sessionStorage.session = 1;
    }
    (async () => {
      const found = await traces();
      leave(); addEventListener('pagehide', leave); history.pushState(1, '', '?pushed');
      await caches.open('cache');
      await new Promise((opened) => indexedDB.open('database').onsuccess = opened);
      await (await navigator.storage.getDirectory()).getFileHandle('file', { create: true });
      await (await navigator.storageBuckets.open('bucket')).caches.open('cache');
      navigator.locks.request('lock', () => new Promise(() => {}));
      await ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, '/worker.js');
      await fetch('/cached/data');
      app.append(`Traces found: [${found}]`);
    })()"""


@pytest.mark.parametrize("urgent", [True, False], ids=["scrapes", "jobs"])
def test_nothing_passes_between_unrelated_requests(browser, site, monkeypatch, urgent):
    tabs, visit = [], renderer.PageLoad
    monkeypatch.setattr(
        renderer, "PageLoad", lambda tab, *rest: tabs.append(tab) or visit(tab, *rest)
    )
    headers = {"Cache-Control": "max-age=600", "Set-Cookie": "served=1; HttpOnly; Path=/cached"}
    site["*"] = Reply("/* nothing */", content_type=None, headers=headers)
    site["/worker.js"] = Reply("/* nothing */", content_type=JAVASCRIPT)
    site["/"] = shell(LEAVES_TRACES, "<script src=/cached/script></script>")
    # Scrapes go on until a wiped tab has come round again.
    while len(tabs) < 2 or (urgent and len(set(tabs)) == len(tabs)):
        page = browser.page(site.url(), state={"urgent": urgent}, formats=["text"], mode="dynamic")
        assert page.text == "Traces found: []"
    scripts = [hit for hit in site.hits if hit.path == "/cached/script"]
    assert [hit.headers["Cookie"] for hit in scripts] == [None] * len(tabs)
    assert site.paths().count("/cached/data") == len(tabs)
    assert set(site.paths()) <= {*site.pages, "/cached/data", "/cached/script", "/favicon.ico"}


def test_a_callers_script_cannot_go_back_to_the_page_before(make_browser, site, monkeypatch):
    monkeypatch.setattr(pool, "SPARE_TABS", 0)
    browser = make_browser(user_agent="A browser with one tab")
    site["*"] = html(f"<p>{PROSE}</p>")
    browser.text(site.url("/first?token=secret"))
    scripts = ["history.back()", "document.write(`<p>At ${document.baseURI} ${document.referrer}`)"]
    steps = [{"type": "evaluate", "script": script} for script in scripts]
    text = browser.text(site.url("/second"), actions=steps)
    assert ".lacewing-empty" in text and "secret" not in text
