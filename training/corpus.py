"""The labelled pages, and the examples that are made of them."""

import gzip
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np
import tldextract

from lacewing.options.reading import ReadingOptions
from lacewing.page import PageType
from lacewing.reading.blocks import Document
from lacewing.reading.content.page_features import PageFeatures, page_features
from lacewing.reading.content.page_type import TypeFeatures, type_features
from lacewing.reading.content.words import Array
from lacewing.reading.html import parse_html
from lacewing.reading.html.menus import with_menus
from lacewing.reading.source import Source
from training.labels import label_blocks, words_of
from training.passages import label_by_passages

CORPORA = ("wcxb", "news", "languages")
FOLDS = 5
# Short blocks count a little above their words: a heading matters more than its length.
_WEIGHT_POWER = 0.8
_CUT_PAGE_WEIGHT = 0.1
# Of a block that a labelled passage is in, and of a page's other labels, which follow from those.
_QUOTED_WEIGHT = 0.17
_INFERRED_WEIGHT = 0.5

_split_host = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


@dataclass(frozen=True)
class LabelledPage:
    corpus: str
    file: Path
    url: str | None
    # Either its type and all of its content are known, or passages in and outside of the content.
    page_type: PageType | None = None
    text: str = ""
    kept: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()

    @property
    def site(self) -> str:
        """Without subdomain or suffix, so that no template is on both sides of a fold."""
        return _split_host(self.url or "").domain or self.file.name

    @property
    def fold(self) -> int:
        return crc32(self.site.encode()) % FOLDS

    @property
    def source(self) -> Source:
        body = gzip.decompress(self.file.read_bytes())
        # Only the pages with passages are still in the encoding that they declare.
        return Source(body=body if self.kept else body.decode(errors="replace"), url=self.url)


@dataclass(frozen=True, eq=False)
class Example:
    """A page, or a part cut from it, as the model is trained on it."""

    page: LabelledPage
    features: PageFeatures
    clues: TypeFeatures
    # For each block: the share of its words that are main content, and how much it counts.
    labels: Array
    weights: Array
    is_cut: bool = False


def labelled_pages(shared: Path) -> Iterator[LabelledPage]:
    for corpus in CORPORA:
        with gzip.open(shared / corpus / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                url, folder = row["url"] or None, shared / corpus
                if "kept" in row:
                    kept, dropped = tuple(row["kept"]), tuple(row["dropped"])
                    yield LabelledPage(corpus, folder / row["file"], url, None, "", kept, dropped)
                else:
                    file = folder / "html" / f"{row['id']}.html.gz"
                    yield LabelledPage(corpus, file, url, row["page_type"], row["text"])


def parse_source(source: Source) -> Document:
    return with_menus(parse_html(source, ReadingOptions()))


def examples_of(page: LabelledPage, document: Document) -> Iterator[Example]:
    """The page itself, then a small page cut from it: the corpora have few of those."""
    if not document.blocks:
        return
    block_words, truth = [words_of(block.text) for block in document.blocks], words_of(page.text)
    words = np.array([len(block) for block in block_words])
    features, clues = _inputs(document)
    if page.kept:
        labels, is_known, is_quoted = label_by_passages(features, page.kept, page.dropped)
        weights = _weights(words * is_known, labels) * _INFERRED_WEIGHT + is_quoted * _QUOTED_WEIGHT
        yield Example(page, features, clues, labels.astype(float), weights)
        return
    labels = label_blocks(block_words, truth)
    if not labels.any():
        return
    # Labels of another version of the page, with text that this one lacks, teach little.
    trust = float(words @ labels / len(truth)) ** 2
    yield Example(page, features, clues, labels, _weights(words, labels) * trust)
    chance = random.Random(page.file.name)
    left = _cut(labels, chance)
    if labels[left].any():
        weights = _weights(words[left], labels[left]) * trust * _CUT_PAGE_WEIGHT
        small = _shrunk(document, left, chance)
        yield Example(page, *_inputs(small), labels[left], weights, is_cut=True)


def _weights(words: Array, labels: Array) -> Array:
    """A page's content weighs about 1 however long it is, as it does in the mean F1."""
    weights = words**_WEIGHT_POWER
    scaled: Array = weights / (weights @ labels + 0.15 * weights.sum() + 10)
    return scaled


def _inputs(document: Document) -> tuple[PageFeatures, TypeFeatures]:
    page = page_features(document)
    return page, type_features(page)


def _shrunk(document: Document, left: list[int], chance: random.Random) -> Document:
    """Small pages often come with no address, and declare nothing."""
    if chance.random() < 0.7:
        silent = parse_source(Source(body="<p>")).declared
        document = replace(document, source=replace(document.source, url=None), declared=silent)
    return replace(document, blocks=[document.blocks[position] for position in left])


def _cut(labels: Array, chance: random.Random) -> list[int]:
    """The start of the content, and a little or none of what is before and after all of it."""
    content = (labels > 0.5).nonzero()[0].tolist() or [int(labels.argmax())]
    before, after = range(content[0]), range(content[-1] + 1, len(labels))
    left = content[: chance.choice((2, 3, 5, 8, 15, 30))]
    if around := chance.choice((0, 2, 5, 12)):
        left = [*before[:around], *left, *after[-around:]]
    return left
