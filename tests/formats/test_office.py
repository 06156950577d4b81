import zipfile
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacewing import Code
from lacewing.reading.formats import is_heavy
from lacewing.reading.formats.readers.office.package import MAX_UNPACKED_BYTES
from lacewing.reading.formats.readers.office.writing import MAX_CELLS
from lacewing.reading.source import Source
from tests.formats.making import changed, problem_of, saved, served

WORD_TEXT = "word/document.xml"


@pytest.mark.parametrize("extension", ["docx", "doc", "odt", "rtf", "pdf"])
def test_a_text_document_keeps_its_headings_lists_and_tables(extension):
    body = saved(f"minutes.{extension}")
    page = served(body, "application/octet-stream")
    assert page.markdown.startswith("# Minutes of the spring meeting\n\n")
    assert "## Works\n\n- Paint the footbridge\n- Clear the culvert" in page.markdown
    assert "1. Drain the pound\n2. Lift the gates" in page.markdown
    assert "inspected <soon> & found *sound*." in page.text
    (table,) = page.tables
    assert table.headers == ["Site", "Work", "Cost"]
    assert table.rows[1] == ["Feeder", "Clear the culvert", "6,500"]
    assert is_heavy(Source(body=body))


@pytest.mark.parametrize("extension", ["docx", "odt", "epub", "pdf"])
def test_title_and_author(extension):
    about = served(saved(f"minutes.{extension}")).metadata
    assert (about.title, about.author) == ("Spring minutes", "Canal Trust")


def test_a_book():
    page = served(saved("minutes.epub"))
    assert page.content_type == "application/epub+zip"
    assert "The **valve tower** was" in page.markdown and len(page.tables) == 1


@pytest.mark.parametrize("extension", ["docx", "odt", "pdf"])
def test_blocks_know_their_pages(extension):
    pages = [block.page for block in served(saved(f"minutes.{extension}")).blocks]
    assert pages == [1] * (len(pages) - 2) + [2, 2]


def test_words_own_page_breaks_count_if_they_add_up():
    def break_before(text):
        def change(xml):
            start = xml.rindex(b"<w:t", 0, xml.index(text))
            return xml[:start] + b"<w:lastRenderedPageBreak/>" + xml[start:]

        return change

    broken = changed("minutes.docx", WORD_TEXT, break_before(b"valve"))
    assert {block.page for block in served(broken).blocks} == {None}
    counted = changed(broken, "docProps/app.xml", lambda xml: xml.replace(b"Pages>1", b"Pages>2"))
    blocks = served(counted).blocks
    assert [(b.page, b.last_page) for b in blocks[:3]] == [(1, None), (1, 2), (2, None)]


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_a_spreadsheet_gives_dates_and_the_values_of_formulas(extension):
    page = served(saved(f"fees.{extension}"))
    assert "| Wharf | 57 | 21.75 | 1,239.75 | 2024-03-05 | 12.5% | TRUE |" in page.markdown
    fees, locks = page.tables
    assert fees.rows[1][0] == "Basin | <b>east</b>"
    assert (fees.rows[2][3], locks.rows[0][1]) == ("2,019.75", "0.3")
    assert [block.sheet for block in page.blocks] == ["Fees"] * 2 + ["Locks & weirs"] * 2
    assert "scratch" not in page.text and page.warnings[0].endswith("left out: Hidden.")


def test_a_formula_with_no_saved_value_is_a_warning():
    def add(xml):
        return xml.replace(b"</sheetData>", b'<row><c r="A9"><f>1+1</f><v/></c></row></sheetData>')

    assert "formulas" in served(changed("fees.xlsx", "xl/worksheets/sheet1.xml", add)).warnings[0]


def test_a_lone_sheet_is_named_too():
    assert [block.sheet for block in served(saved("one.xls")).blocks] == ["Only"]


@pytest.mark.parametrize("name", ["works.pptx", "works.odp", "works.ppt.gz"])
def test_slides(name):
    page = served(saved(name))
    assert page.markdown.startswith("## Winter works\n\n- Gates\n  - Oak\n- Walls\n\n> Mention the")
    if name != "works.ppt.gz":
        assert [block.slide for block in page.blocks] == [1, 1, 1, 1, 1, 3, 4, 4]
        assert page.tables[0].rows == [["Feeder", "6,500"]]


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b'Name,Note\r\nK\xc3\xb6ln,"a, b"\r\nBonn,c\r\n', None),
        (b"Name;Note\nK\xf6ln;a, b\nBonn;c", "text/csv; charset=latin-1"),
        ("Name\tNote\nKöln\ta, b\nBonn\tc".encode("utf-16"), "application/vnd.ms-excel"),
    ],
)
def test_separated_values_are_a_table(body, content_type):
    (table,) = served(body, content_type).tables
    assert [table.headers, *table.rows] == [["Name", "Note"], ["Köln", "a, b"], ["Bonn", "c"]]


def test_prose_is_no_table_and_a_long_cell_does_not_undo_one():
    assert not served(b"Dear Ann, hello\nYes, it is\nWell, goodbye\nYours, Bo").tables
    assert served(b"id,text\n1," + b"word " * 2000, "text/csv").tables


def test_a_csv_file_with_too_many_cells_is_given_as_text():
    page = served(b"1,2,3\n" * (MAX_CELLS // 3 + 1), "text/csv")
    assert page.markdown.startswith("1,2,3\n1,2,3") and "as text" in page.warnings[0]


@pytest.mark.parametrize("name", ["locked.docx", "locked.odt", "locked.xls"])
def test_a_password(name):
    assert "needs a password" in problem_of(saved(name)).detail


@pytest.mark.parametrize("name", ["minutes.docx", "minutes.odt", "fees.xls"])
def test_a_file_that_is_cut_short(name):
    assert "damaged" in problem_of(saved(name)[:3000]).detail


def test_a_zip_bomb_a_huge_sheet_and_a_plain_archive():
    bomb = changed("minutes.docx", WORD_TEXT, lambda xml: xml + b" " * MAX_UNPACKED_BYTES)
    assert "when unpacked" in problem_of(bomb).detail
    rows = b"<sheetData>" + b"<row><c><v>1</v></c></row>" * 1_000_000
    sheet = changed(
        "fees.xlsx", "xl/worksheets/sheet1.xml", lambda x: x.replace(b"<sheetData>", rows)
    )
    assert "cells; the limit is" in problem_of(sheet).detail
    with zipfile.ZipFile(archive := BytesIO(), "w") as plain:
        plain.writestr("a.txt", "a")
    assert problem_of(archive.getvalue()).detail == "The body is a ZIP archive."


PARTS = [
    ("minutes.docx", WORD_TEXT),
    ("minutes.odt", "content.xml"),
    ("fees.ods", "content.xml"),
    ("fees.xlsx", "xl/workbook.xml"),
    ("works.odp", "content.xml"),
]


@settings(max_examples=120)
@given(st.sampled_from(PARTS), st.floats(0, 1), st.binary(max_size=6), st.booleans())
def test_damage_gives_text_or_a_problem(where, share, junk, is_inside):
    def damage(data):
        at = int(share * len(data))
        return data[:at] + junk + data[at + 3 :]

    problem = problem_of(changed(*where, damage) if is_inside else damage(saved(where[0])))
    assert problem is None or problem.code in (Code.UNSUPPORTED, Code.EMPTY, Code.TOO_COMPLEX)
