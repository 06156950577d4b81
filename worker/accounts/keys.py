"""API keys. Only a digest of each is kept."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from secrets import token_hex
from typing import Any

from redis import Redis
from ulid import ULID

from lacewing.accounts import SCOPES, Key, KeyKind, NewKey, Scope
from lacewing.options.accounts import KeyOptions
from lacewing.problems import Code, Problem
from lacewing.times import iso_time
from worker.accounts.consumers import OPERATOR
from worker.backend import read_hash
from worker.scripts import Script

MAX_KEYS = 100

_ISSUE = Script("accounts/lua/issue.lua")
_ADOPT = Script("accounts/lua/adopt.lua")
_REVOKE = Script("accounts/lua/revoke.lua")
# For this long, whoever still sends a revoked key is told so.
_REVOKED_SECONDS = 30 * 86_400


def digest_of(secret: str) -> str:
    """The keys that we make are random and long, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def issue(client: Redis, account: str, options: KeyOptions) -> NewKey:
    """By default a live key with every scope."""
    return _issue(client, options, account=account, profile={})


def sign_up(
    client: Redis, profile: Mapping[str, Any], options: KeyOptions, *, inherits: bool = False
) -> NewKey:
    """A new account's first key. If it `inherits`, it is the operator's, unless that is taken."""
    heir = inherits and OPERATOR
    return _issue(client, options, account=str(ULID()), profile=_texts(profile), heir=heir)


def _issue(client: Redis, options: KeyOptions, **owner: Any) -> NewKey:
    kind = options.kind or "live"
    secret = f"lw_{kind}_{token_hex(24)}"
    digest = digest_of(secret)
    record = _record(kind, options.scopes or SCOPES, label=options.label, prefix=secret[:12])
    if not _ISSUE(client, digest=digest, key=record, max_keys=MAX_KEYS, **owner):
        raise Problem(
            Code.CONFLICT,
            f"The account has {MAX_KEYS} keys, the most allowed.",
            hint="Revoke one that is no longer used.",
        )
    return NewKey(**vars(_read(client, digest)), api_key=secret)


def adopt(client: Redis, configured: Sequence[str]) -> None:
    """Make an account for each key of LACEWING_API_KEYS that has none."""
    entries = [
        {
            "digest": digest_of(secret),
            "account": str(ULID()),
            "key": _record("live", SCOPES, label="LACEWING_API_KEYS", configured=1),
        }
        for secret in configured
    ]
    _ADOPT(client, keys=entries, heir=OPERATOR)


def of_account(client: Redis, account: str) -> list[Key]:
    """Those not revoked, oldest first."""
    digests: Any = client.hgetall(f"lw:account:{account}:keys")
    return [_read(client, digest.decode()) for _, digest in sorted(digests.items())]


def id_of(client: Redis, secret: str) -> str | None:
    found: Any = client.hget(f"lw:key:{digest_of(secret)}", "id")
    return found.decode() if found else None


def revoke(client: Redis, key: Key) -> None:
    _REVOKE(client, account=key.consumer_id, id=key.id, seconds=_REVOKED_SECONDS)


def were_issued(client: Redis) -> bool:
    """Whether a key was ever made. Revoking them all does not change that."""
    return bool(client.exists("lw:keys:issued"))


def _record(kind: KeyKind, scopes: Iterable[Scope], **more: Any) -> dict[str, str]:
    in_order = " ".join(sorted(set(scopes), key=SCOPES.index))
    return _texts({"id": ULID(), "kind": kind, "scopes": in_order, **more})


def _texts(fields: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in fields.items() if value is not None}


def _read(client: Redis, digest: str) -> Key:
    record: dict[str, Any] = read_hash(client, f"lw:key:{digest}")
    return Key(
        id=record["id"],
        consumer_id=record["account"],
        label=record.get("label"),
        kind=record["kind"],
        scopes=record["scopes"].split(),
        prefix=record.get("prefix"),
        created_at=iso_time(float(record["created"])),
        last_used_at=iso_time(float(record["used"])) if "used" in record else None,
    )
