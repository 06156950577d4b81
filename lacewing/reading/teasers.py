"""The parts of a page that advertise other pages, such as related products."""

import re
from typing import Final

from lacewing.reading.blocks import Block, Document, Node

_NAMES_OTHERS: Final = re.compile(
    r"related|recommend|similar|up-?sell|cross-?sell|also|recently|viewed|suggest|best-?sell"
    r"|mini-?(?:cart|basket)"
).search
_MOST_CARD_BLOCKS: Final = 14
_LONGEST_PRICE_LINE: Final = 300


class Teasers:
    """Beside a product, a card needs no picture to be another product's."""

    def __init__(self, document: Document, *, has_product: bool) -> None:
        self._blocks = document.blocks
        self._url = document.source.url
        self._has_product = has_product
        self._around: dict[Node, Node | None] = {}
        self._title = next((at for at, one in enumerate(self._blocks) if one.level == 1), -1)

    def other_products(self, main: list[Block]) -> list[Block]:
        """None if no price comes before them, since the page is then a list of products."""
        around = [self.around(block.node) for block in main]
        priced = {
            card for card in set(around) if card and _has_price(self._blocks[card.start : card.end])
        }
        found = [block for block, card in zip(main, around, strict=True) if card in priced]
        if not found:
            return []
        before = self._blocks[max(0, self._title) : self._blocks.index(found[0])]
        return found if _has_price([one for one in before if not self.around(one.node)]) else []

    def around(self, node: Node) -> Node | None:
        """The outermost teaser that it is in."""
        unknown: list[Node] = []
        above: Node | None = node
        while above and above not in self._around:
            unknown.append(above)
            above = above.parent
        found = self._around[above] if above else None
        for one in reversed(unknown):
            found = self._around[one] = found or (one if self._is_teaser(one) else None)
        return found

    def _is_teaser(self, node: Node) -> bool:
        if not node.parent or node.start <= self._title < node.end:
            return False
        attributes = node.attributes
        if attributes and _NAMES_OTHERS(
            f"{attributes.get('class')} {attributes.get('id')}".lower()
        ):
            return any(block.link_count for block in self._blocks[node.start : node.end])
        if not self._is_card(node):
            return False
        if self._has_product and self._shows_one_page(node):
            return True
        beside = [
            self._blocks[at] for at in (node.start - 1, node.end) if 0 <= at < len(self._blocks)
        ]
        return any(
            one.parent is node.parent and _kind(one) == _kind(node) and self._is_card(one)
            for block in beside
            for one in block.node.lineage()
        )

    def _shows_one_page(self, node: Node) -> bool:
        """Whether a picture and a name in it lead to the same other page."""
        pictured, named = set[str](), set[str]()
        for block in self._blocks[node.start : node.end]:
            targets = [url for style, _, _, url in block.marks if style == "link"]
            (named if block.text else pictured).update(url.partition("#")[0] for url in targets)
        is_whole_card = any(not one.link_count for one in self._blocks[node.start : node.end])
        return is_whole_card and bool(pictured & named - {self._url})

    def _is_card(self, node: Node) -> bool:
        """A few blocks with a linked picture or name, and more than the link."""
        if node.end - node.start > _MOST_CARD_BLOCKS:
            return False
        blocks = self._blocks[node.start : node.end]
        if any(block.pictures and block.link_count for block in blocks):
            return any(block.text for block in blocks)
        first = next((block for block in blocks if block.text), None)
        return bool(self._has_product and first and first.link_chars > len(first.text) / 2)


def _kind(node: Node) -> tuple[str, list[str]]:
    return node.tag, (node.attributes.get("class") or "").split()[:1]


def _has_price(blocks: list[Block]) -> bool:
    # Loaded only in a process that meets a shop.
    from lacewing.reading.data.money import find_money

    return any(any(find_money(block.text[:_LONGEST_PRICE_LINE])) for block in blocks)
