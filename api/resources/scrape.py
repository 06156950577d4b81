"""Scrape pages and map sites, while the caller waits."""

from dataclasses import dataclass, field, replace
from typing import Any

import orjson
from flask import Response

from api.access import PAID_ONCE, buyer, count_as
from api.calls.client import Progress
from api.errors import request_context
from api.openapi import ProblemDetails
from api.routing import Routes
from api.services import services
from api.streams import EVENT_STREAM, Events, event_stream
from lacewing.options.jobs import MapRequest
from lacewing.options.scrape import ScrapeRequest
from lacewing.page import Page
from lacewing.problems import Problem, invalid
from lacewing.site_map import SiteMap
from lacewing.urls import without_credentials
from lacewing.version import VERSION

routes = Routes("scrape", "/v1", "Pages and maps, while you wait.", "scrape")

_BARE_TYPES = {"markdown": "text/markdown", "text": "text/plain", "html": "text/html"}


@dataclass(frozen=True)
class FailedSlot:
    url: str
    error: ProblemDetails


@dataclass(frozen=True)
class ScrapeResults:
    results: list[Page | FailedSlot]


@dataclass(frozen=True, kw_only=True)
class Map(SiteMap):
    """With the properties that its JSON has as fields."""

    count: int = field()
    truncated: bool = field()


@routes.serve(
    "GET POST", "/scrape", gives=[Page, ScrapeResults, *_BARE_TYPES.values()], headers=PAID_ONCE
)
def scrape(options: ScrapeRequest) -> Any:
    """Scrape a page, or up to ten, or read the HTML or file that you send."""
    scrapes, caller, form = services().scrapes, buyer(options), options.response_format
    if options.urls is not None:
        count_as(len(options.urls))
        outcomes = scrapes.pages(caller, options.urls, options)
        return {"results": list(map(_slot, options.urls, outcomes))}
    if form == "json":
        return scrapes.page(caller, options.url, options, options.supplied)
    page = scrapes.page(caller, options.url, replace(options, formats=[form]), options.supplied)
    return Response(orjson.loads(page)[form], mimetype=_BARE_TYPES[form])


def _slot(url: str, outcome: bytes | Problem) -> Any:
    if isinstance(outcome, Problem):
        return {"url": without_credentials(url), "error": outcome.to_dict(request_context())}
    return orjson.Fragment(outcome)


@routes.serve("POST", "/scrape/stream", gives=[EVENT_STREAM], headers=PAID_ONCE)
def stream_scrape(options: ScrapeRequest) -> Response:
    """Scrape a page, and send each stage as it happens."""
    if given := options.differing_from_default("urls", "response_format"):
        raise invalid(
            f"`{given[0]}` cannot apply: a stream follows one page, and its events are JSON.",
            f"Drop `{given[0]}`, or use /v1/scrape.",
        )
    scrapes, caller = services().scrapes, buyer(options)
    scrapes.check(caller, options)
    run = {
        "type": "run",
        "id": caller.request_id,
        "version": VERSION,
        "strategy": "supplied" if options.supplied else options.mode,
        "url": options.url and without_credentials(options.url),
    }
    progress = scrapes.follow(caller, options.url, options, options.supplied)
    return event_stream(_events(run, progress))


def _events(run: dict[str, Any], progress: Progress) -> Events:
    yield run
    answer = yield from progress
    yield b'{"type":"done",' + answer.json.removeprefix(b"{")


@routes.serve("GET POST", "/map", gives=[Map], headers=PAID_ONCE)
def map_site(options: MapRequest) -> bytes:
    """List a site's URLs, from its sitemaps and the links on the page given."""
    return services().scrapes.map(buyer(options), options)
