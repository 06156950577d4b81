"""Job records: reading, reporting and ending them. lua/job.lua lists their keys."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, cast

import orjson

from crawler.crawling.frontier import Outage, lasting
from crawler.fetching.holds import MOST_WARNINGS, Hold, worth_telling
from lacewing.job import OPEN_STATUSES, JobReport, JobStatus, Kind
from lacewing.options.jobs import BatchOptions, CrawlRequest, RunRequest
from lacewing.options.schema import describe, load
from lacewing.problems import Code, Problem, RequestContext
from lacewing.tally import Tally, closing_warnings
from lacewing.times import iso_time
from worker.accounts.payer import Payer
from worker.backend import Backend, newest_ids, read_hash
from worker.scripts import Script

JobOptions = CrawlRequest | BatchOptions | RunRequest
OPTIONS: dict[Kind, type[JobOptions]] = {
    Kind.CRAWL: CrawlRequest,
    Kind.BATCH: BatchOptions,
    Kind.RUN: RunRequest,
}
# How many pages, and how many failures, a job's report shows.
BRIEFS = 100

_FINISH = Script("jobs/lua/finish.lua")
_HOLDS = Script("jobs/lua/holds.lua")
_COUNTS = ("completed", "failed", "removed", "remaining", "duplicates", "unreported", "credits")
_OUT_OF_CREDITS = (
    "out-of-credits: the account could not pay for another page, or was suspended. The results so"
    " far are kept, and `remaining` counts what was not reached."
)


def job_key(job_id: str) -> str:
    return f"lw:job:{job_id}"


@dataclass(frozen=True, kw_only=True)
class Job:
    """A job's record, as it stood when it was read. Times are Unix times."""

    id: str
    kind: Kind
    status: JobStatus
    account: str
    # The key that made it, if that is known.
    key_id: str
    payer: Payer
    request_context: RequestContext
    stored_options: str
    # The most lines that it may give.
    limit: int
    tally: Tally
    created: float
    started: float | None
    finished: float | None
    stop_reason: str | None
    error: Problem | None
    # The crawl that it compares with, and whether it has that one's unreached pages yet.
    since: str | None
    has_inherited: bool
    # Whether it goes on with the crawl in `since`. It then compares only if that one did.
    is_resumed: bool
    # The monitor whose check it is.
    monitor: str | None
    # For a batch with which the release retried a crawl, that crawl's URL.
    retried_url: str | None
    # For a batch, the origin that its `custom_headers` are for.
    headers_origin: str | None
    # JSON: what Firecrawl's format `changeTracking` asked for.
    tracking: str | None
    # JSON: the settings that reading a crawl's first page decided, or a run's warnings.
    stored_plan: str
    # The hosts that it has paused or given up.
    outages: list[Outage]

    @property
    def is_open(self) -> bool:
        return self.status in OPEN_STATUSES

    @property
    def options(self) -> JobOptions:
        """With their secrets."""
        return _options(self.kind, self.stored_options)

    @property
    def seed_url(self) -> str | None:
        """With its credentials."""
        return self.options.url if isinstance(self.options, CrawlRequest) else self.retried_url


def find(backend: Backend, job_id: str) -> Job | None:
    if not (stored := job_id.isalnum() and read_hash(backend.redis, job_key(job_id))):
        return None
    return Job(
        id=job_id,
        kind=Kind(stored["kind"]),
        status=cast(JobStatus, stored["status"]),
        account=stored["account"],
        key_id=stored.get("key_id", ""),
        payer=Payer(**orjson.loads(stored["payer"])),
        request_context=RequestContext(**orjson.loads(stored["occasion"])),
        stored_options=stored["options"],
        limit=int(stored["limit"]),
        tally=_tally(stored),
        created=float(stored["created"]),
        started=float(stored.get("started", 0)) or None,
        finished=float(stored.get("finished", 0)) or None,
        stop_reason=stored.get("stop_reason"),
        error=Problem.from_dict(orjson.loads(stored["error"])) if "error" in stored else None,
        since=stored.get("since"),
        has_inherited="carried" in stored,
        is_resumed="resumed" in stored,
        monitor=stored.get("monitor"),
        retried_url=stored.get("seed_url"),
        headers_origin=stored.get("headers_origin"),
        tracking=stored.get("tracking"),
        stored_plan=stored.get("plan", "{}"),
        outages=[
            Outage(**orjson.loads(stored[field])) for field in stored if field.startswith("outage:")
        ],
    )


def get(backend: Backend, account: str, job_id: str) -> Job:
    job = find(backend, job_id)
    is_hidden = job and job.monitor and not _keeps_results(backend, job.monitor)
    if not job or job.account != account or is_hidden:
        raise Problem(
            Code.NOT_FOUND,
            f"There is no job {job_id[:40]!r}.",
            hint="Check the id and the key. A job also goes when it is purged or expires.",
        )
    return job


def _keeps_results(backend: Backend, monitor_id: str) -> bool:
    return backend.redis.hget(f"lw:monitor:{monitor_id}", "keep_results") == b"1"


def newest(
    backend: Backend, account: str, kind: Kind, limit: int, before: str | None = None
) -> list[Job]:
    ids = newest_ids(backend.redis, f"lw:account:{account}:{kind}", limit, before)
    return [job for job_id in ids if (job := find(backend, job_id))]


def unfinished(backend: Backend, account: str) -> list[Job]:
    ids: Any = backend.redis.zrange(f"lw:turns:{account}", 0, -1)
    return [job for job_id in sorted(ids) if (job := find(backend, job_id.decode()))]


def plan_of(backend: Backend, job_id: str) -> dict[str, Any]:
    plan: dict[str, Any] = orjson.loads(backend.redis.hget(job_key(job_id), "plan") or "{}")
    return plan


def finish(backend: Backend, job_id: str, reason: str, problem: Problem | None = None) -> None:
    """Does nothing to a job that has already ended."""
    cause = {"problem": orjson.dumps(problem.to_dict()).decode()} if problem else {}
    _FINISH(backend.redis, id=job_id, reason=reason, **cause)


def cancel(backend: Backend, job: Job) -> Job:
    finish(backend, job.id, "cancelled")
    return get(backend, job.account, job.id)


def summary(backend: Backend, job: Job) -> JobReport:
    tally, options = job.tally, describe(job.options)
    started, finished = job.started, job.finished
    expected = min(tally.lines + tally.remaining, job.limit)
    return JobReport(
        id=job.id,
        kind=job.kind.value,
        url=options.get("url"),
        status=job.status,
        total=expected if job.is_open or job.kind is Kind.BATCH else tally.lines,
        completed=tally.completed,
        failed=tally.failed,
        remaining=tally.remaining,
        skipped=dict(tally.skipped),
        changes=dict(tally.changes),
        stop_reason=job.stop_reason,
        error=job.error.to_dict(job.request_context) if job.error else None,
        warnings=_warnings(job) + [hold.warning for hold in holds(backend, job)],
        credits=tally.credits,
        created_at=iso_time(job.created),
        started_at=iso_time(started) if started else None,
        finished_at=iso_time(finished) if finished else None,
        expires_at=iso_time(finished + backend.settings.retention)
        if finished and not job.monitor
        else None,
        options=options,
    )


def report(backend: Backend, job: Job) -> JobReport:
    """The summary, with the first pages and failures."""
    return replace(
        summary(backend, job),
        pages=_briefs(backend, job, "previews", job.tally.completed),
        failed_urls=_briefs(backend, job, "failures", job.tally.failed),
    )


def holds(backend: Backend, job: Job) -> list[Hold | Outage]:
    """The hosts that are keeping a job waiting, or that were down when it ended."""
    current = job.outages if job.is_open else lasting(job.outages)
    outages = {outage.host: outage for outage in current[:MOST_WARNINGS]}
    by_host = _HOLDS(backend.redis, id=job.id) if job.is_open else {}
    others = (Hold(host, *waits) for host, waits in by_host.items() if host not in outages)
    return [*outages.values(), *worth_telling(others)]


def _briefs(backend: Backend, job: Job, name: str, count: int) -> list[dict[str, Any]]:
    """No more than `count`, which is what the record said: the list may have grown since."""
    stored: Any = backend.redis.lrange(f"{job_key(job.id)}:{name}", 0, count - 1) if count else []
    return cast(list[dict[str, Any]], orjson.loads(b"[%b]" % b",".join(stored)))


@lru_cache(maxsize=32)
def _options(kind: Kind, stored: str) -> JobOptions:
    """Checking them for each poll of a job would cost more than all the rest of its report."""
    return load(OPTIONS[kind], orjson.loads(stored))


def _warnings(job: Job) -> list[str]:
    warnings = (
        [_OUT_OF_CREDITS] if job.stop_reason == "credits" else closing_warnings(job.stop_reason)
    )
    if job.kind is Kind.RUN:
        warnings += orjson.loads(job.stored_plan).get("warnings", [])
    if job.kind is Kind.BATCH:
        return warnings
    if job.kind is Kind.CRAWL:
        warnings += job.tally.crawl_warnings(job.stop_reason)
    if job.stop_reason == "limit" and job.tally.lines != getattr(job.options, "limit", 0):
        warnings.append(
            f"page-cap: the {job.kind} stopped at {job.tally.lines:,} lines, the most that this"
            " server allows (LACEWING_MAX_CRAWL_PAGES)."
        )
    return warnings


def _tally(stored: dict[str, str]) -> Tally:
    values: dict[str, Any] = {name: int(stored.get(name, 0)) for name in _COUNTS}
    for field, count in stored.items():
        group, _, name = field.partition(":")
        if group in ("skipped", "changes", "kinds", "depths"):
            values.setdefault(group, Counter())[name] = int(count)
    return Tally(**values)
