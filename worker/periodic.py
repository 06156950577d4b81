"""Periodic tasks. Every worker runs them all, and each is safe when many do."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from redis import RedisError

from lacewing.problems import Problem
from worker.hosts import RedisDown
from worker.jobs import retention
from worker.jobs.dispatch import dispatch
from worker.monitors.checks import start_due_checks
from worker.runtime import Runtime
from worker.scripts import Script
from worker.webhooks.delivery import deliver_due

_CLOCK = Script("lua/clock.lua")

logger = logging.getLogger(__name__)


async def run_periodic_tasks(runtime: Runtime) -> None:
    await asyncio.gather(
        _every(1, "Dispatch", partial(asyncio.to_thread, dispatch, runtime.backend.redis)),
        _every(1, "Checking the clock", partial(_check_clock, runtime)),
        _every(2, "Renewing permits", runtime.limiter.renew),
        _every(0.25, "Sending webhooks", partial(deliver_due, runtime)),
        _every(0.25, "Starting checks", partial(start_due_checks, runtime)),
        _every(5, "Retention", partial(asyncio.to_thread, retention.apply, runtime.backend)),
    )


async def _check_clock(runtime: Runtime) -> None:
    if step := await _CLOCK.run_async(runtime.redis):
        logger.warning("Redis's clock was set back by %.0f s. Waits were moved with it.", step)


async def _every(seconds: float, name: str, task: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await task()
        except (RedisError, RedisDown) as error:
            logger.debug("%s is waiting for Redis: %s", name, error)
        except Problem as problem:
            logger.warning("%s: %s", name, problem)
        except Exception:
            logger.exception("%s failed", name)
        await asyncio.sleep(seconds)
