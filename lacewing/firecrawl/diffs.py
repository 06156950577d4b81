"""What changed in a page, as Firecrawl gives it."""

import re
from collections.abc import Mapping
from typing import Any

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


def text_diff(unified: str) -> dict[str, Any]:
    """A unified diff, and the same as the npm package parse-diff reads it."""
    chunks: list[dict[str, Any]] = []
    old = new = 0
    for line in unified.split("\n"):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            chunks.append({"content": line, "changes": []})
        elif chunks and line.startswith((" ", "+", "-")):
            change: dict[str, dict[str, Any]] = {
                " ": {"type": "normal", "normal": True, "ln1": old, "ln2": new},
                "+": {"type": "add", "add": True, "ln": new},
                "-": {"type": "del", "del": True, "ln": old},
            }
            chunks[-1]["changes"].append(change[line[0]] | {"content": line})
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    return {"text": unified, "json": {"files": [{"from": "old", "to": "new", "chunks": chunks}]}}


def field_diff(fields: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    return {path: {"previous": one["old"], "current": one["new"]} for path, one in fields.items()}
