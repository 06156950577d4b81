"""Clients of Firecrawl's v1 that reach our own /v1. No request that is valid here is refused."""

from typing import Any

import orjson
from flask import Response, g, redirect, request
from werkzeug import Response as AnyResponse

from api.errors import request_context
from api.firecrawl.answers import BASE
from lacewing.firecrawl.documents import error_text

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
_THEIR_FORMATS = ("rawHtml", "links", "screenshot", "screenshot@fullPage", "changeTracking")
_LEAST_MILLISECONDS = 1000


def redirect_search() -> AnyResponse | None:
    """Older Open WebUI drops the path of its base URL for a search, so no setting can mend that."""
    if request.path == "/v1/search" and request.user_agent.string.startswith("Open WebUI ("):
        return redirect(f"{request.script_root}{BASE}/v1/search", 307)
    return None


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
    return isinstance(formats, list) and any(name in _THEIR_FORMATS for name in formats)
