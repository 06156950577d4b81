"""Opens a body of any readable kind as HTML."""

from dataclasses import dataclass, field

from w3lib.encoding import html_to_unicode

from lacewing.problems import Code, Problem
from lacewing.reading.formats import texts
from lacewing.reading.formats.sniffing import (
    Kind,
    binary_name,
    is_mhtml,
    is_pdf,
    kind_of_text,
    media_type_of,
)
from lacewing.reading.formats.xml import xml_to_html
from lacewing.reading.metadata.web_urls import web_url
from lacewing.reading.source import Source
from lacewing.reading.tags import count_tags

# Each is a few tenths of a second of reading.
_HEAVY_HTML_BYTES = 2_000_000
_HEAVY_OTHER_BYTES = 200_000
_HEAVY_TAGS = 30_000


@dataclass(frozen=True, kw_only=True)
class Body:
    media_type: str
    # The body itself if it is HTML; else simple HTML made from it, all of which is content.
    html: str
    # The decoded body. A PDF has none, so its HTML stands in.
    raw: str
    is_html: bool = False
    # Whether `html` is all our own markup, or of parts that were each held to the parser's limits.
    is_checked: bool = False
    # The address that a saved page says it came from.
    saved_from: str | None = None
    # The text of a body that is already as good as Markdown.
    verbatim: str | None = None
    warnings: list[str] = field(default_factory=list)


def is_heavy(source: Source) -> bool:
    """Whether reading takes long enough to belong in another process."""
    is_html = "html" in media_type_of(source.content_type or "text/html")
    limit = _HEAVY_HTML_BYTES if is_html else _HEAVY_OTHER_BYTES
    return len(source.body) > limit or is_pdf(source.body) or _is_dense(source.body)


def _is_dense(body: bytes | str) -> bool:
    if len(body) < 3 * _HEAVY_TAGS:
        return False
    markup = body.encode(errors="replace") if isinstance(body, str) else body
    return count_tags(markup) > _HEAVY_TAGS


def open_body(source: Source) -> Body:
    try:
        return _open(source)
    except Problem as problem:
        if (source.status or 0) < 400:
            problem.target_status = source.status
            raise
        # The status says more than the unreadable body that came with it.
        return Body(media_type=Kind.HTML.value, html="", raw="", is_html=True)


def decode(content_type: str | None, body: bytes) -> tuple[str, str]:
    """The body's encoding, found as a browser finds it, and its text."""
    # w3lib 2.6 panics, with no `Exception`, on a body that is cut off just there.
    return html_to_unicode(content_type, body + b"\n" if body[-5:].lower() == b"<meta" else body)


def _open(source: Source) -> Body:
    body, declared = source.body, media_type_of(source.content_type)
    if isinstance(body, bytes) and is_pdf(body):
        # PDFium is loaded only in a process that meets a PDF.
        from lacewing.reading.formats.pdf import pdf_to_html

        html, warnings = pdf_to_html(body)
        return Body(
            media_type=Kind.PDF.value, html=html, raw=html, is_checked=True, warnings=warnings
        )
    if name := binary_name(body):
        raise Problem(Code.UNSUPPORTED, f"The body is {name}.")
    if isinstance(body, bytes):
        if is_mhtml(body):
            return _open_mhtml(body)
        body = decode(source.content_type, body)[1]
    elif not body.isascii():
        # A lone surrogate could not be written out again.
        body = body.encode(errors="ignore").decode()
    text = body.removeprefix("\ufeff")
    kind = kind_of_text(text, declared)
    if kind is Kind.BINARY:
        raise Problem(Code.UNSUPPORTED, f"The body is binary ({declared or 'no type given'}).")
    if kind is Kind.HTML:
        return Body(media_type=kind.value, html=text, raw=text, is_html=True)
    if not text.strip():
        raise Problem(Code.EMPTY, "The body is empty.", hint="Check the URL or the file.")
    return _open_text(text, kind, declared, source.url)


def _open_mhtml(body: bytes) -> Body:
    # The mail parser is loaded only in a process that meets such a file.
    from lacewing.reading.formats.mhtml import saved_page

    html, content_type, address = saved_page(body)
    text, url = decode(content_type, html)[1], web_url(address, None)
    return Body(media_type=Kind.HTML.value, html=text, raw=text, is_html=True, saved_from=url)


def _open_text(text: str, kind: Kind, declared: str, url: str | None) -> Body:
    media_type = _named(kind, declared)
    if kind in (Kind.JSON, Kind.XML):
        html = texts.json_to_html(text) if kind is Kind.JSON else xml_to_html(text)
        return Body(media_type=media_type, html=html, raw=text, is_checked=True)
    verbatim = text.replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()
    if kind is Kind.MARKDOWN:
        html, verbatim = texts.markdown_to_html(verbatim), texts.with_absolute_links(verbatim, url)
    else:
        html = texts.text_to_html(verbatim)
    # Markdown may hold HTML.
    is_checked = kind is not Kind.MARKDOWN
    return Body(
        media_type=media_type, html=html, raw=text, is_checked=is_checked, verbatim=verbatim
    )


def _named(kind: Kind, declared: str) -> str:
    """The declared type where it is a more exact name for the kind, as `text/csv` is."""
    fits = declared.startswith("text/") if kind is Kind.TEXT else kind.name.lower() in declared
    return declared if fits else kind.value
