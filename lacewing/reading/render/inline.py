"""The inline content of a block as Markdown."""

import re
from typing import Final

from lacewing.reading.blocks import BREAK, Block
from lacewing.reading.render.escaping import escape_pieces, escape_tex, escape_text, escape_url
from lacewing.reading.white_space import collapsed

_EMPHASIS: Final = {"strong": "**", "em": "*", "del": "~~"}
_BACKTICKS: Final = re.compile(r"`+")


def inline_markdown(block: Block, *, bold: bool = False) -> str:
    """The block's content, with a newline for each line break. `bold` says that it is already."""
    if not block.marks:
        return escape_text(block.text)
    pieces = block.pieces
    parts = escape_pieces(block, pieces)
    pictures = 0
    for style, start, end, target in block.marks:
        if style == "image":
            alt = escape_text(block.pictures[pictures].alt, in_brackets=True)
            pictures += 1
            parts[start] = f" ![{alt}]({escape_url(target)}) "
            continue
        source = pieces if style in ("code", "math") else parts
        inner = source[start] if end - start == 1 else "".join(source[start:end])
        core = inner.strip()
        if BREAK in core:
            # Line breaks at its ends are trimmed like white space.
            spaced = inner.replace(BREAK, " ")
            core = inner[len(spaced) - len(spaced.lstrip()) : len(spaced.rstrip())]
        if not core or (bold and style == "strong"):
            styled = core
        elif style == "code":
            styled = code_span(core)
        elif style == "link":
            styled = f"[{core}]({escape_url(target)})"
            if start and parts[start - 1].endswith("!"):
                parts[start - 1] = parts[start - 1][:-1] + "\\!"
        elif style in _EMPHASIS:
            before = pieces[start - 1][-1:] if start and inner[0] == core[0] else ""
            after = pieces[end][:1] if end < len(pieces) and inner[-1] == core[-1] else ""
            styled = _emphasis(core, _EMPHASIS[style], before, after)
        elif style == "math":
            styled = f"${escape_tex(core)}$"
        elif style == "footnote":
            styled = f"[^{target}]"
            if end < len(parts) and parts[end].startswith(("(", ":")):
                parts[end] = "\\" + parts[end]
        else:
            styled = core if core.startswith("[^") else f"<{style}>{core}</{style}>"
        # White space goes outside the markers, where Markdown needs it.
        parts[end - 1] = styled if len(core) == len(inner) else inner.replace(core, styled, 1)
        for emptied in range(start, end - 1):
            parts[emptied] = ""
    markdown = collapsed("".join(parts))
    if BREAK in markdown:
        return "\n".join(filter(None, map(str.strip, markdown.split(BREAK))))
    return markdown


def _emphasis(core: str, marker: str, before: str, after: str) -> str:
    """A marker between a letter and punctuation is not read as one, so the words stay plain."""
    if (before.isalnum() and not core[0].isalnum()) or (after.isalnum() and not core[-1].isalnum()):
        return core
    return f"{marker}{core}{marker}"


def code_span(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    fence = "`" * (longest_backtick_run(code) + 1)
    return f"{fence} {code} {fence}"


def longest_backtick_run(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0)
