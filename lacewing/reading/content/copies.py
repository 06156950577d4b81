"""Finds text that a page has twice, to show one copy on small screens and the other on large.

Repeating itself is not enough: a manual describes the same parameter for many functions.
"""

import re
from typing import Final

import numpy as np

from lacewing.reading.blocks import Document, Node
from lacewing.reading.content.facts import Facts
from lacewing.reading.content.words import Array, running_total

_SCREEN: Final = r"(?:mobile?|desktop|phone|tablet|narrow|wide|small|medium|large|x[sl]|sm|md|lg)"
_SHOWING: Final = r"(?:hidden|hide|visible|show|only|none)"
_FOR_ONE_SCREEN: Final = re.compile(
    r"mobile|desktop|invisible|(?<!\S)(?:hidden-|hide\b)"
    rf"|(?<![a-z])(?:{_SHOWING}[-_]+(?:(?:on|for|in)[-_])?{_SCREEN}"
    rf"|{_SCREEN}[-_:]+{_SHOWING})(?![a-z])"
)
_HIDING_RULE: Final = re.compile(r"display\s*:\s*none")
_LAST_CLASS: Final = re.compile(r"\.([\w-]+)\s*(?:,|$)")
_LONGEST_RULE: Final = 1000
# What a click shows is no copy, though two tabs may say the same.
_PANEL: Final = re.compile(r"tab(?!le)|pane(?!l)|active|selected")
_NEARLY_ALL: Final = 0.8
_SHORTEST_COPY: Final = 20
# Neighbours with this many characters, all the same, are copies whatever they are called.
_SHORTEST_UNNAMED_COPY: Final = 150
# A page may have three copies. Shorter texts, such as prices, are only ever paired.
_SHORTEST_THIRD_COPY: Final = 12
_DEEPEST: Final = 24


def find_copies(document: Document, facts: Facts, kept: Array) -> list[int]:
    """The kept blocks that are the spare one of two copies."""
    positions: list[int] = kept.nonzero()[0].tolist()
    first: dict[str, int] = {}
    repeated: set[int] = set()
    for position in positions:
        text = document.blocks[position].text
        if text and (original := first.setdefault(text, position)) != position:
            repeated.add(original)
            repeated.add(position)
    if not repeated:
        return []
    repeats = {position: document.blocks[position].text for position in sorted(repeated)}
    is_repeat = np.zeros(len(kept), bool)
    is_repeat[list(repeats)] = True
    evidence = _Evidence(document, facts.length * kept, facts.length * is_repeat)
    copies: list[int] = []
    unpaired: dict[str, int] = {}
    for position, text in repeats.items():
        earlier = unpaired.pop(text, None)
        if earlier is not None and (spare := evidence.spare_of(earlier, position)) is not None:
            copies.append(spare)
            if len(text) >= _SHORTEST_THIRD_COPY:
                unpaired[text] = earlier + position - spare
        else:
            unpaired[text] = position
    return copies


class _Evidence:
    def __init__(self, document: Document, kept_chars: Array, repeated_chars: Array) -> None:
        self._document = document
        self._kept: list[float] = running_total(kept_chars).tolist()
        self._repeated: list[float] = running_total(repeated_chars).tolist()
        self._hidden: set[str] | None = None

    def spare_of(self, earlier: int, later: int) -> int | None:
        """Which of two blocks with the same text can go, if the markup says that either can."""
        first, second = self._branch(earlier, later), self._branch(later, earlier)
        if not (first and second) or self._name(first[-1]) == self._name(second[-1]):
            # Two cards, rows or posts that happen to agree.
            return None
        for position, own, other in ((later, second, first), (earlier, first, second)):
            copied = [node for node in own if self._is_repeated(node)]
            if copied and self._are_alternatives(copied, own, other):
                return position
        return None

    def _branch(self, position: int, other: int) -> list[Node]:
        """The elements around one block that are not around the other, innermost first."""
        branch: list[Node] = []
        node: Node | None = self._document.blocks[position].node
        while node and not node.start <= other < node.end and len(branch) < _DEEPEST:
            branch.append(node)
            node = node.parent
        return branch

    def _are_alternatives(self, copied: list[Node], own: list[Node], other: list[Node]) -> bool:
        own_classes, other_classes = _classes(own), _classes(other)
        if own_classes == other_classes:
            return False
        differing = _classes(copied) - other_classes
        differing |= _classes([node for node in other if self._is_repeated(node)]) - own_classes
        names = " ".join(differing).lower()
        if not names or _PANEL.search(f"{self._name(own[-1])} {self._name(other[-1])}".lower()):
            return False
        if _FOR_ONE_SCREEN.search(names):
            return True
        size = self._chars(copied[-1])
        is_twin = own[-1].tag == other[-1].tag and size == self._chars(own[-1])
        is_twin &= size == self._chars(other[-1]) and own[-1].end - own[-1].start > 1
        is_next = own[-1].start == other[-1].end or own[-1].end == other[-1].start
        if is_twin and is_next and size >= _SHORTEST_UNNAMED_COPY:
            return self._is_repeated(other[-1])
        return size >= _SHORTEST_COPY and not differing.isdisjoint(self._hidden_classes())

    def _name(self, node: Node) -> str:
        return f"{node.tag} {node.attributes.get('role')} {node.attributes.get('class')}"

    def _chars(self, node: Node) -> float:
        return self._kept[node.end] - self._kept[node.start]

    def _is_repeated(self, node: Node) -> bool:
        repeated = self._repeated[node.end] - self._repeated[node.start]
        return repeated >= _NEARLY_ALL * self._chars(node)

    def _hidden_classes(self) -> set[str]:
        """Those that the page's own style rules hide, on some screen."""
        if self._hidden is not None:
            return self._hidden
        classes: set[str] = set()
        for style in self._document.tree.tags("style"):
            sheet = style.text()
            for hiding in _HIDING_RULE.finditer(sheet):
                rule = sheet[max(0, hiding.start() - _LONGEST_RULE) : hiding.start()]
                selectors = rule.rpartition("{")[0].rpartition("}")[2].rpartition("{")[2]
                classes.update(_LAST_CLASS.findall(selectors))
        self._hidden = classes
        return classes


def _classes(nodes: list[Node]) -> set[str]:
    return {name for node in nodes for name in (node.attributes.get("class") or "").split()}
