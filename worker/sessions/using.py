"""A session in use: one scrape at a time may change it, while jobs and monitors read a copy."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from secrets import token_hex
from typing import Any

import orjson
import redis.asyncio

from crawler.sessions import Session
from lacewing.options.sessions import MAX_STATE_BYTES
from lacewing.problems import Code, Problem
from worker.scripts import Script
from worker.sessions.records import no_such_session

# A job's end deletes its copy. This is for one whose job was refused.
_COPY_SECONDS = 7 * 86_400
# After its deadline, a writer has this long to save.
_SAVING_SECONDS = 5
_POLL_SECONDS = 0.02

_BORROW = Script("sessions/lua/borrow.lua")
_SAVE = Script("sessions/lua/save.lua")
_HOLD = Script("sessions/lua/hold.lua")
_COPY = Script("sessions/lua/copy.lua")


@asynccontextmanager
async def writing(
    client: redis.asyncio.Redis, worker_id: str, account: str, session_id: str, deadline: float
) -> AsyncIterator[Session]:
    """Wait for the session until `deadline` (monotonic). It is saved however the block ends."""
    claim = {
        "id": _checked(session_id),
        "account": account,
        "writer": f"{worker_id} {token_hex(8)}",
    }
    while True:
        seconds = max(deadline - time.monotonic(), 0) + _SAVING_SECONDS
        login = await _BORROW.run_async(client, seconds=seconds, **claim)
        if not (login and login.get("busy")):
            break
        if time.monotonic() + _POLL_SECONDS >= deadline:
            raise Problem(
                Code.CONFLICT,
                "Other scrapes held the session for all of `timeout`.",
                hint="Use a session for one scrape at a time, or send a batch, which reads a copy.",
                retryable=True,
            )
        await asyncio.sleep(_POLL_SECONDS)
    session = _session(login, session_id, is_saved=True)
    try:
        yield session
    finally:
        await _SAVE.run_async(client, **claim, **_to_save(session))


def snapshot(
    client: redis.Redis, account: str, session_id: str, job_id: str | None = None
) -> Session:
    """A copy that is never saved. A job gets the same one even if the session changes or goes."""
    for_job = {"job": job_id, "seconds": _COPY_SECONDS} if job_id else {}
    login = _COPY(client, id=_checked(session_id), account=account, **for_job)
    return _session(login, session_id, is_saved=False)


def hold(
    client: redis.Redis, account: str, session_id: str | None, monitor_id: str, holds: bool = True
) -> None:
    """A session stays for as long as a monitor holds it, however seldom that checks."""
    if session_id and session_id.isalnum():
        _HOLD(client, id=session_id, account=account, monitor=monitor_id, holds=holds)


def _session(login: Any, session_id: str, *, is_saved: bool) -> Session:
    if not login:
        raise no_such_session(session_id)
    selector = login["logged_in_selector"] or None
    return Session.from_state(orjson.loads(login["state"]), selector, is_saved=is_saved)


def _to_save(session: Session) -> dict[str, str]:
    """A site's offline cache can outgrow the limit. The login is then kept without it."""
    whole = session.state()
    without_databases = [origin | {"indexedDB": []} for origin in whole["origins"]]
    for origins in (whole["origins"], without_databases, []):
        if len(state := orjson.dumps(whole | {"origins": origins})) <= MAX_STATE_BYTES:
            return {"state": state.decode()}
    return {}


def _checked(session_id: str) -> str:
    if not session_id.isalnum():
        raise no_such_session(session_id)
    return session_id
