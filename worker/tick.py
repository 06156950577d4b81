"""Periodic tasks. Every worker runs them all, and each is safe when many do."""

import asyncio
from collections.abc import Awaitable, Callable

from worker.jobs import retention
from worker.jobs.dispatch import dispatch
from worker.monitors.checks import start_due_checks
from worker.runtime import Runtime
from worker.webhooks.delivery import deliver_due


async def dispatch_crawls(runtime: Runtime) -> None:
    await asyncio.to_thread(dispatch, runtime.backend.redis)


async def renew_permits(runtime: Runtime) -> None:
    await runtime.limiter.renew()


async def apply_retention(runtime: Runtime) -> None:
    await asyncio.to_thread(retention.apply, runtime.backend)


# Each task, and the seconds between its runs.
PERIODIC_TASKS: list[tuple[Callable[[Runtime], Awaitable[None]], float]] = [
    (dispatch_crawls, 1),
    (renew_permits, 2),
    (deliver_due, 0.25),
    (start_due_checks, 0.25),
    (apply_retention, 5),
]
