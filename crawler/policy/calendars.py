"""Calendars go on for ever, and archives end. What tells them apart is whether pages say more."""

import re
from datetime import date
from functools import cached_property

from crawler.policy.dates import CALENDAR_WORD, Dated, date_in_url, without_dates
from crawler.policy.refusal import Refusal
from crawler.policy.trails import LinkVerdict, Trail, TrailState, digest_of, state_of

MAX_EMPTY_PAGES = 60
MAX_EMPTY_DAYS_BACK = 2 * 366
MAX_EMPTY_DAYS_AHEAD = 366
# Outside these, a page that looks new only shows a clock, an advert or a recurring event.
MAX_YEARS_FROM_START = 300
MAX_YEARS_AHEAD = 5

_RULE = "calendar"
# Added to a trail's digests once the trail has reached the page of a single day.
_MET_A_DAY = 0
_NUMBER = re.compile(r"-?\d+")
_DAYS_OF_MONTH = frozenset(form for day in range(1, 32) for form in (str(day), f"{day:02}"))
_REFUSAL = Refusal(
    "trap",
    "It continues a calendar whose pages show nothing new but the date."
    " To read that period, start a crawl from this URL.",
)


class CalendarTrap:
    """Judges the links of a page that may be a calendar's. An address is a path and query."""

    def __init__(self, address: str, trail: Trail | None, text: str, links: list[str]) -> None:
        self._address = address
        self._before = state_of(trail, _RULE)
        self._text = text
        self._links = links
        self._dated = date_in_url(address)
        self._offset = None if self._dated else _offset_shape(address)

    @staticmethod
    def may_include(address: str) -> bool:
        return bool(date_in_url(address) or _offset_shape(address))

    def judge(self, link: str) -> LinkVerdict | None:
        """None for a link that is not a move within the calendar."""
        target = date_in_url(link)
        is_move = target or (self._offset and _offset_shape(link) == self._offset)
        if not is_move or not self._is_calendar:
            return None
        if self._state.stale >= MAX_EMPTY_PAGES or (target and self._is_too_far(target)):
            return _REFUSAL, None
        return None, self._state.trail(_RULE)

    def _is_too_far(self, target: Dated) -> bool:
        if not self._state.stale or self._state.anchor is None or self._dated is None:
            return False
        if target.day <= date.today().toordinal():
            return abs(target.day - self._state.anchor) > MAX_EMPTY_DAYS_BACK
        # A past month may be only an index of its days, but an empty month to come has empty days.
        if target.is_one_day and not self._dated.is_one_day:
            return True
        return abs(target.day - self._state.anchor) > MAX_EMPTY_DAYS_AHEAD

    @cached_property
    def _dated_links(self) -> dict[str, Dated | None]:
        return {link: date_in_url(link) for link in self._links}

    @cached_property
    def _is_calendar(self) -> bool:
        if self._dated is None or self._before.seen:
            return True
        return any(
            link and link.shape == self._dated.shape and link.day != self._dated.day
            for link in self._dated_links.values()
        )

    @cached_property
    def _state(self) -> TrailState:
        day = self._dated.day if self._dated else None
        if day and self._before.seen and not _is_plausible(day, self._before.start or day):
            return self._before._replace(stale=self._before.stale + 1)
        before, digest = self._before, digest_of(sorted(self._words() | self._destinations()))
        if not (self._dated and self._dated.is_one_day) or _MET_A_DAY in before.seen:
            return before.after(digest, day)
        # The first day differs from the months that led to it even if it is empty. Only the next
        # can show whether days have something new, and so reset the count of empty years.
        anchor = before.anchor if before.stale else day
        return before.after(_MET_A_DAY, anchor).after(digest, anchor)

    def _words(self) -> set[str]:
        words = set(re.findall(r"\w+", without_dates(self._text)))
        if self._offset:
            words.discard(_NUMBER.findall(self._address)[-1].lstrip("-"))
        has_grid = len(words & _DAYS_OF_MONTH) >= 7
        return words - _DAYS_OF_MONTH if has_grid else words

    def _destinations(self) -> set[str]:
        """Where the page links, dates aside."""
        places = {
            dated.shape if dated else (self._offset and _offset_shape(link)) or without_dates(link)
            for link, dated in self._dated_links.items()
        }
        return places | self._picked_days()

    def _picked_days(self) -> set[str]:
        """An archive's month links to the days that have something; a calendar's, to them all."""
        if (own := self._dated) is None or own.is_one_day:
            return set()
        days = {
            f"day {dated.day - own.day}"
            for dated in self._dated_links.values()
            if dated and dated.is_one_day and 0 <= dated.day - own.day < 28
        }
        return days if len(days) < 28 else set()


def _offset_shape(address: str) -> str | None:
    """Some calendars count from today and show no date: /calendar?month=-3."""
    address = address.lower()
    has_offset = _NUMBER.search(address) and CALENDAR_WORD.search(address)
    return _NUMBER.sub("*", address) if has_offset and "page" not in address else None


def _is_plausible(day: int, start: int) -> bool:
    """A series that the site itself enters in 1660, or in 2150, is about those years."""
    year, first = date.fromordinal(day).year, date.fromordinal(start).year
    horizon = date.today().year + MAX_YEARS_AHEAD
    if first > horizon:
        return abs(year - first) <= MAX_YEARS_FROM_START
    return first - MAX_YEARS_FROM_START <= year <= horizon
