"""Job records: reading, reporting and ending them. lua/job.lua lists their keys."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, cast

import orjson

from crawler.crawling.frontier import StopReason
from crawler.fetching.holds import Hold, worth_telling
from lacewing.job import OPEN_STATUSES, JobKind, JobReport, JobStatus
from lacewing.options.jobs import BatchOptions, CrawlRequest
from lacewing.options.schema import describe, load
from lacewing.problems import Code, Occasion, Problem
from lacewing.tally import Tally
from lacewing.times import iso_time
from worker.accounts.payer import Payer
from worker.backend import Backend
from worker.scripts import Script

# How many pages, and how many failures, a job's report shows.
BRIEFS = 100

_FINISH = Script("jobs/lua/finish.lua")
_HOLDS = Script("jobs/lua/holds.lua")
_COUNTS = ("completed", "failed", "removed", "remaining", "duplicates", "credits")
_OUT_OF_CREDITS = (
    "out-of-credits: the account could not pay for another page, or was suspended. The results so"
    " far are kept, and `remaining` counts what was not reached."
)


def job_key(job_id: str) -> str:
    return f"lw:job:{job_id}"


@dataclass(frozen=True)
class Job:
    """A record as it stood when it was read."""

    id: str
    record: Mapping[str, str]

    @property
    def account(self) -> str:
        return self.record["account"]

    @property
    def kind(self) -> JobKind:
        return cast(JobKind, self.record["kind"])

    @property
    def status(self) -> JobStatus:
        return cast(JobStatus, self.record["status"])

    @property
    def is_open(self) -> bool:
        return self.status in OPEN_STATUSES

    @cached_property
    def options(self) -> CrawlRequest | BatchOptions:
        """With their secrets."""
        return _options(self.kind, self.record["options"])

    @property
    def seed_url(self) -> str | None:
        """With its credentials. A batch has one if it retries a crawl."""
        if isinstance(self.options, CrawlRequest):
            return self.options.url
        return self.record.get("seed_url")

    @cached_property
    def payer(self) -> Payer:
        return Payer(**orjson.loads(self.record["payer"]))

    @cached_property
    def occasion(self) -> Occasion:
        return Occasion(**orjson.loads(self.record["occasion"]))

    @cached_property
    def tally(self) -> Tally:
        values: dict[str, Any] = {name: int(self.record.get(name, 0)) for name in _COUNTS}
        for field, count in self.record.items():
            group, _, name = field.partition(":")
            if group in ("skipped", "changes", "kinds", "depths"):
                values.setdefault(group, Counter())[name] = int(count)
        return Tally(**values)

    def time(self, field: str) -> float | None:
        return float(self.record[field]) if field in self.record else None


def find(backend: Backend, job_id: str) -> Job | None:
    record = backend.redis.hgetall(job_key(job_id)) if job_id.isalnum() else None
    return _job(job_id, record) if record else None


def get(backend: Backend, account: str, job_id: str) -> Job:
    job = find(backend, job_id)
    if not job or job.account != account or "monitor" in job.record:
        raise Problem(
            Code.NOT_FOUND,
            f"There is no job {job_id[:40]!r}.",
            hint="Check the id and the key. A job also goes when it is purged or expires.",
        )
    return job


def newest(
    backend: Backend, account: str, kind: JobKind, limit: int, before: str | None = None
) -> list[Job]:
    """An account's jobs, newest first, from the one older than the id `before`."""
    start = f"({before}" if before else "+"
    ids = backend.redis.zrevrangebylex(f"lw:account:{account}:{kind}", start, "-", 0, limit)
    jobs = (find(backend, _text(job_id)) for job_id in ids)
    return [job for job in jobs if job]


def unfinished(backend: Backend, account: str) -> list[Job]:
    ids: Any = backend.redis.zrange(f"lw:turns:{account}", 0, -1)
    return [job for job_id in sorted(ids) if (job := find(backend, _text(job_id)))]


def plan_of(backend: Backend, job_id: str) -> dict[str, Any]:
    plan: dict[str, Any] = orjson.loads(backend.redis.hget(job_key(job_id), "plan") or "{}")
    return plan


def finish(
    backend: Backend, job_id: str, reason: StopReason, problem: Problem | None = None
) -> None:
    """Does nothing to a job that has already ended."""
    cause = {"problem": orjson.dumps(problem.to_dict()).decode()} if problem else {}
    _FINISH(backend.redis, id=job_id, reason=reason, **cause)


def cancel(backend: Backend, job: Job) -> Job:
    finish(backend, job.id, "cancelled")
    return get(backend, job.account, job.id)


def summary(backend: Backend, job: Job) -> JobReport:
    tally, options = job.tally, describe(job.options)
    stop_reason, finished = job.record.get("stop_reason"), job.time("finished")
    started = job.time("started")
    expected = min(tally.lines + tally.remaining, int(job.record["limit"]))
    error = job.record.get("error")
    return JobReport(
        id=job.id,
        kind=job.kind,
        url=options.get("url"),
        status=job.status,
        total=expected if job.is_open or job.kind == "batch" else tally.lines,
        completed=tally.completed,
        failed=tally.failed,
        remaining=tally.remaining,
        skipped=dict(tally.skipped),
        changes=dict(tally.changes),
        stop_reason=stop_reason,
        error=Problem.from_dict(orjson.loads(error)).to_dict(job.occasion) if error else None,
        warnings=_warnings(job) + [hold.warning for hold in holds(backend, job)],
        credits=tally.credits,
        created_at=iso_time(job.time("created")),
        started_at=iso_time(started) if started else None,
        finished_at=iso_time(finished) if finished else None,
        expires_at=iso_time(finished + backend.settings.retention) if finished else None,
        options=options,
    )


def report(backend: Backend, job: Job) -> JobReport:
    """The summary, with the first pages and failures."""
    return replace(
        summary(backend, job),
        pages=_briefs(backend, job, "previews", job.tally.completed),
        failed_urls=_briefs(backend, job, "failures", job.tally.failed),
    )


def holds(backend: Backend, job: Job) -> list[Hold]:
    """The hosts that are keeping a job waiting."""
    by_host = _HOLDS(backend.redis, id=job.id) if job.is_open else {}
    return worth_telling(Hold(host, *waits) for host, waits in by_host.items())


def _briefs(backend: Backend, job: Job, name: str, count: int) -> list[dict[str, Any]]:
    """No more than `count`, which is what the record said: the list may have grown since."""
    stored: Any = backend.redis.lrange(f"{job_key(job.id)}:{name}", 0, count - 1) if count else []
    return cast(list[dict[str, Any]], orjson.loads(b"[%b]" % b",".join(stored)))


@lru_cache(maxsize=32)
def _options(kind: JobKind, stored: str) -> CrawlRequest | BatchOptions:
    """Checking them for each poll of a job would cost more than all the rest of its report."""
    given = orjson.loads(stored)
    return load(CrawlRequest, given) if kind == "crawl" else load(BatchOptions, given)


def _warnings(job: Job) -> list[str]:
    stop_reason = job.record.get("stop_reason")
    warnings = [_OUT_OF_CREDITS] if stop_reason == "credits" else []
    if not isinstance(job.options, CrawlRequest):
        return warnings
    warnings += job.tally.crawl_warnings(stop_reason)
    if stop_reason == "limit" and job.tally.lines != job.options.limit:
        warnings.append(
            f"page-cap: the crawl stopped at {job.tally.lines:,} lines, the most that this server"
            " allows (LACEWING_MAX_CRAWL_PAGES)."
        )
    return warnings


def _job(job_id: str, record: Mapping[Any, Any]) -> Job:
    return Job(job_id, {_text(field): _text(value) for field, value in record.items()})


def _text(value: bytes | str) -> str:
    return value.decode() if isinstance(value, bytes) else value
