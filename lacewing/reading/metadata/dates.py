"""Dates as pages write them, turned into ISO 8601."""

import re
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime

_MONTH_NAMES = (
    "january jan januar janvier enero gennaio janeiro januari",
    "february feb februar février febrero febbraio fevereiro februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_MONTH_NAME = r"(?P<month>[^\W\d]{3,10})\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# 01/02/2024 is not here: it is a different day on each side of the Atlantic.
_WRITTEN_DATES = [
    re.compile(rf"(?<!\d){pattern}(?!\d)")
    for pattern in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}",
        rf"\b{_MONTH_NAME} {_DAY},? {_YEAR}",
        rf"{_DAY}\.?[ -](?:de |of )?{_MONTH_NAME},?[ -](?:de )?{_YEAR}",
        rf"{_DAY}\.(?P<month>\d\d?)\.{_YEAR}",
        rf"(?P<month>\d\d?)[-/](?P<day>1[3-9]|[23]\d)[-/]{_YEAR}",
        rf"(?P<day>1[3-9]|[23]\d)[-/](?P<month>\d\d?)[-/]{_YEAR}",
    )
]
_DIVIDER = re.compile("[|·•]")
_TIMESTAMP = re.compile(r"1\d{9}(?:\d{3})?")
_MAIL_DATE = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:")
# Templates with no date print year 1 or the start of Unix time.
_PLACEHOLDERS = ("0", "1970-01-01", "1969-12-31")


def iso_date(text: str | None) -> str | None:
    """The date in `text`, with its time and offset where those are given in a standard form."""
    if not text:
        return None
    text = text[:200].strip()
    found = _standard(text) or _written(text)
    return None if found is None or found.startswith(_PLACEHOLDERS) else found


def has_lone_date(line: str) -> bool:
    """Whether a date is all of the line, or all of a part of it, as in "News | 5 March 2024"."""
    parts = [part.strip() for part in _DIVIDER.split(line)]
    return any(pattern.fullmatch(part) for part in parts for pattern in _WRITTEN_DATES)


def days_between(earlier: str, later: str) -> int:
    """Of two results of `iso_date`."""
    return (date.fromisoformat(later[:10]) - date.fromisoformat(earlier[:10])).days


def _standard(text: str) -> str | None:
    try:
        if _TIMESTAMP.fullmatch(text):
            moment = datetime.fromtimestamp(int(text[:10]), UTC)
        elif _MAIL_DATE.match(text):
            moment = parsedate_to_datetime(text)
        elif ":" in text:
            moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
        else:
            return date.fromisoformat(text).isoformat()
    except (ValueError, OverflowError):
        return None
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def _written(text: str) -> str | None:
    matches = [match for pattern in _WRITTEN_DATES for match in pattern.finditer(text)]
    for match in sorted(matches, key=re.Match.start):
        month = match["month"].lower()
        try:
            number = _MONTHS.get(month) or int(month)
            return date(int(match["year"]), number, int(match["day"])).isoformat()
        except ValueError:
            continue
    return None
