"""Learning by example: from pages and the values wanted of them to an `extract_schema`."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from lacewing.learning import LearnedPage, LearnedSchema
from lacewing.options.reading import ReadingOptions
from lacewing.problems import Code, Problem
from lacewing.reading.data.learning.places import Scope, is_same
from lacewing.reading.data.learning.rules import is_blank, learn_schema
from lacewing.reading.data.values import as_number
from lacewing.reading.resolving import resolve
from lacewing.reading.source import Source

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d{1,10})?").fullmatch


def learn(pages: Sequence[tuple[Source, dict[str, Any]]]) -> LearnedSchema:
    """A page with no values teaches nothing, but the answer shows what is extracted from it."""
    scopes = [Scope(resolve(source, ReadingOptions()).document) for source, _ in pages]
    given = [(scope, values) for scope, (_, values) in zip(scopes, pages, strict=True)]
    numbers = {name for scope, values in given for name in _numbers(scope, values)}
    examples = [(scope, _typed(values, numbers)) for scope, values in given]
    schema = learn_schema(examples)
    names = dict.fromkeys(name for _, values in given for name in values)
    warnings = [
        f"No selector gives the values of {name!r}, so the schema lacks it."
        for name in names
        if name not in schema
    ]
    if not schema:
        raise Problem(
            Code.VALUE_NOT_FOUND,
            f"No selector gives the values of {', '.join(map(repr, list(names)[:10]))}.",
        )
    shown = []
    for number, (scope, values) in enumerate(examples, 1):
        extracted = scope.reader().fields(scope.node, schema)
        shown.append(LearnedPage(scope.document.source.url, extracted))
        warnings += [
            f"On page {number}, {name!r} is not the value that was given."
            for name, value in values.items()
            if name in schema and not is_blank(value) and not is_same(extracted[name], value)
        ]
    return LearnedSchema(extract_schema=schema, pages=shown, warnings=warnings)


def _numbers(scope: Scope, values: dict[str, Any]) -> set[str]:
    """The fields whose text stands for a number. Bare digits are a code, unless they are money."""
    found = set()
    for name, value in values.items():
        if isinstance(value, dict):
            found |= _numbers(scope, value)
        for one in value[:5] if isinstance(value, list) else [value]:
            if isinstance(one, dict) and one is not value:
                found |= _numbers(scope, one)
            elif isinstance(one, str) and (number := _NUMBER(one.strip())):
                if number[1] or "price" in name.lower() or scope.shows_as_money(float(one)):
                    found.add(name)
            elif isinstance(one, int | float) and not isinstance(one, bool):
                found.add(name)
    return found


def _typed(value: Any, numbers: set[str], name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _typed(one, numbers, key) for key, one in value.items()}
    if isinstance(value, list):
        return [_typed(one, numbers, name) for one in value]
    if not isinstance(value, str):
        return value
    text = " ".join(value.split())
    return as_number(Decimal(text)) if name in numbers and _NUMBER(text) else text
