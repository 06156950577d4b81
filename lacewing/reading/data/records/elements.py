"""A page's shown elements as a light tree. Blocks will not do here: a card may be all inline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Attributes
from lacewing.reading.html.roles import UNREAD, is_hidden, role_of

_UNREAD = UNREAD | {"script", "template", "noscript", "dialog"}
_AROUND_THE_PAGE = frozenset(
    {"nav", "footer", "aside", "navigation", "contentinfo", "dialog", "menu"}
)
_CONTROLS = re.compile(
    r"(?<![a-z])(?:(?:mega|sub|dropdown)?-?menu|nav|navbar|navigation|facets?|filters?"
    r"|refinements?|footer|breadcrumbs?|pagination|cookies?|consent|sidebar|faqs?|accordion"
    r"|swatch(?:es)?)(?![a-z])"
)
_INLINE = frozenset({"a", "b", "strong", "em", "i", "mark", "code", "sup", "sub", "abbr", "u"})
_DEEPEST = 150


@dataclass(slots=True, eq=False)
class Element:
    node: LexborNode
    tag: str
    attributes: Attributes
    parent: "Element | None"
    # Its class and the like, in lower case.
    names: str
    # It holds `texts[first_text:end_text]`, and `elements[index:end]` are it and all inside it.
    first_text: int
    index: int
    end_text: int = 0
    end: int = 0
    # Whether it is in navigation, filters or the like.
    is_control: bool = False
    children: list["Element"] = field(default_factory=list)

    def lineage(self, top: "Element") -> Iterator["Element"]:
        """This element, then those around it, as far as `top`."""
        element: Element | None = self
        while element:
            yield element
            element = None if element is top else element.parent


class Elements:
    def __init__(self, roots: list[LexborNode], left_out: set[int]) -> None:
        self.all: list[Element] = []
        # Each text, with the element that it is directly in.
        self.texts: list[tuple[str, Element]] = []
        self._left_out = left_out
        # One parent for all, since selectors may pick the items themselves.
        top = Element(roots[0], "", {}, None, "", 0, 0)
        self.all.append(top)
        for root in roots:
            self._add(root, top, 0)
        for one in self.all[1:]:
            # A wrapper of most of the page is often named for the menu or the filters that it has.
            is_part = one.end_text - one.first_text < len(self.texts) / 2
            is_own = _is_landmark(one) or (is_part and _names_a_control(one.names))
            one.is_control = one.parent is not top and (is_own or (one.parent or top).is_control)

    def inside(self, element: Element) -> list[Element]:
        return self.all[element.index : element.end]

    def texts_in(self, element: Element) -> list[tuple[str, Element]]:
        return self.texts[element.first_text : element.end_text]

    def text_of(self, element: Element) -> str:
        spaced = " ".join(text for text, _ in self.texts_in(element))
        # Highlighted words and the like join their neighbours as the page has them.
        joined = " ".join(element.node.text().split()) if len(spaced) < 1000 else ""
        is_inline = all(one.tag in _INLINE for one in self.inside(element)[1:])
        return (
            joined if is_inline and joined.replace(" ", "") == spaced.replace(" ", "") else spaced
        )

    def _add(self, node: LexborNode, parent: Element, depth: int) -> None:
        tag, attributes = node.tag or "", node.attributes
        if tag in _UNREAD or depth > _DEEPEST or node.mem_id in self._left_out:
            return
        classes = attributes.get("class") or ""
        if attributes and depth and is_hidden(attributes, role_of(classes)):
            return
        names = (
            f"{classes} {attributes.get('itemprop') or attributes.get('data-testid') or ''}".lower()
        )
        element = Element(node, tag, attributes, parent, names, len(self.texts), len(self.all))
        self.all.append(element)
        parent.children.append(element)
        for child in node.iter(include_text=True, skip_empty=True):
            if not child.is_text_node:
                self._add(child, element, depth + 1)
            elif text := " ".join((child.text_content or "").split()):
                self.texts.append((text, element))
        element.end_text, element.end = len(self.texts), len(self.all)


def _is_landmark(element: Element) -> bool:
    return element.tag in _AROUND_THE_PAGE or element.attributes.get("role") in _AROUND_THE_PAGE


@lru_cache(maxsize=4096)
def _names_a_control(names: str) -> bool:
    return bool(_CONTROLS.search(names))
