"""Signs that scripts may add to a page that has its content. Only a browser can tell."""

import re
from functools import lru_cache
from typing import Final

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Document
from lacewing.reading.html.own_text import BOILERPLATE
from lacewing.reading.refusals import is_placeholder

_TAGS: Final = frozenset({"div", "section", "article", "ul", "ol", "tbody", "table", "p", "span"})
# Empty boxes that are there for the layout, an icon, an ad or a dialog.
_NO_TEXT: Final = re.compile(
    r"clear|spacer|divid|separat|icon|overlay|backdrop|modal|dialog|popup|toast|tooltip|progress"
    r"|cookie|consent|banner|search|menu|nav|aside|sidebar|footer|header|anchor|target|image|arrow"
    r"|(?<![a-z])(?:ads?|fa|bg|map|hr|line)(?![a-z])|captcha|video|player|highlight"
).search
_FOR_TEXT: Final = re.compile(
    r"content|price|stock|review|comment|result|detail|descr|feed|lazy|skeleton|placeholder|widget"
    r"|(?<![a-z])(?:app|root|mount|specs?|body|text|load\w*|url|src|endpoint|bind|get)(?![a-z])"
).search
_FOR_VALUE = re.compile(r"(?:\w+-)?(?:price|stock|total|count|rating|status)(?:-\w+)?").fullmatch
_MARGIN_ROLES: Final = ("navigation", "banner", "contentinfo", "complementary")
_DIGITS: Final = re.compile(r"\d+")
_MOST_BOXES: Final = 200
_LONGEST_PLACEHOLDER: Final = 40


def unfilled_parts(document: Document) -> frozenset[str]:
    """The names of the places that a script may fill. Pages of one template have the same."""
    if not (document.declared.scripts and document.body.is_html):
        return frozenset()
    body = document.tree.body
    boxes = [box for box in body.css(":blank") if box.tag in _TAGS][:_MOST_BOXES] if body else []
    names = {name for box in boxes if (name := _name_of(box)) and _is_in_content(box)}
    for block in document.blocks:
        is_text = len(block.text) < _LONGEST_PLACEHOLDER and block.kind != "heading"
        if is_text and block.text.endswith(("…", "...")) and is_placeholder(block.text):
            names.add(block.text)
    return frozenset(_DIGITS.sub("0", name) for name in names)


def _name_of(box: LexborNode) -> str:
    """Nothing, unless a script could find it and it may be for text."""
    attributes = box.attributes
    if attributes.get("aria-hidden") == "true":
        return ""
    hooks = " ".join([name for name in attributes if name.startswith(("data-", "hx-"))])
    return _name(box.tag or "", attributes.get("id") or "", attributes.get("class") or "", hooks)


@lru_cache(maxsize=2048)
def _name(tag: str, own_id: str, classes: str, hooks: str) -> str:
    # An empty <span> with an id is mostly the target of a link.
    if tag == "span" and not (classes or hooks) and not _FOR_VALUE(own_id):
        return ""
    name = f"{tag}#{own_id}.{classes} {hooks}".lower()
    is_marked = (own_id or tag == "tbody") if tag != "span" else not (classes or hooks)
    return name if (is_marked or _FOR_TEXT(name)) and not _NO_TEXT(name) else ""


def _is_in_content(box: LexborNode) -> bool:
    node = box.parent
    while node:
        if node.tag in BOILERPLATE or node.tag in ("pre", "a", "button"):
            return False
        if node.is_element_node and node.attrs.get("role") in _MARGIN_ROLES:
            return False
        node = node.parent
    return True
