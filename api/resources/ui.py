"""The web UI's screens and files."""

from base64 import b64decode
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
from api.ui.controls import control_for, label_for, other_monitor_options
from lacewing.accounts import SCOPE_DESCRIPTIONS
from lacewing.options.accounts import KeyOptions
from lacewing.options.declare import Options, option, required
from lacewing.options.jobs import BatchOptions, CrawlRequest, MapRequest, RunRequest
from lacewing.options.monitors import MonitorOptions
from lacewing.options.schema import describe, load
from lacewing.options.scrape import MAX_FILE_BYTES, ScrapeRequest
from lacewing.options.search import SearchRequest
from lacewing.options.typed import ResourceQuery
from lacewing.problems import invalid
from lacewing.url_lists import read_url_list
from lacewing.version import VERSION

_FOLDER = files("api.ui")
screens = Blueprint("ui", __name__, template_folder=str(_FOLDER / "templates"))

# Each has a template and a script of that name.
_SCREENS = {
    "/": "start",
    "/page": "start",
    "/map": "start",
    "/jobs": "jobs",
    "/jobs/<id>": "job",
    "/spiders": "spiders",
    "/runs/<id>": "run",
    "/monitors": "monitors",
    "/monitors/<id>": "monitor",
    "/sites": "sites",
    "/search": "search",
    "/requests": "requests",
    "/keys": "keys",
}
LONGEST_PREVIEW = 100_000
# Parsing holds a thread of the API, and a batch has at most 10,000 URLs.
_LARGEST_LIST = 10 * 2**20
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
    "scopes": SCOPE_DESCRIPTIONS,
    "longest_preview": LONGEST_PREVIEW,
    "largest_file": MAX_FILE_BYTES,
    "job_defaults": {"crawl": describe(CrawlRequest(url="")), "batch": describe(BatchOptions())},
    "control_for": control_for,
    "label_for": label_for,
    "other_monitor_options": other_monitor_options,
    "CrawlRequest": CrawlRequest,
    "KeyOptions": KeyOptions,
    "MapRequest": MapRequest,
    "MonitorOptions": MonitorOptions,
    "ResourceQuery": ResourceQuery,
    "RunRequest": RunRequest,
    "ScrapeRequest": ScrapeRequest,
    "SearchRequest": SearchRequest,
}


@dataclass(frozen=True, kw_only=True)
class Preview(Options):
    markdown: str = required("The text to lay out.", most=LONGEST_PREVIEW)
    is_cut: bool = option(False, "Whether more of the text follows.")


@dataclass(frozen=True, kw_only=True)
class ListFile(Options):
    file: str = required("A list of URLs as text or CSV, in base64.")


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


for _path in _SCREENS:
    screens.add_url_rule(_path, view_func=show_screen)


@screens.get("/ui/<path:name>")
@needs(PUBLIC)
def asset(name: str) -> Response:
    return send_from_directory(str(_FOLDER / "static"), name)


@screens.post("/ui/preview")
@needs(PUBLIC)
def preview() -> Response:
    # Many servers never show the UI, and need not hold its parser.
    from api.ui.markdown import lay_out

    access.admit_any_key()
    part = load(Preview, sent_fields())
    return json_response(lay_out(part.markdown, part.is_cut)._asdict())


@screens.post("/ui/urls")
@needs(PUBLIC)
def list_urls() -> Response:
    access.admit_any_key()
    try:
        data = b64decode(load(ListFile, sent_fields()).file, validate=True)
    except ValueError:
        raise invalid("`file` is not base64.", "Send it as multipart/form-data.") from None
    if len(data) > _LARGEST_LIST:
        detail = f"The list is over {_LARGEST_LIST >> 20} MB."
        raise invalid(detail, "Split it, or keep only its column of URLs.")
    return json_response(read_url_list(data))


def _needs_key() -> bool:
    # Without Redis the screen still opens, and its first call says what is wrong.
    with suppress(RedisError):
        return not access.needs_no_key()
    return False
