"""Whom we trust, and with which TLS settings."""

import os
import ssl
from collections import OrderedDict
from functools import cached_property, lru_cache

from lacewing.problems import Code, Problem

# For TLS 1.2. Browsers take RSA key exchange and CBC with SHA-1, which Python leaves out.
_CIPHERS = (
    "ECDHE+AESGCM:ECDHE+CHACHA20:DHE+AESGCM:ECDHE+AES:DHE+AES:RSA+AESGCM:RSA+AES"
    ":!aNULL:!eNULL:!aDSS:!AESCCM:!PSK:@SECLEVEL=2"
)
_MAX_CHAINS = 200
# OpenSSL's codes for a chain that stops before it reaches an authority.
_NO_ISSUER = (2, 20, 21)


def lacks_issuer(error: ssl.SSLCertVerificationError) -> bool:
    return getattr(error, "verify_code", None) in _NO_ISSUER


def trusted_locations() -> tuple[str | None, str | None]:
    """The bundle and the folder of trusted certificates."""
    paths = ssl.get_default_verify_paths()
    if paths.cafile or (paths.capath and os.listdir(paths.capath)):  # noqa: PTH208
        return paths.cafile, paths.capath
    # Python from python.org has no trusted certificates on macOS.
    import certifi

    return certifi.where(), None


def _context(*, http2: bool) -> ssl.SSLContext:
    # Since Python 3.13, the default context refuses an authority without a key usage extension.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.set_ciphers(_CIPHERS)
    # Browsers still talk to servers that predate secure renegotiation (RFC 5746).
    context.options |= getattr(ssl, "OP_LEGACY_SERVER_CONNECT", 0x4)
    context.set_alpn_protocols(["h2", "http/1.1"] if http2 else ["http/1.1"])
    return context


# Reading a bundle takes as long as a hundred requests.
@lru_cache(4)
def _trusting(bundle: str | None, folder: str | None, *, http2: bool) -> ssl.SSLContext:
    context = _context(http2=http2)
    try:
        context.load_verify_locations(bundle, folder)
    except OSError:
        raise Problem(
            Code.TLS,
            "The file of trusted certificates cannot be read.",
            hint="The operator points SSL_CERT_FILE at a file of certificates in PEM.",
        ) from None
    return context


class Trust:
    def __init__(self) -> None:
        # For each host that omits a part of its chain, the whole chain above its own certificate.
        self._chains: OrderedDict[str, bytes] = OrderedDict()

    @cached_property
    def http1(self) -> ssl.SSLContext:
        return _trusting(*trusted_locations(), http2=False)

    @cached_property
    def _http2(self) -> ssl.SSLContext:
        return _trusting(*trusted_locations(), http2=True)

    @cached_property
    def unverified(self) -> ssl.SSLContext:
        """Only for looking at a server's certificate. Nothing is sent over it."""
        context = _context(http2=True)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context

    def context_for(self, host: str, *, http2: bool) -> ssl.SSLContext:
        if host not in self._chains:
            return self._http2 if http2 else self.http1
        context = _context(http2=http2)
        # The chain is checked again up to its root, whose dates may have run out since.
        context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
        context.load_verify_locations(cadata=self._chains[host])
        return context

    def remember_chain(self, host: str, chain: bytes) -> None:
        """`chain` is certificates in DER that were verified up to a trusted authority."""
        self._chains[host] = chain
        if len(self._chains) > _MAX_CHAINS:
            self._chains.popitem(last=False)

    def forget_chain(self, host: str) -> bool:
        return self._chains.pop(host, None) is not None
