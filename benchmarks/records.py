"""How many of a list's items the format `records` finds, on WCXB's listings and collections.

    python -m benchmarks.records WCXB_FOLDER [--each]

record_labels.json is model-labelled. A page's links were grouped by the elements around them, and
its label names the group that leads to the items of its main list.
"""

import argparse
import gzip
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import mean
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from lacewing import read

LABELS = Path(__file__).with_name("record_labels.json")


def link_groups(body: bytes, url: str) -> dict[str, set[str]]:
    tree = LexborHTMLParser(body)
    tree.strip_tags(["nav", "footer", "script", "style", "template", "noscript"])
    groups = defaultdict(set)
    for link in tree.css('a[href]:not([href^="#"], [href^="java"], [href=""])'):
        names, element = [], link
        while element and element.is_element_node and len(names) < 3:
            first_class = ((element.attributes.get("class") or "").split() or [""])[0]
            names.append(f"{element.tag}.{re.sub('[0-9]+', '', first_class)}")
            element = element.parent
        groups[" ".join(names)].add(urljoin(url, link.attributes["href"]))
    return groups


def score(body: bytes, url: str, label: str) -> tuple[int, int, int]:
    """The numbers of items, of items found, and of records that are no item."""
    items = link_groups(body, url)[label]
    # A card's links often differ in their tracking parameters.
    needs_query = len({urlsplit(item).path for item in items}) < len(items) / 2

    def key(link: str) -> tuple[str, str]:
        parts = urlsplit(link)
        return parts.path.rstrip("/"), parts.query if needs_query else ""

    wanted = set(map(key, items))
    found = [key(one.get("url") or "") for one in read(body, url=url, formats=["records"]).records]
    return len(wanted), len(wanted & set(found)), sum(one not in wanted for one in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", action="store_true", help="first list the pages with a fault")
    arguments = parser.parse_args()
    with gzip.open(arguments.folder / "truth.jsonl.gz", "rt") as lines:
        urls = {row["id"]: row["url"] for row in map(json.loads, lines)}
    for part, labels in json.loads(LABELS.read_text()).items():
        counts = []
        for page, label in labels.items():
            body = gzip.decompress((arguments.folder / f"html/{page}.html.gz").read_bytes())
            counts.append(one := score(body, urls[page], label))
            if arguments.each and (one[0] > one[1] or one[2]):
                print(page, *one)
        items, found, extra = map(sum, zip(*counts, strict=True))
        print(
            f"{part}: {len(counts)} pages, {items} items, {found / items:.1%} found"
            f" ({mean(one[1] / one[0] for one in counts):.1%} a page),"
            f" {extra / (found + extra):.1%} of records are no item"
        )


if __name__ == "__main__":
    main()
