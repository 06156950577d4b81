"""PDFium's functions that are called for every word or shape, at a third of the usual cost.

These take no time to check their arguments, so a handle must be passed as a ctypes pointer.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as pdfium


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)


char_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)
char_code = _unchecked(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
char_matrix = _unchecked(pdfium.FPDFText_GetMatrix)
char_object = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
char_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
char_size = _unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)
form_object = _unchecked(pdfium.FPDFFormObj_GetObject, pdfium.FPDF_PAGEOBJECT)
page_object = _unchecked(pdfium.FPDFPage_GetObject, pdfium.FPDF_PAGEOBJECT)
object_bounds = _unchecked(pdfium.FPDFPageObj_GetBounds)
object_font = _unchecked(pdfium.FPDFTextObj_GetFont, ctypes.c_void_p)
object_mark = _unchecked(pdfium.FPDFPageObj_GetMarkedContentID)
object_type = _unchecked(pdfium.FPDFPageObj_GetType)
path_length = _unchecked(pdfium.FPDFPath_CountSegments)
path_mode = _unchecked(pdfium.FPDFPath_GetDrawMode)
path_segment = _unchecked(pdfium.FPDFPath_GetPathSegment, pdfium.FPDF_PATHSEGMENT)
segment_point = _unchecked(pdfium.FPDFPathSegment_GetPoint)
segment_type = _unchecked(pdfium.FPDFPathSegment_GetType)


def wide_string(function: Callable[..., int], *arguments: object) -> str:
    """The answer of a function that first gives its length, and then writes UTF-16."""
    length = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2 + 1))()
    function(*arguments, buffer, length)
    return bytes(buffer)[: max(length - 2, 0)].decode("utf-16-le", "ignore")
