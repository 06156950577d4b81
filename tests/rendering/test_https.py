"""The browser trusts the authorities that a plain fetch does, and says when it cannot."""

import shutil
import ssl

import pytest
import trustme

from crawler.browser import authorities
from lacewing.problems import Code
from tests.fetching.test_failures import tls_site
from tests.harness.certificates import Certificate
from tests.harness.site import Reply
from tests.rendering.helpers import PROSE, html, plain

INTRODUCTION = "These are the notes that we took on our last evening on the island."


@pytest.fixture
def authority(monkeypatch, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


@pytest.fixture
def secure_site(make_site, authority):
    site = tls_site(make_site, authority, "127.0.0.1")
    site["/"] = html(f"<p>{INTRODUCTION}</p><div id=app></div><script src=/app.js></script>")
    site["/app.js"] = plain(f"app.innerHTML = '<p>{PROSE}</p>'")
    return site


@pytest.fixture
def own_browser(make_browser, chromium):
    """Another user agent gets another Chromium, which starts under the test's environment."""
    return make_browser(user_agent="Lacewing/https")


@pytest.mark.skipif(not shutil.which("certutil"), reason="needs certutil")
def test_a_private_authority_is_trusted_for_the_names_that_it_signed(
    own_browser, secure_site, authority, make_site
):
    assert own_browser.text(secure_site.url()) == f"{INTRODUCTION}\n\n{PROSE}"

    misnamed = tls_site(make_site, authority, "b.test")
    unknown = tls_site(make_site, trustme.CA(), "127.0.0.1")
    for other in (misnamed, unknown):
        secure_site["/mixed"] = html(f"<p>{PROSE}</p><script src={other.url()}></script>")
        (warning,) = own_browser.page(secure_site.url("/mixed"), mode="dynamic").warnings
        assert f"bad certificate (127.0.0.1:{other.port})" in warning
        secure_site["/away"] = html("", f"location = '{other.url()}'")
        assert own_browser.refusal(secure_site.url("/away"), mode="dynamic").code is Code.TLS
        assert other.hits == []


@pytest.mark.skipif(not shutil.which("certutil"), reason="needs certutil")
def test_a_missing_intermediate_is_fetched(
    make_browser, chromium, make_site, site, monkeypatch, tmp_path
):
    issuer = Certificate("Issuer", root := Certificate("Root"))
    leaf = Certificate("Leaf", issuer, host="127.0.0.1", issuer_url=site.url("/issuer"))
    (tmp_path / "root.pem").write_bytes(root.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(leaf.write_with_key(tmp_path / "leaf.pem"))
    secure = make_site(ssl_context=context)
    site["/issuer"] = Reply(issuer.der, content_type="application/pkix-cert")
    secure["/"] = html("<div id=app></div><script src=/app.js></script>")
    secure["/app.js"] = plain(f"app.innerHTML = '<p>{PROSE}</p>'")
    assert make_browser(user_agent="Lacewing/chain").text(secure.url()) == PROSE


def test_a_page_whose_host_the_browser_distrusts_is_no_success(
    own_browser, secure_site, monkeypatch
):
    monkeypatch.setattr(authorities, "_private_authorities", set)
    problem = own_browser.refusal(secure_site.url(), mode="dynamic")
    assert (problem.code, "certutil" in problem.hint) == (Code.TLS, True)
    assert (
        "ERR_CERT_AUTHORITY_INVALID"
        in own_browser.page(secure_site.url(), mode="union").render_error
    )
