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
from lacewing.reading.source import Source
from training.labels import label_blocks, words_of

CORPORA = ("wcxb", "news")
FOLDS = 5

_split_host = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


@dataclass(frozen=True)
class LabelledPage:
    corpus: str
    file: Path
    url: str | None
    page_type: PageType
    text: str

    @property
    def site(self) -> str:
        """Without subdomain or suffix, so that no template is on both sides of a fold."""
        return _split_host(self.url or "").domain or self.file.name

    @property
    def fold(self) -> int:
        return crc32(self.site.encode()) % FOLDS

    @property
    def source(self) -> Source:
        body = gzip.decompress(self.file.read_bytes()).decode(errors="replace")
        return Source(body=body, url=self.url)


@dataclass(frozen=True, eq=False)
class Example:
    """A page, or a part cut from it, as the model is trained on it."""

    page: LabelledPage
    features: PageFeatures
    clues: TypeFeatures
    # For each block: how many words it has, and the share of them that are main content.
    words: Array
    labels: Array
    # How much of the labelled text the page has. Labels of another version of it teach little.
    trust: float
    is_cut: bool


def labelled_pages(shared: Path) -> Iterator[LabelledPage]:
    for corpus in CORPORA:
        with gzip.open(shared / corpus / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                file = shared / corpus / "html" / f"{row['id']}.html.gz"
                yield LabelledPage(corpus, file, row["url"] or None, row["page_type"], row["text"])


def parse_source(source: Source) -> Document:
    return parse_html(source, ReadingOptions())


def examples_of(page: LabelledPage, document: Document) -> Iterator[Example]:
    """The page itself, then a small page cut from it: the corpora have few of those."""
    block_words, truth = [words_of(block.text) for block in document.blocks], words_of(page.text)
    words = np.array([len(block) for block in block_words])
    labels = label_blocks(block_words, truth)
    if not labels.any():
        return
    trust = float(words @ labels / len(truth))
    yield Example(page, *_inputs(document), words, labels, trust, is_cut=False)
    chance = random.Random(page.file.name)
    left = _cut(labels, chance)
    if labels[left].any():
        small = _shrunk(document, left, chance)
        yield Example(page, *_inputs(small), words[left], labels[left], trust, is_cut=True)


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
