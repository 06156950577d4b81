"""Cookies, kept in the jar of the request's own fetch and in no other."""

from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawler.fetching.cookies import cookie_header, store_cookies
from crawler.fetching.state import fetch_of

# Servers refuse a header of 8 KB, so a site that names a new cookie on each page would end a
# crawl. Past this size, a job still updates its cookies but takes no new ones.
FULL_HEADER_BYTES = 7000


class FromJar(bytes):
    """A `Cookie` header that we made. One that a spider wrote itself is always sent."""


class CookiesMiddleware:
    def process_request(self, request: Request) -> None:
        jar = fetch_of(request).cookies
        if request.cookies:
            store_cookies(jar, request.url, _as_set_cookies(request.cookies))
            request.cookies = {}
        if kept := cookie_header(jar, request.url):
            given = b"; ".join(request.headers.getlist(b"Cookie"))
            request.headers[b"Cookie"] = FromJar(merged_cookies(given, kept) if given else kept)

    def process_response(self, request: Request, response: Response) -> Response:
        if lines := response.headers.getlist(b"Set-Cookie"):
            sent = request.headers.get(b"Cookie") or b""
            if len(sent) > FULL_HEADER_BYTES and not fetch_of(request).urgent:
                names = set(map(_name, sent.split(b";")))
                lines = [line for line in lines if _name(line) in names]
            store_cookies(fetch_of(request).cookies, request.url, lines)
        return response


def merged_cookies(given: bytes, kept: bytes | None) -> bytes:
    """Both sets of cookies. Where the site has replaced a given one, its value wins."""
    newer = kept.split(b"; ") if kept else []
    names = set(map(_name, newer))
    older = [pair.strip() for pair in given.split(b";") if pair.strip()]
    return b"; ".join([pair for pair in older if _name(pair) not in names] + newer)


def _as_set_cookies(cookies: Any) -> list[bytes]:
    """Scrapy's `Request(cookies=...)` is a mapping, or a list of them with a name and a value."""
    if isinstance(cookies, dict):
        cookies = [{"name": name, "value": value} for name, value in cookies.items()]
    return [
        b"%b=%b; Path=%b" % tuple(map(_as_bytes, (one["name"], one["value"], one.get("path", "/"))))
        + (b"; Domain=" + _as_bytes(one["domain"]) if one.get("domain") else b"")
        + (b"; Secure" if one.get("secure") else b"")
        for one in cookies
    ]


def _as_bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()


def _name(cookie: bytes) -> bytes:
    return cookie.partition(b"=")[0].strip()
