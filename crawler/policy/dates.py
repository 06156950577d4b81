"""Dates in URLs and in text, as far as telling a calendar from an archive needs them."""

import re
from datetime import UTC, date, datetime
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_YEAR = r"(?P<y>(?:1[6-9]|2\d)\d\d)"
_MONTH = rf"(?P<m>0[1-9]|1[0-2]|{_MONTH_NAME})"
_LOOSE_MONTH = rf"(?P<m>0?[1-9]|1[0-2]|{_MONTH_NAME})"
_DAY = r"(?P<d>0?[1-9]|[12]\d|3[01])"
_MARK = r"(?:[-/._]|%2f)"
_PLAIN_FORMS = [
    re.compile(rf"(?<![\da-z]){form}(?!\d)")
    for form in (
        rf"{_YEAR}{_MARK}{_MONTH}(?:{_MARK}{_DAY})?",
        rf"{_YEAR}-{_LOOSE_MONTH}-{_DAY}",
    )
]
# These could as well be ids, so they count only in a URL that speaks of dates.
_HINTED_FORMS = [
    re.compile(rf"(?<![\da-z]){form}(?!\d)")
    for form in (
        rf"{_YEAR}{_MARK}{_LOOSE_MONTH}(?:{_MARK}{_DAY})?",
        rf"{_DAY}{_MARK}{_LOOSE_MONTH}{_MARK}{_YEAR}",
        rf"{_LOOSE_MONTH}(?:{_MARK}{_DAY})?{_MARK}{_YEAR}",
        rf"{_YEAR}{_MONTH}{_DAY}?",
        r"(?P<epoch>[1-9]\d{8,9})",
        rf"(?:(?<=calendar/)|(?<=year/)|(?<=week/)|(?<=week=)){_YEAR}",
    )
]
_PARAMETER_VALUES = {"year|yr|y": _YEAR, "month|mon|mo|m": _LOOSE_MONTH, "day|d": _DAY}
_PARAMETERS = [
    re.compile(rf"[?&](?:\w*[_-])?(?:{names})={value}(?=&|$)")
    for names, value in _PARAMETER_VALUES.items()
]
CALENDAR_WORD = re.compile(
    r"[ck]alend|agenda|schedule|(?<![a-z])(?:cal|date|day|week|month|year|ym)(?![a-z])"
)
_FOUR_DIGITS = re.compile(r"\d{4}")
_SLUG = re.compile(r"[^?]*[a-z]{2}[-_][a-z]{2}")

_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_WORD = r"[^\W\d]{1,12}\b"
_SMALL_NUMBER = r"\d\d?(?:st|nd|rd|th)?(?!\d)"
# A word beside a year is taken for a month's name, whatever the language.
_WRITTEN_DATE = re.compile(
    rf"\b(?:(?:{_WORD}\W{{1,2}})?{_SMALL_NUMBER}\W{{1,2}}){{0,2}}(?:{_WORD}\W{{1,2}})?"
    rf"(?:1[6-9]|2\d)\d\d(?:\d\d){{0,2}}(?!\d)(?:\D{_SMALL_NUMBER}){{0,2}}"
    rf"|\b(?:{_SMALL_NUMBER} )?{_MONTH_NAME}(?: {_SMALL_NUMBER})?"
    rf"|\b{_WEEKDAY}|\b\d\d?:\d\d(?::\d\d)?"
)


class Dated(NamedTuple):
    """What a URL's date is, and the URL without it, which its neighbours in time share."""

    day: int
    is_one_day: bool
    shape: str


def date_in_url(address: str) -> Dated | None:
    """The period that a path and query show. A post's address, /2024/05/a-title, shows none."""
    if not _FOUR_DIGITS.search(address):
        return None
    address = address.lower()
    if _PARAMETERS[0].search(address):
        fields: dict[str, str] = {}
        for parameter in _PARAMETERS:
            if match := parameter.search(address):
                fields |= match.groupdict()
                address = f"{address[: match.start(1)]}*{address[match.end() :]}"
        return _dated(fields, address)
    forms = _HINTED_FORMS if CALENDAR_WORD.search(address) else _PLAIN_FORMS
    for form in forms:
        if match := form.search(address):
            before, after = address[: match.start()], address[match.end() :]
            if "?" not in before and _SLUG.match(after):
                return None
            return _dated(match.groupdict(), f"{before}*{after}")
    return None


def without_dates(text: str) -> str:
    return _WRITTEN_DATE.sub(" ", text.lower())


def _dated(fields: dict[str, str], shape: str) -> Dated:
    if epoch := fields.get("epoch"):
        return Dated(datetime.fromtimestamp(int(epoch), UTC).toordinal(), True, shape)
    month = fields.get("m") or "1"
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    first = date(int(fields["y"]), number, 1).toordinal()
    return Dated(first + int(fields.get("d") or 1) - 1, bool(fields.get("d")), shape)
