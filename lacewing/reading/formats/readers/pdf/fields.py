"""What was filled into a page's form, or typed onto it, as words in their places."""

from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from lacewing.reading.formats.readers.pdf.calls import wide_string
from lacewing.reading.formats.readers.pdf.words import Style, Word

_MOST_ANNOTATIONS = 2000
_SIZE = 10
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (
    pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX,
)  # fmt: skip
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


def field_words(page: Any) -> Iterator[Word]:
    for index in range(min(pdfium.FPDFPage_GetAnnotCount(page), _MOST_ANNOTATIONS)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            if text := " ".join(_value(annotation, page.pdf.formenv).split()):
                pdfium.FPDFAnnot_GetRect(annotation, box := pdfium.FS_RECTF())
                yield _placed(text, box)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _value(annotation: Any, form: Any) -> str:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium.FPDF_ANNOT_LINK or pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return ""
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return wide_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != pdfium.FPDF_ANNOT_WIDGET or not form:
        return ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return "☒" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "☐"
    flags = pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation)
    if kind not in _TYPED or flags & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    # A choice's value may be a code, where its label is what the page shows.
    chosen = [
        wide_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, index)
        for index in range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
        if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]
    return ", ".join(chosen) or wide_string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _placed(text: str, box: Any) -> Word:
    """In the middle of a box of one line, and at the top of a taller one."""
    left, right = sorted((box.left, box.right))
    bottom, top = sorted((box.bottom, box.top))
    baseline = max((top + bottom) / 2, top - 1.2 * _SIZE) - 0.35 * _SIZE
    return Word(text, left + 1, min(right, left + len(text) * _SIZE / 2), -baseline, Style(_SIZE))
