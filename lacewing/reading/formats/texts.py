"""Plain text, Markdown and JSON."""

import json
import re
from html import escape

from lacewing.reading.formats.body import Body
from lacewing.reading.formats.markup import code_block, document
from lacewing.reading.metadata.web_urls import web_url

_BLANK_LINES = re.compile(r"\n\s*\n")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(.*?\n)---\n", re.DOTALL)
_FRONT_MATTER_FIELD = re.compile(r"^(title|description|author|date): *(.+)", re.MULTILINE)
# Code comes first, so that what looks like a link inside it is passed over.
_CODE_OR_TARGET = re.compile(
    r"^[ \t]*+(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^[ \t]*+(?P=fence)|\Z)|`[^`\n]*+`"
    r"|(?P<before>\]\(|^\[[^\]^\n]++\]: +)(?P<target>[^\s()<>]++)(?=[\s)]|\Z)",
    re.MULTILINE,
)
_JSON_TOKEN = re.compile(r'"(?>[^"\\]++|\\.)*+"|\{\s*+\}|\[\s*+\]|[^\s"{}\[\],:]++|\S')
_MAX_JSON_INDENT = 20


def plain_body(text: str, media_type: str) -> Body:
    verbatim = with_plain_line_ends(text)
    paragraphs = (escape(part).replace("\n", "<br>") for part in _BLANK_LINES.split(verbatim))
    html = document(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return Body(media_type=media_type, html=html, raw=text, is_checked=True, verbatim=verbatim)


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()


def markdown_to_html(text: str) -> str:
    # Loaded only in a process that meets Markdown.
    from markdown_it import MarkdownIt

    about = {}
    if match := _FRONT_MATTER.match(text):
        about = {key: value.strip("\"' ") for key, value in _FRONT_MATTER_FIELD.findall(match[1])}
        text = text[match.end() :]
    return document([MarkdownIt().enable(["table", "strikethrough"]).render(text)], about)


def with_absolute_links(markdown: str, url: str | None) -> str:
    def resolve(match: re.Match[str]) -> str:
        absolute = web_url(match["target"], url)
        return match["before"] + absolute if absolute else match[0]

    return _CODE_OR_TARGET.sub(resolve, markdown) if url else markdown


def json_to_html(text: str) -> str:
    return document([code_block(_indented(text), "json")])


def _indented(text: str) -> str:
    """Works on tokens: loading and dumping would round long numbers and drop repeated keys."""
    parts, depth = [], 0
    for token in _JSON_TOKEN.findall(text):
        if token in ("}", "]"):
            depth -= 1
            parts += [_new_line(depth), token]
        elif token in ("{", "[", ","):
            depth += token != ","
            parts += [token, _new_line(depth)]
        elif token == ":":
            parts.append(": ")
        else:
            parts.append(_readable(token) if "\\u" in token else token)
    return "".join(parts)


def _new_line(depth: int) -> str:
    return "\n" + "  " * min(depth, _MAX_JSON_INDENT)


def _readable(string: str) -> str:
    """A JSON string with its letters as letters, not as escapes."""
    written = json.dumps(json.loads(string), ensure_ascii=False)
    return written.encode(errors="backslashreplace").decode()
