"""Tables of real web pages, printed by Chromium in several styles and read back from the PDF.

python -m benchmarks.printed_tables ../shared/wcxb/html
"""

import argparse
import gzip
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from itertools import islice
from pathlib import Path
from statistics import fmean

from playwright.sync_api import sync_playwright

from benchmarks.manuals import neighbours
from benchmarks.measuring import print_table
from lacewing import Page, Problem, read
from lacewing.page import Table

STYLES = {
    "Boxed": "td, th {border: 1px solid; padding: 2px 5px}",
    "A rule under each row": "td, th {border-bottom: 1px solid; padding: 3px 8px}",
    "Three rules": "table {border-block: 1px solid} th {border-bottom: 1px solid}"
    " td, th {padding: 2px 8px; vertical-align: top}",
    "Shaded rows": "tr:nth-child(odd) {background: #ddd} td, th {padding: 4px 8px}",
    "No rules": "td, th {padding: 2px 9px; vertical-align: top; text-align: left}",
}
_PROSE = "<p>" + "The table sets out what the survey found in each of the places it covered. " * 4


def tables_in(folder: Path) -> Iterator[Table]:
    """One from each page that has a table to fit a sheet of paper."""
    for path in sorted(folder.glob("*.html.gz")):
        if b"<th" in (html := gzip.decompress(path.read_bytes())):
            with suppress(Problem):
                tables = read(html, formats=["tables"]).tables or []
                yield from islice(filter(_fits, tables), 1)


def _fits(table: Table) -> bool:
    is_short = all(len(cell) < 300 for row in table.rows for cell in row)
    return 1 < len(table.headers) < 8 and 2 < len(table.rows) < 60 and is_short


def page_of(table: Table, style: str) -> str:
    head = "".join(f"<th>{escape(cell)}" for cell in table.headers)
    rows = "".join("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in table.rows)
    css = f"body {{font: 10pt serif; margin: 2cm}} table {{border-collapse: collapse}} {style}"
    return f"<!doctype html><style>{css}</style>{_PROSE}</p><table><thead><tr>{head}<tbody>{rows}</table>{_PROSE}"  # noqa: E501


def f1(table: Table, pdf: bytes) -> float:
    wanted = Counter(neighbours(Page(url=None, tables=[table])))
    found = Counter(neighbours(read(pdf, formats=["tables"])))
    return 2 * (wanted & found).total() / max(wanted.total() + found.total(), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .html.gz files")
    parser.add_argument("--skip", type=int, default=0, help="tables to pass over first")
    parser.add_argument("--count", type=int, default=40)
    args = parser.parse_args()
    tables = list(islice(tables_in(args.folder), args.skip, args.skip + args.count))
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    rows = []
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        for name, style in STYLES.items():
            scores: dict[bool, list[float]] = {False: [], True: []}
            for table in tables:
                tab.set_content(page_of(table, style))
                for tagged, own in scores.items():
                    own.append(f1(table, tab.pdf(print_background=True, tagged=tagged)))
            rows.append([name, *(f"{fmean(own):.2f}" for own in scores.values())])
    print(f"Mean F1 of neighbouring cells over {len(tables)} tables.")
    print_table(["Style", "Without tags", "With tags"], rows)


if __name__ == "__main__":
    main()
