"""Clients of Firecrawl's v1 that reach our own /v1."""

from typing import Any

import orjson
from flask import Response, g, redirect, request
from werkzeug import Response as AnyResponse

from api.access import needs_no_key
from api.errors import request_context
from api.firecrawl.answers import BASE
from lacewing.firecrawl.documents import document, error_text

_SHARED_PATHS = (
    "/v1/scrape",
    "/v1/crawl",
    "/v1/batch/scrape",
    "/v1/map",
    "/v1/search",
    "/v1/extract",
)
_THEIR_PATHS = ("/v1/team/", "/v1/llmstxt", "/v1/deep-research")
_THEIR_FIELDS = frozenset(
    {"origin", "integration", "scrapeOptions", "pageOptions", "crawlerOptions", "jsonOptions"}
    | {"includeTags", "excludeTags", "skipTlsVerification", "parsePDF", "changeTrackingOptions"}
    | {"allowBackwardLinks", "allowExternalLinks", "crawlEntireDomain", "maxDiscoveryDepth"}
    | {"ignoreSitemap", "sitemapOnly", "ignoreInvalidURLs", "enableWebSearch", "tbs"}
)
_THEIR_FORMATS = (
    "rawHtml", "links", "screenshot", "screenshot@fullPage", "changeTracking", "extract",
)  # fmt: skip
_LEAST_MILLISECONDS = 1000
_SHARED_FIELDS = frozenset({"url", "formats", "onlyMainContent"})
_SDK_AGENTS = ("python-requests/", "axios/")
# Firecrawl's own keys, and what its older Python SDK sends when it has none.
_SDK_KEYS = ("fc-", "None")


def send_on() -> AnyResponse | None:
    """Redirects a request that only a client of Firecrawl's would send."""
    agent, path = request.user_agent.string, request.path
    if not path.startswith(_SHARED_PATHS):
        return None
    # Older Open WebUI drops the path of its base URL for a search, so no setting can mend that.
    is_open_webui = path == "/v1/search" and agent.startswith("Open WebUI (")
    # The operator may have made such a key one of this server's, for our API too.
    is_sdk = agent.startswith(_SDK_AGENTS) and _bearer().startswith(_SDK_KEYS) and needs_no_key()
    if not (is_open_webui or is_sdk):
        return None
    return redirect(f"{request.script_root}{BASE}{request.full_path.removesuffix('?')}", 307)


def answer_both(response: Response) -> Response:
    """Adds `success` and `data` to a page, where the request could be ours or Firecrawl's."""
    if request.path != "/v1/scrape" or response.status_code != 200 or not response.is_json:
        return response
    sent, key = g.get("sent_body"), _bearer()
    if not (key and sent and sent.keys() <= _SHARED_FIELDS):
        return response
    if request.user_agent.string.startswith("lacewing-"):
        return response
    # The SDKs send a key even where none is needed.
    if key.startswith(_SDK_KEYS) or needs_no_key():
        page = orjson.loads(response.get_data())
        response.set_data(orjson.dumps(page | {"success": True, "data": document(page)}))
    return response


def _bearer() -> str:
    return (request.authorization and request.authorization.token) or ""


def point_the_way(response: Response) -> Response:
    """Adds the right base URL to the refusal of a request that looks like Firecrawl's."""
    if response.status_code not in (400, 404) or "problem" not in g:
        return response
    sent = g.get("sent_body") if request.path in _SHARED_PATHS else None
    sent = sent if isinstance(sent, dict) and response.status_code == 400 else {}
    theirs = sorted(_THEIR_FIELDS & sent.keys())
    if not (theirs or _has_their_values(sent) or request.path.startswith(_THEIR_PATHS)):
        return response
    problem, where = g.problem, request_context()
    if theirs:
        problem.detail = f"`{theirs[0]}` is a field of Firecrawl's API, and /v1 is Lacewing's own."
    problem.hint = (
        f"Give a client of Firecrawl's v1 the base URL {where.server_url}{BASE}."
        " /swagger lists what Lacewing's /v1 takes."
    )
    # `error` is the member that those clients show.
    body = problem.to_dict(where) | {"error": error_text(problem)}
    response.set_data(orjson.dumps(body))
    return response


def _has_their_values(sent: dict[str, Any]) -> bool:
    timeout, formats = sent.get("timeout"), sent.get("formats")
    if isinstance(timeout, int | float) and timeout >= _LEAST_MILLISECONDS:
        return True
    # Ours is a selector.
    if isinstance(sent.get("waitFor"), int):
        return True
    return isinstance(formats, list) and any(name in _THEIR_FORMATS for name in formats)
