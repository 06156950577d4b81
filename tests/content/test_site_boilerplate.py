"""Learning what a site repeats, and leaving it out."""

import pytest

from lacewing.options.reading import ReadingOptions
from lacewing.reading.content.site_boilerplate import learn_boilerplate
from lacewing.reading.pipeline import compose, parse
from lacewing.reading.source import Source
from tests.content.pages import STORY, bare, templated

PITCH = "Our museum has been run by volunteers since the last keeper of the light retired."
APPEAL = f"<a href='/give'>{PITCH}</a>"


def unmarked(title, content):
    return bare(title, content).replace("main>", "div>")


def crawled_text(content, layout=unmarked):
    """The first page's text, on a site whose pages fill `content` with a story of their own."""
    options = ReadingOptions(formats=["text"])
    sources = [
        Source(body=layout(f"Page {number}", content.format(own=story)))
        for number, story in enumerate(STORY)
    ]
    documents = [parse(source, options) for source in sources]
    samples = [compose(one, options, fingerprints=True).fingerprints for one in documents]
    return compose(documents[0], options, boilerplate=learn_boilerplate(samples)).page.text


def test_boilerplate_is_what_nearly_every_page_has():
    samples = [frozenset({1, 100 + n, *[2] * (n > 0), *[3] * (n > 3)}) for n in range(8)]
    assert learn_boilerplate(samples) == {1, 2}


def test_too_few_distinct_pages_teach_nothing():
    assert not learn_boilerplate([])
    assert not learn_boilerplate([frozenset({1, 2}), frozenset({1, 3})] * 4)


def test_short_pages_in_a_large_template_are_distinct():
    template = frozenset(range(200))
    assert (
        learn_boilerplate([template | {1000 + n, 2000 + n, 3000 + n} for n in range(5)]) == template
    )


def test_a_repeated_link_outside_the_main_element_goes_with_its_heading():
    text = crawled_text(f"<p>{{own}}</p><h2>About us</h2><p>{APPEAL}</p>")
    assert text == f"Page 0\n\n{STORY[0]}"


@pytest.mark.parametrize("layout", [bare, unmarked, templated])
def test_repetition_alone_drops_nothing(layout):
    text = crawled_text("<p>{own}</p><p>So: {own}</p><p>Allergens: contains peanuts.</p>", layout)
    assert "Allergens: contains peanuts." in text


def test_nothing_is_dropped_from_the_main_element():
    assert PITCH in crawled_text(f"<p>{{own}}</p><p>{APPEAL}</p>", bare)


def test_repeated_headings_and_labels_stay_in_the_midst_of_content():
    text = crawled_text("<h2>Parameters</h2><p>{own}</p><p>Note</p><p>So: {own}</p>")
    assert text.split("\n\n") == ["Page 0", "Parameters", STORY[0], "Note", f"So: {STORY[0]}"]


def test_a_list_keeps_its_repeated_item():
    assert PITCH in crawled_text(f"<ul><li>{{own}}<li>{APPEAL}</ul>")


def test_most_of_a_page_is_never_boilerplate():
    assert PITCH in crawled_text(f"<p>{{own}}</p><p>{APPEAL * 5}</p>")
