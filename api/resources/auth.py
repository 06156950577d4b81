"""Sign-up, and an account's keys."""

from dataclasses import replace

from flask import request

from api import access
from api.access import ADMIN_HEADER, PUBLIC, caller
from api.answers import Listing, Paging, id_in, page_of
from api.clients import client_address
from api.routing import Routes
from api.services import services
from lacewing.accounts import SCOPES, Key, NewKey
from lacewing.options.accounts import KeyOptions, Profile
from lacewing.problems import Code, Problem
from worker.accounts import keys

routes = Routes("auth", "/v1/auth", "Accounts and their keys.", "keys")


@routes.serve(
    "POST",
    "/signup",
    scope=PUBLIC,
    statuses=[201],
    headers={ADMIN_HEADER: "Needed unless sign-up is open, or the server needs no key yet."},
)
def sign_up(profile: Profile) -> NewKey:
    """Make an account and its first key, which is shown only now."""
    authenticator = services().authenticator
    by_operator = _is_operator()
    if not by_operator:
        authenticator.count_sign_up(client_address())
    authenticator.adopt_configured_keys()
    fields = vars(profile) | {"monthly_credits": authenticator.settings.signup_credits}
    return keys.sign_up(services().backend.redis, fields, KeyOptions(), by_operator=by_operator)


def _is_operator() -> bool:
    if access.admit_keyless():
        return True
    if services().authenticator.settings.open_signup and ADMIN_HEADER not in request.headers:
        return False
    access.admit_admin()
    return True


@routes.serve("POST", "/keys", statuses=[201])
def make_key(wanted: KeyOptions) -> NewKey:
    """Make a key, which is shown only now. By default it is like the key that asks for it."""
    scopes = wanted.scopes or [scope for scope in SCOPES if scope in caller().scopes]
    granted = replace(wanted, kind=wanted.kind or caller().payer.kind, scopes=scopes)
    for scope in scopes:
        access.require(scope)
    if granted.kind == "live":
        _require_live_key("make")
    return keys.issue(services().backend.redis, caller().account, granted)


@routes.serve("GET", "/keys")
def list_keys(paging: Paging) -> Listing[Key]:
    """This account's keys, oldest first."""
    after = id_in(paging.cursor) or ""
    return page_of(((key.id, key) for key in _own_keys() if key.id > after), paging)


@routes.serve("DELETE", "/keys/<key_id>")
def revoke_key(key_id: str) -> Key:
    """Revoke a key, from the next request on. Jobs that it started go on."""
    key = next((key for key in _own_keys() if key.id == key_id), None)
    if not key:
        hint = "Give the key's `id`, as GET /v1/auth/keys lists it, not the key itself."
        raise Problem(Code.NOT_FOUND, "This account has no key with that id.", hint=hint)
    if key.kind == "live":
        _require_live_key("revoke")
    keys.revoke(services().backend.redis, key)
    return key


def _own_keys() -> list[Key]:
    return keys.of_account(services().backend.redis, caller().account)


def _require_live_key(verb: str) -> None:
    if caller().payer.kind == "test":
        detail = f"A test key cannot {verb} a live key."
        raise Problem(Code.INSUFFICIENT_SCOPE, detail, hint="Send a live key.")
