"""Makes the bodies that these tests read."""

import gzip
import zipfile
from io import BytesIO
from pathlib import Path

from lacewing import Problem
from lacewing.options.reading import ReadingOptions
from lacewing.reading.pipeline import read_source
from lacewing.reading.source import Source

FILES = Path(__file__).with_name("files")
URL = "https://example.com/docs/page"
PROSE = (
    "<p>The tide reaches the old harbour wall twice a day, and the boats that lie on the mud float"
    " for about five hours. Visitors who come at low water can walk out to the light.</p>"
)
_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "fixed": "Courier"}


def saved(name):
    """A file that LibreOffice 7.4 saved. The password of the locked ones is "secret"."""
    data = (FILES / name).read_bytes()
    return gzip.decompress(data) if name.endswith(".gz") else data


def changed(file, part, change):
    """`file` is a saved one's name, or its bytes."""
    with (
        zipfile.ZipFile(BytesIO(saved(file) if isinstance(file, str) else file)) as old,
        zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for path in old.namelist():
            new.writestr(path, change(old.read(path)) if path == part else old.read(path))
    return data.getvalue()


def html(body=PROSE, head=""):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def served(body, content_type=None, **source):
    options = ReadingOptions(
        formats=["markdown", "text", "tables", "blocks"], only_main_content=False
    )
    source = Source(body=body, content_type=content_type, **{"url": URL, **source})
    return read_source(source, options).page


def problem_of(body, content_type=None, **source):
    try:
        served(body, content_type, **source)
    except Problem as problem:
        return problem
    return None


def put(text, x, y, size=10, font="plain"):
    """The PDF operators that draw a line of text."""
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def rule(x0, y0, x1, y1):
    return f"{x0} {y0} m {x1} {y1} l S\n"


def lines(texts, x, top, **style):
    return [put(text, x, top - 12 * number, **style) for number, text in enumerate(texts)]


def pdf(*pages, info="", page_entries="", trailer="", catalog="", objects=()):
    """A PDF whose pages are lists of drawing operators. `objects` follow the pages' own."""
    more = list(objects)
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>"
        for name, base in _FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/Resources<</Font<<{fonts}>>>>>>",
        f"<<{info}>>",
    ]
    for stream in map("".join, pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{page_entries}"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, entry in enumerate(objects := objects + more, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{entry}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{end}".encode("cp1252")
