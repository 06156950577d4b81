"""Text that only tells the time: clocks, today's date, ages and stamps.

Each function takes a line as it was and as it is, and gives both without such text.
"""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache

Pair = tuple[str, str]

_DAY_SECONDS = 86_400
_YEAR_SECONDS = 365 * _DAY_SECONDS
# A page may have been made, or a site's clock may be off, by this much.
_SLACK_SECONDS = 150
_ZONES = range(-12 * 3600, 14 * 3600 + 1, 900)
_LOCALES = (
    "en de fr es it pt nl pl cs sk ru uk tr sv da nb fi el hu ro bg hr ca id vi ar he hi ja zh ko"
)
_TIME = re.compile(
    r"(?<![\d:])(?:(?P<before>午前|午後|上午|下午|오전|오후) ?)?"
    r"(?P<hour>\d\d?)(?:[:h時时]|시 ?|\.(?=\d\d\.\d\d\b| ?Uhr))(?P<minute>\d\d)[分분]?"
    r"(?:[:.]?(?P<second>\d\d)(?:[.,]\d+|[秒초])?)?(?: ?(?P<after>[ap])\.?m\b\.?)?(?![\d:])"
    r"|(?<![\d.])(?P<epoch>1\d{9})(?:\d{3}|\.\d+)?(?!\d)",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?<=\0)(?:Z|[+-]\d\d:?\d\d)\b")

_UNIT_AND_GAP = r"[^\W\d_]{0,10}\W{0,3}"
_TIMER = re.compile(
    rf"(?<![\d:.,])(?:(\d{{1,4}}) ?[^\W\d_]{_UNIT_AND_GAP})??"
    r"(?:(\d{1,3}):(\d\d):(\d\d)(?![\d:])"
    rf"|(\d{{1,3}}) ?[^\W\d_]{_UNIT_AND_GAP}(\d\d?) ?[mм分분]{_UNIT_AND_GAP}(\d\d?) ?[sс秒초])",
    re.IGNORECASE,
)
_TIMER_SLACK_SECONDS = 5

_AMOUNT = (
    r"(?:\d{1,4}|an?|one|two|three|a few|a couple of|several"
    r"|eine[mr]|une?|una|uma?|een|quelques|wenigen|unos)"
)
_UNIT = (
    r"(?:(?:moment|sec(?:ond)?|min(?:ute)?|hour|hr|day|week|wk|month|mo|year|yr)s?|[smhdwy]"
    r"|sekunden?|minuten|stunden?|tag(?:en)?|wochen?|monat(?:en)?|jahr(?:en)?"
    r"|(?:seconde|heure|jour|semaine|an|segundo|minuto|hora|d[ií]a|semana|año|ano)s?|mois"
    r"|m[eê]s(?:es)?|(?:second|minut|giorn|ann)[oi]|or[ae]|settiman[ae]|mes[ei]"
    r"|seconden|minuut|uur|dag(?:en)?|weken|maand(?:en)?|jaar"
    r"|(?:секунд|минут|час|недел|месяц|год)[а-я]{0,2}|день|дн(?:я|ей)|лет)"
)
_SPAN = rf"{_AMOUNT} ?{_UNIT}\.?(?:(?:,| and)? {_AMOUNT} ?{_UNIT}){{0,3}}"
_AGE = re.compile(
    # "30 years ago" is history, and no page's age.
    r"\b(?!(?:vor |il y a |hace |há )?(?:[2-9]\d|\d{3,4}) (?:y|jahr|a[nñ]|jaar|лет|год))"
    rf"(?:(?:(?:about|almost|over|less than) )?(?:{_SPAN}|moments|seconds) (?:ago|fa|geleden|назад)"
    rf"|(?:vor|il y a|hace|há) {_SPAN}(?<!\.)|just now|gerade eben|à l['’]instant|только что)\b"
    # "Yesterday" is what "23 hours ago" turns into, but only where it dates the page.
    r"|\b(?P<verb>(?:updated|posted|published|edited|modified|asked|answered|seen)[:* ]{1,4})"
    r"(?:today|yesterday|last (?:week|month|year))\b(?: at \d\d?:\d\d(?: ?[ap]m)?)?",
    re.IGNORECASE,
)
_YEARS = re.compile(r"(?i)\b(\d\d?) (?:years?|jahren?|ans?|a[nñ]os?|ann[oi]|jaar|лет|года?)\b")
_CJK_UNITS = {
    unit: seconds
    for seconds, units in {
        1: "秒 초", 60: "分钟 分鐘 分 분", 3600: "時間 小时 小時 시간", _DAY_SECONDS: "日 天 일",
        7 * _DAY_SECONDS: "週間 周 주", 30 * _DAY_SECONDS: "か月 ヶ月 个月 개월",
    }.items()
    for unit in units.split()
}  # fmt: skip
# These words also mean "before", as in a deadline. A particle after them says so, or
# an event's name before them.
_CJK_AGE = re.compile(
    r"(?:(?<![\d\u3040-\u9fff])|(?<=更新|投稿|公開|发布|发表|回复)|(?<=[于於約约]))"
    rf"(\d{{1,4}}) ?({'|'.join(_CJK_UNITS)}) ?[前전](?=\W|$|に?(?:投稿|更新|公開)|发布|发表|回复)"
    r"(?! ?(?:까지|부터|[~〜～])| (?!작성|수정|게시|업데이트|조회|댓글)[가-힣])"
)

_WORD = r"[^\W\d_]{2,12}\.?"
_ANY_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?(?:Z|[+-]\d\d:?\d\d)?"
_ANY_DATE = (
    rf"(?:{_WORD},? )?(?:\d\d?(?:\.|[a-z]{{2}})? (?:de )?{_WORD},? (?:de )?\d{{4}}"
    rf"|{_WORD} \d\d?(?:[a-z]{{2}})?,? \d{{4}}"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})"
)
# A site that is rebuilt each night stamps every page, at a time that no fetch can show.
_STAMP_LABEL = (
    r"\b(?:last (?:updated?|modified|built|checked)|generated|rendered|cached|today is"
    r"|heute ist(?: der)?|oggi è|hoy es|hoje é|vandaag is het|nous sommes le)"
    r"(?:\\?_at| on| at)?[\"*:, ]{0,5}"
)
_STAMP = re.compile(
    rf"({_STAMP_LABEL}\n?)(?:{_ANY_DATE}(?:(?:,? |,? at |T){_ANY_TIME})?|{_ANY_TIME}"
    r"|in \d{1,6}(?:\.\d+)? ?(?:ms|s|secs?|(?:milli)?seconds)\b)",
    re.IGNORECASE,
)


def is_same_moment(then: float, now: float) -> bool:
    """Whether a clock may read the same at both."""
    return now - then <= _SLACK_SECONDS


def without_stamps(text: str) -> str:
    return _STAMP.sub("\\1\0", text)


def mask_ages(line: str) -> str:
    return _AGE.sub(lambda age: (age["verb"] or "") + "\0", line)


def without_ages(old: str, new: str, elapsed: float) -> Pair:
    # No age gains years at once, so such a figure is history that was corrected.
    years = zip(_YEARS.findall(old), _YEARS.findall(new), strict=False)
    if any(int(now) - int(was) > 1 + elapsed // _YEAR_SECONDS for was, now in years):
        return old, new
    before, after = _CJK_AGE.findall(old), _CJK_AGE.findall(new)
    if len(before) == len(after) and all(
        _could_have_aged(one, other, elapsed) for one, other in zip(before, after, strict=True)
    ):
        old, new = _CJK_AGE.sub("\0", old), _CJK_AGE.sub("\0", new)
    return mask_ages(old), mask_ages(new)


def _could_have_aged(old: Pair, new: Pair, elapsed: float) -> bool:
    """An age of days moves as time does, and a deadline does not."""
    was, now = (int(number) * _CJK_UNITS[unit] for number, unit in (old, new))
    unit = max(_CJK_UNITS[old[1]], _CJK_UNITS[new[1]])
    return now < _DAY_SECONDS or 0 <= now - was <= elapsed + unit


def without_clocks(old: str, new: str, then: float, now: float, is_known: bool = False) -> Pair:
    """`then` and `now` are when each was fetched. Both must tell that time in one time zone,
    unless the line `is_known` for a clock, whose zone may have gone over to summer time."""
    if not (then and now):
        return old, new
    olds, news = list(_TIME.finditer(old)), list(_TIME.finditer(new))
    for one, other in reversed(list(zip(olds, news, strict=False))):
        before, after = _zones_of(one, then), _zones_of(other, now)
        if one[0] != other[0] and (before & after or (is_known and before and after)):
            old = _OFFSET.sub("", f"{old[: one.start()]}\0{old[one.end() :]}")
            new = _OFFSET.sub("", f"{new[: other.start()]}\0{new[other.end() :]}")
    days = {(_day(then + zone), _day(now + zone)) for zone in _ZONES[::4]}
    # The old page may have come from a cache that was filled the day before.
    for today in (_day(now), date.fromtimestamp(now)):
        days.add((today - timedelta(1), today))
    for was, today in sorted(days):
        if was != today and _has_number(old, was.day) and _has_number(new, today.day):
            (bare_old, hits), (bare_new, more) = _without_day(old, was), _without_day(new, today)
            if hits and more:
                return bare_old, bare_new
    return _without_timer(old, new, now - then)


def _without_timer(old: str, new: str, elapsed: float) -> Pair:
    """A countdown or an uptime that has moved, to the second, by the time between the fetches."""
    one, other = _TIMER.search(old), _TIMER.search(new)
    if not (one and other):
        return old, new
    was, now = _seconds_of(one), _seconds_of(other)
    # Whole minutes are a timetable's.
    if (
        was == now
        or was % 60 == now % 60 == 0
        or abs(abs(now - was) - elapsed) > _TIMER_SLACK_SECONDS
    ):
        return old, new
    return _TIMER.sub("\0", old, count=1), _TIMER.sub("\0", new, count=1)


def _seconds_of(timer: re.Match[str]) -> int:
    hours, minutes, seconds = map(int, filter(None, timer.groups()[1:]))
    return int(timer[1] or 0) * _DAY_SECONDS + hours * 3600 + minutes * 60 + seconds


def has_round_time(line: str) -> bool:
    """As a timetable has. It matches the clock of a check that runs on the hour."""
    times = (time for time in _TIME.finditer(line) if time["minute"] and not time["second"])
    return any(int(time["minute"]) % 5 == 0 for time in times)


def _zones_of(time: re.Match[str], fetched: float) -> set[int]:
    """The offsets from UTC at which this was the time of the fetch."""
    if time["epoch"]:
        return {0} if abs(int(time["epoch"]) - fetched) <= _SLACK_SECONDS else set()
    hour, half = int(time["hour"]), (time["after"] or time["before"] or "").lower()
    if half:
        hour = hour % 12 + 12 * (half in ("p", "午後", "下午", "오후"))
    ahead = hour * 3600 + int(time["minute"]) * 60 + int(time["second"] or 30) - fetched
    return {
        zone
        for zone in _ZONES
        if (ahead - zone + _SLACK_SECONDS) % _DAY_SECONDS <= 2 * _SLACK_SECONDS
    }


def _day(moment: float) -> date:
    return datetime.fromtimestamp(moment, UTC).date()


def _has_number(line: str, number: int) -> bool:
    return bool(re.search(rf"(?<!\d)0?{number}(?!\d)", line))


def _without_day(line: str, day: date) -> tuple[str, int]:
    written, weekday = _patterns_of(day)
    line, hits = written.subn("\0", line)
    return weekday.sub("", line), hits


@lru_cache(maxsize=16)
def _patterns_of(day: date) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A day as any locale writes it, and its weekday."""
    months, weekdays = _names()
    name = "|".join(map(re.escape, sorted(months[day.month], key=len, reverse=True)))
    weekday = "|".join(map(re.escape, sorted(weekdays[day.weekday()], key=len, reverse=True)))
    d, m, y = f"0?{day.day}", f"0?{day.month}", f"(?:{day.year}|{day.year % 100})"
    nth, and_year = rf"{d}(?:st|nd|rd|th|er|[.º°])?", rf"(?>,?[ -](?:de )?{day.year})?+"
    forms = (
        rf"{day.year}[-/.] ?{m}[-/.] ?{d}",
        rf"(?:{d}[-/.] ?{m}|{m}[-/.]{d})[-/.] ?{y}",
        rf"(?:{day.year}[年년] ?|(?<![年년])(?<!년 )){m}[月월] ?{d}[日일]",
        rf"(?:{day.year}\.? |\b)(?:{name})\.? {nth}{and_year}",
        rf"{nth}[ -](?:de |of )?(?:{name})\b\.?{and_year}",
    )
    written = rf"(?<!\d)(?:{'|'.join(forms)})(?!\d|,? (?:de )?\d{{4}})"
    letter = r"[^\W\d_\u3000-\ud7ff]"
    return re.compile(written, re.I), re.compile(rf"(?<!{letter})(?:{weekday})(?!{letter})", re.I)


@cache
def _names() -> tuple[dict[int, set[str]], dict[int, set[str]]]:
    """Of each month and of each weekday. Loaded only for a line that may have today's date."""
    from babel import Locale

    months: dict[int, set[str]] = {}
    weekdays: dict[int, set[str]] = {}
    for locale in map(Locale, _LOCALES.split()):
        for names, table in ((months, locale.months), (weekdays, locale.days)):
            for context in ("format", "stand-alone"):
                for width in ("wide", "abbreviated"):
                    for number, name in table[context][width].items():
                        names.setdefault(number, set()).add(name.rstrip("."))
    return months, weekdays
