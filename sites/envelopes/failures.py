"""How a problem reads in the envelope."""

from typing import Any

from lacewing.extraction import Status
from lacewing.problems import Code, Problem, RequestContext
from sites.catalog.entries import Mismatch

_LIMITS = (Code.RATE, Code.HOST_BUSY, Code.QUEUE_FULL)
_WALLS = (Code.BLOCKED, Code.LOGIN_REQUIRED)


def status_of(problem: Problem) -> Status:
    if problem.code in _LIMITS or problem.target_status == 429:
        return "rate_limited"
    if problem.code in _WALLS:
        return "blocked"
    # A robots.txt that cannot be read also disallows, but only until the site recovers.
    if problem.code is Code.ROBOTS_DISALLOWED and not problem.retryable:
        return "forbidden_by_robots"
    return "no_matching_site" if problem.code is Code.NO_MATCHING_SITE else "error"


def kind_of(problem: Problem) -> str:
    if status_of(problem) == "rate_limited":
        return "rate_limited"
    return "upstream_status" if problem.code is Code.STATUS else problem.code.name.lower()


def error_of(problem: Problem, request_context: RequestContext | None) -> dict[str, Any]:
    facts = problem.facts if isinstance(problem, Mismatch) else {}
    return {"kind": kind_of(problem), **facts, **problem.to_dict(request_context)}
