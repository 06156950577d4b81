"""From the values wanted of some pages to the rules of `extract_schema` that give them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import orjson
from selectolax.lexbor import LexborNode

from lacewing.problems import Problem
from lacewing.reading.data.learning.places import Place, Scope, Wanted, is_same
from lacewing.reading.data.learning.selectors import selectors_for
from lacewing.reading.extras.fields import Rule, Schema

Example = tuple[Scope, Any]

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:+Z-]+)?").fullmatch
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_]+")
_MOST_PLACES = 16
_MOST_TRIES_OF_A_PLACE = 40
_MOST_RULES_OF_A_PLACE = 3
_MOST_FALLBACKS = 2
# A weaker rule might give another value on a page that has none.
_LEAST_FALLBACK_SCORE = 3.0
_MOST_ITEMS = 5
# A selector that matches more says nothing of what it matches.
_MOST_MATCHES = 200


def learn_schema(examples: Sequence[tuple[Scope, dict[str, Any]]]) -> Schema:
    """A field that no rule gives is left out. A value of None must not be found."""
    schema = {}
    for name in dict.fromkeys(name for _, values in examples for name in values):
        given = [(scope, values[name]) for scope, values in examples if name in values]
        if rule := _best_rule(name, given):
            schema[name] = rule
    return schema


def ranked_rules(name: str, examples: Sequence[Example]) -> list[tuple[Rule, float]]:
    """Each rule that gives the value of at least one example, with its score. The best first."""
    filled = [(scope, value) for scope, value in examples if not is_blank(value)]
    if any(isinstance(value, dict) for _, value in filled):
        fields = learn_schema([one for one in filled if isinstance(one[1], dict)])
        return [({"selector": ":root", "fields": fields}, 0)] if fields else []
    found: dict[bytes, tuple[Rule, float]] = {}
    for scope, value in filled[:_MOST_ITEMS]:
        is_records = isinstance(value, list) and isinstance(value[0], dict)
        rules = _record_rules(scope, value) if is_records else _rules(name, scope, value)
        for rule, score in rules:
            found.setdefault(orjson.dumps(rule), (rule, score))
    return sorted(found.values(), key=lambda one: -one[1])


def apply(scope: Scope, rule: Rule) -> Any:
    try:
        return scope.reader().field(scope.node, rule)
    except Problem:  # It takes too much of the page.
        return None


def gives(scope: Scope, rule: Rule, value: Any) -> bool:
    found = apply(scope, rule)
    return is_blank(found) if is_blank(value) else is_same(found, value)


def is_blank(value: Any) -> bool:
    return value is None or value in ("", [], {})


def wanted_as(name: str, value: Any, scope: Scope) -> Wanted:
    parts = [word.casefold() for word in _WORD.findall(name)]
    words = frozenset(word for word in parts if len(word) > 2)
    if isinstance(value, bool):
        phrase = "".join(word for word in parts if word not in ("is", "has"))
        return Wanted(value, "boolean", words | {phrase or name})
    if isinstance(value, int | float):
        return Wanted(value, "number", words | {"price"} if scope.shows_as_money(value) else words)
    return Wanted(value, "date" if _DATE(value) else "text", words)


def _best_rule(name: str, examples: list[Example]) -> Rule | None:
    """Rules to try in turn, each right or silent on the examples that those before it left."""
    ranked = ranked_rules(name, examples)
    right, wrong = [], []
    for rule, _ in ranked:
        right.append(
            {at for at, (scope, value) in enumerate(examples) if gives(scope, rule, value)}
        )
        others = set(range(len(examples))) - right[-1]
        wrong.append({at for at in others if apply(examples[at][0], rule) is not None})
    blank = {at for at, (_, value) in enumerate(examples) if is_blank(value)}
    left, chosen = set(range(len(examples))) - blank, list[int]()
    while left and len(chosen) <= 2 * _MOST_FALLBACKS:
        safe = (at for at in range(len(ranked)) if not wrong[at] & (left | blank))
        best = max(safe, key=lambda at: len(right[at] & left), default=None)
        if best is None or not right[best] & left:
            break
        chosen.append(best)
        left -= right[best]
    if not chosen:
        return None
    rules = [ranked[at][0] for at in chosen]
    if "fields" in rules[0] or rules[0].get("type") == "boolean":
        return rules[0]
    for at, (rule, score) in enumerate(ranked):
        is_sound = score >= _LEAST_FALLBACK_SCORE and not wrong[at]
        if is_sound and len(rules) <= _MOST_FALLBACKS and _is_apart(rule, rules, examples):
            rules.append(rule)
    first, *rest = rules
    fallbacks = [
        {key: part for key, part in rule.items() if key not in ("type", "multiple")}
        for rule in rest
        if all(rule.get(key) == first.get(key) for key in ("type", "multiple", "fields"))
    ]
    return first | {"fallbacks": fallbacks} if fallbacks else first


def _is_apart(rule: Rule, others: list[Rule], examples: list[Example]) -> bool:
    """A fallback that reads the same part of the page would fail along with the rule before it."""
    scope = examples[0][0]
    own, *taken = (
        [node.mem_id for node in _lineage(first)]
        for one in (rule, *others)
        for first in [next(iter(scope.reader().matches(scope.node, one)), None)]
    )
    return not any(own and line and (own[0] in line or line[0] in own) for line in taken)


def _lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    """The element and those around it."""
    while node and node.is_element_node:
        yield node
        node = node.parent


def _rules(name: str, scope: Scope, value: Any) -> Iterator[tuple[Rule, float]]:
    is_list = isinstance(value, list)
    first = value[0] if is_list else value
    if is_blank(first) or isinstance(first, list):
        return
    wanted = wanted_as(name, first, scope)
    places = scope.places(wanted)
    if wanted.type == "date":
        places += scope.places(wanted._replace(type="text"))
    for place in places[:_MOST_PLACES]:
        if is_list:
            place = place._replace(rule=place.rule | {"multiple": True})
        yield from islice(_rules_at(place, scope, wanted, value), _MOST_RULES_OF_A_PLACE)


def _rules_at(
    place: Place, scope: Scope, wanted: Wanted, value: Any
) -> Iterator[tuple[Rule, float]]:
    selectors = selectors_for(place.node, wanted.words, scope.node.mem_id)
    selectors.sort(key=lambda one: -one.score)
    found: list[tuple[Rule, float, float]] = []
    for css, score in selectors[:_MOST_TRIES_OF_A_PLACE]:
        if sum(doubt == 0 for _, _, doubt in found) == _MOST_RULES_OF_A_PLACE:
            break
        rule = {"selector": css} | place.rule
        if (doubt := _doubt(scope, rule, value)) is not None:
            found.append((rule, place.score + score - doubt, doubt))
    yield from sorted(((rule, score) for rule, score, _ in found), key=lambda one: -one[1])


def _doubt(scope: Scope, rule: Rule, value: Any) -> float | None:
    """None if the rule is wrong. To be right only by coming first among several may be luck."""
    reader = scope.reader()
    if len(nodes := reader.matches(scope.node, rule)) > _MOST_MATCHES + len(str(value)):
        return None
    if not gives(scope, rule, value):
        return None
    if isinstance(value, list):
        return min(3, len(apply(scope, rule)) - len(value))
    values = islice((one for node in nodes for one in reader.values(node, rule)), _MOST_ITEMS)
    return 0 if all(one is None or is_same(one, value) for one in values) else 2


def _record_rules(scope: Scope, items: list[Any]) -> Iterator[tuple[Rule, float]]:
    """For a list of objects: the element that each item has to itself, and the fields in that."""
    sample = [item for item in items[:_MOST_ITEMS] if isinstance(item, dict)]
    places = [_places_of(scope, item) for item in sample]
    if not all(places):
        return
    holders = [_holders(each) for each in places]
    tried = 0
    for node in holders[0].values():
        # The innermost that holds all of the first item comes first.
        for css, score in sorted(
            selectors_for(node, frozenset(), scope.node.mem_id), key=lambda one: -one.score
        )[:6]:
            matches = scope.reader().matches(scope.node, {"selector": css})
            own = [next((one for one in matches if one.mem_id in ids), None) for ids in holders]
            if len({one.mem_id for one in own if one}) < len(sample) or len(matches) < len(items):
                continue
            scopes = [Scope(scope.document, one) for one in own]
            fields = learn_schema(list(zip(scopes, sample, strict=True)))
            rule = {"selector": css, "multiple": True, "fields": fields}
            if fields and gives(scope, rule, items):
                yield rule, score - min(3, len(matches) - len(items))
            if (tried := tried + 1) == _MOST_RULES_OF_A_PLACE * 2:
                return


def _places_of(scope: Scope, item: dict[str, Any]) -> list[list[Place]]:
    return [
        scope.places(wanted_as(name, value, scope))
        for name, value in item.items()
        if isinstance(value, str | int | float) and value != "" and not isinstance(value, bool)
    ]


def _holders(places_of_values: list[list[Place]]) -> dict[int, LexborNode]:
    """The elements that have each of the values somewhere inside them, the deepest first."""
    common: dict[int, tuple[int, LexborNode]] | None = None
    for places in places_of_values:
        around: dict[int, tuple[int, LexborNode]] = {}
        for place in places[:_MOST_PLACES]:
            line = list(_lineage(place.node))
            around |= {one.mem_id: (depth, one) for depth, one in enumerate(reversed(line))}
        common = around if common is None else {key: common[key] for key in common if key in around}
    deepest = sorted((common or {}).items(), key=lambda one: -one[1][0])
    return {key: node for key, (_, node) in deepest[:_MOST_PLACES]}
