"""Starting the checks that are due, and the RQ job that makes one."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from redis import RedisError
from redis.asyncio import Redis

from crawler.crawling.context import MAX_CRASHES
from lacewing.problems import Code, Problem
from worker import leases, logs, metrics, queues
from worker.accounts import ledger
from worker.hosts import RedisDown
from worker.monitors import logins, records, sites
from worker.monitors.conditions import judge
from worker.monitors.pages import check_page, check_resource
from worker.monitors.recording import record_check
from worker.monitors.records import Finding, Monitor
from worker.runtime import Runtime
from worker.scripts import Script

CHECKS_AT_ONCE = 128
# Room for a Crawl-delay's queue, and for a typed list's pages.
_MAX_CHECK_SECONDS = 3600
# A Redis that reads but refuses to write makes each try fetch the page again.
_RETRY_SECONDS = leases.LEASE_SECONDS / 2
_CROWDING = {"per_worker": CHECKS_AT_ONCE, "per_host": 16, "looked_at": 1000, "spacing": 0.02}
# The crawl's end wakes its monitor. Looking in between costs little, and proves it is still there.
_CRAWL_PATIENCE_SECONDS = 300

_CLAIM = Script("monitors/lua/claim.lua")
_PARK = Script("monitors/lua/park.lua")

logger = logging.getLogger(__name__)


async def start_due_checks(runtime: Runtime) -> None:
    """A lease is renewed once its check runs, so one whose RQ job is lost just expires."""
    if claimed := await claim_due(runtime.redis):
        client, function = runtime.backend.redis, "worker.monitors.checks.run_check"
        await asyncio.to_thread(queues.enqueue_leased, client, queues.CHECKS, function, claimed)


async def claim_due(client: Redis) -> dict[str, str]:
    """New leases, each with its monitor."""
    granted = await _CLAIM.run_async(client, **_CROWDING, **leases.terms())
    return {lease["id"]: lease["subject"] for lease in granted}


async def run_check(runtime: Runtime, monitor_id: str, lease: str) -> None:
    """Waits for Redis if need be: a lease that expired would count against the check."""
    with runtime.leases.hold(lease):
        async with asyncio.timeout(_MAX_CHECK_SECONDS):
            while not runtime.stopping.is_set():
                with suppress(RedisError, RedisDown):
                    await _check_and_record(runtime, monitor_id, lease)
                    return
                await asyncio.sleep(_RETRY_SECONDS)


async def _check_and_record(runtime: Runtime, monitor_id: str, lease: str) -> None:
    monitor = await asyncio.to_thread(records.find, runtime.backend, monitor_id)
    if not monitor or monitor.lease != lease:
        return
    logs.working_on(account=monitor.account, monitor_id=monitor_id)
    if outcome := await _outcome(runtime, monitor):
        await asyncio.to_thread(record_check, runtime.backend, monitor, outcome)
    if isinstance(outcome, Problem):
        raise outcome  # For RQ's list of failed jobs.


async def _outcome(runtime: Runtime, monitor: Monitor) -> Finding | Problem | None:
    """None while the check waits for its crawl."""
    try:
        finding = await _check(runtime, monitor)
        return finding and await asyncio.to_thread(_with_verdict, runtime, monitor, finding)
    except (RedisError, RedisDown):
        raise
    except Problem as problem:
        await metrics.add_one(runtime.redis, metrics.error("monitor", problem.code.wire_name))
        return problem
    except Exception as error:  # Recorded, or the monitor would be tried again without end.
        logger.exception("Monitor %s failed", monitor.id)
        return Problem(Code.INTERNAL, f"The check raised {type(error).__name__}.")


def _with_verdict(runtime: Runtime, monitor: Monitor, finding: Finding) -> Finding:
    before = records.readings(runtime.backend, monitor)
    verdict = judge(monitor.options, finding.pages, finding.changes, before, not monitor.hash)
    return replace(finding, verdict=verdict)


async def _check(runtime: Runtime, monitor: Monitor) -> Finding | None:
    if monitor.is_outdated:
        raise Problem(Code.CONFLICT, "The monitor was changed as its check began.")
    if monitor.crashes >= MAX_CRASHES:
        raise Problem(
            Code.TOO_COMPLEX,
            f"{MAX_CRASHES} workers in a row stopped before they had finished this check.",
            hint="The page may need more memory than a worker has; see the workers' logs.",
        )
    await logins.hold_session(runtime, monitor)
    if monitor.options.scope == "site":
        return await _check_site(runtime, monitor)
    price = monitor.payer.price_of(monitor.options)
    await asyncio.to_thread(ledger.require, runtime.backend.redis, monitor.payer, price)
    check = check_page if monitor.options.scope == "page" else check_resource
    return await check(runtime, monitor)


async def _check_site(runtime: Runtime, monitor: Monitor) -> Finding | None:
    await sites.prepare(runtime, monitor)
    job = await asyncio.to_thread(sites.crawl_of, runtime.backend, monitor)
    if not job.is_open:
        return await sites.conclude(runtime.backend, monitor, job)
    await _PARK.run_async(
        runtime.redis,
        id=monitor.id,
        lease=monitor.lease,
        crawl=job.id,
        patience=_CRAWL_PATIENCE_SECONDS,
    )
    return None
