"""A commit's blob: JSON Lines of a head, then each result line followed by its memo.

A blob holds all that a crawl task offered. Its row in the job's index marks what was accepted.
"""

import logging
from functools import cached_property
from secrets import token_hex
from typing import Any

import orjson

from crawler.crawling.frontier import Outcome
from lacewing.urls import without_credentials
from worker.store import DamagedBlob, Store

URLS = "urls"

logger = logging.getLogger(__name__)


def folder(job_id: str) -> str:
    return f"jobs/{job_id}"


def path(job_id: str, name: str) -> str:
    return f"{folder(job_id)}/{name}.jsonl.zst"


def write(store: Store, job_id: str, outcomes: list[Outcome]) -> str:
    """Lists everything in the order in which commit.lua marks it. Returns the blob's name."""
    head = _empty_head()
    records: list[Any] = [head]
    for outcome in outcomes:
        if line := outcome.line:
            head["keys"].append([line.key, outcome.entry.key, line.state])
            records += [line.body, line.memo]
        head["skips"] += [skip.to_dict() for skip in (outcome.skip, *outcome.left_out) if skip]
        head["found"] += [without_credentials(new.url) for new in outcome.found if new.gives_line]
        head["events"] += outcome.events
    name = token_hex(8)
    store.put(path(job_id, name), b"\n".join(map(orjson.dumps, records)))
    return name


def _empty_head() -> dict[str, list[Any]]:
    return {"keys": [], "skips": [], "found": [], "events": []}


class Blob:
    """One with `damage` has an empty head, and a failure in place of each line."""

    def __init__(self, store: Store, job_id: str, name: str) -> None:
        self.damage: DamagedBlob | None = None
        try:
            self._records = store.get(path(job_id, name)).split(b"\n")
        except DamagedBlob as damage:
            logger.error("%s", damage)
            self._records, self.damage = [orjson.dumps(_empty_head())], damage

    @cached_property
    def head(self) -> dict[str, list[Any]]:
        head: dict[str, list[Any]] = orjson.loads(self._records[0])
        return head

    def line(self, position: int) -> bytes:
        if self.damage:
            return orjson.dumps({"ok": False, "url": "", "error": self.damage.to_dict()})
        return self._records[1 + 2 * position]

    def memo(self, position: int) -> bytes:
        return self._records[2 + 2 * position]


def write_urls(store: Store, job_id: str, urls: list[str]) -> None:
    store.put(path(job_id, URLS), orjson.dumps(urls))


def read_urls(store: Store, job_id: str) -> list[str]:
    """A batch's URLs as they were given."""
    urls: list[str] = orjson.loads(store.get(path(job_id, URLS)))
    return urls
