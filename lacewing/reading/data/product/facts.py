"""What one source says of a product, and the checks that a value passes wherever it is from."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import get_args

from lacewing.product import Availability, Rating, Variant

_AVAILABILITY: dict[str, Availability] = {name.lower(): name for name in get_args(Availability)}
# As OpenGraph and Google's product feeds spell them.
_AVAILABILITY |= {"oos": "OutOfStock", "available": "InStock", "availablefororder": "InStock"}
_WORD = re.compile(r"[^\W_]+")
_NO_VALUE = frozenset({"", "0", "-", "n/a", "na", "null", "none", "undefined", "false", "true"})
_LONGEST_CODE = 64


@dataclass(kw_only=True)
class Facts:
    source: str
    name: str | None = None
    price: Decimal | None = None
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: Availability | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    images: list[str] = field(default_factory=list)
    rating: Rating | None = None
    variants: list[Variant] = field(default_factory=list)
    specifications: dict[str, str] = field(default_factory=dict)
    # The shop's or the maker's other code for it, which stands in for a missing `sku`.
    other_code: str | None = None


def availability_of(value: str | None) -> Availability | None:
    name = (value or "").rstrip("/").rpartition("/")[2].rpartition(":")[2]
    return _AVAILABILITY.get("".join(_WORD.findall(name.lower())))


def code_of(value: str | None) -> str | None:
    code = (value or "").strip()
    return code if len(code) <= _LONGEST_CODE and code.lower() not in _NO_VALUE else None


def gtin_of(value: str | None) -> str | None:
    """Its digits, if their number and their check digit are right."""
    digits = re.sub(r"[\s-]", "", value or "")
    if not (digits.isascii() and digits.isdigit() and len(digits) in (8, 12, 13, 14)):
        return None
    total = sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(reversed(digits)))
    return digits if total and total % 10 == 0 else None


def words_of(text: str | None) -> frozenset[str]:
    return frozenset(_WORD.findall((text or "")[:500].casefold()))


def overlap(name: frozenset[str], other: frozenset[str]) -> float:
    """The share of the words of `name` that `other` has too."""
    return len(name & other) / len(name) if name else 0
