"""Estimates what a page's nesting would cost the HTML parser, by a rough model of its stack."""

import re
from functools import cache
from typing import Final

from lacewing.problems import Code, Problem
from lacewing.reading.tags import BOXES

MAX_DEPTH: Final = 10_000
MAX_MEAN_DEPTH: Final = 1_000
MAX_MEAN_UNCLOSED_STYLES: Final = 10

STYLES: Final = frozenset(
    {"b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"}
)
_INLINE: Final = ("span", "a", "code", "em", "strong", "b", "i")
_VOID: Final = frozenset({
    "area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "param",
    "source", "track", "wbr",
})  # fmt: skip
_ENDED_BY_THE_NEXT: Final = frozenset(
    {"p", "li", "dd", "dt", "td", "th", "tr", "option", "rt", "rp"}
)
_WALLS: Final = BOXES - _ENDED_BY_THE_NEXT


@cache
def _tag_pattern() -> re.Pattern[str]:
    """A tag, with the text and the closed inline elements after it, which leave nothing open."""
    run = "[^<]*+"
    for _ in range(2):
        closed = "|".join(rf"{name}(?> [^<>]*+)?+>{run}</{name}>" for name in _INLINE)
        run = rf"[^<]*+(?><(?-i:{closed})[^<]*+)*+"
    return re.compile(
        r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)"
        rf"|(/?)([a-z][^\s/<>]*+)([^<>]*+)({run}))",
        re.I | re.S | re.A,
    )


def check_nesting(html: str, tags: int) -> None:
    """`tags` is the number that the means are taken over."""
    elements = _OpenElements()
    searched = reopened = 0
    for match in _tag_pattern().finditer(html):
        _, slash, name, attributes, run = match.groups()
        if name is None:
            continue
        if slash:
            elements.close(name.lower())
        else:
            elements.open(name.lower(), attributes)
        depth, in_run = len(elements.stack), run.count("<")
        searched += depth * (1 + in_run)
        if in_run or not slash:
            reopened += len(elements.abandoned_styles)
        if depth > MAX_DEPTH or searched > MAX_MEAN_DEPTH * tags:
            raise Problem(
                Code.TOO_COMPLEX,
                f"The page nests its elements too deeply; the limit is {MAX_DEPTH:,} levels,"
                f" and {MAX_MEAN_DEPTH:,} on average in a large page.",
            )
    if reopened > MAX_MEAN_UNCLOSED_STYLES * tags:
        raise Problem(
            Code.TOO_COMPLEX,
            "The page leaves too many different styles, such as <font>, unclosed; the limit is"
            f" {MAX_MEAN_UNCLOSED_STYLES} on average in a large page.",
        )


class _OpenElements:
    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.abandoned_styles: set[tuple[str, str]] = set()
        self._counts: dict[str, int] = {}

    def open(self, name: str, attributes: str) -> None:
        if name in _VOID or (attributes.endswith("/") and name not in BOXES):
            return
        if name in _ENDED_BY_THE_NEXT or name == "a":
            self.close(name)
        self.stack.append((name, attributes))
        self._counts[name] = self._counts.get(name, 0) + 1

    def close(self, name: str) -> None:
        stack = self.stack
        while self._counts.get(name) and (name in _WALLS or stack[-1][0] not in _WALLS):
            closed = stack.pop()
            self._counts[closed[0]] -= 1
            if closed[0] == name:
                break
            if closed[0] in STYLES:
                self.abandoned_styles.add(closed)
        if name in ("td", "th"):
            self.abandoned_styles.clear()
