"""Finds email addresses, phone numbers and card numbers in plain text, in linear time."""

import re
from collections.abc import Iterator
from functools import cache

EMAIL, PHONE, CARD = "[EMAIL]", "[PHONE]", "[CARD]"

# Where something starts and ends, and the mask that stands for it.
Finding = tuple[int, int, str]

# The letters and marks of scripts that put spaces between words, from Latin to Georgian.
_SPACED = r"a-z0-9À-ɏ\u0300-\u05ea\u0620-\u06d3\u0900-\u0963\u0966-\u0dff\u10a0-\u10ff\u1e00-\u1fff"
# Thai, Lao, kana, Han and Hangul, in which the words around an address may touch it.
_UNSPACED = r"\u0e00-\u0eff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_AT_DOMAIN = re.compile(
    r"(?:[@＠]| ?[\[(]at[\])] ?)"
    rf"(?P<domain>(?:(?:[{_SPACED}-]{{1,63}}+|[{_UNSPACED}]{{1,20}}+)\.){{1,8}}"
    rf"(?:xn--[a-z0-9-]{{2,59}}|[a-z]{{2,24}}(?![a-z])"
    rf"|(?P<foreign>(?![a-z0-9])[{_SPACED}{_UNSPACED}]{{2,24}})))",
    re.IGNORECASE,
)
_LOCAL = rf"(?:[{_SPACED}.+%_-]|'(?=\w))"
# A name with no letter in a spaced script goes on into the unspaced one before it.
_REVERSED_LOCAL_PART = re.compile(
    rf"(?:[0-9._-]{{0,20}}+[{_UNSPACED}]{{1,16}}+){{1,2}}{_LOCAL}*"
    rf"|{_LOCAL}{{1,64}}(?:(?<=[._])[{_UNSPACED}]{{1,16}})?",
    re.IGNORECASE,
)
_FILE_EXTENSION = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|js|css|json|html?)$", re.IGNORECASE)
_GIT_PATH = re.compile(r":[\w~/-]+/")

_PHONE_URL = re.compile(
    # It starts at the last character before the number, which is the quickest to find.
    r"[:/=](?i:(?:(?<=\btel:)|(?<=\bsms:)|(?<=\bfax:)|(?<=\bcallto:))(?://)?"
    r"|(?<=wa\.me/)|(?<=[?&]phone=))(\+?(?!\s)(?:[ .()-]{0,3}\d){5,17})"
)
_GAP = r"[ .\u00a0\u202f\u2010-\u2013/-]"
# Digits with the marks that people put between them.
_NUMBER = re.compile(
    rf"(?=[(+\d])(?:\(?\+ ?|\()?\d++(?>(?:\){_GAP}?|{_GAP}?\(|{_GAP}| [-/] )\d++)*+"
)
_DIGITS = re.compile(r"\d+")
_GROUP = re.compile(r"\(?\+?\d+")
_LATER_START = re.compile(r"[(+]|\d{3}|1-")
_CARD_START = re.compile(r"4|5[1-5]|2[2-7]|3[04-9]|6[0245]")
_CARD_SHAPE = re.compile(
    r"\d{14,19}|\d{4}([^\d./]+)(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{1,4}(?:\1\d{3})?)"
)
_NORTH_AMERICAN = re.compile(
    rf"(?:1{_GAP}?)?(?:\([2-9]\d\d\){_GAP}?\d{{3}}{_GAP}|[2-9]\d\d([.\u2010-\u2013-])\d{{3}}\1"
    r"|[2-9]\d\d \d{3}-)\d{4}"
)
# Shapes that count only with no other digits beside them: a trunk prefix and an area code, as
# most countries write a number at home, or a North American number with only spaces.
_NATIONAL = re.compile(
    rf"\(?0[1-9]\d{{0,3}}\)?(?:(?!\.){_GAP}| / )\d{{3,8}}"
    rf"(?:{_GAP}\d{{2,4}}|(?:{_GAP}\d\d){{2}})?"
    r"|0[1-9]([ .])\d\d(?:\1\d\d){3}|[2-9]\d\d\s[2-9]\d\d\s\d{4}"
)
_DATE = re.compile(r"\d\d?([./-])\d\d?\1\d{4}|\d{4}([./-])\d\d?\2\d\d?(?!\d)")
_DECIMAL_OR_ADDRESS = re.compile(r"\+?\d+\.\d{1,6}|\d{1,3}(?:\.\d{1,3}){3}")
_PHONE_LABEL = re.compile(
    r"(?:\b(?:(?:tele|cell)?phone|t[eé]l(?:[eé]fono?|éphone|efone)?|mobile?|cell|fax|call|whatsapp"
    r"|hotline|handy|тел(?:ефон)?)(?: (?:us|me|number|no|at|on|is))*|電話(?:番号)?|电话|手机|전화)"
    r"[\W_]{0,6}$",
    re.IGNORECASE,
)
# A `word` is also an everyday one, as in "To order:", unless a `noun` follows it.
_OTHER_LABEL = re.compile(
    r"\b(?:isbn(?:-1[03])?|issn|ean|upc|gtin|sku|imei|serial|id|doi|patent|bestellnummer|version"
    r"|(?P<word>order|invoice|tracking|ref(?:erence)?|part|model|item|build|ticket|case|commande"
    r"|pedido))(?:[ _]?(?:(?P<noun>number|no|nr|id|code|#)|is))*[\W_]{0,6}$",
    re.IGNORECASE,
)
# What makes a number part of something else: a name, a path, an amount.
_JOINED_BEFORE = re.compile(r"(?:[A-Z0-9#$€£¥]|[A-Za-z0-9][_/-]|\d[.:])$")
_JOINED_AFTER = re.compile(r"(?!x\d|[A-Z][a-z])[A-Za-z0-9%€]|[_-][A-Za-z0-9]|:\d")
_CONTEXT = 32
_MOST_GROUPS = 8


def find_private(text: str) -> list[Finding]:
    """In order of position, none overlapping."""
    in_urls = [(*match.span(1), PHONE) for match in _PHONE_URL.finditer(text)]
    numbers = [
        found for run in _NUMBER.finditer(text) if len(run[0]) > 6 for found in _numbers(run)
    ]
    findings: list[Finding] = []
    for start, end, mask in sorted([*_emails(text), *in_urls, *numbers]):
        if findings and start < findings[-1][1]:
            first, last, earlier = findings.pop()
            start, end, mask = first, max(end, last), earlier if last > end else mask
        findings.append((start, end, mask))
    return findings


def _emails(text: str) -> Iterator[Finding]:
    """Works outwards from each @, since trying every word as a local part is slow."""
    for match in _AT_DOMAIN.finditer(text):
        before = text[max(match.start() - 64, 0) : match.start()]
        local = _REVERSED_LOCAL_PART.match(before[::-1])
        name = local[0].rstrip("._-")[::-1] if local else ""
        is_remote = name == "git" and _GIT_PATH.match(text, match.end())
        is_address = name and not is_remote and not _FILE_EXTENSION.search(match["domain"])
        if is_address and (end := _end_of_domain(match)):
            yield match.start() - len(name), end, EMAIL


def _end_of_domain(match: re.Match[str]) -> int | None:
    """Outside Latin script, only a real top-level domain tells an address from a @mention."""
    if not (ending := match["foreign"]):
        return match.end()
    for length in range(len(ending), 1, -1):
        if ending[:length].lower() in top_level_domains():
            return match.start("foreign") + length
    # As in "desk@example.com.谢谢", where the last dot ends a sentence.
    shorter = _AT_DOMAIN.match(match.string, match.start(), match.start("foreign") - 1)
    return _end_of_domain(shorter) if shorter else None


@cache
def top_level_domains() -> frozenset[str]:
    from tldextract import TLDExtract

    return frozenset(TLDExtract(suffix_list_urls=(), cache_dir=None).tlds)


def _numbers(run: re.Match[str]) -> Iterator[Finding]:
    """A run may hold several numbers, as a card and its expiry date do, with spaces between."""
    text, done = run.string, 0
    groups = [group.span() for group in _GROUP.finditer(text, *run.span())]
    for first, (start, _) in enumerate(groups):
        may_start = text[start - 1] in " (" or text[start] == "("
        if start < done or (first and not (may_start and _LATER_START.match(text, start))):
            continue
        start = start if first else run.start()
        for _, end in reversed(groups[first : first + _MOST_GROUPS]):
            if (end == run.end() or text[end] in " ()") and (mask := _mask(text, start, end, run)):
                opens_aside = text[start] == "(" and ")" not in text[start:end]
                yield start + opens_aside, end, mask
                done = end
                break


def _mask(text: str, start: int, end: int, run: re.Match[str]) -> str | None:
    number = text[start:end]
    if ")" not in number:
        number = number.removeprefix("(")
    digits = "".join(_DIGITS.findall(number))
    if not 7 <= len(digits) <= 19 or number.count("(") > number.count(")"):
        return None
    before = text[max(start - _CONTEXT, 0) : start]
    if _is_card(number, digits):
        mask = CARD
    elif _is_phone(number, digits, before, alone=(start, end) == run.span()):
        mask = PHONE
    else:
        return None
    # Elements side by side run into a number; but bare digits after a letter are a code.
    in_code = number.isdigit() and before[-1:].isascii() and before[-1:].isalpha()
    joined = in_code or _JOINED_BEFORE.search(before[-2:]) or _JOINED_AFTER.match(text, end)
    if (joined and not _PHONE_LABEL.search(before)) or _is_labelled_code(number, before):
        return None
    return mask


def _is_labelled_code(number: str, before: str) -> bool:
    """No label outweighs a country or area code. An everyday word marks only bare digits."""
    if "+" in number[:2] or ")" in number or not (label := _OTHER_LABEL.search(before)):
        return False
    return number.isdigit() or bool(label["noun"]) or not label["word"]


def _is_card(number: str, digits: str) -> bool:
    if not (_CARD_SHAPE.fullmatch(number) and _CARD_START.match(digits)):
        return False
    # Only American Express and Diners Club are shorter than 16 digits.
    if len(digits) not in ((14, 15, 16) if digits[0] == "3" else (16, 19)):
        return False
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[::-2]))) % 10 == 0


def _is_phone(number: str, digits: str, before: str, alone: bool) -> bool:
    if len(digits) > 15 or _DATE.match(number) or _DECIMAL_OR_ADDRESS.fullmatch(number):
        return False
    if "+" in number[:2]:
        return _is_international(digits)
    if _NORTH_AMERICAN.fullmatch(number):
        return True
    if alone and 10 <= len(digits) <= 12 and _NATIONAL.fullmatch(number):
        return True
    return bool(_PHONE_LABEL.search(before))


def _is_international(digits: str) -> bool:
    # Its tables are loaded only in a process that redacts.
    import phonenumbers

    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return False
    reason = phonenumbers.is_possible_number_with_reason(number)
    return reason == phonenumbers.ValidationResult.IS_POSSIBLE
