"""The page type comes with how sure it is, and why."""

import pytest

from lacewing.options.reading import ReadingOptions
from lacewing.reading.content import judge
from lacewing.reading.pipeline import parse
from lacewing.reading.source import Source
from tests.content import pages


def verdict_on(html, url=None):
    return judge(parse(Source(body=html, url=url), ReadingOptions()), frozenset())


def test_the_reasons_quote_the_page():
    verdict = verdict_on(pages.templated(*pages.product()), "https://shop.example/products/oar")
    assert verdict.page_type == "product"
    assert 0.8 < verdict.explain().confidence <= 1
    assert verdict.explain().runner_up not in (None, "product")
    assert "it declares Product, og:type product" in verdict.explain().reasons
    assert "its address is shop.example/products/oar" in verdict.explain().reasons


@pytest.mark.parametrize(
    ("make", "page_type"),
    [(pages.thread, "forum"), (pages.shelf, "collection"), (pages.product, "product")],
)
def test_markup_alone_tells_the_type_of_a_small_page(make, page_type):
    title, content, _ = make()
    assert verdict_on(pages.bare(title, content)).page_type == page_type


def test_a_page_with_few_clues_is_less_sure_but_has_a_reason():
    verdict = verdict_on("<p>Closed today</p>")
    assert verdict.explain().confidence < 0.8
    assert verdict.explain().reasons
