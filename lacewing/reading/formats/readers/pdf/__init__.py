"""PDFs: words with positions, then tables and lines in reading order, then paragraphs.

The layout is our own, on PDFium, because LiteParse 2.21 gives no spans, scrambles Arabic and drops
the hyphens of compounds.
"""

import re
from codecs import BOM_UTF8

from lacewing.reading.formats.body import Body
from lacewing.reading.formats.readers import Format
from lacewing.reading.source import Source

MEDIA_TYPE = "application/pdf"
_HEADER = re.compile(rb"%PDF-\d")


def _matches(body: bytes, declared: str) -> bool:
    """Readers accept some junk before the header, but a page that shows one is still a page."""
    if not (header := _HEADER.search(body, 0, 1024)):
        return False
    junk = body[: header.start()].removeprefix(BOM_UTF8).rstrip(b" \t")
    if not junk.strip():
        return True
    is_binary = b"\x00" in body[:4096] or body[-32:].rstrip().endswith(b"%%EOF")
    return junk.endswith((b"\r", b"\n")) and is_binary


def _open(body: bytes, source: Source) -> Body:
    from lacewing.reading.formats.readers.pdf.convert import open_pdf

    return open_pdf(body, source.deadline)


FORMAT = Format(matches=_matches, open=_open, media_types={"pdf": MEDIA_TYPE})
