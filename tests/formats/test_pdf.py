from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacewing import Code
from lacewing.reading.formats import is_heavy
from lacewing.reading.formats.readers.pdf.convert import MAX_PAGES
from lacewing.reading.source import Source
from tests.formats.making import lines, pdf, problem_of, put, saved, served

LEFT = [
    "The survey began at the northern end of",
    "the marsh, where the reeds are thickest,",
    "and moved south along the dyke until the",
]
RIGHT = [
    "light failed and the counters went home.",
    "Forty herons were seen on the first day,",
    "and a few more than that on the second.",
]
SIMPLE = pdf([put("Marsh birds", 72, 720, 20), *lines(LEFT + RIGHT, 72, 690)])


def test_sizes_become_heading_levels_and_lines_become_paragraphs():
    page = [
        put("Marsh birds", 72, 720, 20),
        put("Method", 72, 690, 14),
        *lines([*LEFT, "light failed."], 72, 670),
        put("Results", 72, 610, font="bold"),
        put("Forty herons were seen.", 72, 598),
    ]
    assert served(pdf(page)).markdown.split("\n\n") == [
        "# Marsh birds",
        "## Method",
        " ".join(LEFT) + " light failed.",
        "### Results",
        "Forty herons were seen.",
    ]


@pytest.mark.parametrize("drawing_order", ["columns", "rows", "backwards"])
def test_two_columns_are_read_in_order_however_they_were_drawn(drawing_order):
    left, right = lines(LEFT, 72, 680), lines(RIGHT, 290, 680)
    drawn = {
        "columns": left + right,
        "rows": [line for row in zip(left, right, strict=True) for line in row],
        "backwards": right[::-1] + left[::-1],
    }[drawing_order]
    title = put("A count of the birds of the northern marsh", 100, 720, 18)
    closing = put(
        "A closing remark runs across the whole page, under both of the columns.", 72, 600
    )
    blocks = served(pdf([closing, *drawn, title])).markdown.split("\n\n")
    assert blocks[0].startswith("# A count")
    assert " ".join(blocks[1:-1]) == " ".join(LEFT + RIGHT)
    assert blocks[-1].startswith("A closing remark")


def test_a_heading_below_the_columns_follows_both():
    below = [put("Outlook", 72, 640, 14, "bold"), put(" ".join(LEFT[:2]), 72, 620)]
    text = served(pdf([*lines(LEFT, 72, 700), *lines(RIGHT, 290, 700), *below])).markdown
    assert "the second.\n\n# Outlook" in text


def test_columns_that_each_open_with_a_heading_are_no_table():
    page = [put("The method of the survey", 72, 720, font="bold"), *lines(LEFT, 72, 700)]
    page += [put("The results of the survey", 290, 720, font="bold"), *lines(LEFT, 290, 700)]
    assert [block.kind for block in served(pdf(page)).blocks] == ["heading", "paragraph"] * 2


def test_three_columns():
    last = [line.replace("herons", "egrets") for line in RIGHT]
    page = [*lines(last, 410, 700), *lines(LEFT, 10, 700), *lines(RIGHT, 210, 700)]
    assert served(pdf(page)).text.split() == " ".join(LEFT + RIGHT + last).split()


def test_a_page_turned_on_its_side():
    assert served(pdf(["0 1 -1 0 792 0 cm\n", *lines(LEFT, 72, 700)])).text == " ".join(LEFT)


def test_hyphens_go_from_broken_words_and_stay_in_compounds():
    text = [
        "It is a well-known fact that a heron is pa-",
        "tient, and that its stillness is a well-",
    ]
    page = served(pdf(lines([*text, "known trick."], 72, 700)))
    assert "is patient, and" in page.text
    assert page.text.endswith("a well-known trick.")


def test_raised_digits_stay_raised():
    page = [put("About 10", 72, 700), put("6", 112.5, 704, 7), put("birds", 120, 700)]
    assert served(pdf(page)).text == "About 10⁶ birds"


def test_running_headers_and_page_numbers_go_and_a_paragraph_crosses_the_page():
    pages = [
        [put("Marsh Trust report", 72, 760), *lines(text, 72, 700), put(f"Page {n} of 2", 290, 40)]
        for n, text in enumerate([LEFT, RIGHT], 1)
    ]
    assert served(pdf(*pages)).text.split() == " ".join(LEFT + RIGHT).split()
    assert "until the light failed" in served(pdf(*pages)).text


def test_lists_code_and_tables():
    rows = [("Bird", "Day", "Count"), ("Heron", "Mon", "40"), ("Egret", "Tue", "7")]
    page = [
        *lines(LEFT, 72, 740),
        *lines(["• Boots", "• A flask"], 72, 690),
        *lines(["if wet:", "    wade()"], 72, 650, font="fixed"),
        *(
            put(cell, 72 + 100 * x, 600 - 14 * y)
            for y, row in enumerate(rows)
            for x, cell in enumerate(row)
        ),
    ]
    result = served(pdf(page))
    assert "- Boots\n- A flask" in result.markdown
    assert "```\nif wet:\n    wade()\n```" in result.markdown
    assert [result.tables[0].headers, *result.tables[0].rows] == [list(row) for row in rows]


def test_a_table_of_long_cells_is_not_read_as_columns():
    page = [*lines(LEFT, 40, 700), *lines(RIGHT, 260, 700), *lines(["1", "2", "3"], 500, 700)]
    assert served(pdf(page)).tables[0].rows[-1] == [LEFT[2], RIGHT[2], "3"]


def test_links_and_metadata():
    body = pdf(
        [put("See", 72, 700), put("the atlas", 92, 700), put("for <maps>.", 134, 700)],
        info="/Title(Marsh birds)/Author(Marsh Trust)/CreationDate(D:20240305120000Z)",
        page_entries="/Annots[<</Subtype/Link/Rect[91 697 132 710]"
        "/A<</S/URI/URI(https://example.org/atlas)>>>>]",
    )
    page = served(body, "text/html")
    assert page.content_type == "application/pdf"
    assert "See [the atlas](https://example.org/atlas) for" in page.markdown
    assert page.text.endswith("<maps>.")
    about = page.metadata
    assert (about.title, about.author, about.published) == (
        "Marsh birds", "Marsh Trust", "2024-03-05"
    )  # fmt: skip


def test_a_compound_keeps_its_hyphen_at_the_end_of_a_line():
    text = ["The only trace that the tests found was of n-", "hexane, which came from the up-to-"]
    assert served(pdf(lines([*text, "date yard."], 72, 700))).text.endswith(
        "n-hexane, which came from the up-to-date yard."
    )


@pytest.mark.parametrize("matrix", [".77 .64 -.64 .77 80 640", "1 0 0 1 80 676"])
def test_a_watermark_is_given_once_and_outside_the_sentences(matrix):
    stamp = f"BT /bold 40 Tf {matrix} Tm (DRAFT) Tj ET\n"
    pages = [[*lines(text, 72, 700), stamp] for text in (LEFT, RIGHT)]
    assert served(pdf(*pages)).markdown == " ".join(LEFT + RIGHT) + "\n\nDRAFT"


def test_right_to_left_text_is_in_the_order_that_it_is_read_in():
    page = served(saved("right_to_left.pdf"))
    assert "يبلغ طول الممر (حوالي 18.5 كيلومترا) من الجسر، في عام 2024." in page.text
    assert "يستخدم Debian GNU Linux هنا بنسبة 50% فقط." in page.text
    assert "שלום עולם (בדיקה) ב-2020, עם Open Office טוב." in page.text
    assert "The word שלום עולם means hello world" in page.text
    assert page.tables[0].rows[0] == ["أحمد علي", "12", "القاهرة"]


def test_form_fields_follow_their_labels_and_a_password_is_left_out():
    fields = [
        "/FT/Tx/V(Kingfisher)",
        "/FT/Ch/Ff 131072/Opt[[(a)(Alder Basin)][(b)(Birch Wharf)]]/V(b)",
        "/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R>>>>",
        "/FT/Tx/Ff 8192/V(hunter2)",
    ]
    widgets = [
        f"<</Subtype/Widget/T(f{n})/Rect[150 {694 - 40 * n} 300 {712 - 40 * n}]{field}>>"
        for n, field in enumerate(fields)
    ]
    listed = "[6 0 R 7 0 R 8 0 R 9 0 R]"
    labels = [put(text, 72, 700 - 40 * n) for n, text in enumerate(["Boat", "At", "Paid", "PIN"])]
    form = {"page_entries": f"/Annots{listed}", "catalog": f"/AcroForm<</Fields{listed}>>"}
    text = served(pdf(labels, objects=widgets, **form)).text
    assert " ".join(text.split()) == "Boat Kingfisher At Birch Wharf Paid ☒ PIN"


def test_tags_give_the_order_and_the_headings():
    def tagged(number, text, y):
        return f"/P<</MCID {number}>>BDC {put(text, 72, y)} EMC\n"

    objects = [
        "<</Type/StructTreeRoot/K 7 0 R/ParentTree<</Nums[0[8 0 R 9 0 R 10 0 R]]>>>>",
        "<</S/Document/P 6 0 R/K[8 0 R 9 0 R 10 0 R]>>",
        *(f"<</S/{role}/P 7 0 R/Pg 4 0 R/K {n}>>" for n, role in enumerate(["H2", "P", "P"])),
    ]
    page = [tagged(0, "Herons", 500), tagged(1, "First.", 480), tagged(2, "A sidebar.", 700)]
    catalog = "/StructTreeRoot 6 0 R/MarkInfo<</Marked true>>"
    body = pdf(page, page_entries="/StructParents 0", catalog=catalog, objects=objects)
    assert served(body).markdown == "## Herons\n\nFirst.\n\nA sidebar."


def test_bookmarks_give_headings_their_levels():
    objects = [
        "<</First 7 0 R/Last 7 0 R>>",
        "<</Title(Birds)/Parent 6 0 R/Dest[4 0 R/Fit]/First 8 0 R/Last 8 0 R>>",
        "<</Title(Herons)/Parent 7 0 R/Dest[4 0 R/Fit]>>",
    ]
    page = [put("1 Birds", 72, 740), put("1.1 Herons", 72, 715), *lines(LEFT, 72, 690)]
    markdown = served(pdf(page, catalog="/Outlines 6 0 R", objects=objects)).markdown
    assert markdown.startswith("# 1 Birds\n\n## 1.1 Herons\n\nThe survey")


def test_each_block_knows_its_pages():
    pages = [put("Birds", 72, 730, 20), *lines(LEFT, 72, 700)], lines(RIGHT, 72, 700)
    blocks = served(pdf(*pages, [], lines(["• Boots", "    • Dry"], 72, 700))).blocks
    assert [(block.page, block.last_page) for block in blocks] == [
        (1, None), (1, 2), (4, None), (4, None)
    ]  # fmt: skip
    assert served("<p data-page=3>A web page has none.").blocks[0].page is None


def test_broken_encrypted_and_overlong_files_say_so():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    assert "damaged" in problem_of(SIMPLE[:60]).detail
    assert "password" in problem_of(pdf([], trailer=lock)).detail
    assert problem_of(pdf(*[[]] * (MAX_PAGES + 1))).code is Code.TOO_COMPLEX


def test_threads_may_read_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert len({page.markdown for page in pool.map(served, [SIMPLE] * 40)}) == 1


def test_pdfs_and_huge_pages_are_heavy():
    bodies = [SIMPLE, b"<p>x" * 1_000_000, b"<p>small"]
    assert [is_heavy(Source(body=body)) for body in bodies] == [True, True, False]


@settings(max_examples=150)
@given(st.integers(9, len(SIMPLE)), st.binary(max_size=8), st.integers(0, 40))
def test_damage_gives_text_or_a_problem(at, junk, cut):
    problem = problem_of(SIMPLE[:at] + junk + SIMPLE[at + cut :])
    assert problem is None or problem.code in (Code.UNSUPPORTED, Code.EMPTY)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 40)), min_size=1, unique=True))
def test_no_word_is_lost_or_doubled_wherever_it_stands(places):
    words = [f"word{x}x{y}withalongtail" for x, y in places]
    page = [put(w, 10 + 100 * x, 700 - 12 * y, 8) for w, (x, y) in zip(words, places, strict=True)]
    found = [word for word in served(pdf(page)).text.split() if word.startswith("word")]
    assert sorted(found) == sorted(words)


def test_scattered_labels_are_no_table():
    labels = [put("ab", 30 * at + shift, 700 - 12 * at) for at in range(40) for shift in (0, 1500)]
    page = served(pdf(labels))
    assert (page.tables, page.text.count("ab")) == ([], 80)
