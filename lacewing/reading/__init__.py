"""Reading: from the bytes of a body to a `Page`, with no network."""

from typing import Any

from lacewing.options.reading import ReadingOptions
from lacewing.page import Page
from lacewing.problems import invalid
from lacewing.reading.pipeline import read_page
from lacewing.reading.source import Source
from lacewing.urls import clean_url

_DEFAULTS = ReadingOptions(formats=["markdown", "text"])


def read(html: bytes | str, url: str | None = None, **options: Any) -> Page:
    """Read a page that you already have. `url` resolves its links; nothing is fetched.

    The options are those of a scrape that concern reading. Raises `Problem`.
    """
    source = Source(body=html, url=clean_url(url) if url else None)
    return read_page(source, _checked(options) if options else _DEFAULTS)


def _checked(options: dict[str, Any]) -> ReadingOptions:
    # Marshmallow takes longer to import than a page takes to read.
    from lacewing.options.schema import load

    checked = load(ReadingOptions, {"formats": _DEFAULTS.formats, **options})
    if "json" in checked.formats:
        raise invalid(
            "The format json needs a language model, and `read` uses no network.",
            "Use the client's `scrape_html`, or the formats `product` and `records`.",
        )
    return checked
