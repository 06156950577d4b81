"""What is plain about each block, as arrays."""

from typing import Final, get_args

import numpy as np

from lacewing.reading.blocks import Block, Kind
from lacewing.reading.content.words import Array, Words, integers

KINDS: Final = {kind: number for number, kind in enumerate(get_args(Kind))}
# To compare with, for a row of each kind.
EACH_KIND: Final = np.arange(len(KINDS))[:, None]
_IS_DATA: Final = np.array([kind in ("code", "table") for kind in KINDS])
# From the likeliest to hold content to the least likely.
MAIN, ARTICLE, NO_LANDMARK, FORM, HEADER, ASIDE, DIALOG, FOOTER, NAV = range(9)
_LANDMARK_NAMES = ("main", "article", None, "form", "header", "aside", "dialog", "footer", "nav")
_LANDMARKS: Final = {name: number for number, name in enumerate(_LANDMARK_NAMES)}
NO_LINK, LINK_TO_SITE, LINK_AWAY, LINK_TO_FRAGMENT = range(4)

CHARACTERS_READ: Final = 160
_BYTES_A_WORD: Final = 6
_WORDS_OF_A_LABEL: Final = 8


class Facts:
    """Each array has an entry for each block. `words` are those of the blocks' beginnings."""

    def __init__(self, blocks: list[Block], words: Words, url: str) -> None:
        rows = _counts(blocks, url)
        kind, landmark, level, links, target, pictures, nesting, bold, hidden = rows[:9]
        length, linked, address, is_italic, is_cut_short = rows[9:]
        self.words = words
        self.kind: Array = kind
        self.is_data: Array = _IS_DATA[kind]
        self.landmark: Array = landmark
        self.level: Array = level
        self.is_heading: Array = level.astype(bool)
        # The position of the heading that it is, or comes under.
        self.last_heading: Array = np.maximum.accumulate(np.arange(len(level)) * self.is_heading)
        self.is_italic: Array = is_italic
        self.is_cut_short: Array = is_cut_short
        # A number that it shares with the blocks that link to the same address, or 0.
        self.link_address: Array = address
        self.pictures: Array = pictures
        self.nesting: Array = nesting
        self.is_bold: Array = bold
        self.hidden: Array = hidden.astype(bool)
        self.is_shown: Array = ~self.hidden
        self.length: Array = length
        divisor = np.maximum(length, 1)
        self.link_count: Array = links
        self.link_share: Array = np.minimum(linked / divisor, 1.0)
        # Where its first link leads.
        self.link_target: Array = target
        bytes_a_character = (words.characters.sizes - 1) / np.minimum(divisor, CHARACTERS_READ)
        # About its number of words, in any script; and how many of those are running text.
        self.size: Array = length * bytes_a_character / _BYTES_A_WORD
        self.prose: Array = self.size * (1.0 - self.link_share) * np.minimum(self.size / 20.0, 1.0)
        self.is_label: Array = self.size < _WORDS_OF_A_LABEL


def _counts(blocks: list[Block], url: str) -> Array:
    """A row for each thing counted, from one pass over the blocks."""
    own_site = ("/".join(url.split("/")[:3]), "/")
    own_page = (url.partition("#")[0] + "#", "#")
    values: list[int] = []
    addresses: dict[str, int] = {}
    for block in blocks:
        target, number, is_bold, is_italic, node = NO_LINK, 0, False, False, block.node
        for style, _, _, address in block.marks[:2]:
            if style == "strong":
                is_bold = True
            elif style == "em":
                is_italic = True
            elif style == "link" and address.startswith(own_page):
                target = LINK_TO_FRAGMENT
            elif style == "link":
                target = LINK_TO_SITE if address.startswith(own_site) else LINK_AWAY
                number = addresses.setdefault(address, len(addresses) + 1)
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
            number,
            is_italic,
            # As a teaser is, perhaps before "Read more".
            "…" in (ending := block.text[-24:]) or "..." in ending,
        )
    return integers(values).reshape(len(blocks), -1).T.copy()
