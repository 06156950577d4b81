"""The prices and availability that a page gives in `structured_data`."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

_FACTS = {
    "price": "price",
    "lowPrice": "low price",
    "highPrice": "high price",
    "priceCurrency": "currency",
    "availability": "availability",
}
# OpenGraph's og:price:amount and product:price:amount, without their prefix.
_OPENGRAPH = {
    "price:amount": "price",
    "sale_price:amount": "sale price",
    "price:currency": "currency",
    "availability": "availability",
}
_VOCABULARY = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)")
_NUMBER = re.compile(r"\d{1,20}(?:\.\d{1,10})?")
# Other products, which a shop recommends anew on each visit.
_ABOUT_OTHERS = frozenset({"isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor"})


def offer_lines(page: Mapping[str, Any]) -> list[str]:
    """A line for each offer in a page's JSON, whatever its syntax and its place in the page."""
    structured_data = page.get("structured_data") or {}
    items = [structured_data.get(syntax) for syntax in ("json-ld", "microdata", "rdfa")]
    lines = set(_offers(items, ""))
    for graph in structured_data.get("opengraph", ()):
        tags = {name.partition(":")[2]: value for name, value in graph["properties"]}
        lines.update(_line("", tags, _OPENGRAPH))
    return sorted(lines)


def _offers(item: Any, product: str) -> Iterator[str]:
    if isinstance(item, list):
        for entry in item:
            yield from _offers(entry, product)
    elif isinstance(item, dict):
        values = {_VOCABULARY.sub("", name): value for name, value in item.items()}
        product = _plain(values.get("sku")) or _plain(values.get("name")) or product
        yield from _line(product, values, _FACTS)
        for name, value in values.items():
            if name not in _ABOUT_OTHERS:
                yield from _offers(value, product)


def _line(product: str, values: dict[str, Any], labels: dict[str, str]) -> Iterator[str]:
    known = {label: _plain(values.get(name)) for name, label in labels.items()}
    if facts := [f"{label} {value}" for label, value in known.items() if value]:
        yield f"{product}{product and ': '}{', '.join(facts)}"


def _plain(value: Any) -> str:
    """One spelling for 19.9 and "19.90", and for InStock with and without its vocabulary."""
    if isinstance(value, list):
        return " ".join(filter(None, map(_plain, value)))
    if isinstance(value, dict):
        return _plain(value.get("@value", value.get("@id")))
    text = "" if value is None else _VOCABULARY.sub("", " ".join(str(value).split()))
    return f"{Decimal(text).normalize():f}" if _NUMBER.fullmatch(text) else text
