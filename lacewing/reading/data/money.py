"""Amounts of money, as shops write them in any locale."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from babel.core import get_global
from babel.numbers import get_currency_precision, get_territory_currencies
from price_parser.parser import parse_number

from lacewing.urls import host_of

# Signs that name one currency, in lower case and without a final stop.
_CODES = {
    sign: code
    for code, signs in {
        "EUR": "€ euro euros", "GBP": "£", "USD": "us$ u$s", "CAD": "ca$ c$ cad$", "AUD": "a$ au$",
        "NZD": "nz$", "HKD": "hk$", "SGD": "s$", "MXN": "mx$", "BRL": "r$", "TWD": "nt$",
        "JPY": "円", "CNY": "cn¥", "KRW": "₩ ￦ 원", "INR": "₹", "RUB": "₽", "UAH": "₴ грн",
        "KZT": "₸ тг тенге", "IDR": "rp", "MYR": "rm",
        "PLN": "zł", "CZK": "kč", "HUF": "ft", "RON": "lei", "BGN": "лв", "RSD": "дин", "HRK": "kn",
        "TRY": "₺ tl", "ILS": '₪ ש"ח ש״ח', "THB": "฿ บาท", "VND": "₫ đ vnđ",
        "PHP": "₱", "NGN": "₦", "BDT": "৳", "GEL": "₾", "AZN": "₼", "AMD": "֏", "KES": "ksh",
        "PEN": "s/", "CHF": "sfr", "SAR": "ر.س", "AED": "د.إ", "KWD": "د.ك", "QAR": "ر.ق",
        "EGP": "ج.م", "MAD": "د.م",
    }.items()
    for sign in signs.split()
} | {"us $": "USD", "au $": "AUD", "c $": "CAD"}  # fmt: skip
# Signs that several currencies share. The page's country decides.
_SHARED = {
    "$": "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP UYU DOP",
    "¥": "JPY CNY", "￥": "JPY CNY", "元": "CNY TWD HKD", "kr": "SEK NOK DKK ISK", "fr": "CHF",
    "rs": "INR PKR LKR NPR", "руб": "RUB BYN", "р": "RUB BYN", "ريال": "SAR QAR OMR",
    "تومان": "", "درهم": "AED MAD",
}  # fmt: skip
# These are also units or words, so they count only as they are usually written.
_EXACT = {
    "kr": "[Kk]r",
    "ft": "Ft",
    "kn": "[Kk]n",
    "tl": "TL",
    "rm": "RM",
    "rp": "Rp",
    "fr": r"Fr(?=\.)",
    "s/": "S/",
}
_ALSO_WORDS = frozenset(
    {"ALL", "TOP", "CUP", "MOP", "SOS", "BOB", "AMD", "PHP", "XXX", "SSP", "USN"}
)
_CURRENCIES = frozenset(
    code for spans in get_global("territory_currencies").values() for code, _, end, tender in spans
    if tender and not end
) | set(_CODES.values())  # fmt: skip
_SIGNS = "|".join(
    _EXACT.get(sign) or f"(?i:{re.escape(sign)})"
    for sign in sorted([*_CODES, *_SHARED], key=len, reverse=True)
)
_LETTER = r"A-Za-zÀ-žА-я"
_SIGN = rf"(?:{_SIGNS}|{'|'.join(sorted(_CURRENCIES - _ALSO_WORDS))})"
_GAP = r"[\s\u200e\u200f]{0,3}"
_NUMBER = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3}(?!\d))+|\d{1,3}(?:['’]\d{3})+"
    r"|\d+(?:[.,٬]\d{2,3})*)(?:[.,٫]\d{1,4})?(?!\d)"
)
_SIGN_BEFORE = re.compile(rf"(?:(?<![{_LETTER}])|(?=[$€£]))({_SIGN})\.?{_GAP}$").search
_SIGN_AFTER = re.compile(rf"(?:[.,:]\s?[-–—]{{1,2}})?{_GAP}({_SIGN})(?![{_LETTER}])\.?").match
_CENTS_AFTER_EURO = re.compile(r"€(\d\d)(?![\d.,])").match
_PLAIN = re.compile(r"\d{1,15}(?:\.\d{1,10})?").fullmatch
_LONGEST_SIGN = 9
_MOST_DIGITS = 20


class Money(NamedTuple):
    amount: Decimal
    # As it was written, or "" for a bare number.
    sign: str
    start: int
    end: int


def find_money(text: str, *, bare: bool = False) -> Iterator[Money]:
    """Each number with a currency beside it, and with `bare` the other numbers too."""
    taken = 0
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        if start < taken or end - start > _MOST_DIGITS:
            continue
        written, sign = number[0], ""
        if before := _SIGN_BEFORE(text, max(taken, start - _LONGEST_SIGN), start):
            sign, start = before[1], before.start()
        elif text[start - 1 : start].isascii() and text[start - 1 : start].isalpha():
            continue  # The end of a code, such as A1234.
        elif cents := _CENTS_AFTER_EURO(text, end):
            written, sign, end = f"{written},{cents[1]}", "€", cents.end()
        elif (after := _SIGN_AFTER(text, end)) and not text[
            after.end() : after.end() + 1
        ].isdigit():
            sign, end = after[1], after.end()
        if (sign or bare) and (amount := _amount(written, sign)) is not None:
            taken = end
            yield Money(amount, sign, start, end)


def declared_amount(value: object) -> Decimal | None:
    """A price in a page's data, which should be a plain number and often is not."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = str(value).strip()[:100]
    if isinstance(value, float):
        text = f"{value:.4f}".rstrip("0").rstrip(".")
    if _PLAIN(text):
        return Decimal(text)
    return next((money.amount for money in find_money(text, bare=True)), None)


def as_text(amount: Decimal) -> str:
    """With two decimals if it has any, unless it needs more."""
    whole, point, decimals = f"{amount:f}".partition(".")
    return whole + (point + decimals.rstrip("0").ljust(2, "0") if point else "")


def currency_of(sign: str, url: str | None = None, language: str | None = None) -> str | None:
    """The ISO code. For a shared sign, it is None unless the page's country uses that sign."""
    if sign.upper() in _CURRENCIES:
        return sign.upper()
    name = sign.lower().rstrip(".")
    if name in _CODES:
        return _CODES[name]
    domain = host_of(url).partition(":")[0].rpartition(".")[2] if url else ""
    language, _, region = (language or "").replace("_", "-").partition("-")
    # English and Spanish say little of a country. Swedish or Japanese does.
    likely = "" if language in ("", "en", "es") else get_global("likely_subtags").get(language, "")
    for country in (domain, region.rpartition("-")[2], likely.rpartition("_")[2]):
        for code in _currencies_in(country.upper()):
            if code in _SHARED.get(name, ""):
                return code
    return None


@cache
def _currencies_in(country: str) -> list[str]:
    # Companies anywhere take these domains for their names.
    is_country = len(country) == 2 and country not in ("CO", "IO", "AI", "TV", "CC", "FM")
    return get_territory_currencies(country) if is_country else []


def _amount(written: str, sign: str) -> Decimal | None:
    digits = re.sub(r"[\s'’٬]", "", written).replace("٫", ".")
    code = _CODES.get(sign) or sign
    has_mills = code in _CURRENCIES and get_currency_precision(code) == 3
    is_fraction = digits[:2] in ("0.", "0,")
    return parse_number(digits, digits[1] if is_fraction else "." if has_mills else None)
