import pytest

from lacewing import read

PAGE = """<title>Lacewings</title><nav><p class="shop">Visit the shop</p><p>About us</p></nav>
<main><h1>Lacewings</h1><p>A lacewing's larva hunts aphids along the leaves.</p>
<p hidden id="secret">Seen by no one</p><div class="advertisement"><p>Buy a planter</p></div></main>
<footer><p>Written by <b class="author">Ann</b> in May</p><p>All rights reserved</p></footer>"""
MAIN = ["# Lacewings", "A lacewing's larva hunts aphids along the leaves."]


def parts(**options):
    return read(PAGE, **options).markdown.strip().split("\n\n")


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        (".shop", ["Visit the shop", *MAIN]),
        ("#secret", [*MAIN, "Seen by no one"]),
        (".advertisement", [*MAIN, "Buy a planter"]),
        (".author", [*MAIN, "Written by **Ann** in May"]),
        ("h1", MAIN),
    ],
)
def test_the_blocks_that_match_join_the_main_content(selector, expected):
    assert parts(keep_selectors=[selector]) == expected


def test_each_dropped_blocks_selector_keeps_it():
    blocks = read(PAGE, formats=["blocks"]).blocks
    dropped = [(at, block.selector) for at, block in enumerate(blocks) if not block.kept]
    assert len(dropped) == 6
    for at, selector in dropped:
        assert read(PAGE, formats=["blocks"], keep_selectors=[selector]).blocks[at].kept


def test_they_add_to_what_is_included_and_give_way_to_what_is_excluded():
    assert parts(keep_selectors=[".shop"], include_selectors=["h1"]) == ["Visit the shop", MAIN[0]]
    assert parts(keep_selectors=["nav"], exclude_selectors=[".shop"]) == ["About us", *MAIN]


def test_one_that_matches_nothing_is_a_warning():
    page = read(PAGE, keep_selectors=[".none"])
    assert page.warnings == ["'.none' in `keep_selectors` matches nothing."]
