"""A monitor's `schedule`, which Firecrawl takes as cron or in words."""

import re
from typing import Any

from api.firecrawl.fields import Fields
from lacewing.options.monitors import Schedule
from lacewing.problems import invalid

_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
# The intervals that cron can express. Firecrawl's clients expect to read every schedule as cron.
_CRON = (
    {60 * step: f"*/{step} * * * *" for step in range(1, 60) if not 60 % step}
    | {3600 * step: f"0 */{step} * * *" for step in range(2, 24) if not 24 % step}
    | {3600: "0 * * * *", 86_400: "0 0 * * *", 604_800: "0 0 * * 0"}
)
_SHORT_FOR = {"hourly": "every hour", "daily": "every day", "weekly": "every week"}
_EVERY = re.compile(r"every (?:(\d{1,9}) )?(week|day|hour|minute|second)s?")
_FROM_MINUTE = re.compile(r"every (\d\d?) minutes starting at :([0-5]?\d)")
_AT = re.compile(r"every day at (\d\d?)(?::([0-5]\d))? ?([ap]m)?")


def schedule_options(sent: Fields) -> dict[str, Any]:
    """Null for the one of `schedule` and `interval_seconds` that a PATCH must drop."""
    given = {"schedule": None, "interval_seconds": None, "timezone": None}
    given |= sent.renamed(schedule="cron", timezone="timezone")
    text = sent.take("text", str)
    if bool(text) == bool(given["schedule"]):
        raise invalid("`schedule` needs `cron` or `text`.", "Give one of the two.")
    return given | _in_words(text) if text else given


def _in_words(text: str) -> dict[str, Any]:
    words = " ".join(_SHORT_FOR.get(word, word) for word in text.lower().split())
    if every := _EVERY.fullmatch(words):
        seconds = int(every[1] or 1) * _SECONDS[every[2]]
        return {"schedule": _CRON[seconds]} if seconds in _CRON else {"interval_seconds": seconds}
    if (start := _FROM_MINUTE.fullmatch(words)) and (step := int(start[1])) and not 60 % step:
        return {"schedule": f"{int(start[2]) % step}-59/{step} * * * *"}
    if (at := _AT.fullmatch(words)) and int(at[1]) in (range(1, 13) if at[3] else range(24)):
        hour = int(at[1]) % 12 + 12 * (at[3] == "pm") if at[3] else int(at[1])
        return {"schedule": f"{int(at[2] or 0)} {hour} * * *"}
    raise invalid(
        f"The schedule {text[:100]!r} is not understood.",
        'Write "every 30 minutes", "hourly" or "daily at 9:30am", or give `cron`.',
    )


def schedule_report(options: Schedule) -> dict[str, Any]:
    if options.schedule:
        return {"cron": options.schedule, "timezone": options.timezone}
    seconds = round(options.interval_seconds)
    unit = next(unit for unit, length in _SECONDS.items() if not seconds % length)
    count = seconds // _SECONDS[unit]
    text = f"every {unit}" if count == 1 else f"every {count} {unit}s"
    return {"text": text, "timezone": options.timezone}
