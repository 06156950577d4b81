"""Pages of awkward shapes finish, or are refused. A quadratic step would hit the time-out."""

import pytest

from lacewing import Code, Problem, read


@pytest.mark.parametrize(
    "opening", ["<div>", "<span class=a>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<b><i>"]
)
def test_thousands_of_nested_elements_keep_their_text(opening):
    count = 5000 // opening.count("<")
    page = read(f"<body>{f'{opening}word ' * count}", only_main_content=False)
    assert page.text.count("word") == count
    assert len(page.markdown) < 100 * count


def test_a_long_table_is_whole():
    rows = "".join(f"<tr><td>{n}<td>item" for n in range(50_000))
    (table,) = read(f"<table><tr><th>No.<th>Name{rows}</table>", formats=["tables"]).tables
    assert len(table.rows) == 50_000


@pytest.mark.parametrize(
    "rows",
    [
        "<tr>" + "<td rowspan=0 colspan=1000000>word" * 2000 + "<tr><td>word" * 2000,
        "<tr>" + "<td>word" * 2000 + "<tr><td>word" * 2000,
    ],
    ids=["spans", "ragged"],
)
def test_a_table_that_would_swell_is_read_as_text(rows):
    page = read(f"<table>{rows}</table>", only_main_content=False)
    assert page.markdown.count("word") == 4000
    assert len(page.markdown) < 40_000


@pytest.mark.parametrize(
    "html",
    [
        "<div>" * 200_000,
        "<div>" * 5000 + "<p>a</p>" * 100_000,
        "<p>" + "".join(f"<b id={n}>" for n in range(3000)) + "<p>a" * 3000,
        "<div>" * 5000 + "<a>a</a>" * 100_000,
        "<br><span>" * 70_000 + "</x>" * 70_000,
        "<p>" * 2_000_001,
        f"<script></script><p {' '.join(f'a{n}' for n in range(200_000))}>word",
        "<script " + " ".join(f"a{n}='>'" for n in range(20_000)) + "></script>word",
    ],
    ids=[
        "deep",
        "deep and long",
        "deep and inline",
        "unclosed styles",
        "deep after void elements",
        "too many tags",
        "attributes",
        "quoted",
    ],
)
def test_markup_that_would_stall_the_parser_is_refused(html):
    with pytest.raises(Problem, match="the limit is") as raised:
        read(f"<html><body>{html}")
    assert raised.value.code is Code.TOO_COMPLEX


def test_unclosed_styles_before_a_long_listing_are_harmless():
    notes = "".join(f"<p><font color=#{n:06}>Note {n}</p>" for n in range(24))
    page = read(f"{notes}<pre>{'<span class=k>word</span> ' * 50_000}</pre>")
    assert page.text.count("word") == 50_000


def test_many_words_are_not_taken_for_attributes():
    words = "word " * 20_000
    page = read(f"<html><script>a<b {words}</script><!-- <b {words}--><p title='{words}'>{words}")
    assert page.text == words.strip()


def test_a_long_page_that_closes_no_tag_is_not_taken_for_a_deep_one():
    rows = "<tr><td><font size=2><p>word<br><td><a href=/a><span>word" * 4000
    assert read(f"<table>{rows}</table>", only_main_content=False).text.count("word") == 8000
