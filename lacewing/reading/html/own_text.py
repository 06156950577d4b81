"""How much a page says of its own, apart from its menus and footer."""

from typing import Final

from lacewing.reading.blocks import Block

# With more than this, a page is taken to have its content.
A_PAGE: Final = 1500
BOILERPLATE: Final = frozenset({"nav", "header", "footer", "aside", "dialog", "form"})


def weight(text: str) -> int:
    """A length that is fair to scripts such as Chinese, which say more with each character."""
    return len(text.encode(errors="ignore"))


def own_weight(blocks: list[Block]) -> int:
    """That of the text outside links."""
    return sum(
        weight(block.text) * max(len(block.text) - block.link_chars, 0) // len(block.text)
        for block in blocks
        if block.text
    )


def own_blocks(blocks: list[Block]) -> list[Block] | None:
    """The shown blocks outside menus and the like, or None if they make a page by themselves."""
    own, length = [], 0
    for block in blocks:
        if not (block.node.hidden or block.node.landmark in BOILERPLATE):
            length += len(block.text) - block.link_chars
            if length > A_PAGE:
                return None
            own.append(block)
    return own
