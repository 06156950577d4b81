"""A page that a browser saved as one file: a MIME message whose first HTML part is the page."""

from codecs import BOM_UTF8
from email import message_from_bytes
from email.policy import Compat32
from typing import Any

from lacewing.problems import Code, Problem

_LONGEST_TYPE = 1000


class _ShortTypes(Compat32):
    """`email` takes time by the square of a content type's length."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        is_type = name.lower() == "content-type"
        return super().header_fetch_parse(name, value[:_LONGEST_TYPE] if is_type else value)


def saved_page(body: bytes) -> tuple[bytes, str, str]:
    """The page's body, content type and URL."""
    message = body.removeprefix(BOM_UTF8).lstrip()
    try:
        parts = list(message_from_bytes(message, policy=_ShortTypes()).walk())
    except RecursionError:
        parts = []
    for part in parts:
        html = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
        if isinstance(html, bytes):
            url = "".join(str(part.get("Content-Location", "")).split())
            return html, str(part["Content-Type"]), url
    raise Problem(
        Code.UNSUPPORTED,
        "The body is an MHTML archive with no page in it.",
        hint="Save the page again, as HTML only.",
    )
