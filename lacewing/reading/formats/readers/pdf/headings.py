"""The levels of headings: from the file's tags, else its bookmarks, else their size."""

import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import pypdfium2

from lacewing.reading.formats.readers.pdf.text_blocks import TextBlock

_MOST_BOOKMARKS = 20_000
_SUBSECTION = re.compile(r"(?<=\w)\.\d")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
# The most that a heading has before its bookmark's words, as in "Appendix A".
_LONGEST_PREFIX = 12
_THOROUGH_LEVELS = 3


class Bookmark(NamedTuple):
    page: int
    level: int
    title: str


def read_bookmarks(pdf: Any) -> list[Bookmark]:
    bookmarks = []
    try:
        for entry, _ in zip(pdf.get_toc(), range(_MOST_BOOKMARKS), strict=False):
            if (target := entry.get_dest()) and (index := target.get_index()) is not None:
                bookmarks.append(Bookmark(index + 1, entry.level + 1, entry.get_title()))
    except (pypdfium2.PdfiumError, UnicodeDecodeError):
        pass  # The text is still worth having.
    return bookmarks


def set_heading_levels(
    blocks: list[TextBlock], bookmarks: list[Bookmark], body_size: float
) -> None:
    _follow_bookmarks(blocks, bookmarks)
    headings = [block for block in blocks if block.kind == "heading"]
    declared: defaultdict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for heading in headings:
        if (tag := heading.lines[0].words[0].tag) and tag.heading_level:
            heading.heading_level = tag.heading_level
        if heading.heading_level:
            declared[_rank(heading)][heading.heading_level] += 1
    if len({heading.heading_level for heading in headings} - {0}) >= _THOROUGH_LEVELS:
        # The file names its sections with care, so a line that is only bold is none.
        for heading in headings:
            line = heading.lines[0]
            is_plain = line.size < 1.15 * body_size and not _SUBSECTION.search(line.words[0].text)
            if is_plain and not heading.heading_level:
                heading.kind = "label"
        headings = [heading for heading in headings if heading.kind == "heading"]
    # The others take the level of those that look the same, or the next under larger ones.
    levels, level = {}, 0
    for rank in sorted(set(map(_rank, headings))):
        if rank in declared:
            level = declared[rank].most_common(1)[0][0]
        elif not declared or rank > min(declared):
            level += 1
        levels[rank] = max(level, 1)
    for heading in headings:
        heading.heading_level = min(heading.heading_level or levels[_rank(heading)], 6)


def _follow_bookmarks(blocks: list[TextBlock], bookmarks: list[Bookmark]) -> None:
    pages = {bookmark.page for bookmark in bookmarks}
    candidates: defaultdict[int, list[tuple[str, TextBlock]]] = defaultdict(list)
    # Those that look like headings are tried first.
    for block in sorted(blocks, key=lambda block: block.kind != "heading"):
        if block.page in pages and 0 < len(block.lines) < 4:
            candidates[block.page].append((_letters(block.text), block))
    for page, level, title in bookmarks:
        wanted = _letters(title)
        for letters, block in candidates[page][:200] if wanted else ():
            extra = _LONGEST_PREFIX if block.kind == "heading" else 1
            fits = letters.endswith(wanted) and len(letters) <= len(wanted) + extra
            if fits and not block.heading_level:
                block.kind, block.heading_level = "heading", level
                break


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _rank(heading: TextBlock) -> tuple[int, int]:
    """Larger headings come first; of one size, "2" comes before "2.1"."""
    line = heading.lines[0]
    return -round(line.size), len(_SUBSECTION.findall(line.words[0].text))
