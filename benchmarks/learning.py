"""Learns the price from each page of a shop in turn, and tries it on the shop's other pages.

    python benchmarks/learning.py ../shared/products [FIELD]

A page from which nothing is learnt counts as wrong on all the others.
"""

import gzip
import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median
from typing import Any

from lacewing import Problem, read
from lacewing.reading.data.learning import learn
from lacewing.reading.source import Source
from lacewing.urls import host_of

Labelled = tuple[Source, list[str]]


def shops_in(folder: Path, field: str) -> dict[str, list[Labelled]]:
    shops = defaultdict(list)
    for row in map(
        json.loads, gzip.decompress((folder / "truth.jsonl.gz").read_bytes()).splitlines()
    ):
        if row[field]:
            html = gzip.decompress((folder / row["file"]).read_bytes()).decode(errors="replace")
            labels = [label.strip() for label in row[field]]
            shops[host_of(row["url"])].append((Source(body=html, url=row["url"]), labels))
    return {host: pages for host, pages in shops.items() if len(pages) > 1}


def outcome(schema: dict[str, Any] | None, page: Labelled, field: str) -> str:
    source, labels = page
    extracted = read(source.body, source.url, extract_schema=schema).extracted
    if (found := (extracted or {}).get(field)) is None:
        return "null"
    kind = str if isinstance(found, str) else float
    return "right" if found in map(kind, labels) else "wrong"


def main(folder: str, field: str = "price") -> None:
    outcomes, seconds = defaultdict(list), []
    for host, pages in shops_in(Path(folder), field).items():
        for page in pages:
            started = time.process_time()
            try:
                schema = learn([(page[0], {field: page[1][0]})]).extract_schema
            except Problem:
                schema = None
            seconds.append(time.process_time() - started)
            own = [outcome(schema, other, field) for other in pages if other is not page]
            outcomes[host] += own
            if set(own) != {"right"}:
                print(host, page[1][0], own, json.dumps(schema, ensure_ascii=False))
    every = [one for own in outcomes.values() for one in own]
    print({kind: every.count(kind) for kind in ("right", "wrong", "null")})
    by_shop = mean(own.count("right") / len(own) for own in outcomes.values())
    print(f"right: {every.count('right') / len(every):.1%} of {len(every)} pairs of pages,")
    print(f"{by_shop:.1%} as a mean of {len(outcomes)} shops")
    print(f"CPU to learn: median {median(seconds):.2f} s, most {max(seconds):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
