"""A job's index: one row for each commit, in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import orjson

from worker.backend import Backend
from worker.jobs.blobs import Blob
from worker.jobs.records import job_key

_ROWS_AT_ONCE = 100
_NUMBER_WIDTH = 10


@dataclass(frozen=True)
class Row:
    """One commit: its blob, what was accepted of it, and the job's counts after it."""

    number: int
    # How many lines the job has after this commit.
    end: int
    blob: str
    at: float
    # Marks: "1" for each line, skip and find of the blob that was accepted.
    lines: str
    skips: str
    found: str
    # Line number -> the earlier URL with the same content.
    duplicates: dict[str, str]
    completed: int
    failed: int
    remaining: int

    @property
    def start(self) -> int:
        return self.end - self.lines.count("1")

    def positions(self) -> Iterator[tuple[int, int]]:
        """Each accepted line's number in the job, and its position in the blob."""
        return enumerate(accepted(range(len(self.lines)), self.lines), self.start)

    def line(self, blob: Blob, number: int, position: int) -> bytes:
        line = blob.line(position)
        if first := self.duplicates.get(str(number)):
            return b'%b,"duplicate_of":%b}' % (line[:-1], orjson.dumps(first))
        return line


def accepted(offered: Any, marks: str) -> list[Any]:
    return list(compress(offered, map(int, marks)))


def rows(backend: Backend, job_id: str, start: int = 0) -> Iterator[Row]:
    """From row number `start` to the last one that there is when the iterator gets there."""
    while chunk := backend.redis.zrange(
        f"{job_key(job_id)}:index", start, start + _ROWS_AT_ONCE - 1, withscores=True
    ):
        yield from map(_row, chunk)
        start += len(chunk)


def row_with_line(backend: Backend, job_id: str, number: int) -> Row | None:
    key = f"{job_key(job_id)}:index"
    found = backend.redis.zrangebyscore(key, f"({number}", "+inf", 0, 1, withscores=True)
    return _row(found[0]) if found else None


def _row(stored: Any) -> Row:
    member, end = stored
    return Row(int(member[:_NUMBER_WIDTH]), int(end), **orjson.loads(member[_NUMBER_WIDTH:]))
