"""Opens a PDF within the stated limits and turns it into HTML."""

import logging
import re
import threading
from collections import Counter
from contextlib import closing
from dataclasses import replace
from typing import Any

import pypdfium2
from pypdfium2.raw import FORMTYPE_NONE, FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from lacewing.problems import Code, Problem
from lacewing.reading.formats.body import Body
from lacewing.reading.formats.markup import document
from lacewing.reading.formats.problems import damaged, encrypted, too_large
from lacewing.reading.formats.readers.pdf import MEDIA_TYPE
from lacewing.reading.formats.readers.pdf.drawings import read_drawing
from lacewing.reading.formats.readers.pdf.fields import field_words
from lacewing.reading.formats.readers.pdf.headings import read_bookmarks, set_heading_levels
from lacewing.reading.formats.readers.pdf.layout import PageLayout, lay_out
from lacewing.reading.formats.readers.pdf.margins import drop_running_rows
from lacewing.reading.formats.readers.pdf.scans import Scans, is_scan
from lacewing.reading.formats.readers.pdf.tags import read_structure
from lacewing.reading.formats.readers.pdf.text_blocks import TextBlockGrouper
from lacewing.reading.formats.readers.pdf.words import PageWords
from lacewing.reading.formats.readers.pdf.writing import HtmlWriter

MAX_PAGES = 2000
MAX_WORDS = 1_500_000

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
# What programs write when the author gave no title.
_NO_TITLE = re.compile(r"^untitled|^microsoft \w+ - |\.(?:docx?|dvi|tex|pdf|indd)$", re.IGNORECASE)


def open_pdf(data: bytes, deadline: float | None = None) -> Body:
    scans = Scans(deadline)
    with _PDFIUM, closing(_open(data)) as pdf:
        layouts = _read_pages(pdf, scans)
        about, bookmarks = _about(pdf), read_bookmarks(pdf)
    if not any(layout.rows for layout in layouts):
        raise scans.problem() or Problem(Code.EMPTY, "The PDF has no text.", hint="Check the file.")
    body_size = _body_size(layouts)
    drop_running_rows(layouts, body_size)
    blocks = TextBlockGrouper(layouts, body_size).all
    set_heading_levels(blocks, bookmarks, body_size)
    html = document(HtmlWriter(blocks).html(), about)
    body = Body.of_document(MEDIA_TYPE, html, scans.warnings())
    return replace(body, is_partial=scans.is_partial)


def _read_pages(pdf: Any, scans: Scans) -> list[PageLayout]:
    if len(pdf) > MAX_PAGES:
        raise too_large("PDF", f"{len(pdf):,} pages; the limit is {MAX_PAGES:,}")
    if pdf.get_formtype() != FORMTYPE_NONE:
        # The fields of an XFA form are read as those of a plain one, of which pypdfium2 warns.
        logging.getLogger("pypdfium2").setLevel(logging.ERROR)
        pdf.init_forms()
    layouts, scanned, word_count = {}, {}, 0
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as page:
                structure, drawing = read_structure(page), read_drawing(page)
                words = [*PageWords(page, structure.tags).read(), *field_words(page)]
                if is_scan(page, len(words), drawing):
                    scanned[number] = len(words)
                layouts[number] = lay_out(number, words, drawing, structure, page.get_bbox())
        except pypdfium2.PdfiumError:
            scans.damaged.append(number)
            continue
        if (word_count := word_count + len(words)) > MAX_WORDS:
            raise too_large("PDF", f"more than {MAX_WORDS:,} words, which is the limit")
    if not layouts:
        raise damaged("PDF")
    # These come last, so that they take only the time that is left.
    layouts.update(scans.read(pdf, scanned))
    return list(layouts.values())


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY)
        raise (encrypted("PDF") if is_locked else damaged("PDF")) from None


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
