"""Typed sites as they run in a worker. Importing this loads every site."""

import asyncio
import math
from dataclasses import asdict
from functools import cache
from typing import Any

import orjson
import redis
import redis.asyncio

from crawler.fetching.hosts import Permit
from crawler.fetching.state import Fetch
from lacewing.decoding import build
from lacewing.extraction import Extraction
from lacewing.options.typed import ExtractRequest
from lacewing.problems import Code, Problem
from sites import registry
from sites.authoring import Site
from sites.catalog.entries import Address, Mismatch
from sites.describing import describe
from sites.envelopes.builder import EnvelopeBuilder, failed
from sites.envelopes.records import Record
from sites.scraping.scraper import SiteScraper
from worker.calls.call import Call
from worker.hosts import RedisHostLimiter
from worker.runtime import Runtime
from worker.typed import drift
from worker.typed.cache import RecordCache, shared_cursors

# How long a caller may queue behind a site's rate limit.
_QUEUE_SECONDS = 5.0
_records = cache(RecordCache)


async def extract(runtime: Runtime, request: ExtractRequest, *, may_render: bool) -> Extraction:
    """A whole request, for work that is already in a worker. Its `credits` are not yet charged.

    No one waits for it, so it waits out the rate limit and reads all the pages asked for: a monitor
    would take a shorter list for a change. Raises `Problem` only for a malformed request.
    """
    client = runtime.backend.redis
    try:
        builder = EnvelopeBuilder(
            registry.installed().catalog, shared_cursors(client), request, timed=False
        )
    except Mismatch as mismatch:
        return failed(mismatch)
    site = registry.installed().spider(builder.site.domain)
    while address := builder.wanted:
        cached = await asyncio.to_thread(_records(client).get, builder.site, address)
        if not builder.takes_cached(cached):
            fetch = Fetch(timeout=request.timeout, may_render=may_render)
            try:
                builder.add(*await _refresh(runtime, site, address, fetch))
            except Problem as problem:
                builder.fail(problem, cached)
    return build(Extraction, orjson.loads(orjson.dumps(builder.envelope().to_dict())))


async def describe_sites(*_: object) -> dict[str, Any]:
    """The call that gives an API process its catalog."""
    return asdict(registry.installed().catalog)


async def fetch_page(
    runtime: Runtime,
    call: Call,
    domain: str,
    revision: str,
    page: dict[str, Any],
    newer_than: float,
) -> str:
    """The function behind each page that the API could not take from the cache: its record."""
    address = Address(**page)
    if not (site := registry.find_site(domain, revision)):
        raise Problem(
            Code.UNAVAILABLE,
            f"A worker has other code or settings for {domain} than the one that described it.",
            hint="Try again after an upgrade. Give every worker the same sites and mirrors.",
        )
    entry = describe(type(site)).entry
    # Another call may have ended between the caller's look at the cache and this one's start.
    record = await asyncio.to_thread(_records(runtime.backend.redis).get, entry, address)
    if not record or record.extracted_at <= newer_than:
        fetch = Fetch(timeout=call.seconds, urgent=True, may_render=call.may_render)
        try:
            with call.timing("extract"):
                record, call.trace.credits = await _refresh(runtime, site, address, fetch)
        finally:
            call.trace.hops += map(vars, fetch.hops)
        call.trace.strategy = "dynamic" if entry.needs_browser else "static"
    return record.encode().decode()


async def _refresh(
    runtime: Runtime, site: Site, address: Address, fetch: Fetch
) -> tuple[Record, int]:
    """Only a whole, valid page reaches the cache."""
    entry, client = describe(type(site)).entry, runtime.backend.redis
    scraper = runtime.spider.scraper
    sites = _site_scraper(runtime.redis, runtime.limiter)
    max_wait = min(fetch.remaining / 2, _QUEUE_SECONDS) if fetch.urgent else math.inf
    try:
        extracted, credits = await sites.scrape(site, address, scraper, fetch, max_wait)
    except Problem as problem:
        await asyncio.to_thread(drift.note, client, entry, entry.page_at(address), problem)
        raise
    record = Record.of(extracted)
    await asyncio.to_thread(_records(client).put, entry, address, record)
    await asyncio.to_thread(drift.note, client, entry, entry.page_at(address), extracted.data)
    return record, credits


@cache
def _site_scraper(client: redis.asyncio.Redis, renewing: RedisHostLimiter) -> SiteScraper:
    """Its child processes end with this one."""

    class SiteLimiter(RedisHostLimiter):
        """Hands its permits to the worker's own limiter, whose leases the heartbeat renews."""

        def hold(self, permit: Permit) -> None:
            renewing.hold(permit)

        def release(self, permit: Permit) -> None:
            renewing.release(permit)

    return SiteScraper(registry.find_site, lambda pace: SiteLimiter(pace, client))
