"""Accuracy on sites that the model has not seen, through the code that reads pages for users."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from lacewing.options.reading import ReadingOptions
from lacewing.problems import Problem
from lacewing.reading.block_groups import BlockGroups
from lacewing.reading.content.model import Model
from lacewing.reading.pipeline import judged, parse
from lacewing.reading.render.plain import to_text
from training.corpus import FOLDS, Example, LabelledPage
from training.fitting import fit
from training.labels import word_f1
from training.passages import spaced


class PageScore(NamedTuple):
    page: LabelledPage
    # The main content that was found, and the type: None if the page was refused.
    text: str
    page_type: str | None

    @property
    def passages(self) -> tuple[int, int]:
        """How many of the labelled passages were rightly found, and how many wrongly."""
        text = spaced(self.text)
        right = sum(spaced(passage) in text for passage in self.page.kept)
        return right, sum(spaced(passage) in text for passage in self.page.dropped)

    @property
    def f1(self) -> float:
        if not self.page.kept:
            return word_f1(self.text, self.page.text)
        right, wrong = self.passages
        return 2 * right / (right + wrong + len(self.page.kept))


def cross_validate(
    pages: Sequence[LabelledPage], examples: Sequence[Example]
) -> Iterator[PageScore]:
    """Fit every stage, vocabulary and all, without one fold's sites, and then read those."""
    for fold in range(FOLDS):
        model = Model(fit([example for example in examples if example.page.fold != fold]))
        yield from (measure(page, model) for page in pages if page.fold == fold)


def measure(page: LabelledPage, model: Model) -> PageScore:
    options = ReadingOptions()
    try:
        document = parse(page.source, options)
    except Problem:
        return PageScore(page, "", None)
    document, verdict = judged(document, options, model=model)
    text = to_text(BlockGroups(document, verdict, options).main)
    return PageScore(page, text, verdict.page_type)


def summary(results: Sequence[PageScore]) -> str:
    groups: dict[str, list[PageScore]] = defaultdict(list)
    for result in results:
        groups[result.page.corpus].append(result)
        if result.page.corpus == "wcxb":
            groups[f"wcxb {result.page.page_type}"].append(result)
    lines = [f"{'':20}{'pages':>6}{'F1':>8}{'type right':>12}{'refused':>9}"]
    for name, group in sorted(groups.items()):
        if group[0].page.kept:
            lines.append(f"{name:20}{len(group):6}{_of_passages(group)}")
            continue
        f1 = fmean(result.f1 for result in group)
        right = fmean(result.page_type == result.page.page_type for result in group)
        refused = sum(result.page_type is None for result in group)
        lines.append(f"{name:20}{len(group):6}{f1:8.4f}{right:12.1%}{refused:9}")
    return "\n".join(lines)


def _of_passages(results: Sequence[PageScore]) -> str:
    """Counted over all the pages at once, as the corpus's authors do."""
    right, wrong = map(sum, zip(*(result.passages for result in results), strict=True))
    wanted = sum(len(result.page.kept) for result in results)
    f1, precision = 2 * right / (right + wrong + wanted), right / max(right + wrong, 1)
    return f"{f1:8.4f}  precision {precision:.4f}, recall {right / wanted:.4f}"
