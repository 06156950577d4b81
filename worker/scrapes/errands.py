"""Have a worker run a function, and wait for its answer."""

import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from hashlib import sha256
from queue import Empty, SimpleQueue
from secrets import token_hex
from typing import Any, TypeVar

import orjson
import redis

from lacewing import prices
from lacewing.problems import Code, Problem
from worker.accounts import ledger
from worker.accounts.payer import Payer
from worker.leases import LEASE_SECONDS
from worker.queues import WAITING_QUEUE, JobQueue
from worker.scrapes import flights
from worker.scrapes.caller import Caller, Trace
from worker.scrapes.flights import GRACE_SECONDS, Message
from worker.scrapes.inbox import Inbox
from worker.scrapes.slots import waiting_slots
from worker.scrapes.turns import Turns

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_CHECK_SECONDS = 1.0
# How long a flight may be seen in each doubtful state before it counts as lost.
_PATIENCE: dict[flights.State, float] = {
    "orphaned": 0,
    "no_worker": 2 * _CHECK_SECONDS,
    "ended": 2 * _CHECK_SECONDS,
    "unclaimed": LEASE_SECONDS,
}
_OUT_OF_TIME = (Code.TIMEOUT, Code.HOST_BUSY)
_MOST_SIDE_BY_SIDE = 16


@dataclass(frozen=True, kw_only=True)
class Errand:
    """`await function(assignment, **arguments)` in a worker. See `performing.Assignment`."""

    function: str
    arguments: Mapping[str, Any]
    timeout: float
    # The target whose share of the waiting threads this counts against.
    host: str | None = None
    # Errands with one key share one run, and may be run again if their worker dies.
    share_key: str | None = None
    # The least that a success costs, which is held meanwhile. `trace.credits` is what is charged.
    price: int = prices.STATIC_PAGE


@dataclass(frozen=True)
class Answer:
    json: bytes
    trace: Trace


# Events, and None for each second without one. The answer is the generator's return value.
Progress = Generator[dict[str, Any] | None, None, Answer]


def key_of(*parts: Any) -> str:
    """A share or cache key: the same for equal JSON values."""
    return sha256(orjson.dumps(parts)).hexdigest()[:32]


def side_by_side(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome | Problem]:
    """What `work` returns for each item, in order, or the problem that it raised."""

    def outcome(item: Item) -> Outcome | Problem:
        try:
            return work(item)
        except Problem as problem:
            return problem

    with ThreadPoolExecutor(_MOST_SIDE_BY_SIDE) as threads:
        return list(threads.map(outcome, items))


def answer_of(progress: Progress) -> Answer:
    try:
        while True:
            next(progress)
    except StopIteration as end:
        answer: Answer = end.value
        return answer


class Errands:
    """One for each API process. `threads` is how many requests that process serves at once."""

    def __init__(self, client: redis.Redis, threads: int) -> None:
        self._queue = JobQueue(WAITING_QUEUE, client)
        self._inbox = Inbox(client)
        self.client = client
        self._slots = waiting_slots(threads)
        self._host_turns = Turns(max(1, threads // 4), Code.HOST_BUSY)
        self._account_turns = Turns(max(1, threads * 5 // 8), Code.QUEUE_FULL)

    def run(self, caller: Caller, errand: Errand) -> Answer:
        return answer_of(self.follow(caller, errand, events=False))

    def follow(self, caller: Caller, errand: Errand, *, events: bool = True) -> Progress:
        """With `events` the run is this caller's alone, since a late joiner would miss some.

        Each caller who gets an answer pays for it, here, whether or not the run was shared.
        """
        payer, deadline = caller.payer, time.monotonic() + errand.timeout
        with (
            self._slots.hold(caller.account),
            ledger.Reservation(self.client, payer, caller.receipt) as reservation,
        ):
            if caller.has_budget:
                reservation.hold(errand.price, errand.timeout)
            may_render = payer.may_render and reservation.balance >= prices.RENDERED_PAGE
            reply = yield from self._fly(caller, errand, deadline, events, may_render)
            trace = Trace(**reply.trace or {})
            caller.traces.append(trace)
            try:
                _raise_if_failed(reply, payer, may_render)
                trace.prepaid = trace.credits - reservation.charge(trace.credits)
            except Problem as problem:
                trace.credits, trace.strategy, trace.error = 0, None, problem.code.wire_name
                raise
        return Answer(reply.body, trace)

    def _fly(
        self, caller: Caller, errand: Errand, deadline: float, events: bool, may_render: bool
    ) -> Generator[dict[str, Any] | None, None, Message]:
        shared = bool(errand.share_key) and not events
        topic = key_of(errand.share_key, errand.timeout, may_render) if shared else token_hex(16)
        request = {
            "function": errand.function,
            "arguments": errand.arguments,
            "account": caller.account,
            "request_id": caller.request_id,
            "events": events,
            "may_render": may_render,
        }
        with (
            self._host_turns.take(errand.host, deadline) if errand.host else nullcontext(),
            self._account_turns.take(f"the account {caller.account}", deadline),
            self._inbox.listen(topic) as messages,
        ):
            for is_last_try in (False, True) if shared else (True,):
                left = max(0, deadline - time.monotonic())
                flight_id, leads = flights.join(
                    self._queue, topic, self._inbox.channel, request, left
                )
                reply = yield from self._await(messages, topic, flight_id, deadline)
                if is_last_try or not _is_worth_another_try(reply, leads, deadline):
                    break
        return reply

    def _await(
        self, messages: SimpleQueue[Message], topic: str, flight_id: str, deadline: float
    ) -> Generator[dict[str, Any] | None, None, Message]:
        state: flights.State = "queued"
        since = time.monotonic()
        for message in _arrivals(messages, flight_id, deadline + GRACE_SECONDS - _CHECK_SECONDS):
            if message is None:
                found = flights.state(self._queue, topic, flight_id)
                if found != state:
                    state, since = found, time.monotonic()
                if state in _PATIENCE and time.monotonic() - since >= _PATIENCE[state]:
                    return self._give_up(topic, flight_id, state)
                yield None
            elif message.kind == "event":
                yield orjson.loads(message.body)
            else:
                return message
        raise _silence(state)

    def _give_up(self, topic: str, flight_id: str, state: flights.State) -> Message:
        """End the flight for all who share it, so that they move to the next one together."""
        problem = orjson.dumps(_silence(state).to_dict())
        message = Message(topic, flight_id, "problem" if state == "no_worker" else "lost", problem)
        flights.send(self._queue.connection, message)
        return message


def _arrivals(
    messages: SimpleQueue[Message], flight_id: str, until: float
) -> Iterator[Message | None]:
    while (left := until - time.monotonic()) > 0:
        try:
            message = messages.get(timeout=min(left, _CHECK_SECONDS))
        except Empty:
            yield None
        else:
            if message.flight_id == flight_id:
                yield message


def _is_worth_another_try(reply: Message, leads: bool, deadline: float) -> bool:
    if reply.kind == "answer" or deadline - time.monotonic() < _CHECK_SECONDS:
        return False
    # One who joined late has time left when the leader's runs out.
    return reply.kind == "lost" or (not leads and _problem_in(reply).code in _OUT_OF_TIME)


def _raise_if_failed(reply: Message, payer: Payer, may_render: bool) -> None:
    if reply.kind == "answer":
        return
    problem = _problem_in(reply)
    # The worker knows only that it may not render, and takes the key's scopes for the cause.
    if problem.code is Code.INSUFFICIENT_SCOPE and payer.may_render and not may_render:
        raise ledger.out_of_credits(payer, prices.RENDERED_PAGE)
    raise problem


def _problem_in(reply: Message) -> Problem:
    return Problem.from_dict(orjson.loads(reply.body))


def _silence(state: flights.State) -> Problem:
    match state:
        case "running":
            return Problem(Code.TIMEOUT, "The work did not end within `timeout`.")
        case "queued":
            return Problem(Code.UNAVAILABLE, "No worker was free within `timeout`.")
        case "no_worker":
            return Problem(
                Code.UNAVAILABLE,
                "No worker is running.",
                hint="Start one with `lacewing worker`, or try again if one is restarting.",
            )
        case _:
            return Problem(Code.UNAVAILABLE, "The worker stopped before it answered.")
