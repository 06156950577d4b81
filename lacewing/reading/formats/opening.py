"""Opens a body of any readable kind as HTML."""

from codecs import BOM_UTF8

from lacewing.problems import Code, Problem
from lacewing.reading.formats import texts
from lacewing.reading.formats.body import Body, decode
from lacewing.reading.formats.readers import format_of
from lacewing.reading.formats.sniffing import Kind, binary_name, kind_of_text, media_type_of
from lacewing.reading.formats.xml import xml_to_html
from lacewing.reading.source import Source
from lacewing.reading.tags import count_tags

# Each is a few tenths of a second of reading.
_HEAVY_HTML_BYTES = 2_000_000
_HEAVY_OTHER_BYTES = 200_000
_HEAVY_TAGS = 30_000


def is_heavy(source: Source) -> bool:
    """Whether reading takes long enough to belong in another process."""
    is_html = "html" in media_type_of(source.content_type or "text/html")
    limit = _HEAVY_HTML_BYTES if is_html else _HEAVY_OTHER_BYTES
    if len(source.body) > limit or _is_dense(source.body):
        return True
    return bool((file_format := format_of(source)) and file_format.is_heavy)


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


def _open(source: Source) -> Body:
    body, declared = source.body, media_type_of(source.content_type)
    if isinstance(body, bytes) and (file_format := format_of(source)):
        return file_format.open(body, source)
    if name := binary_name(body):
        raise Problem(Code.UNSUPPORTED, f"The body is {name}.")
    text, encoded = _in_both_forms(body, source.content_type)
    kind = kind_of_text(text, declared)
    if kind is Kind.BINARY:
        raise Problem(Code.UNSUPPORTED, f"The body is binary ({declared or 'no type given'}).")
    if kind is Kind.HTML:
        return Body(media_type=kind.value, html=text, raw=text, encoded=encoded, is_html=True)
    if not text.strip():
        raise Problem(Code.EMPTY, "The body is empty.", hint="Check the URL or the file.")
    return _open_text(text, kind, declared, source.url)


def _in_both_forms(body: bytes | str, content_type: str | None) -> tuple[str, bytes | None]:
    """The text without a byte order mark, and its UTF-8 unless that would be extra work."""
    if isinstance(body, str):
        text = body.removeprefix("\ufeff")
        try:
            return text, text.encode()
        except UnicodeEncodeError:
            # A lone surrogate could not be written out again.
            return text.encode(errors="ignore").decode().removeprefix("\ufeff"), None
    encoding, text = decode(content_type, body)
    is_as_sent = encoding == "utf-8" and "\ufffd" not in text and not body.startswith(BOM_UTF8)
    return text.removeprefix("\ufeff"), body if is_as_sent else None


def _open_text(text: str, kind: Kind, declared: str, url: str | None) -> Body:
    media_type = _named(kind, declared)
    if kind in (Kind.JSON, Kind.XML):
        html = texts.json_to_html(text) if kind is Kind.JSON else xml_to_html(text)
        return Body(media_type=media_type, html=html, raw=text, is_checked=True)
    if kind is not Kind.MARKDOWN:
        return texts.plain_body(text, media_type)
    markdown = texts.with_plain_line_ends(text)
    html, verbatim = texts.markdown_to_html(markdown), texts.with_absolute_links(markdown, url)
    # Markdown may hold HTML, so it is not yet checked.
    return Body(media_type=media_type, html=html, raw=text, verbatim=verbatim)


def _named(kind: Kind, declared: str) -> str:
    """The declared type where it is a more exact name for the kind, as `text/css` is."""
    fits = declared.startswith("text/") if kind is Kind.TEXT else kind.name.lower() in declared
    return declared if fits else kind.value
