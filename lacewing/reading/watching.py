"""What a comparison watches on a page besides its main content."""

import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice
from typing import Any, Literal, TypedDict
from zlib import crc32

from selectolax.lexbor import LexborNode

from lacewing.options.reading import ReadingOptions
from lacewing.page import Page
from lacewing.reading.block_groups import BlockGroups
from lacewing.reading.blocks import Block, Document
from lacewing.reading.extras.masking import redact
from lacewing.reading.html.forms import shows_value
from lacewing.reading.html.roles import is_hidden, role_of
from lacewing.reading.html.selectors import without_excluded
from lacewing.reading.render.markdown import block_markdown
from lacewing.reading.teasers import Teasers
from lacewing.version import VERSION

# "brief" is for a crawl that may never be compared, so it takes only what costs next to nothing.
Detail = Literal["brief", "full"]

_NOT_ASIDES = (None, "hidden", "comments", "copy", "block_ads")
_MARGINS = ("nav", "footer", "dialog")
_HAS_DIGIT = re.compile(r"\d").search
_HAS_CURRENCY = re.compile(r"[$€£¥₹₽₩円元%]|\d ?(?:kr|zł|Kč|[A-Z]{3})\b").search
_NAMED_OFFER = re.compile(r"(?i)(?P<price>price)|(?<![a-z])(?:in)?stock\b|availability").search
_LONGEST_LABEL = 60
_LONGEST_LINE = 600
_BLOCKS_OF_A_CARD = 3
_MOST_CONTROLS = 2000


class Watched(TypedDict, total=False):
    """It is stored as JSON. A member that is absent was not looked for."""

    # The version of Lacewing that read the page, and a checksum of the body.
    reader: str
    digest: int
    # Short blocks outside the main content, of which those with a price or stock count.
    asides: list[str]
    # The same among the later entries of a menu, which a brief reading passes over.
    in_menus: list[str]
    controls: list[str]
    # Lines of a product's main content that are about other products.
    others: list[str]
    product: dict[str, str]
    # All the text that the page shows, and all that it hides.
    whole: str
    hidden: str
    # Links of the main content that stand in a footer or a menu, as under each post of a thread.
    margin_links: list[str]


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
    methods = dict(zip(document.blocks, groups.methods, strict=True))
    if detail == "full":
        watched["product"] = _product(without_excluded(document, options), groups, page)
        blocks = document.blocks
        watched["whole"] = "\n".join(_words(one) for one in blocks if not one.node.hidden)
        watched["hidden"] = "\n".join(one.text for one in blocks if one.node.hidden)
        watched["margin_links"] = [one.text for one in groups.main if _is_margin_link(one)]
        late = [one for one in blocks if one in groups.unjudged]
        watched["in_menus"] = list(map(_labelled, _asides(_without_cards(late), methods)))
    has_product = page.page_type == "product" or "price" in watched.get("product", ())
    if groups.unjudged:
        # Both details must give the same asides, whatever else was asked for.
        document = replace(document, blocks=[one for one in methods if one not in groups.unjudged])
    teasers = Teasers(document, has_product=has_product)
    watched["asides"] = [
        _labelled(block)
        for block in _asides(document.blocks, methods)
        if not ((block.kind != "heading" or _HAS_DIGIT(block.text)) and teasers.around(block.node))
    ]
    controls = _controls(document, teasers if has_product else None)
    watched["controls"] = list(islice(controls, _MOST_CONTROLS))
    if (product := watched.get("product")) and _can_be_bought(watched["controls"]):
        product.setdefault("availability", "InStock")
    if has_product:
        watched["others"] = list(map(block_markdown, teasers.other_products(groups.main)))
    return _redacted(watched) if options.redact_pii else watched


def _words(block: Block) -> str:
    return block.text or "".join(f"![]({picture.url})" for picture in block.pictures[:1])


def _is_margin_link(block: Block) -> bool:
    return bool(block.link_count) and block.node.landmark in _MARGINS


def _is_menu_entry(block: Block) -> bool:
    """A bar that follows the reader with the price and a link to buy is none."""
    in_list, in_margin = bool(block.link_count and block.nesting), _is_margin_link(block)
    return (in_list and in_margin) or ((in_list or in_margin) and not _HAS_CURRENCY(block.text))


def _asides(blocks: list[Block], methods: dict[Block, str | None]) -> list[Block]:
    return [
        block
        for block in blocks
        if methods[block] not in _NOT_ASIDES
        and not _is_menu_entry(block)
        and 0 < len(block.text) <= _LONGEST_LINE
    ]


def _without_cards(blocks: list[Block]) -> list[Block]:
    """In a menu, the price just after a picture is that of the product in the picture."""
    return [
        block
        for at, block in enumerate(blocks)
        if not any(one.pictures for one in blocks[max(0, at - _BLOCKS_OF_A_CARD) : at + 1])
    ]


def _labelled(block: Block) -> str:
    """Its markup says what a short block is, in any language, and without a price's currency."""
    if len(block.text) > _LONGEST_LABEL:
        return block.text
    attributes = block.node.attributes
    if attributes.get("role") == "button" and block.node.landmark not in _MARGINS:
        return f"Button: {block.text}"
    if not (named := _NAMED_OFFER(attributes.get("class") or "")):
        return block.text
    return f"{'Price' if named['price'] else 'Stock'}: {block.text}"


def _controls(document: Document, teasers: Teasers | None) -> Iterator[str]:
    """A line for each button, each option of a drop-down, and each field that has a value."""
    for element, node in document.controls:
        # A script may show a drop-down of its own in place of the page's.
        is_shown = not node.hidden or element.tag == "select"
        if is_shown and node.landmark not in _MARGINS and not (teasers and teasers.around(node)):
            labels = _labels(element)
            yield from (" ".join(label.split())[:_LONGEST_LINE] for label in labels)


def _labels(element: LexborNode) -> list[str]:
    attributes, tag = element.attributes, element.tag
    kind = (attributes.get("type") or "").lower()
    if tag == "button" or kind in ("submit", "button"):
        label = element.text(separator=" ").strip() or attributes.get("value")
        is_shown = label and not is_hidden(attributes, role_of(attributes.get("class")))
        return [f"{label}{_state(element)}"] if is_shown else []
    if tag != "select" and not shows_value(attributes):
        return []
    name = attributes.get("name") or attributes.get("aria-label") or attributes.get("id") or tag
    if tag == "select":
        return [f"{name}: {one.text()}{_state(one)}" for one in element.css("option")]
    value = element.text() if tag == "textarea" else attributes.get("value")
    state = _state(element)
    return [f"{name}: {value or ''}{state}"] if value or state else []


def _state(element: LexborNode) -> str:
    attributes = element.attributes
    states = [state for state in ("disabled", "selected", "checked") if state in attributes]
    if attributes.get("aria-disabled") == "true":
        states = ["disabled"]
    return "".join(f" ({state})" for state in states)


def _product(document: Document, groups: BlockGroups, page: Page) -> dict[str, str]:
    from lacewing.reading.data.product import read_product

    product = page.product or read_product(document, groups.main, page.metadata, page.page_type)
    return product_fields(asdict(product)) if product else {}


def _can_be_bought(controls: list[str]) -> bool:
    from lacewing.reading.data.product.shown import availability_in

    return any(availability_in(one) == "InStock" for one in controls if "(disabled)" not in one)


def product_fields(product: dict[str, Any]) -> dict[str, str]:
    """What counts of the format `product`, by dotted path."""
    fields = {name: product.get(name) for name in ("price", "regular_price", "availability")}
    fields["currency"] = product.get("currency")
    for number, variant in enumerate(product.get("variants") or ()):
        path = f"variants.{variant.get('sku') or variant.get('name') or number}"
        fields |= {f"{path}.{name}": variant.get(name) for name in ("price", "availability")}
    return {name: value for name, value in fields.items() if value}


def _redacted(watched: Watched) -> Watched:
    for name in ("asides", "in_menus", "controls", "others", "margin_links"):
        if name in watched:
            watched[name] = list(map(redact, watched[name]))
    for part in ("whole", "hidden"):
        if part in watched:
            watched[part] = redact(watched[part])
    return watched
