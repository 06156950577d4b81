"""Which of a model's values the page does not have."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from lacewing.reading.data.money import currency_of
from lacewing.reading.data.values import numbers_in
from lacewing.reading.metadata.dates import iso_date

_WORD = re.compile(r"[^\W_]+")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d").match
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?").fullmatch
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_AROUND_A_YEAR = 24


def unverified_paths(answer: Any, markdown: str, url: str | None, language: str) -> list[str]:
    """Paths such as `offers.0.price`. Booleans and nulls cannot be looked for."""
    text = _LINK_TARGET.sub(" ", markdown).replace("\\", "").replace("*", "")
    words = _words(text)
    amounts = list(numbers_in(text, language))
    numbers = {abs(float(one.amount)) for one in amounts}
    currencies = {currency_of(sign, url, language) for sign in {one.sign for one in amounts}}
    days = {
        (iso_date(text[max(0, year.start() - before) : year.end() + after]) or "")[:10]
        for year in _YEAR.finditer(text)
        for before, after in ((_AROUND_A_YEAR, 0), (0, _AROUND_A_YEAR))
    }

    def is_on_page(value: str | float) -> bool:
        if not isinstance(value, str):
            return abs(value) in numbers
        if "://" in value:
            return value in markdown or value == url
        if (_NUMBER(value) and abs(float(value)) in numbers) or value in currencies:
            return True
        wanted = _words(value)
        # Some scripts put no spaces between words.
        is_said = (wanted if value.isascii() else wanted.strip()) in words
        return (is_said if wanted.strip() else value in text) or bool(
            _DAY(value) and value[:10] in days
        )

    return [path for path, value in _scalars(answer, "") if not is_on_page(value)]


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(unicodedata.normalize('NFKC', text).casefold()))} "


def _scalars(value: Any, path: str) -> Iterator[tuple[str, str | float]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _scalars(inner, f"{path}.{key}" if path else str(key))
    elif value is not None and not isinstance(value, bool):
        yield path, value
