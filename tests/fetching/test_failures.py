"""Bad targets: each gives the right problem, after the right number of attempts."""

import asyncio
import socket
import ssl
import threading
import time
from email.utils import formatdate

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import Response

from crawler.fetching.responses import retry_after
from crawler.fetching.state import Fetch
from lacewing.problems import Code
from tests.harness.site import Reply


@pytest.mark.parametrize(
    ("status", "attempts"), [(500, 3), (503, 3), (408, 3), (429, 3), (403, 1), (404, 1), (999, 1)]
)
def test_attempts_by_status(resident, site, status, attempts):
    site["/"] = Reply(status=status)
    assert resident.fetch(site.url()).status == status
    assert len(site.paths()) == attempts


def test_a_passing_failure_is_not_seen(resident, site):
    site["/"] = lambda hit: "well" if len(site.paths()) == 3 else Reply(status=502)
    assert resident.fetch(site.url()).text == "well"


def test_a_dropped_connection_is_tried_three_times(resident, site):
    site["/"] = lambda hit: 1 / 0
    problem = resident.problem(site.url())
    assert (problem.code, len(site.paths())) == (Code.UNREACHABLE, 3)
    assert "closed without an answer" in problem.detail


def test_a_closed_port_is_unreachable_and_not_disallowed(resident, site):
    site.stop()
    problem = resident.problem(site.url())
    assert (problem.code, problem.retryable) == (Code.UNREACHABLE, True)
    assert "connection refused" in problem.detail


def test_an_unknown_name(resident, monkeypatch):
    def unknown(*args, **kwargs):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    problem = resident.problem("http://nowhere.test/")
    assert problem.code is Code.UNREACHABLE
    assert "not found in DNS" in problem.detail


def test_an_answer_that_is_not_http(resident, site):
    site["/"] = Reply(status=7)
    assert "not valid HTTP" in resident.problem(site.url()).detail


def test_long_headers_are_read(resident, site):
    site["/"] = Reply("fine", headers={"Content-Security-Policy": "a" * 40_000})
    assert resident.fetch(site.url()).text == "fine"


@pytest.fixture
def trickle(site):
    """Serves /slow a byte at a time, and tells when that began and when the client hung up."""
    began, ended = threading.Event(), threading.Event()

    def body():
        try:
            while True:
                yield b"x"
                began.set()
                time.sleep(0.02)
        finally:
            ended.set()

    site["/slow"] = lambda hit: Reply(body())
    return began, ended


def test_the_deadline_ends_a_trickle_and_frees_the_host(make_resident, site, trickle):
    resident = make_resident(host_concurrency=1)
    resident.fetch(site.url())
    problem = resident.problem(site.url("/slow"), timeout=1)
    assert problem.code is Code.TIMEOUT
    assert "in 1 s" in problem.detail
    assert trickle[1].wait(30)
    assert resident.fetch(site.url()).status == 404


def test_cancelling_hangs_up_and_frees_the_host(make_resident, site, trickle):
    began, ended = trickle
    resident = make_resident(host_concurrency=1)
    running = resident.start(resident.scraper.fetch(site.url("/slow"), Fetch(timeout=100)))
    assert began.wait(30)
    running.cancel()
    assert ended.wait(30)
    assert resident.fetch(site.url()).status == 404


@pytest.fixture
def authority():
    return trustme.CA()


def tls_site(make_site, authority, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    site = make_site(ssl_context=context)
    site["/"] = "secure"
    return site


def test_an_unknown_authority_is_refused(resident, make_site, authority):
    site = tls_site(make_site, authority, "127.0.0.1")
    problem = resident.problem(site.url())
    assert (problem.code, site.hits) == (Code.TLS, [])
    assert "issuer" in problem.detail


def test_a_private_authority_can_be_trusted_but_not_for_another_name(
    make_resident, make_site, authority, monkeypatch, tmp_path
):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    resident = make_resident()
    assert resident.fetch(tls_site(make_site, authority, "127.0.0.1").url()).text == "secure"
    assert "mismatch" in resident.problem(tls_site(make_site, authority, "b.test").url()).detail


def test_https_is_tunnelled_through_a_proxy_and_still_verified(
    make_resident, make_site, authority, monkeypatch, tmp_path, resident
):
    asked = []

    async def pipe(reader, writer):
        while data := await reader.read(2**16):
            writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
        far_reader, far_writer = await asyncio.open_connection(*asked[-1].split(":"))
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        pipes = pipe(reader, far_writer), pipe(far_reader, writer)
        await asyncio.gather(*pipes, return_exceptions=True)

    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    proxy = resident.run(asyncio.start_server(tunnel, "127.0.0.1"))
    proxied = make_resident(proxy_url=f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
    good, bad = (tls_site(make_site, authority, name) for name in ("127.0.0.1", "b.test"))
    assert proxied.fetch(good.url()).text == "secure"
    assert proxied.problem(bad.url()).code is Code.TLS
    assert proxied.problem(f"https://127.0.0.2:{good.port}/").code is Code.ADDRESS_REFUSED
    assert set(asked) == {f"127.0.0.1:{good.port}", f"127.0.0.1:{bad.port}"}
    resident.loop.call_soon_threadsafe(proxy.close)


def test_https_to_a_plain_port_suggests_http(resident, site):
    problem = resident.problem(f"127.0.0.1:{site.port}", timeout=10)
    assert problem.code is Code.TLS
    assert "http://" in problem.hint


def seconds_asked(value):
    return retry_after(Response("http://a.test/", headers={"Retry-After": value}))


def test_retry_after_as_seconds_or_a_date():
    assert seconds_asked(" 120 ") == 120
    assert seconds_asked(formatdate(0, usegmt=True)) == 0
    assert seconds_asked(formatdate(time.time() + 10**6, usegmt=True)) > 10**5
    assert seconds_asked("-5") is seconds_asked("soon") is None


@given(st.binary() | st.from_regex(r"\A\d{1,400}\Z|\AMon, \d+ Jan \d+ \d+:\d+:\d+ GMT\Z"))
def test_any_retry_after_is_survived(value):
    assert 0 <= (seconds_asked(value) or 0) < float("inf")
