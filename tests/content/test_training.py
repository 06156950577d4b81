"""The training recipe, on pages small enough to run it whole."""

from pathlib import Path

import pytest

from lacewing.options.reading import ReadingOptions
from lacewing.reading.content import judge
from lacewing.reading.content.model import Model
from lacewing.reading.pipeline import parse
from lacewing.reading.source import Source
from tests.content.pages import STORY, paragraphs, templated
from training.corpus import LabelledPage, examples_of
from training.labels import label_blocks, word_f1, words_of


def labelled(url, text=""):
    return LabelledPage("wcxb", Path(url), url, "article", text)


def test_a_repeated_block_is_labelled_where_its_neighbours_are():
    texts = ["Boats", STORY[4] * 3, "Boats", STORY[0], STORY[1]]
    labels = label_blocks([words_of(text) for text in texts], words_of(f"Boats {STORY[0]}"))
    assert labels.tolist() == [0, 0, 1, 1, 0]


def test_a_passage_labels_the_blocks_that_the_markup_ties_to_it():
    box = '<div class="author"><h3>About Ann</h3><p>Ann writes about boats.</p></div>'
    html = templated("Boats", paragraphs(STORY), after=box)
    document = parse(Source(body=html), ReadingOptions())
    kept = STORY[0][:30], STORY[2][:30]
    page = LabelledPage("languages", Path("a"), None, kept=kept, dropped=("Ann writes",))
    (example,) = examples_of(page, document)
    rows = zip(document.blocks, example.labels, example.weights, strict=True)
    known = {block.text: label for block, label, weight in rows if weight}
    assert [known.get(text) for text in (*STORY[:4], "About Ann")] == [1, 1, 1, None, 0]


def test_f1_counts_words_in_any_order_and_case():
    assert word_f1("Tide, high tide", "high TIDE") == 0.8


def test_a_sites_hosts_are_in_one_fold():
    hosts = ("www.skerrow.com", "docs.skerrow.com", "skerrow.co.uk")
    assert {labelled(f"https://{host}/").site for host in hosts} == {"skerrow"}


def test_a_fitted_model_follows_its_labels():
    pytest.importorskip("scipy", reason="needs the training extra")
    from training.fitting import fit

    def document(number):
        html = templated(f"Story {number}", paragraphs(STORY[: 3 + number % 3]))
        return parse(Source(body=html), ReadingOptions())

    # The opposite of what the shipped model would say.
    wanted = "Sign up for our weekly letter and get the latest news and offers in your inbox."
    pages = [labelled(f"https://site{number}.com/", wanted) for number in range(12)]
    model = Model(fit([e for n, page in enumerate(pages) for e in examples_of(page, document(n))]))
    unseen = document(20)
    scores = judge(unseen, frozenset(), model).scores
    assert unseen.blocks[scores.index(max(scores))].text.startswith(wanted)
