"""A page that a browser saved as one file: a MIME message whose first HTML part is the page."""

import re
from codecs import BOM_UTF8
from email import message_from_bytes
from email.policy import Compat32
from typing import Any

from lacewing.problems import Code, Problem
from lacewing.reading.formats.body import Body, decode
from lacewing.reading.formats.readers import Format
from lacewing.reading.metadata.web_urls import web_url
from lacewing.reading.source import Source

_HEADERS = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?=[\w-]++:)(?:[^\r\n]++\r?\n)*?content-type: *multipart/related\s*;",
    re.IGNORECASE,
)
_LONGEST_HEADERS = 8192
_LONGEST_TYPE = 1000


class _ShortTypes(Compat32):
    """`email` takes time by the square of a content type's length."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        is_type = name.lower() == "content-type"
        return super().header_fetch_parse(name, value[:_LONGEST_TYPE] if is_type else value)


def _matches(body: bytes, declared: str) -> bool:
    return _HEADERS.match(body, 0, _LONGEST_HEADERS) is not None


def _open(body: bytes, source: Source) -> Body:
    message = body.removeprefix(BOM_UTF8).lstrip()
    try:
        parts = list(message_from_bytes(message, policy=_ShortTypes()).walk())
    except RecursionError:
        parts = []
    for part in parts:
        html = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
        if isinstance(html, bytes):
            url = web_url("".join(str(part.get("Content-Location", "")).split()), None)
            text = decode(str(part["Content-Type"]), html)[1]
            return Body(media_type="text/html", html=text, raw=text, is_html=True, saved_from=url)
    raise Problem(
        Code.UNSUPPORTED,
        "The body is an MHTML archive with no page in it.",
        hint="Save the page again, as HTML only.",
    )


FORMAT = Format(matches=_matches, open=_open, media_types={}, is_heavy=False)
