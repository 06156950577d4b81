"""A page as its run of text nodes. Blocks will not do: a price is told by its inline classes."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lacewing.reading.data.product.facts import overlap, words_of

_NOT_TEXT = frozenset({"script", "style", "template", "noscript", "title", "textarea", "svg"})
_AROUND_THE_PAGE = frozenset({"nav", "footer", "aside", "dialog"})
_NAMING = (
    "class",
    "id",
    "itemprop",
    "data-testid",
    "data-test",
    "data-qa",
    "data-price-type",
    "data-auto",
)
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TITLE_NAMES = re.compile(r"(?:product|item|prod|pdp|goods).{0,12}(?:name|title)")
_OF_OTHERS = re.compile(
    r"related|recommend|similar|up-?sell|cross-?sell|also|recently|viewed|suggest|carousel|slick"
    r"|swiper|mini-?cart|mini-?basket|accessor|bundle|sponsor|modal|drawer|megamenu"
    r"|(?<![a-z])(?:tile|card)s?\b"
)
# Pages that have more are lists, and a product is described near the top.
_MOST_TEXTS = 20_000
_LONGEST_TEXT = 300
_MOST_CARDS, _CARD_DEPTH = 40, 3


class Place(NamedTuple):
    """What is known of an element, with what it inherits."""

    tag: str
    # Its class, id and the like, in lower case, with camel case split.
    names: str
    parent: "Place | None"
    is_struck: bool
    is_hidden: bool
    # How many elements around it, itself included, say that it is not the page's subject.
    asides: int

    def lineage(self, most: int) -> Iterator["Place"]:
        place: Place | None = self
        for _ in range(most):
            if place:
                yield place
                place = place.parent


class PageText:
    def __init__(self, tree: LexborHTMLParser, title: frozenset[str], path: str) -> None:
        """`path` is that of the page's own URL."""
        self.texts: list[str] = []
        self._h1 = tree.css("h1, h1 > span")
        self._cards = _cards(tree, path)
        self._nodes: list[LexborNode] = []
        self._places: dict[int, Place] = {}
        for node in tree.body.traverse(include_text=True, skip_empty=True) if tree.body else ():
            if node.is_text_node and (parent := node.parent) and parent.tag not in _NOT_TEXT:
                if text := " ".join((node.text_content or "")[: 4 * _LONGEST_TEXT].split()):
                    self.texts.append(text[:_LONGEST_TEXT])
                    self._nodes.append(parent)
                if len(self.texts) == _MOST_TEXTS:
                    break
        # A line for each text.
        self.whole = "\n".join(self.texts)
        self._starts = list(accumulate((len(text) + 1 for text in self.texts), initial=0))
        # The index of the product's heading, if one was found.
        self.heading = self._find_heading(title)

    def index_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def offset_of(self, index: int) -> int:
        return self._starts[max(0, min(index, len(self.texts)))]

    def element(self, index: int) -> LexborNode:
        return self._nodes[index]

    def place(self, index: int) -> Place:
        unknown, element = [], self._nodes[index]
        above: LexborNode | None = element
        while above and above.is_element_node and above.mem_id not in self._places:
            unknown.append(above)
            above = above.parent
        place = self._places.get(above.mem_id) if above else None
        for one in reversed(unknown):
            place = self._places[one.mem_id] = _place(one, place, one.mem_id in self._cards)
        return self._places[element.mem_id]

    def is_aside(self, index: int) -> bool:
        """Whether it is in something, such as a list of other products, that the heading is not."""
        place = self.place(index)
        if not place.asides or self.heading is None:
            return bool(place.asides)
        shared = {id(one) for one in self.place(self.heading).lineage(100)}
        return place.asides > next((o.asides for o in place.lineage(100) if id(o) in shared), 0)

    def is_hidden(self, index: int) -> bool:
        """A page that hides its heading too is waiting for a script."""
        return self.place(index).is_hidden and not self.place(self.heading or 0).is_hidden

    def shape(self, index: int) -> tuple[str, ...]:
        """The same for the texts that one template wrote."""
        return tuple(
            f"{one.tag}.{one.names.partition(' ')[0]}" for one in self.place(index).lineage(4)
        )

    def distance(self, index: int) -> int:
        """In texts, from the heading. What comes before it counts for more."""
        steps = index - (self.heading or 0)
        return steps if steps >= 0 else -3 * steps

    def _find_heading(self, title: frozenset[str]) -> int | None:
        scores = {}
        # Only a text with one of the title's longest words can be much like it.
        clues = sorted(title, key=lambda word: (-len(word), word))[:4]
        folded = self.whole.casefold().split("\n")
        headings = {heading.mem_id for heading in self._h1}
        for index, text in enumerate(folded if self.texts else ()):
            is_h1 = self._nodes[index].mem_id in headings
            if not (is_h1 or any(map(text.__contains__, clues))):
                continue
            fit = overlap(words := words_of(text), title) * overlap(title, words) ** 0.5
            if fit > 0.3 or is_h1:
                around = list(self.place(index).lineage(3))
                is_h1 = any(place.tag == "h1" for place in around)
                is_named = any(_TITLE_NAMES.search(one.names) or one.tag == "h2" for one in around)
                is_trail = any("crumb" in place.names for place in self.place(index).lineage(5))
                is_apart = bool(around[0].asides or around[0].is_hidden)
                scores[index] = fit + 0.6 * is_h1 + 0.2 * is_named - 0.4 * is_trail - 0.3 * is_apart
        return max(scores, key=scores.__getitem__, default=None)


def _cards(tree: LexborHTMLParser, path: str) -> set[int]:
    """The elements in which a heading and a picture both link to one other page."""
    cards = set()
    for link in tree.css(":is(h2, h3, h4, h5) a[href]")[:_MOST_CARDS]:
        href = link.attrs.get("href") or "#"
        if href[0] in "#?" or (path.strip("/") and re.split("[?#]", href)[0].endswith(path)):
            continue
        around = link.parent
        for _ in range(_CARD_DEPTH):
            if not (around := around and around.parent) or around.css_first("h1"):
                break
            if any(one.attrs.get("href") == href for one in around.css("a:has(img)")):
                cards.add(around.mem_id)
                break
    return cards


def _place(element: LexborNode, parent: Place | None, is_card: bool) -> Place:
    tag, attributes = element.tag or "", element.attributes
    given = "" if tag in ("body", "html") else " ".join(filter(None, map(attributes.get, _NAMING)))
    names, style = _CAMEL.sub("-", given[:_LONGEST_TEXT]).lower(), attributes.get("style") or ""
    is_struck = tag in ("del", "s", "strike") or "line-through" in style + names
    is_struck |= "strike" in names or any("strike" in name for name in attributes)
    is_hidden = "hidden" in attributes or bool(_HIDING.search(style))
    is_hidden |= not {"hidden", "d-none", "hide"}.isdisjoint(names.split()) and ":" not in names
    leads_away = tag == "a" and (attributes.get("href") or "#")[0] != "#"
    is_aside = is_card or leads_away or tag in _AROUND_THE_PAGE or bool(_OF_OTHERS.search(names))
    return Place(
        tag,
        names,
        parent,
        is_struck or bool(parent and parent.is_struck),
        is_hidden or bool(parent and parent.is_hidden),
        is_aside + (parent.asides if parent else 0),
    )
