"""Comma- and tab-separated values, as one table."""

import re
from dataclasses import replace

from lacewing.reading.formats.body import Body, decode
from lacewing.reading.formats.markup import document
from lacewing.reading.formats.readers import Format
from lacewing.reading.formats.readers.office import SIGNATURES
from lacewing.reading.formats.sniffing import Kind, kind_of_text
from lacewing.reading.formats.texts import plain_body
from lacewing.reading.source import Source

_TYPES = {"csv": "text/csv", "tsv": "text/tab-separated-values"}
# Windows servers label a CSV file as Excel's.
_LABELS = {*_TYPES.values(), "application/csv", "application/vnd.ms-excel"}
_VAGUE_LABELS = ("", "application/octet-stream")
_QUOTED = re.compile(r'"[^"]*"')
_NOT_TEXT = (*SIGNATURES, b"%PDF-")


def _matches(body: bytes, declared: str) -> bool:
    if (declared not in _LABELS and declared not in _VAGUE_LABELS) or body.startswith(_NOT_TEXT):
        return False
    start = body[:4096]
    if not start.strip() or start.lstrip().startswith((b"<", b"{", b"[", b"#")):
        return False
    text = decode(None, start)[1]
    if kind_of_text(text, "text/plain") is not Kind.TEXT:
        return False
    return declared in _LABELS or _has_columns(_QUOTED.sub("", text).splitlines()[:20])


def _has_columns(lines: list[str]) -> bool:
    """Prose has a space after its commas, and not the same number on each line."""
    whole = lines[:-1]
    return len(whole) > 1 and any(
        mark in whole[0].strip()
        and f"{mark} " not in whole[0]
        and not whole[0].endswith(mark)
        and len({line.count(mark) for line in whole}) == 1
        for mark in ",;\t"
    )


def _open(body: bytes, source: Source) -> Body:
    from lacewing.reading.formats.readers.office.parsing import parse
    from lacewing.reading.formats.readers.office.writing import MAX_CELLS, HtmlWriter

    text = decode(source.content_type, body)[1].removeprefix("\ufeff")
    header = text[: text.find("\n")]
    mark = max(",;\t|", key=header.count)
    media_type = _TYPES["tsv" if mark == "\t" else "csv"]
    if text.count(mark) + max(text.count("\n"), text.count("\r")) > MAX_CELLS:
        warning = (
            f"The file has over {MAX_CELLS:,} cells, so it is given as text and not as a table."
        )
        return replace(plain_body(text, media_type), warnings=[warning])
    html = document(HtmlWriter(parse(text.encode(), "csv", "CSV file")).html())
    return Body(media_type=media_type, html=html, raw=text, is_document=True, is_checked=True)


FORMAT = Format(matches=_matches, open=_open, media_types=_TYPES)
