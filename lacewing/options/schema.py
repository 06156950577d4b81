"""The one loader from what users send (JSON, a query, flags, the environment) to options."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import MISSING, is_dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, cast

import marshmallow
import orjson
from marshmallow import ValidationError
from marshmallow.fields import Dict, Field, Float, Integer, List, Nested
from marshmallow.validate import Length, Range
from marshmallow_dataclass import class_schema

from lacewing.options.declare import AnyOptions, Options, Rules
from lacewing.problems import Problem, invalid
from lacewing.scrubbing import HIDDEN
from lacewing.spelling import nearest
from lacewing.times import parse_duration
from lacewing.urls import without_credentials

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
# A comma inside brackets or quotes belongs to its selector or glob.
_LIST_ENTRY = re.compile(r"""(?:\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|"[^"]*"|[^,])+""")
_NO_RULES = Rules()


class OptionsSchema(marshmallow.Schema):
    """Accepts every spelling of a field, and text wherever a query or a flag can only give text."""

    switches: ClassVar[Mapping[str, tuple[str, str]]] = {}
    others: ClassVar[str | None] = None

    def on_bind_field(self, field_name: str, field_obj: Field[Any]) -> None:
        rules = _rules(field_obj)
        if isinstance(field_obj, Integer):
            field_obj.strict = True
        if rules.least is not None or rules.most is not None:
            bounds: Any = Range if isinstance(field_obj, Integer | Float) else Length
            field_obj.validators = [*field_obj.validators, bounds(rules.least, rules.most)]

    @marshmallow.pre_load
    def _normalise(self, given: Any, **_: Any) -> Any:
        if not isinstance(given, Mapping):
            raise ValidationError("must be a JSON object")
        values: dict[str, Any] = {}
        spelled: dict[str, str] = {}
        unknown = {key: given[key] for key in given if self._is_for_others(key)}
        known = {key: given[key] for key in given if key not in unknown}
        for spelling, name, value in self._named(known):
            try:
                value = _coerce(self.fields[name], value)
            except ValueError as error:
                raise ValidationError({spelling: [str(error)]}) from None
            if values.setdefault(name, value) != value:
                raise invalid(
                    f"`{spelled[name]}` and `{spelling}` give `{name}` different values.",
                    "Send only one of them.",
                )
            spelled[name] = spelling
        if self.others and unknown:
            if self.others in values:
                raise invalid(f"Give `{next(iter(unknown))[:100]}` inside `{self.others}`.")
            values[self.others] = unknown
        return values

    def _is_for_others(self, spelling: str) -> bool:
        return self.others is not None and snake_case(spelling) not in self.fields

    def _named(self, given: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
        for spelling, value in given.items():
            name = snake_case(spelling)
            if name in self.switches:
                if _is_on(spelling, value):
                    yield spelling, *self.switches[name]
                continue
            name = self.name_of(spelling)
            if value is None:
                value = _rules(self.fields[name]).null_means
            # Null means "not given", as clients in many languages send it.
            if value is not None:
                yield spelling, name, value

    def name_of(self, spelling: str) -> str:
        """The field that this spelling sets."""
        name = snake_case(spelling)
        if name in self.switches:
            return self.switches[name][0]
        return name if name in self.fields else self._synonym(spelling, name)

    def _synonym(self, spelling: str, name: str) -> str:
        known = {
            synonym: canonical
            for canonical, field in self.fields.items()
            for synonym in (canonical, *_rules(field).synonyms)
        }
        if name in known:
            return known[name]
        if meant := nearest(name, [*known, *self.switches]):
            suggestion = f"Did you mean `{meant}`?"
        else:
            suggestion = f"The fields are: {', '.join(self.fields) or 'none'}."
        raise invalid(f"Unknown field `{spelling[:100]}`. {suggestion}", suggestion)

    @marshmallow.post_load
    def _clean(self, values: dict[str, Any], **_: Any) -> dict[str, Any]:
        for name, clean in self._cleaners.items():
            if values.get(name) is not None:
                try:
                    values[name] = clean(values[name])
                except ValueError as error:
                    raise ValidationError({name: [str(error)]}) from None
        return values

    @cached_property
    def _cleaners(self) -> dict[str, Callable[[Any], Any]]:
        return {name: clean for name, spec in self.fields.items() if (clean := _rules(spec).clean)}


def snake_case(spelling: str) -> str:
    return _WORD_START.sub("_", spelling).lower()


def _rules(field: Field[Any]) -> Rules:
    return cast(Rules, field.metadata.get("rules", _NO_RULES))


def _is_on(spelling: str, value: Any) -> bool:
    try:
        return value is not None and bool(marshmallow.fields.Boolean().deserialize(value))
    except ValidationError as error:
        raise ValidationError({spelling: error.messages}) from None


def _coerce(field: Field[Any], value: Any) -> Any:
    if _rules(field).duration:
        return parse_duration(value)
    if isinstance(field, Integer):
        if isinstance(value, float) and value.is_integer():
            return int(value)
        if isinstance(value, str) and re.fullmatch(r"\s*[+-]?\d{1,30}\s*", value):
            return int(value)
    if not isinstance(value, str) or not isinstance(field, List | Dict | Nested):
        return value
    holds_plain_values = isinstance(field, List) and not isinstance(field.inner, Dict | Nested)
    if holds_plain_values and not value.lstrip().startswith('["'):
        parts = [value] if _rules(field).prose else _LIST_ENTRY.findall(value)
        return [entry for part in parts if (entry := part.strip())]
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON ({error})") from None


@cache
def schema_for(kind: Any) -> marshmallow.Schema:
    schema = cast(OptionsSchema, class_schema(kind, base_schema=OptionsSchema)())
    type(schema).switches = kind.switches
    type(schema).others = kind.others
    return schema


@cache
def _optional(kind: Any) -> frozenset[str]:
    """The dataclass fills in their defaults in a fraction of the time that marshmallow takes."""
    return frozenset(
        name for name, one in kind.declarations().items() if one.default is not MISSING
    )


def load(kind: type[AnyOptions], given: Any) -> AnyOptions:
    """Checked options of that kind, or a problem that names the field at fault."""
    try:
        return cast(
            AnyOptions,
            schema_for(cast(type, kind)).load(given, partial=_optional(cast(type, kind))),
        )
    except ValidationError as error:
        raise _as_problem(error.messages) from None


def revise(options: AnyOptions, given: Any) -> AnyOptions:
    """The options with these fields changed. Here null restores a field's default.

    A value that is sent back as `describe` showed it stays as it is, secrets and all.
    """
    if not isinstance(given, Mapping):
        raise invalid("The request must be a JSON object.")
    kind: type = type(options)
    name_of, shown = cast(OptionsSchema, schema_for(kind)).name_of, describe(options)
    stored = dump(options)
    changes = {
        key: _unhidden(name_of(key), value, shown[name_of(key)], stored.get(name_of(key)))
        for key, value in given.items()
        if value != shown[name_of(key)]
    }
    changed = set(map(name_of, changes))
    kept = {name: value for name, value in stored.items() if name not in changed}
    return load(type(options), kept | changes)


def _unhidden(name: str, given: Any, shown: Any, stored: Any) -> Any:
    """One header or action may change while the others come back as they were shown."""
    if isinstance(given, dict) and isinstance(stored, dict):
        given = {
            key: stored[key] if value == HIDDEN == shown.get(key) else value
            for key, value in given.items()
        }
    elif isinstance(given, list) and isinstance(stored, list):
        given = [stored[shown.index(entry)] if entry in shown else entry for entry in given]
    for entry in given if isinstance(given, list) else [given]:
        if isinstance(entry, dict) and HIDDEN in entry.values():
            detail = f"`{name}` has {HIDDEN} in an entry that is new or changed."
            raise invalid(detail, "Give that value in full.")
    return given


def _as_problem(messages: Any) -> Problem:
    """A problem from marshmallow's nested error messages."""
    faults = list(_faults(messages, ""))
    more = f" ({len(faults) - 5} more)" if len(faults) > 5 else ""
    return invalid(" ".join(faults[:5]) + more)


def _faults(messages: Any, path: str) -> Iterator[str]:
    if not isinstance(messages, Mapping):
        for message in messages:
            subject = f"`{path.lstrip('.')}`:" if path else "The request"
            yield f"{subject} {str(message).rstrip('.')}."
        return
    for key, inner in messages.items():
        step = "" if key == "_schema" else f"[{key}]" if isinstance(key, int) else f".{key}"
        yield from _faults(inner, path + step)


def dump(options: Options, kind: type[Options] | None = None) -> dict[str, Any]:
    """JSON that `load` turns back into these options, or into the group `kind` of them.

    It holds only what differs from the defaults, secrets included.
    """
    return {name: _plain(getattr(options, name), dump) for name in non_default(options, kind)}


def non_default(options: Options, kind: type[Options] | None = None) -> list[str]:
    """The names of the options, or of the group `kind` of them, that differ from the defaults."""
    declared = (kind or options).declarations()
    return [name for name, one in declared.items() if getattr(options, name) != one.default]


def describe(options: Options, names: Iterable[str] | None = None) -> dict[str, Any]:
    """Every option, or those named, as JSON that is safe to show or log: no secret is in it."""
    shown, declared = {}, options.declarations()
    for name in declared if names is None else names:
        value = getattr(options, name)
        if value and declared[name].rules.secret:
            value = dict.fromkeys(value, HIDDEN) if isinstance(value, dict) else HIDDEN
        shown[name] = _plain(value, describe, without_credentials)
    return shown


def _plain(value: Any, nested: Any, text: Any = str) -> Any:
    if is_dataclass(value):
        return nested(value)
    if isinstance(value, list):
        return [_plain(entry, nested, text) for entry in value]
    return text(value) if isinstance(value, str) else value
