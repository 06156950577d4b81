from ipaddress import IPv4Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.fetching.guard import AddressGuard
from crawler.fetching.transport import names
from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings
from tests.harness.site import Reply, redirect

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.254 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.8
    192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
    :: ::1 ::10.0.0.1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 ff0e::1 2001:db8::1
    2001::1 64:ff9b:1::1 100::1
""".split()  # noqa: SIM905


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_refuses_what_is_not_public(address):
    assert not AddressGuard().allows(address)


@pytest.mark.parametrize("address", ["8.8.8.8", "100.128.0.1", "172.32.0.1", "2606:4700::1"])
def test_allows_what_is_public(address):
    assert AddressGuard().allows(address)


@given(st.ip_addresses(v=4) | st.ip_addresses(network="10.0.0.0/15"))
def test_an_ipv4_address_inside_ipv6_is_judged_as_itself(address: IPv4Address):
    guard = AddressGuard(["10.1.0.0/16"])
    high, low = address.packed[:2].hex(), address.packed[2:].hex()
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", f"2002:{high}:{low}::1"):
        assert guard.allows(wrapped) == guard.allows(str(address))


def test_only_the_allowed_addresses_of_a_name_are_used():
    assert AddressGuard().select("mixed.test", 80, ["10.0.0.1", "8.8.8.8"]) == ["8.8.8.8"]


@pytest.mark.parametrize("host", ["127.0.0.2", "2130706434", "0x7f.2", "[::ffff:127.0.0.2]"])
def test_a_refused_address_receives_nothing_however_it_is_written(resident, refused_site, host):
    assert resident.problem(f"http://{host}:{refused_site.port}/").code is Code.ADDRESS_REFUSED
    assert refused_site.hits == []


def test_a_name_is_judged_by_its_address_and_a_refusal_is_not_retried(
    make_resident, site, monkeypatch
):
    asked = []
    select = AddressGuard.select
    monkeypatch.setattr(AddressGuard, "select", lambda *args: select(*args, *asked.append(1) or ()))
    problem = make_resident(allow_networks=[]).problem(f"http://localhost:{site.port}/")
    assert (problem.code, len(asked), site.hits) == (Code.ADDRESS_REFUSED, 1, [])
    assert "127.0.0.1" not in problem.detail


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_every_hop_is_guarded(resident, site, refused_site, path):
    site[path] = redirect(refused_site.url())
    assert resident.problem(site.url()).code is Code.ADDRESS_REFUSED
    assert refused_site.hits == []


def test_ipv6(make_resident, make_site):
    try:
        site = make_site("::1")
    except OSError:
        pytest.skip("needs IPv6 on loopback")
    site["/"] = "six"
    assert make_resident().problem(site.url()).code is Code.ADDRESS_REFUSED
    assert make_resident(allow_networks=["::1/128"]).fetch(site.url()).text == "six"


def test_a_typed_host_is_allowed_but_not_where_it_redirects(make_resident, make_site):
    typed, other = make_site(), make_site()
    typed["/"], typed["/away"] = "home", redirect(other.url())
    resident = make_resident(allow_networks=[])
    resident.spider.allow_typed_host(typed.url())
    assert resident.fetch(typed.url()).text == "home"
    assert resident.problem(typed.url("/away")).code is Code.ADDRESS_REFUSED
    assert other.hits == []


def test_the_guard_holds_behind_a_private_proxy(make_resident, site, refused_site):
    proxy = refused_site
    proxy["*"] = lambda hit: redirect(proxy.url()) if hit.path.endswith("/away") else "proxied"
    resident = make_resident(proxy_url=proxy.origin.replace("//", "//me:pw@"))
    assert resident.fetch(site.url()).text == "proxied"
    assert resident.problem(site.url("/away")).code is Code.ADDRESS_REFUSED
    assert proxy.paths() == [site.url("/robots.txt"), site.url(), site.url("/away")]
    assert proxy.hits[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="
    assert site.hits == []


def test_behind_a_proxy_all_of_a_names_addresses_must_pass(make_resident, site, monkeypatch):
    async def look_up(host):
        return ["127.0.0.1", "127.0.0.2"]

    monkeypatch.setattr(names, "look_up", look_up)
    problem = make_resident(proxy_url=site.origin).problem("http://mixed.test/")
    assert (problem.code, site.hits) == (Code.ADDRESS_REFUSED, [])


def test_a_proxy_that_fails_is_named_without_its_password(make_resident, make_site, site):
    proxy = make_site()
    proxy["*"] = Reply(status=407)
    resident = make_resident(proxy_url=proxy.origin.replace("//", "//me:hunter2@"))
    assert "proxy answered 407" in resident.problem(site.url()).detail
    proxy.stop()
    problem = resident.problem(f"http://127.0.0.1:{proxy.port}/")
    assert "proxy could not be reached" in problem.detail
    assert "hunter2" not in str(problem.to_dict())


def test_proxies_in_the_environment_are_ignored(make_resident, make_site, site, monkeypatch):
    proxy = make_site()
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "")
    site["/"] = "direct"
    assert make_resident().fetch(site.url()).text == "direct"
    assert proxy.hits == []


def test_the_proxy_setting_is_checked(monkeypatch):
    monkeypatch.setenv("LACEWING_PROXY_URL", "proxy.test:3128")
    assert FetchSettings.from_environment().proxy_url == "http://proxy.test:3128/"
    monkeypatch.setenv("LACEWING_PROXY_URL", "ftp://me:hunter2@proxy.test")
    with pytest.raises(Problem, match=r"LACEWING_PROXY_URL: must be an http") as caught:
        FetchSettings.from_environment()
    assert "hunter2" not in str(caught.value)
