"""The places where a page has a value: in a text, an attribute or a script's JSON."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Document
from lacewing.reading.data.learning.selectors import mentions
from lacewing.reading.data.values import numbers_in
from lacewing.reading.extras.fields import NOT_TEXT, FieldExtractor, Rule, is_struck, json_text

_LONGEST_TEXT = 5000
_MOST_AROUND = 80
_LONGEST_LABEL = 40
_MOST_JSON_VALUES = 50_000
_MOST_PLACES = 200
_NOT_DATA = frozenset({"class", "style", "id", "width", "height", "tabindex", "srcset", "d"})
_LAST_WORDS = re.compile(r"[^\d|·•]*$").search
# Punctuation, a joining word or the next label. Any other word is this page's own.
_DIVIDER = re.compile(r" ?[^\w\s]+| [a-z]{1,4} | [^\W\d]+:").match
_MOST_WORDS_OF_A_LABEL = 4
_OF_OTHERS = re.compile(r"related|recommend|similar|[ps]-?sell|recently|carousel|crumb|mini-?cart")
_NOT_CURRENT = re.compile(r"(?i)regular|original|list|high|max|old|base|before")


class Wanted(NamedTuple):
    value: Any
    type: str
    # Those of the field's name.
    words: frozenset[str]


class Place(NamedTuple):
    node: LexborNode
    # A rule without its selector.
    rule: Rule
    score: float


class Scope:
    """A page, or one item of a list on it."""

    def __init__(self, document: Document, node: LexborNode | None = None) -> None:
        root = node or document.tree.root
        assert root
        self.document, self.node = document, root
        self._reader = FieldExtractor(document.base_url, document.tree)

    def reader(self) -> FieldExtractor:
        return self._reader.renewed()

    def places(self, wanted: Wanted) -> list[Place]:
        """The best first."""
        found = (
            Place(node, rule, score + _setting_score(node, wanted))
            for node, base, text in self._texts(wanted)
            for rule, score in self._rules(node, base, text, wanted)
            if any(is_same(one, wanted.value) for one in self.reader().values(node, rule))
        )
        return sorted(islice(found, _MOST_PLACES), key=lambda place: -place.score)

    def shows_as_money(self, amount: float) -> bool:
        digits = f"{amount:.0f}"[:1]
        texts = (text for _, text in self._short_texts if digits in text and len(text) < 30)
        found = (money for text in texts for money in numbers_in(text, self._reader.language))
        return any(money.sign and float(money.amount) == amount for money in found)

    def _texts(self, wanted: Wanted) -> Iterator[tuple[LexborNode, Rule, str]]:
        """Those that may hold the value, by a quick test."""
        clue = _clue(wanted)
        longest = len(str(wanted.value)) + _MOST_AROUND
        for node, rule, text in self._data:
            if len(text) <= longest and clue(text):
                yield node, rule, text
        for node, squeezed in self._short_texts:
            if len(squeezed) <= longest and clue(squeezed):
                yield node, {}, self._reader.text(node, for_number=wanted.type == "number")

    def _rules(
        self, node: LexborNode, base: Rule, text: str, wanted: Wanted
    ) -> Iterator[tuple[Rule, float]]:
        score = _source_score(node, base, wanted)
        base = base if wanted.type == "text" else base | {"type": wanted.type}
        label = "" if base.keys() - {"type"} else self._reader.label(node)
        is_label = 1 < len(label) <= _LONGEST_LABEL and not re.search(r"\d", label)
        is_named = mentions(label, wanted.words)
        if wanted.type == "boolean":
            if phrase := _phrase(wanted).search(text):
                yield base | {"after": phrase[0]}, score - 0.01 * len(text)
            elif is_label and is_named:
                yield base | {"after": label}, score + 1
            elif mentions(base.get("path") or base.get("attr", ""), wanted.words):
                yield base, score
            return
        score -= 0.01 * max(0, len(text) - len(str(wanted.value)) - 6)
        yield base, score
        if is_label and (is_named or label.endswith(":") or node.tag in ("td", "dd")):
            yield base | {"after": label}, score + (2.5 if is_named else 0.8)
        for start, end in self._spans(text, wanted):
            lead = _LAST_WORDS(text[max(0, start - _LONGEST_LABEL) : start])
            after = lead[0].strip(": ") if lead else ""
            if len(re.findall(r"\w+", after)) > _MOST_WORDS_OF_A_LABEL:
                continue
            # An address has the page's words by chance.
            if "/" in text and " " not in text and not mentions(after, wanted.words):
                continue
            following = _DIVIDER(text, end)
            cuts = {"after": after, "before": following[0] if following else ""}
            if cuts := {key: cut for key, cut in cuts.items() if cut}:
                yield base | cuts, score - 1.5 + 2 * mentions(after, wanted.words)

    def _spans(self, text: str, wanted: Wanted) -> list[tuple[int, int]]:
        if wanted.type == "number":
            numbers = numbers_in(text, self._reader.language)
            return [(one.start, one.end) for one in numbers if float(one.amount) == wanted.value]
        if wanted.type == "date":
            label = re.match(r"[^\d:]+:", text)
            return [(label.end(), len(text))] if label else []
        found = re.search(rf"(?<!\w){re.escape(wanted.value)}(?!\w)", text, re.IGNORECASE)
        return [found.span()] if found else []

    @cached_property
    def _short_texts(self) -> list[tuple[LexborNode, str]]:
        """Each element that has little text, with that text less its spaces."""
        inside: dict[int, str] = {}
        found = []
        for node in reversed(list(self.node.traverse(include_text=True))):
            if node.is_text_node:
                text = "".join((node.text_content or "").split())
            elif node.tag in NOT_TEXT or not (text := inside.pop(node.mem_id, "")):
                continue
            elif len(text) <= _LONGEST_TEXT:
                found.append((node, text))
            if text and (parent := node.parent):
                inside[parent.mem_id] = (text + inside.get(parent.mem_id, ""))[: _LONGEST_TEXT + 1]
        return found[::-1]

    @cached_property
    def _data(self) -> list[tuple[LexborNode, Rule, str]]:
        found: list[tuple[LexborNode, Rule, str]] = []
        for node in self.node.traverse():
            if not node.is_element_node:
                continue
            for name, value in node.attributes.items():
                if value and name not in _NOT_DATA:
                    found.append((node, {"attr": name}, self._reader.attribute(node, name)))
            if node.tag == "script" and "json" in (node.attrs.get("type") or ""):
                leaves = _leaves(self.reader().parsed(node))
                found += [(node, {"path": path}, text) for path, text in leaves]
        return found


def is_same(found: Any, wanted: Any) -> bool:
    """Whether what a rule gives is what the example has. A style sheet may change a text's case."""
    if isinstance(wanted, list):
        rest: Iterator[Any] = iter(found if isinstance(found, list) else ())
        return all(any(is_same(one, item) for one in rest) for item in wanted)
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(is_same(found.get(k), wanted[k]) for k in wanted)
    if isinstance(wanted, str) and isinstance(found, str):
        is_day = found[10:11] == "T" and found[:10] == wanted
        return is_day or found.casefold().split() == wanted.casefold().split()
    return bool(found == wanted) and isinstance(found, bool) == isinstance(wanted, bool)


def _clue(wanted: Wanted) -> Any:
    if wanted.type == "number":
        digits = f"{abs(wanted.value):f}".partition(".")[0]
        return re.compile(r"\D?".join(digits)).search
    if wanted.type == "date":
        return re.compile(rf"{wanted.value[:4]}|^1\d{{9}}").search
    if wanted.type == "boolean":
        return re.compile(rf"{_phrase(wanted).pattern}|^(?:yes|no|true|false)$", re.I).search
    squeezed = "".join(wanted.value.casefold().split())
    return lambda text: squeezed in "".join(text.casefold().split())


def _phrase(wanted: Wanted) -> re.Pattern[str]:
    """A boolean's name as a page may write it: `in_stock` as "In stock" or "InStock"."""
    name = max(wanted.words, key=len, default="\0")
    return re.compile(r"(?<!not )(?<![a-z])" + r"[\s_-]?".join(map(re.escape, name)), re.IGNORECASE)


def _leaves(data: Any) -> Iterator[tuple[str, str]]:
    pending = [("", data)]
    for _ in range(_MOST_JSON_VALUES):
        if not pending:
            return
        path, value = pending.pop()
        if isinstance(value, dict):
            keys = (key for key in reversed(value) if key and not re.search(r"\.|\d{3}", key))
            pending += [(f"{path}.{key}", value[key]) for key in keys if len(path) < 200]
        elif isinstance(value, list):
            pending += [(path, one) for one in reversed(value)]
        elif value is not None and path:
            yield path[1:], json_text(value)


def _source_score(node: LexborNode, rule: Rule, wanted: Wanted) -> float:
    """What a page declares keeps its place through sales and redesigns."""
    key = rule.get("path", "").rpartition(".")[2] or rule.get("attr", "")
    score = 2.0 * mentions(key, wanted.words) - _former(key, wanted)
    if "path" in rule:
        is_declared = "ld+json" in (node.attrs.get("type") or "")
        return score + (1.3 if is_declared else -1.5) - 0.3 * str(rule["path"]).count(".")
    if key in ("content", "datetime", "href", "src"):
        return 0.3
    return score - 2 if key else 0.5


def _former(name: str, wanted: Wanted) -> float:
    """An example that is not on sale has its price under such a name too."""
    found = _NOT_CURRENT.search(name) if wanted.type == "number" else None
    return 1.5 if found and found[0].lower() not in wanted.words else 0


def _setting_score(node: LexborNode, wanted: Wanted) -> float:
    score = -_former(node.attrs.get("class") or "", wanted) - is_struck(node)
    above: LexborNode | None = node
    for _ in range(12):
        if not (above and above.is_element_node) or above.tag == "body":
            break
        names = f"{above.attrs.get('class')} {above.attrs.get('id')}".lower()
        if above.tag in ("nav", "footer", "aside", "title") or _OF_OTHERS.search(names):
            return score - 2
        above = above.parent
    return score
