"""How far a crawl or batch has come: a live bar on a terminal, else a plain line now and then."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from cli import terminal
from crawler.crawling.frontier import Outage
from crawler.fetching.holds import Hold, worth_telling
from lacewing.tally import Tally

_SECONDS_BETWEEN_LINES = 5.0
# A batch may meet thousands of such hosts.
_MOST_HOLDS_TOLD = 20


@contextmanager
def progress(tally: Tally, limit: int, *, live: bool) -> Iterator[Callable[[], None]]:
    """Yields the function to call when the tally has changed."""
    started, lines_before = time.monotonic(), tally.lines

    def total() -> int:
        return min(tally.lines + tally.remaining, limit or sys.maxsize)

    def status() -> str:
        rate = (tally.lines - lines_before) / max(time.monotonic() - started, 0.001)
        return (
            f"{tally.lines:,} of {total():,} pages, {tally.failed:,} failed,"
            f" {tally.skipped.total():,} skipped, {rate:.1f} a second"
        )

    if not live:
        yield _now_and_then(status)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), BarColumn(20), "{task.description}", TimeElapsedColumn())
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda: bar.update(task, description=status(), completed=tally.lines, total=total())


@contextmanager
def explaining_waits(
    holds: Callable[[], Iterable[Hold]], outages: Mapping[str, Outage]
) -> Iterator[None]:
    """Says when a host begins to keep the job waiting."""

    async def watch() -> None:
        told: set[tuple[str, str]] = set()
        while True:
            await asyncio.sleep(1)
            waits: list[Hold | Outage] = [*outages.values(), *worth_telling(holds())]
            for hold in waits:
                if (hold.code, hold.host) not in told and len(told) < _MOST_HOLDS_TOLD:
                    told.add((hold.code, hold.host))
                    terminal.say(f"warning: {hold.warning}")

    watching = asyncio.create_task(watch())
    try:
        yield
    finally:
        watching.cancel()


def _now_and_then(status: Callable[[], str]) -> Callable[[], None]:
    last = time.monotonic()

    def show() -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            terminal.say(status())

    return show
