"""A page's text as lines, and the ways of looking at one line."""

import json
import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache

import orjson

from lacewing.changes.clocks import mask_ages
from lacewing.changes.urls import with_steady_urls
from lacewing.patterns import erase

CANONICAL_JSON = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS
# What begins a line that is not from the main content.
MARKS = ("[aside] ", "[menu] ", "[control] ", "[product] ", "[offer] ")
ASIDE, MENU, CONTROL, PRODUCT, OFFER = MARKS

_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# A number, or a code with a digit in it.
_VALUE = re.compile(
    r"(?<![A-Za-z\d_-])(?=[A-Za-z_-]{0,64}\d)[A-Za-z\d_-]++(?>[.,:'’]\d++| \d{3}(?![\d]))*+"
)
_MARKUP = re.compile(
    r"\]\((?>[^()\s]|\([^()\s]*\))*+\)"
    r"|^(?:\[(?:aside|menu)\] (?:(?:Price|Stock|Button): )?|```.*|(?: |[-*>] |\d{1,9}\. )+)"
    r"|<br>|</?su[pb]>|\[\^[^\]]{1,20}\]"
)
_PICTURE = re.compile(r"!\[(?>[^\]\\]|\\.){0,500}+\]\(([^\s()?]*+)(?>[^()]|\([^()]*\))*+\)")
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+|[$€£¥%]")
_NAMED_PRICE = re.compile(
    r"(?i)(?:price|cost|preis|prix|precio|prezzo|preço|prijs|cena|цена|価格|价格|가격)"
    r"[^\d\n]{0,20}(\d[\d.,]*)"
)


def tidy(text: str, ignore_patterns: Sequence[str] = ()) -> str:
    """Markdown or plain text as it is diffed: a line for each block, none blank."""
    text = _tidied(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
    return _tidied(erase(ignore_patterns, text)) if ignore_patterns else text


def _tidied(text: str) -> str:
    """White space means nothing, except for the indentation of code."""
    lines, in_code = [], False
    for line in text.splitlines():
        if words := line.split():
            in_code ^= words[0].startswith("```")
            indentation = line[: line.index(words[0])] if in_code else ""
            lines.append(indentation + " ".join(words))
    return "\n".join(lines)


def with_sorted_keys(text: str) -> str:
    """Only for a page that is one JSON document. Its numbers stay as they are written."""
    bare = text.removeprefix("```json\n").removesuffix("\n```")
    if bare.startswith(("{", "[")):
        with suppress(ValueError, TypeError, RecursionError):
            value = json.loads(bare, parse_int=orjson.Fragment, parse_float=orjson.Fragment)
            return f"```json\n{orjson.dumps(value, option=CANONICAL_JSON).decode()}\n```"
    return text


def mask_values(line: str) -> str:
    return _VALUE.sub("\0", line)


def values_in(line: str) -> list[str]:
    return _VALUE.findall(line)


def with_values_of(line: str, other: str, slots: Collection[int]) -> str:
    """The line, with the other's values in these of its slots."""
    values = enumerate(zip(values_in(line), values_in(other), strict=True))
    chosen = (pair[slot in slots] for slot, pair in values)
    return _VALUE.sub(lambda _: next(chosen), line)


# Each edit asks several times for the shapes of its line and of the one before.
@lru_cache(maxsize=8)
def shape_of(line: str) -> str:
    """The same for lines that differ only in their numbers and codes."""
    return mask_values(mask_ages(with_steady_urls(line)))


def without_markup(line: str) -> str:
    return _MARKUP.sub(" ", line)


def words_of(line: str) -> str:
    """The same for a block in Markdown and as plain text. A picture alone goes by its URL."""
    picture = _PICTURE.search(line) if "![" in line else None
    words = _WORD.findall(without_markup(_PICTURE.sub(" ", line) if picture else line))
    return " ".join(words) or (picture[1] if picture else "")


def prices_in(line: str) -> list[str]:
    if not any(map(str.isdigit, text := without_markup(line))):
        return []
    # Loaded only for a line with a number, since the tables of currencies take a while.
    from lacewing.reading.data.money import find_money

    amounts = [text[money.start : money.end] for money in find_money(text)]
    return amounts or _NAMED_PRICE.findall(text)
