"""Says why a page is of its type, in words that a user can check against the page."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from lacewing.page import PageType
from lacewing.reading.blocks import Document
from lacewing.reading.content.facts import KINDS, Facts
from lacewing.reading.content.model import WORD_PLACES
from lacewing.reading.content.page_type import Classification
from lacewing.reading.content.words import Array

# In log-odds. Weaker evidence is not worth a mention, unless it is all there is.
_WORTH_SAYING = 0.5
_MOST_TYPES_NAMED = 4
_KINDS_NAMED = ("heading", "paragraph", "item", "code", "table", "figure")
_NOUNS = {"item": "list item", "code": "code block"}


class Explanation(NamedTuple):
    """How sure the page type is, and the evidence for it, strongest first."""

    confidence: float = 0.0
    reasons: Sequence[str] = ()
    runner_up: PageType | None = None


def explain(kind: Classification, document: Document, facts: Facts, kept: Array) -> Explanation:
    winner = kind.balanced.argmax()
    sayings = {
        "address": _address(document),
        "types": _declared(document),
        "title": "the words of its title are usual for the type",
        "markup": "its tags and class names are usual for the type",
        "wording": "its wording is usual for the type",
        "labels": "its headings and labels are usual for the type",
        "layout": _layout(facts, kept),
    }
    evidence = {"layout": kind.of_layout, **dict(zip(WORD_PLACES, kind.of_words, strict=True))}
    support = {place: odds[winner] for place, odds in evidence.items() if sayings[place]}
    best, *others = sorted(support, key=support.__getitem__, reverse=True)
    worth_saying = [best, *(place for place in others if support[place] > _WORTH_SAYING)]
    confidence = round(float(kind.balanced[winner]), 3)
    return Explanation(confidence, [sayings[place] for place in worth_saying], kind.runner_up)


def _address(document: Document) -> str:
    parts = urlsplit(document.source.url or "")
    return f"its address is {parts.hostname}{parts.path}" if parts.hostname else ""


def _declared(document: Document) -> str:
    meta = document.declared.meta
    claims = sorted(document.declared.types)[:_MOST_TYPES_NAMED]
    claims += [f"{name} {meta[name]}" for name in ("og:type", "generator") if name in meta]
    return f"it declares {', '.join(claims)}" if claims else ""


def _layout(facts: Facts, kept: Array) -> str:
    counts = np.bincount(facts.kind[kept], minlength=len(KINDS))
    parts = [
        f"{count} {_NOUNS.get(kind, kind)}{'s' * (count > 1)}"
        for kind in _KINDS_NAMED
        if (count := int(counts[KINDS[kind]]))
    ]
    size = facts.size * kept
    links = (size * facts.link_share).sum() / (size.sum() or 1)
    return f"it has {', '.join([*parts, f'{links:.0%} of its text in links'])}"
