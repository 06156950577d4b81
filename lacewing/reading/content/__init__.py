"""Which blocks are the main content, and what type of page holds them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lacewing.page import PageType
from lacewing.reading.blocks import Document
from lacewing.reading.content.model import Model, shipped_model
from lacewing.reading.content.page_features import page_features
from lacewing.reading.content.page_type import classify, type_features
from lacewing.reading.content.reasons import reasons_for
from lacewing.reading.content.selection import select


class Explanation(NamedTuple):
    """How sure the page type is, and why."""

    confidence: float = 0.0
    reasons: Sequence[str] = ()
    runner_up: PageType | None = None


class Verdict(NamedTuple):
    """`scores` and `dropped_by` have an entry for each block of the document."""

    scores: list[float]
    # None for main content, else the method that left the block out. "comments" marks a comment.
    dropped_by: list[str | None]
    page_type: PageType = "article"
    # A function, since few callers need it.
    explain: Callable[[], Explanation] = Explanation


def judge(document: Document, chrome: frozenset[int], model: Model | None = None) -> Verdict:
    """Judge an HTML document that has blocks. `model` stands in for the one that is shipped."""
    model, page = model or shipped_model(), page_features(document)
    kind = classify(type_features(page), model)
    scores, kept, methods = select(page, kind, model, chrome)
    methods[kept] = None

    def explain() -> Explanation:
        reasons = reasons_for(kind, document, page.facts, kept)
        return Explanation(round(kind.chance_of(kind.page_type), 3), reasons, kind.runner_up)

    return Verdict(scores.tolist(), methods.tolist(), kind.page_type, explain)
