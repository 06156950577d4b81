"""Text that a page repeats for another size of screen is given once, and other repeats stay."""

import pytest

from lacewing import read
from tests.content.pages import STORY, bare, paragraphs

TWICE = STORY[3:5]


def page_with(middle, head=""):
    html = bare("Flat boats", paragraphs(STORY[:2]) + middle + paragraphs(STORY[2:3]), head)
    return read(html, formats=["text", "blocks"])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("wide-only", "narrow-only"),
        ("hidden-xs", "visible-xs"),
        ("intro intro--mobile", "intro"),
        ("", "show-for-small"),
        ("x7f", "k2q"),
    ],
)
def test_a_section_for_another_screen_is_given_once(first, second):
    page = page_with(
        f'<div class="{first}"><h2>Oak</h2>{paragraphs(TWICE)}</div>'
        f'<div class="{second}"><h3>Oak</h3>{paragraphs(TWICE)}</div>'
    )
    assert [page.text.count(text) for text in TWICE] == [1, 1]
    assert [block.text for block in page.blocks if block.reason == "copy"] == ["Oak", *TWICE]


def test_a_style_rule_tells_a_copy_whatever_its_name():
    middle = f'<p class="a">{TWICE[0]}</p><p>Between</p><p class="b">{TWICE[0]}</p>'
    assert page_with(middle).text.count(TWICE[0]) == 2
    head = "<style>@media (min-width: 40em) { .c, div .b { color: red; display: none } }</style>"
    assert page_with(middle, head).text.count(TWICE[0]) == 1


def test_each_card_keeps_one_of_its_prices():
    card = '<div><h2>{}</h2><p class="on-desktop">£20</p><p class="on-mobile">£20</p></div>'
    text = page_with(card.format("Oar") + card.format("Mast")).text
    assert "Oar\n\n£20\n\nMast\n\n£20\n\n" in text


@pytest.mark.parametrize(
    "shape",
    [
        "{0}{0}",
        '<div class="chorus">{0}</div><div class="chorus">{0}</div>',
        '<div class="tab-pane desktop">{0}</div><div class="tab-pane mobile">{0}</div>',
        '<div class="get"><h2>Get</h2>{0}</div><div class="post"><h2>Post</h2>{0}</div>',
    ],
)
def test_what_an_author_repeats_stays(shape):
    assert page_with(shape.format(paragraphs(TWICE))).text.count(TWICE[0]) == 2
