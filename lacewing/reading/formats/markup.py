"""Writes the simple HTML that other formats are read through. Text stays text."""

from collections.abc import Iterable, Mapping
from html import escape

# The attribute of a table that is known to hold data, however long its cells are.
KNOWN_TABLE = "data-lacewing-table"


def element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"


def link(url: str, text: str) -> str:
    return f'<a href="{escape(url)}">{escape(text)}</a>'


def code_block(text: str, language: str = "") -> str:
    return f'<pre><code class="language-{language}">{escape(text)}</code></pre>'


def located(**place: int | str) -> str:
    """The attributes that say which `page`, `sheet` or `slide` an element's blocks are on."""
    return "".join(
        f' data-{name.replace("_", "-")}="{escape(str(value))}"' for name, value in place.items()
    )


def document(parts: Iterable[str], about: Mapping[str, str | None] | None = None) -> str:
    """`about` holds the title and the values of `<meta>` tags, by name."""
    head = [
        element("title", value)
        if name == "title"
        else f'<meta name="{escape(name)}" content="{escape(value)}">'
        for name, value in (about or {}).items()
        if value
    ]
    return "\n".join(["<!DOCTYPE html><html><head>", *head, "</head><body>", *parts, "</body>"])
