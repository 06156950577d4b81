"""Which addresses may be connected to: public ones, and those that the operator allows."""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from lacewing.problems import Code, Problem

# IPv6 prefixes whose last 32 bits are an IPv4 address: mapped, translated and NAT64.
_WRAPPERS = [ip_network(prefix) for prefix in ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")]
_GLOBAL_UNICAST = ip_network("2000::/3")
# Not public, though some releases of `ipaddress` say so. The last is Azure's host agent.
_SPECIAL = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "224.0.0.0/4", "3fff::/20", "168.63.129.16")
]
_DEFAULT_PORTS = (80, 443)
# Reserved for private networks, or in common use there and not in the public DNS.
_PRIVATE_ENDINGS = "arpa corp home internal intranet lan local localdomain localhost private svc"


class AddressGuard:
    def __init__(self, allowed_networks: Iterable[str] = (), *, hint: str | None = None) -> None:
        """`hint` says how to allow an address, where that is not LACEWING_ALLOW_NETWORKS."""
        self._networks = [ip_network(network, strict=False) for network in allowed_networks]
        self._hosts: set[tuple[str | None, int]] = set()
        self._hint = hint

    def allow_host(self, url: str) -> None:
        """Allow this URL's host and port, whatever its address."""
        parts = urlsplit(url)
        ports = [parts.port] if parts.port else _DEFAULT_PORTS
        self._hosts.update((parts.hostname, port) for port in ports)

    def allows(self, address: str) -> bool:
        reached = _unwrapped(ip_address(address))
        return any(reached in network for network in self._networks) or _is_public(reached)

    def select(self, host: str, port: int, addresses: Sequence[str]) -> Sequence[str]:
        """Those of a host's addresses that may be used. With none, it raises the refusal."""
        if (host, port) in self._hosts:
            return addresses
        if allowed := [address for address in addresses if self.allows(address)]:
            return allowed
        # The address behind a name is not told: that would map the private network.
        raise self._refusal(f"{host} {'is' if host in addresses else 'leads to'}")

    def check_unresolved(self, host: str, port: int) -> None:
        """For a name that only a proxy can look up: refuse it if it cannot be a public one."""
        parent, _, ending = host.rstrip(".").rpartition(".")
        if (not parent or ending in _PRIVATE_ENDINGS.split()) and (host, port) not in self._hosts:
            raise self._refusal(f"{host} is a name for")

    def _refusal(self, subject: str) -> Problem:
        detail = f"{subject} a private or reserved address."
        return Problem(Code.ADDRESS_REFUSED, detail, hint=self._hint)


def unguarded() -> AddressGuard:
    """For an address that the operator chose."""
    return AddressGuard(["0.0.0.0/0", "::/0"])


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if any(address in prefix for prefix in _WRAPPERS):
        return IPv4Address(address.packed[-4:])
    return address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not any(address in network for network in _SPECIAL)
