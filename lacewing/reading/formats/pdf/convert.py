"""Opens a PDF within the stated limits and turns it into HTML."""

import re
import threading
from collections import Counter, defaultdict
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from lacewing.problems import Code, Problem
from lacewing.reading.formats.markup import document
from lacewing.reading.formats.pdf.drawings import read_drawing
from lacewing.reading.formats.pdf.fields import field_words
from lacewing.reading.formats.pdf.headings import read_bookmarks, set_heading_levels
from lacewing.reading.formats.pdf.layout import PageLayout, lay_out
from lacewing.reading.formats.pdf.margins import drop_running_rows
from lacewing.reading.formats.pdf.tags import Structure, read_structure
from lacewing.reading.formats.pdf.text_blocks import TextBlockGrouper
from lacewing.reading.formats.pdf.words import PageWords
from lacewing.reading.formats.pdf.writing import HtmlWriter

MAX_PAGES = 2000
MAX_WORDS = 1_500_000

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
# What programs write when the author gave no title.
_NO_TITLE = re.compile(r"^untitled|^microsoft \w+ - |\.(?:docx?|dvi|tex|pdf|indd)$", re.IGNORECASE)
_OCR_HINT = "Lacewing does no OCR. Add a text layer with a tool such as OCRmyPDF."


def pdf_to_html(data: bytes) -> tuple[str, list[str]]:
    """The document, and a warning if some of its pages gave no text."""
    layouts, about, unread, marks = _read(data)
    if not any(layout.rows for layout in layouts):
        raise Problem(Code.EMPTY, "The PDF has no text; it may be a scan.", hint=_OCR_HINT)
    body_size = _body_size(layouts)
    drop_running_rows(layouts, body_size)
    blocks = TextBlockGrouper(layouts, body_size).all
    set_heading_levels(blocks, marks)
    html = document(HtmlWriter(blocks).html(), about)
    if not unread:
        return html, []
    listed = ", ".join(map(str, unread[:20])) + (", …" if len(unread) > 20 else "")
    return html, [f"These pages of the PDF are pictures or damaged, and gave no text: {listed}."]


def _read(data: bytes) -> tuple[list[PageLayout], dict[str, str | None], list[int]]:
    with _PDFIUM, closing(_open(data)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise _too_long(f"{len(pdf):,} pages; the limit is {MAX_PAGES:,}")
        pdf.init_forms()
        layouts, unread, word_count = [], [], 0
        for index in range(len(pdf)):
            try:
                with closing(pdf[index]) as page:
                    structure = read_structure(page)
                    words = PageWords(page, structure.tags).read()
                    words += field_words(page)
                    layouts.append(lay_out(index+1, words, read_drawing(page), structure, page.get_bbox()))
                    if not words and any(page.get_objects()):
                        unread.append(index + 1)
            except pypdfium2.PdfiumError:
                unread.append(index + 1)
                continue
            if (word_count := word_count + len(words)) > MAX_WORDS:
                raise _too_long(f"more than {MAX_WORDS:,} words, which is the limit")
        if not layouts:
            raise _damaged()
        return layouts, _about(pdf), unread, read_bookmarks(pdf)


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code not in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise _damaged() from None
        raise Problem(
            Code.UNSUPPORTED,
            "The PDF is encrypted and needs a password.",
            hint="Save a copy without the password, and read that.",
        ) from None


def _damaged() -> Problem:
    return Problem(
        Code.UNSUPPORTED,
        "The PDF is damaged or cut short, and cannot be opened.",
        hint="Check that the whole file opens in a PDF viewer.",
    )


def _too_long(what: str) -> Problem:
    return Problem(Code.TOO_COMPLEX, f"The PDF has {what}.", hint="Split it, and read each part.")


def _body_size(layouts: list[PageLayout]) -> float:
    lengths: Counter[float] = Counter()
    for part in (part for layout in layouts for row in layout.rows for part in row):
        # Listings are often set smaller than the prose around them, and may outweigh it.
        lengths[part.size] += 1 if part.is_code else len(part.text)
    return lengths.most_common(1)[0][0]


def _about(pdf: Any) -> dict[str, str | None]:
    def value(key: str) -> str:
        try:
            return str(pdf.get_metadata_value(key))
        except UnicodeDecodeError:
            return ""

    def date(key: str) -> str | None:
        match = _DATE.match(value(key))
        return "-".join(match.groups()) if match else None

    return {
        "title": None if _NO_TITLE.search(value("Title")) else value("Title"),
        "author": value("Author"),
        "description": value("Subject"),
        "date": date("CreationDate"),
        "last-modified": date("ModDate"),
    }
