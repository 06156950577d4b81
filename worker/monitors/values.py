"""The values of watched fields, and what they say as a number or about stock."""

import math
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from lacewing.product import IN_STOCK

_ROW_NAMES = ("name", "title", "sku", "id", "url")
_LONGEST_NUMBER_TEXT = 200
# A bare decimal, or one with more places than any grouping of thousands has.
_DECIMAL = re.compile(r"[+-]?\d+(?:\.\d+)?|\D*?(\d+\.\d{4,})\D*")
_MINUS = re.compile(r"(?:^|[\s(])[-\u2212]$")
_SCALE = re.compile(r"([kKMB¢]|bn|(?<=\d)p)(?!\w)|\s?((?:m|b|tr)illion|Mio|Mrd)\b")
_POWERS = {
    "¢": -2, "p": -2, "k": 3, "m": 6, "mio": 6, "million": 6, "b": 9, "bn": 9, "mrd": 9,
    "billion": 9, "trillion": 12,
}  # fmt: skip
# Chinese, Japanese and Korean count in ten thousands: 1万2800 and 1.28万 are 12,800.
_MYRIADS = {"千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8, "억": 8}
_MYRIAD_PART = re.compile(rf"(\d+(?:,\d{{3}})*(?:\.\d+)?)([{''.join(_MYRIADS)}]*)")
_IN_MYRIADS = re.compile(rf"(?>\d[\d,.]*+[{''.join(_MYRIADS)}]{{1,2}} ?)++(?:\d[\d,]*+)?")
# Notations that no shop's price has, each with one that `find_money` reads.
_REWRITES: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(r"([$€£¥₹])([-\u2212])(?=[\d.])"), r"\2\1"),
    (re.compile(r"(?:^|(?<=[$€£\s]))\.(?=\d)"), "0."),
    (
        re.compile(r"(\d{1,3}(?:,\d{3})+)(\.\d{3})(?!\d)"),
        lambda m: f"{m[1].replace(',', '')}{m[2]}0",
    ),
    (re.compile(r"(?<=[$£€])([\d.]+)m\b"), r"\1M"),
    (_IN_MYRIADS, lambda found: _sum_of_myriads(found[0])),
]
_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}
_COUNT = re.compile(r"(?:only )?(\d+)(?: (?:left|remaining))?", re.I)


class Value(NamedTuple):
    value: Any
    # Dotted: the first with each row's number or key, and the second without.
    path: str
    field: str
    # The names of the rows that it stands in, which stay the same when the rows move.
    rows: tuple[str, ...]


def values_in(
    data: Any, path: str = "", field: str = "", rows: tuple[str, ...] = ()
) -> Iterator[Value]:
    if isinstance(data, dict):
        for key, inner in data.items():
            steps = key.split(".")
            # A product's fields come flat, as in variants.XL.price.
            row = (".".join(steps[1:-1]),) if len(steps) > 2 else ()
            name = f"{steps[0]}.{steps[-1]}" if row else key
            yield from values_in(inner, f"{path}.{key}", f"{field}.{name}", rows + row)
    elif isinstance(data, list):
        for number, inner in enumerate(data):
            labels = map(inner.get, _ROW_NAMES) if isinstance(inner, dict) else ()
            label = next((one for one in labels if one and isinstance(one, str | int)), None)
            row = (str(label or f"#{number + 1}"),)
            yield from values_in(inner, f"{path}.{number}", field, rows + row)
    elif data is not None:
        yield Value(data, path[1:], field[1:], rows)


def values_named(data: Any, *names: str) -> list[Value]:
    """Those whose path ends in one of the names, with or without the numbers of rows."""
    endings = tuple(f".{name}" for name in names)
    values = values_in(data)
    return [one for one in values if one.path in names or f".{one.field}".endswith(endings)]


def number_of(value: Any) -> float | None:
    """None unless it holds one amount, as "1.299,00 €" does and "Was $59, now $39" does not."""
    if isinstance(value, bool) or len(text := str(value).strip()) > _LONGEST_NUMBER_TEXT:
        return None
    if isinstance(value, int | float):
        return float(value) if math.isfinite(value) else None
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    if decimal := _DECIMAL.fullmatch(text):
        return float(_scaled(text, Decimal(decimal[1]), *decimal.span(1)) if decimal[1] else text)
    # Slow to load, and the API and most workers never need it.
    from lacewing.reading.data.money import find_money

    found = list(find_money(text, bare=True))
    prices = [money for money in found if money.sign] or found
    amounts = {_scaled(text, money.amount, money.start, money.end) for money in prices}
    return float(amounts.pop()) if len(amounts) == 1 else None


def _sum_of_myriads(text: str) -> str:
    total = pending = Decimal(0)
    for digits, units in _MYRIAD_PART.findall(text):
        powers = [_MYRIADS[unit] for unit in units] or [0]
        amount = Decimal(digits.replace(",", "")).scaleb(sum(powers[:-1]))
        # In 2千500万, the thousands are part of what 万 multiplies.
        if powers[-1] == 3:
            pending += amount.scaleb(3)
        else:
            total, pending = total + (pending + amount).scaleb(powers[-1]), Decimal(0)
    return f"{total + pending:.0f} "


def _scaled(text: str, amount: Decimal, start: int, end: int) -> Decimal:
    """With the minus sign before it, and the "k" or "million" after it."""
    if scale := _SCALE.match(text, end):
        amount = amount.scaleb(_POWERS[(scale[1] or scale[2]).lower()])
    return -amount if _MINUS.search(text, 0, start) else amount


def is_in_stock(value: Any) -> bool | None:
    """From schema.org's word, a shop's words, a flag or a count. None if it does not say."""
    from lacewing.reading.data.product.facts import availability_of
    from lacewing.reading.data.product.shown import availability_in

    if isinstance(value, bool | int | float):
        return value > 0
    text = " ".join(str(value).split())
    if count := _COUNT.fullmatch(text):
        return bool(count[1].strip("0"))
    if state := availability_of(text) or availability_in(text):
        return state in IN_STOCK and not text.startswith("0 ")
    return _YES_OR_NO.get(text.lower())
