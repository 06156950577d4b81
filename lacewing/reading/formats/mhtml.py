"""A page that a browser saved as one file: a MIME message whose first HTML part is the page."""

import re
from typing import NamedTuple

from lacewing.problems import Code, Problem

_HEADERS = re.compile(
    rb"(?=[\w-]++:)(?:[^\r\n]++\r?\n)*?content-type: *multipart/related\b", re.IGNORECASE
)
_LONGEST_HEADERS = 8192


class SavedPage(NamedTuple):
    body: bytes
    content_type: str
    url: str


def is_mhtml(body: bytes) -> bool:
    return _HEADERS.match(body, 0, _LONGEST_HEADERS) is not None


def saved_page(body: bytes) -> SavedPage:
    # Loaded only in a process that meets such a file.
    from email import message_from_bytes

    try:
        parts = list(message_from_bytes(body).walk())
    except RecursionError:
        parts = []
    for part in parts:
        html = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
        if isinstance(html, bytes):
            url = "".join(str(part.get("Content-Location", "")).split())
            return SavedPage(html, str(part["Content-Type"]), url)
    raise Problem(
        Code.UNSUPPORTED,
        "The body is an MHTML archive with no page in it.",
        hint="Save the page again, as HTML only.",
    )
