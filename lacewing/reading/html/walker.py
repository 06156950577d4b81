"""The one walk over a page's tree, which turns it into blocks.

It keeps its own stack, so depth costs nothing. This is the hottest loop of a crawl: code, formulas
and elements that hold only text are taken whole, and most elements are known by their tag alone.
"""

import sys
from functools import partial
from typing import Final

from selectolax.lexbor import LexborNode

from lacewing.options.reading import ReadingOptions
from lacewing.reading.blocks import Attributes, Block, Control, Deferred, Node
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.html.aria import tag_by_role
from lacewing.reading.html.builder import Builder
from lacewing.reading.html.context import BlockContext
from lacewing.reading.html.elements import BY_ROLE, BY_TAG, STAND_INS
from lacewing.reading.html.icons import icon_text
from lacewing.reading.html.roles import MEASURED, STYLES, UNREAD, is_hidden, keeps_lines, role_of
from lacewing.reading.html.spacing import is_set_apart
from lacewing.reading.html.tabs import label_of, labels_by_panel
from lacewing.reading.tags import BOXES

_ANY_BOX: Final = "p, div, li, td, h1, h2, h3, pre"
_LONGEST_NOTICE: Final = 250
# With none of these, and no class that has a role, an element is what its tag says.
_TELLING: Final = frozenset({"role", "style", "hidden", "reversed", MEASURED})
_NO_ATTRIBUTES: Final[Attributes] = {}
# The names of the standard's tags by Lexbor's number, as they are met. Others have far higher ones.
_TAGS: Final = [""] * 256


def walk(
    root: LexborNode | None,
    resolver: Resolver,
    options: ReadingOptions,
    controls: list[Control] | None = None,
    deferred: Deferred | None = None,
) -> list[Block]:
    """The blocks inside `root`, in reading order.

    Its buttons and fields go to `controls`, and the rest of each menu to `deferred`.
    """
    builder = Builder(resolver, keep_embedded_images=not options.remove_base64_images)
    if controls is not None:
        builder.controls = controls
    return _walk_from(root.first_child if root else None, builder, deferred)


def _walk_later(first: LexborNode, left: Builder, box: Node, context: BlockContext) -> list[Block]:
    return _walk_from(first, left.branch(box, context), None)


def _walk_from(
    element: LexborNode | None, builder: Builder, deferred: Deferred | None
) -> list[Block]:
    pieces, ahead = builder.inline.pieces, builder.ahead
    entered: list[LexborNode] = []
    # Elements that have the same class and nothing else share their attributes, to save memory.
    by_class: dict[str, Attributes] = {}
    while True:
        if element is None:
            if not entered:
                break
            element = entered.pop()
            if builder.tables and builder.box is builder.node:
                _fill_empty_cell(builder, element)
            builder.close()
            if deferred is not None and builder.is_in_menu():
                if following := element.next:
                    rest = partial(_walk_later, following, builder, builder.box, builder.context)
                    deferred.setdefault(builder.blocks[-1], []).append(rest)
                element = None
                continue
        elif (tag := _tag_of(element)) == "-text":
            text = element.text_content or ""
            if builder.keeps_lines:
                builder.add_lines(text)
            elif pieces or not text.isspace():
                pieces.append(text)
        elif tag in UNREAD:
            if tag in STAND_INS:
                builder.controls.append((element, builder.node))
                STAND_INS[tag](builder, element)
        else:
            attributes = element.attributes or _NO_ATTRIBUTES
            classes = attributes.get("class") if attributes else None
            if classes and len(attributes) == 1:
                attributes = by_class.setdefault(classes, attributes)
            if ahead and element.mem_id in ahead:
                steps_in = _enter_expected(builder, element, tag, attributes)
            elif tag == "noscript" or (attributes and _is_telling(attributes, classes)):
                steps_in = _enter_unusual(builder, element, tag, attributes)
            elif tag in BOXES:
                steps_in = builder.open_box(tag, attributes)
            else:
                steps_in = _enter_inline(builder, element, tag, attributes)
            if steps_in:
                entered.append(element)
                element = element.first_child
                continue
        element = element.next
    builder.end_block()
    return builder.blocks


def _tag_of(element: LexborNode) -> str:
    """Quicker than its `tag`, which is a new string each time."""
    number = element.tag_id
    if number >= len(_TAGS):
        return element.tag or "-comment"
    if not (tag := _TAGS[number]):
        tag = _TAGS[number] = sys.intern((element.tag or "-comment").lower())
    return tag


def _is_telling(attributes: Attributes, classes: str | None) -> bool:
    if classes and role_of(classes):
        return True
    return len(attributes) > int(bool(classes)) and any(name in _TELLING for name in attributes)


def _fill_empty_cell(builder: Builder, element: LexborNode) -> None:
    cell, pieces = builder.box, builder.inline.pieces
    if cell.tag in ("td", "th") and not pieces and cell.start == len(builder.blocks):
        pieces.append(icon_text(element))


def _enter_expected(
    builder: Builder, element: LexborNode, tag: str, attributes: Attributes
) -> bool | None:
    """A tab's panel is shown after its label, whichever tab is open."""
    if (label := builder.ahead.pop(element.mem_id)) is None:
        return False
    heading = element.css_first("h2, h3, h4")
    is_titled = heading and label_of(heading) == label
    if tag == "pre" or role_of(attributes.get("class")) == "code":
        builder.add_label(label)
        return BY_TAG["pre"](builder, element, attributes | {MEASURED: "shown"})
    builder.open_box(tag, attributes)
    if not is_titled:
        builder.add_label(label)
    return True


def _enter_inline(
    builder: Builder,
    element: LexborNode,
    tag: str,
    attributes: Attributes,
    lines: bool | None = None,
) -> bool | None:
    """Whether to step into the element. If not, it has been dealt with."""
    pieces = builder.inline.pieces
    may_run_on = pieces and not pieces[-1][-1:].isspace()
    if may_run_on and is_set_apart(element, pieces[-1], builder.box.tag == "p"):
        pieces.append(" ")
    if tag in BY_TAG:
        return BY_TAG[tag](builder, element, attributes)
    return builder.open_inline(element, tag, attributes, STYLES.get(tag), "", lines)


def _enter_unusual(
    builder: Builder, element: LexborNode, tag: str, attributes: Attributes
) -> bool | None:
    role = role_of(attributes.get("class"))
    if role in BY_ROLE and BY_ROLE[role](builder, element, attributes):
        return False
    if "role" in attributes:
        tag = tag_by_role(tag, attributes, builder.node)
    hidden = tag == "noscript" or is_hidden(attributes, role)
    if role == "tabs" or attributes.get("role") == "tablist":
        builder.ahead |= labels_by_panel(element)
    elif attributes.get("role") == "tab" and builder.inline.pieces:
        builder.inline.pieces.append(" ")
    lines = keeps_lines(attributes, role)
    is_measured_box = "box" in (attributes.get(MEASURED) or "")
    if tag in BOXES or (is_measured_box and tag not in BY_TAG and tag not in STYLES):
        if tag == "ol" and "reversed" in attributes and "start" not in attributes:
            attributes["start"] = str(sum(child.tag == "li" for child in element.iter()))
        builder.open_box(tag, attributes, hidden)
        if lines is not None:
            builder.keeps_lines = lines
        return True
    if hidden and not builder.node.hidden and tag != "pre":
        is_long = tag == "noscript" and len(element.text()) > _LONGEST_NOTICE
        child = element.first_child
        is_text = child is None or (child.next is None and child.is_text_node)
        is_a_part = is_long or not (is_text or element.css_first(_ANY_BOX) is None)
        return is_a_part and builder.open_box(tag, attributes, hidden)
    return _enter_inline(builder, element, tag, attributes, lines)
