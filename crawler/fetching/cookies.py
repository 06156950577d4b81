"""Cookies, kept in the jar of the request's own fetch and in no other."""

from email.message import Message
from http.cookiejar import CookieJar
from types import SimpleNamespace
from typing import Any, cast
from urllib.request import Request as JarRequest

from scrapy import Request
from scrapy.http import Response

from crawler.fetching.trip import trip_of

# Servers refuse a header of 8 KB, so a site that names a new cookie on each page would end a
# crawl. Past this size, a job still updates its cookies but takes no new ones.
FULL_HEADER_BYTES = 7000


class CookiesMiddleware:
    def process_request(self, request: Request) -> None:
        if request.cookies:
            _store(request, _as_set_cookies(request.cookies))
            request.cookies = {}
        if kept := _cookie_header(trip_of(request).fetch.cookies, request.url):
            request.headers[b"Cookie"] = merged_cookies(request.headers.get(b"Cookie") or b"", kept)

    def process_response(self, request: Request, response: Response) -> Response:
        if lines := response.headers.getlist(b"Set-Cookie"):
            sent = request.headers.get(b"Cookie") or b""
            if len(sent) > FULL_HEADER_BYTES and not trip_of(request).fetch.urgent:
                names = set(map(_name, sent.split(b";")))
                lines = [line for line in lines if _name(line) in names]
            _store(request, [line.decode(errors="replace") for line in lines])
        return response


def part_for(jar: CookieJar, url: str) -> CookieJar:
    """What a jar has for a URL's host. Asked directly, it would go through all of a batch's."""
    by_domain = vars(jar)["_cookies"]
    host = JarRequest(url).origin_req_host
    labels = host.split(".")
    # The jar files a name with no dot under `.local`, and a Domain attribute under a leading dot.
    domains = [host, f"{host}.local", f".{host}.local"]
    domains += ["." + ".".join(labels[start:]) for start in range(len(labels))]
    relevant = CookieJar()
    vars(relevant)["_cookies"] = {name: by_domain[name] for name in domains if name in by_domain}
    return relevant


def _cookie_header(jar: CookieJar, url: str) -> str | None:
    if not vars(jar)["_cookies"]:
        return None
    asking = JarRequest(url)
    part_for(jar, url).add_cookie_header(asking)
    return asking.get_header("Cookie")


def _store(request: Request, set_cookies: list[str]) -> None:
    headers = Message()
    for line in set_cookies:
        headers["Set-Cookie"] = line
    answer = cast(Any, SimpleNamespace(info=lambda: headers))
    trip_of(request).fetch.cookies.extract_cookies(answer, JarRequest(request.url))


def _as_set_cookies(cookies: Any) -> list[str]:
    """Scrapy's `Request(cookies=...)` is a mapping, or a list of them with a name and a value."""
    if isinstance(cookies, dict):
        return [f"{name}={value}; Path=/" for name, value in cookies.items()]
    return [f"{one['name']}={one['value']}; Path={one.get('path', '/')}" for one in cookies]


def merged_cookies(given: bytes, kept: str) -> bytes:
    """Both sets of cookies. Where the site has replaced a given one, its value wins."""
    newer = kept.encode().split(b"; ")
    names = set(map(_name, newer))
    older = [pair.strip() for pair in given.split(b";") if pair.strip()]
    return b"; ".join([pair for pair in older if _name(pair) not in names] + newer)


def _name(cookie: bytes) -> bytes:
    return cookie.partition(b"=")[0].strip()
