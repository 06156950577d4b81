"""Work that is quick, unless a caller's selectors or patterns make it endless.

Native code cannot be interrupted, so such work runs in a child that can be killed.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from crawler.processes.child import with_cpu_limit
from crawler.processes.pool import ChildDied, OutOfTime, ProcessPool, Result
from lacewing.problems import Code, Problem
from lacewing.reading.source import Observer

# Of CPU time, so that a busy machine makes no task look slow.
QUICK_SECONDS = 0.5


class UntrustedWork:
    """A task that proves slow starts again in a pool apart, where it holds up only its like."""

    def __init__(self, quick: ProcessPool, slow: ProcessPool, *, is_patient: bool) -> None:
        """A job `is_patient`: its pages must not fail for having waited behind slow ones."""
        self._is_patient = is_patient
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
        started = time.monotonic()
        first_try: Callable[..., Result] = partial(with_cpu_limit, QUICK_SECONDS, task)
        with suppress(OutOfTime):
            with suppress(ChildDied):
                return await self._quick.run(
                    first_try, seconds, observe, is_patient=self._is_patient
                )
            spent = QUICK_SECONDS if self._is_patient else time.monotonic() - started
            return await self._slow.run(task, seconds - spent, observe)
        raise Problem(
            Code.TOO_COMPLEX,
            f"Applying {culprit} to the page did not finish within `timeout`.",
            hint="Make them simpler, or raise `timeout`.",
        )
