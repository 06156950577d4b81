"""Long loops on the event loop, such as over a page's links."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

from lacewing.problems import Code, Problem

Link = TypeVar("Link")

SLICE_SECONDS = 0.02


async def in_time_slices(links: Iterable[Link], timeout: float = math.inf) -> AsyncIterator[Link]:
    """Lets other work run between slices, and raises once they add up to `timeout`.

    One link may cost microseconds, or a second: patterns and robots.txt decide that.
    """
    spent, started = 0.0, time.monotonic()
    for link in links:
        if (elapsed := time.monotonic() - started) > SLICE_SECONDS:
            spent += elapsed
            if spent > timeout:
                raise Problem(
                    Code.TOO_COMPLEX,
                    "Checking its links against the crawl's globs and patterns, and the site's"
                    " robots.txt, did not finish within `timeout`.",
                    hint="Make the globs and patterns simpler, or raise `timeout`.",
                )
            await asyncio.sleep(0)
            started = time.monotonic()
        yield link
