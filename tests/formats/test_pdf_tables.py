import textwrap
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.making import lines, pdf, put, rule, served

HEADER = ["Site", "Work", "Cost"]
WORKS = [
    ["Top lock", "Replace both bottom gates and repoint the chamber wall", "41,000"],
    ["Feeder", "Clear the culvert under the lane and fit a new screen", "6,500"],
    ["Wharf", "Reset the coping stones", "2,200"],
]
STYLES = ["boxed", "every row", "three rules", "no rules"]


def drawn(rows, style, top=700, header=True):
    """Columns are 150 points wide, and cells wrap at 28 characters."""
    page, heights, right = [], [top], 40 + 150 * len(rows[0])
    for number, row in enumerate(rows):
        cells = [textwrap.wrap(cell, 28) for cell in row]
        font = "bold" if header and not number else "plain"
        for x, cell in enumerate(cells):
            page += lines(cell, 44 + 150 * x, heights[-1] - 12, font=font)
        heights.append(heights[-1] - 12 * max(map(len, cells)) - 5)
    ruled = {"three rules": [*heights[:2], heights[-1]], "no rules": []}.get(style, heights)
    page += [rule(40, y, right, y) for y in ruled]
    if style == "boxed":
        page += [rule(x, top, x, heights[-1]) for x in range(40, right + 1, 150)]
    return page


def tables(*pages):
    return [[table.headers, *table.rows] for table in served(pdf(*pages)).tables]


@pytest.mark.parametrize("style", STYLES)
def test_a_cell_that_wraps_stays_in_its_row(style):
    assert tables(drawn([HEADER, *WORKS], style)) == [[HEADER, *WORKS]]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_table_goes_on_over_a_page_break(style, repeats_header):
    more = [[f"Pound {n}", "Dredge", f"{n}00"] for n in range(1, 5)]
    rest = drawn([HEADER] * repeats_header + more, style, header=repeats_header)
    body = pdf(drawn([HEADER, *WORKS], style), rest)
    assert tables(drawn([HEADER, *WORKS], style), rest) == [[HEADER, *WORKS, *more]]
    assert [(block.page, block.last_page) for block in served(body).blocks] == [(1, 2)]


def test_a_table_with_a_header_of_its_own_is_another():
    pages = drawn([HEADER, *WORKS], "boxed"), drawn([["Lock", "Plan", "Sum"], *WORKS], "boxed")
    assert len(tables(*pages)) == 2


def test_cells_span_where_rules_are_left_out():
    texts = [("Lock", 44, 677), ("Rise", 190, 686), ("Feet", 144, 666), ("Inches", 244, 666)]
    texts += [("Top", 44, 646), ("7", 144, 646), ("2", 244, 646)]
    page = [put(*text) for text in texts]
    page += [rule(40, y, 340, y) for y in (700, 660, 640)] + [rule(140, 680, 340, 680)]
    page += [rule(x, 700, x, 640) for x in (40, 140, 340)] + [rule(240, 680, 240, 640)]
    assert tables(page) == [[["Lock", "Rise / Feet", "Rise / Inches"], ["Top", "7", "2"]]]


def test_a_short_rule_shows_which_columns_a_heading_is_over():
    rows = [["Lock", "Up", "Down", "All"], ["Top", "7", "2", "9"], ["Low", "1", "3", "4"]]
    page = [*drawn(rows, "three rules", header=False)[:-3], put("2024", 345, 705)]
    page += [rule(40, y, 640, y) for y in (718, 683, 649)] + [rule(190, 701, 540, 701)]
    assert tables(page)[0][0] == ["Lock", "2024 / Up", "2024 / Down", "2024 / All"]


def test_a_chart_and_a_table_of_contents_are_no_tables():
    axes = [put(f"{n}0", x, 500 + 20 * n) for n in range(6) for x in (50, 400)]
    assert tables([*axes, "80 500 m 150 620 250 480 380 600 c S\n"]) == []
    entries = [put(f"1.{n}", 50, 700 - 12 * n) for n in range(6)]
    assert tables(entries + lines([f"Herons {'. ' * 30}7"] * 6, 90, 700)) == []


cells = st.one_of(
    st.integers(0, 99_999).map("{:,}".format),
    st.lists(st.sampled_from(["oak", "gate", "mortar", "the", "balance"]), min_size=1, max_size=9)
    .map(" ".join)
    .map(str.capitalize),
)
grids = st.integers(2, 3).flatmap(
    lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), min_size=2, max_size=8)
)


@settings(max_examples=40)
@given(grids)
def test_any_boxed_table_is_read_as_it_was_drawn(rows):
    rows = [HEADER[: len(rows[0])], *rows]
    assert tables(drawn(rows, "boxed")) == [rows]


@settings(max_examples=80)
@given(grids, st.sampled_from(STYLES), st.lists(st.tuples(*[st.integers(0, 30)] * 3), max_size=12))
def test_no_rules_lose_or_double_a_word(rows, style, strays):
    page = drawn(rows, style)
    for x, y, length in strays:
        x, y = 20 * x, 700 - 7 * y
        page.append(rule(x, y, x, y - 7 * length) if length % 2 else rule(x, y, x + 20 * length, y))
    found = served(pdf(page)).markdown.replace("|", " ").split()
    words = [word.strip("*") for word in found if any(map(str.isalnum, word))]
    assert sorted(words) == sorted(" ".join(chain(*rows)).split())
