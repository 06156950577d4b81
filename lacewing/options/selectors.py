"""Checks on the CSS selectors that users give, so that a bad one fails before any fetch."""

import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

MAX_SELECTOR_LENGTH = 5000
MAX_SCHEMA_DEPTH = 8
MAX_SCHEMA_FIELDS = 200
MAX_FALLBACKS = 10
VALUE_TYPES = ("text", "number", "date", "boolean")
# What a rule may say of one value, which a rule with `fields` does not give.
_OF_A_VALUE = {"attr": str, "path": str, "after": str, "before": str, "type": str}
_RULE_TYPES = {"selector": str, **_OF_A_VALUE, "multiple": bool, "fields": dict, "fallbacks": list}
_QUICK_LENGTH = 500
# Names, classes, ids and attributes, joined only by `>`, `+` and commas.
_LOCAL = re.compile(r"(?>[\w.#*-]|\[[^\[\]\\]*+\]|\s*+[>+,]\s*+)*+")


def may_be_slow(selectors: list[str]) -> bool:
    """Whether matching could take more than one quick look at each element.

    Lexbor tries every way to satisfy ` `, `~` and `:has()`, which takes exponential time.
    """
    return sum(map(len, selectors)) > _QUICK_LENGTH or not all(map(_LOCAL.fullmatch, selectors))


def selectors_of(schema: dict[str, Any]) -> list[str]:
    """Those of its outermost rules, with their fallbacks."""
    return [one["selector"] for rule in schema.values() for one in with_fallbacks(rule)]


def reads_every_match(schema: dict[str, Any]) -> bool:
    """Whether a rule may go on past its first match, whose text may hold all the others."""
    rules = (one for rule in schema.values() for one in with_fallbacks(rule))
    return any("fields" in one or one.get("multiple") or one.get("after") for one in rules)


def with_fallbacks(rule: dict[str, Any]) -> list[dict[str, Any]]:
    """The rules to try in turn. A fallback has the `type` and `multiple` of its field."""
    shared = {key: rule[key] for key in ("type", "multiple") if key in rule}
    return [rule, *(shared | fallback for fallback in rule.get("fallbacks", ()))]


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
    if rule.get("type", "text") not in VALUE_TYPES:
        raise ValueError(f"`type` of field {name!r} must be one of {', '.join(VALUE_TYPES)}")
    if "fallbacks" in rule:
        rule = dict(rule)
        rule["fallbacks"] = _check_fallbacks(name, rule["fallbacks"], depth)
    if "fields" not in rule:
        return rule
    for key in _OF_A_VALUE:
        if key in rule:
            raise ValueError(f"field {name!r} has both `{key}` and `fields`; give one")
    return rule | {"fields": check_extract_schema(rule["fields"], depth + 1)}


def _check_fallbacks(name: str, rules: list[object], depth: int) -> list[dict[str, Any]]:
    if len(rules) > MAX_FALLBACKS:
        raise ValueError(f"field {name!r} has more than {MAX_FALLBACKS} fallbacks")
    if any(isinstance(rule, dict) and rule.keys() & {"fallbacks", "fields"} for rule in rules):
        raise ValueError(f"a fallback of field {name!r} cannot have `fallbacks` or `fields`")
    return [_check_rule(name, rule, depth) for rule in rules]
