"""Cron schedules in a time zone, as Debian's cron keeps them when the clocks change."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from itertools import islice, pairwise
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
# The library reads SUN as 0, which would make SAT-SUN run backwards.
_UNTIL_SUNDAY = re.compile(r"(?<!SUN)(?<!0)-SUN\b", re.I)
_EXAMPLE = 'such as "30 6 * * MON-FRI" (minute, hour, day, month, weekday)'
# Each hour that runs has the same minutes, so this many runs show every short gap.
_RUNS_SAMPLED = 125


def check_cron(typed: str) -> str:
    expression = " ".join(typed.split())
    expression = _NICKNAMES.get(expression.lower(), expression)
    expression = _UNTIL_SUNDAY.sub("-7", expression)
    if len(expression.split()) != 5:
        raise ValueError(f"must have five fields, {_EXAMPLE}")
    try:
        next(CronSim(expression, datetime.now(ZoneInfo("UTC"))))
    except CronSimError as error:
        raise ValueError(f"has a {str(error).lower()}; give five fields, {_EXAMPLE}") from None
    except StopIteration:
        raise ValueError("names a day that never comes") from None
    return expression


def check_timezone(typed: str) -> str:
    if name := _timezones().get(typed.strip().lower()):
        return name
    raise ValueError("must be an IANA time zone, such as Europe/London or UTC")


@cache
def _timezones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def runs_after(expression: str, timezone: str, after: float) -> Iterator[float]:
    """A fixed time that the clocks skip runs as they jump, and one that they repeat runs once."""
    for run in CronSim(expression, datetime.fromtimestamp(after, ZoneInfo(timezone))):
        # From within a repeated hour, the library also gives the runs of its first pass.
        if run.timestamp() > after:
            after = run.timestamp()
            yield after


def shortest_gap(expression: str, after: float) -> float:
    """In seconds, on days when the clocks do not change."""
    runs = islice(runs_after(expression, "UTC", after), _RUNS_SAMPLED)
    return min((later - earlier for earlier, later in pairwise(runs)), default=float("inf"))
