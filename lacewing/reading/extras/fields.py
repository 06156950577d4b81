"""`extract_schema`: named fields, picked from the whole document by CSS selectors."""

from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lacewing.problems import Code, Problem
from lacewing.reading.html.addresses import Resolver

MAX_VALUES = 500_000
MAX_CHARACTERS = 20_000_000

_URL_ATTRIBUTES = frozenset(
    {"href", "src", "action", "formaction", "poster", "cite", "data-src", "data-href", "data-url"}
)
_NOT_TEXT = frozenset({"script", "style", "template"})
_INLINE = frozenset(
    "a abbr b bdi bdo cite code data del dfn em font i ins kbd label mark q s samp small span"  # noqa: SIM905
    " strong sub sup time tt u var wbr".split()
)

Scope = LexborHTMLParser | LexborNode
Schema = dict[str, dict[str, Any]]


class FieldExtractor:
    """Takes rules in their long form. `misses` has a warning for each field that found nothing."""

    def __init__(self, base_url: str | None) -> None:
        self.misses: dict[str, str] = {}
        self._urls = Resolver(base_url)
        self._values = 0
        self._characters = 0

    def fields(self, scope: Scope, schema: Schema, prefix: str = "") -> dict[str, Any]:
        return {name: self._field(scope, rule, prefix + name) for name, rule in schema.items()}

    def _field(self, scope: Scope, rule: dict[str, Any], path: str) -> Any:
        matches = scope.css(rule["selector"])
        self._spend(values=1 + len(matches))
        # A node comes once for each selector of a list that it matches.
        nodes = list({node.mem_id: node for node in matches}.values())
        # A node's search includes the node, which is meant only if nothing inside it matches.
        if len(nodes) > 1 and isinstance(scope, LexborNode) and nodes[0].mem_id == scope.mem_id:
            del nodes[0]
        if not nodes:
            return self._miss(path, f"{rule['selector']!r} matched nothing")
        if attribute := rule.get("attr", "").lower():
            nodes = [node for node in nodes if attribute in node.attrs]
            if not nodes:
                return self._miss(path, f"no match of {rule['selector']!r} has {attribute!r}")
        if rule.get("multiple"):
            return [self._value(node, rule, path) for node in nodes]
        return self._value(nodes[0], rule, path)

    def _value(self, node: LexborNode, rule: dict[str, Any], path: str) -> Any:
        if "fields" in rule:
            return self.fields(node, rule["fields"], f"{path}.")
        attribute = rule.get("attr", "").lower()
        value = self._attribute(node, attribute) if attribute else self._text(node)
        self._spend(characters=len(value))
        return value

    def _attribute(self, node: LexborNode, name: str) -> str:
        value = (node.attrs.get(name) or "").strip()
        return (self._urls[value] or value) if name in _URL_ATTRIBUTES else value

    def _text(self, node: LexborNode) -> str:
        if node.tag == "meta":
            return self._attribute(node, "content")
        if node.tag in ("pre", "textarea", *_NOT_TEXT):
            return node.text().strip("\n")
        pieces = []
        pending: list[LexborNode | str] = [node]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                pieces.append(item)
            elif item.is_text_node:
                pieces.append(item.text_content or "")
            elif item.is_element_node and item.tag not in _NOT_TEXT:
                gap = "" if item.tag in _INLINE else " "
                pending += [gap, *reversed(list(item.iter(include_text=True))), gap]
        self._spend(characters=len(pieces))
        return " ".join("".join(pieces).split())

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
