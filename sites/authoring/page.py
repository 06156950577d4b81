"""What an extract method is handed: a page that has been fetched, and that can fetch nothing."""

import re
from functools import cached_property
from typing import Any, Literal, TypeVar

import orjson
from scrapy.http import HtmlResponse
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from lacewing.options.reading import ReadingOptions
from lacewing.page import Metadata
from lacewing.reading.blocks import Document
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.html.walker import walk
from lacewing.reading.metadata import read_metadata, read_structured_data
from lacewing.reading.pipeline import compose
from lacewing.reading.render.markdown import to_markdown
from lacewing.reading.tags import BOXES
from sites.authoring.declared import Item, SchemaFitter, from_microdata, is_a, name_of
from sites.authoring.schemas import Schema
from sites.catalog.entries import Address

AnySchema = TypeVar("AnySchema", bound=Schema)

READING = ReadingOptions(include_links=False)
_NOT_TEXT = frozenset({"script", "style", "template", "noscript", "-comment"})
_TABLE_PARTS = frozenset({"thead", "tbody", "tfoot", "tr"})
_BREAKS = BOXES | {"br", "pre", "hr", "option"}
# Straight after a word, as in "SKU-12" or "Rs.450", a dash or a dot is not part of the number.
_NUMBER = re.compile(r"((?<!\w)[-−]|)((?:(?<!\w)[.,])?\d+(?:[.,]\d+|[ '’]\d{3}\b)*)")
# The digits before the decimal mark, with "_" for each mark between groups: 1_234 or 1_23_456.
_WHOLE_PART = re.compile(r"\d*|\d{1,3}(?:_\d{2,3})*_\d{3}")


class Element:
    """A part of a page. A method that takes a CSS selector reads the first match inside this
    element, or with no selector the element itself. Where nothing matches, text is ""."""

    def __init__(self, node: LexborNode, urls: Resolver) -> None:
        self._node = node
        self._urls = urls

    def each(self, selector: str) -> list["Element"]:
        """Every match inside this element, in the page's order."""
        inside = {node.mem_id: node for node in _select(self._node, selector)}
        if not isinstance(self, WebPage):
            inside.pop(self._node.mem_id, None)
        return [Element(node, self._urls) for node in inside.values()]

    def children(self, selector: str = "*") -> list["Element"]:
        """The matches directly inside this element."""
        direct = {child.mem_id for child in self._node.iter()}
        return [found for found in self.each(selector) if found._node.mem_id in direct]

    def first(self, selector: str | None) -> "Element | None":
        return next(iter(self.each(selector)), None) if selector else self

    def text(self, selector: str | None = None, *, without: str | None = None) -> str:
        """The words on one line, less those in elements that match `without`."""
        found = self.first(selector)
        return _words(found._node, without) if found else ""

    def texts(self, selector: str, *, without: str | None = None) -> list[str]:
        return [text for found in self.each(selector) if (text := found.text(without=without))]

    def attribute(self, name: str, selector: str | None = None) -> str:
        found = self.first(selector)
        return (found._node.attributes.get(name) or "").strip() if found else ""

    def link(self, selector: str | None = None) -> str:
        """The absolute URL in an `href` or a `src`."""
        written = self.attribute("href", selector) or self.attribute("src", selector)
        return written and self._urls[written]

    def number(
        self, selector: str | None = None, *, decimal: Literal[".", ","] = "."
    ) -> float | None:
        """The first number in the text. One that cannot have this `decimal` mark is an error."""
        found = _NUMBER.search(self.text(selector))
        if not found:
            return None
        whole, _, fraction = found[2].partition(decimal)
        whole = re.sub(r"\D", "_", whole)
        if not _WHOLE_PART.fullmatch(whole) or not f"0{fraction}".isdecimal():
            raise ValueError(f"{found[2]!r} is not a number with decimal={decimal!r}")
        return float(f"{found[1] and '-'}{whole or 0}.{fraction}")

    def markdown(self, selector: str | None = None, *, without: str | None = None) -> str:
        """All that a reader sees of the element, with absolute links."""
        found = self.first(selector)
        if not found:
            return ""
        copy = LexborHTMLParser(_standalone_html(found._node))
        # Innermost first, since an element takes those inside it along.
        for unwanted in reversed(Element(_root(copy), self._urls).each(without) if without else []):
            unwanted._node.decompose()
        blocks = walk(copy.root, self._urls, READING)
        return to_markdown([block for block in blocks if not block.node.hidden] or blocks)


class WebPage(Element):
    """`url` is where the page was found, `params` are those of its pattern, and `body` is its
    text as the site sent it, or as the browser left it."""

    def __init__(self, document: Document, address: Address) -> None:
        super().__init__(_root(document.tree), Resolver(document.base_url))
        self._document = document
        self.url = document.source.url or address.url
        self.params: dict[str, Any] = dict(address.params)
        self.locale = address.locale
        self.body = document.body.raw

    def markdown(self, selector: str | None = None, *, without: str | None = None) -> str:
        """With no argument, the main content as a scrape gives it."""
        if selector or without:
            return super().markdown(selector, without=without)
        return compose(self._document, READING).page.markdown or ""

    def json(self, selector: str | None = None) -> Any:
        """The JSON in a <script>, or with no selector the body itself. None if nothing matches."""
        if selector is None:
            return orjson.loads(self.body)
        script = self.first(selector)
        return orjson.loads(script._node.text()) if script else None

    def declared(self, schema: type[AnySchema], /, **fields: Any) -> AnySchema:
        """The schema filled from the page's own item of that type. `fields` replace its values."""
        fitted = SchemaFitter(self._document.declared, self._urls).fields(
            schema, self.item(name_of(schema))
        )
        return schema.model_validate(fitted | fields)

    def item(self, type_name: str) -> Item:
        """The first JSON-LD or microdata item of a schema.org type, as written; else {}."""
        found = [item for item in self._document.declared.json_ld if is_a(item, type_name)]
        if not found and self.first("[itemtype]"):
            microdata = from_microdata(self.structured_data["microdata"])
            found = [item for item in microdata if is_a(item, type_name)]
        return found[0] if found else {}

    @cached_property
    def structured_data(self) -> dict[str, Any]:
        """The items under `json-ld`, `microdata`, `opengraph` and `rdfa`."""
        return read_structured_data(self._document.body.html, self._document.base_url)[0]

    @cached_property
    def metadata(self) -> Metadata:
        return read_metadata(self._document.tree, self._document.declared, self._document.base_url)

    @cached_property
    def response(self) -> HtmlResponse:
        """The page as Scrapy gives it, for XPath and for `::text`."""
        return HtmlResponse(self.url, body=self.body, encoding="utf-8")


def _root(tree: LexborHTMLParser) -> LexborNode:
    assert tree.root, "an HTML parser always makes a root"
    return tree.root


def _standalone_html(node: LexborNode) -> str:
    """Rows need their table to stay apart, and code needs its <pre> to keep its lines."""
    if node.tag in _TABLE_PARTS:
        return f"<table>{node.html}</table>"
    if node.parent and node.parent.tag == "pre":
        return f"<pre>{node.html}</pre>"
    return node.html or ""


def _select(node: LexborNode, selector: str) -> list[LexborNode]:
    try:
        return node.css(selector)
    except SelectolaxError:
        raise ValueError(
            f"{selector!r} is not a CSS selector (for ::text and XPath, use page.response)"
        ) from None


def _words(root: LexborNode, without: str | None) -> str:
    unwanted = {node.mem_id for node in _select(root, without)} if without else set()
    pieces: list[str] = []
    pending: list[LexborNode | str] = [*reversed([*root.iter(include_text=True)])]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif (text := node.text_content) is not None:
            pieces.append(text)
        elif node.tag not in _NOT_TEXT and node.mem_id not in unwanted:
            gap = " " if node.tag in _BREAKS else ""
            pending += [gap, *reversed([*node.iter(include_text=True)]), gap]
    return " ".join("".join(pieces).split())
