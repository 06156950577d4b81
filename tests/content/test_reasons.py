"""Each dropped block says why it was dropped, and how to have it back."""

import pytest

from lacewing import read
from tests.content.pages import STORY, paragraphs, templated

EXTRAS = """<p hidden>Not shown</p><div class="ad-slot"><p>Buy oars</p></div>
<div id="1:a" class="md:w-1/2"><div role="heading" hidden>Odd names</div></div>
<nav><button><span>GET</span><p>/tides of the week</p></button>
<div class="admonition-title">Note</div><div class="w3-code">x = 1</div></nav>
<div id="comments"><div class="comment"><p>Lovely boats, all of them!</p></div>
<div class="comment"><p>My aunt had one like it.</p></div></div>"""
HTML = templated("Flat boats", paragraphs(STORY), after=EXTRAS)


def blocks_of(html, **options):
    return read(html, formats=["blocks"], **options).blocks


def test_only_a_dropped_block_has_a_reason_and_a_selector():
    blocks = blocks_of(HTML)
    assert all(block.kept == (block.reason is None) == (block.selector is None) for block in blocks)
    reasons = {block.text: block.reason for block in blocks}
    assert reasons["Not shown"] == "hidden"
    assert reasons["Buy oars"] == "block_ads"
    assert reasons["My aunt had one like it."] == "comments"
    assert {"landmarks", "model"} <= set(reasons.values())


def test_each_selector_keeps_its_block_and_not_the_article():
    for block in blocks_of(HTML):
        if block.text and not block.kept:
            text = read(HTML, include_selectors=[block.selector]).text
            assert block.text in text
            assert STORY[0] not in text


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("main p", ["-Tides", "+Tides", "+High at six", "-Tern\t18\nGull\t20", "-Aside"]),
        ("b", ["-Tides", "-Tides", "-High at six", "+six", "-Tern\t18\nGull\t20", "-Aside"]),
        (".hidden", ["-Tides", "-Tides", "-High at six", "-Tern\t18\nGull\t20", "+Aside"]),
    ],
)
def test_the_kept_blocks_are_those_that_include_selectors_matched(selector, expected):
    html = """<nav><p>Tides</p></nav><main><p>Tides</p><p>High at <b>six</b></p>
    <table><tr><th>Tern<th>18<tr><td>Gull<td>20</table></main><div class="hidden">Aside</div>"""
    blocks = blocks_of(html, include_selectors=[selector])
    assert ["-+"[block.kept] + block.text for block in blocks] == expected
    assert {block.reason for block in blocks} == {None, "include_selectors"}


def test_selectors_work_under_a_legacy_doctype():
    html = '<!DOCTYPE html SYSTEM "about:legacy-compat"><p>Tides</p><p id="b">Charts</p>'
    assert read(html, include_selectors=["#b"]).text == "Charts"
