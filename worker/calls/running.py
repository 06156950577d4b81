"""The RQ job behind every call: run its function, and send back its events and one reply."""

import asyncio
import logging
import time
from typing import Any, Literal

import orjson
from redis import RedisError

from lacewing.problems import Code, Problem
from worker import logs
from worker.calls.call import GRACE_SECONDS, SEND, Call, Message, Trace
from worker.queues import find_function
from worker.runtime import Runtime
from worker.scripts import Script

# A function is given this long past its deadline to report the time-out in its own words.
_OVERTIME_SECONDS = 1.0
_RESEND_SECONDS = 0.25
_TAKE = Script("calls/calls.lua", "take")

logger = logging.getLogger(__name__)


async def run_call(runtime: Runtime, topic: str, call_id: str) -> None:
    taken = await _TAKE.run_async(runtime.redis, topic=topic, id=call_id, worker=runtime.worker_id)
    if not taken:
        return
    given, seconds = orjson.loads(taken["call"]), taken["left_ms"] / 1000 - GRACE_SECONDS
    sender = _Sender(runtime, topic, call_id, seconds)
    observe = sender.send_event if given["wants_events"] else None
    call = Call(**given | {"seconds": seconds, "observe": observe, "trace": Trace()})
    logs.working_on(request_id=call.request_id, account=call.account)
    code = None
    try:
        answer = await _answer(runtime, call)
    except Exception as error:
        problem = _problem_of(error)
        code = problem.code.wire_name
        await sender.reply("problem", orjson.dumps(problem.to_dict()), call.trace)
        raise
    else:
        await sender.reply("answer", answer, call.trace)
    finally:
        logger.info("Ran %s", call.name, extra=logs.fields(code=code, seconds=call.trace.stages))


async def _answer(runtime: Runtime, call: Call) -> bytes:
    if call.seconds <= 0:
        raise Problem(Code.UNAVAILABLE, "No worker was free within `timeout`.")
    try:
        async with asyncio.timeout(call.seconds + _OVERTIME_SECONDS):
            return orjson.dumps(await find_function(call.function)(runtime, call, **call.arguments))
    except TimeoutError:
        raise Problem(Code.TIMEOUT, "The work did not end within `timeout`.") from None


def _problem_of(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, RedisError):
        return Problem(Code.UNAVAILABLE, f"The worker lost Redis ({type(error).__name__}).")
    return Problem(Code.INTERNAL, "The worker met an unexpected error.")


class _Sender:
    """Sends one call's messages in the order in which they were made."""

    def __init__(self, runtime: Runtime, topic: str, call_id: str, seconds: float) -> None:
        self._expiry = time.monotonic() + seconds + GRACE_SECONDS - _RESEND_SECONDS
        self._client = runtime.redis
        self._address = (topic, call_id)
        self._last_event: asyncio.Task[None] | None = None

    def send_event(self, event_type: str, fields: dict[str, Any]) -> None:
        message = Message(*self._address, "event", orjson.dumps({"type": event_type, **fields}))
        self._last_event = asyncio.create_task(self._send_after(self._last_event, message))

    async def reply(self, kind: Literal["answer", "problem"], body: bytes, trace: Trace) -> None:
        await self._send_after(self._last_event, Message(*self._address, kind, body, vars(trace)))

    async def _send_after(self, earlier: asyncio.Task[None] | None, message: Message) -> None:
        if earlier:
            await earlier
        # A call survives a restart of Redis. Left open, it would hold all who join it later.
        while True:
            try:
                await SEND.run_async(self._client, **message.for_sending())
                return
            except RedisError:
                if time.monotonic() > self._expiry:
                    raise
                await asyncio.sleep(_RESEND_SECONDS)
