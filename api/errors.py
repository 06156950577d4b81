"""Every failure becomes a problem here."""

import logging

from flask import Response, g, request
from redis import RedisError
from ulid import ULID
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, RequestEntityTooLarge

from api.answers import json_response
from api.inputs import MAX_BODY_BYTES
from lacewing.problems import Code, Problem, RequestContext, invalid
from lacewing.scrubbing import scrub

logger = logging.getLogger(__name__)


def request_id() -> str:
    if "request_id" not in g:
        g.request_id = str(ULID())
    return str(g.request_id)


def request_context() -> RequestContext:
    server_url = f"{request.scheme}://{request.host}{request.script_root}" if request.host else ""
    return RequestContext(server_url, request_id(), scrub(request.path))


def as_problem(error: Exception, where: RequestContext) -> Problem:
    match error:
        case Problem():
            return error
        case RedisError():
            logger.warning("Redis failed in request %s: %s", where.request_id, error)
            return Problem(Code.UNAVAILABLE, "Redis is not answering, or refuses to write.")
        case NotFound():
            hint = "/swagger lists the routes."
            return Problem(Code.NOT_FOUND, f"There is no route {where.instance}.", hint=hint)
        case MethodNotAllowed():
            methods = ", ".join(sorted(error.valid_methods or ()))
            return Problem(Code.METHOD_NOT_ALLOWED, f"{where.instance} takes only {methods}.")
        case RequestEntityTooLarge():
            return Problem(Code.REQUEST_TOO_LARGE, f"The body is over {MAX_BODY_BYTES >> 20} MB.")
        case HTTPException(code=int(status)) if status < 500:
            return invalid(f"The request is malformed: {error.name}.")
    logger.error("Request %s failed", where.request_id, exc_info=error)
    return Problem(Code.INTERNAL, "The API met an unexpected error.")


def render(error: Exception) -> Response:
    where = request_context()
    # Kept for the request log.
    problem = g.problem = as_problem(error, where)
    response = json_response(problem.to_dict(where), problem.code.status)
    response.content_type = "application/problem+json"
    if problem.retry_after is not None:
        response.headers["Retry-After"] = str(problem.retry_after)
    if problem.code.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        response.allow.update(sorted(error.valid_methods or ()))
    return response
