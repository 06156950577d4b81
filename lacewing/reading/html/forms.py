"""What a form's fields and buttons show. Passwords and hidden fields are never read."""

import re
from typing import Final

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Attributes
from lacewing.reading.html.builder import Builder
from lacewing.reading.html.roles import is_hidden, role_of

_NO_VALUE_SHOWN: Final = frozenset(
    {"password", "hidden", "file", "image", "search", "range", "color"}
)
_BUTTONS: Final = ("submit", "button", "reset")
# A password that a "show" button has turned into text is still one.
_SECRET: Final = re.compile(
    r"passw|passphrase|(?<![a-z])(?:pwd?|pass|cv[cv]|otp)(?![a-z])|secret|csrf|cc-(?:number|csc)"
    r"|one-time-code",
    re.IGNORECASE,
).search
_MARGINS: Final = ("nav", "header", "footer", "dialog")
_PAGING: Final = re.compile(r"prev|next|arrow|pagina|slick|swiper|carousel", re.IGNORECASE).search
# A number, a path or a question.
_DATA: Final = re.compile(r"\d\d|[$€£¥]|(?:^|\s)/\w|[?？]$").search
_WORDS_OF_A_COMMAND: Final = 4


def read_input(builder: Builder, element: LexborNode) -> None:
    attributes = element.attributes
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        _read_choice(builder, element, attributes)
    elif kind in _NO_VALUE_SHOWN or not (value := attributes.get("value")):
        return
    elif kind not in _BUTTONS or _is_unavailable(attributes):
        _add_value(builder, attributes, value)


def read_select(builder: Builder, element: LexborNode) -> None:
    attributes, chosen = element.attributes, element.css("option[selected]")
    if "multiple" not in attributes:
        chosen = chosen[-1:] or [first for first in [element.css_first("option")] if first]
    # An option with an empty value is a prompt, such as "Choose one".
    labels = [one.text().strip() for one in chosen if one.attributes.get("value", True)]
    _add_value(builder, attributes, ", ".join(labels))


def read_textarea(builder: Builder, element: LexborNode) -> None:
    _add_value(builder, element.attributes, element.text())


def carries_information(builder: Builder, button: LexborNode, attributes: Attributes) -> bool:
    """Whether a button's label tells the reader something, as "Copy" and "Send" do not."""
    if builder.node.landmark in _MARGINS or "aria-haspopup" in attributes:
        return bool(builder.context.level)
    if builder.context.level or not (label := button.text(separator=" ", strip=True).strip()):
        return bool(builder.context.level) and not builder.inline.pieces
    return bool(
        _is_unavailable(attributes)
        or _DATA(label)
        or len(label.split()) > _WORDS_OF_A_COMMAND
        or ("aria-expanded" in attributes and builder.node.landmark != "form")
        or any(part.text(strip=True) for part in button.css("div, p, h2, h3, h4, h5, h6"))
    )


def _is_unavailable(attributes: Attributes) -> bool:
    """The label of a disabled button says why, as "Sold out" does."""
    is_disabled = "disabled" in attributes or attributes.get("aria-disabled") == "true"
    return is_disabled and not _PAGING(f"{attributes.get('class')} {attributes.get('aria-label')}")


def _is_shown(attributes: Attributes) -> bool:
    is_decoy = attributes.get("tabindex") == "-1" and "readonly" not in attributes
    is_unseen = is_decoy or attributes.get("aria-hidden") == "true"
    return not (is_unseen or is_hidden(attributes, role_of(attributes.get("class"))))


def shows_value(attributes: Attributes) -> bool:
    """Whether a field has a value that a reader sees, and that is no secret."""
    names = " ".join(attributes.get(name) or "" for name in ("name", "id", "autocomplete"))
    kind = (attributes.get("type") or "").lower()
    return kind not in _NO_VALUE_SHOWN and _is_shown(attributes) and not _SECRET(names)


def _add_value(builder: Builder, attributes: Attributes, value: str) -> None:
    if value.strip() and shows_value(attributes):
        builder.add_lines(f" {value.strip()} ")
        builder.box.has_value = True


def _read_choice(builder: Builder, element: LexborNode, attributes: Attributes) -> None:
    """A box that is no field is the switch of a menu or a tab, made to work without scripts."""
    is_checked, box = "checked" in attributes, builder.box
    if "disabled" in attributes:
        is_field = builder.context.kind == "item" or box.tag == "td" or _has_label(element)
    elif box.tag == "td":
        is_field = is_checked or _has_label(element)
    else:
        is_in_form = builder.node.landmark == "form"
        is_switch = not is_in_form and _is_switch(attributes, builder.node.attributes)
        is_field = not is_switch and box.landmark not in _MARGINS and _has_label(element)
    if is_field:
        builder.inline.pieces.append(" [x] " if is_checked else " [ ] ")
        box.has_value |= is_checked


def _is_switch(own: Attributes, parent: Attributes) -> bool:
    is_radio = own.get("type") == "radio"
    names = f"{own.get('class')} {own.get('id')} {parent.get('class')}".lower()
    return is_radio or bool(re.search("toggle|tab|menu|nav|accordion|collaps|more", names))


def _has_label(field: LexborNode) -> bool:
    """Whether words stand beside it, on its line."""
    for step in ("next", "prev"):
        neighbour = getattr(field, step)
        if neighbour and neighbour.is_empty_text_node:
            neighbour = getattr(neighbour, step)
        if neighbour and neighbour.tag in ("label", "span", "-text") and neighbour.text(strip=True):
            return True
    return bool(field.parent and field.parent.tag == "label")
