"""A body that the caller gives, in place of one that is fetched."""

from base64 import b64decode

from lacewing.reading.formats.readers import document_types
from lacewing.reading.source import Source

_TEXT_TYPES = {
    "html": "text/html",
    "htm": "text/html",
    "md": "text/markdown",
    "markdown": "text/markdown",
}


def file_source(body: bytes, name: str, url: str | None) -> Source:
    """A file's name is all that it has for a Content-Type."""
    extension = name.rpartition(".")[2].lower()
    content_type = _TEXT_TYPES.get(extension) or document_types().get(extension)
    return Source(body=body, url=url, requested_url=url, content_type=content_type)


def supplied_source(
    url: str | None, html: str | None = None, file: str = "", filename: str = ""
) -> Source:
    """From the fields of a request."""
    if html is None:
        return file_source(b64decode(file), filename, url)
    return Source(body=html, url=url, requested_url=url, content_type="text/html")
