"""Keeps a page's text from being read as Markdown or HTML, with as few backslashes as will do."""

import re
from functools import cache
from typing import Final

from lacewing.reading.blocks import SEAM, Block

# Where each character would be markup. Each pattern starts with its character, for speed.
_HAZARDS: Final = {
    "\\": r"\\(?![^\W_]| [^\s\x00\x01])",
    "`": "`",
    "*": r"\*(?:(?<! \*)|(?! ))",
    "_": r"_(?:(?<![^\W_]_)|(?![^\W_]))(?:(?<! _)|(?! ))",
    "~": r"~(?:(?<! ~)|(?! ))",
    "<": r"<(?=[A-Za-z/!?\x01]|[^\s<>@]{1,64}@)",
    "&": r"&(?=[#\w\x01]{1,40};)",
    "]": r"\](?=\x01*\()",
    "[": r"\[(?=\x01*\^)",
}
# These mean nothing without a partner: another of their own, or a marker of these styles.
_PAIRED: Final = {"*": ("strong", "em"), "~": ("del",), "_": ()}
_BRACKET: Final = re.compile(r"\\.|[\[\]]", re.S)
_LINE_START: Final = re.compile(
    r"(?=#{1,6}(?: |$)|>|[-+*](?: |$)|~~~|[|: ]*+[-=_*][-=_*|: ]*+$|"
    r"\[(?!\^)(?>[^\]\\]++|\\.)*+\]:)"
    r"|[0-9]{1,9}(?=[.)](?: |$))",
    re.MULTILINE,
).match
_RISKY_FIRST: Final = frozenset("#>-+*~=_|:[0123456789")
_URL_ESCAPES: Final = {ord(char): f"%{ord(char):02X}" for char in ' \t\n\r()<>\\`"|'}
_PLAIN_URL: Final = re.compile(r"[!#-'*-:=?-Z_a-z~]*+").fullmatch
_BALANCED: Final = re.compile(
    r"[^\s()<>\\`\"|;]*(?:\([^\s()<>\\`\"|;]*\)[^\s()<>\\`\"|;]*)+"
).fullmatch
_TEX_HAZARD: Final = re.compile(r"<(?=\S)|\](?=[(:])")


def escape_text(text: str, *, in_brackets: bool = False) -> str:
    if not _has_hazard(text):
        return text
    return _escape_brackets(_escape(text, None)) if in_brackets else _escape(text, set())


def escape_pieces(block: Block, pieces: list[str]) -> list[str]:
    """The block's pieces, escaped, but for those of code and math."""
    pieces = pieces.copy()
    if not _has_hazard(block.text):
        return pieces
    for style, start, end, _ in block.marks:
        if style in ("code", "math", "footnote"):
            pieces[start:end] = "0" * (end - start)
    joined = SEAM.join(pieces)
    if not _has_hazard(joined):
        return pieces
    pieces = _escape(joined, {mark[0] for mark in block.marks}).split(SEAM)
    if "[" in joined or "]" in joined:
        for style, start, end, _ in block.marks:
            if style == "link":
                pieces[start:end] = map(_escape_brackets, pieces[start:end])
    return pieces


def _has_hazard(text: str) -> bool:
    # Four times as fast as a pattern of them.
    return (
        "_" in text or "*" in text or "[" in text or "]" in text or "<" in text or "&" in text
        or "\\" in text or "`" in text or "~" in text
    )  # fmt: skip


def _escape(text: str, styles: set[str] | None) -> str:
    """`styles` are those of the markers around the text; None if they are unknown."""
    present = ""
    for char in _HAZARDS:
        if char in text and (
            styles is None
            or char not in _PAIRED
            or text.count(char) > 1
            or not styles.isdisjoint(_PAIRED[char])
        ):
            present += char
    return _pattern(present).sub(lambda match: "\\" + match[0], text) if present else text


@cache
def _pattern(chars: str) -> re.Pattern[str]:
    return re.compile("|".join(_HAZARDS[char] for char in chars))


def _escape_brackets(escaped: str) -> str:
    return _BRACKET.sub(lambda match: match[0] if match[0][1:] else "\\" + match[0], escaped)


def escape_line_start(text: str) -> str:
    """Stop a text's first line from opening a heading, list, quotation, rule or definition."""
    if text[:1] in _RISKY_FIRST and (number := _LINE_START(text)):
        return f"{number[0]}\\{text[number.end() :]}"
    return text


def escape_url(url: str) -> str:
    if _PLAIN_URL(url) or _BALANCED(url):
        return url
    return re.sub(r"&(?=#?\w+;)", "&amp;", "".join(url.translate(_URL_ESCAPES).split()))


def escape_tex(tex: str) -> str:
    """TeX ignores spaces, so they can break up what a reader without math would take as markup."""
    return _TEX_HAZARD.sub(r"\g<0> ", tex).replace("`", "‘")
