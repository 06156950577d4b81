"""`extract_schema`: named fields, picked from the whole document by CSS selectors."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any, Self

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lacewing.options.selectors import with_fallbacks
from lacewing.problems import Code, Problem
from lacewing.reading.html.addresses import Resolver

MAX_VALUES = 500_000
MAX_CHARACTERS = 20_000_000

_URL_ATTRIBUTES = frozenset(
    {"href", "src", "action", "formaction", "poster", "cite", "data-src", "data-href", "data-url"}
)
NOT_TEXT = frozenset({"script", "style", "template"})
_INLINE = frozenset(
    "a abbr b bdi bdo cite code data del dfn em font i ins kbd label mark q s samp small span"  # noqa: SIM905
    " strong sub sup time tt u var wbr".split()
)
_STRUCK = re.compile(
    r"line-through|strike|(?<![a-z])(?<!has-)(?:old|was|compare|rrp|msrp)(?![a-z])"
)
# A null stands where an inline element begins or ends.
_RAISED_CENTS = re.compile(
    r"(?<![\d.,])(\d++(?>[.,]\d{3})*+)(?=[.,]?\s*+\0)[\s\0]*+([.,]?)[\s\0]*+(?=\d\d(?![\d.,%]))"
)
_MOST_NODES_TO_A_LABEL = 3

Scope = LexborHTMLParser | LexborNode
Rule = dict[str, Any]
Schema = dict[str, Rule]


class FieldExtractor:
    """Takes rules in their long form. `misses` has a warning for each field that found nothing."""

    def __init__(self, base_url: str | None, tree: LexborHTMLParser) -> None:
        self.misses: dict[str, str] = {}
        self.language = (tree.root and tree.root.attrs.get("lang")) or ""
        self._urls = Resolver(base_url)
        self._parsed: dict[tuple[int, str], Any] = {}
        self._values = 0
        self._characters = 0

    def fields(self, scope: Scope, schema: Schema, prefix: str = "") -> dict[str, Any]:
        return {name: self.field(scope, rule, prefix + name) for name, rule in schema.items()}

    def field(self, scope: Scope, rule: Rule, path: str = "") -> Any:
        has_matched = False
        for one in with_fallbacks(rule):
            nodes = self.matches(scope, one)
            has_matched |= bool(nodes)
            values = (value for node in nodes for value in self.values(node, one, path))
            # A first match that is no number is a miss. The next might be another item's.
            if one.get("multiple"):
                if found := [value for value in values if value is not None]:
                    return found
            elif (value := next(values, None)) is not None:
                return value
        if rule.get("type") == "boolean" and not rule.get("multiple"):
            return False
        return self._miss(path, _why_null(rule, has_matched))

    def matches(self, scope: Scope, rule: Rule) -> list[LexborNode]:
        matches = scope.css(rule["selector"])
        self._spend(values=1 + len(matches))
        # A node comes once for each selector of a list that it matches.
        nodes = list({node.mem_id: node for node in matches}.values())
        # A node's search includes the node, which is meant only if nothing inside it matches.
        if len(nodes) > 1 and isinstance(scope, LexborNode) and nodes[0].mem_id == scope.mem_id:
            del nodes[0]
        return nodes

    def values(self, node: LexborNode, rule: Rule, path: str = "") -> Iterator[Any]:
        """Nothing if the element lacks the `attr`, `path` or `after`. None if it lacks the type."""
        if "fields" in rule:
            yield self.fields(node, rule["fields"], f"{path}.")
            return
        attribute, kind = rule.get("attr", "").lower(), rule.get("type", "text")
        if attribute and attribute not in node.attrs:
            return
        is_data = bool(attribute or rule.get("path") or node.tag == "meta")
        if rule.get("path"):
            texts = self._at_path(self.parsed(node, attribute), rule["path"])
        elif attribute:
            texts = [self.attribute(node, attribute)]
        else:
            texts = [self.text(node, for_number=kind == "number" and not is_data)]
        for text in texts:
            self._spend(characters=len(text))
            if (part := self._between(node, text, rule)) is not None:
                yield part if kind == "text" else _as_type(kind, part, self.language, is_data)

    def attribute(self, node: LexborNode, name: str) -> str:
        value = (node.attrs.get(name) or "").strip()
        return (self._urls[value] or value) if name in _URL_ATTRIBUTES else value

    def text(self, node: LexborNode, *, for_number: bool = False) -> str:
        """`for_number` leaves out what is struck out, and puts a point before raised cents."""
        if node.tag == "meta":
            return self.attribute(node, "content")
        if node.tag in ("pre", "textarea", *NOT_TEXT):
            return node.text().strip("\n")
        pieces = []
        pending: list[LexborNode | str] = [node]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                pieces.append(item)
            elif item.is_text_node:
                pieces.append(item.text_content or "")
            elif item.is_element_node and item.tag not in NOT_TEXT:
                if for_number and item is not node and is_struck(item):
                    continue
                gap = "\0" * for_number if item.tag in _INLINE else " "
                pending += [gap, *reversed(list(item.iter(include_text=True))), gap]
        self._spend(characters=len(pieces))
        text = "".join(pieces)
        if for_number:
            text = _RAISED_CENTS.sub(_with_point, text).replace("\0", "")
        return " ".join(text.split())

    def label(self, node: LexborNode) -> str:
        """The text just before an element, such as a `<th>`'s before its `<td>`."""
        before = node.prev
        for _ in range(_MOST_NODES_TO_A_LABEL):
            if before is None or (text := self.text(before)):
                return text if before else ""
            before = before.prev
        return ""

    def parsed(self, node: LexborNode, attribute: str = "") -> Any:
        """The JSON in an element's text or attribute. None if it is no JSON."""
        if (key := (node.mem_id, attribute)) not in self._parsed:
            text = self.attribute(node, attribute) if attribute else self.text(node)
            self._spend(characters=len(text))
            try:
                self._parsed[key] = json.loads(text, strict=False)
            except (ValueError, RecursionError):
                self._parsed[key] = None
        return self._parsed[key]

    def renewed(self) -> Self:
        """With the whole of its limits again, for trying one rule after another."""
        self._values = self._characters = 0
        return self

    def _at_path(self, data: Any, path: str) -> list[str]:
        found = _flattened([data])
        for key in path.split("."):
            self._spend(values=len(found))
            found = _flattened([one.get(key) for one in found if isinstance(one, dict)])
        return [json_text(one) for one in found if isinstance(one, str | int | float)]

    def _between(self, node: LexborNode, text: str, rule: Rule) -> str | None:
        if after := rule.get("after"):
            if after in text:
                text = text.partition(after)[2].lstrip(": ")
            elif self.label(node) != after:
                return None
        if before := rule.get("before"):
            text = text.partition(before)[0].rstrip()
        return text

    def _miss(self, path: str, why: str) -> None:
        self.misses.setdefault(path, f"extract_schema: field {path!r} is null: {why}.")

    def _spend(self, values: int = 0, characters: int = 0) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise Problem(
                Code.TOO_COMPLEX,
                f"`extract_schema` takes more than {MAX_VALUES:,} matches or"
                f" {MAX_CHARACTERS:,} characters from this page.",
                hint="Use narrower selectors, or fewer fields with `multiple`.",
            )


def is_struck(node: LexborNode) -> bool:
    looks = f"{node.attrs.get('class')} {node.attrs.get('style')}"
    return node.tag in ("del", "s", "strike") or bool(_STRUCK.search(looks))


def json_text(value: str | float) -> str:
    return " ".join(unescape(value).split()) if isinstance(value, str) else json.dumps(value)


def _flattened(values: list[Any]) -> list[Any]:
    return [one for value in values for one in (value if isinstance(value, list) else [value])]


def _with_point(cents: re.Match[str]) -> str:
    # In "1.299" and "95", the point is taken.
    return f"{cents[1]}{cents[2] or (',' if '.' in cents[1] else '.')}"


def _as_type(kind: str, text: str, language: str, is_data: bool) -> Any:
    # Loaded when asked for, since the tables of currencies take a tenth of a second.
    from lacewing.reading.data.values import as_type

    return as_type(kind, text, language, is_data=is_data)


def _why_null(rule: Rule, has_matched: bool) -> str:
    if not has_matched:
        return f"{rule['selector']!r} matched nothing"
    needs = [repr(rule[key]) for key in ("attr", "path", "after") if rule.get(key)]
    if rule.get("type", "text") != "text":
        needs.append(f"a {rule['type']}")
        return f"the match of {rule['selector']!r} lacks {' or '.join(needs)}"
    return f"no match of {rule['selector']!r} has {' and '.join(needs)}"
