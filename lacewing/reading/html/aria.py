"""Headings and tables that are made of <div> elements, and say what they are by their role."""

from typing import Final

from lacewing.reading.blocks import Attributes, Node
from lacewing.reading.html.roles import whole_number

# The tag that each role stands for, and the tags that it must be directly inside.
_TABLE_PARTS: Final = {
    "rowgroup": ("tbody", ("table",)),
    "row": ("tr", ("table", "tbody")),
    "columnheader": ("th", ("tr",)),
    "rowheader": ("th", ("tr",)),
    "cell": ("td", ("tr",)),
    "gridcell": ("td", ("tr",)),
}


def tag_by_role(tag: str, attributes: Attributes, parent: Node) -> str:
    if tag not in ("div", "span", "p"):
        return tag
    role = attributes["role"] or ""
    if role == "heading":
        return f"h{min(6, whole_number(attributes.get('aria-level'), 2) or 2)}"
    if role in ("table", "grid"):
        return "table"
    part, parents = _TABLE_PARTS.get(role, (tag, ()))
    return part if parent.tag in parents else tag
