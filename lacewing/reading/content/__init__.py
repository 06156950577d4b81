"""Which blocks are the main content, and what type of page holds them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

from lacewing.page import PageType
from lacewing.reading.blocks import Block, Document, index_nodes
from lacewing.reading.content.copies import find_copies
from lacewing.reading.content.model import Model, shipped_model
from lacewing.reading.content.page_features import page_features
from lacewing.reading.content.page_type import classify, type_features
from lacewing.reading.content.reasons import Explanation, explain
from lacewing.reading.content.sampling import MOST_BLOCKS_JUDGED, Sample
from lacewing.reading.content.selection import select
from lacewing.reading.stages import end_stage


class Verdict(NamedTuple):
    """`scores` and `dropped_by` have an entry for each block of the document."""

    scores: list[float]
    # None for main content, else the method that left the block out. "comments" marks a comment.
    dropped_by: list[str | None]
    page_type: PageType = "article"
    # A function, since few callers need it.
    explain: Callable[[], Explanation] = Explanation
    # The blocks that were read after the judging, and not kept.
    unjudged: frozenset[Block] = frozenset()

    def extended(self, judged: list[Block], blocks: list[Block]) -> "Verdict":
        """For `blocks`, which has the rest of menus too. Each goes with the block before it."""
        known = dict(zip(judged, zip(self.scores, self.dropped_by, strict=True), strict=True))
        scores: list[float] = []
        methods: list[str | None] = []
        before: tuple[float, str | None] = (0.0, "landmarks")
        for block in blocks:
            score, method = before = known.get(block, before)
            if block not in known and (block.node.hidden or method == "hidden"):
                score, method = 0.0, "hidden" if block.node.hidden else "landmarks"
            scores.append(score)
            methods.append(method)
        dropped = frozenset(compress(blocks, methods))
        return self._replace(scores=scores, dropped_by=methods, unjudged=dropped.difference(known))


def judge(document: Document, boilerplate: frozenset[int], model: Model | None = None) -> Verdict:
    """`model` stands in for the one that is shipped."""
    if not (document.body.is_html and document.blocks):
        # A PDF or a text file has no navigation: all of it is content.
        return Verdict([1.0] * len(document.blocks), [None] * len(document.blocks))
    if len(document.blocks) > MOST_BLOCKS_JUDGED:
        return _judge_by_sample(document, boilerplate, model or shipped_model())
    return _judge_whole(document, boilerplate, model or shipped_model())


def _judge_by_sample(document: Document, boilerplate: frozenset[int], model: Model) -> Verdict:
    sample = Sample(document)
    part = replace(document, blocks=[document.blocks[at] for at in sample.positions])
    verdict = _judge_whole(part, boilerplate, model)
    # The two documents share their nodes, which now have their places in the part.
    index_nodes(document.blocks)
    methods = sample.spread(verdict.dropped_by)
    return verdict._replace(scores=[0.0 if why else 1.0 for why in methods], dropped_by=methods)


def _judge_whole(document: Document, boilerplate: frozenset[int], model: Model) -> Verdict:
    page = page_features(document)
    end_stage()
    kind = classify(type_features(page), model)
    end_stage()
    scores, kept, methods = select(page, kind, model, boilerplate)
    copies = find_copies(document, page.facts, kept)
    kept[copies], methods[copies] = False, "copy"
    methods[kept] = None
    explanation = partial(explain, kind, document, page.facts, kept)
    return Verdict(scores.tolist(), methods.tolist(), kind.page_type, explanation)
