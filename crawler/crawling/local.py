"""A frontier for one process, with no Redis."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Self

from crawler.copying import updated
from crawler.crawling.frontier import (
    TRIAL_SECONDS,
    Claim,
    Entry,
    GoodPage,
    Line,
    Outage,
    Outcome,
    Skip,
    Taken,
    lasting,
)
from crawler.crawling.seeds import batch_seeds, crawl_seeds
from crawler.fetching.holds import MOST_WARNINGS
from crawler.fetching.hosts import POLL_SECONDS, HostLimiter, Permit
from lacewing.job import Kind
from lacewing.options.jobs import CrawlOptions
from lacewing.results import ResultLine
from lacewing.tally import Tally, closing_warnings, most_unreported

_LINE_FACTS = ("url", "content_hash", "duplicate_of", "credits", "change")
# A host's turn may come sooner than it was due, as when a Crawl-delay is waived.
_MOST_UNASKED_SECONDS = 0.25


@dataclass(frozen=True)
class Committed:
    """What one commit accepted."""

    outcomes: list[Outcome]
    lines: list[Line] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)

    def journal(self) -> list[Outcome]:
        """The commit without its pages' content. As JSON, `LocalFrontier.restore` replays it."""
        return [
            updated(outcome, events=[], line=outcome.line and _without_content(outcome.line))
            for outcome in self.outcomes
        ]


Sink = Callable[[Committed], Awaitable[None]]


class LocalFrontier:
    def __init__(
        self,
        kind: Kind,
        seeds: Iterable[Entry],
        limiter: HostLimiter,
        sink: Sink,
        *,
        limit: int = 0,
        max_duration: float | None = None,
    ) -> None:
        self.tally = Tally()
        self.stop_reason: str | None = None
        self._kind = kind
        self._limiter = limiter
        self._sink = sink
        self._limit = limit or float("inf")
        self._deadline = time.monotonic() + (max_duration or float("inf"))
        self._queued: defaultdict[int, OrderedDict[str, OrderedDict[str, Entry]]] = defaultdict(
            OrderedDict
        )
        self._pending: dict[str, Entry] = {}
        self._seen: set[str] = set()
        self._reported: set[str] = set()
        self._previewed: set[str] = set()
        self._first_with_content: dict[str, str] = {}
        self._plan: dict[str, Any] = {}
        self._is_committing = False
        self.outages: dict[str, Outage] = {}
        self._paused_until: dict[str, float] = {}
        # Saves asking the limiter about every host at every step.
        self._next_turns: dict[str, float] = {}
        self._good_pages: dict[str, GoodPage] = {}
        for seed in seeds:
            self._admit(seed)

    @classmethod
    def for_crawl(cls, options: CrawlOptions, limiter: HostLimiter, sink: Sink) -> Self:
        limit, duration = options.limit, options.max_duration
        return cls(
            Kind.CRAWL, crawl_seeds(options), limiter, sink, limit=limit, max_duration=duration
        )

    @classmethod
    def for_batch(cls, urls: Iterable[str], limiter: HostLimiter, sink: Sink) -> Self:
        return cls(Kind.BATCH, batch_seeds(urls), limiter, sink)

    async def plan(self) -> dict[str, Any]:
        return self._plan

    async def good_page(self, host: str) -> GoodPage | None:
        return self._good_pages.get(host)

    async def take(
        self, count: int, busy: dict[str, int], per_host: int, unpaced: Collection[str] = ()
    ) -> Taken:
        claims: list[Claim] = []
        waits: list[float] = []
        unreserved = self._limit - self.tally.lines - len(self._pending)
        level = self._current_level()
        queues = self._queued.get(level, OrderedDict())
        now = time.monotonic()
        for host in list(queues):
            if len(claims) >= min(count, unreserved):
                break
            if (wait := self._next_turns.get(host, 0) - now) > 0:
                waits.append(wait)
                continue
            room = min(count, unreserved) - len(claims)
            room = min(room, per_host - busy.get(host, 0))
            is_paced = bool(host) and host not in unpaced
            queues.move_to_end(host)
            if (outage := self.outages.get(host)) and outage.is_given_up:
                is_paced = False
            elif outage:
                if (pause := self._paused_until[host] - time.monotonic()) > 0:
                    waits.append(pause)
                    continue
                room = min(room, 1)
            waits.append(wait := await self._take_from(queues[host], int(room), claims, is_paced))
            # A host with all its permits out may have one again as soon as a visit ends.
            if wait and wait != POLL_SECONDS:
                self._next_turns[host] = now + min(wait, _MOST_UNASKED_SECONDS)
            self._drop_if_empty(level, host)
        if not self._is_committing and self._is_over():
            return Taken(closed=True)
        if level not in self._queued or len(claims) >= unreserved:
            return Taken(claims)
        return Taken(claims, min(filter(None, waits), default=POLL_SECONDS))

    def warnings(self) -> list[str]:
        own = self.tally.crawl_warnings(self.stop_reason) if self._kind is Kind.CRAWL else []
        current = lasting(self.outages.values()) if self.stop_reason else self.outages.values()
        outages = [outage.warning for outage in islice(current, MOST_WARNINGS)]
        return outages + closing_warnings(self.stop_reason) + own

    def has_line(self, key: str) -> bool:
        return key in self._reported

    def hosts(self) -> set[str]:
        """Those that are being visited, and the first few that are next."""
        queues = islice(self._queued.get(self._current_level(), ()), 20)
        return {*queues, *(entry.host for entry in self._pending.values())}

    async def commit(self, groups: list[list[Outcome]]) -> None:
        if not self.stop_reason:
            # The job must not end meanwhile, or a failure of its last commit would go unseen.
            self._is_committing = True
            await self._sink(self._apply([outcome for group in groups for outcome in group]))
            self._is_committing = False

    async def preview(self, line: Line, entry: Entry) -> Line | None:
        if line.key in self._reported or line.key in self._previewed:
            return None
        self._previewed.add(line.key)
        return self._marking_duplicate(line)

    async def stop(self, reason: str) -> None:
        self.stop_reason = self.stop_reason or reason

    def restore(self, journal: Iterable[list[dict[str, Any]]]) -> None:
        """Replay an interrupted crawl's `Committed.journal`s.

        The pages whose failure may have passed are queued again.
        """
        for outcomes in journal:
            self._apply([_undone_if_passing(_outcome_from_json(outcome)) for outcome in outcomes])

    async def _take_from(
        self, queue: OrderedDict[str, Entry], room: int, claims: list[Claim], is_paced: bool
    ) -> float:
        while queue and room > 0:
            entry = next(iter(queue.values()))
            if entry.key in self._reported:  # A redirect got there first.
                self._finish(entry)
                continue
            permit = Permit(entry.host) if is_paced else None
            if permit and (wait := await self._limiter.try_acquire(permit, 0, False)):
                return wait
            self._pending[entry.key] = queue.pop(entry.key)
            if outage := self.outages.get(entry.host):
                self._paused_until[entry.host] = time.monotonic() + TRIAL_SECONDS
            claims.append(Claim(entry, permit, outage=outage))
            room -= 1
        return 0

    def _apply(self, outcomes: list[Outcome]) -> Committed:
        committed = Committed([])
        for outcome in outcomes:
            if outcome.adopted:
                self._admit(outcome.entry)
        for outcome in outcomes:
            committed.outcomes.append(outcome)
            self._finish(outcome.entry)
            self._plan = outcome.plan or self._plan
            self._note_health(outcome)
            if outcome.again:
                self._enqueue(outcome.again)
            if outcome.line and outcome.line.key not in self._reported:
                committed.lines.append(self._accept(outcome.line, outcome.entry))
            elif outcome.skip:
                self._skip(outcome.skip, committed)
                self.tally.unreported += 1
                if outcome.line:
                    continue
            for entry in outcome.found:
                self._admit(entry)
            for skip in outcome.left_out:
                if skip.key not in self._seen and self._is_new(skip.seen_as, skip.kind):
                    self._skip(skip, committed)
        return committed

    def _note_health(self, outcome: Outcome) -> None:
        host = outcome.entry.host
        if outcome.good_page:
            self._good_pages[host] = outcome.good_page
        if (before := self.outages.get(host)) and before.is_given_up:
            return
        if outcome.outage:
            self.outages[host] = outcome.outage
            self._paused_until[host] = time.monotonic() + outcome.outage.pause
        elif before:
            del self.outages[host], self._paused_until[host]

    def _accept(self, line: Line, entry: Entry) -> Line:
        """The URL that was asked for counts as reported, as well as the one that it led to."""
        self._reported |= {line.key, entry.key}
        self._previewed.discard(line.key)
        self._seen.add(line.key)
        self.tally.count_line(line.state, line.body)
        line = self._marking_duplicate(line)
        self.tally.duplicates += "duplicate_of" in line.body
        return line

    def _marking_duplicate(self, line: Line) -> Line:
        body = line.body
        if self._kind is Kind.CRAWL and body.content_hash and not body.duplicate_of:
            content = line.text_hash or body.content_hash
            first = self._first_with_content.setdefault(content, body.url)
            if first != body.url:
                return replace(line, body=body.merged({"duplicate_of": first}))
        return line

    def _skip(self, skip: Skip, committed: Committed) -> None:
        self.tally.skipped[skip.reason] += 1
        committed.skips.append(skip)

    def _is_new(self, key: str, kind: str | None) -> bool:
        if key in self._seen:
            return False
        self._seen.add(key)
        if kind:
            self.tally.kinds[kind] += 1
        return True

    def _admit(self, entry: Entry) -> None:
        if self._is_new(entry.key, "page" if entry.gives_line else None):
            if entry.gives_line:
                self.tally.depths[str(entry.depth)] += 1
            self._enqueue(entry)

    def _enqueue(self, entry: Entry) -> None:
        self._queued[entry.level].setdefault(entry.host, OrderedDict())[entry.key] = entry
        self.tally.remaining += entry.gives_line

    def _finish(self, entry: Entry) -> None:
        self.tally.remaining -= entry.gives_line
        if not self._pending.pop(entry.key, None):
            del self._queued[entry.level][entry.host][entry.key]
            self._drop_if_empty(entry.level, entry.host)

    def _drop_if_empty(self, level: int, host: str) -> None:
        queues = self._queued.get(level)
        if queues is not None and not queues.get(host):
            queues.pop(host, None)
            self._next_turns.pop(host, None)
            if not queues:
                del self._queued[level]

    def _current_level(self) -> int:
        return min([*self._queued, *(entry.level for entry in self._pending.values())], default=0)

    def _is_over(self) -> bool:
        if not self._queued and not self._pending:
            self.stop_reason = "exhausted"
        elif self.tally.lines >= self._limit or self.tally.unreported >= most_unreported(
            self._limit
        ):
            self.stop_reason = "limit"
        elif time.monotonic() > self._deadline:
            self.stop_reason = "max_duration"
        return self.stop_reason is not None


def _without_content(line: Line) -> Line:
    facts = {name: line.body[name] for name in _LINE_FACTS if name in line.body}
    if line.may_pass:
        facts["error"] = {"retryable": True}
    return updated(line, body=ResultLine(facts), memo={})


def _undone_if_passing(outcome: Outcome) -> Outcome:
    if outcome.line and outcome.line.may_pass:
        again = replace(outcome.entry, requeues=0, failing_since=None)
        return replace(outcome, line=None, again=again)
    return outcome


def _outcome_from_json(saved: dict[str, Any]) -> Outcome:
    line = saved["line"]
    return Outcome(
        entry=Entry(**saved["entry"]),
        adopted=saved["adopted"],
        line=line and Line(**line | {"body": ResultLine(line["body"])}),
        skip=saved["skip"] and Skip(**saved["skip"]),
        found=[Entry(**entry) for entry in saved["found"]],
        left_out=[Skip(**skip) for skip in saved["left_out"]],
        plan=saved["plan"],
        again=saved["again"] and Entry(**saved["again"]),
        good_page=GoodPage(**good) if (good := saved.get("good_page")) else None,
    )
