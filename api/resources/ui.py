"""The web UI's screens and files."""

from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from flask import Blueprint, Response, render_template, request, send_from_directory
from redis import RedisError

from api import access
from api.access import PUBLIC, needs
from api.answers import json_response
from api.inputs import sent_fields
from api.services import services
from api.ui.controls import control_for
from lacewing.accounts import SCOPES
from lacewing.options.accounts import KeyOptions
from lacewing.options.declare import Options, required
from lacewing.options.jobs import CrawlRequest, MapRequest
from lacewing.options.monitors import MonitorOptions
from lacewing.options.schema import describe, load
from lacewing.options.scrape import ScrapeRequest
from lacewing.options.search import SearchRequest
from lacewing.options.typed import ResourceQuery
from lacewing.version import VERSION

_FOLDER = files("api.ui")
screens = Blueprint("ui", __name__, template_folder=str(_FOLDER / "templates"))

# Each has a template and a script of that name.
_SCREENS = {
    "/": "start",
    "/page": "page",
    "/map": "map",
    "/jobs": "jobs",
    "/jobs/<id>": "job",
    "/monitors": "monitors",
    "/monitors/<id>": "monitor",
    "/sites": "sites",
    "/search": "search",
    "/requests": "requests",
    "/keys": "keys",
}
LONGEST_PREVIEW = 100_000
_HEADERS = {
    # With no Trusted Types policy allowed, the browser refuses to parse any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
        " img-src 'self' data: http: https:; base-uri 'none'; form-action 'self';"
        " frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
}
_TEMPLATE_VALUES: dict[str, Any] = {
    "version": VERSION,
    "scopes": SCOPES,
    "longest_preview": LONGEST_PREVIEW,
    "crawl_defaults": describe(CrawlRequest(url="")),
    "control_for": control_for,
    "CrawlRequest": CrawlRequest,
    "KeyOptions": KeyOptions,
    "MapRequest": MapRequest,
    "MonitorOptions": MonitorOptions,
    "ResourceQuery": ResourceQuery,
    "ScrapeRequest": ScrapeRequest,
    "SearchRequest": SearchRequest,
}


@dataclass(frozen=True, kw_only=True)
class Preview(Options):
    markdown: str = required("The text to lay out.", most=LONGEST_PREVIEW)


@needs(PUBLIC)
def show_screen(**variables: str) -> Response:
    screen = _SCREENS[str(request.url_rule)]
    page = render_template(
        f"ui/{screen}.html",
        screen=screen,
        needs_key=_needs_key(),
        # Another site's link must not be able to start a fetch.
        is_foreign=request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"),
        scrapyd_url=services().settings.scrapyd_url,
        **_TEMPLATE_VALUES,
        **variables,
    )
    return Response(page, headers=_HEADERS)


for _path, _name in _SCREENS.items():
    screens.add_url_rule(_path, _name, show_screen)


@screens.get("/ui/<path:name>")
@needs(PUBLIC)
def asset(name: str) -> Response:
    return send_from_directory(str(_FOLDER / "static"), name)


@screens.post("/ui/preview")
@needs(PUBLIC)
def preview() -> Response:
    # Many servers never show the UI, and need not hold its parser.
    from api.ui.markdown import steps_of

    access.admit_any_key()
    return json_response(steps_of(load(Preview, sent_fields()).markdown))


def _needs_key() -> bool:
    # Without Redis the screen still opens, and its first call says what is wrong.
    with suppress(RedisError):
        return not access.needs_no_key()
    return False
