"""Typed data from the sites that are installed, in an envelope."""

from dataclasses import dataclass
from typing import Any

from flask import Response, g

from api import errors
from api.access import PAID_ONCE, buyer, count_as
from api.answers import json_response
from api.calls.caller import Caller
from api.calls.parallel import side_by_side
from api.routing import Routes
from api.services import services
from lacewing.extraction import Extraction
from lacewing.options.schema import dump, load, snake_case
from lacewing.options.typed import ExtractCall, ExtractRequest, ResourceQuery
from lacewing.problems import Code, Problem
from sites.envelopes.builder import failed

routes = Routes("extract", "/v1", "Typed data from the sites that are installed.", "scrape")

_STATUSES = (200, 404, 409, 429)
_HTTP_STATUS_OF_KIND = {"no_matching_site": 404, "site_version_mismatch": 409}


@dataclass(frozen=True)
class ExtractResults:
    results: list[Extraction]


@routes.serve(
    "GET POST",
    "/extract",
    gives=[Extraction, ExtractResults],
    statuses=_STATUSES,
    headers=PAID_ONCE,
)
def extract(call: ExtractCall) -> Any:
    """Extract a URL or a resource, or up to 100 of them side by side."""
    if call.requests is not None:
        count_as(len(call.requests))
        return {"results": _batch(buyer(call), call.requests, dump(call, ExtractRequest))}
    return _answer(call)


@routes.serve(
    "GET", "/sites/<domain>/<resource>", gives=[Extraction], statuses=_STATUSES, headers=PAID_ONCE
)
def extract_resource(query: ResourceQuery, domain: str, resource: str) -> Response:
    """Extract one of a site's resources. Its parameters go in the query, beside the options."""
    return _answer(ExtractRequest(**vars(query), site=domain, resource=resource))


@routes.errorhandler(Problem)  # type: ignore[untyped-decorator]
def _render(problem: Problem) -> Response:
    """Here the key's own rate limit is one of the envelope's statuses."""
    if problem.code is Code.RATE:
        g.problem = problem
        return _respond(failed(problem, errors.request_context()))
    return errors.render(problem)


def _answer(request: ExtractRequest) -> Response:
    return _respond(
        services().extractions.extract(buyer(request), request, errors.request_context())
    )


def _batch(
    caller: Caller, entries: list[dict[str, Any]], defaults: dict[str, Any]
) -> list[dict[str, Any]]:
    """A malformed entry fails its own slot."""
    extractions, request_context = services().extractions, errors.request_context()

    def extract_entry(entry: dict[str, Any]) -> Extraction:
        own = {snake_case(name) for name, value in entry.items() if value is not None}
        inherited = {name: value for name, value in defaults.items() if name not in own}
        fields = entry | inherited
        with caller.asking_for(url if isinstance(url := fields.get("url"), str) else None):
            return extractions.extract(caller, load(ExtractRequest, fields), request_context)

    return [
        (failed(outcome, request_context) if isinstance(outcome, Problem) else outcome).to_dict()
        for outcome in side_by_side(extract_entry, entries)
    ]


def _respond(extraction: Extraction) -> Response:
    response, error = json_response(extraction.to_dict()), extraction.error or {}
    if extraction.status == "rate_limited":
        response.status_code = 429
        response.headers["Retry-After"] = str(error.get("retry_after", 1))
    else:
        response.status_code = _HTTP_STATUS_OF_KIND.get(error.get("kind", ""), 200)
    return response
