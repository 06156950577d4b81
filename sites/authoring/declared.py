"""Fitting the JSON-LD and microdata that pages declare to a schema.

schema.org lets any value be one or many, and a text, an item or a reference to an item.
"""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from lacewing.options.schema import snake_case
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.metadata.declared import Declared, as_list, tidy, types_of
from sites.authoring.schemas import Schema, Thing, WebUrl

Item = dict[str, Any]

# The kinds of a type whose names do not end in the type's own, as NewsArticle does.
_OTHER_KINDS = {
    "Article": ("BlogPosting", "LiveBlogPosting", "Report"),
    "Product": ("ProductGroup", "ProductModel"),
    "Organization": ("Corporation",),
}
# References can go round in a circle.
_MAX_DEPTH = 8


def is_a(item: Item, type_name: str) -> bool:
    return any(
        kind.endswith(type_name) or kind in _OTHER_KINDS.get(type_name, ())
        for kind in types_of(item)
    )


def name_of(schema: type[Schema]) -> str:
    return schema.type_name() if issubclass(schema, Thing) else schema.__name__


def from_microdata(value: Any) -> Any:
    """What extruct gives for microdata, in the shape of JSON-LD."""
    if isinstance(value, list):
        return list(map(from_microdata, value))
    if not isinstance(value, dict):
        return value
    properties = {name: from_microdata(part) for name, part in value.get("properties", {}).items()}
    return {"@type": value.get("type"), **properties}


class SchemaFitter:
    """`urls` maps a URL as written to its absolute form."""

    def __init__(self, declared: Declared, urls: Resolver) -> None:
        self._declared = declared
        self._urls = urls

    def fields(self, schema: type[Schema], item: Item, depth: int = 0) -> Item:
        """Those of the item's values that the schema has a field for, each in its field's shape."""
        named = {snake_case(name): value for name, value in item.items()}
        return {
            name: self._fit(kind, named[name], depth)
            for name, kind in _kinds_of_fields(schema).items()
            if name in named and depth < _MAX_DEPTH
        }

    def _fit(self, kind: Any, value: Any, depth: int) -> Any:
        choices = _choices(kind)
        if get_origin(choices[0]) is list:
            fitted = (self._fit(get_args(choices[0])[0], one, depth) for one in as_list(value))
            return [one for one in fitted if one not in (None, "")]
        value = next(iter(as_list(value)), None)
        if isinstance(value, dict):
            value = self._declared.item_with_id(value.get("@id")) | value
        if schemas := [one for one in choices if isinstance(one, type) and issubclass(one, Schema)]:
            return self._nested(schemas, value, depth + 1)
        if isinstance(value, dict):
            names = ("url", "contentUrl") if WebUrl in choices else ("@value", "name")
            value = next((value[name] for name in names if name in value), None)
        if not isinstance(value, str):
            return value
        return self._urls[value] if WebUrl in choices and value.strip() else tidy(value)

    def _nested(self, schemas: list[type[Schema]], value: Any, depth: int) -> Schema | None:
        item = value if isinstance(value, dict) else {"name": value}
        schema = next((one for one in schemas if is_a(item, name_of(one))), schemas[0])
        fields = self.fields(schema, item, depth)
        required = [name for name, field in schema.model_fields.items() if field.is_required()]
        # Templates print an author or a brand even where there is none.
        if not fields or any(fields.get(name) in (None, "") for name in required):
            return None
        return schema.model_construct(**fields)


@cache
def _kinds_of_fields(schema: type[Schema]) -> dict[str, Any]:
    hints = get_type_hints(schema, include_extras=True)
    return {name: hints[name] for name in schema.model_fields}


def _choices(kind: Any) -> list[Any]:
    if get_origin(kind) in (Union, UnionType):
        return [one for part in get_args(kind) if part is not NoneType for one in _choices(part)]
    if get_origin(kind) is Annotated and kind != WebUrl:
        return _choices(get_args(kind)[0])
    return [kind]
