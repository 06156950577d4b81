"""Which fragments name a view of an app, and which only a place on a page."""

import re
from urllib.parse import unquote

from crawler.policy.keys import fetchable
from lacewing.reading.source import Reading

# A page with less of its text than this in its HTML is built by scripts.
_BUILT_BY_SCRIPT = 0.9
_LAST_PARAMETER = re.compile(r"([^#]*#[/!].*)[?&][\w-]+=([^&=?]+)")


def page_links(reading: Reading, *, takes_plain_routes: bool, is_start: bool) -> dict[str, str]:
    """A page's links as they are to be fetched, each with its first text.

    `is_start` is for a seed, where one fragment that points at nothing is worth a try.
    """
    hints, sides = reading.hints, reading.comparison
    is_app = hints.has_router or bool(sides and sides.static_coverage < _BUILT_BY_SCRIPT)
    has_routes = takes_plain_routes and is_app and len(hints.loose_fragments) > (not is_start)
    own = fetchable(reading.page.url or "")
    links: dict[str, str] = {}
    for url, text in reading.links.items():
        if "#" in url and not (has_routes and url in hints.loose_fragments):
            is_own = hints.headings and without_heading(url, reading) == own
            url = own if is_own else fetchable(url)
        links.setdefault(url, text)
    return links


def without_heading(url: str, reading: Reading) -> str | None:
    """`#/page` for `#/page?id=usage`, if the page that was read has a heading with that id."""
    if reading.hints.headings and (found := _LAST_PARAMETER.fullmatch(url)):
        return fetchable(found[1]) if unquote(found[2]) in reading.hints.headings else None
    return None


def is_plain_route(url: str) -> bool:
    """Whether a URL that a crawl has queued is a route such as `#about`, with no slash."""
    return fetchable(url) != url
