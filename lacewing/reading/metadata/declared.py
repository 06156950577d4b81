"""A page's title, `<meta>` tags, scripts and JSON-LD, gathered once for all who need them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from itertools import islice
from typing import Any, Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lacewing.reading.metadata.bylines import lineage
from lacewing.reading.white_space import collapsed

Item = dict[str, Any]

_META_KEYS: Final = frozenset({"property", "name", "itemprop", "http-equiv"})
_NOT_OWN_TYPES: Final = frozenset({"Comment", "Review", "Answer", "ImageObject", "WebSite"})
_MAX_JSON_LD_DEPTH: Final = 6
_DEEPEST_ICON: Final = 20
# One selector, since each costs a pass over the tree. Testing `href` is quicker than its tags.
_SELECTOR = "[href], frame, iframe, embed, object, title, meta, script, h1, h2, time, template"


class Declared:
    def __init__(self, tree: LexborHTMLParser) -> None:
        # Elements in document order, by tag. All that lead to another page are under "a".
        self.elements = _elements_by_tag(tree)
        # The `<title>` of the document, which an icon's `<title>` is not.
        self.title = _title(self.elements["title"])
        # The first content of each `<meta>`, by its name or property in lower case.
        self.meta = _meta_contents(self.elements["meta"])
        # The scripts that are programs, not data.
        self.scripts: list[LexborNode] = []
        # The JSON-LD items that describe the page, with `@graph` and `mainEntity` flattened.
        self.json_ld: list[Item] = []
        for script in self.elements["script"]:
            script_type = script.attrs.get("type") or ""
            if "json" not in script_type.lower():
                self.scripts.append(script)
            elif is_json_ld(script_type):
                with suppress(ValueError, RecursionError):
                    # Not strict, since pages break lines inside strings.
                    self.json_ld += _flatten(json.loads(unwrap_json(script.text()), strict=False))
        # The schema.org types of all the items, such as `NewsArticle`.
        self.types = frozenset([name for item in self.json_ld for name in types_of(item)])
        # The items that may give its author and dates, with articles first: the `WebPage` around
        # one often has the site's details.
        self.own_items = [one for one in self.json_ld if _NOT_OWN_TYPES.isdisjoint(types_of(one))]
        self.own_items.sort(key=lambda item: "headline" not in item)
        items = self.json_ld[::-1]
        self._by_id = {one["@id"]: one for one in items if isinstance(one.get("@id"), str)}
        self._code: str | None = None

    @property
    def code(self) -> str:
        if self._code is None:
            self._code = "\n".join([script.text() for script in self.scripts])
        return self._code

    def first_meta(self, *names: str) -> str | None:
        return next((self.meta[name] for name in names if name in self.meta), None)

    def names_in(self, value: object) -> list[str]:
        """The names in a JSON-LD value: a text, an item, a reference to one, or a list of those."""
        names = []
        for entry in as_list(value):
            if isinstance(entry, dict):
                entry = entry.get("name") or self.item_with_id(entry.get("@id")).get("name")
            if name := text_of(entry):
                names.append(name)
        return names

    def item_with_id(self, item_id: object) -> Item:
        return self._by_id.get(item_id, {}) if isinstance(item_id, str) else {}


def _elements_by_tag(tree: LexborHTMLParser) -> dict[str, list[LexborNode]]:
    links: list[LexborNode] = []
    elements: dict[str, list[LexborNode]] = {
        "a": links, "area": links, "frame": links, "iframe": links, "embed": links, "object": links,
        "base": [], "link": [], "title": [], "meta": [], "script": [],
        "h1": [], "h2": [], "time": [], "template": [],
    }  # fmt: skip
    for element in tree.css(_SELECTOR):
        if (same := elements.get(element.tag or "")) is not None:
            same.append(element)
    return elements


def types_of(item: Item) -> list[str]:
    return [name.rpartition("/")[2] for name in as_list(item.get("@type")) if isinstance(name, str)]


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def text_of(value: object) -> str | None:
    """A JSON-LD value as one line of text, if it is text."""
    if isinstance(value, list) and value:
        value = value[0]
    if not isinstance(value, str):
        return None
    # JSON can spell half a surrogate pair, which no encoder would then accept.
    return tidy(value.encode(errors="ignore").decode()) or None


def tidy(text: str) -> str:
    """One line, without the second layer of escaping that many templates add."""
    return collapsed(unescape(text) if ";" in text else text)


def is_json_ld(script_type: str | None) -> bool:
    return script_type is not None and "ld+json" in script_type.lower()


def unwrap_json(script: str) -> str:
    """The JSON in a script, without the comment marks, CDATA or semicolon around it."""
    text = script.replace("<![CDATA[", "").replace("]]>", "")
    start = min((at for bracket in "{[" if (at := text.find(bracket)) >= 0), default=0)
    return text[start : max(text.rfind("}"), text.rfind("]")) + 1]


def _title(nodes: list[LexborNode]) -> str:
    for node in nodes:
        if "svg" not in [around.tag for around in islice(lineage(node), _DEEPEST_ICON)]:
            return tidy(node.text())
    return ""


def _meta_contents(nodes: list[LexborNode]) -> dict[str, str]:
    contents: dict[str, str] = {}
    for node in nodes:
        attributes = node.attributes
        if content := tidy(attributes.get("content") or ""):
            for key, name in attributes.items():
                if name and key in _META_KEYS:
                    contents.setdefault(name.strip().lower(), content)
    return contents


def _flatten(value: object, depth: int = 0) -> Iterator[Item]:
    for item in as_list(value):
        if isinstance(item, dict):
            yield item
            for key in ("@graph", "mainEntity"):
                if key in item and depth < _MAX_JSON_LD_DEPTH:
                    yield from _flatten(item[key], depth + 1)
