"""The check of one page, or of a typed site's resource."""

import asyncio
import math
from dataclasses import replace
from functools import partial
from http.cookiejar import CookieJar
from typing import Any

from ada_url import join_url

from crawler.crawling.context import CRASHES_TO_READ_APART
from crawler.crawling.health import MUCH_SHORTER, made_up_name
from crawler.fetching.state import Fetch
from crawler.scraping.templates import TemplateEvidence
from lacewing.changes import Snapshot, compare, page_snapshot
from lacewing.changes.diffs import filled_paths
from lacewing.changes.snapshots import half_read, partly_scanned
from lacewing.options.monitors import MonitorOptions
from lacewing.options.scrape import ScrapeOptions
from lacewing.page import Page
from lacewing.problems import Code, Problem
from lacewing.reading.refusals.error_pages import error_page
from lacewing.reading.source import Reading
from lacewing.urls import host_of
from worker import metrics
from worker.monitors import baselines
from worker.monitors.conditions import Observed
from worker.monitors.observing import observe
from worker.monitors.records import Finding, Monitor
from worker.runtime import Runtime
from worker.sessions import using
from worker.store import Store


async def check_page(runtime: Runtime, monitor: Monitor) -> Finding:
    url, options = monitor.options.url, monitor.options.for_page(monitor.baseline.get("strategy"))
    cookies = await _cookies(runtime, monitor)
    # `timeout` starts after this wait, so that many monitors of one host do not fail each other.
    permit = await runtime.limiter.acquire(host_of(url), deadline=math.inf)
    fetch = Fetch.for_options(
        options,
        permit=permit,
        cookies=cookies,
        may_render=monitor.payer.may_render,
        is_quarantined=monitor.crashes >= CRASHES_TO_READ_APART,
        templates=TemplateEvidence(),
    )
    reading = (await runtime.spider.scraper.scrape(url, options, fetch)).reading
    page, length = reading.page, len(reading.main_text)
    if page.render_error:
        raise half_read(page.render_error)
    if page.partial:
        raise partly_scanned()
    if _may_be_error_page(reading, monitor):
        again = Fetch.for_options(options, cookies=cookies, may_render=fetch.may_render)
        if await _digest_of_made_up_page(runtime, url, options, again) == reading.digest:
            raise error_page(503, page.target_status, " It gives that page for any URL.")
    await metrics.add_one(runtime.redis, metrics.page("monitor", page.strategy))
    task = partial(_snapshot_of, page, monitor.options)
    snapshot = await runtime.spider.scraper.resources.with_patterns(task, monitor.options)
    found = await asyncio.to_thread(_against_baseline, runtime.backend.store, monitor, snapshot)
    found["baseline"] |= {"strategy": page.strategy, "title": page.metadata.title, "length": length}
    observed = replace(observe(page.to_dict(), snapshot.text), url=monitor.url)
    found["pages"] = lambda: [observed]
    return Finding(**found, credits=page.credits, final_url=page.url, warnings=page.warnings)


def _may_be_error_page(reading: Reading, monitor: Monitor) -> bool:
    """Whether a much shorter page of another name has taken the baseline's place."""
    has_shrunk = len(reading.main_text) < MUCH_SHORTER * monitor.baseline.get("length", 0)
    is_renamed = reading.page.metadata.title != monitor.baseline.get("title")
    return bool(reading.digest) and has_shrunk and is_renamed


async def _digest_of_made_up_page(
    runtime: Runtime, url: str, options: ScrapeOptions, fetch: Fetch
) -> str | None:
    made_up = join_url(url, f"/{made_up_name()}")
    try:
        scraped = await runtime.spider.scraper.scrape(made_up, options, fetch, yields_item=False)
    except Problem:
        return None
    return scraped.reading.digest


async def check_resource(runtime: Runtime, monitor: Monitor) -> Finding:
    # This loads every typed site, which a worker that is never asked for one can do without.
    from worker.typed.work import extract

    options = monitor.options
    extraction = await extract(runtime, options.for_resource(), may_render=monitor.payer.may_render)
    if extraction.error:
        raise Problem.from_dict(extraction.error)
    task = partial(Snapshot.of_fields, extraction.data or {}, options.ignore_patterns)
    snapshot = await runtime.spider.scraper.resources.with_patterns(task, options)
    found = await asyncio.to_thread(_against_baseline, runtime.backend.store, monitor, snapshot)
    found["pages"] = lambda: [Observed(monitor.url, None, snapshot.text, extraction.data or {})]
    return Finding(**found, credits=extraction.credits)


async def _cookies(runtime: Runtime, monitor: Monitor) -> CookieJar:
    if not (session := monitor.options.session):
        return CookieJar()
    return await asyncio.to_thread(using.snapshot, runtime.backend.redis, monitor.account, session)


def _snapshot_of(page: Page, options: MonitorOptions) -> Snapshot:
    if page.extracted is not None:
        if not filled_paths(page.extracted):
            detail = "No selector in `extract_schema` matches the page."
            raise Problem(Code.EMPTY, detail, hint="Try them in a scrape, and correct them.")
        return Snapshot.of_fields(page.extracted, options.ignore_patterns)
    snapshot = page_snapshot(page.to_dict(), options.ignore_patterns)
    if not snapshot.text:
        detail = "Nothing is left of the page without its noise and `ignore_patterns`."
        raise Problem(Code.EMPTY, detail, hint="Narrow the patterns or the selectors.")
    return snapshot


def _against_baseline(store: Store, monitor: Monitor, snapshot: Snapshot) -> dict[str, Any]:
    """A finding's `hash`, `baseline` and `changes`."""
    as_before = {"hash": monitor.hash, "baseline": monitor.baseline}
    if snapshot.hash == monitor.hash:
        return as_before
    changes = {}
    if monitor.baseline:
        before = baselines.read(store, monitor.baseline["snapshot"])
        if monitor.options.extract_schema:
            snapshot.check_selectors_still_match(before)
        if not (change := compare(before, snapshot)):
            return as_before
        changes = change.to_dict()
    number, lease = monitor.checks + 1, monitor.lease
    path = baselines.write(store, monitor.id, number, lease, snapshot)
    return {"hash": snapshot.hash, "baseline": {"snapshot": path}, "changes": changes}
