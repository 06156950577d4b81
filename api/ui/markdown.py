"""Markdown as a flat list of steps from which a script builds DOM, so that no HTML is parsed."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import Any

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


def _plain_once_late(state: StateInline, silent: bool) -> bool:
    """An inline rule that takes all the rest as text when the time for parsing is up."""
    if time.thread_time() < state.env["deadline"]:
        return False
    if not silent:
        state.pending += state.src[state.pos : state.posMax]
    state.pos = state.posMax
    return True


_PARSER.inline.ruler.after("text", "plain_once_late", _plain_once_late)


def steps_of(markdown: str, cpu_seconds: float = _MAX_CPU_SECONDS) -> list[Step]:
    return list(_steps(_PARSER.parse(markdown, {"deadline": time.thread_time() + cpu_seconds})))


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
