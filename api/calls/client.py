"""Have a worker run a call, and wait for its answer."""

import math
import time
from collections.abc import Generator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from secrets import token_hex
from typing import Any, Literal

import orjson
import redis

from api.calls.caller import Caller
from api.calls.inbox import Inbox
from api.calls.shares import Shares
from api.calls.slots import waiting_slots
from lacewing import prices
from lacewing.problems import Code, Problem
from worker.accounts import ledger
from worker.calls.call import GRACE_SECONDS, SEND, Call, Message, Trace
from worker.leases import LEASE_SECONDS
from worker.queues import JOB_OPTIONS, SCRAPES, open_queue
from worker.scrapes.cache import key_of
from worker.scripts import Script

# "unclaimed" is out of the queue but with no worker, and "orphaned" with one that has died.
State = Literal["queued", "unclaimed", "running", "orphaned", "no_worker", "ended"]

_CHECK_SECONDS = 1.0
# How long a call may be seen in each doubtful state before it counts as lost.
_PATIENCE: dict[State, float] = {
    "orphaned": 0,
    "no_worker": 2 * _CHECK_SECONDS,
    "ended": 2 * _CHECK_SECONDS,
    "unclaimed": LEASE_SECONDS,
}
_JOIN = Script("calls/calls.lua", "join")
_STATE = Script("calls/calls.lua", "state")


@dataclass(frozen=True)
class Answer:
    json: bytes
    trace: Trace


# Events, and None for each second without one. The answer is the generator's return value.
Progress = Generator[dict[str, Any] | None, None, Answer]


def answer_of(progress: Progress) -> Answer:
    try:
        while True:
            next(progress)
    except StopIteration as end:
        answer: Answer = end.value
        return answer


class Calls:
    """One for each API process. `threads` is how many requests that process serves at once."""

    def __init__(self, client: redis.Redis, threads: int, slow_after: float) -> None:
        self.client = client
        self._queue = open_queue(SCRAPES, client)
        self._inbox = Inbox(client)
        self._slots = waiting_slots(threads)
        self._hosts = Shares(max(1, threads // 4), Code.HOST_BUSY, slow_after)
        self._accounts = Shares(max(1, threads * 5 // 8), Code.QUEUE_FULL, slow_after)

    def run(self, caller: Caller, call: Call) -> Answer:
        return answer_of(self.follow(caller, call))

    def follow(self, caller: Caller, call: Call) -> Progress:
        """Each caller who gets an answer pays for it, whether or not the run was shared."""
        deadline, account = time.monotonic() + call.timeout, caller.account
        with (
            self._slots.hold(account),
            ledger.Reservation(self.client, caller.payer, caller.receipt) as reservation,
        ):
            if caller.has_budget:
                reservation.hold(call.price, call.timeout)
            renders = caller.payer.may_render and reservation.balance >= prices.RENDERED_PAGE
            call = replace(call, account=account, request_id=caller.request_id, may_render=renders)
            # One who joined a run late would miss some of its events.
            is_shared = call.share_key and not call.wants_events
            topic = key_of(call.share_key, call.timeout, renders) if is_shared else token_hex(16)
            with (
                self._hosts.take(call.host, deadline) if call.host else nullcontext(),
                self._accounts.take(f"the account {account}", deadline),
                self._inbox.listen(topic) as messages,
            ):
                for _ in range(2 if is_shared else 1):
                    call_id, leads = self._join(topic, call, deadline)
                    reply = yield from self._wait(messages, topic, call_id, deadline)
                    if not _is_worth_another_try(reply, leads, deadline):
                        break
            return _settle(caller, call, reply, reservation)

    def _join(self, topic: str, call: Call, deadline: float) -> tuple[str, bool]:
        """The id of the topic's call in flight, and whether this caller began and queued it."""
        new_id, lifetime = token_hex(12), max(0, deadline - time.monotonic()) + GRACE_SECONDS
        call_id = _JOIN(
            self.client,
            topic=topic,
            id=new_id,
            inbox=self._inbox.channel,
            call=orjson.dumps(call).decode(),
            lifetime_ms=int(lifetime * 1000),
        )
        if call_id == new_id:
            with self.client.pipeline() as pipeline:
                self._queue.enqueue_call(
                    "worker.calls.running.run_call",
                    (topic, call_id),
                    job_id=call_id,
                    description=" ".join(filter(None, [call.name, call.host, call.request_id])),
                    ttl=math.ceil(lifetime),
                    pipeline=pipeline,
                    **JOB_OPTIONS,
                )
                pipeline.execute()
        return call_id, call_id == new_id

    def _wait(
        self, messages: SimpleQueue[Message], topic: str, call_id: str, deadline: float
    ) -> Generator[dict[str, Any] | None, None, Message]:
        state: State = "queued"
        since = time.monotonic()
        while (left := deadline + GRACE_SECONDS - _CHECK_SECONDS - time.monotonic()) > 0:
            with suppress(Empty):
                message = messages.get(timeout=min(left, _CHECK_SECONDS))
                if message.call_id == call_id:
                    if message.kind != "event":
                        return message
                    yield orjson.loads(message.body)
                continue
            if (found := self._state(topic, call_id)) != state:
                state, since = found, time.monotonic()
            if time.monotonic() - since >= _PATIENCE.get(state, math.inf):
                return self._give_up(topic, call_id, state)
            yield None
        raise _silence(state)

    def _state(self, topic: str, call_id: str) -> State:
        state: State = _STATE(self.client, topic=topic, id=call_id)
        is_unclaimed = state == "queued" and self._queue.get_job_position(call_id) is None
        return "unclaimed" if is_unclaimed else state

    def _give_up(self, topic: str, call_id: str, state: State) -> Message:
        """End the call for all who share it, so that they move to the next one together."""
        problem = orjson.dumps(_silence(state).to_dict())
        message = Message(topic, call_id, "problem" if state == "no_worker" else "lost", problem)
        SEND(self.client, **message.for_sending())
        self._queue.remove(call_id)
        return message


def _is_worth_another_try(reply: Message, leads: bool, deadline: float) -> bool:
    if reply.kind == "answer" or deadline - time.monotonic() < _CHECK_SECONDS:
        return False
    # A caller who joined a shared call late still has time when that call times out.
    is_out_of_time = _problem_in(reply).code in (Code.TIMEOUT, Code.HOST_BUSY)
    return reply.kind == "lost" or (is_out_of_time and not leads)


def _settle(caller: Caller, call: Call, reply: Message, reservation: ledger.Reservation) -> Answer:
    """Charge for an answer, or raise the reply's problem. Either way the caller gets its trace."""
    caller.traces.append(trace := Trace(**reply.trace or {}))
    try:
        if reply.kind != "answer":
            problem, may_render = _problem_in(reply), caller.payer.may_render
            # The worker knows only that it may not render, and blames the key's scopes.
            if problem.code is Code.INSUFFICIENT_SCOPE and may_render and not call.may_render:
                raise ledger.out_of_credits(caller.payer, prices.RENDERED_PAGE)
            raise problem
        trace.prepaid = trace.credits - reservation.charge(trace.credits)
    except Problem:
        trace.credits, trace.strategy = 0, None
        raise
    return Answer(reply.body, trace)


def _problem_in(reply: Message) -> Problem:
    return Problem.from_dict(orjson.loads(reply.body))


def _silence(state: State) -> Problem:
    match state:
        case "running":
            return Problem(Code.TIMEOUT, "The work did not end within `timeout`.")
        case "queued":
            return Problem(Code.UNAVAILABLE, "No worker was free within `timeout`.")
        case "no_worker":
            hint = "Start one with `lacewing worker`, or try again if one is restarting."
            return Problem(Code.UNAVAILABLE, "No worker is running.", hint=hint)
        case _:
            return Problem(Code.UNAVAILABLE, "The worker stopped before it answered.")
