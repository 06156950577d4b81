"""What a comparison watches on a page besides its main content."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, TypedDict
from zlib import crc32

from selectolax.lexbor import LexborNode

from lacewing.options.reading import ReadingOptions
from lacewing.page import Page
from lacewing.reading.block_groups import BlockGroups
from lacewing.reading.blocks import Block, Document, Node
from lacewing.reading.extras.masking import redact
from lacewing.reading.html.forms import shows_value
from lacewing.reading.html.selectors import without_excluded
from lacewing.reading.render.markdown import block_markdown
from lacewing.version import VERSION

# "brief" is for a crawl that may never be compared, so it takes only what costs next to nothing.
Detail = Literal["brief", "full"]

_OF_OTHERS = re.compile(
    r"related|recommend|similar|up-?sell|cross-?sell|also|recently|viewed|suggest|best-?sell"
    r"|mini-?(?:cart|basket)",
    re.IGNORECASE,
).search
_NOT_ASIDES = (None, "hidden", "comments", "copy", "block_ads")
_MARGINS = ("nav", "footer", "dialog")
_LONGEST_LINE = 300
_MOST_CONTROLS = 2000
_MOST_CARD_BLOCKS = 14


class Watched(TypedDict, total=False):
    """It is stored as JSON. A member that is absent was not looked for."""

    # The version of Lacewing that read the page, and a checksum of the body.
    reader: str
    digest: int
    # Short blocks outside the main content, of which those with a price or stock count.
    asides: list[str]
    controls: list[str]
    # Lines of a product's main content that are about other products.
    others: list[str]
    product: dict[str, str]
    # All the page's text, wanted or not.
    whole: str


def find_watched(
    document: Document, groups: BlockGroups, page: Page, options: ReadingOptions, detail: Detail
) -> Watched:
    body = document.source.body
    digest = len(body) << 32 | crc32(
        body.encode(errors="replace") if isinstance(body, str) else body
    )
    watched = Watched(reader=VERSION, digest=digest)
    if document.included is not None or not document.body.is_html:
        return watched
    document = without_excluded(document, options)
    cards = _Cards(document)
    watched["asides"] = _asides(document, groups, cards)
    watched["controls"] = sorted(set(islice(_controls(document), _MOST_CONTROLS)))
    if detail == "full":
        watched["product"] = _product(document, groups, page, watched["controls"])
        watched["whole"] = "\n".join(map(_words, document.blocks))
    if page.page_type == "product" or "price" in watched.get("product", ()):
        watched["others"] = [block_markdown(one) for one in cards.beside_product(groups.main)]
    return _redacted(watched) if options.redact_pii else watched


def _words(block: Block) -> str:
    return block.text or "".join(f"![]({picture.url})" for picture in block.pictures[:1])


def _asides(document: Document, groups: BlockGroups, cards: "_Cards") -> list[str]:
    return [
        block.text
        for block, method in zip(document.blocks, groups.methods, strict=True)
        if method not in _NOT_ASIDES
        and not (block.link_count and (block.nesting or block.node.landmark in _MARGINS))
        and 0 < len(block.text) <= _LONGEST_LINE
        and not cards.holds(block.node)
    ]


class _Cards:
    """Finds the parts of a page that advertise other pages, such as related products."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._known: dict[Node, bool] = {}
        self._titles = [at for at, block in enumerate(document.blocks) if block.level == 1][:1]

    def beside_product(self, main: list[Block]) -> list[Block]:
        """Where the cards are the only offers, the page is a list of them."""
        cards = [block for block in main if self.holds(block.node)]
        if not cards:
            return []
        # Loaded only in a process that meets a shop.
        from lacewing.reading.data.money import find_money

        before = main[: main.index(cards[0])]
        has_price = any(True for block in before for _ in find_money(block.text[:_LONGEST_LINE]))
        return cards if has_price else []

    def holds(self, node: Node) -> bool:
        unknown = []
        above: Node | None = node
        while above and above not in self._known:
            unknown.append(above)
            above = above.parent
        verdict = bool(above and self._known[above])
        for one in reversed(unknown):
            verdict = self._known[one] = verdict or self._is_card(one)
        return verdict

    def _is_card(self, node: Node) -> bool:
        if not node.parent or any(node.start <= at < node.end for at in self._titles):
            return False
        attributes = node.attributes
        if attributes and _OF_OTHERS(f"{attributes.get('class')} {attributes.get('id')}"):
            return any(block.link_count for block in self._document.blocks[node.start : node.end])
        return self._is_teaser(node) and any(map(self._is_teaser, self._alike_neighbours(node)))

    def _is_teaser(self, node: Node) -> bool:
        """A few blocks that begin with a link, or with a picture and a linked name."""
        if not 1 < node.end - node.start <= _MOST_CARD_BLOCKS:
            return False
        blocks = self._document.blocks[node.start : node.end]
        has_picture = any(block.pictures for block in blocks)
        return any(block.link_count for block in blocks[: None if has_picture else 1]) and (
            has_picture or blocks[0].link_chars >= len(blocks[0].text) - 2
        )

    def _alike_neighbours(self, node: Node) -> Iterator[Node]:
        for block in self._document.blocks[max(0, node.start - 1) : node.start]:
            yield from self._sibling(block, node)
        for block in self._document.blocks[node.end : node.end + 1]:
            yield from self._sibling(block, node)

    def _sibling(self, block: Block, node: Node) -> Iterator[Node]:
        for one in block.node.lineage():
            if one.parent is node.parent and _kind(one) == _kind(node):
                yield one


def _kind(node: Node) -> tuple[str, list[str]]:
    return node.tag, (node.attributes.get("class") or "").split()[:1]


def _controls(document: Document) -> Iterator[str]:
    """A line for each button, each option of a drop-down, and each field that has a value."""
    apart: dict[int, bool] = {}
    for element in document.tree.css("button, select, input, textarea"):
        if (labels := _labels(element)) and not _is_apart(element, apart):
            yield from (" ".join(label.split())[:_LONGEST_LINE] for label in labels)


def _labels(element: LexborNode) -> list[str]:
    attributes, tag = element.attributes, element.tag
    kind = (attributes.get("type") or "").lower()
    if tag == "button" or kind in ("submit", "button"):
        label = element.text(separator=" ").strip() or attributes.get("value")
        return [label + _state(element)] if label else []
    if not shows_value(attributes):
        return []
    name = attributes.get("name") or attributes.get("aria-label") or attributes.get("id") or tag
    if tag == "select":
        return [f"{name}: {one.text()}{_state(one)}" for one in element.css("option")]
    value = element.text() if tag == "textarea" else attributes.get("value")
    return [f"{name}: {value or ''}{_state(element)}"] if value or "checked" in attributes else []


def _state(element: LexborNode) -> str:
    attributes = element.attributes
    states = [state for state in ("disabled", "selected", "checked") if state in attributes]
    if attributes.get("aria-disabled") == "true":
        states = ["disabled"]
    return "".join(f" ({state})" for state in states)


def _is_apart(element: LexborNode, known: dict[int, bool]) -> bool:
    """Whether it is in the site's navigation, or among other products."""
    unknown = []
    above = element.parent
    while above and above.is_element_node and above.mem_id not in known:
        unknown.append(above)
        above = above.parent
    verdict = bool(above and known.get(above.mem_id))
    for one in reversed(unknown):
        if not verdict:
            names = f"{one.attrs.get('class')} {one.id}"
            verdict = one.tag in _MARGINS or bool(_OF_OTHERS(names) and not one.css_first("h1"))
        known[one.mem_id] = verdict
    return verdict


def _product(
    document: Document, groups: BlockGroups, page: Page, controls: list[str]
) -> dict[str, str]:
    from lacewing.reading.data.product import read_product
    from lacewing.reading.data.product.shown import availability_in

    product = page.product or read_product(document, groups.main, page.metadata, page.page_type)
    if not product:
        return {}
    can_buy = any(availability_in(one) == "InStock" for one in controls if "(disabled)" not in one)
    if can_buy and not product.availability:
        product = replace(product, availability="InStock")
    return product_fields(vars(product) | {"variants": list(map(vars, product.variants))})


def product_fields(product: dict[str, Any]) -> dict[str, str]:
    """What counts of the format `product`, by dotted path."""
    fields = {name: product.get(name) for name in ("price", "regular_price", "availability")}
    fields["currency"] = product.get("currency")
    for number, variant in enumerate(product.get("variants") or ()):
        path = f"variants.{variant.get('sku') or variant.get('name') or number}"
        fields |= {f"{path}.{name}": variant.get(name) for name in ("price", "availability")}
    return {name: value for name, value in fields.items() if value}


def _redacted(watched: Watched) -> Watched:
    for name in ("asides", "controls", "others"):
        if name in watched:
            watched[name] = list(map(redact, watched[name]))
    if "whole" in watched:
        watched["whole"] = redact(watched["whole"])
    return watched
