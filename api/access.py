"""Who may call what, and how often. A route is closed unless it is declared public."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final, Literal, TypeVar

from flask import Response, current_app, g, request
from redis import RedisError

from api import cors, keyless
from api.authenticator import Admission
from api.calls.caller import Caller
from api.clients import client_address
from api.errors import request_context, request_id
from api.services import services
from lacewing.accounts import Scope
from lacewing.loopback import is_loopback
from lacewing.options.declare import Options
from lacewing.options.schema import dump
from lacewing.problems import Code, Problem
from worker.accounts.payer import Payer, Receipt
from worker.jobs.submit import Submitter
from worker.scrapes.cache import key_of

Access = Scope | Literal["public", "admin"]
View = TypeVar("View", bound=Callable[..., Any])

PUBLIC: Final = "public"
ADMIN: Final = "admin"
ADMIN_HEADER = "X-Admin-Secret"
IDEMPOTENCY_HEADER = "Idempotency-Key"
# For the documentation of a route that asks for its `buyer`.
PAID_ONCE = {IDEMPOTENCY_HEADER: "The same request with this key is charged only once."}


def needs(
    scope: Access, *, counted: bool = True, also: Scope | None = None
) -> Callable[[View], View]:
    """Declare a view's scope, any other that `also` opens it, and whether it counts against a rate.

    `Routes.serve` does this for the routes that it documents.
    """

    def declare(view: View) -> View:
        view.__dict__.update(scope=scope, counted=counted, also=also)
        return view

    return declare


def caller() -> Caller:
    """Who sent this request. Public and admin routes have no caller."""
    admitted: Caller = g.caller
    return admitted


def buyer(options: Options) -> Caller:
    """The caller, who is charged only once for a request repeated under one Idempotency-Key."""
    asker = caller()
    if not (key := request.headers.get(IDEMPOTENCY_HEADER)):
        return asker
    # A later try may accept the page that an earlier one left in the cache.
    asked = {name: value for name, value in dump(options).items() if name != "max_age"}
    digest = key_of(key, asker.payer.kind, request.path, asked)
    return replace(asker, receipt=Receipt(digest, asker.request_id))


def submitter(idempotency_header: str = IDEMPOTENCY_HEADER) -> Submitter:
    """The caller, as the maker of a job."""
    idempotency_key = request.headers.get(idempotency_header)
    return Submitter(caller().payer, request_context(), idempotency_key, caller().key_id)


def require(scope: str) -> None:
    if scope not in caller().scopes:
        raise Problem(Code.INSUFFICIENT_SCOPE, f"The key lacks the scope `{scope}`.")


def count_as(calls: int) -> None:
    """Count this request, which has counted as one so far, as that many against its key's rate."""
    if g.rate and calls > 1:
        g.rate = services().authenticator.recount(caller().key_id, g.rate, calls)
        g.rate.check(calls)


def admit() -> None:
    """Runs before every request."""
    # Without a route there is only a 404 or 405 to give.
    view = current_app.view_functions.get(request.endpoint or "")
    scope = getattr(view, "scope", "undeclared") if view else PUBLIC
    if scope == PUBLIC:
        _admit_anyone()
    elif scope == ADMIN:
        admit_admin()
    else:
        _admit_caller(calls=int(getattr(view, "counted", True)))
        if getattr(view, "also", None) not in caller().scopes:
            require(scope)


def admit_admin() -> None:
    services().authenticator.admit_admin(
        request.headers.get(ADMIN_HEADER, "").strip(), client_address()
    )


def admit_keyless() -> bool:
    """Whether the server needs no key. If so, this refuses any request from outside."""
    if not needs_no_key():
        return False
    if refusal := keyless.refusal(may_be_cross_site=cors.is_named_origin()):
        raise refusal
    return True


def admit_any_key() -> None:
    """For a public route that needs a valid key, but no scope."""
    _admission(calls=0)


def add_rate_headers(response: Response) -> Response:
    if rate := g.get("rate"):
        response.headers.add("X-RateLimit-Limit", str(rate.limit))
        response.headers.add("X-RateLimit-Remaining", str(rate.remaining))
        response.headers.add("X-RateLimit-Reset", str(math.ceil(rate.resets_in)))
    return response


def needs_no_key() -> bool:
    is_local = is_loopback(services().settings.listen_host)
    return is_local and not services().authenticator.has_credentials()


def _admit_anyone() -> None:
    refusal = keyless.refusal(may_be_cross_site=keyless.is_navigation() or cors.is_named_origin())
    # Health checks must answer without Redis, so only a doubtful request asks it.
    with suppress(RedisError):
        if refusal and needs_no_key():
            raise refusal


def _admit_caller(calls: int) -> None:
    admitted = _admission(calls)
    route = request.url_rule.rule if request.url_rule else ""
    scopes = admitted.scopes
    payer = Payer(admitted.account, route, admitted.kind, "browser" in scopes, "sessions" in scopes)
    g.caller = Caller(payer, request_id(), scopes, admitted.key_id, admitted.has_budget)
    g.rate = admitted.rate
    if admitted.rate:
        admitted.rate.check()


def _admission(calls: int) -> Admission:
    # Some clients insist on sending a key, so a server that has none takes any.
    if admit_keyless():
        return services().authenticator.admit_without_key(calls)
    return services().authenticator.admit(_sent_key(), client_address(), calls)


def _sent_key() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    bearer = token if scheme.lower() == "bearer" else ""
    keys = {bearer.strip(), request.headers.get("X-API-Key", "").strip()} - {""}
    if not keys:
        raise Problem(Code.MISSING_KEY, "This server needs an API key, and the request has none.")
    if len(keys) > 1:
        raise Problem(Code.INVALID_KEY, "Authorization and X-API-Key hold different keys.")
    return keys.pop()
