"""The worker's side of an errand: run its function, and send back events and one reply."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import orjson
from redis import RedisError
from rq.utils import import_attribute

from lacewing.problems import Code, Problem
from lacewing.reading.source import Observer
from worker import logs
from worker.runtime import Runtime
from worker.scrapes import flights
from worker.scrapes.caller import Trace
from worker.scrapes.flights import Message

# A function is given this long past its deadline to report the time-out in its own words.
_OVERTIME_SECONDS = 1.0
_RESEND_SECONDS = 0.25
_find = cache(import_attribute)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """An errand function's first argument. It returns a JSON value or raises a `Problem`."""

    runtime: Runtime
    account: str
    request_id: str
    # What is left of the errand's timeout.
    seconds: float
    # Sends an event, from the event loop. None where the caller wants no events.
    observe: Observer | None
    # False if the caller lacks the `browser` scope, or the credits for a rendered page.
    may_render: bool = True
    trace: Trace = field(default_factory=Trace)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self.trace.stages[stage] = round(time.monotonic() - started, 4)


class _Outbox:
    """Sends one flight's messages in the order in which they were made."""

    def __init__(self, runtime: Runtime, topic: str, flight_id: str, seconds: float) -> None:
        self._expiry = time.monotonic() + seconds + flights.GRACE_SECONDS - _RESEND_SECONDS
        self._client = runtime.redis
        self._address = (topic, flight_id)
        self._last_event: asyncio.Task[None] | None = None

    def observe(self, event_type: str, fields: dict[str, Any]) -> None:
        message = Message(*self._address, "event", orjson.dumps({"type": event_type, **fields}))
        self._last_event = asyncio.create_task(self._send(message, self._last_event))

    async def reply(self, outcome: bytes | Problem, trace: Trace) -> None:
        if isinstance(outcome, Problem):
            body = orjson.dumps(outcome.to_dict())
            message = Message(*self._address, "problem", body, vars(trace))
        else:
            message = Message(*self._address, "answer", outcome, vars(trace))
        await self._send(message, self._last_event)

    async def _send(self, message: Message, after: asyncio.Task[None] | None) -> None:
        if after:
            await after
        # A flight survives a restart of Redis. Left open, it would hold all who join it later.
        while True:
            try:
                return await flights.send_async(self._client, message)
            except RedisError:
                if time.monotonic() > self._expiry:
                    raise
                await asyncio.sleep(_RESEND_SECONDS)


async def perform(
    runtime: Runtime, topic: str, flight_id: str, request: dict[str, Any], deadline: float
) -> None:
    """The RQ job behind every errand, as `flights.FlightQueue` hands it over."""
    seconds = deadline - time.monotonic()
    logs.working_on(request_id=request["request_id"], account=request["account"])
    outbox = _Outbox(runtime, topic, flight_id, seconds)
    assignment = Assignment(
        runtime=runtime,
        account=request["account"],
        request_id=request["request_id"],
        seconds=seconds,
        observe=outbox.observe if request["events"] else None,
        may_render=request["may_render"],
    )
    outcome = await _outcome(assignment, request["function"], request["arguments"])
    await outbox.reply(outcome, assignment.trace)
    code = outcome.code.wire_name if isinstance(outcome, Problem) else None
    about = logs.fields(code=code, seconds=assignment.trace.stages)
    logger.info("Ran %s", request["function"].rpartition(".")[2], extra=about)


async def _outcome(
    assignment: Assignment, function: str, arguments: dict[str, Any]
) -> bytes | Problem:
    if assignment.seconds <= 0:
        return Problem(Code.UNAVAILABLE, "No worker was free within `timeout`.")
    try:
        async with asyncio.timeout(assignment.seconds + _OVERTIME_SECONDS):
            return orjson.dumps(await _find(function)(assignment, **arguments))
    except Problem as problem:
        return problem
    except TimeoutError:
        return Problem(Code.TIMEOUT, "The work did not end within `timeout`.")
    except RedisError as error:
        return Problem(Code.UNAVAILABLE, f"The worker lost Redis ({type(error).__name__}).")
    except Exception:
        logger.exception("%s failed in request %s", function, assignment.request_id)
        return Problem(Code.INTERNAL, "The worker met an unexpected error.")
