"""Sign-up, and an account's keys."""

from dataclasses import replace

from flask import request

from api import access
from api.access import ADMIN_HEADER, PUBLIC, caller
from api.answers import Listing, Paging, id_in, page_of
from api.clients import client_address
from api.routing import Routes
from api.services import services
from lacewing.accounts import SCOPES, Key, KeyWork, NewKey
from lacewing.options.accounts import KeyOptions, Profile, RevokeOptions
from lacewing.problems import Code, Problem, invalid
from worker.accounts import key_work, keys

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
    # Only a keyless caller is known to be the operator in person. One with the admin secret may
    # be making the account for someone else.
    is_keyless = access.admit_keyless()
    if not is_keyless:
        _admit_sign_up()
    authenticator.adopt_configured_keys()
    fields = vars(profile) | {"monthly_credits": authenticator.settings.signup_credits}
    return keys.sign_up(services().backend.redis, fields, KeyOptions(), inherits=is_keyless)


def _admit_sign_up() -> None:
    authenticator = services().authenticator
    if authenticator.settings.open_signup and ADMIN_HEADER not in request.headers:
        authenticator.count_sign_up(client_address())
    else:
        access.admit_admin()


@routes.serve("POST", "/keys", statuses=[201])
def make_key(wanted: KeyOptions) -> NewKey:
    """Make a key, which is shown only now. By default it is like the key that asks for it."""
    scopes = wanted.scopes or [scope for scope in SCOPES if scope in caller().scopes]
    granted = replace(wanted, kind=wanted.kind or caller().payer.kind, scopes=scopes)
    for scope in scopes:
        access.require(scope)
    if granted.kind == "live":
        _require_live_key("make")
    if not caller().key_id and (granted.kind == "test" or "keys" not in scopes):
        raise invalid(
            "The first key must be a live key with the scope `keys`: from then on every caller"
            " needs a key, and no other could make one.",
            "Make a key for yourself first, and this one with it.",
        )
    return keys.issue(services().backend.redis, caller().account, granted)


@routes.serve("GET", "/keys")
def list_keys(paging: Paging) -> Listing[Key]:
    """This account's keys, oldest first."""
    after = id_in(paging.cursor) or ""
    return page_of(((key.id, key) for key in _own_keys() if key.id > after), paging)


@routes.serve("GET", "/keys/<key_id>")
def show_key(key_id: str) -> KeyWork:
    """A key, with the jobs and monitors that it started and that still run."""
    return key_work.work_of(services().backend, _own_key(key_id))


@routes.serve("DELETE", "/keys/<key_id>")
def revoke_key(options: RevokeOptions, key_id: str) -> KeyWork:
    """Revoke a key, from the next request on. The answer lists the jobs and monitors that go on."""
    key = _own_key(key_id)
    if key.kind == "live":
        _require_live_key("revoke")
    return key_work.revoke(services().backend, key, stop_work=options.stop_work)


def _own_key(key_id: str) -> Key:
    key = next((key for key in _own_keys() if key.id == key_id), None)
    if not key:
        hint = "Give the key's `id`, as GET /v1/auth/keys lists it, not the key itself."
        raise Problem(Code.NOT_FOUND, "This account has no key with that id.", hint=hint)
    return key


def _own_keys() -> list[Key]:
    return keys.of_account(services().backend.redis, caller().account)


def _require_live_key(verb: str) -> None:
    if caller().payer.kind == "test":
        detail = f"A test key cannot {verb} a live key."
        raise Problem(Code.INSUFFICIENT_SCOPE, detail, hint="Send a live key.")
