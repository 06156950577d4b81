"""HTTP/2 and TLS, against nginx, and chains that lack their intermediate."""

import asyncio
import random

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from scrapy import Request

from crawler.fetching.state import Fetch
from lacewing.problems import Code
from tests.harness.certificates import Certificate
from tests.harness.programs import free_ports, nginx
from tests.harness.site import Reply, Site, redirect

LARGE = random.Random(1).randbytes(20 * 2**20)
SERVERS = {
    "h2": "",
    "goes-away": "keepalive_requests 11;",
    "few-streams": "http2_max_concurrent_streams 2;",
    "needs-alpn": 'if ($ssl_alpn_protocol = "") { return 444; }',
    "AES128-GCM-SHA256": None,
    "AES256-SHA": None,
    "ECDHE-RSA-AES128-SHA": None,
}


@pytest.fixture(scope="module")
def upstream():
    site = Site()
    yield site
    site.stop()


@pytest.fixture(scope="module")
def origins(root, upstream, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    leaf = Certificate("Leaf", root, host="127.0.0.1", is_rsa=True).write_with_key(folder / "leaf")
    (folder / "large").write_bytes(LARGE)
    ports = dict(zip(SERVERS, free_ports(len(SERVERS)), strict=True))
    servers = [
        f"""server {{
            listen 127.0.0.1:{ports[name]} ssl {"" if name == "needs-alpn" else "http2"};
            ssl_certificate {leaf}; ssl_certificate_key {leaf}; client_max_body_size 0;
            {f"ssl_protocols TLSv1.2; ssl_ciphers {name};" if own is None else own}
            location / {{ return 200 "$server_protocol $connection $ssl_cipher"; }}
            location /large {{ root {folder}; }}
            location /app {{ proxy_pass {upstream.origin}; proxy_buffering off; }}
        }}"""
        for name, own in SERVERS.items()
    ]
    with nginx(folder, "".join(servers), ports["h2"]):
        yield {name: f"https://127.0.0.1:{port}" for name, port in ports.items()}


@pytest.fixture
def resident(make_resident, trusted):
    return make_resident(host_concurrency=32)


def together(resident, urls):
    fetches = [Fetch(timeout=30) for _ in urls]

    async def all_of_them():
        return await asyncio.gather(*map(resident.scraper.fetch, urls, fetches))

    return resident.run(all_of_them()), fetches


def test_requests_at_once_share_one_http2_connection(resident, origins):
    responses, _ = together(resident, [f"{origins['h2']}/{number}" for number in range(50)])
    assert {response.protocol for response in responses} == {"h2"}
    [answer] = {response.text for response in responses}
    assert answer.startswith("HTTP/2.0")


@pytest.mark.parametrize("server", ["goes-away", "few-streams"])
def test_a_servers_limits_cost_no_attempt(resident, origins, upstream, server):
    upstream["/app"] = Reply("late", delay=0.02)
    responses, fetches = together(resident, [f"{origins[server]}/app?{n}" for n in range(40)])
    assert {(response.text, response.protocol) for response in responses} == {("late", "h2")}
    assert [hop.error for fetch in fetches for hop in fetch.hops if hop.error] == []


def test_bodies_larger_than_the_windows_go_both_ways(resident, origins, upstream):
    assert resident.fetch(f"{origins['h2']}/large").body == LARGE
    upstream["/app"] = lambda hit: Reply(hit.body)
    request = Request(f"{origins['h2']}/app", method="POST", body=LARGE[: 2**20])
    assert resident.run(resident.spider.crawler.engine.download_async(request)).body == request.body


def test_a_stream_that_is_given_up_or_cut_leaves_the_connection(resident, origins, upstream):
    origin = origins["h2"]
    before = resident.fetch(origin).text
    for _ in range(3):
        assert resident.fetch(f"{origin}/large", max_bytes=9, truncate=True).body == LARGE[:9]
    upstream["/app/short"] = lambda hit: Reply(iter([b"half"]), headers={"Content-Length": "100"})
    assert resident.problem(f"{origin}/app/short").code is Code.UNREACHABLE
    assert resident.fetch(origin).text == before


@pytest.mark.parametrize("suite", [name for name, own in SERVERS.items() if own is None])
def test_old_suites_of_tls_1_2(resident, origins, suite):
    assert resident.fetch(origins[suite]).text.endswith(f" {suite}")


def test_a_server_whose_http2_is_broken_is_asked_over_http1(resident, trusted, serve_tls):
    site = serve_tls(Certificate("Leaf", trusted, host="127.0.0.1"), ["h2", "http/1.1"])
    response = resident.fetch(site.url())
    assert (response.text, response.protocol) == ("secure", "HTTP/1.1")


def test_a_server_that_requires_alpn(resident, origins):
    assert resident.fetch(origins["needs-alpn"]).text.startswith("HTTP/1.1")


ENCODINGS = {
    "der": lambda certificate: certificate.der,
    "pem": lambda certificate: certificate.pem,
    "pkcs7": lambda certificate: pkcs7.serialize_certificates([certificate.signed], Encoding.DER),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_missing_intermediates_are_fetched_once(resident, trusted, site, serve_tls, encoding):
    upper = Certificate("Upper", trusted)
    lower = Certificate("Lower", upper, issuer_url=site.url("/upper"))
    site["/upper"], site["/lower"] = (Reply(ENCODINGS[encoding](one)) for one in (upper, lower))
    site["/moved"] = redirect("/lower")
    secure = serve_tls(Certificate("Leaf", lower, host="127.0.0.1", issuer_url=site.url("/moved")))
    secure["/"] = lambda hit: Reply(iter([b"secure"]))
    assert [resident.fetch(secure.url()).text for _ in range(2)] == ["secure"] * 2
    assert site.paths() == ["/moved", "/lower", "/upper"]


@pytest.mark.parametrize("fault", ["own root", "no authority", "other host", "junk"])
def test_what_is_fetched_earns_no_trust(resident, trusted, site, serve_tls, fault):
    issuer = Certificate(
        "Issuer",
        None if fault == "own root" else trusted,
        host="127.0.0.1" if fault == "no authority" else None,
    )
    site["/issuer"] = Reply(b"junk" if fault == "junk" else issuer.der)
    host = "127.0.0.3" if fault == "other host" else "127.0.0.1"
    secure = serve_tls(Certificate("Leaf", issuer, host=host, issuer_url=site.url("/issuer")))
    assert resident.problem(secure.url()).code is Code.TLS
    assert (site.paths(), secure.hits) == (["/issuer"], [])


@pytest.mark.parametrize("is_redirected", [False, True])
def test_an_issuer_is_fetched_through_the_guard(
    resident, trusted, site, refused_site, serve_tls, is_redirected
):
    issuer = Certificate("Issuer", trusted)
    refused_site["/"], site["/"] = Reply(issuer.der), redirect(refused_site.url())
    url = (site if is_redirected else refused_site).url()
    secure = serve_tls(Certificate("Leaf", issuer, host="127.0.0.1", issuer_url=url))
    assert (resident.problem(secure.url()).code, refused_site.hits) == (Code.TLS, [])
