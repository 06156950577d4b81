"""Where Firecrawl's API is served, and the envelopes of its answers."""

from typing import Any

import orjson
from flask import Response, request

from api.answers import json_response
from lacewing.decoding import without_nulls
from lacewing.firecrawl.documents import error_code, error_text
from lacewing.problems import Code, Problem

# Our own API has /v1, so Firecrawl's needs a base URL with a path. Some clients use both versions.
BASE = "/firecrawl"
PREFIXES = {"v2": "/v2", "based_v2": f"{BASE}/v2", "based_v1": f"{BASE}/v1"}

_PROBLEM = "application/problem+json"

_STATUSES = {Code.TIMEOUT: 408, Code.ROBOTS_DISALLOWED: 403}
# The SDKs send a request again on 502, so the target's failure has to be something else.
_FAILED_DEPENDENCY = 424
_SERVED = (
    f"/v2 serves scrape, parse, crawl, batch/scrape, map, search, extract, monitor and"
    f" team/credit-usage, as do {BASE}/v2 and {BASE}/v1."
)
_INSTEAD = {
    "agent": "Use `extract` with the pages' URLs, or give your own agent `lacewing mcp`.",
    "deep-research": "Give your own agent `lacewing mcp`.",
    "browser": "Use `actions` in a scrape. /v1/sessions keeps logins.",
    "interact": "Use `actions` in a scrape. /v1/sessions keeps logins.",
    "llmstxt": "Crawl the site, and get /v1/crawl/{id}/export?format=llms.txt.",
    "queue-status": "crawl/active lists the crawls under way, and /health the queue.",
    "concurrency-check": "crawl/active lists the crawls under way, and /health the queue.",
    "token-usage": "Everything is counted in credits: see team/credit-usage.",
    "params-preview": "Give a crawl `includePaths` and `excludePaths`; a map shows the paths.",
}


def is_v1() -> bool:
    return request.path.startswith(f"{BASE}/v1/")


def success(*warnings: str, **fields: Any) -> Response:
    body = {"success": True, "warning": " ".join(warnings) or None} | fields
    return json_response(without_nulls(**body))


def in_version(document: dict[str, Any]) -> dict[str, Any]:
    """v1 also knows the format `json` as `extract`."""
    return document | {"extract": document["json"]} if "json" in document and is_v1() else document


def as_firecrawl_error(response: Response) -> Response:
    """A problem as the SDKs expect it."""
    if response.mimetype != _PROBLEM or not request.path.startswith(("/v2/", f"{BASE}/")):
        return response
    problem = Problem.from_dict(orjson.loads(response.get_data()))
    if not request.url_rule:
        instead = (_INSTEAD[part] for part in request.path.split("/") if part in _INSTEAD)
        problem.hint = next(instead, _SERVED)
    body = {"success": False, "error": error_text(problem), "code": error_code(problem)}
    response.set_data(orjson.dumps(body))
    response.content_type = "application/json"
    status = _STATUSES.get(problem.code, problem.code.status)
    response.status_code = _FAILED_DEPENDENCY if status == 502 else status
    return response
