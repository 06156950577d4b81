"""Whatever goes wrong with a call becomes a problem here, and is tried again or not."""

import random
from dataclasses import dataclass
from typing import Any

import httpx
import orjson

from lacewing.client.calls import Call
from lacewing.problems import Code, Problem

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 8.0
_JOB_RETRY_FACTOR = 4
_CHECK_URL = "Check the server's URL, and that `lacewing serve` is running."
# What a proxy in front of the server answers with, while the server is down or busy.
_GATEWAY_CODES = {
    413: Code.REQUEST_TOO_LARGE,
    429: Code.RATE,
    502: Code.UNAVAILABLE,
    503: Code.UNAVAILABLE,
    504: Code.UNAVAILABLE,
}
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


@dataclass(frozen=True)
class RetryPolicy:
    retries: int
    max_retry_wait: float

    def pause(self, problem: Problem, call: Call, attempt: int) -> float | None:
        """Seconds to wait after the failed `attempt`, counted from 0. None means to give up."""
        had_no_effect = problem.code.status == 429 or isinstance(problem.__cause__, _NEVER_SENT)
        retries = self.retries * (_JOB_RETRY_FACTOR if call.follows_job else 1)
        if attempt >= retries or not problem.retryable:
            return None
        if not (call.is_repeatable or had_no_effect):
            return None
        if problem.retry_after is not None:
            return problem.retry_after if problem.retry_after <= self.max_retry_wait else None
        return min(_FIRST_PAUSE * 2.0**attempt, _LONGEST_PAUSE) * random.uniform(0.75, 1.25)


def json_of(response: httpx.Response) -> dict[str, Any]:
    try:
        body = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        body = None
    if not isinstance(body, dict):
        raise foreign(response)
    return body


def refusal(response: httpx.Response) -> Problem:
    """The problem in an answer that is no success. A typed site's stands in its envelope."""
    try:
        body = orjson.loads(response.content)
        return Problem.from_dict(body.get("error") or body)
    except (orjson.JSONDecodeError, AttributeError, LookupError, TypeError):
        return foreign(response)


def foreign(response: httpx.Response) -> Problem:
    """An answer that is not Lacewing's own."""
    location, wait = response.headers.get("Location"), response.headers.get("Retry-After", "")
    return Problem(
        _GATEWAY_CODES.get(response.status_code, Code.NOT_CONFIGURED),
        f"{_origin(response.url)} answered {response.status_code} {response.reason_phrase}"
        + (f", pointing to {location[:200]}." if location else ", which is no answer of Lacewing."),
        hint=_CHECK_URL,
        retry_after=int(wait) if wait.isdecimal() else None,
    )


def unreachable(server: httpx.URL, cause: object) -> Problem:
    reason = str(cause).rstrip(".") or type(cause).__name__
    detail = f"The connection to {_origin(server)} failed: {reason}."
    return Problem(Code.UNAVAILABLE, detail, hint=_CHECK_URL)


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"
