"""Cuts a section that is too long for one chunk.

The cut is made at the place that breaks the least. Among equals a hash of the words there decides,
not the distance from the start, so that an edit does not move the cuts in the rest of the section.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from lacewing.reading.render.unlinked import MARGIN, fences

_ITEM = re.compile(r"[ >]*(?:[-*+]|\d{1,9}[.)]) ")
_TABLE_RULE = re.compile(r"[ >]*\|(?: ?:?-+:? ?\|)+ *").fullmatch
_FENCE = re.compile(rf"({MARGIN})(`{{3,}}|~{{3,}})")
_SENTENCE_END = re.compile(r"(?<=[.!?;] )|(?<=[。！？])|(?<=<br>)")
_WORD_END = re.compile(r"(?<= )")
_HEADING_START = re.compile(r"#{1,6} ").match
_HASHED = 16


class _Break(IntEnum):
    """What a cut before a piece would part, from the least harm to the most."""

    BLOCKS = 0
    INTRODUCTION = 1
    ITEMS = 2
    PARTS_OF_ITEM = 3
    PARAGRAPHS_OF_CODE = 4
    LINES = 5
    SENTENCES = 6
    WORDS = 7
    TITLE = 8


class _Piece(NamedTuple):
    text: str
    breaks: _Break
    # What a chunk that starts here repeats, and what the chunk before it then ends with.
    opening: str = ""
    closing: str = ""


def cut(lines: list[str], size: int) -> Iterator[str]:
    """Texts of at most `size` characters."""
    if len(whole := _trimmed("\n".join(lines))) <= size:
        yield whole
        return
    pieces = [*_pieces(lines, size), _Piece("", _Break.BLOCKS)]
    offsets = [0, *accumulate(len(piece.text) for piece in pieces)]
    hashes = [crc32(piece.text[:_HASHED].encode(errors="replace")) for piece in pieces]

    def harm(at: int) -> tuple[int, bool, int, int]:
        shorter = min(offsets[at] - offsets[start], offsets[end] - offsets[at])
        breaks, is_scrap = pieces[at].breaks, shorter < size // 4
        # Better to part a sentence from its example than to leave a scrap.
        return max(breaks, _Break.INTRODUCTION if is_scrap else 0), is_scrap, hashes[at], -shorter

    spans = [(0, len(pieces) - 1)]
    while spans:
        start, end = spans.pop()
        opening, closing = pieces[start].opening, pieces[end].closing
        if end - start > 1 and len(opening + closing) + offsets[end] - offsets[start] > size:
            middle = min(range(start + 1, end), key=harm)
            spans += (middle, end), (start, middle)
        elif text := _trimmed("".join(piece.text for piece in pieces[start:end])):
            yield opening + text + closing


def _trimmed(text: str) -> str:
    return text.rstrip().lstrip("\n")


def _pieces(lines: list[str], size: int) -> Iterator[_Piece]:
    before = last_text = header = ""
    in_list = False
    marked = list(fences(lines))
    for number, (line, fence) in enumerate(marked):
        opening = closing = ""
        follows_gap = not before.strip(" >")
        if fence and (found := _FENCE.match(fence)):
            opening, closing = f"{fence}\n", "\n" + re.sub("[^>]", " ", found[1]) + found[2]
            is_edge = before is fence or number + 1 == len(marked) or not marked[number + 1][1]
            breaks = _Break.PARAGRAPHS_OF_CODE if follows_gap else _Break.LINES
            breaks = _Break.TITLE if is_edge else breaks
        elif _TABLE_RULE(line):
            header, breaks = f"{before}\n{line}\n", _Break.TITLE
        elif header and line.lstrip(" >").startswith("|"):
            opening, breaks = header, _Break.TITLE if _TABLE_RULE(before) else _Break.LINES
        elif not line.strip(" >"):
            header, breaks = "", _Break.TITLE
        else:
            is_item = bool(_ITEM.match(line))
            if line.startswith(" ") and in_list:
                breaks = _Break.PARTS_OF_ITEM if follows_gap or is_item else _Break.LINES
            elif is_item and in_list:
                breaks = _Break.ITEMS
            elif not follows_gap:
                breaks = _Break.LINES
            elif _HEADING_START(last_text):
                breaks = _Break.PARTS_OF_ITEM
            elif last_text.endswith((":", "：", "**")) or line.startswith("```"):
                breaks = _Break.INTRODUCTION
            else:
                breaks = _Break.BLOCKS
            in_list = is_item or (in_list and line.startswith(" "))
        if len(opening + closing) > size * 3 // 4:
            opening = closing = ""
        room = size - len(opening + closing)
        if len(line) < room:
            yield _Piece(line + "\n", breaks, opening, closing)
        else:
            for at, (text, inner) in enumerate(_parts(line + "\n", room)):
                yield _Piece(text, inner if at else breaks, opening, closing)
        before, last_text = line, line if line.strip(" >") else last_text


def _parts(line: str, room: int) -> Iterator[tuple[str, _Break]]:
    for sentence in filter(None, _SENTENCE_END.split(line)):
        breaks = _Break.SENTENCES
        for word in [sentence] if len(sentence) <= room else _WORD_END.split(sentence):
            for start in range(0, len(word), room):
                yield word[start : start + room], breaks
                breaks = _Break.WORDS
