"""Cookie notices that no class name gives away, in any of the web's common languages.

A notice speaks of cookies and of consent, has a button, and stands before or after the page's text.
"""

import re
from collections.abc import Iterator
from typing import Final

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Block, Document, Node
from lacewing.reading.html.css_paths import css_path

# Most languages borrow the English word.
_COOKIE: Final = (
    "cookie", "куки", "кукі", "бисквитк", "ciastecz", "çerez", "eväste", "süti", "kakor",
    "kapsler", "kolačić", "piškot", "slapuk", "sīkdat", "küpsis", "galetes", "témoins", "kuki",
    "クッキー", "쿠키", "คุกกี้", "कुकी", "עוגיות", "تعريف الارتباط", "کوکی",
)  # fmt: skip
_CONSENT: Final = re.compile(
    r"\bok\b|a[ck]{1,2}[ez]{1,2}[pi]?t|consen|agree|got it|priva|prywat|d.accord|compris|entend"
    r"|stimm|verstanden|datenschutz|akkoord|toestem|godkänn|godta|samt[yi]|hyväks|zg[oa]d|s[oú]u?hlas"
    r"|elfogad|kabul|setuju|prihva|sutink|piekr|nõus|đồng ý|соглас|прин[яи]|прийн|згод|съглас"
    r"|αποδ|συμφων|同意|接受|承諾|동의|수락|ยอมรับ|स्वीकार|מסכי|אישור|موافق|قبول"
)
_CONTROLS: Final = (
    "button, [role=button], [onclick], input[type=button], input[type=submit], a:not([href]),"
    " a[href='#'], a[href^='javascript:'], a[class*=btn], a[class*=button]"
)
_SENTENCE_CHARS: Final = 20
_LONGEST_NOTICE: Final = 1500
_MOST_BLOCKS: Final = 12
_DEEPEST: Final = 4
# Only so many sentences at each end of the page are looked at.
_EDGE: Final = 4
_MOST_ELEMENTS: Final = 50


def find_cookie_notices(document: Document) -> Iterator[Block]:
    blocks = document.blocks
    for block in dict.fromkeys([*_edge(iter(blocks)), *_edge(reversed(blocks))]):
        if _speaks_of_cookies(block) and (notice := _notice_around(block, document)):
            yield from blocks[notice.start : notice.end]


def _speaks_of_cookies(block: Block) -> bool:
    """In its own words, and not only by a link to the policy, as most footers do."""
    text = block.text.lower()
    if not (words := [word for word in _COOKIE if word in text]):
        return False
    pieces = block.pieces
    links = [pieces[start:end] for style, start, end, _ in block.marks if style == "link"]
    linked = " ".join(map("".join, links)).lower()
    return any(text.count(word) > linked.count(word) for word in words)


def _edge(blocks: Iterator[Block]) -> Iterator[Block]:
    """The first few sentences, up to where the page's own text is sure to begin."""
    left = _EDGE
    for block in blocks:
        landmark = block.node.landmark
        if not left or block.level == 1 or landmark in ("main", "article"):
            return
        if len(block.text) - block.link_chars >= _SENTENCE_CHARS and not block.node.hidden:
            left -= landmark not in ("header", "footer", "nav")
            yield block


def _notice_around(block: Block, document: Document) -> Node | None:
    """The smallest element that has the block and a button, if it has nothing of the page's own."""
    element = _element_of(block, document)
    for _, node in zip(range(_DEEPEST), block.node.lineage(), strict=False):
        inside = document.blocks[node.start : node.end]
        is_long = len(inside) > _MOST_BLOCKS or sum(len(b.text) for b in inside) > _LONGEST_NOTICE
        if not element or is_long or len(inside) == len(document.blocks):
            break
        if any(each.level == 1 or each.kind == "code" for each in inside):
            break
        if element.css_first(_CONTROLS):
            return node if _CONSENT.search(element.text(separator=" ").lower()) else None
        element = element.parent
    return None


def _element_of(block: Block, document: Document) -> LexborNode | None:
    beginning = "".join(block.text.split())[:_SENTENCE_CHARS]
    elements = document.tree.css(css_path(block.node))
    ends = elements[:_MOST_ELEMENTS] + elements[_MOST_ELEMENTS:][-_MOST_ELEMENTS:]
    return next((each for each in ends if beginning in "".join(each.text().split())), None)
