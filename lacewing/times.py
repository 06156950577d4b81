"""Times and durations as every interface writes them."""

import math
import re
import time
from contextlib import suppress
from datetime import UTC, datetime

# Between the machines of one server.
_CLOCK_SKEW_SECONDS = 5
_UNIT_SECONDS = {
    name: seconds
    for seconds, names in {
        0.001: "ms msec msecs millisecond milliseconds",
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86_400: "d day days",
        604_800: "w wk wks week weeks",
    }.items()
    for name in names.split()
}
_AMOUNT = r"\d+(?:\.\d+)?"
_TERM = re.compile(rf"({_AMOUNT}) ?([a-z]+)")
_TERMS = re.compile(rf"{_TERM.pattern}(?:,? ?(?:and )?{_TERM.pattern})*")


def iso_time(timestamp: float | None = None) -> str:
    """ISO 8601 in UTC; now by default."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(timestamp))


def parse_time(text: str) -> float:
    """A timestamp from ISO 8601, in UTC unless it says otherwise, or from a duration ago."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip().upper())
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    with suppress(ValueError):
        return time.time() - parse_duration(text)
    raise ValueError("must be a time such as 2027-01-31T09:00:00Z, or a duration ago such as 2h")


def parse_duration(value: object) -> float:
    """Seconds from a number, or a text such as `15m`, `2 hours` or `1h 30m`; else `ValueError`."""
    text = " ".join(str(value).lower().split())
    if re.fullmatch(_AMOUNT, text):
        text += "s"
    if _TERMS.fullmatch(text):
        terms = _TERM.findall(text)
        seconds = sum(float(amount) * _UNIT_SECONDS.get(unit, math.nan) for amount, unit in terms)
        if math.isfinite(seconds):
            return seconds
    raise ValueError("must be seconds, or a duration such as 15m, 2 hours or 1d")


def is_fresh(moment: float, max_age: float) -> bool:
    """A moment in the future is from before the clock was set back, so its age is unknown."""
    return -_CLOCK_SKEW_SECONDS <= time.time() - moment <= max_age
