"""The `chunks` format: a page's Markdown, cut along its outline."""

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from lacewing.page import Chunk
from lacewing.reading.render.cutting import cut
from lacewing.reading.render.outline import Outline
from lacewing.reading.render.unlinked import MARGIN, fences, without_links

_HEADING = re.compile(r"(#{1,6}) +\S")
_BEFORE_TITLE = re.compile(rf"^{MARGIN}(?:#+ +)?")
_STYLING = re.compile(r"\\([!-/:-@\[-`{-~])|(`+) ?(.+?) ?\2|\*+")
_LONGEST_TITLE = 200


class _Section(NamedTuple):
    headings: list[str]
    anchor: str
    lines: list[str]
    is_only_title: bool


def page_address(url: str | None, strategy: str | None) -> str:
    """Without its fragment, unless scripts may have taken that for a route."""
    return (url or "").partition("#")[0] if strategy in ("static", "supplied") else url or ""


def to_chunks(markdown: str, outline: Outline | None, url: str, size: int) -> list[Chunk]:
    """Without an outline that fits, the Markdown's own headings serve, with no anchors."""
    lines = markdown.split("\n")
    if not outline or outline[-1][0] != len(lines):
        outline = _outline_of_headings(lines)
    page, _, fragment = url.partition("#")
    if any(anchor == unquote(fragment) for _, _, anchor in outline):
        url = page
    chunks = []
    repeats: Counter[str] = Counter()
    for section in _joined(list(_sections(lines, outline)), size):
        address = url
        # In a page that scripts route, the fragment is already taken.
        if section.anchor and "#" not in address:
            address += "#" + quote(section.anchor, safe="!$&'*+,/:;=?@", errors="replace")
        for text in cut(section.lines, size):
            identity = "\0".join([address, *section.headings, text])
            repeats[identity] += 1
            named = f"{repeats[identity]}\0{identity}".encode(errors="replace")
            name = blake2b(named, digest_size=16).hexdigest()
            chunks.append(Chunk(name, text, section.headings, address))
    return chunks


def _outline_of_headings(lines: list[str]) -> Outline:
    found = (
        (number, len(heading[1]), "")
        for number, (line, fence) in enumerate(fences(lines))
        if not fence and (heading := _HEADING.match(line))
    )
    return [*found, (len(lines), 0, "")]


def _sections(lines: list[str], outline: Outline) -> Iterator[_Section]:
    path: list[tuple[int, str, str]] = []
    for (start, level, anchor), (end, _, _) in pairwise([(0, 0, ""), *outline]):
        while level and path and path[-1][0] >= abs(level):
            path.pop()
        anchor = anchor or (path[-1][2] if path else "")
        own = lines[start:end]
        if level > 0 and own:
            path.append((level, _title(own[0]), anchor))
        if any(map(str.strip, own)):
            is_only_title = level > 0 and not any(map(str.strip, own[1:]))
            yield _Section([title for _, title, _ in path], anchor, own, is_only_title)


def _joined(sections: list[_Section], size: int) -> Iterator[_Section]:
    """A title with nothing under it goes with the section that follows."""
    waiting: list[str] = []
    for section in sections:
        waiting += section.lines
        is_last = section is sections[-1]
        if is_last or not section.is_only_title or sum(map(len, waiting)) > size // 2:
            yield section._replace(lines=waiting)
            waiting = []


def _title(line: str) -> str:
    text = _BEFORE_TITLE.sub("", without_links(line[: 20 * _LONGEST_TITLE])[0])
    plain = _STYLING.sub(lambda found: found[1] or found[3] or "", text)
    return " ".join(plain.split())[:_LONGEST_TITLE]
