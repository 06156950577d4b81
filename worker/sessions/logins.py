"""Logging a session in again, once its site has logged it out."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import orjson

from crawler.fetching.state import Fetch
from crawler.sessions import Session
from lacewing.options.schema import load
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.sessions import Login
from lacewing.problems import Code, Problem
from worker.runtime import Runtime
from worker.scripts import Script
from worker.sessions.records import session_key

Result = TypeVar("Result")

# A site locks an account whose old password is tried too often.
_PAUSE_SECONDS = 600

_TAKE_LOGIN = Script("sessions/lua/take_login.lua")


async def has_login(runtime: Runtime, session_id: str) -> bool:
    return bool(await runtime.redis.hexists(session_key(session_id), "login"))


async def logged_in(
    runtime: Runtime,
    account: str,
    session_id: str,
    fetch: Fetch,
    attempt: Callable[[], Awaitable[Result]],
) -> Result:
    """What `attempt` gives, after a login if it needs one. `fetch` has the deadline, and the
    session, which the caller must be writing."""
    assert isinstance(fetch.cookies, Session)
    try:
        return await attempt()
    except Problem as problem:
        if problem.code is not Code.LOGIN_REQUIRED or not fetch.may_render:
            raise
        stored = await _TAKE_LOGIN.run_async(
            runtime.redis, id=session_id, account=account, pause=_PAUSE_SECONDS
        )
        if not stored:
            raise
    failure = await _replay(runtime, load(Login, orjson.loads(stored["login"])), fetch)
    try:
        result = await attempt()
    except Problem as problem:
        if problem.code is Code.LOGIN_REQUIRED:
            problem.detail += f" The session's `login` did not help. {failure}".rstrip()
            problem.hint = (
                f"Check its actions. It is tried again in {_PAUSE_SECONDS // 60} minutes."
            )
        raise
    await runtime.redis.delete(f"{session_key(session_id)}:paused")
    return result


async def _replay(runtime: Runtime, login: Login, page: Fetch) -> str:
    """Why it seemed to fail, if it did. A login that lands on an error page may still count."""
    options = ScrapeOptions(actions=login.actions, include_links=False)
    fetch = Fetch(timeout=page.remaining, cookies=page.cookies, urgent=page.urgent)
    try:
        await runtime.spider.scraper.scrape(login.url, options, fetch, yields_item=False)
    except Problem as problem:
        return problem.detail
    return ""
