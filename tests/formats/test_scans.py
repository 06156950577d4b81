import shutil
import time
from io import BytesIO

import pypdfium2
import pytest

from lacewing import Code
from tests.formats.making import lines, pdf, problem_of, put, served
from tests.formats.test_pdf import LEFT
from tests.formats.test_pdf_tables import HEADER, WORKS, drawn

PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
MIXED = pdf(lines(LEFT, 72, 700), [PICTURE], [PICTURE])

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")


@needs_tesseract
def test_a_crooked_scan_gives_its_heading_text_and_table():
    page = [put("Winter works", 44, 750, 20), put(" ".join(LEFT[:2]), 44, 720)]
    original = pypdfium2.PdfDocument(pdf(page + drawn([HEADER, *WORKS], "boxed")))
    picture = original[0].render(scale=4, crop=(0, 560, 100, 0), grayscale=True).to_pil()
    picture.rotate(1, 3, fillcolor="white").save(scan := BytesIO(), "PDF", resolution=288)
    result = served(scan.getvalue())
    assert result.markdown.startswith(f"# Winter works\n\n{LEFT[0]}")
    assert result.tables[0].rows == WORKS
    assert result.blocks[0].page == 1 and "OCR" in result.warnings[0]


def test_without_tesseract_the_error_and_the_warning_say_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    problem = problem_of(pdf([PICTURE]))
    assert problem.code is Code.EMPTY and "apt install tesseract-ocr" in problem.hint
    assert ": 2-3. Install Tesseract" in served(MIXED).warnings[0]


@needs_tesseract
def test_pages_that_there_was_no_time_for_are_listed():
    page = served(MIXED, deadline=time.monotonic())
    assert page.partial and page.text == " ".join(LEFT)
    assert ": 2-3. Raise `timeout`" in page.warnings[0]
    assert problem_of(pdf([PICTURE]), deadline=time.monotonic()).code is Code.TOO_COMPLEX
