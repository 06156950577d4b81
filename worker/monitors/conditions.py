"""Whether a check calls for an alert. Nothing here does any I/O."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import blake2b
from itertools import chain, islice
from typing import Any, NamedTuple

import orjson

from lacewing.changes.diffs import changed_lines, is_cut_short
from lacewing.monitor import Match
from lacewing.options.monitors import MonitorOptions
from lacewing.problems import Code, Problem
from worker.alerts.text import plain
from worker.monitors.ordering import count_lines, has_swapped_values
from worker.monitors.values import Value, is_in_stock, number_of, values_in, values_named

Changes = dict[str, Any]
# By condition, page and row: whether the condition held, and the value that it read.
Readings = dict[str, dict[str, dict[str, tuple[bool, Any]]]]

_MAX_VALUES = 100
_LONGEST_VALUE = 200
_STOCK_FIELDS = ("availability", "in_stock", "available", "stock")
_CONTENTS = "contents"
# A site's latest removed pages, any of which may come back in stock.
_REMOVED, _MAX_REMOVED = "removed", 1000
# A page's text loses these as Markdown's marks or as invisible, so a condition's must too.
_PLAIN_CHARACTERS = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014",
    "''\"\"---",
    "*`\u00ad\u200b\u200e\u200f\u2060\ufeff",
)
# Up to here, scripts put spaces between words.
_LAST_SPACED_LETTER = "\u0dff"


@dataclass(frozen=True)
class Observed:
    """A page or resource as a check read it."""

    url: str
    title: str | None
    text: str
    fields: dict[str, Any]

    @cached_property
    def words(self) -> str:
        return _folded(plain(self.text))


@dataclass
class Verdict:
    matches: list[Match] = field(default_factory=list)
    # Those of the check's changes that call for an alert themselves.
    changes: Changes = field(default_factory=dict)
    readings: Readings = field(default_factory=dict)
    # Why a condition could not be judged.
    problem: Problem | None = None
    warnings: list[str] = field(default_factory=list)
    # A page's or a resource's.
    title: str | None = None
    values: dict[str, Any] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)

    @property
    def alerts(self) -> bool:
        return bool(self.matches or self.changes)

    @property
    def stored_readings(self) -> str:
        return orjson.dumps(self.readings).decode() if self.readings else ""


class _Reading(NamedTuple):
    holds: bool
    # None for a text.
    value: Value | None = None


@dataclass(frozen=True)
class _Condition:
    option: str
    # What an alert says when it comes to hold, and when it holds at its first check.
    became: str
    already: str
    read: Callable[[Observed], list[_Reading]]
    # It holds on most pages of a site, so it counts only where it did not hold before.
    is_return: bool = False

    @property
    def is_threshold(self) -> bool:
        return self.option in ("below", "above")


def judge(
    options: MonitorOptions,
    pages: Callable[[], Iterable[Observed]],
    changes: Changes,
    before: Readings,
    is_baseline: bool = False,
) -> Verdict:
    """A new baseline is judged by the old one's readings, so that nothing is told twice."""
    conditions, verdict = list(_conditions(options)), Verdict()
    is_site = options.scope == "site"
    names = [one.became for one in conditions] + [_CONTENTS] * options.ignore_order
    names += [_REMOVED] * (is_site and options.back_in_stock)
    # A page that this check did not read keeps its readings.
    verdict.readings = {name: {} if is_baseline else dict(before.get(name, {})) for name in names}
    readable, reworked = set(), set()
    removed = [Observed(one["url"], one["title"], "", {}) for one in changes.get("removed", ())]
    for page in chain(pages(), removed) if names or not is_site else ():
        if not is_site:
            _note_values(verdict, page)
        key = _digest(page.url)
        for condition in conditions:
            found = _by_row(condition.read(page))
            if found:
                readable.add(condition.option)
            elif condition.is_threshold:
                continue  # A price that is missing for a while has not crossed back.
            known = before.get(condition.became, {}).get(key)
            if condition.option == "back_in_stock" and known is None:
                known = before.get(_REMOVED, {}).get(key)
            elif condition.option == "text_disappears" and is_site and is_baseline:
                known = None  # Other options may have taken the text away.
            if known is not None or not (is_site and condition.is_return):
                is_first = is_baseline or condition.became not in before
                verdict.matches += _matches(condition, page, found, known or {}, is_first)
            # Most of a site's pages lack any one text, which goes without saying.
            if is_site and "" in found and found[""].holds == condition.is_return:
                verdict.readings[condition.became].pop(key, None)
            else:
                verdict.readings[condition.became][key] = {
                    row: (one.holds, one.value and _brief(one.value.value))
                    for row, one in found.items()
                }
        if options.ignore_order:
            contents = _digest(_in_any_order(page.fields))
            if contents not in before.get(_CONTENTS, {}).get(key, [contents]):
                reworked.add(page.url)
            verdict.readings[_CONTENTS][key] = {contents: (True, None)}
    _forget(verdict.readings, removed)
    if any(one.is_threshold and one.option not in readable for one in conditions):
        verdict.problem = _no_number(options, None if is_site else next(iter(pages()), None))
    if problem := verdict.problem:
        verdict.warnings.append(f"condition: {problem.detail} {problem.hint}")
    if options.back_in_stock and "back_in_stock" not in readable:
        verdict.warnings.append(
            "condition: No availability was found, which counts as not in stock. If it is in"
            " stock, use `text_appears` or `text_disappears` with the shop's own words."
        )
    if options.only_additions or not conditions:
        verdict.changes = _wanted(options, changes, reworked)
    return verdict


def _forget(readings: Readings, removed: list[Observed]) -> None:
    keys = [_digest(page.url) for page in removed]
    for by_page in readings.values():
        for key in keys:
            by_page.pop(key, None)
    if _REMOVED in readings:
        readings[_REMOVED] = {key: {} for key in [*readings[_REMOVED], *keys][-_MAX_REMOVED:]}


def _conditions(options: MonitorOptions) -> Iterator[_Condition]:
    name = options.field
    for option, verb, limit in (("below", "fell", options.below), ("above", "rose", options.above)):
        if limit is not None:
            bound = f"{option} {limit:.15g}"
            read = partial(_against_limit, name, limit, option == "below")
            yield _Condition(option, f"{name} {verb} {bound}", f"{name} is already {bound}", read)
    if options.back_in_stock:
        yield _Condition("back_in_stock", "Back in stock", "Already in stock", _stock, True)
    for text in options.text_appears:
        read = partial(_text, _whole_words(text), True)
        yield _Condition("text_appears", f'"{text}" appeared', f'"{text}" is already there', read)
    for text in options.text_disappears:
        read = partial(_text, _whole_words(text), False)
        gone, absent = f'"{text}" is gone', f'"{text}" is already absent'
        yield _Condition("text_disappears", gone, absent, read, True)


def _against_limit(name: str, limit: float, is_below: bool, page: Observed) -> list[_Reading]:
    numbers = ((number_of(found.value), found) for found in values_named(page.fields, name))
    return [
        _Reading(number < limit if is_below else number > limit, found)
        for number, found in numbers
        if number is not None
    ]


def _stock(page: Observed) -> list[_Reading]:
    """A shop may say "sold out" in any words, or drop a size, so the unclear is not in stock."""
    states = values_named(page.fields, *_STOCK_FIELDS)
    return [_Reading(bool(is_in_stock(state.value)), state) for state in states]


def _text(pattern: re.Pattern[str], is_wanted: bool, page: Observed) -> list[_Reading]:
    return [_Reading(bool(pattern.search(page.words)) == is_wanted)]


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(text.translate(_PLAIN_CHARACTERS).split())


def _whole_words(text: str) -> re.Pattern[str]:
    """So that "available" is not found in "unavailable"."""
    words = _folded(text)
    start, end = (
        edge.isalnum() and edge <= _LAST_SPACED_LETTER for edge in (words[:1], words[-1:])
    )
    letter = rf"[^\W_{chr(ord(_LAST_SPACED_LETTER) + 1)}-\U0010ffff]"
    return re.compile(f"(?<!{letter})" * start + re.escape(words) + f"(?!{letter})" * end)


def _by_row(readings: list[_Reading]) -> dict[str, _Reading]:
    """Rows of one name are numbered, those that hold first, so that their order means nothing."""
    rows: dict[str, _Reading] = {}
    seen: Counter[object] = Counter()
    for reading in sorted(readings, key=lambda one: not one.holds):
        name = reading.value and (reading.value.field, reading.value.rows)
        seen[name] += 1
        rows[_digest([name, seen[name]]) if name else ""] = reading
    return rows


def _matches(
    condition: _Condition,
    page: Observed,
    found: dict[str, _Reading],
    known: dict[str, tuple[bool, Any]],
    is_first: bool,
) -> Iterator[Match]:
    said = condition.already if is_first else condition.became
    told = set()
    match = partial(Match, condition=condition.option, url=page.url, title=page.title)
    for key, reading in found.items():
        held, old = known.get(key, (False, None))
        if held or not reading.holds:
            continue
        if not (value := reading.value):
            yield match(message=said)
            continue
        # A product and all its sizes often have one price.
        if condition.is_threshold and (old, value.value) in told:
            continue
        if not value.rows:
            told.add((old, value.value))
        new, row = _brief(value.value), f" ({_brief(', '.join(value.rows))})" if value.rows else ""
        shown = new if old is None else f"{old} \u2192 {new}"
        note = _beside_price(value, page) if condition.is_threshold else ""
        yield match(message=f"{said}{row}: {shown}{note}", field=value.path, old=old, new=new)


def _beside_price(value: Value, page: Observed) -> str:
    """What a shopper would ask next."""
    if value.path != "price":
        return ""
    currency = page.fields.get("currency")
    is_sold_out = is_in_stock(page.fields.get("availability")) is False
    return (f" {_brief(currency)}" if currency else "") + ", but not in stock" * is_sold_out


def _no_number(options: MonitorOptions, page: Observed | None) -> Problem | None:
    stock = [is_in_stock(one.value) for one in values_named(page and page.fields, *_STOCK_FIELDS)]
    # Many shops show no price for what is sold out.
    if False in stock and True not in stock:
        return None
    detail = f"No field {options.field!r} with a number in it was found."
    if page and (found := values_named(page.fields, options.field)):
        detail = f"The field {options.field!r} is {_brief(found[0].value)!r}: not one number."
    hint = "Set `field` to one of a check's `numbers`, or select it with `extract_schema`."
    return Problem(Code.EMPTY, detail, hint=hint)


def _note_values(verdict: Verdict, page: Observed) -> None:
    verdict.title = page.title
    for found in islice(values_in(page.fields), _MAX_VALUES):
        verdict.values[found.path] = _brief(found.value)
        is_label = found.path.rpartition(".")[2] in ("name", "title", "sku", "gtin", "id", "url")
        if not is_label and (number := number_of(found.value)) is not None:
            verdict.numbers[found.path] = number


def _brief(value: Any) -> Any:
    return value[:_LONGEST_VALUE] if isinstance(value, str) else value


def _digest(value: Any) -> str:
    return blake2b(orjson.dumps(value), digest_size=8).hexdigest()


def _in_any_order(value: Any) -> Any:
    if isinstance(value, dict):
        return sorted((name, _digest(_in_any_order(inner))) for name, inner in value.items())
    if isinstance(value, list):
        return sorted(_digest(_in_any_order(row)) for row in value)
    return value


def _wanted(options: MonitorOptions, changes: Changes, reworked: set[str]) -> Changes:
    """`reworked` are the pages whose fields differ in more than their order. Their lines may not:
    two rows can swap their prices."""
    if not changes or not (options.only_additions or options.ignore_order):
        return changes

    def counts(diff: str | None, is_reworked: bool) -> bool:
        # A diff that is left out or cut short may hide anything.
        if not diff or is_cut_short(diff):
            return True
        old, new = map(count_lines, changed_lines(diff))
        if options.only_additions:
            return bool(new - old)
        return (
            old != new or is_reworked or (not options.compares_fields and has_swapped_values(diff))
        )

    if options.scope != "site":
        return changes if counts(changes.get("diff"), bool(reworked)) else {}
    wanted = {
        "added": changes["added"],
        "removed": [] if options.only_additions else changes["removed"],
        "modified": [
            page for page in changes["modified"] if counts(page["diff"], page["url"] in reworked)
        ],
    }
    return wanted if any(wanted.values()) else {}
