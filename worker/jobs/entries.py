"""Frontier entries as Redis holds them."""

from collections.abc import Iterable
from dataclasses import fields
from io import BytesIO

import orjson

from crawler.crawling.frontier import Entry

_DEFAULTS = {spec.name: spec.default for spec in fields(Entry)}


def encode(entries: Iterable[Entry]) -> bytes:
    """A line for each, as `entries_in` of job.lua takes them. In Lua, tables take far more room."""
    lines = BytesIO()
    for entry in entries:
        compact = {name: value for name, value in vars(entry).items() if value != _DEFAULTS[name]}
        depth = entry.depth if entry.gives_line else ""
        lines.write(f"{entry.key} {entry.level}:{entry.host} {depth} ".encode())
        lines.write(orjson.dumps(compact, option=orjson.OPT_APPEND_NEWLINE))
    return lines.getvalue()


def decode(encoded: str) -> Entry:
    return Entry(**orjson.loads(encoded))
