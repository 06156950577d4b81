"""Markdown without link targets or images."""

import re
from collections.abc import Iterable, Iterator

from lacewing.reading.render.outline import Outline

# What a list item or a quotation puts before a line.
MARGIN = r"(?>[ >]|[-*+] |\d{1,9}[.)] )*+"
_FENCE = re.compile(rf"{MARGIN}(`{{3,}}+(?=[^`]*$)|~{{3,}}+)(.*)")
_ONLY_MARGIN = re.compile(rf"{MARGIN}(?:[-*+]|\d+[.)]|#+)? *").fullmatch
_TARGET = r"\((?P<target>(?>\\.|[^()\\]|\([^()]*+\))*+)\)"
_CODE = r"(?<!`)(?P<ticks>`++).{1,2000}?(?<!`)(?P=ticks)(?!`)"
_LABEL = r"(?>\\.|`[^`]{0,300}+`|[^\[\]\\]|\[(?>\\.|[^\[\]\\])*+\])*+"
_LINK = re.compile(rf"(?=[\\`!\[])(?:\\.|{_CODE}|(?P<image>!)?\[(?P<label>{_LABEL})\]{_TARGET})")


def fences(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each line, with the line that opened the code block that it is in or closes, if any."""
    opening = marks = ""
    for line in lines:
        found = _FENCE.match(line) if "```" in line or "~~~" in line else None
        yield line, opening
        if found and not opening:
            opening, marks = line, found[1]
        elif found and found[1].startswith(marks) and not found[2].strip():
            opening = "" if line.lstrip(" >").startswith(marks) else opening


def without_links(
    markdown: str, outline: Outline | None = None, links: list[tuple[str, str]] | None = None
) -> tuple[str, Outline]:
    """The outline is moved to match. `links` is given the target and the words of each link."""

    def words(found: re.Match[str]) -> str:
        if found["target"] is None:
            return found[0]
        if found["image"]:
            return ""
        label = (
            _LINK.sub(words, found["label"]).strip() if "](" in found["label"] else found["label"]
        )
        if links is not None:
            links.append((found["target"], label))
        return label

    if "](" not in markdown:
        return markdown, outline or []
    kept: list[str] = []
    moved: list[int] = []
    was_dropped = False
    for line, fence in fences(markdown.split("\n")):
        moved.append(len(kept))
        if not fence and "](" in line:
            line = _LINK.sub(words, line)
            if was_dropped := bool(_ONLY_MARGIN(line)):
                continue
        elif was_dropped:
            was_dropped = False
            if not line.strip(" >") and not (kept and kept[-1].strip(" >")):
                continue
        kept.append(line)
    while kept and not kept[-1]:
        kept.pop()
    moved.append(len(kept))
    if not outline or outline[-1][0] != len(moved) - 1:
        return "\n".join(kept), []
    # A title that was only an image is gone, and its section with it.
    return "\n".join(kept), [
        (min(moved[line], len(kept)), level, anchor)
        for line, level, anchor in outline
        if level <= 0 or moved[line] < moved[line + 1]
    ]
