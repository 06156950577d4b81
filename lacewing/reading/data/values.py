"""A text as a number, a date or a boolean: the types of `extract_schema`."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol

from lacewing.reading.data.money import Money, find_money
from lacewing.reading.data.product.prices import says_regular_price
from lacewing.reading.metadata.dates import iso_date

_LONGEST = 2000
_PLAIN = re.compile(r"-?\d{1,18}(?:\.\d{1,20})?(?:[eE][+-]?\d\d?)?").fullmatch
_FRACTION = re.compile(r"\d{1,15}([.,])(\d{3,20})(?![.,]?\d)").match
_MINUS = re.compile(r"(?<![\w%])[-−]$").search
_NO = re.compile(r"(?i)(?:false|no|0|off|none|nein|non|não|nee|нет|[✗✘✕×–—-])\.?").fullmatch


def as_type(kind: str, text: str, language: str, *, is_data: bool) -> float | str | bool | None:
    """`is_data` is for a text that is meant for programs, where a point is a decimal point."""
    if kind == "boolean":
        return not _NO(text)
    if kind == "date":
        return iso_date(text)
    if is_data and _PLAIN(text):
        return as_number(Decimal(text))

    def doubts(one: Money) -> tuple[bool, bool, bool]:
        """In "-20%, was $10, 2 for $8", the last is what is meant."""
        is_share = text[one.end : one.end + 2].lstrip().startswith("%")
        return is_share, says_regular_price(text[: one.start]), not one.sign

    first = min(numbers_in(text[:_LONGEST], language), key=doubts, default=None)
    return as_number(first.amount) if first else None


def numbers_in(text: str, language: str) -> Iterator[Money]:
    for money in find_money(text, bare=True):
        # A price has no three decimals, but a weight or a latitude may.
        fraction = None if money.sign else _FRACTION(text, money.start)
        if fraction and (len(fraction[2]) > 3 or fraction[1] == _decimal_symbol(language)):
            money = money._replace(amount=Decimal(fraction[0].replace(",", ".")))
        is_negative = _MINUS(text, max(0, money.start - 1), money.start)
        yield money._replace(amount=-money.amount) if is_negative else money


def as_number(amount: Decimal) -> float:
    """JSON's readers take whole numbers only up to 64 bits."""
    return int(amount) if amount == int(amount) and abs(amount) < 2**63 else float(amount)


@lru_cache(100)
def _decimal_symbol(language: str) -> str:
    try:
        return get_decimal_symbol(Locale.parse(language.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        return "."
