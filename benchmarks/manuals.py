"""How well Debian's manuals, read from PDF, agree with the same manuals read from HTML.

apt-get install debian-reference-en debian-policy developers-reference debmake-doc r-doc-{pdf,html}
python -m benchmarks.manuals
"""

import argparse
import gzip
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import pairwise
from pathlib import Path

from benchmarks.measuring import print_table
from lacewing import Page, read

# Under /usr/share: the PDF, and the HTML pages.
MANUALS = {
    "Debian Reference": ("debian-reference/*.en.pdf", "debian-reference/[cap][hpr]*.en.html"),
    "Debian Policy": (
        "doc/debian-policy/policy.pdf.gz",
        "doc/debian-policy/policy.html/[acu]*.html",
    ),
    "Developer's Reference": ("developers-reference/*.pdf", "developers-reference/*.html"),
    "Guide for Debian Maintainers": (
        "doc/debmake-doc/*.en.pdf",
        "doc/debmake-doc/html/[cap]*.en.html",
    ),
    "Filesystem Hierarchy Standard": (
        "doc/debian-policy/fhs/*.pdf.gz",
        "doc/debian-policy/fhs/*.html",
    ),
    "An Introduction to R": ("R/doc/manual/R-intro.pdf", "R/doc/manual/R-intro.html"),
}
# The last is the whole manual over again.
_NOT_CHAPTERS = ("index", "search", "developers-reference")
_NUMBERING = re.compile(r"^(?:(?:Chapter|Appendix)\s+\w+\.?|[A-Z]?[\d.]+\s|[A-Z]\s)\s*", re.I)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())


def headings(page: Page) -> list[str]:
    found = [block.text for block in page.blocks or [] if block.kept and block.kind == "heading"]
    return [key for text in found if (key := "".join(words(_NUMBERING.sub("", text))))]


def neighbours(page: Page) -> list[tuple[str, str, str]]:
    """Each cell with the next filled one to its right and below, as ICDAR 2013 counts them."""
    pairs = []
    for table in page.tables or []:
        rows = [
            ["".join(words(cell)) for cell in row] for row in (table.headers, *table.rows) if row
        ]
        # HTML manuals lay out a note and its icon as a table of two rows.
        if len(rows) < 3:
            continue
        for way, lines in (("right", rows), ("below", zip(*rows, strict=True))):
            pairs += [(way, a, b) for line in lines for a, b in pairwise(filter(None, line))]
    return pairs


def runs(page: Page) -> list[tuple[str, ...]]:
    """Every five words in a row. Text that is out of order, or broken up, loses them."""
    said = words(page.text or "")
    return list(zip(*(said[start:] for start in range(5)), strict=False))


def agreement(found: Iterable[Hashable], wanted: Iterable[Hashable]) -> str:
    pdf, html = Counter(found), Counter(wanted)
    both = (pdf & html).total()
    if not html:
        return "none"
    return f"{both / html.total():.0%} of {html.total():,}; {both / max(pdf.total(), 1):.0%}"


def read_file(path: Path) -> Page:
    body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return read(body, formats=["text", "tables", "blocks"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=Path, default=Path("/usr/share"))
    share = parser.parse_args().share
    rows = []
    for name, (pdf_pattern, html_pattern) in MANUALS.items():
        if not (path := next(share.glob(pdf_pattern), None)):
            parser.error(f"{name} is not installed")
        start = time.process_time()
        pdf = read_file(path)
        seconds = time.process_time() - start
        pages = [read_file(p) for p in share.glob(html_pattern) if p.stem not in _NOT_CHAPTERS]
        scores = [
            agreement(measure(pdf), (item for page in pages for item in measure(page)))
            for measure in (headings, neighbours, runs)
        ]
        rows.append([name, *scores, f"{seconds:.1f} s"])
    print(
        "The share of the HTML's that the PDF has; then the share of the PDF's that the HTML has."
    )
    print_table(["Manual", "Headings", "Neighbouring cells", "Runs of five words", "CPU"], rows)


if __name__ == "__main__":
    main()
