"""Pairs the labels in a row of tabs with their panels, so that each can be read before its own."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

_CONTROL = "[role=tab], label, button, a"
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")
_PANEL_NAME = re.compile(r"tab(?!le)|pane", re.IGNORECASE).search
_PANEL_TAGS = ("div", "section", "article", "li", "pre", "figure")
_LONGEST_LABEL = 80
_MOST_TABS = 40
# How far from the row its panels are looked for: in levels up, levels down and elements.
_LEVELS_UP = 3
_LEVELS_DOWN = 3
_MOST_SEARCHED = 150


def labels_by_panel(row: LexborNode) -> dict[int, str | None]:
    """By `mem_id`, each panel's label. If all the tabs have panels, each tab has None."""
    children = islice(row.iter(), 2 * _MOST_TABS)
    tabs = [child for child in children if child.is_element_node and child.tag != "input"]
    tabs = [tab for tab in tabs if tab.first_child]
    if not tabs or not all(map(_is_tab, tabs)):
        return {}
    around = row
    for _ in range(_LEVELS_UP):
        following = list(islice(_following(around), _MOST_TABS))
        if pairs := _by_reference(tabs, following) or _by_position(tabs, following):
            pairs = [(tab, panel) for tab, panel in pairs if label_of(tab) and _has_content(panel)]
            moved = [tab.mem_id for tab in tabs if len(pairs) == len(tabs)]
            return dict.fromkeys(moved) | {panel.mem_id: label_of(tab) for tab, panel in pairs}
        if not around.parent:
            break
        around = around.parent
    return {}


def label_of(tab: LexborNode) -> str:
    return " ".join(tab.text().split())


def _is_tab(element: LexborNode) -> bool:
    if element.tag in ("script", "style", "p") or element.css_first("p, pre, table"):
        return False
    href = _control(element).attributes.get("href") or "#"
    stays_here = "#" in href or href.startswith("javascript:")
    return stays_here and len(label_of(element)) <= _LONGEST_LABEL


def _control(tab: LexborNode) -> LexborNode:
    return tab.css_first(_CONTROL) or tab


def _following(element: LexborNode) -> Iterator[LexborNode]:
    node = element.next
    while node:
        if node.is_element_node and node.tag not in ("script", "style", "input"):
            yield node
        node = node.next


def _levels(elements: list[LexborNode]) -> Iterator[list[LexborNode]]:
    for _ in range(_LEVELS_DOWN):
        yield elements
        children = (child for each in elements for child in each.iter() if child.is_element_node)
        elements = list(islice(children, _MOST_SEARCHED))


def _by_reference(
    tabs: list[LexborNode], following: list[LexborNode]
) -> list[tuple[LexborNode, LexborNode]]:
    """A tab names its panel's id, or a panel its tab's."""
    names = {}
    for tab in tabs:
        attributes = _control(tab).attributes
        if target := next(filter(None, map(attributes.get, _TARGETS)), None):
            names["id", target.rpartition("#")[2]] = tab
        if own := attributes.get("id"):
            names["aria-labelledby", own] = tab
    pairs: dict[int, tuple[LexborNode, LexborNode]] = {}
    for level in _levels(following) if names else ():
        for panel in level:
            attributes = panel.attributes
            for name in ("id", "aria-labelledby"):
                if found := names.get((name, attributes.get(name) or " ")):
                    pairs.setdefault(found.mem_id, (found, panel))
    return list(pairs.values())


def _by_position(
    tabs: list[LexborNode], following: list[LexborNode]
) -> list[tuple[LexborNode, LexborNode]]:
    """As many panels as tabs come straight after the row, or make up the box that does."""
    if len(tabs) < 2 or not following or not all(tab.css_first(f"{_CONTROL}, li") for tab in tabs):
        return []
    box = following[0]
    inside = [child for child in islice(box.iter(), 2 * _MOST_TABS) if child.is_element_node]
    is_marked = tabs[0].tag == "label" or all(map(_is_panel, inside))
    if is_marked and len(inside) == len(tabs):
        return list(zip(tabs, inside, strict=True))
    beside = [each for each in following[: len(tabs)] if _is_panel(each)]
    return list(zip(tabs, beside, strict=True)) if len(beside) == len(tabs) else []


def _is_panel(element: LexborNode) -> bool:
    attributes = element.attributes
    return bool(_PANEL_NAME(f"{attributes.get('role')} {attributes.get('class')}"))


def _has_content(panel: LexborNode) -> bool:
    """An anchor or a heading that a link leads to is no panel."""
    tag = panel.tag or ""
    return bool(panel.first_child) and (tag in _PANEL_TAGS or "-" in tag)
