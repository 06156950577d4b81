"""Scores titles, authors and dates against labelled pages, and counts refusals.

    python benchmarks/metadata.py ../shared/wcxb

A field is right when it equals the label, ignoring case, spaces and punctuation. `any_date` is
`published` or else `modified`, for comparing with extractors that give only one date.
"""

import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path

from lacewing import Problem, read

FIELDS = ("title", "author", "published", "any_date")


def comparable(field: str, value: str | None) -> str:
    text = (value or "")[:10] if field in ("published", "any_date") else value or ""
    return re.sub(r"\W+", "", text).lower()


def outcome(found: str, label: str) -> str:
    if not label:
        return "unlabelled"
    return "right" if found == label else "wrong" if found else "missed"


def main(folder: Path) -> None:
    outcomes: dict[str, Counter[str]] = {field: Counter() for field in FIELDS}
    refused = {}
    with gzip.open(folder / "truth.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        html = gzip.decompress((folder / "html" / f"{row['id']}.html.gz").read_bytes())
        try:
            metadata = vars(read(html.decode(errors="replace"), row["url"]).metadata)
        except Problem as problem:
            metadata, refused[row["id"]] = {}, problem.code.name
        metadata["any_date"] = metadata.get("published") or metadata.get("modified")
        row["any_date"] = row["published"]
        for field in FIELDS:
            found, label = (comparable(field, values.get(field)) for values in (metadata, row))
            outcomes[field][outcome(found, label)] += 1
    print(json.dumps({**outcomes, "refused": refused}, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
