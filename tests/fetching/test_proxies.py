"""Real proxies of each kind: tinyproxy for HTTP, with TLS in front for HTTPS, and microsocks."""

import asyncio
import socket
import ssl
from contextlib import ExitStack

import pytest

from crawler.browser.proxy import GuardedProxy, ProxyPolicy, _copy
from crawler.fetching.transport import names
from lacewing.problems import Code
from lacewing.settings import FetchSettings
from tests.harness.certificates import Certificate
from tests.harness.programs import free_ports, microsocks, tinyproxy
from tests.harness.site import Reply, redirect


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def dns(monkeypatch):
    """What our own resolver knows, and no proxy's does."""
    known = {}

    async def look_up(host):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return known[host]

    monkeypatch.setattr(names, "look_up", look_up)
    return known


@pytest.fixture(params=["http", "https", "socks5"])
def proxy_url(request, start, tmp_path, trusted, loop):
    if request.param == "socks5":
        port = start(microsocks("-u", "me", "-P", "pass-word"))
    else:
        port = plain_port = start(tinyproxy(tmp_path, "BasicAuth me pass-word"))[0]
    if request.param == "https":

        async def relay(reader, writer):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", plain_port)
            await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        leaf = Certificate("Proxy", trusted, host="127.0.0.1")
        context.load_cert_chain(leaf.write_with_key(tmp_path / "proxy.pem"))
        starting = asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
        front = asyncio.run_coroutine_threadsafe(starting, loop).result()
        request.addfinalizer(lambda: loop.call_soon_threadsafe(front.close))
        port = front.sockets[0].getsockname()[1]
    return f"{request.param}://me:pass%2Dword@127.0.0.1:{port}"


def test_pages_and_certificates_come_through_and_the_guard_holds(
    make_resident, proxy_url, site, refused_site, trusted, serve_tls
):
    issuer = Certificate("Issuer", trusted)
    site["/"], site["/issuer"] = "plain", Reply(issuer.der)
    site["/away"] = redirect(refused_site.url())
    secure = serve_tls(Certificate("A", issuer, host="127.0.0.1", issuer_url=site.url("/issuer")))
    resident = make_resident(proxy_url=proxy_url)
    assert [resident.fetch(one.url()).text for one in (site, secure)] == ["plain", "secure"]
    assert resident.problem(site.url("/away")).code is Code.ADDRESS_REFUSED
    assert refused_site.hits == []
    assert not any("Proxy-Authorization" in hit.headers for hit in site.hits + secure.hits)
    assert resident.problem(serve_tls(Certificate("B", host="127.0.0.1")).url()).code is Code.TLS


def test_the_proxy_gets_the_address_that_was_checked(make_resident, proxy_url, site, dns):
    # The proxy's own lookup would give another address.
    other = type(site)("127.0.0.3", port=site.port)
    dns["localhost"], other["/"] = ["127.0.0.3"], lambda hit: hit.headers["Host"]
    resident = make_resident(proxy_url=proxy_url, allow_networks=["127.0.0.3/32"])
    assert resident.fetch(f"http://localhost:{site.port}/").text == f"localhost:{site.port}"
    assert site.hits == []
    other.stop()


def test_wrong_credentials_are_named_but_not_shown(make_resident, proxy_url, site):
    resident = make_resident(proxy_url=proxy_url.replace("pass", "hunter2"))
    problem = resident.problem(f"https://127.0.0.1:{site.port}/")
    assert "other credentials" in problem.detail
    assert ("hunter2" in str(problem.to_dict()), site.hits) == (False, [])


def test_the_browser_goes_the_same_way(make_resident, proxy_url, site, refused_site):
    resident = make_resident(proxy_url=proxy_url)
    site["/"] = "for the browser"

    async def as_chromium(host, port):
        proxy = GuardedProxy()
        proxy.policy = ProxyPolicy(resident.scraper.resources.client.router)
        own_port = int((await proxy.start())["server"].rpartition(":")[2])
        reader, writer = await asyncio.open_connection("127.0.0.1", own_port)
        writer.write(b"\x05\x01\x00\x05\x01\x00\x03\x09" + host.encode() + port.to_bytes(2))
        writer.write(b"GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n")
        received = await reader.read()
        writer.close()
        proxy.close()
        return received, proxy.policy.refused

    assert resident.run(as_chromium("127.0.0.1", site.port))[0].endswith(b"for the browser")
    assert resident.run(as_chromium("127.0.0.2", refused_site.port))[1] == {"127.0.0.2"}
    assert refused_site.hits == []


def test_a_proxy_that_tunnels_only_tls_gets_the_name(make_resident, start, tmp_path, site):
    port, asked = start(tinyproxy(tmp_path, "ConnectPort 443"))
    site["/"], url = "forwarded", f"http://localhost:{site.port}/"
    resident = make_resident(
        proxy_url=f"http://127.0.0.1:{port}", allow_networks=["127.0.0.1/32", "::1/128"]
    )
    assert resident.fetch(url).text == "forwarded"
    assert asked()[-1] == f"GET {url}"


def test_an_address_that_is_down_is_not_asked_for_by_name(
    make_resident, start, tmp_path, site, dns
):
    port, asked = start(tinyproxy(tmp_path))
    dns["localhost"] = ["127.0.0.3"]
    resident = make_resident(proxy_url=f"http://127.0.0.1:{port}", allow_networks=["127.0.0.3/32"])
    assert resident.problem(f"http://localhost:{site.port}/").code is Code.UNREACHABLE
    assert set(asked()) == {f"CONNECT 127.0.0.3:{site.port}"}


def test_names_can_be_left_to_a_company_proxy(make_resident, start, tmp_path, site, dns):
    port, asked = start(tinyproxy(tmp_path, f"Upstream http 127.0.0.1:{site.port}"))
    site["*"], proxy_url = "outside", f"http://127.0.0.1:{port}"
    assert "LACEWING_PROXY_DNS" in make_resident(proxy_url=proxy_url).problem("http://a.test/").hint
    resident = make_resident(proxy_url=proxy_url, proxy_dns=True)
    assert resident.fetch("http://a.test/").text == "outside"
    dns["inside.test"] = ["127.0.0.2"]
    for host in ("inside.test", "127.0.0.2", "wiki", "a.localhost", "db.internal."):
        assert resident.problem(f"http://{host}/").code is Code.ADDRESS_REFUSED
    assert asked() == ["GET http://a.test/robots.txt", "GET http://a.test/"]


def test_socks5h_leaves_names_to_the_proxy(make_resident, start, site, dns):
    site["/"], url = "by name", f"http://localhost:{site.port}/"
    resident = make_resident(proxy_url=f"socks5h://127.0.0.1:{start(microsocks())}")
    resident.spider.allow_typed_host(url)
    assert resident.fetch(url).text == "by name"


def test_proxies_take_turns_and_a_dead_one_is_set_aside(
    make_resident, start, tmp_path, site, caplog
):
    (first, asked_first), (second, asked_second) = (start(tinyproxy(tmp_path)) for _ in range(2))
    [dead] = free_ports(1)
    urls = [f"http://me:hunter2@127.0.0.1:{port}" for port in (dead, first, second)]
    resident, site["/"] = make_resident(proxy_url=",".join(urls)), "well"
    for _ in range(9):
        assert resident.fetch(site.url(), hops=(hops := [])).text == "well"
        assert len(hops) == 1
    assert {len(asked_first()), len(asked_second())} <= {4, 5, 6}
    assert caplog.text.count(f"127.0.0.1:{dead} is set aside") == 1
    assert "hunter2" not in caplog.text


def test_with_every_proxy_dead_nothing_goes_directly(make_resident, site):
    urls = [f"socks5://127.0.0.1:{port}" for port in free_ports(2)]
    problem = make_resident(proxy_url=",".join(urls)).problem(site.url())
    assert ("proxy could not be reached" in problem.detail, site.hits) == (True, [])


def test_a_list_of_proxies_is_read(monkeypatch):
    monkeypatch.setenv("LACEWING_PROXY_URL", "me:a,b@One:3128, SOCKS5://two:80 socks5h://[::1],")
    urls = ["http://me:a,b@one:3128/", "socks5://two:80", "socks5h://[::1]"]
    assert FetchSettings.from_environment().proxy_urls == urls
