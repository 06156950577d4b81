"""Takes out of a page's text what changes although the page says nothing new.

Each rule needs a clear sign, since a missed change is as wrong as a false one. So a bare number,
date or checksum always counts.
"""

import re
import unicodedata
from collections.abc import Sequence

from lacewing.changes.urls import steady_url
from lacewing.patterns import erase
from lacewing.phrases import Phrases

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_URL = re.compile(r"https?://[^\s<>()\]\"]+(?:\([^\s<>()]*\)[^\s<>()\]\"]*)*(?<![.,;:!?])")
_AD = re.compile(
    r"\W{0,8}(?:advertisement|sponsored(?: (?:content|links?|post))?|promoted|anzeige"
    r"|publicité|publicidad)[*_\\]{0,3}(?: ?[:|·•–—-].*|\]\(.*)?"
    r"|.{0,300}\]\(https?://[\w.]{0,40}(?:doubleclick\.net|google(?:adservices|syndication)\.com"
    r"|adnxs\.com|amazon-adsystem\.com|taboola\.com|outbrain\.com)/\S*",
    re.I,
)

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
_AGO = "ago|fa|geleden|назад"
_BEFORE = "vor|il y a|hace|há"
_JUST_NOW = "just now|gerade eben|à l['’]instant|только что"
_RELATIVE_TIME = (
    rf"\b(?:(?:(?:about|almost|over|less than) )?(?:{_SPAN}|moments|seconds)"
    rf" (?:{_AGO})"
    rf"|(?:{_BEFORE}) {_SPAN}(?<!\.)"
    rf"|{_JUST_NOW})\b"
    r"|\d{1,4} ?(?:秒|分钟?|分鐘|時間|小时|小時|日|天|週間|周|か月|个月|초|분|시간|일) ?[前전]"
)
_DATING_VERB = "updated|posted|published|edited|modified|asked|answered|seen"
# "Yesterday" is what "23 hours ago" turns into, but only where it dates the page.
_NEAR_DAY = (
    rf"\b(?P<verb>(?:{_DATING_VERB})[:* ]{{1,4}})"
    r"(?:today|yesterday|last (?:week|month|year))\b(?: at \d\d?:\d\d(?: ?[ap]m)?)?"
)
_DATE_PART = (
    r"(?:on|at|is|today|yesterday|\d{1,4}(?:st|nd|rd|th|\b|(?=T))"
    r"|(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})"
)
_CLOCK_CUE = (
    "generated|rendered|retrieved|fetched|refreshed|cached|last (?:updated?|checked)"
    "|(?:server|current) time"
)
_CLOCK = (
    rf"\b(?P<cue>(?:{_CLOCK_CUE})(?:\\?_at)?[\"*:, ]{{1,5}})"
    rf"(?:(?:{_DATE_PART}[ ,./T-]{{1,3}}){{0,8}}"
    r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?(?:Z|[+-]\d\d:?\d\d)?"
    r"|in \d{1,6}(?:\.\d+)? ?(?:ms|s|secs?|(?:milli)?seconds)\b)"
)
# A site that is rebuilt each night stamps every page. The label may have a line of its own.
_STAMP_LABEL = r"\blast (?:updated?|modified|built)(?: on)?[*: ]{0,4}"
_DATE = rf"(?=.{{0,24}}\b\d{{4}}\b){_DATE_PART}(?:[ ,./-]{{1,3}}{_DATE_PART}\b){{1,4}}"
_STAMP_BELOW_LABEL = re.compile(rf"^(\W{{0,8}}{_STAMP_LABEL}\n){_DATE}$", re.I | re.M)
_TOKEN_NAME = (
    r"token|nonce|csrf|xsrf|\bsession|(?:session|request|ray|trace|correlation|visitor)"
    r"[ \\_-]{0,2}id"
)
_NAMED_TOKEN = (
    rf"(?P<name>(?:{_TOKEN_NAME})(?: is)?[\"*`:=# ]{{1,6}})"
    # Not an amount, a date or a word: it has a digit, or a capital after a small letter.
    r"(?!\d{1,9}[.:/-]\d\d?\b|\d\.\d)(?=[a-z_+/\\-]{0,64}(?:\d|(?-i:[a-z][A-Z])))"
    r"[\w.+/=\\-]{8,}(?<!\.)"
)
_BARE_TOKEN = (
    r"(?<![\w/=.-])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{32}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})(?![\w/-])"
)
# Each mask follows its cue: something that all its matches have, and that few lines do.
_RULES = [
    (rf" (?:{_AGO})(?:\W|$)|(?:{_BEFORE}) |{_JUST_NOW}|[前전]", _RELATIVE_TIME, "[time]"),
    (_DATING_VERB, _NEAR_DAY, r"\g<verb>[time]"),
    (_CLOCK_CUE, _CLOCK, r"\g<cue>[time]"),
    (_STAMP_LABEL, rf"(?P<label>{_STAMP_LABEL}){_DATE}", r"\g<label>[time]"),
    (_TOKEN_NAME, _NAMED_TOKEN, r"\g<name>[token]"),
    (r"[\da-f]{8}|eyJ", _BARE_TOKEN, "[token]"),
]
_CUES = Phrases(*(f"(?i){cue}" for cue, _, _ in _RULES))
_MASKS = [(re.compile(pattern, re.I), replacement) for _, pattern, replacement in _RULES]


def remove_noise(text: str, ignore_patterns: Sequence[str] = ()) -> str:
    """Markdown or plain text as it is hashed and diffed: a line for each block, none blank."""
    text = _tidied(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
    # An MD5 checksum looks just like a token.
    has_checksums = "md5" in text.lower()
    text = _STAMP_BELOW_LABEL.sub(r"\1[time]", erase(ignore_patterns, text))
    return _tidied("\n".join([_masked(line, has_checksums) for line in text.splitlines()]))


def _masked(line: str, has_checksums: bool) -> str:
    if _AD.fullmatch(line):
        return ""
    line = _URL.sub(lambda url: steady_url(url[0]), line)
    for place in _CUES.found_in(line.encode(errors="replace")):
        pattern, replacement = _MASKS[place]
        if not (has_checksums and pattern.pattern == _BARE_TOKEN):
            line = pattern.sub(replacement, line)
    return line


def _tidied(text: str) -> str:
    """White space means nothing, except for the indentation of code."""
    lines, in_code = [], False
    for line in text.splitlines():
        if words := line.split():
            in_code ^= words[0].startswith("```")
            indentation = line[: line.index(words[0])] if in_code else ""
            lines.append(indentation + " ".join(words))
    return "\n".join(lines)
