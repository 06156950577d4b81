"""Finds the pages, slides and sheets that anydoc's model leaves out.

A page or slide is known by a mark that is put into the file's text before it is parsed. A wrong
page number is worse than none, so pages count only if their marks add up to the file's own count.
"""

import re
from typing import NamedTuple

from lacewing.reading.formats.readers.office.package import Package, attribute, text_of

# A character for private use, which starts the next page or slide.
MARK = "\U0010fffd"

_MARK = MARK.encode()
_TAG = re.compile(rb"<[^<>]*+>")
# About what a page of prose holds.
_BYTES_A_PAGE = 3000
_RENDERED_BREAK = b"<w:lastRenderedPageBreak/>"
_WORD_MARK = b"<w:t>%b</w:t>" % _MARK
_ROW_TAG = re.compile(rb"(</?w:tr[ >])")
_BREAK = re.compile(rb'<w:br w:type="page"/>')
_BREAK_BEFORE = re.compile(rb"<w:pageBreakBefore/>.{0,2000}?</w:pPr>", re.S)
_ODF_STYLE = re.compile(rb"<style:style ([^<>]*+)>((?:<(?!style:style )[^<>]*+>){1,6})")
_ODF_PARAGRAPH = re.compile(rb'<text:[ph] text:style-name="([^"<]*)"[^<>]*+(?<!/)>')
_ODF_BREAK_BETWEEN = re.compile(
    rb"<text:soft-page-break/>((?:<(?:table:|text:list)[^<>]*+>){1,8}<text:[ph][^<>]*+(?<!/)>)?"
)
_ODF_SLIDE = re.compile(rb"(?=<draw:page[ >])")
_ODF_MARK_SLIDE = (
    b"<draw:page><draw:frame><draw:text-box><text:p>%b</text:p></draw:text-box></draw:frame>"
    b"</draw:page>" % _MARK
)
_ODF_PAGE_NUMBER = re.compile(rb"<text:page-number>[^<]*+</text:page-number>")
_SLIDE_LINKS = re.compile(r"ppt/slides/_rels/([\w.-]+)\.rels")
_LINK_TO_SLIDE = (
    b'<Relationship Id="self" Target="%b" Type="http://schemas.openxmlformats.org'
    b'/officeDocument/2006/relationships/slide"/></Relationships>'
)
# A BoundSheet8 record of a worksheet, up to its name.
_XLS_SHEET = re.compile(rb"\x85\x00(.)\x00....([\x00-\x02])\x00(.)([\x00\x01])", re.S)


class Sheet(NamedTuple):
    name: str
    is_hidden: bool = False


def mark_word_pages(package: Package) -> bool:
    """Word notes where it last broke the pages. Other programs note only the breaks asked for."""
    xml = package.parts.get("word/document.xml", b"")
    stated = text_of(package.parts.get("docProps/app.xml", b""), "Pages")
    if _RENDERED_BREAK in xml:
        pieces = _ROW_TAG.split(xml)
        for index in range(0, len(pieces), 2):
            # Each cell of a row notes the same break.
            in_row = index and not pieces[index - 1].startswith(b"</")
            pieces[index] = pieces[index].replace(_RENDERED_BREAK, _WORD_MARK, 1 if in_row else -1)
        xml = b"".join(pieces)
        adds_up = str(xml.count(_MARK) + 1) == stated
    else:
        xml = _BREAK.sub(lambda tag: tag[0] + _WORD_MARK, xml)
        xml = _BREAK_BEFORE.sub(lambda tags: tags[0] + b"<w:r>%b</w:r>" % _WORD_MARK, xml)
        # Their count may be a template's, so it can only show that there are more pages.
        pages = _TAG.sub(b"", xml).split(_MARK)
        are_more = stated.isdecimal() and (len(stated) > 6 or int(stated) > len(pages))
        adds_up = not are_more and max(map(len, pages)) <= _BYTES_A_PAGE
    package.parts["word/document.xml"] = xml
    return adds_up


def mark_open_document_pages(package: Package) -> bool:
    xml = package.parts.get("content.xml", b"")
    breaking = {
        attribute(b" " + tag, "style:name").encode()
        for tag, inside in _ODF_STYLE.findall(xml)
        if b'fo:break-before="page"' in inside
    }
    xml = _ODF_PARAGRAPH.sub(lambda tag: tag[0] + _MARK * (tag[1] in breaking), xml)
    xml = _ODF_BREAK_BETWEEN.sub(lambda found: (found[1] or b"") + _MARK, xml)
    package.parts["content.xml"] = xml
    stated = attribute(package.parts.get("meta.xml", b""), "meta:page-count")
    return str(xml.count(_MARK) + 1) == stated


def mark_open_document_slides(package: Package) -> None:
    xml = _ODF_PAGE_NUMBER.sub(b"", package.parts.get("content.xml", b""))
    package.parts["content.xml"] = _ODF_SLIDE.sub(_ODF_MARK_SLIDE, xml)


def mark_powerpoint_slides(package: Package) -> None:
    """anydoc gives the anchor `slide-N` to a slide that is linked to, so each links to itself."""
    for path, xml in package.parts.items():
        if slide := _SLIDE_LINKS.fullmatch(path):
            link = _LINK_TO_SLIDE % slide[1].encode()
            package.parts[path] = xml.replace(b"</Relationships>", link, 1)


def excel_sheets(package: Package) -> list[Sheet]:
    tags = re.findall(rb"<(?:\w+:)?sheet [^<>]*+>", package.parts.get("xl/workbook.xml", b""))
    return [Sheet(attribute(t, "name"), "hidden" in attribute(t, "state").lower()) for t in tags]


def old_excel_sheets(data: bytes) -> list[Sheet]:
    sheets = []
    for record in _XLS_SHEET.finditer(data):
        length, state, letters, is_wide = (group[0] for group in record.groups())
        if length == 8 + (size := letters * (1 + is_wide)):
            name = data[record.end() : record.end() + size]
            encoding = "utf-16-le" if is_wide else "latin-1"
            sheets.append(Sheet(name.decode(encoding, "replace"), is_hidden=state > 0))
    return sheets


def open_document_sheets(package: Package) -> list[Sheet]:
    xml = package.parts.get("content.xml", b"")
    hidden = {
        attribute(b" " + tag, "style:name")
        for tag, inside in _ODF_STYLE.findall(xml)
        if b'table:display="false"' in inside
    }
    return [
        Sheet(attribute(tag, "table:name"), attribute(tag, "table:style-name") in hidden)
        for tag in re.findall(rb"<table:table [^<>]*+>", xml)
    ]
