"""The result lines and the events that a server sends."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Self

import orjson

from lacewing.page import Chunk, Page
from lacewing.problems import Problem
from lacewing.results import Change


@dataclass(frozen=True, kw_only=True)
class Result(Page):
    """One of several pages. Unless it is `ok`, it has an `error` and no content."""

    url: str
    error: Problem | None = None
    # In a run, where it is all that a line has.
    item: dict[str, Any] | None = None
    # In a batch.
    index: int | None = None
    # In a crawl.
    depth: int | None = None
    citation: dict[str, str] | None = None
    duplicate_of: str | None = None
    # In a crawl with `since`.
    change: Change | None = None
    diff: str | None = None
    fields: dict[str, dict[str, Any]] | None = None
    added_chunk_ids: list[str] | None = None
    deleted_chunk_ids: list[str] | None = None

    @property
    def added_chunks(self) -> list[Chunk]:
        """The chunks that the earlier crawl lacked, or all of them if there was none."""
        if self.change is None:
            return self.chunks or []
        added = set(self.added_chunk_ids or [])
        return [chunk for chunk in self.chunks or [] if chunk.id in added]

    @property
    def ok(self) -> bool:
        return self.error is None

    def to_dict(self) -> dict[str, Any]:
        if self.error is None:
            return {"ok": True} | (super().to_dict() if self.item is None else {"item": self.item})
        names = ("index", "depth", "citation", "change", "deleted_chunk_ids")
        place = {name: getattr(self, name) for name in names}
        failure = {"ok": False, "url": self.url, "error": self.error.to_dict()}
        return failure | {name: value for name, value in place.items() if value is not None}

    @classmethod
    def from_dict(cls, body: Mapping[str, Any]) -> Self:
        if error := body.get("error"):
            problem = Problem.from_dict(error)
            body = {**body, "error": problem, "target_status": problem.target_status}
        return super().from_dict({"url": "", **body})


@dataclass(frozen=True)
class Event:
    """A job's stream can go on `after` an event that has an `id`."""

    type: str
    data: dict[str, Any]
    id: str | None = None


async def events_in(chunks: AsyncGenerator[bytes, None]) -> AsyncGenerator[Event, None]:
    """The server's Server-Sent Events, each of one `data` line. An `error` event is raised."""
    unread, event_id = bytearray(), None
    async with aclosing(chunks):
        async for chunk in chunks:
            unread += chunk
            if b"\n" not in chunk:
                continue
            *lines, unread = unread.split(b"\n")
            for line in lines:
                if line.startswith(b"id:"):
                    event_id = line[3:].strip().decode()
                elif line.startswith(b"data:"):
                    data = orjson.loads(line[5:])
                    if data["type"] == "error":
                        raise Problem.from_dict(data["error"])
                    yield Event(data["type"], data, event_id)
                    event_id = None
