"""What a crawl learns from a model's answers: selectors for each of a site's templates.

A template's first answer gives every rule that would have found each value. Each later answer
strikes out the rules that disagree with it. So no page is kept, and all of this is plain JSON.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from zlib import crc32

from selectolax.lexbor import LexborNode

from lacewing.reading.data.learning.places import Scope, is_same
from lacewing.reading.data.learning.rules import apply, is_blank, ranked_rules
from lacewing.reading.data.money import currency_of, find_money

# Rules are trusted once they have foretold an answer.
_ANSWERS_TO_TRUST = 2
_LEAST_LIKENESS = 0.5
_MOST_TEMPLATES = 30
_MOST_FIELDS = 50
_MOST_RULES = 24
_MOST_MARKS = 20_000
# So many rules of a field must not contradict each other.
_VOTERS = 4
# How often unknown markup is worth a question, in case it holds a field that is blank so far.
_MOST_CHECKS = 2
_MOST_NEIGHBOURS = 12
# So many parts of a page with no data may have been seen on only one other such page.
_MOST_RARE_MARKS = 2
_PROSE = frozenset(
    "p a b i u em strong span br hr code pre sup sub small img ul ol li h2 h3 h4 h5 h6"  # noqa: SIM905
    " blockquote script style link meta".split()
)
_DIGIT = re.compile(r"\d")


class Found(NamedTuple):
    value: Any
    # The paths of the values that no selector gave.
    assumed: list[str]


@dataclass
class Field:
    path: list[str]
    # The best first. There are none while the field has had no value.
    rules: list[dict[str, Any]] = field(default_factory=list)
    # What stands for no value, if the model has given none: [null], [""], or [] to leave it out.
    blank: list[Any] | None = None
    # A currency's code, which a page shows only as a sign.
    constant: str | None = None


@dataclass
class Template:
    marks: list[int]
    fields: list[Field] = field(default_factory=list)
    # The surroundings in which its rules have been right.
    contexts: list[int] = field(default_factory=list)
    answers: int = 0
    checks: int = 0


@dataclass
class Templates:
    known: list[Template] = field(default_factory=list)
    # The marks of pages that had no data: those seen at all, and those seen again.
    empty_once: list[int] = field(default_factory=list)
    empty_twice: list[int] = field(default_factory=list)
    # What the model answers for such a page.
    empty_answer: Any = None

    def read(self, page: Scope) -> Found | None:
        """None if the model must be asked."""
        marks = _marks(page)
        for template in self._like(marks):
            if found := _read(template, page, marks):
                return found
        rare = marks.difference(self.empty_twice)
        if self.empty_twice and len(rare) <= _MOST_RARE_MARKS and rare <= set(self.empty_once):
            return Found(self.empty_answer, [])
        return None

    def learn(self, page: Scope, answer: Any) -> bool:
        """Whether the answer may spare a later question."""
        marks, values = _marks(page), dict(_leaves(answer, ()))
        if all(map(_is_unset, values.values())):
            self.empty_twice = _joined(self.empty_twice, marks.intersection(self.empty_once))
            self.empty_once, self.empty_answer = _joined(self.empty_once, marks), answer
            return True
        if len(values) > _MOST_FIELDS:
            return False
        for template in self._like(marks):
            if _narrow(template, page, marks, values):
                return True
        template = Template([])
        if not _narrow(template, page, marks, values):
            return False
        if len(self.known) == _MOST_TEMPLATES:
            self.known.remove(min(self.known, key=lambda one: one.answers))
        self.known.append(template)
        return False

    def _like(self, marks: set[int]) -> Iterator[Template]:
        for template in self.known:
            if len(marks.intersection(template.marks)) >= _LEAST_LIKENESS * len(marks):
                yield template


def _read(template: Template, page: Scope, marks: set[int]) -> Found | None:
    if template.answers < _ANSWERS_TO_TRUST:
        return None
    may_hide_more = template.checks < _MOST_CHECKS and not marks <= set(template.marks)
    values: dict[tuple[str, ...], Any] = {}
    for one in template.fields:
        votes = [apply(page, rule) for rule in one.rules[:_VOTERS]] or [one.constant]
        if not _is_unset(value := votes[0]):
            is_disputed = any(not _is_unset(vote) and not _agree(vote, value) for vote in votes)
            if is_disputed or (one.rules and _context(page, one) not in template.contexts):
                return None
            values[tuple(one.path)] = value
        elif one.blank is None or may_hide_more or not all(map(_is_unset, votes)):
            return None
        elif one.blank:
            values[tuple(one.path)] = one.blank[0]
    if all(_is_unset(values.get(tuple(one.path))) for one in template.fields if one.rules):
        return None
    return Found(_nested(values), [".".join(one.path) for one in template.fields if one.constant])


def _narrow(
    template: Template, page: Scope, marks: set[int], values: dict[tuple[str, ...], Any]
) -> bool:
    """Keep the rules that give these values. If a field would have none left, nothing changes."""
    known = {tuple(one.path): one for one in template.fields}
    fields = []
    for path in {**known, **values}:
        before = known.get(path) or Field(list(path), blank=[] if template.answers else None)
        if not (after := _narrowed(before, page, [values[path]] if path in values else [])):
            return False
        fields.append(after)
    paths = {tuple(one.path) for one in fields}
    if any(path[:end] in paths for path in paths for end in range(len(path))):
        return False  # An object here is null there.
    contexts = {_context(page, one) for one in fields if one.rules}
    is_trusted = template.answers >= _ANSWERS_TO_TRUST
    template.checks += is_trusted and not marks <= set(template.marks)
    template.fields, template.answers = fields, template.answers + 1
    template.marks = _joined(template.marks, marks)
    template.contexts = _joined(template.contexts, contexts)
    return True


def _narrowed(before: Field, page: Scope, given: list[Any]) -> Field | None:
    """`given` holds the model's value, or is empty if the answer lacks the field."""
    path, value = before.path, next(iter(given), None)
    if before.constant:
        return before if value == before.constant else None
    if _is_unset(value):
        rules = [rule for rule in before.rules if _is_unset(apply(page, rule))]
        return Field(path, rules, given) if rules or not before.rules else None
    name = path[-1] if path else ""
    rules = before.rules or [rule for rule, _ in ranked_rules(name, [(page, value)])]
    if rules := [rule for rule in rules[:_MOST_RULES] if _agree(apply(page, rule), value)]:
        return Field(path, rules, before.blank)
    is_currency = isinstance(value, str) and currency_of(value) == value
    is_new = not before.rules and before.blank is None
    return Field(path, constant=value) if is_currency and is_new else None


def _agree(one: Any, other: Any) -> bool:
    return is_same(one, other) and is_same(other, one)


def _is_unset(value: Any) -> bool:
    return value is False or is_blank(value)


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _leaves(inner, (*path, name))
    else:
        yield path, value


def _nested(values: dict[tuple[str, ...], Any]) -> Any:
    if () in values:
        return values[()]
    whole: dict[str, Any] = {}
    for (*outer, name), value in values.items():
        part = whole
        for key in outer:
            part = part.setdefault(key, {})
        part[name] = value
    return whole


def _marks(page: Scope) -> set[int]:
    """The kinds of element that a page has, each under its parent's kind, and its folder."""
    url = urlsplit(page.document.source.url or "")
    folder = url.path.rstrip("/").rpartition("/")[0].split("/")[:2]
    found = {url.netloc + _DIGIT.sub("", "/".join(folder))}
    if any(next(find_money(block.text), None) for block in page.document.blocks[:500]):
        found.add("money")
    for node in page.node.traverse():
        if node.is_element_node and node.parent and (kind := _kind(node)) not in _PROSE:
            found.add(f"{_kind(node.parent)}>{kind}")
    return {crc32(mark.encode(errors="replace")) for mark in found}


def _context(page: Scope, one: Field) -> int:
    """Where a value stands. A number's neighbours count too: one may be its reduced price."""
    reader, rule = page.reader(), one.rules[0]
    node = next((n for n in reader.matches(page.node, rule) if [*reader.values(n, rule)]), None)
    parts = [*one.path]
    if node and node.parent and rule.get("type") == "number":
        near = list(islice(node.parent.traverse(), _MOST_NEIGHBOURS + 1))
        near = near if len(near) <= _MOST_NEIGHBOURS else list(islice(node.traverse(), 50))
        parts += sorted({_kind(each) for each in near if _DIGIT.search(each.text())} - {"p"})
    while node:
        parts.append(node.tag or "")
        node = node.parent
    return crc32(" ".join(parts).encode(errors="replace"))


def _kind(node: LexborNode) -> str:
    is_named = node.is_element_node and node.tag not in ("html", "body")
    names = (node.attrs.get("class") or "").split() if is_named else []
    return ".".join([node.tag or "", *[name for name in names if not _DIGIT.search(name)][:1]])


def _joined(marks: list[int], more: set[int]) -> list[int]:
    return [*marks, *more.difference(marks)][:_MOST_MARKS]
