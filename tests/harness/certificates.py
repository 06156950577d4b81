"""Certificates as `openssl req -x509` makes them, with no key usage and no key identifiers."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import AuthorityInformationAccessOID


class Certificate:
    def __init__(self, name, issuer=None, *, issuer_url=None, host=None, is_rsa=False):
        """It is an authority unless it has a `host`, and a root unless it has an `issuer`."""
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        self.key = (
            rsa.generate_private_key(65537, 2048)
            if is_rsa
            else ec.generate_private_key(ec.SECP256R1())
        )
        issuer, now, day = issuer or self, datetime.now(UTC), timedelta(days=1)
        extensions = [x509.BasicConstraints(ca=not host, path_length=None)]
        if host:
            extensions.append(x509.SubjectAlternativeName([x509.IPAddress(ip_address(host))]))
        if issuer_url:
            place = x509.UniformResourceIdentifier(issuer_url)
            access = x509.AccessDescription(AuthorityInformationAccessOID.CA_ISSUERS, place)
            extensions.append(x509.AuthorityInformationAccess([access]))
        builder = x509.CertificateBuilder(
            issuer.name,
            self.name,
            self.key.public_key(),
            x509.random_serial_number(),
            now - day,
            now + day,
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        self.signed = builder.sign(issuer.key, hashes.SHA256())
        self.der = self.signed.public_bytes(serialization.Encoding.DER)
        self.pem = self.signed.public_bytes(serialization.Encoding.PEM)

    def write_with_key(self, path):
        key = self.key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        path.write_bytes(self.pem + key)
        return path
