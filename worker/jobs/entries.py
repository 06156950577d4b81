"""Frontier entries as Redis holds them."""

from dataclasses import MISSING, fields

import orjson

from crawler.crawling.frontier import Entry

_DEFAULTS = {spec.name: spec.default for spec in fields(Entry)}


def encode(entry: Entry) -> list[str]:
    """The form that job.lua takes: key, host queue, JSON and, if it gives a line, depth."""
    compact = {
        name: value
        for name, value in vars(entry).items()
        if _DEFAULTS[name] is MISSING or value != _DEFAULTS[name]
    }
    encoded = [entry.key, f"{entry.level}:{entry.host}", orjson.dumps(compact).decode()]
    return [*encoded, str(entry.depth)] if entry.gives_line else encoded


def decode(encoded: str) -> Entry:
    return Entry(**orjson.loads(encoded))
