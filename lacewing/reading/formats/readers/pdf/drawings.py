"""What a page draws besides text: the rules of its tables, its charts and its pictures."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from lacewing.reading.formats.readers.pdf import calls
from lacewing.reading.formats.readers.pdf.words import upright

# In points.
_THICKEST_RULE = 4.5
_SAME_LINE = 1.6
_WIDEST_BREAK = 2.5
_SHORTEST_RULE = 5
_SMALLEST_CURVE = 12
# A page with more is a map or a plan.
_MOST_OBJECTS = 60_000
_MOST_SEGMENTS = 4_000
# A frame with round corners has fewer points off the straight.
_MOST_BENDS = 30
_DEEPEST_FORM = 6
_FEWEST_BARS = 5


class Rule(NamedTuple):
    """A straight line: where it is on one axis, and how far it runs along the other."""

    at: float
    start: float
    end: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Rules(NamedTuple):
    """In the same space as the page's words, and in order."""

    horizontal: list[Rule]
    vertical: list[Rule]
    # The extents of curves, slanted lines and bars, which tell a chart from a table.
    plots: list[Box]


# Two corners, in the page's own space.
Extent = tuple[float, float, float, float]


@dataclass
class Drawing:
    lines: list[Extent] = field(default_factory=list)
    curves: list[Extent] = field(default_factory=list)
    shaded: list[Extent] = field(default_factory=list)
    picture_area: float = 0
    object_count: int = 0

    def rules(self, direction: int, is_mirrored: bool) -> Rules:
        def seen(extent: Extent) -> Box:
            x0, y0 = upright(extent[0], extent[1], direction)
            x1, y1 = upright(extent[2], extent[3], direction)
            if is_mirrored:
                x0, x1 = -x0, -x1
            return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

        horizontal, vertical = [], []
        for left, top, right, bottom in map(seen, self.lines):
            if right - left > bottom - top:
                horizontal.append(((top + bottom) / 2, left, right))
            else:
                vertical.append(((left + right) / 2, top, bottom))
        plots = list(map(seen, [*self.curves, *_bar_charts(self.shaded)]))
        return Rules(_joined(horizontal), _joined(vertical), plots)


def read_drawing(page: Any) -> Drawing:
    drawing = Drawing()
    count = pdfium.FPDFPage_CountObjects(page)
    _add_objects(drawing, map(calls.page_object, repeat(page.raw), range(count)), None, 0)
    return drawing


def _add_objects(
    drawing: Drawing, objects: Iterable[Any], place: Callable[[Extent], Extent] | None, depth: int
) -> None:
    """`place` takes an extent out of the form that the objects are in, if they are in one."""
    bounds = (ctypes.c_float * 4)()
    corners = [ctypes.byref(bounds, offset) for offset in (0, 4, 8, 12)]
    for drawn in objects:
        if (kind := calls.object_type(drawn)) == pdfium.FPDF_PAGEOBJ_TEXT:
            continue
        drawing.object_count += 1
        if drawing.object_count > _MOST_OBJECTS:
            return
        calls.object_bounds(drawn, *corners)
        x0, y0, x1, y1 = bounds[:]
        x0, y0, x1, y1 = extent = place((x0, y0, x1, y1)) if place else (x0, y0, x1, y1)
        width, height = abs(x1 - x0), abs(y1 - y0)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            if width > _THICKEST_RULE and height > _THICKEST_RULE:
                _add_shape(drawing, drawn, extent, place)
            elif width > 2 * height or height > 2 * width:
                drawing.lines.append(extent)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            drawing.picture_area += width * height
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            count = pdfium.FPDFFormObj_CountObjects(drawn)
            inner = map(calls.form_object, repeat(drawn), range(count))
            _add_objects(drawing, inner, _placing(drawn, place), depth + 1)


def _placing(drawn: Any, outer: Callable[[Extent], Extent] | None) -> Callable[[Extent], Extent]:
    pdfium.FPDFPageObj_GetMatrix(drawn, matrix := pdfium.FS_MATRIX())
    a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f

    def place(extent: Extent) -> Extent:
        x0, y0, x1, y1 = extent
        moved = a * x0 + c * y0 + e, b * x0 + d * y0 + f, a * x1 + c * y1 + e, b * x1 + d * y1 + f
        return outer(moved) if outer else moved

    return place


def _add_shape(
    drawing: Drawing, path: Any, extent: Extent, outer: Callable[[Extent], Extent] | None
) -> None:
    """One path may be a frame, or every rule of a table."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    calls.path_mode(path, ctypes.byref(fill), ctypes.byref(stroke))
    count = calls.path_length(path)
    if count <= 5 and fill.value:
        drawing.shaded.append(extent)
        if not stroke.value:
            return
    outlines = _outlines(path, count) if count < _MOST_SEGMENTS else None
    place, is_curved = _placing(path, outer), outlines is None
    for outline in outlines or ():
        if stroke.value:
            strokes = [(*start[:2], *end[:2]) for start, end in pairwise(outline) if not end[2]]
        else:
            xs, ys, _ = zip(*outline, strict=True)
            strokes = [(min(xs), min(ys), max(xs), max(ys))]
        thickest = 1 if stroke.value else _THICKEST_RULE
        for line in map(place, strokes):
            thickness, length = sorted((abs(line[2] - line[0]), abs(line[3] - line[1])))
            if thickness < thickest and length > 2 * thickness:
                drawing.lines.append(line)
            elif stroke.value:
                is_curved |= thickness >= thickest
        is_curved |= any(point[2] for point in outline)
    if is_curved and min(abs(extent[2] - extent[0]), abs(extent[3] - extent[1])) > _SMALLEST_CURVE:
        drawing.curves.append(extent)


def _outlines(path: Any, count: int) -> list[list[tuple[float, float, bool]]] | None:
    """The points of each part of a path, and whether a curve leads to them. None for a figure."""
    outlines: list[list[tuple[float, float, bool]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    point, bends = (ctypes.byref(x), ctypes.byref(y)), 0
    for segment in map(calls.path_segment, repeat(path), range(count)):
        calls.segment_point(segment, *point)
        kind = calls.segment_type(segment)
        if kind == pdfium.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        else:
            last_x, last_y, _ = outlines[-1][-1]
            is_slanted = min(abs(x.value - last_x), abs(y.value - last_y)) > 0.1
            bends += is_slanted or kind == pdfium.FPDF_SEGMENT_BEZIERTO
            if bends > _MOST_BENDS:
                return None
        outlines[-1].append((x.value, y.value, kind == pdfium.FPDF_SEGMENT_BEZIERTO))
    return outlines


def _bar_charts(shaded: list[Extent]) -> Iterator[Extent]:
    """Bars have one base and one thickness, and many lengths. Shaded cells have few."""
    groups: defaultdict[tuple[int, int, int], dict[int, Extent]] = defaultdict(dict)
    for extent in shaded:
        x0, y0, x1, y1 = extent
        groups[0, round(x0), round(y1 - y0)][round(x1)] = extent
        groups[1, round(y0), round(x1 - x0)][round(y1)] = extent
    for bars in groups.values():
        if len(bars) >= _FEWEST_BARS:
            x0s, y0s, x1s, y1s = zip(*bars.values(), strict=True)
            yield min(x0s), min(y0s), max(x1s), max(y1s)


def _joined(pieces: list[tuple[float, float, float]]) -> list[Rule]:
    """Most programs draw a rule a cell at a time."""
    lines: list[tuple[float, list[tuple[float, float]]]] = []
    for at, start, end in sorted(pieces):
        if not lines or at - lines[-1][0] > _SAME_LINE:
            lines.append((at, []))
        lines[-1][1].append((start, end))
    rules = []
    for at, spans in lines:
        spans.sort()
        first, last = spans[0]
        for start, end in spans:
            if start > last + _WIDEST_BREAK:
                rules.append(Rule(at, first, last))
                first = start
            last = max(last, end)
        rules.append(Rule(at, first, last))
    return [rule for rule in rules if rule.end - rule.start >= _SHORTEST_RULE]
