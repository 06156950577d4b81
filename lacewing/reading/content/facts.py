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
        small, large = _counts(blocks, url)
        kind, landmark, level, target, nesting, bold, hidden, is_italic, is_cut_short = small
        links, pictures, length, linked, address = large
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


def _counts(blocks: list[Block], url: str) -> tuple[Array, Array]:
    """A row for each thing counted. Those that fit in a byte are quicker to convert."""
    own_site, own_page = "/".join(url.split("/")[:3]), url.partition("#")[0] + "#"
    small: list[int] = []
    large: list[int] = []
    addresses: dict[str, int] = {}
    for block in blocks:
        target, number, is_bold, is_italic, node = NO_LINK, 0, 0, 0, block.node
        for at in range(min(len(block.marks), 2)):
            style, _, _, address = block.marks[at]
            if style == "strong":
                is_bold = 1
            elif style == "em":
                is_italic = 1
            elif style == "link" and address.startswith((own_page, "#")):
                target = LINK_TO_FRAGMENT
            elif style == "link":
                target = LINK_TO_SITE if address.startswith((own_site, "/")) else LINK_AWAY
                number = addresses.setdefault(address, len(addresses) + 1)
        # As a teaser is, perhaps before "Read more".
        is_cut_short = "…" in (ending := block.text[-24:]) or "..." in ending
        small += (
            KINDS[block.kind], _LANDMARKS[node.landmark], block.level, target, len(block.nesting),
            is_bold, int(node.hidden), is_italic, int(is_cut_short),
        )  # fmt: skip
        large += (block.link_count, len(block.pictures), len(block.text), block.link_chars, number)
    rows = np.frombuffer(bytes(small), np.uint8).reshape(len(blocks), -1).T
    return rows.astype(np.intp, order="C"), integers(large).reshape(len(blocks), -1).T.copy()
