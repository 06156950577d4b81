"""Making, describing and deleting an account's sessions."""

from collections.abc import Iterator
from typing import Any

import orjson
from redis import Redis
from ulid import ULID

from lacewing.options.schema import dump
from lacewing.options.sessions import SessionRequest
from lacewing.problems import Code, Problem
from lacewing.session import CookieBrief, SessionReport
from lacewing.times import iso_time
from worker.backend import read_hash
from worker.scripts import Script

MAX_SESSIONS = 1000

_CREATE = Script("sessions/lua/create.lua")


def create(client: Redis, account: str, request: SessionRequest) -> SessionReport:
    session_id = str(ULID())
    if not _CREATE(
        client,
        id=session_id,
        account=account,
        state=orjson.dumps(request.state).decode(),
        ttl=request.ttl,
        logged_in_selector=request.logged_in_selector or "",
        login=orjson.dumps(dump(request.login)).decode() if request.login else "",
        most=MAX_SESSIONS,
    ):
        detail = f"This account has {MAX_SESSIONS:,} sessions, the most allowed."
        raise Problem(Code.CONFLICT, detail, hint="Delete one that you no longer need.")
    return get(client, account, session_id)


def find(client: Redis, account: str, session_id: str) -> SessionReport | None:
    record = read_hash(client, session_key(session_id)) if session_id.isalnum() else {}
    if record.get("account") != account:
        return None
    return _report(session_id, record, is_held=bool(client.exists(_holders(session_id))))


def get(client: Redis, account: str, session_id: str) -> SessionReport:
    if report := find(client, account, session_id):
        return report
    raise no_such_session(session_id)


def newest(client: Redis, account: str, before: str | None) -> Iterator[SessionReport]:
    """The index also lists sessions that have expired, which are passed over."""
    listed: Any = client.zrange(_index(account), 0, -1)
    for session_id in sorted(map(bytes.decode, listed), reverse=True):
        if (not before or session_id < before) and (report := find(client, account, session_id)):
            yield report


def delete(client: Redis, account: str, session_id: str) -> SessionReport:
    report = get(client, account, session_id)
    client.delete(session_key(session_id), _holders(session_id))
    client.zrem(_index(account), session_id)
    return report


def no_such_session(session_id: str) -> Problem:
    return Problem(
        Code.NOT_FOUND,
        f"There is no session {session_id[:40]!r}.",
        hint="Check the id and the key. A session also goes when it is unused for its `ttl`.",
    )


def _report(session_id: str, record: dict[str, str], *, is_held: bool) -> SessionReport:
    state, ttl, used = orjson.loads(record["state"]), float(record["ttl"]), float(record["used"])
    return SessionReport(
        id=session_id,
        ttl=ttl,
        logged_in_selector=record["logged_in_selector"] or None,
        cookies=list(map(_brief, state["cookies"])),
        origins=[origin["origin"] for origin in state["origins"]],
        created_at=iso_time(float(record["created"])),
        last_used_at=iso_time(used),
        expires_at=None if is_held else iso_time(used + ttl),
        can_log_in="login" in record,
    )


def _brief(cookie: dict[str, Any]) -> CookieBrief:
    expires_at = iso_time(cookie["expires"]) if cookie["expires"] > 0 else None
    return CookieBrief(cookie["name"], cookie["domain"], cookie["path"], expires_at)


def session_key(session_id: str) -> str:
    return f"lw:session:{session_id}"


def _holders(session_id: str) -> str:
    return f"{session_key(session_id)}:monitors"


def _index(account: str) -> str:
    return f"lw:account:{account}:sessions"
