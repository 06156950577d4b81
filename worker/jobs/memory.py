"""All that a finished crawl knows of its site: its own lines, then those that it inherited."""

from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from crawler.crawling.frontier import Line
from lacewing.results import ResultLine
from worker.backend import Backend
from worker.jobs import index, results
from worker.jobs.blobs import Blob
from worker.jobs.index import Row
from worker.jobs.records import job_key


@dataclass(frozen=True)
class Segment:
    """A blob, and which of its lines count."""

    blob: Blob
    positions: list[int]

    def keys(self, position: int) -> list[str]:
        """The line's key, and its entry's."""
        keys: list[str] = self.blob.head["keys"][position][:2]
        return keys

    def line(self, position: int) -> Line:
        blob = self.blob
        key, _, state = blob.head["keys"][position]
        body, memo = ResultLine.from_json(blob.line(position)), orjson.loads(blob.memo(position))
        return Line(key=key, state=state, body=body, memo=memo)


def segments(backend: Backend, job_id: str, start: int = 0) -> Iterator[Segment]:
    own = backend.redis.zcard(f"{job_key(job_id)}:index")
    for row in index.rows(backend, job_id, start):
        yield _own_segment(backend, job_id, row)
    for name in inherited_blobs(backend, job_id)[max(0, start - own) :]:
        yield _inherited_segment(backend, job_id, name)


def segment_with(backend: Backend, job_id: str, key: str) -> Segment | None:
    number = results.line_number(backend, job_id, key)
    if number is not None and (row := index.row_with_line(backend, job_id, number)):
        return _own_segment(backend, job_id, row)
    name = backend.redis.hget(f"{job_key(job_id)}:carried", key)
    return _inherited_segment(backend, job_id, name.decode()) if isinstance(name, bytes) else None


def inherited_blobs(backend: Backend, job_id: str) -> list[str]:
    names = backend.redis.hget(job_key(job_id), "carried")
    return names.decode().split() if isinstance(names, bytes) else []


def _own_segment(backend: Backend, job_id: str, row: Row) -> Segment:
    blob = Blob(backend.store, job_id, row.blob)
    return Segment(blob, [position for _, position in row.positions()])


def _inherited_segment(backend: Backend, job_id: str, name: str) -> Segment:
    blob = Blob(backend.store, job_id, name)
    return Segment(blob, list(range(len(blob.head["keys"]))))
