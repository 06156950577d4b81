"""Checks on a user's JSON Schema, and of an answer against it. Nothing is ever fetched."""

from typing import Any

import orjson

MAX_SCHEMA_BYTES = 20_000
_MAX_DEPTH = 30
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")


def check_json_schema(schema: dict[str, Any]) -> dict[str, Any]:
    # It takes longer to import than a page takes to read.
    from jsonschema import SchemaError

    _check_parts(schema, schema, 1)
    try:
        if len(orjson.dumps(schema)) > MAX_SCHEMA_BYTES:
            raise ValueError(f"is over {MAX_SCHEMA_BYTES:,} bytes")
        _validator_class(schema).check_schema(schema)
    except orjson.JSONEncodeError:
        raise ValueError("has a number or a text that JSON cannot hold") from None
    except SchemaError as error:
        raise ValueError(
            f"is no JSON Schema: at {error.json_path}, {error.message[:200]}"
        ) from None
    if not schema.keys() & {"type", "properties", "$ref", "anyOf", "oneOf", "allOf", "enum"}:
        raise ValueError('needs `type`, as in {"type": "object", "properties": {...}}')
    return schema


def fault_in(value: Any, schema: dict[str, Any]) -> str | None:
    """Why the value does not fit. A `pattern` may make this endless."""
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        error = best_match(_validator_class(schema)(schema, registry=Registry()).iter_errors(value))
    except (RecursionError, Unresolvable):
        return "a `$ref` in the schema leads nowhere"
    return f"at {error.json_path}, {error.message[-200:]}" if error else None


def _validator_class(schema: dict[str, Any]) -> Any:
    from jsonschema.validators import Draft202012Validator, validator_for

    is_named = isinstance(schema.get("$schema"), str)
    return validator_for(schema if is_named else {}, Draft202012Validator)


def _check_parts(part: Any, root: dict[str, Any], depth: int) -> None:
    if depth > _MAX_DEPTH:
        raise ValueError(f"nests deeper than {_MAX_DEPTH} levels")
    if isinstance(part, dict):
        for target in filter(lambda one: isinstance(one, str), map(part.get, _REFERENCES)):
            section, _, name = str(target).removeprefix("#/").partition("/")
            known = root.get(section) if section in ("$defs", "definitions") else None
            if not (str(target)[:2] == "#/" and isinstance(known, dict) and name in known):
                raise ValueError(f"refers to {str(target)[:100]!r}, which is not among its `$defs`")
    if isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            _check_parts(inner, root, depth + 1)
