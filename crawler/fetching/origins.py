"""Keeping headers and credentials to the origin that they are meant for."""

from base64 import b64encode
from urllib.parse import unquote_to_bytes

from lacewing.urls import origin_of


def stays_on(origin: str, url: str) -> bool:
    """Whether what is meant for `origin` may go to `url`. An upgrade to https keeps the right."""
    reached = origin_of(url)
    if reached == origin:
        return True
    has_default_port = not origin.rpartition(":")[2].isdigit()
    return has_default_port and reached == origin.replace("http:", "https:", 1)


def split_credentials(url: str) -> tuple[str, dict[str, str]]:
    """A URL in normal form without its user name and password, and the header that sends them."""
    scheme, _, authority, rest = url.split("/", 3)
    userinfo, _, host = authority.rpartition("@")
    if not userinfo:
        return url, {}
    token = b64encode(unquote_to_bytes(userinfo if ":" in userinfo else f"{userinfo}:"))
    return f"{scheme}//{host}/{rest}", {"Authorization": f"Basic {token.decode()}"}
