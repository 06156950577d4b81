"""When two URLs name one page. A key only detects repeats: a URL is fetched as it was linked."""

import re
from functools import lru_cache
from hashlib import blake2b
from string import ascii_letters, digits
from typing import NamedTuple

from lacewing.tracking import PATH_SESSION, TRACKING_PAIR

_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_DEFAULT_PORTS = {"http:": ":80", "https:": ":443"}


class UrlParts(NamedTuple):
    """`host` has the port if that is not the default, and no credentials."""

    host: str
    path: str
    query: str
    route: str


# A link is judged by several rules in a row.
@lru_cache(maxsize=16)
def split_url(url: str) -> UrlParts:
    """The parts of an absolute URL in normal form, several times faster than `urlsplit`."""
    address, _, fragment = url.partition("#")
    address, _, query = address.partition("?")
    scheme, _, rest = address.partition("//")
    authority, _, path = rest.partition("/")
    host = authority.rpartition("@")[2].removesuffix(_DEFAULT_PORTS.get(scheme, ""))
    return UrlParts(host, "/" + path, query, _route(fragment))


def fetchable(url: str) -> str:
    """The URL as linked, less a fragment that only points into the page."""
    address, _, fragment = url.partition("#")
    return f"{address}#{route}" if (route := _route(fragment)) else address


def url_key(url: str, *, ignore_query: bool = False, plain_routes: bool = False) -> str:
    """16 hex characters that every spelling of one page's URL shares.

    With `plain_routes`, a fragment such as `#about` names a page too.
    """
    if "%" in url:
        url = _ESCAPE.sub(_plain_escape, url)
    host, path, query, route = split_url(url)
    if plain_routes and (fragment := url.partition("#")[2])[:1].isalnum():
        route = fragment
    if ";" in path or "(" in path:
        path = PATH_SESSION.sub("", path)
    query = plain_query(query) if query and not ignore_query else ""
    plain = f"{host.removeprefix('www.')}{path}?{query}#{route}"
    return blake2b(plain.encode(errors="replace"), digest_size=8).hexdigest()


def _route(fragment: str) -> str:
    """`#/` and `#!` alone are the app's first page, or a link that goes nowhere."""
    route = fragment.partition("#")[0]
    return route if route.startswith(("/", "!")) and route not in ("/", "!", "!/") else ""


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def plain_query(query: str) -> str:
    """In order of names, and without the pairs that only track a visitor."""
    pairs = [pair for pair in query.split("&") if pair and not TRACKING_PAIR.match(pair)]
    # By name alone: the order of one name's values can matter, as in sort=a&sort=b.
    pairs.sort(key=lambda pair: pair.partition("=")[0])
    return "&".join(pairs)
