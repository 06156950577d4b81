"""A monitor's checks in its session."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace
from http.cookiejar import CookieJar

from crawler.fetching.state import Fetch
from crawler.scraping import Scraped
from lacewing.problems import Code, Problem
from lacewing.urls import host_of
from worker.monitors.records import Monitor
from worker.runtime import Runtime
from worker.sessions import logins, using


async def cookies_of(runtime: Runtime, monitor: Monitor) -> CookieJar:
    if not (session := monitor.options.session):
        return CookieJar()
    return await asyncio.to_thread(using.snapshot, runtime.backend.redis, monitor.account, session)


async def hold_session(runtime: Runtime, monitor: Monitor) -> None:
    """The API does this too, but did not for a monitor of format 1."""
    if session := monitor.options.session:
        await asyncio.to_thread(
            using.hold, runtime.backend.redis, monitor.account, session, monitor.id
        )


async def new_fetch(runtime: Runtime, monitor: Monitor) -> Fetch:
    cookies = await cookies_of(runtime, monitor)
    # `timeout` starts after this wait, so that many monitors of one host do not fail each other.
    permit = await runtime.limiter.acquire(host_of(monitor.options.url), deadline=math.inf)
    return Fetch.for_options(
        monitor.options,
        permit=permit,
        cookies=cookies,
        may_render=monitor.payer.may_render,
        watches="full",
    )


async def scrape_logged_in(
    runtime: Runtime, monitor: Monitor, scrape: Callable[[Fetch], Awaitable[Scraped]]
) -> Scraped:
    """A check reads a copy of its session, and takes the session itself only to log it in."""
    session = monitor.options.session
    try:
        return await scrape(await new_fetch(runtime, monitor))
    except Problem as problem:
        is_logged_out = problem.code is Code.LOGIN_REQUIRED
        if not (session and is_logged_out and await logins.has_login(runtime, session)):
            raise
    fetch = Fetch.for_options(monitor.options, may_render=monitor.payer.may_render, watches="full")
    # There is a wait for the session, then the page, the login and the page again.
    fetch.timeout *= 3
    async with using.writing(
        runtime.redis, runtime.worker_id, monitor.account, session, fetch.deadline
    ) as fetch.cookies:
        # Another monitor may have logged it in meanwhile, so the page is tried first.
        return await logins.logged_in(
            runtime,
            monitor.account,
            session,
            fetch,
            lambda: scrape(replace(fetch, hops=[], redirected_from=[])),
        )


async def log_in_for_crawl(runtime: Runtime, monitor: Monitor) -> None:
    """A crawl cannot change its session, so its first page is tried before it starts."""
    options = monitor.options
    if not (options.session and await logins.has_login(runtime, options.session)):
        return

    async def scrape(fetch: Fetch) -> Scraped:
        fetch.may_match_nothing = True
        scraper = runtime.spider.scraper
        return await scraper.scrape(options.url, options.for_page(None), fetch, yields_item=False)

    try:
        await scrape_logged_in(runtime, monitor, scrape)
    except Problem as problem:
        # Any other is the crawl's to meet, which waits for a site that is down.
        if problem.code is Code.LOGIN_REQUIRED:
            raise
