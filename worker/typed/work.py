"""Typed sites as they run in a worker. Importing this loads every site."""

import asyncio
import math
import time
from functools import cache
from typing import Any

import orjson
import redis

from crawler.fetching.state import Fetch
from lacewing.extraction import Extraction
from lacewing.options.typed import ExtractRequest
from lacewing.problems import Code, Problem
from sites import registry
from sites.authoring import Site
from sites.authoring.extractors import Extractors
from sites.authoring.visiting import visit
from sites.catalog.entries import Address
from sites.catalog.mismatch import Mismatch
from worker.runtime import Runtime
from worker.scrapes.cache import CacheSettings
from worker.scrapes.performing import Assignment
from worker.typed import drift, pacing
from worker.typed.answering import Answering, Fetched, failed
from worker.typed.cursors import Cursors
from worker.typed.records import Record, Records


async def extract(runtime: Runtime, request: ExtractRequest, *, may_render: bool) -> Extraction:
    """A whole request, for work that is already in a worker. Its `credits` are not yet charged.

    No one waits for it, so it waits for each turn and reads all the pages asked for: a monitor
    would take a shorter list for a change. Raises `Problem` only for a malformed request.
    """
    client = runtime.backend.redis
    try:
        answering = Answering(registry.installed().catalog, _cursors(client), request, patient=True)
    except Mismatch as mismatch:
        return failed(mismatch)
    site = registry.installed().spider(answering.site.domain)
    while address := answering.wanted:
        cached = await asyncio.to_thread(_records(client).get, answering.site, address)
        if not answering.takes_cached(cached):
            fetch = Fetch(timeout=request.timeout, may_render=may_render)
            try:
                answering.add(await _refresh(runtime, site, address, fetch), cached)
            except Problem as problem:
                answering.add(problem, cached)
    return Extraction.from_dict(orjson.loads(orjson.dumps(answering.envelope().to_dict())))


async def describe_sites(_: Assignment) -> dict[str, Any]:
    """The errand that gives an API process its catalog."""
    return registry.installed().catalog.to_dict()


async def fetch_page(
    assignment: Assignment, domain: str, revision: str, page: dict[str, Any], newer_than: float
) -> str:
    """The errand behind each page that the API could not take from the cache: its record."""
    runtime, address = assignment.runtime, Address(**page)
    if not (site := registry.installed().spider_at(domain, revision)):
        raise Problem(
            Code.UNAVAILABLE,
            f"A worker has other code or settings for {domain} than the one that described it.",
            hint="Try again after an upgrade. Give every worker the same sites and mirrors.",
        )
    entry = site.described().entry
    # Another flight may have landed between the caller's look at the cache and this one's start.
    record = await asyncio.to_thread(_records(runtime.backend.redis).get, entry, address)
    if not record or record.extracted_at <= newer_than:
        fetch = Fetch(timeout=assignment.seconds, urgent=True, may_render=assignment.may_render)
        try:
            with assignment.timing("extract"):
                fetched = await _refresh(runtime, site, address, fetch)
        finally:
            assignment.trace.hops += map(vars, fetch.hops)
        record, assignment.trace.credits = fetched.record, fetched.credits
        assignment.trace.strategy = "dynamic" if entry.needs_browser else "static"
    return record.encode().decode()


async def _refresh(runtime: Runtime, site: Site, address: Address, fetch: Fetch) -> Fetched:
    """Only a whole, valid page reaches the cache."""
    entry, client = site.described().entry, runtime.backend.redis
    scraper = (runtime.waiting if fetch.urgent else runtime.bulk).scraper
    extractors = _extractors()
    patience = min(fetch.remaining / 2, pacing.QUEUE_SECONDS) if fetch.urgent else math.inf
    try:
        async with pacing.turn_at(runtime, entry, patience, fetch.urgent):
            if not fetch.urgent:
                fetch.started = time.monotonic()
            found = await visit(site, address, scraper, fetch)
        extracted = await extractors.read(site, address, found, fetch.remaining)
    except Problem as problem:
        await asyncio.to_thread(drift.note, client, entry, entry.page_at(address), problem)
        raise
    record = Record.of(extracted)
    await asyncio.to_thread(_records(client).put, entry, address, record)
    await asyncio.to_thread(drift.note, client, entry, entry.page_at(address), extracted.data)
    return Fetched(record, found.credits)


@cache
def _extractors() -> Extractors:
    """Its children end with this process."""
    return Extractors()


@cache
def _records(client: redis.Redis) -> Records:
    return Records(client, CacheSettings.from_environment())


@cache
def _cursors(client: redis.Redis) -> Cursors:
    return Cursors.shared_through(client)
