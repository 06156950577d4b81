"""Selectors for an element, each scored by how likely it is to hold on a site's other pages.

They join their steps only with `>` and `+`, so matching takes one quick look at each element.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_NAMING = re.compile(r"itemprop|property|name|data-(?:test|qa|auto|cy|hook|role|price-type)[\w-]*")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]{0,60}", re.ASCII).fullmatch
_QUOTABLE = re.compile(r"[\w:./+ -]{1,60}").fullmatch
# An id of the item, or a name that a build tool made up.
_OF_ONE_PAGE = re.compile(r"\d{3}").search
_GENERATED = re.compile(r"\d[A-Za-z]|[A-Za-z]\d|^_|^(?:css|sc|jsx)-|[A-Z]{2}[a-z]*[A-Z]").search
_LAYOUT = re.compile(
    r"^(?:col|row|grid|flex|text|font|is|has|[mp][trblxy]?|[dwh]|u)(?:-|$)|active|selected|clearfix"
).search
_MOST_STEPS = 4
_MOST_ANCESTORS = 6
_MOST_SIBLINGS = 12
_LONGEST = 160


class Selector(NamedTuple):
    css: str
    score: float


def selectors_for(node: LexborNode, words: frozenset[str], top: int | None) -> list[Selector]:
    """`words` are those of the field's name. No selector reaches above the element `top`."""
    own = _steps(node, words)
    found = list(own)
    tails = [*own[:2], *_after_siblings(node, own[-1])]
    found += tails[2:]
    for height, ancestor in enumerate(_ancestors(node, top), 1):
        steps = _steps(ancestor, words)
        found += [
            Selector(f"{step.css} > {tail.css}", _joined(step.score, tail.score) - 0.15 * height)
            for step in steps[:2]
            for tail in tails
        ]
        placed = [*_after_siblings(ancestor, steps[-1])] if height <= 2 else []
        tails = [
            Selector(f"{step.css} > {tail.css}", tail.score + step.score)
            for step in [steps[-1], *placed]
            for tail in tails
        ]
    return [one for one in dict.fromkeys(found) if len(one.css) <= _LONGEST]


def mentions(name: str, words: frozenset[str]) -> bool:
    folded = name.casefold()
    return any(word in folded for word in words)


def _joined(outer: float, inner: float) -> float:
    """A selector is as telling as its best step, and breaks with its worst."""
    return max(outer, inner, 0) + min(outer, 0) + min(inner, 0) - 0.2


def _steps(node: LexborNode, words: frozenset[str]) -> list[Selector]:
    """The best first, and the bare tag last."""
    tag, attributes = node.tag or "", node.attributes
    tag = tag if _IDENTIFIER(tag) else "*"
    bare = Selector(tag, 1.5 if tag in ("h1", "time") else 0)
    if tag in ("html", "body"):
        return [bare]
    named = [
        (f'{tag}[{name}="{value}"]', value, 1.5)
        for name, value in attributes.items()
        if value and _QUOTABLE(value)
        if _NAMING.fullmatch(name) or (tag, name) in (("script", "type"), ("link", "rel"))
    ]
    for mark, name in (("#", "id"), (".", "class")):
        values = filter(_IDENTIFIER, (attributes.get(name) or "").split()[:20])
        named += [(f"{tag}{mark}{value}", value, 1.0) for value in values]
    steps = [
        Selector(css, _score(value, score, words))
        for css, value, score in named
        if not _OF_ONE_PAGE(value)
    ]
    steps.sort(key=lambda step: -step.score)
    return [*steps[:_MOST_STEPS], bare]


def _score(name: str, score: float, words: frozenset[str]) -> float:
    if mentions(name, words):
        return score + 2 - 0.01 * len(name)
    return -0.3 if _GENERATED(name) or _LAYOUT(name) else score


def _ancestors(node: LexborNode, top: int | None) -> Iterator[LexborNode]:
    for _ in range(_MOST_ANCESTORS):
        if node.mem_id == top or not (node.parent and node.parent.is_element_node):
            return
        node = node.parent
        yield node


def _after_siblings(node: LexborNode, step: Selector) -> Iterator[Selector]:
    """Its first match is the element at this place, if others like it come before."""
    tags: list[str] = []
    before = node.prev
    while before and len(tags) <= _MOST_SIBLINGS:
        if before.is_element_node:
            tags.insert(0, before.tag if before.tag and _IDENTIFIER(before.tag) else "*")
        before = before.prev
    if node.tag in tags and not before:
        yield Selector(" + ".join([*tags[tags.index(node.tag) :], step.css]), -1.5)
