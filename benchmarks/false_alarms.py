"""How often real pages raise a false alarm, and how often a changed digit is missed.

python -m benchmarks.false_alarms FOLDER [--every N]    FOLDER holds pages as *.html.gz

Each page is compared with a copy that has another menu and footer, and with a copy in which one
digit of a paragraph in its main content differs.
"""

import argparse
import gzip
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

import lacewing
from benchmarks.measuring import print_table
from lacewing.changes import Snapshot, compare, page_snapshot
from lacewing.options.reading import ReadingOptions
from lacewing.problems import Problem
from lacewing.reading.pipeline import compose, parse
from lacewing.reading.source import Source

_OPTIONS = ReadingOptions(formats=["markdown", "structured_data"])
_CONTENT = "main, article, [role=main]"
_NEW_MENU = "<ul>" + '<li><a href="/sale">Our winter sale</a></li>' * 3 + "</ul>"
_NUMBER_IN_PROSE = re.compile(r"[a-z]{3} [$€£]?\d+ [a-z]{3}")


def snapshot(html: str, url: str = "https://example.com/") -> Snapshot:
    """As a monitor takes it."""
    document = parse(Source(body=html, url=url), _OPTIONS)
    reading = compose(document, _OPTIONS, watches="full")
    return page_snapshot(reading.page.to_dict(), [], reading.watched)


def with_other_boilerplate(html: str) -> str | None:
    tree = LexborHTMLParser(html)
    inside = {node.mem_id for node in tree.css(f":is({_CONTENT}) :is(nav, footer)")}
    boilerplate = [node for node in tree.css("nav, footer") if node.mem_id not in inside]
    for node in boilerplate:
        node.insert_child(LexborHTMLParser(_NEW_MENU).css("ul")[0])
    return tree.html if boilerplate else None


def with_other_digit(html: str, text: str) -> str | None:
    for found in _NUMBER_IN_PROSE.findall(text):
        if html.count(found) == 1:
            return html.replace(found, f"{found[:-5]}{(int(found[-5]) + 1) % 10}{found[-4:]}")
    return None


def trials(html: str) -> Iterator[tuple[str, bool]]:
    """Each trial's name, and whether it went wrong."""
    before = snapshot(html)
    if edited := with_other_boilerplate(html):
        after = snapshot(edited)
        yield "Another menu and footer change the text", after.text != before.text
        yield "They are reported as a change", compare(before, after) is not None
    unmasked = lacewing.read(html, "https://example.com/").text or ""
    if edited := with_other_digit(html, unmasked):
        yield "One changed digit is missed", compare(before, snapshot(edited)) is None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    tried, wrong = Counter[str](), Counter[str]()
    for path in sorted(arguments.folder.glob("*.html.gz"))[:: arguments.every]:
        html = LexborHTMLParser(gzip.decompress(path.read_bytes()).decode(errors="replace")).html
        try:
            for trial, went_wrong in trials(html or ""):
                tried[trial] += 1
                wrong[trial] += went_wrong
        except Problem:
            continue
    print_table(["Trial", "Pages"], [[name, f"{wrong[name]} of {tried[name]}"] for name in tried])


if __name__ == "__main__":
    main()
