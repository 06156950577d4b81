"""A page as the checks see it. Each part is worked out on first use, as few pages need any."""

from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lacewing.reading.blocks import Document
from lacewing.reading.white_space import collapsed

# A page with more text than this is content, unless its status says otherwise.
LONGEST_STAND_IN: Final = 6000

# Each selector costs a pass over what is left, so those that remove the most come first.
_NOT_CONTENT: Final = (
    "nav, header, footer, svg",
    "aside, script, style, template,"
    " [role=navigation], [role=banner], [role=contentinfo], .nav, .navbar, .menu, .header, .footer,"
    " .sidebar, .site-header, .site-footer, #nav, #header, #footer, #sidebar",
)
_MAYBE_HIDDEN: Final = "noscript, [hidden], [style*='display:none'], [style*='display: none']"
_MOST_HIDDEN: Final = 50
_MAX_HEADLINE: Final = 200


class PageView:
    def __init__(self, document: Document) -> None:
        self.source = document.source
        self.tree = document.tree
        self.declared = declared = document.declared
        # What the page shows, a line per block. It stops soon after `LONGEST_STAND_IN`.
        self.text = _shown_text(document)
        self.title = declared.title[:_MAX_HEADLINE]
        headings = declared.elements["h1"] or declared.elements["h2"]
        self.heading = " ".join(headings[0].text()[:_MAX_HEADLINE].split()) if headings else ""
        self._document = document
        self._own_length: int | None = None

    @property
    def content(self) -> LexborNode:
        """A copy of the body without its scripts, menus, side bars, footers and hidden parts."""
        document = self._document
        if document.pruned_body is None:
            document.pruned_body = _content_of(self.tree, self.text)
        return document.pruned_body

    @property
    def visible_content(self) -> LexborNode:
        """The same, without even those hidden parts whose text the page is read to show."""
        content = self.content
        return _content_of(self.tree, "") if content.css_first(_MAYBE_HIDDEN) else content

    @property
    def own_length(self) -> int:
        if self._own_length is None:
            self._own_length = min(len(self.text), sum(map(len, texts_in(self.content))))
        return self._own_length


def _shown_text(document: Document) -> str:
    lines, length = [], -1
    for block in document.blocks:
        if block.text and not block.node.hidden:
            lines.append(block.text)
            if (length := length + len(block.text) + 1) > LONGEST_STAND_IN:
                break
    return "\n".join(lines)


def _content_of(tree: LexborHTMLParser, shown_text: str) -> LexborNode:
    copy = (tree.body or tree.create_node("body")).clone()
    for selector in _NOT_CONTENT:
        for node in copy.css(selector):
            if node.parent:
                node.decompose(recursive=False)
    # A page that is wholly hidden, or all in <noscript>, is read all the same.
    for node in reversed(copy.css(_MAYBE_HIDDEN)[:_MOST_HIDDEN]):
        longest = max(texts_in(node), key=len, default=None)
        if node.parent and (longest is None or longest[:40] not in shown_text):
            node.decompose(recursive=False)
    return copy


def texts_in(node: LexborNode) -> list[str]:
    pieces = node.text(separator="\0", strip=True).split("\0")
    return [collapsed(piece) for piece in pieces if piece]
