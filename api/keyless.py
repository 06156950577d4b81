"""With no key, only programs on this machine and the server's own pages may call it.

Listening on loopback is not enough: any web page can make the user's browser call localhost,
under the page's own host name if it rebinds that, and a proxy can pass on anyone's request.
"""

from flask import request

from lacewing.loopback import is_loopback
from lacewing.problems import Code, Problem

_FORWARDING_HEADERS = (
    "Forwarded",
    "Via",
    "X-Forwarded-For",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Real-IP",
    "CF-Connecting-IP",
    "True-Client-IP",
)
_FORWARDING_VARIABLES = {
    "HTTP_" + name.upper().replace("-", "_"): name for name in _FORWARDING_HEADERS
}


def refusal(*, may_be_cross_site: bool) -> Problem | None:
    """Why this request counts as an outsider's, if it does."""
    host = request.host
    if not is_loopback(host if host.endswith("]") else host.rsplit(":", 1)[0]):
        return _forbidden("its Host header does not name this machine")
    if request.remote_addr and not is_loopback(request.remote_addr):
        return _forbidden("it comes from another machine")
    if forwarded := _FORWARDING_VARIABLES.keys() & request.environ.keys():
        return _forbidden(f"a proxy forwarded it ({_FORWARDING_VARIABLES[min(forwarded)]})")
    if _is_cross_site() and not may_be_cross_site:
        return _forbidden("a page of another site made the browser send it")
    return None


def _is_cross_site() -> bool:
    """Another port of localhost is another site too. A plain GET has no Origin to go by."""
    own, headers = f"{request.scheme}://{request.host}", request.headers
    return (
        headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        or headers.get("Origin", own) != own
        or not f"{headers.get('Referer', own)}/".startswith(f"{own}/")
    )


def is_navigation() -> bool:
    return request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"


def _forbidden(reason: str) -> Problem:
    return Problem(
        Code.FORBIDDEN, f"This server has no API key, so it refuses the request: {reason}."
    )
