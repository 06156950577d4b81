"""The check of one page, or of a typed site's resource."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from ada_url import join_url

from crawler.crawling.context import CRASHES_TO_READ_APART
from crawler.crawling.health import MUCH_SHORTER, made_up_name
from crawler.fetching.state import Fetch
from crawler.scraping import Scraped
from crawler.scraping.comparing import PageComparer, version_of
from crawler.scraping.templates import TemplateEvidence
from lacewing.changes import Change, Snapshot, judge
from lacewing.changes.diffs import filled_paths
from lacewing.changes.snapshots import half_read, partly_scanned
from lacewing.changes.versions import PageVersion, compared_part
from lacewing.options.monitors import MonitorOptions
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem
from lacewing.reading.refusals.error_pages import error_page
from lacewing.reading.source import Reading
from lacewing.times import iso_time
from lacewing.version import VERSION
from worker import metrics
from worker.monitors import baselines, logins
from worker.monitors.observing import observe
from worker.monitors.records import Finding, Monitor
from worker.runtime import Runtime


async def check_page(runtime: Runtime, monitor: Monitor) -> Finding:
    url, options = monitor.options.url, monitor.options.for_page(monitor.baseline.get("strategy"))
    scraper = runtime.spider.scraper

    async def scrape(fetch: Fetch) -> Scraped:
        fetch.is_quarantined = monitor.crashes >= CRASHES_TO_READ_APART
        fetch.templates = TemplateEvidence()
        return await scraper.scrape(url, options, fetch)

    scraped = await logins.scrape_logged_in(runtime, monitor, scrape)
    reading, new_fetch = scraped.reading, partial(logins.new_fetch, runtime, monitor)
    page, length = reading.page, len(reading.main_text)
    if page.render_error:
        raise half_read(page.render_error)
    if page.partial:
        raise partly_scanned()
    if _may_be_error_page(reading, monitor):
        again = await new_fetch()
        if await _digest_of_made_up_page(runtime, url, options, again) == reading.digest:
            raise error_page(503, page.target_status, " It gives that page for any URL.")
    await metrics.add_one(runtime.redis, metrics.page("monitor", page.strategy))
    is_private = options.is_private or options.redact_pii or url != monitor.url
    version = version_of(scraped, is_private=is_private, keeps_source=True)
    version = replace(version, page=compared_part(page.to_dict()))
    task = partial(_snapshot_of, version, monitor.options)
    snapshot = await scraper.resources.with_patterns(task, monitor.options)
    change = None
    if old := await _baseline(runtime, monitor):
        by_fields = monitor.options.compares_fields
        comparer = PageComparer(scraper, monitor.options, options, by_fields, new_fetch)
        change, version = await comparer.compare(old, version, scraped)
    found = await _found(runtime, monitor, old, version, snapshot, change)
    found["baseline"] |= {"strategy": page.strategy, "title": page.metadata.title, "length": length}
    found["pages"] = lambda: [observe(monitor.url, page.metadata.title, snapshot, monitor.options)]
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
    page = {"extracted": extraction.data or {}, "extracted_at": iso_time()}
    version, old = PageVersion(page, {"reader": VERSION}), await _baseline(runtime, monitor)
    task = partial(_compare_fields, old, version, options)
    snapshot, change = await runtime.spider.scraper.resources.with_patterns(task, options)
    found = await _found(runtime, monitor, old, version, snapshot, change)
    found["pages"] = lambda: [observe(monitor.url, None, snapshot, options)]
    return Finding(**found, credits=extraction.credits)


def _compare_fields(
    old: PageVersion | None, new: PageVersion, options: MonitorOptions
) -> tuple[Snapshot, Change | None]:
    after = new.snapshot(options, by_fields=True)
    return after, judge(
        old.snapshot(options, by_fields=True), after, options
    ).change if old else None


def _snapshot_of(version: PageVersion, options: MonitorOptions) -> Snapshot:
    if options.compares_fields and not filled_paths(version.page["extracted"]):
        detail = "No selector in `extract_schema` matches the page."
        raise Problem(Code.EMPTY, detail, hint="Try them in a scrape, and correct them.")
    snapshot = version.snapshot(options, by_fields=options.compares_fields)
    if not snapshot.text:
        detail = "Nothing is left of the page without its `ignore_patterns`."
        raise Problem(Code.EMPTY, detail, hint="Narrow the patterns or the selectors.")
    return snapshot


async def _baseline(runtime: Runtime, monitor: Monitor) -> PageVersion | None:
    path = monitor.baseline.get("snapshot")
    return await asyncio.to_thread(baselines.read, runtime.backend.store, path) if path else None


async def _found(
    runtime: Runtime,
    monitor: Monitor,
    old: PageVersion | None,
    new: PageVersion,
    snapshot: Snapshot,
    change: Change | None,
) -> dict[str, Any]:
    """A finding's `hash`, `baseline` and `changes`. Noise renews the baseline, but not its hash."""
    path = monitor.baseline.get("snapshot")
    if change or not old or old.memo != new.memo:
        store, number = runtime.backend.store, monitor.checks + 1
        path = await asyncio.to_thread(
            baselines.write, store, monitor.id, number, monitor.lease, new
        )
    return {
        "hash": snapshot.hash if change or not old else monitor.hash,
        "baseline": {"snapshot": path},
        "changes": change.to_dict() if change else {},
    }
