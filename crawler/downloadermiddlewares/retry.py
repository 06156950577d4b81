"""Trying again after a failure that may pass, and standing back when a host asks for it."""

import asyncio
import random
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.fetching.hosts import HostLimiter
from crawler.fetching.responses import retry_after
from crawler.fetching.state import fetch_of
from crawler.resources import resources_of
from lacewing.problems import Code, Problem
from lacewing.urls import host_of

MAX_ATTEMPTS = 3
FIRST_BACKOFF_SECONDS = 0.25
# One wrong header must not shut every user out of a host for days.
MAX_PAUSE_SECONDS = 3600
_PASSING_CLIENT_ERRORS = (408, 429)


class RetryMiddleware:
    def __init__(self, limiter: HostLimiter) -> None:
        self._limiter = limiter

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(resources_of(crawler).limiter)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (500 <= response.status < 600 or response.status in _PASSING_CLIENT_ERRORS):
            return response
        if pause := retry_after(response):
            await self._limiter.pause(host_of(request.url), min(pause, MAX_PAUSE_SECONDS))
        return await _again(request, response, pause or 0) or response

    async def process_exception(
        self, request: Request, exception: Exception
    ) -> Request | Response | None:
        fetch = fetch_of(request)
        if not isinstance(exception, Problem):
            return None
        if exception.code is Code.HOST_BUSY and fetch.last_failure:
            # With no turn for another attempt, the last one's outcome is the one to report.
            if isinstance(fetch.last_failure, Problem):
                raise fetch.last_failure
            fetch.attempt = MAX_ATTEMPTS
            return fetch.last_failure
        # A failure to get robots.txt has had its own attempts.
        if exception.code is Code.UNREACHABLE and not fetch.awaits_robots:
            return await _again(request, exception)
        return None


async def _again(
    request: Request, failure: Response | Problem, at_least: float = 0
) -> Request | None:
    """The request, once it is time to repeat it, or None if it is not to be repeated."""
    fetch = fetch_of(request)
    backoff = FIRST_BACKOFF_SECONDS * 2 ** (fetch.attempt - 1) * random.uniform(0.5, 1.5)
    wait = max(backoff, at_least)
    is_safe = request.method in ("GET", "HEAD")
    if not is_safe or fetch.attempt >= MAX_ATTEMPTS or wait >= fetch.remaining:
        return None
    fetch.attempt += 1
    fetch.last_failure = failure
    await asyncio.sleep(wait)
    return request
