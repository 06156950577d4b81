"""Markdown as a flat list of steps from which a script builds DOM, so that no HTML is parsed."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# Parsing holds a thread of the API. Ordinary text takes a third of this at most.
_MAX_CPU_SECONDS = 0.5
_MAX_NESTING = 30

# Text, or a tag's name with its attributes, or "/" and the name of the tag to close.
Step = str | tuple[str, Any]

_PARSER = MarkdownIt("js-default", {"html": True, "maxNesting": _MAX_NESTING})
# A footnote's definition looks like a link's, and would vanish.
_PARSER.disable(["html_block", "reference"])
# Lacewing's Markdown uses these tags and no others.
_PLAIN_TAG = re.compile(r"<(/?)(su[bp])>|<br ?/?>")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def _plain_once_late(state: StateInline, silent: bool) -> bool:
    """An inline rule that takes all the rest as text when the time for parsing is up."""
    if time.thread_time() < state.env["deadline"]:
        return False
    if not silent:
        state.pending += state.src[state.pos : state.posMax]
    state.pos = state.posMax
    return True


_PARSER.inline.ruler.after("text", "plain_once_late", _plain_once_late)


class Layout(NamedTuple):
    steps: list[Step]
    # The Markdown to put before the next part.
    carried: str


def lay_out(markdown: str, is_cut: bool = False, cpu_seconds: float = _MAX_CPU_SECONDS) -> Layout:
    tokens = _PARSER.parse(markdown, {"deadline": time.thread_time() + cpu_seconds})
    end, carried = _mend_cut(tokens, _LINE.findall(markdown)) if is_cut else (len(tokens), "")
    return Layout(list(_steps(tokens[:end])), carried)


def _mend_cut(tokens: Sequence[Token], lines: list[str]) -> tuple[int, str]:
    """How many tokens to show, and what to carry so that the next part parses as in the whole.

    The block that was cut goes to the next part. If it is most of this one, it is shown, and the
    next part opens it again.
    """
    room = sum(map(len, lines)) // 2
    starts = [
        (index, token.map[0])
        for index, token in enumerate(tokens)
        if token.map and token.level == (token.type == "list_item_open")
    ]
    if not starts:
        return len(tokens), ""
    index, line = starts[-1]
    choices = [(index, lines[line:])]
    if len(starts) > 1 and tokens[starts[-2][0]].type == "heading_open":
        choices.insert(0, (starts[-2][0], lines[starts[-2][1] :]))
    choices.append((len(tokens), lines[_opening(tokens[index:], len(lines))]))
    carried = ((end, "".join(moved)) for end, moved in choices)
    return next(((end, text) for end, text in carried if len(text) <= room), (len(tokens), ""))


def _opening(tokens: Sequence[Token], line_count: int) -> slice:
    """The lines that open the code or table that is still open at the end."""
    for token in tokens:
        first, end = token.map or (0, 0)
        if end == line_count and token.type == "table_open":
            return slice(first, first + 2)
        if end == line_count and token.type == "fence":
            is_closed = len(_LINE.findall(token.content)) < end - first - 1
            return slice(0) if is_closed else slice(first, first + 1)
    return slice(0)


def _steps(tokens: Sequence[Token]) -> Iterator[Step]:
    for token in tokens:
        if token.hidden:
            continue
        match token.type:
            case "inline":
                yield from _steps(token.children or ())
            case "html_inline" if tag := _PLAIN_TAG.fullmatch(token.content):
                yield ("/", tag[2]) if tag[1] else (tag[2] or "br", {})
            case "text" | "html_inline":
                yield token.content
            case "softbreak":
                yield "\n"
            case "image":
                alt = "".join(child.content for child in token.children or ())
                yield "img", {"src": token.attrs["src"], "alt": alt}
            case "code_inline" | "code_block" | "fence":
                name = "code" if token.type == "code_inline" else "pre"
                yield from ((name, {}), token.content, ("/", name))
            case _:
                yield ("/", token.tag) if token.nesting < 0 else (token.tag, token.attrs)
