"""The frontier that all workers share, as the holder of one lease sees it.

Each job and host has a list. A stream would track pending entries for us, but takes many times the
memory for a host, and claiming a dead worker's entries would mean visiting every stream.
"""

import asyncio
from collections.abc import Collection
from secrets import token_hex
from typing import Any

import orjson

from crawler.crawling.frontier import (
    TRIAL_SECONDS,
    Claim,
    Entry,
    GoodPage,
    Line,
    Outage,
    Outcome,
    Taken,
)
from crawler.fetching.hosts import Permit
from lacewing.job import Kind
from worker import metrics
from worker.backend import Backend
from worker.hosts import RedisHostLimiter, as_redis_down
from worker.jobs import blobs, entries, records, results
from worker.jobs.records import Job
from worker.scripts import Script

_TAKE = Script("jobs/lua/take.lua")
_COMMIT = Script("jobs/lua/commit.lua")
_IDLE_SECONDS = 0.1
_PREVIEW_LENGTH = 300
_MOST_PREVIEWED = 20_000


class RedisFrontier:
    def __init__(self, backend: Backend, limiter: RedisHostLimiter, job: Job, lease: str) -> None:
        self._backend = backend
        self._limiter = limiter
        self._job_id = job.id
        self._kind = job.kind
        self._previewed: set[str] = set()
        self._lease = lease

    async def take(
        self, count: int, busy: dict[str, int], per_host: int, unpaced: Collection[str] = ()
    ) -> Taken:
        taken = await self._limiter.run(
            _TAKE,
            id=self._job_id,
            lease=self._lease,
            count=count,
            busy=busy,
            per_host=per_host,
            unpaced=dict.fromkeys(unpaced, True),
            idle=_IDLE_SECONDS,
            trial_seconds=TRIAL_SECONDS,
            permit_prefix=token_hex(6),
        )
        claims = [self._claim(*claim) for claim in taken.get("claims", ())]
        return Taken(claims, taken.get("wait"), taken.get("closed", False))

    async def commit(self, groups: list[list[Outcome]]) -> None:
        await asyncio.to_thread(self._commit, [outcome for group in groups for outcome in group])

    async def preview(self, line: Line, entry: Entry) -> Line | None:
        """An entry is not taken once it is reported, so only a redirect can lead to an old line."""
        if line.key in self._previewed:
            return None
        if len(self._previewed) >= _MOST_PREVIEWED:
            self._previewed.clear()
        self._previewed.add(line.key)
        with as_redis_down():
            is_repeat = line.key != entry.key and await asyncio.to_thread(self._has_line, line.key)
        return None if is_repeat else line

    async def stop(self, reason: str) -> None:
        await asyncio.to_thread(records.finish, self._backend, self._job_id, reason)

    async def good_page(self, host: str) -> GoodPage | None:
        key = f"{records.job_key(self._job_id)}:good"
        with as_redis_down():
            stored = await asyncio.to_thread(self._backend.redis.hget, key, host)
        return GoodPage(**orjson.loads(stored)) if stored else None

    async def plan(self) -> dict[str, Any]:
        return await asyncio.to_thread(records.plan_of, self._backend, self._job_id)

    def _has_line(self, key: str) -> bool:
        return results.line_number(self._backend, self._job_id, key) is not None

    def _claim(
        self, encoded: str, permit_id: str | bool, crashes: int, paused: str | bool
    ) -> Claim:
        entry = entries.decode(encoded)
        outage = Outage(**orjson.loads(paused)) if isinstance(paused, str) else None
        if not isinstance(permit_id, str):
            return Claim(entry, None, crashes, outage)
        permit = Permit(entry.host, permit_id)
        self._limiter.hold(permit)
        return Claim(entry, permit, crashes, outage)

    def _commit(self, outcomes: list[Outcome]) -> None:
        """The blob comes first: one that no row points at is an orphan, never a lost page."""
        name = blobs.write(self._backend.store, self._job_id, outcomes)
        accepted = _COMMIT(
            self._backend.redis,
            *(entries.encode(outcome.found) for outcome in outcomes),
            id=self._job_id,
            lease=self._lease,
            blob=name,
            briefs=records.BRIEFS,
            outcomes=[_facts(outcome, self._kind) for outcome in outcomes],
        )
        if not accepted:
            self._backend.store.delete(blobs.path(self._job_id, name))


def _facts(outcome: Outcome, kind: Kind) -> dict[str, Any]:
    facts = {
        "entry": entries.encode([outcome.entry]).decode(),
        "adopted": outcome.adopted,
        "line": outcome.line and _line_facts(outcome.line, kind),
        "skip": outcome.skip and outcome.skip.reason,
        "left_out": [(skip.key, skip.seen_as, skip.reason, skip.kind) for skip in outcome.left_out],
        "plan": outcome.plan and orjson.dumps(outcome.plan).decode(),
        "credits": outcome.credits or None,
        "again": outcome.again and entries.encode([outcome.again]).decode(),
        "outage": outcome.outage and orjson.dumps(outcome.outage).decode(),
        "pause": outcome.outage and outcome.outage.pause,
        "good_page": outcome.good_page and orjson.dumps(outcome.good_page).decode(),
    }
    return {name: value for name, value in facts.items() if value is not None}


def _line_facts(line: Line, kind: Kind) -> dict[str, Any]:
    body = line.body
    facts = {"key": line.key, "state": line.state, "url": body.url}
    brief: dict[str, Any] = {"url": body.url}
    if body.ok and kind is Kind.RUN:
        brief = {"preview": orjson.dumps(body.item).decode()[:_PREVIEW_LENGTH]}
    elif body.ok:
        preview = (body.markdown or body.text or "")[:_PREVIEW_LENGTH]
        brief |= {"title": body.title, "preview": preview}
        facts["metric"] = metrics.page("job", body.strategy)
        if kind is Kind.CRAWL and body.duplicate_of:
            facts["is_copy"] = "1"
        elif kind is Kind.CRAWL:  # Only a crawl looks for repeats.
            facts["content"] = (line.text_hash or body.content_hash)[:20]
    else:
        brief["error"] = body.error
        facts["metric"] = metrics.error("job", body.error["code"])
    if body.change:
        facts["change"] = body.change
    return facts | {"credits": body.credits or 0, "brief": orjson.dumps(brief).decode()}
