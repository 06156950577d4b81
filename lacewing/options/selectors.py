"""Checks on the CSS selectors that users give, so that a bad one fails before any fetch."""

import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

MAX_SELECTOR_LENGTH = 5000
MAX_SCHEMA_DEPTH = 8
MAX_SCHEMA_FIELDS = 200
_RULE_TYPES = {"selector": str, "attr": str, "multiple": bool, "fields": dict}
_QUICK_LENGTH = 500
# Names, classes, ids and attributes, joined only by `>`, `+` and commas.
_LOCAL = re.compile(r"(?:[\w.#*-]|\[[^\[\]\\]*+\]|\s*+[>+,]\s*+)*+")


def may_be_slow(selectors: list[str]) -> bool:
    """Whether matching could take more than one quick look at each element.

    Lexbor tries every way to satisfy ` `, `~` and `:has()`, which takes exponential time.
    """
    return sum(map(len, selectors)) > _QUICK_LENGTH or not all(map(_LOCAL.fullmatch, selectors))


def check_selector(selector: str) -> str:
    if len(selector) > MAX_SELECTOR_LENGTH:
        raise ValueError(f"a selector may have {MAX_SELECTOR_LENGTH:,} characters")
    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise ValueError(f"{selector!r} is not a valid CSS selector") from None
    return selector


def check_selectors(selectors: list[str]) -> list[str]:
    return [check_selector(selector) for selector in selectors]


def check_extract_schema(schema: dict[str, Any], depth: int = 1) -> dict[str, Any]:
    """The schema with each rule in its long form, `{"selector": ...}`."""
    if depth > MAX_SCHEMA_DEPTH:
        raise ValueError(f"nests deeper than {MAX_SCHEMA_DEPTH} levels")
    if len(schema) > MAX_SCHEMA_FIELDS:
        raise ValueError(f"has more than {MAX_SCHEMA_FIELDS} fields")
    return {name: _check_rule(name, rule, depth) for name, rule in schema.items()}


def _check_rule(name: str, rule: object, depth: int) -> dict[str, Any]:
    if isinstance(rule, str):
        rule = {"selector": rule}
    if not isinstance(rule, dict) or "selector" not in rule:
        raise ValueError(f"field {name!r} needs a CSS selector, or an object with `selector`")
    for key, value in rule.items():
        if key not in _RULE_TYPES:
            raise ValueError(f"field {name!r} has {key!r}; it takes {', '.join(_RULE_TYPES)}")
        if not isinstance(value, _RULE_TYPES[key]):
            raise ValueError(f"`{key}` of field {name!r} must be a {_RULE_TYPES[key].__name__}")
    check_selector(rule["selector"])
    if "fields" not in rule:
        return rule
    if "attr" in rule:
        raise ValueError(f"field {name!r} has both `attr` and `fields`; give one")
    return rule | {"fields": check_extract_schema(rule["fields"], depth + 1)}
