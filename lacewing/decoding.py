"""From JSON to the dataclasses that it was written from, by their type hints."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from types import UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
Converter = Callable[[Any], Any]


def build(kind: type[T], body: Any) -> T:
    """Unknown fields are left out. A class with a `from_dict` is built by that."""
    return cast(T, _converter(cast(Any, kind))(body))


@cache
def _converter(kind: Any) -> Converter:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType) and parts[1:] == (type(None),):
        present = _converter(parts[0])
        return lambda value: None if value is None else present(value)
    if origin is list:
        entry = _converter(parts[0])
        return lambda values: list(map(entry, values))
    if origin is dict:
        member = _converter(parts[1])
        return lambda values: {name: member(value) for name, value in values.items()}
    if hasattr(kind, "from_dict"):
        return cast(Converter, kind.from_dict)
    if is_dataclass(kind):
        hints = get_type_hints(kind)
        converters = {spec.name: _converter(hints[spec.name]) for spec in fields(kind)}
        return partial(_instance, kind, converters)
    return lambda value: value


def _instance(kind: Any, converters: dict[str, Converter], body: Mapping[str, Any]) -> Any:
    return kind(**{name: read(body[name]) for name, read in converters.items() if name in body})


def without_nulls(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
