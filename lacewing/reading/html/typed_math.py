r"""TeX that stands in a page's text, as `\(x\)` or `$\pi$`, for a script to typeset."""

import re
from typing import Final

from lacewing.reading.blocks import SEAM, Block, Mark

_DELIMITED: Final = re.compile(
    r"\\\(((?:(?!\\\().){1,2000}?)\\\)|\\\[((?:(?!\\\[).){1,4000}?)\\\]"
    r"|\$\$([^$]{1,4000})\$\$|\$(?!\s)([^$]{1,500})(?<!\s)\$(?!\d)",
    re.S,
)
_DISPLAY_GROUPS: Final = (2, 3)
_BARE_DOLLARS: Final = 4
# Backslashed brackets are also regular expressions, and dollars are also money.
_SURELY_TEX: Final = re.compile(r"\\[A-Za-z]{2}|[_^]\{")
_LIKELY_TEX: Final = re.compile(r"\\[A-Za-z]{2}|\w[_^]\S|=|\A\w{1,3}\Z")


def mark_typed_math(block: Block) -> None:
    """Give each formula in the block a mark, so that it is not escaped like prose."""
    if "$" not in block.text and "\\" not in block.text:
        return
    whole = _DELIMITED.fullmatch(block.text)
    if whole and whole.lastindex in _DISPLAY_GROUPS and not block.marks and (tex := _tex(whole)):
        block.kind, block.text, block.seamed = "math", " ".join(tex.split()), ""
        return
    literal = {
        index
        for style, start, end, _ in block.marks
        if style in ("code", "math")
        for index in range(start, end)
    }
    pieces: list[str] = []
    formulas: list[Mark] = []
    moved_to: list[int] = []
    for index, piece in enumerate(block.pieces):
        moved_to.append(len(pieces))
        position = 0
        for match in () if index in literal else _DELIMITED.finditer(piece):
            if tex := _tex(match):
                pieces += piece[position : match.start()], tex
                formulas.append(("math", len(pieces) - 1, len(pieces), ""))
                position = match.end()
        pieces.append(piece[position:])
    moved_to.append(len(pieces))
    moved = [(style, moved_to[start], moved_to[end], to) for style, start, end, to in block.marks]
    block.seamed, block.marks = SEAM.join(pieces), tuple(formulas + moved)


def with_formulas_unbroken(text: str) -> str:
    """A newline within a formula is only a space, even where newlines are shown."""
    if "\\" not in text and "{" not in text:
        return text
    return _DELIMITED.sub(lambda tex: tex[0].replace("\n", " ") if _tex(tex) else tex[0], text)


def _tex(match: re.Match[str]) -> str | None:
    tex = match[match.lastindex or 0].strip()
    pattern = _SURELY_TEX if match.lastindex == _BARE_DOLLARS else _LIKELY_TEX
    return tex if pattern.search(tex) else None
