"""Answers that are sent as they are made: Server-Sent Events and long downloads."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import orjson
from flask import Response

from api.access import caller
from api.calls.caller import Caller
from api.errors import as_problem, request_context
from api.services import services
from lacewing.problems import RequestContext

EVENT_STREAM = "text/event-stream"
# Only a write shows that a client has gone, so this also bounds how long it keeps its thread.
HEARTBEAT_SECONDS = 2.0
_CHUNK_BYTES = 128 * 1024
_SEPARATORS = {mark.encode(): b"\\u%04x" % ord(mark) for mark in "\x85\u2028\u2029"}


@dataclass(frozen=True)
class Positioned:
    """An event that a client can resume after, by sending its `id` as Last-Event-ID."""

    id: str
    event: dict[str, Any] | bytes


# An event has a `type`. Bytes are taken to be JSON already.
Event = dict[str, Any] | bytes | Positioned
# It yields None at least every few seconds while it has nothing to send.
Events = Generator[Event | None, None, None]


def on_one_line(json: bytes) -> bytes:
    """JSON may hold these three unescaped, but many clients split lines at them."""
    for separator, escaped in _SEPARATORS.items():
        # Looking for one byte is many times faster than looking for the three.
        if separator[-1] in json:
            json = json.replace(separator, escaped)
    return json


def download(parts: Iterable[bytes], media_type: str) -> Response:
    """A failure in the first chunk is an ordinary problem. A later one breaks the connection."""
    chunks = _gathered(parts)
    first = next(chunks)
    response = Response(chain([first], chunks), mimetype=media_type)
    if len(first) >= _CHUNK_BYTES:
        response.call_on_close(_take_slot())
    return response


def _gathered(parts: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for part in parts:
        chunk += part
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def event_stream(events: Events) -> Response:
    """What `events` raises before its first event is an ordinary problem, later an `error` event.

    After that first event it runs outside the request's context.
    """
    release = _take_slot()
    try:
        frames = _frames(next(events, None), events, caller(), request_context())
    except BaseException:
        release()
        raise
    response = Response(frames, mimetype=EVENT_STREAM, headers={"X-Accel-Buffering": "no"})
    response.call_on_close(events.close)
    response.call_on_close(release)
    return response


def _take_slot() -> Callable[[], None]:
    """Returns what gives it back."""
    slots, account = services().stream_slots, caller().account
    slots.take(account)
    return partial(slots.release, account)


def _frames(
    first: Event | None, rest: Events, listener: Caller, where: RequestContext
) -> Iterator[bytes]:
    yield _frame(first)
    last_sent = time.monotonic()
    try:
        for event in rest:
            if event or time.monotonic() - last_sent >= HEARTBEAT_SECONDS:
                yield _frame(event)
                last_sent = time.monotonic()
    except Exception as error:
        listener.note_failure(failure := as_problem(error, where))
        problem = failure.to_dict(where)
        # Its fields stand at the top too, but there `type` must be the event's.
        yield _frame(problem | {"type": "error", "error": problem})


def _frame(event: Event | None) -> bytes:
    if event is None:
        return b": waiting\n\n"
    if isinstance(event, Positioned):
        return f"id: {event.id}\n".encode() + _frame(event.event)
    return b"data: %s\n\n" % on_one_line(event if isinstance(event, bytes) else orjson.dumps(event))
