"""Completing a certificate chain from the addresses in its certificates, as browsers do.

Whoever made a certificate chose those addresses, so what they give is trusted no more than what a
server sends: it counts only as a link to an authority that we trust already.
"""

import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto

from crawler.fetching.transport.tls import trusted_locations
from lacewing.problems import Problem

MAX_DOWNLOADS = 5
_UNREADABLE = (ValueError, UnsupportedAlgorithm, x509.InvalidVersion, x509.DuplicateExtension)


async def complete_chain(leaf: bytes, download: Callable[[str], Awaitable[bytes]]) -> bytes | None:
    """The verified chain above `leaf`, in DER, or None if none can be found."""
    if not (known := _certificates(leaf)):
        return None
    urls = _issuer_urls(known[0])
    for _ in range(MAX_DOWNLOADS):
        if not urls:
            break
        with suppress(Problem):
            found = _certificates(await download(urls.pop(0)))
            known += found
            if found and (chain := _verified(known)):
                return chain
            urls += [url for certificate in found for url in _issuer_urls(certificate)]
    return None


def _certificates(data: bytes) -> list[x509.Certificate]:
    """RFC 5280 allows DER and PKCS #7, and some authorities publish PEM."""
    readers: list[Callable[[bytes], list[x509.Certificate]]] = [
        lambda der: [x509.load_der_x509_certificate(der)],
        pkcs7.load_der_pkcs7_certificates,
        x509.load_pem_x509_certificates,
    ]
    for read in readers:
        with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
            return read(data)
    return []


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    try:
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    except (x509.ExtensionNotFound, x509.UnsupportedGeneralNameType, *_UNREADABLE):
        return []
    places = (
        entry.access_location.value
        for entry in access.value
        if entry.access_method == AuthorityInformationAccessOID.CA_ISSUERS
    )
    # As in browsers. An https address could need a chain to be completed in its turn.
    return [place for place in places if isinstance(place, str) and place.startswith("http://")]


def _verified(known: list[x509.Certificate]) -> bytes | None:
    store = crypto.X509Store()
    try:
        store.load_locations(*trusted_locations())
        leaf, *untrusted = map(crypto.X509.from_cryptography, known)
        chain = crypto.X509StoreContext(store, leaf, untrusted).get_verified_chain()
    except (crypto.X509StoreContextError, crypto.Error):
        return None
    return b"".join(link.to_cryptography().public_bytes(Encoding.DER) for link in chain[1:])
