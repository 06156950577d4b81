"""Following redirects, and the immediate refreshes that sites use in their place."""

import re
from urllib.parse import quote_from_bytes

from ada_url import join_url
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from selectolax.lexbor import LexborHTMLParser

from crawler.fetching.origins import split_credentials, stays_on
from crawler.fetching.state import fetch_of
from lacewing.problems import Code, Problem
from lacewing.reading.formats import decode
from lacewing.reading.formats.viewers import embedded_document
from lacewing.urls import MAX_URL_LENGTH, origin_of, without_credentials

MAX_REDIRECTS = 20
# A site may send us round once to set a cookie, so only a third visit makes a loop.
MAX_VISITS = 2
REFRESH_SEARCH_BYTES = 32 * 1024

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
# It runs on every page, and is fastest when it begins with a rare character that has no case.
_REFRESH_MENTION = re.compile(rb"""-(?i:equiv\s*=\s*["']?refresh)""")
_NOSCRIPT_TAG = re.compile(r"<(/?)noscript", re.IGNORECASE)
_IMMEDIATE_REFRESH = re.compile(
    r"""\s*(?:0+(?:\.\d*)?|1(?:\.0*)?)\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))""",
    re.IGNORECASE,
)


class RedirectMiddleware:
    def __init__(self, *, follows_refresh: bool = True) -> None:
        self._follows_refresh = follows_refresh

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if _is_wanted_as_is(request, response):
            return response
        if response.status in REDIRECT_STATUSES and (sent := response.headers.get(b"Location")):
            location = quote_from_bytes(sent, _PRINTABLE_ASCII)
            if url := _fetchable(request.url, location):
                return _follow(request, url, keep_method=response.status in (307, 308))
            raise Problem(
                Code.STATUS,
                f"{request.url} redirects to {without_credentials(location)[:200]!r},"
                " which is not an http or https URL that can be fetched.",
                target_status=response.status,
            )
        if response.status == 200 and self._follows_refresh:
            url = _fetchable(request.url, _refresh_target(response) or _shown_document(response))
            if url and url.partition("#")[0] != request.url.partition("#")[0]:
                return _follow(request, url, keep_method=False)
        return response


def _is_wanted_as_is(request: Request, response: Response) -> bool:
    """Scrapy's own ways of asking for a redirect itself, as `scrapy shell --no-redirect` does."""
    meta = request.meta
    return bool(meta.get("dont_redirect") or meta.get("handle_httpstatus_all")) or (
        response.status != 200 and response.status in meta.get("handle_httpstatus_list", ())
    )


def _follow(request: Request, url: str, *, keep_method: bool) -> Request:
    fetch = fetch_of(request)
    visited = fetch.redirected_from
    visited.append(request.url)
    if visited.count(url) >= MAX_VISITS:
        raise Problem(Code.REDIRECT_LOOP, f"The redirects keep coming back to {url}.")
    if len(visited) > MAX_REDIRECTS:
        raise Problem(Code.REDIRECT_LOOP, f"{visited[0]} redirects over {MAX_REDIRECTS} times.")
    if fetch.check_redirect:
        fetch.check_redirect(url)
    fetch.attempt, fetch.last_failure = 1, None
    request.meta.update(redirect_urls=visited, redirect_times=len(visited))
    following = request.replace(url=url)
    if not stays_on(origin_of(request.url), url):
        following.headers.clear()
    if keep_method or request.method in ("GET", "HEAD"):
        return following
    following.headers.pop("Content-Type", None)
    return following.replace(method="GET", body=b"")


def _fetchable(base: str, location: str | None) -> str | None:
    if not location:
        return None
    try:
        url = join_url(base, location)
    except ValueError:
        return None
    if url.startswith(("http:", "https:")) and len(url) <= MAX_URL_LENGTH:
        return split_credentials(url)[0]
    return None


def _refresh_target(response: Response) -> str | None:
    header = response.headers.get(b"Refresh")
    content = quote_from_bytes(header, _PRINTABLE_ASCII) if header else _meta_refresh(response)
    match = _IMMEDIATE_REFRESH.match(content)
    return match[match.lastindex or 0] if match else None


def _shown_document(response: Response) -> str | None:
    """A page that only embeds a PDF stands for that PDF."""
    if not isinstance(response, HtmlResponse):
        return None
    content_type = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    return embedded_document(response.body, content_type)


def _meta_refresh(response: Response) -> str:
    start = response.body[:REFRESH_SEARCH_BYTES]
    if not isinstance(response, HtmlResponse) or not _REFRESH_MENTION.search(start):
        return ""
    # One in <noscript> leads to a page that asks for JavaScript. The parser would move it out
    # of a <noscript> in the head, but keeps the content of a <template> apart.
    content_type = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    html = _NOSCRIPT_TAG.sub(r"<\1template", decode(content_type, start)[1])
    meta = LexborHTMLParser(html).css_first('meta[http-equiv="refresh" i]')
    return (meta and meta.attributes.get("content")) or ""
