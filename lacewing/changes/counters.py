"""Counts of views and visitors, which may move too slowly for a second fetch to show it."""

import re

from lacewing.changes.lines import without_markup

_VIEWS = (
    r"views?\b|hits\b|reads\b|aufrufe|vues\b|visualizzazioni|vistas|visualizaciones"
    r"|visualizações|weergaven|wyświetle|просмотр|閲覧|回視聴|浏览|조회"
)
_VISITORS = r"visitors?\b|besucher|visiteurs?|visitatore|visitante|bezoeker|посетител|訪問者|访客"
_COUNT = r"(\d{1,3}(?:[,. ]\d{3})+|\d{1,12})"
_COUNTER = re.compile(
    # "2 visitors" is a rule of a ward or a tour.
    rf"(?<![\d.,]){_COUNT}[* ]{{0,3}}(?:page ?|次)?(?:{_VIEWS}|(?<=\d{{3}}.)(?:{_VISITORS}))"
    rf"|(?:{_VIEWS}|{_VISITORS})(?:[数量수]| (?:number|n[uú]m[eé]ro|nummer|n[or]\.?))?"
    rf"[:：#* ]{{1,5}}{_COUNT}"
    rf"|(?:viewed|accessed|visited)[:* ]{{1,4}}{_COUNT}[* ]{{1,3}}times",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[|·•—–()\[\]。、]|[.,;!?]\s| - ")
_WORD = re.compile(r"[^\W\d_]{2,}")
_IS_A_RATE = re.compile(r"(?i)\w*\*{0,2}(?: ?/| (?:per|pro|par|por|al?|an|each|в)\b)").match
# "This page has had", "since the year 2004".
_MOST_WORDS_BEFORE, _MOST_WORDS_AFTER = 4, 3


def without_counters(old: str, new: str) -> tuple[str, str]:
    """A counter only grows, and unlike a plan's allowance it is no round number."""
    before, after = _counts(old), _counts(new)
    if before is None or after is None or len(before) != len(after):
        return old, new
    pairs = zip(before, after, strict=True)
    if all(was == now or (was < now and (was % 5 or now % 5)) for was, now in pairs):
        return _COUNTER.sub("\0", old), _COUNTER.sub("\0", new)
    return old, new


def _counts(line: str) -> list[int] | None:
    """None if one of them is a figure in a sentence."""
    text, counts = without_markup(line), []
    for found in _COUNTER.finditer(text):
        before = _CLAUSE_END.split(text[: found.start()])[-1]
        after = _CLAUSE_END.split(text[found.end() :])[0]
        is_in_prose = (
            len(_WORD.findall(before)) > _MOST_WORDS_BEFORE
            or len(_WORD.findall(after)) > _MOST_WORDS_AFTER
        )
        if is_in_prose or _IS_A_RATE(after):
            return None
        counts.append(int(re.sub(r"\D", "", "".join(found.groups("")))))
    return counts
