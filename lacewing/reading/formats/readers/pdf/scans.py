"""Has a PDF's scanned pages read while there is time, and accounts for the pages that were not."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from pypdfium2 import PdfiumError

from lacewing.problems import Code, Problem
from lacewing.reading.formats.readers.pdf.drawings import Drawing
from lacewing.reading.formats.readers.pdf.layout import PageLayout, lay_out
from lacewing.reading.formats.readers.pdf.tags import Structure

# A scan may have a stamp or a page number typed on it.
_MOST_TYPED_WORDS = 12
# Letters may be drawn as shapes.
_FEWEST_SHAPES = 40
_SECONDS_A_PAGE = 120
# What is kept back from the deadline to finish the document in.
_SECONDS_TO_FINISH = 2
_SECONDS_TO_FINISH_A_PAGE = 0.01
INSTALL_TESSERACT = (
    "Install Tesseract, with `apt install tesseract-ocr` or `brew install tesseract`."
)
_MORE_TIME = "Raise `timeout`: a page takes a few seconds."


def is_scan(page: Any, word_count: int, drawing: Drawing) -> bool:
    if word_count > _MOST_TYPED_WORDS:
        return False
    width, height = page.get_size()
    if word_count:
        return bool(drawing.picture_area > 0.8 * width * height)
    return bool(drawing.picture_area) or drawing.object_count > _FEWEST_SHAPES


class Scans:
    def __init__(self, deadline: float | None) -> None:
        self._deadline = deadline
        self.damaged: list[int] = []
        self._read: list[int] = []
        self._unread: list[int] = []
        # Why those went unread, and the cure.
        self._cause = self._cure = ""

    @property
    def is_partial(self) -> bool:
        return self._cure == _MORE_TIME

    def read(self, pdf: Any, word_counts: dict[int, int]) -> Iterator[tuple[int, PageLayout]]:
        """Each of those pages on which OCR finds more words than were typed."""
        self._unread = list(word_counts)
        if not word_counts:
            return
        if not shutil.which("tesseract"):
            self._cause, self._cure = "there is no OCR program to read them", INSTALL_TESSERACT
            return
        from lacewing.reading.formats.readers.pdf.ocr import OcrFailed, read_scan

        try:
            for number, typed in word_counts.items():
                with closing(pdf[number - 1]) as page:
                    words, drawing, edges = read_scan(page, self._page_deadline(len(pdf)))
                self._unread.remove(number)
                if len(words) > 2 * typed:
                    self._read.append(number)
                    yield number, lay_out(number, words, drawing, Structure(), edges)
        except subprocess.TimeoutExpired:
            self._cause, self._cure = "time ran out before OCR had read them", _MORE_TIME
        except (OcrFailed, OSError, PdfiumError) as error:
            self._cause = f"OCR failed ({error})"
            self._cure = (
                "Check that Tesseract runs, with the languages in `LACEWING_OCR_LANGUAGES`."
            )

    def problem(self) -> Problem | None:
        """For a PDF of which nothing was read."""
        if not self._unread:
            return None
        code = Code.TOO_COMPLEX if self.is_partial else Code.EMPTY
        detail = f"The PDF's pages are scans, and {self._cause}."
        return Problem(code, detail, hint=self._cure, retryable=self.is_partial)

    def warnings(self) -> list[str]:
        notes = [
            (self._read, "were read by OCR, which makes mistakes", ""),
            (self._unread, f"are pictures, and {self._cause}", f" {self._cure}"),
            (self.damaged, "are damaged, and gave no text", ""),
        ]
        return [
            f"These pages of the PDF {what}: {_ranges(pages)}.{cure}"
            for pages, what, cure in notes
            if pages
        ]

    def _page_deadline(self, page_count: int) -> float:
        if self._deadline is None:
            return time.monotonic() + _SECONDS_A_PAGE
        reserve = _SECONDS_TO_FINISH + _SECONDS_TO_FINISH_A_PAGE * page_count
        return self._deadline - reserve


def _ranges(pages: list[int]) -> str:
    runs: list[list[int]] = []
    for page in pages:
        if runs and runs[-1][-1] == page - 1:
            runs[-1][1:] = [page]
        else:
            runs.append([page])
    return ", ".join("-".join(map(str, run)) for run in runs)
