"""Times and durations as every interface writes them."""

import math
import re
import time
from contextlib import suppress
from datetime import UTC, datetime

# Between the machines of one server.
_CLOCK_SKEW_SECONDS = 5
_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|m|h|d|w)?", re.IGNORECASE)
_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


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
    """Seconds from a number or a text such as `15m`. Raises `ValueError` for anything else."""
    if match := _DURATION.fullmatch(str(value).strip()):
        seconds = float(match[1]) * _UNIT_SECONDS[(match[2] or "s").lower()]
        if math.isfinite(seconds):
            return seconds
    raise ValueError("must be seconds, or a duration such as 15m, 2h or 1d")


def is_fresh(moment: float, max_age: float) -> bool:
    """A moment in the future is from before the clock was set back, so its age is unknown."""
    return -_CLOCK_SKEW_SECONDS <= time.time() - moment <= max_age
