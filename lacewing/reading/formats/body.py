"""A body, opened as HTML."""

from dataclasses import dataclass, field
from typing import Self

from w3lib.encoding import html_to_unicode


@dataclass(frozen=True, kw_only=True)
class Body:
    media_type: str
    # The body itself if it is HTML; else simple HTML made from it, all of which is content.
    html: str
    # The decoded body. A document has none, so its HTML stands in.
    raw: str
    # `html` in UTF-8, if that is at hand.
    encoded: bytes | None = None
    is_html: bool = False
    # Whether it is a PDF, an Office file or the like.
    is_document: bool = False
    # Whether `html` is all our own markup, or of parts that were each held to the parser's limits.
    is_checked: bool = False
    # The address that a saved page says it came from.
    saved_from: str | None = None
    # The text of a body that is already as good as Markdown.
    verbatim: str | None = None
    warnings: list[str] = field(default_factory=list)
    # Whether some of it went unread that another try might read.
    is_partial: bool = False

    @classmethod
    def of_document(cls, media_type: str, html: str, warnings: list[str]) -> Self:
        return cls(
            media_type=media_type,
            html=html,
            raw=html,
            is_document=True,
            is_checked=True,
            warnings=warnings,
        )


def decode(content_type: str | None, body: bytes) -> tuple[str, str]:
    """The body's encoding, found as a browser finds it, and its text."""
    # w3lib 2.6 panics, with no `Exception`, on a body that is cut off just there.
    return html_to_unicode(content_type, body + b"\n" if body[-5:].lower() == b"<meta" else body)
