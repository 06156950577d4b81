"""The structure that a tagged PDF declares: its order, headings, list items and tables."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from lacewing.reading.formats.readers.pdf.calls import wide_string
from lacewing.reading.formats.readers.pdf.drawings import Rules
from lacewing.reading.formats.readers.pdf.lines import TextLine, into_rows, joined
from lacewing.reading.formats.readers.pdf.tables.grid import with_header
from lacewing.reading.formats.readers.pdf.tables.model import (
    MOST_COLUMNS,
    Cell,
    Table,
    TableLine,
    stand_ins,
)
from lacewing.reading.formats.readers.pdf.tables.ruled import table_in
from lacewing.reading.formats.readers.pdf.words import Tag

_HEADING = re.compile(r"H([1-6])|Title")
_INLINE = frozenset({
    "Span", "Link", "Lbl", "LBody", "Code", "Em", "Strong", "Quote", "Reference", "Annot", "Sub",
    "NonStruct", "Formula", "Form", "Ruby",
})  # fmt: skip
_DEEPEST = 60
_MOST_ELEMENTS = 50_000
# A cell with more is a column of the page.
_MOST_LINES_IN_CELL = 25


class _TaggedCell(NamedTuple):
    tags: list[Tag]
    is_header: bool = False
    across: int = 1
    down: int = 1


@dataclass
class Structure:
    """What one page declares. `tags` are by the number that marks a piece of its content."""

    tags: dict[int, Tag] = field(default_factory=dict)
    tables: list[list[list[_TaggedCell]]] = field(default_factory=list)

    def with_tables(self, parts: list[TextLine], rules: Rules) -> list[TextLine]:
        """The parts, with stand-ins in place of those in a table."""
        by_tag: defaultdict[Tag | None, list[TextLine]] = defaultdict(list)
        for part in parts if self.tables else ():
            by_tag[part.words[0].tag].append(part)
        for rows in self.tables:
            cells = [cell for row in rows for cell in row]
            own = [[part for tag in cell.tags for part in by_tag.get(tag, ())] for cell in cells]
            if not any(own) or any(map(_lays_out_page, own)):
                continue
            if table := _table(rows, by_tag) or table_in(list(chain(*own)), rules):
                for tag in (tag for cell in cells for tag in cell.tags):
                    by_tag.pop(tag, None)
                for line in stand_ins(table):
                    by_tag[line.words[0].tag].append(line)
        return list(chain(*by_tag.values())) if self.tables else parts


def read_structure(page: Any) -> Structure:
    reader = _Reader()
    if tree := pdfium.FPDF_StructTree_GetForPage(page):
        try:
            for index in range(pdfium.FPDF_StructTree_CountChildren(tree)):
                if element := pdfium.FPDF_StructTree_GetChildAtIndex(tree, index):
                    reader.visit(element, "", None, 0)
        finally:
            pdfium.FPDF_StructTree_Close(tree)
    return reader.structure


class _Reader:
    def __init__(self) -> None:
        self.structure = Structure()
        self._made: list[Tag] = []
        self._open_tables: list[list[list[_TaggedCell]]] = []
        self._visited = 0
        self._item_has_text = False

    def visit(self, element: Any, outer: str, tag: Tag | None, depth: int) -> None:
        self._visited += 1
        if depth > _DEEPEST or self._visited > _MOST_ELEMENTS:
            return
        role = wide_string(pdfium.FPDF_StructElement_GetType, element)
        first = len(self._made)
        heading = _HEADING.fullmatch(role)
        # An item's label and its first paragraph are one block.
        opens_item = role == "P" and outer == "LI" and not self._item_has_text
        if tag is None or not (role in _INLINE or opens_item):
            tag = Tag(first, int(heading[1] or 1) if heading else 0, role == "LI")
            self._made.append(tag)
        if role in ("LI", "P"):
            self._item_has_text = role == "P"
        if role == "Table":
            self._open_tables.append([])
        elif role == "TR" and self._open_tables:
            self._open_tables[-1].append([])
        for child, mark in _children(element):
            if child:
                self.visit(child, outer if role in _INLINE else role, tag, depth + 1)
            elif mark >= 0:
                self.structure.tags[mark] = tag
            elif role == "TR" and self._open_tables:
                # PDFium leaves out a cell that has nothing on this page.
                self._open_tables[-1][-1].append(_TaggedCell([]))
        if role == "Table":
            self.structure.tables.append(self._open_tables.pop())
        elif role in ("TD", "TH") and self._open_tables and self._open_tables[-1]:
            spans = _span(element, b"ColSpan"), _span(element, b"RowSpan")
            self._open_tables[-1][-1].append(_TaggedCell(self._made[first:], role == "TH", *spans))


def _children(element: Any) -> Iterator[tuple[Any, int]]:
    """Each is an element, or else the number of a piece of content."""
    for index in range(pdfium.FPDF_StructElement_CountChildren(element)):
        child = pdfium.FPDF_StructElement_GetChildAtIndex(element, index)
        mark = -1 if child else pdfium.FPDF_StructElement_GetChildMarkedContentID(element, index)
        yield child, mark


def _span(element: Any, name: bytes) -> int:
    number = ctypes.c_float()
    for index in range(pdfium.FPDF_StructElement_GetAttributeCount(element)):
        attributes = pdfium.FPDF_StructElement_GetAttributeAtIndex(element, index)
        value = attributes and pdfium.FPDF_StructElement_Attr_GetValue(attributes, name)
        if value and pdfium.FPDF_StructElement_Attr_GetNumberValue(value, number):
            return int(number.value) if 1 <= number.value <= 1000 else 1
    return 1


def _lays_out_page(cell: list[TextLine]) -> bool:
    has_table = any(isinstance(part, TableLine) for part in cell)
    return has_table or len(cell) > _MOST_LINES_IN_CELL


def _table(rows: list[list[_TaggedCell]], by_tag: dict[Tag | None, list[TextLine]]) -> Table | None:
    """None if the cells do not add up, as when spans or empty cells were left undeclared."""
    rows = [row for row in rows if row]
    placed: list[dict[int, Cell]] = [{} for _ in rows]
    for y, row in enumerate(rows):
        x = 0
        for tagged in row:
            parts = [part for tag in tagged.tags for part in by_tag.get(tag, ())]
            cell = Cell(list(map(joined, into_rows(parts))))
            while x in placed[y]:
                x += 1
            if x + tagged.across > MOST_COLUMNS:
                return None
            for slots in placed[y : y + tagged.down]:
                slots.update(dict.fromkeys(range(x, x + tagged.across), cell))
    width = len(placed[0]) if placed else 0
    if width < 2 or any(slots.keys() != set(range(width)) for slots in placed):
        return None
    is_header = [all(cell.is_header or not cell.tags for cell in row) for row in rows]
    cells = [[slots[x] for x in range(width)] for slots in placed]
    header_rows = is_header.index(False) if False in is_header else 1
    return Table(cells, header_rows) if header_rows else with_header(cells, 0)
