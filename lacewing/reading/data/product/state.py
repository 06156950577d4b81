"""The product in the data that a page embeds for its own scripts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lacewing.product import Availability
from lacewing.reading.data.money import currency_of, declared_amount
from lacewing.reading.data.product.facts import Facts, code_of, gtin_of, overlap, words_of
from lacewing.reading.metadata.declared import Declared, is_json_ld, text_of

# Each by preference, in lower case and without underscores.
_NAMES = ("name", "title", "productname", "producttitle", "displayname", "itemname")
_PRICES = (
    "saleprice",
    "finalprice",
    "currentprice",
    "sellingprice",
    "price",
    "productprice",
    "prices",
)
_AMOUNTS = (*_PRICES, "current", "now", "value", "amount", "gross", "min")
_SKUS = ("sku", "productsku", "skucode", "articlenumber", "itemnumber", "productcode")
_IDS = ("productid", "itemid", "id")
_AVAILABILITY: dict[bool, Availability] = {True: "InStock", False: "OutOfStock"}
_NAMING_KEYS = frozenset(
    {"name", "title", "productName", "product_name", "item_name", "displayName"}
)
_START_OF_JSON = re.compile(r"[=(:,]\s*(?=\[?\s*\{\s*\")|^\s*(?=[\[{])")
_MOST_STARTS = 50
_MOST_VALUES = 100_000
_decode = json.JSONDecoder(strict=False).raw_decode


def state_facts(declared: Declared, name: str) -> list[Facts]:
    """One for each object that has the product's name. A price may be in cents."""
    words = words_of(name)
    # JSON may escape any other letters.
    clue = max(re.findall(r"[A-Za-z0-9]{3,}", name), key=len, default="")
    found = []
    for script in declared.elements["script"]:
        code = "" if is_json_ld(script.attrs.get("type")) else script.text()
        if clue in code and "rice" in code:
            found += [_facts(one) for one in _objects(code) if _is_named(one, words)]
    return found


def _objects(code: str) -> Iterator[dict[str, Any]]:
    pending: list[Any] = []
    position = 0
    for _ in range(_MOST_STARTS):
        if not (start := _START_OF_JSON.search(code, position)):
            break
        position = start.end() + 1
        with suppress(ValueError, RecursionError):
            value, position = _decode(code, start.end())
            pending.insert(0, value)
    for _ in range(_MOST_VALUES):
        if not pending:
            return
        value = pending.pop()
        if isinstance(value, dict):
            if not _NAMING_KEYS.isdisjoint(value):
                yield _with_plain_keys(value)
            value = value.values()
        pending += [member for member in value if isinstance(member, dict | list)][::-1]


def _with_plain_keys(members: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("_", "").lower(): member for key, member in members.items()}


def _is_named(members: dict[str, Any], name: frozenset[str]) -> bool:
    own = words_of(_text(members, _NAMES))
    return min(overlap(own, name), overlap(name, own)) >= 0.7


def _facts(members: dict[str, Any]) -> Facts:
    brand = members.get("brand") or members.get("vendor") or members.get("brandname")
    variants = members.get("variants")
    only = variants[0] if isinstance(variants, list) and len(variants) == 1 else None
    members = only | members if isinstance(only, dict) else members
    in_stock = next(
        (members[key] for key in ("available", "instock", "isinstock") if key in members), None
    )
    return Facts(
        source="state",
        price=_price(members, _PRICES),
        currency=currency_of(_text(members, ("currency", "currencycode")) or ""),
        availability=_AVAILABILITY[in_stock] if isinstance(in_stock, bool) else None,
        sku=code_of(_text(members, _SKUS)),
        gtin=gtin_of(_text(members, ("gtin", "ean", "upc", "barcode"))),
        brand=text_of(brand.get("name") if isinstance(brand, dict) else brand),
        other_code=code_of(_text(members, _IDS)),
    )


def _price(members: dict[str, Any], keys: tuple[str, ...], depth: int = 3) -> Decimal | None:
    for value in map(members.get, keys):
        if isinstance(value, dict) and depth:
            value = str(_price(_with_plain_keys(value), _AMOUNTS, depth - 1) or "")
        if amount := declared_amount(value):
            return amount
    return None


def _text(members: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    values = (str(value) if type(value) is int else value for value in map(members.get, keys))
    return next(filter(None, map(text_of, values)), None)
