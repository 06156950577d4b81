"""Where a request comes from. Only a configured proxy is believed about that."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.middleware.proxy_fix import ProxyFix


class BehindProxies:
    """Takes the client's address, the scheme and the host from a trusted proxy's headers."""

    def __init__(self, app: WSGIApplication, networks: list[str]) -> None:
        self._app = app
        self._as_forwarded = ProxyFix(app, x_for=0, x_proto=1, x_host=1)
        self._networks = [ip_network(network) for network in networks]

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not self._is_proxy(environ.get("REMOTE_ADDR", "")):
            return self._app(environ, start_response)
        # Each proxy appends its peer. Entries before the last untrusted one could be forged.
        for hop in reversed(environ.get("HTTP_X_FORWARDED_FOR", "").split(",")):
            if address := _address(hop):
                environ["REMOTE_ADDR"] = str(address)
            if not self._is_proxy(hop):
                break
        return self._as_forwarded(environ, start_response)

    def _is_proxy(self, text: str) -> bool:
        address = _address(text)
        return address is not None and any(address in network for network in self._networks)


def client_address() -> str:
    """What limits by address count under. An IPv6 client has a whole /64 to pick from."""
    text = request.remote_addr or ""
    address = _address(text) if ":" in text else None
    if isinstance(address, IPv6Address):
        return str(IPv6Network((address, 64), strict=False))
    return str(address or text)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    """Some proxies add the port."""
    text = text.strip()
    if text.startswith("[") or text.count(":") == 1:
        text = text.removeprefix("[").partition("]" if "]" in text else ":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
