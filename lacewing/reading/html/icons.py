"""What an icon says, where it is all that a table's cell holds."""

import re

from selectolax.lexbor import LexborNode

_ICONS = "svg, use, img, i, span, [role=img]"
_LABELS = ("aria-label", "alt", "title")
_WORDED = "title, [class*=sr-only], [class*=visually], [class*=reader], [class*=material-]"
_NAMES = ("class", "data-icon", "href", "xlink:href")
_NAMED = re.compile(r"(?:^|[\s#])(?:fa|bi|icon|glyphicon|lucide|mdi|octicon|ti|ri)-+([a-z][a-z-]*)")
_STYLES = re.compile(r"solid|regular|light|fw|lg|sm|xs|md|small|large|tabler|wrap\w*|container")
_SIGNS = {
    re.compile(r"(?<![a-z])(?:check(?:mark)?|tick|yes|ok|done)(?![a-z])"): "✓",
    re.compile(r"(?<![a-z])(?:times|xmark|cross|close)(?![a-z])|-(?:x|no)(?:-[a-z]|\s|$)"): "✗",
}


def icon_text(cell: LexborNode) -> str:
    """Its label, its text for screen readers, or else the name that its icon set gives it."""
    icons = cell.css(_ICONS) if any(child.is_element_node for child in cell.iter()) else []
    if not icons or cell.css_first("button, script, style, input, select, textarea"):
        return ""
    described = [icon.attributes for icon in icons]
    for attributes in described:
        if label := next(filter(None, map(attributes.get, _LABELS)), "").strip():
            return label
    if text := " ".join(icon.text() for icon in cell.css(_WORDED)).strip():
        return text
    names = " ".join(each.get(name) or "" for each in described for name in _NAMES).lower()
    for pattern, sign in _SIGNS.items():
        if pattern.search(names):
            return sign
    return next((name for name in _NAMED.findall(names) if not _STYLES.fullmatch(name)), "")
