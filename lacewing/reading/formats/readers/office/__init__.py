"""Word, Excel, PowerPoint, OpenDocument, RTF and EPUB files, which anydoc parses."""

from lacewing.reading.formats.body import Body
from lacewing.reading.formats.readers import Format
from lacewing.reading.source import Source

ZIP, OLE, RTF = SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
MEDIA_TYPES = {
    "doc": "application/msword",
    "docm": "application/vnd.ms-word.document.macroenabled.12",
    "docx": _OFFICE + "wordprocessingml.document",
    "epub": "application/epub+zip",
    "odp": _OPEN_DOCUMENT + "presentation",
    "ods": _OPEN_DOCUMENT + "spreadsheet",
    "odt": _OPEN_DOCUMENT + "text",
    "ppsx": _OFFICE + "presentationml.slideshow",
    "ppt": "application/vnd.ms-powerpoint",
    "pptx": _OFFICE + "presentationml.presentation",
    "rtf": "application/rtf",
    "xls": "application/vnd.ms-excel",
    "xlsb": "application/vnd.ms-excel.sheet.binary.macroenabled.12",
    "xlsm": "application/vnd.ms-excel.sheet.macroenabled.12",
    "xlsx": _OFFICE + "spreadsheetml.sheet",
}


def _open(body: bytes, source: Source) -> Body:
    from lacewing.reading.formats.readers.office.convert import open_office

    return open_office(body)


FORMAT = Format(
    matches=lambda body, declared: body.startswith(SIGNATURES), open=_open, media_types=MEDIA_TYPES
)
