"""Reading what a job has stored, while it runs or after."""

from collections.abc import Iterator
from typing import Any

import orjson

from lacewing.reading.render.outline import Outline
from lacewing.results import ResultLine
from lacewing.urls import without_credentials
from worker.backend import Backend
from worker.jobs import blobs, index
from worker.jobs.blobs import Blob
from worker.jobs.records import Job, job_key


def lines(backend: Backend, job: Job, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    """The JSON of lines `start` up to `stop`, which is at most `job.tally.lines`.

    A line keeps its number for good, so a number serves as a cursor.
    """
    stop = job.tally.lines if stop is None else min(stop, job.tally.lines)
    first = index.row_with_line(backend, job.id, start) if start < stop else None
    for row in index.rows(backend, job.id, first.number) if first else ():
        if row.start < row.end:
            blob = Blob(backend.store, job.id, row.blob)
            for number, position in row.positions():
                if start <= number < stop:
                    yield row.line(blob, number, position)
        if row.end >= stop:
            return


def parsed_lines(
    backend: Backend, job: Job, start: int = 0, stop: int | None = None
) -> Iterator[ResultLine]:
    return map(ResultLine.from_json, lines(backend, job, start, stop))


def pages_to_export(backend: Backend, job: Job) -> Iterator[ResultLine]:
    """Its lines, where a page that a refresh could not read is as it was last read."""
    for number, line in enumerate(parsed_lines(backend, job)):
        row = (
            not (line.ok or line.is_lost)
            and job.since
            and index.row_with_line(backend, job.id, number)
        )
        if row:
            memo = Blob(backend.store, job.id, row.blob).memo(dict(row.positions())[number])
            good = orjson.loads(memo).get("last_good")
            yield ResultLine(good["body"]) if good else line
        else:
            yield line


def pages_to_search(
    backend: Backend, job: Job, start: int
) -> Iterator[tuple[ResultLine, Outline | None]]:
    """For each line from `start`, the page as it was last read, and its outline."""
    first = index.row_with_line(backend, job.id, start)
    for row in index.rows(backend, job.id, first.number) if first else ():
        if row.start < row.end:
            blob = Blob(backend.store, job.id, row.blob)
            for number, position in row.positions():
                if number >= start:
                    memo = {} if blob.damage else orjson.loads(blob.memo(position))
                    if good := memo.get("last_good"):
                        yield ResultLine(good["body"]), good.get("outline")
                    else:
                        yield ResultLine.from_json(blob.line(position)), memo.get("outline")


def skipped(
    backend: Backend, job: Job, start: tuple[int, int] = (0, 0)
) -> Iterator[tuple[tuple[int, int], dict[str, Any]]]:
    """Each URL left out, after the place from which a later call would yield it again."""
    for row in index.rows(backend, job.id, start[0]):
        if "1" in row.skips:
            offered = Blob(backend.store, job.id, row.blob).head["skips"]
            for offset, skip in enumerate(index.accepted(offered, row.skips)):
                if (row.number, offset) >= start:
                    yield (row.number, offset), skip


def tasks(backend: Backend, job: Job, start: int, stop: int) -> list[dict[str, Any]]:
    """The state of a batch's URLs from index `start` up to `stop`."""
    urls = blobs.read_urls(backend.store, job.id)[start:stop]
    if not urls:
        return []
    keys = [str(position) for position in range(start, start + len(urls))]
    with backend.redis.pipeline() as pipeline:
        pipeline.hmget(f"{job_key(job.id)}:pages", keys)
        pipeline.hmget(f"{job_key(job.id)}:pending", keys)
        places, pending = pipeline.execute()
    unreached = "queued" if job.is_open else "cancelled"
    return [
        {
            "index": int(key),
            "url": without_credentials(url),
            "state": place.split()[1].decode() if place else "running" if held else unreached,
        }
        for key, url, place, held in zip(keys, urls, places, pending, strict=True)
    ]


def line_number(backend: Backend, job_id: str, key: str) -> int | None:
    place = backend.redis.hget(f"{job_key(job_id)}:pages", key)
    return int(place.split()[0]) if place else None
