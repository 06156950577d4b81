"""Result lines as flat rows: one for each page, product, record or item."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import blake2b
from typing import Any, Literal

import orjson

from lacewing.options.jobs import RunRequest
from lacewing.options.reading import ReadingOptions
from lacewing.problems import invalid
from lacewing.results import ResultLine
from lacewing.tabular.columns import Cell, Price, Row

RowKind = Literal["pages", "products", "records", "items"]

_PRICES = ("price", "regular_price")
_PRODUCT_IDENTITY = ("name", "sku", "gtin", "price", "currency", "availability", "images")
# These name a thing, even where they are all digits.
_IDENTIFIER = re.compile(
    r"(?<![a-z])(?:title|name|sku|gtin|ean|upc|isbn|mpn|zip|postcode|postal|phone|tel|version)"
    r"(?![a-z])",
    re.IGNORECASE,
)
# The members that hold the user's own fields.
_OWN_FIELDS = ("extracted", "json")
# What tells of the request and not of the page, or is too large for a cell.
_NOT_IN_A_PAGE_ROW = frozenset(
    {"ok", "requested_url", "strategy", "cached", "cached_at", "credits", "content_hash"}
    | {"citation", "screenshot", "metadata", "error", *_OWN_FIELDS}
)
_NEEDS = {
    "products": "`product` in `formats`",
    "records": "`records` in `formats`",
    "items": "`typed`, `extract_schema` or the format `json`",
    "pages": "a crawl or a batch",
}


def row_kind(options: object, asked: RowKind | None = None) -> RowKind:
    """The kind asked for, if a job with these options has it. By default, its most specific."""
    kinds: dict[RowKind, object] = {"items": isinstance(options, RunRequest)}
    if isinstance(options, ReadingOptions):
        formats: list[str] = [*options.formats]
        kinds = {
            "products": "product" in formats,
            "records": "records" in formats,
            "items": options.extract_schema or "json" in formats or getattr(options, "typed", None),
            "pages": True,
        }
    if asked and not kinds.get(asked):
        raise invalid(f"Rows of {asked} need {_NEEDS[asked]}.", "Drop `rows`, or add that.")
    return asked or next(kind for kind in kinds if kinds[kind])


def rows_of(lines: Iterable[ResultLine], kind: RowKind) -> Iterator[Row]:
    read: dict[RowKind, Callable[[ResultLine, _Seen], Iterable[Row]]] = {
        "pages": _page,
        "products": _product,
        "records": _records,
        "items": _items,
    }
    seen = _Seen()
    for line in lines:
        if line.ok:
            yield from read[kind](line, seen)
        elif kind == "pages" or line.is_lost:
            yield {"url": line.url, "error": line.error["detail"]}


def resource_rows(data: Mapping[str, Any]) -> Iterator[Row]:
    """A typed site's data: a row for each resource, or for each item of one that is a list."""
    for resource, found in data.items():
        for item in found if isinstance(found, list) else [found]:
            if item is not None:
                yield _joined({"resource": resource}, _flat(_unwrapped(item)))


def _unwrapped(item: Any) -> Any:
    """schema.org has lists where there is mostly one, so that one gives `offers.price`."""
    if not isinstance(item, dict):
        return item
    return {
        name: one[0] if _is_list_of_objects(one) and len(one) == 1 else one
        for name, one in item.items()
    }


class _Seen:
    def __init__(self) -> None:
        self._digests: set[bytes] = set()

    def is_new(self, value: object) -> bool:
        before = len(self._digests)
        self._digests.add(blake2b(orjson.dumps(value), digest_size=12).digest())
        return len(self._digests) > before


def _page(line: ResultLine, _: _Seen) -> Iterator[Row]:
    rest = {name: value for name, value in line.items() if name not in _NOT_IN_A_PAGE_ROW}
    yield _joined({"url": line.url}, _flat(_own_fields(line)), line.metadata or {}, _flat(rest))


def _product(line: ResultLine, seen: _Seen) -> Iterator[Row]:
    """A shop often has one product under several URLs."""
    product = {name: one for name, one in (line.get("product") or {}).items() if name != "sources"}
    has_code = product.get("sku") or product.get("gtin")
    if product and seen.is_new([*map(product.get, _PRODUCT_IDENTITY)] if has_code else product):
        yield _joined({"url": line.url}, _flat(product), _flat(_own_fields(line)))


def _records(line: ResultLine, seen: _Seen) -> Iterator[Row]:
    """Two rows of a table may be alike, but two cards that link to one place are one item."""
    records = line.get("records") or []
    for record in records if seen.is_new(records) else ():
        given = {name: value for name, value in record.items() if value is not None}
        if not ("url" in given and "title" in given) or seen.is_new(given):
            cells = {name: _as_cell(name, value) for name, value in record.items()}
            yield _joined(_flat(cells), {"page_url": line.url})


def _items(line: ResultLine, _: _Seen) -> Iterator[Row]:
    if line.item is not None:
        yield _flat(line.item)
        return
    source = {"page_url": line.url}
    for row in resource_rows((line.get("typed") or {}).get("data") or {}):
        yield _joined(row, source)
    fields = _own_fields(line)
    lists = [name for name, value in fields.items() if _is_list_of_objects(value)]
    if len(lists) == 1:
        items = fields.pop(lists[0])
        yield from (_joined(_flat(item), _flat(fields), source) for item in items)
    elif any(value not in (None, []) for value in fields.values()):
        yield _joined(_flat(fields), source)


def _own_fields(line: ResultLine) -> Row:
    found = {name: line[name] for name in _OWN_FIELDS if line.get(name) is not None}
    return _joined(*(one if isinstance(one, dict) else {name: one} for name, one in found.items()))


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(one, dict) for one in value)


def _as_cell(name: str, value: object) -> object:
    return Cell(value) if isinstance(value, str) and not _IDENTIFIER.search(name) else value


def _flat(value: Any) -> Row:
    """An object inside another gives columns such as `rating.value`. A list is JSON text."""
    if not isinstance(value, dict):
        return _flat({"value": value})
    row: Row = {}
    for name, member in value.items():
        if isinstance(member, dict):
            cells = {f"{name}.{inner}": cell for inner, cell in _flat(member).items()}
        elif isinstance(member, list | tuple):
            cells = {name: orjson.dumps(member).decode() if member else None}
        else:
            is_price = name in _PRICES and isinstance(member, str)
            cells = {name: Price(member) if is_price else member}
        _add(row, cells)
    return row


def _joined(*parts: Mapping[str, Any]) -> Row:
    row: Row = {}
    for part in parts:
        _add(row, part)
    return row


def _add(row: Row, cells: Mapping[str, Any]) -> None:
    """A name that is taken gets an underscore, so that no value is lost."""
    for name, cell in cells.items():
        while name in row:
            name += "_"
        row[name] = cell
