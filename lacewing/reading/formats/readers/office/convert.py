"""Opens an Office, OpenDocument, RTF or EPUB file within the stated limits, as HTML."""

import re

import anydoc

from lacewing.problems import Code, Problem
from lacewing.reading.formats.body import Body
from lacewing.reading.formats.markup import document
from lacewing.reading.formats.problems import damaged, encrypted
from lacewing.reading.formats.readers.office import MEDIA_TYPES, OLE, ZIP, places
from lacewing.reading.formats.readers.office.package import Package
from lacewing.reading.formats.readers.office.parsing import parse
from lacewing.reading.formats.readers.office.writing import HtmlWriter, check_cell_count

_NAMES = {
    **dict.fromkeys(["xlsx", "ods"], "spreadsheet"),
    **dict.fromkeys(["ppt", "pptx", "odp"], "presentation"),
    "epub": "book",
}
# What the first entry of a document's archive is called.
_FIRST_PART = re.compile(rb"\[Content_Types\]|mimetype|_rels/|docProps/|word/|xl/|ppt/")
_CELL_ENDS = (b"</c>", b"</table:table-cell>")
_UNCALCULATED = re.compile(rb'<c (?![^<>]* t="str")[^<>]*+><f>[^<]*+</f>(?:<v ?/>|<v></v>|</c>)')
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
# LibreOffice gives a heading's style its name, but not its level.
_RTF_HEADING_STYLE = re.compile(rb"(\{\\s\d+)(?=\\[^{};]{0,1000} [Hh]eading ([1-6]);)")


def open_office(data: bytes) -> Body:
    if (kind := anydoc.format_from_bytes(data)) is None:
        raise _unknown(data)
    name = _NAMES.get(kind, "document")
    media_type = MEDIA_TYPES["xls" if kind == "xlsx" and data.startswith(OLE) else kind]
    about: dict[str, str | None] = {}
    sheets: list[places.Sheet] = []
    counts, warnings = None, []
    if data.startswith(ZIP):
        package = Package(data, name)
        # Counted here too, since parsing that many would take a gigabyte.
        check_cell_count(
            sum(xml.count(end) for xml in package.parts.values() for end in _CELL_ENDS)
        )
        about, counts, sheets = package.about(), _mark(package, kind), _sheets(package, kind)
        if kind == "xlsx" and any(map(_UNCALCULATED.search, package.parts.values())):
            warnings.append(
                "Some formulas were saved without their values, and their cells are empty."
                " Open the file in a spreadsheet program, and save it again."
            )
        data = package.packed()
        del package
    elif kind == "rtf":
        data = _RTF_HEADING_STYLE.sub(_with_outline_level, data)
    elif kind == "xlsx":
        sheets = places.old_excel_sheets(data)
    writer = HtmlWriter(parse(data, kind, name), counts)
    parts = list(writer.sheets(sheets) if name == "spreadsheet" else writer.html())
    if not writer.has_text:
        raise Problem(Code.EMPTY, f"The {name} has no text.", hint="Pictures in it are not read.")
    if hidden := ", ".join(sheet.name for sheet in sheets if sheet.is_hidden):
        warnings.append(f"These sheets are hidden, and were left out: {hidden}.")
    return Body.of_document(media_type, document(parts, about), warnings)


def _mark(package: Package, kind: str) -> str | None:
    """Marks where each page or slide starts, and says which of the two it marked."""
    if kind == "docx":
        return "page" if places.mark_word_pages(package) else None
    if kind == "odt":
        return "page" if places.mark_open_document_pages(package) else None
    if kind == "pptx":
        places.mark_powerpoint_slides(package)
    elif kind == "odp":
        places.mark_open_document_slides(package)
    return "slide" if kind in ("pptx", "odp") else None


def _sheets(package: Package, kind: str) -> list[places.Sheet]:
    return places.open_document_sheets(package) if kind == "ods" else places.excel_sheets(package)


def _with_outline_level(style: re.Match[bytes]) -> bytes:
    return b"%b\\outlinelevel%d" % (style[1], int(style[2]) - 1)


def _unknown(data: bytes) -> Problem:
    if data.startswith(OLE) and _ENCRYPTED_STREAM in data:
        return encrypted("document")
    if data.startswith(OLE) or _FIRST_PART.match(data, 30):
        return damaged("document")
    return Problem(
        Code.UNSUPPORTED, "The body is a ZIP archive.", hint="Unpack it, and read each file."
    )
