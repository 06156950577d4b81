"""Where on a page its byline may be. Each search is bounded, since it runs on every page."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lacewing.reading.white_space import collapsed

# What surrounds a name or date that belongs to some other piece.
_ELSEWHERE: Final = re.compile(
    r"comment|related|sidebar|widget|recent|review|testimonial|card|popular"
)
_ELSEWHERE_TAGS: Final = frozenset({"nav", "aside", "blockquote"})
_PAGE_TAGS: Final = frozenset({"body", "main", "article"})
_SKIPPED_TAGS: Final = frozenset({"script", "style", "svg", "nav", "pre", "code", "table", "h1"})
_MOST_MATCHES: Final = 24
_MOST_ANCESTORS: Final = 5
_LONGEST_LINE: Final = 100
_MOST_NODES: Final = 150
_LINES_ABOVE: Final = 4
_LINES_BELOW: Final = 14
# Once this much text has passed, the body has begun.
_MOST_TEXT: Final = 500
_LONGEST_SEARCHED: Final = 150_000


class BylineFinder:
    def __init__(
        self, tree: LexborHTMLParser, headings: list[LexborNode], edges: Iterable[str]
    ) -> None:
        self._tree = tree
        self._headings = headings
        self._body_start = -1
        # The lines about the start and the end of the main content.
        self.edges = edges
        self._lines: list[str] | None = None

    @property
    def lines_by_heading(self) -> list[str]:
        """The short texts just below the main heading, then those just above it."""
        if self._lines is None:
            self._lines = _lines_around(self._headings[0]) if self._headings else []
        return self._lines

    def marked(self, selector: str, *traces: re.Pattern[bytes]) -> list[LexborNode]:
        """Runs `selector` only if the source has a trace of it, which is quicker to find."""
        source = self._tree.raw_html
        if self._body_start < 0:
            self._body_start = max(source.find(b"<body"), 0)
        # Past this length most of a page is scripts, which the selector does not search.
        is_long = len(source) - self._body_start > _LONGEST_SEARCHED
        for trace in traces:
            if (is_long or trace.search(source, self._body_start)) and (body := self._tree.body):
                return body.css(selector)
        return []


def own_nodes(nodes: list[LexborNode]) -> Iterator[LexborNode]:
    """The first of `nodes` that are not in a comment, a teaser or the like."""
    for node in nodes[:_MOST_MATCHES]:
        nearest = islice(lineage(node), _MOST_ANCESTORS)
        names = [(around.tag, around.attrs.get("class")) for around in nearest]
        if node.tag not in _PAGE_TAGS and is_own(names):
            yield node


def _lines_around(heading: LexborNode) -> list[str]:
    below = islice(_texts_from(heading, forwards=True), _LINES_BELOW)
    above = islice(_texts_from(heading, forwards=False), _LINES_ABOVE)
    return [line for line in (*below, *reversed(list(above))) if len(line) <= _LONGEST_LINE]


def _texts_from(node: LexborNode, forwards: bool) -> Iterator[str]:
    length = 0
    for _ in range(_MOST_NODES):
        following = None
        if node.tag not in _SKIPPED_TAGS:
            following = node.first_child if forwards else node.last_child
        while following is None:
            following = node.next if forwards else node.prev
            if following is None:
                if (parent := node.parent) is None or parent.tag == "body":
                    return
                node = parent
        node = following
        if text := collapsed(node.text_content or ""):
            yield text
            if (length := length + len(text)) > _MOST_TEXT:
                return


def is_own(tags_and_classes: Iterable[tuple[str | None, str | None]]) -> bool:
    """Whether an element, given with its ancestors, belongs to the page's own piece."""
    for tag, classes in islice(tags_and_classes, _MOST_ANCESTORS):
        if tag in _PAGE_TAGS:
            break
        if tag in _ELSEWHERE_TAGS or _ELSEWHERE.search(classes or ""):
            return False
    return True


def lineage(element: LexborNode) -> Iterator[LexborNode]:
    """An element, then its ancestors."""
    node: LexborNode | None = element
    while node is not None and node.is_element_node:
        yield node
        node = node.parent
