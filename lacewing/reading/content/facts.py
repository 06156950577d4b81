"""What is plain about each block, as arrays."""

from typing import NamedTuple, get_args

import numpy as np

from lacewing.reading.blocks import Block, Kind
from lacewing.reading.content.words import Array, Words, integers

KINDS = {kind: number for number, kind in enumerate(get_args(Kind))}
# To compare with, for a row of each kind.
EACH_KIND = np.arange(len(KINDS))[:, None]
_IS_DATA = np.array([kind in ("code", "table") for kind in KINDS])
# From the likeliest to hold content to the least likely.
MAIN, ARTICLE, NO_LANDMARK, FORM, HEADER, ASIDE, DIALOG, FOOTER, NAV = range(9)
_LANDMARKS = {
    name: number
    for number, name in enumerate(
        ("main", "article", None, "form", "header", "aside", "dialog", "footer", "nav")
    )
}
NO_LINK, LINK_TO_SITE, LINK_AWAY, LINK_TO_FRAGMENT = range(4)

_CHARACTERS_READ = 160
_BYTES_A_WORD = 6


class Facts(NamedTuple):
    """Each array has an entry for each block."""

    kind: Array
    landmark: Array
    level: Array
    link_count: Array
    # Where its first link leads.
    link_target: Array
    pictures: Array
    nesting: Array
    is_bold: Array
    hidden: Array
    length: Array
    link_share: Array
    # About its number of words, in any script; and how many of those are running text.
    size: Array
    prose: Array
    # Of its beginning.
    words: Words
    is_heading: Array
    is_data: Array
    is_shown: Array


def beginnings_of(blocks: list[Block]) -> list[str]:
    return [block.text[:_CHARACTERS_READ] for block in blocks]


def facts_of(blocks: list[Block], words: Words, url: str) -> Facts:
    """`words` are those of the blocks' beginnings."""
    counts = _counts(blocks, url)
    kind, landmark, level, links, target, pictures, nesting, bold, hidden, length, linked = counts
    divisor = np.maximum(length, 1)
    bytes_a_character = (words.characters.sizes - 1) / np.minimum(divisor, _CHARACTERS_READ)
    size = length * bytes_a_character / _BYTES_A_WORD
    link_share = np.minimum(linked / divisor, 1.0)
    return Facts(
        kind=kind,
        landmark=landmark,
        level=level,
        link_count=links,
        link_target=target,
        pictures=pictures,
        nesting=nesting,
        is_bold=bold,
        hidden=(is_hidden := hidden.astype(bool)),
        length=length,
        link_share=link_share,
        size=size,
        prose=size * (1.0 - link_share) * np.minimum(size / 20.0, 1.0),
        words=words,
        is_heading=level.astype(bool),
        is_data=_IS_DATA[kind],
        is_shown=~is_hidden,
    )


def _counts(blocks: list[Block], url: str) -> Array:
    """A row for each thing counted, from one pass over the blocks."""
    own_site = ("/".join(url.split("/")[:3]), "/")
    own_page = (url.partition("#")[0] + "#", "#")
    values: list[int] = []
    for block in blocks:
        target, is_bold, node = NO_LINK, False, block.node
        for style, _, _, address in block.marks[:2]:
            if style == "strong":
                is_bold = True
            elif style == "link" and address.startswith(own_page):
                target = LINK_TO_FRAGMENT
            elif style == "link":
                target = LINK_TO_SITE if address.startswith(own_site) else LINK_AWAY
        values += (
            KINDS[block.kind],
            _LANDMARKS[node.landmark],
            block.level,
            block.link_count,
            target,
            len(block.pictures),
            len(block.nesting),
            is_bold,
            node.hidden,
            len(block.text),
            block.link_chars,
        )
    return integers(values).reshape(len(blocks), -1).T.copy()
