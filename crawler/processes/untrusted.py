"""Work that is quick, unless a caller's selectors or patterns make it endless.

Native code cannot be interrupted, so such work runs in a child that can be killed.
"""

import time
from collections.abc import Callable
from contextlib import suppress

from crawler.processes.pool import OutOfTime, ProcessPool, Result
from lacewing.problems import Code, Problem
from lacewing.reading.source import Observer

QUICK_SECONDS = 0.5


class UntrustedWork:
    """A task that proves slow starts again in a pool apart, where it holds up only its like."""

    def __init__(self, quick: ProcessPool, slow: ProcessPool) -> None:
        self._quick = quick
        self._slow = slow

    async def run(
        self,
        task: Callable[..., Result],
        seconds: float,
        culprit: str,
        observe: Observer | None = None,
    ) -> Result:
        """`culprit` names the options to blame."""
        deadline = time.monotonic() + seconds
        with suppress(OutOfTime):
            return await self._quick.run(task, seconds, observe, running_seconds=QUICK_SECONDS)
        if (remaining := deadline - time.monotonic()) > 0:
            with suppress(OutOfTime):
                return await self._slow.run(task, remaining, observe)
        raise Problem(
            Code.TOO_COMPLEX,
            f"Applying {culprit} to the page did not finish within `timeout`.",
            hint="Make them simpler, or raise `timeout`.",
        )
