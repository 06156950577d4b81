"""Making a job: its record and its seeds, in one step."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

import orjson
from ulid import ULID

from crawler.crawling.frontier import Entry
from crawler.crawling.seeds import RUN_SEED, batch_seeds, crawl_seeds, resume_entry
from crawler.credentials import first_origin
from lacewing import prices
from lacewing.job import Kind
from lacewing.options.jobs import BatchOptions, BatchRequest, CrawlRequest, RunRequest
from lacewing.options.schema import dump, load
from lacewing.problems import Code, Problem, RequestContext, invalid
from worker.accounts import ledger
from worker.accounts.payer import Payer
from worker.backend import Backend
from worker.jobs import blobs, entries, records, results, retention
from worker.jobs.dispatch import dispatch
from worker.jobs.records import OPTIONS, Job, JobOptions
from worker.scripts import Script
from worker.sessions.using import snapshot
from worker.webhooks.addresses import check_webhook_url

_CREATE = Script("jobs/lua/create.lua")
_IDEMPOTENCY_SECONDS = 86_400


@dataclass(frozen=True)
class Submitter:
    payer: Payer
    request_context: RequestContext = field(default_factory=RequestContext)
    idempotency_key: str | None = None
    key_id: str = ""

    @property
    def account(self) -> str:
        return self.payer.account

    def record(self) -> dict[str, str]:
        """The fields that say whose a stored job or monitor is."""
        payer, context = orjson.dumps(self.payer), orjson.dumps(self.request_context)
        owner = {"account": self.account, "key_id": self.key_id}
        return owner | {"payer": payer.decode(), "occasion": context.decode()}


def start_crawl(
    backend: Backend, who: Submitter, request: CrawlRequest, **more: str | float
) -> Job:
    """`more` goes into its record.

    With `patience`, the crawl is cancelled once no one has listened for that many seconds. With
    `monitor`, only that monitor sees it. With `id`, a second call makes no other crawl.
    """
    if request.since and "monitor" not in more:
        _check_is_finished_crawl(backend, who.account, request.since)
    cap = backend.job_settings.max_crawl_pages
    record = {
        "kind": Kind.CRAWL,
        "limit": min(request.limit or cap, cap),
        "max_duration": request.max_duration,
        "since": request.since or None,
    }
    return _create(backend, who, request, record | more, crawl_seeds(request))


def start_batch(backend: Backend, who: Submitter, request: BatchRequest, **more: str | None) -> Job:
    origin = first_origin(request.urls)
    record = {"kind": Kind.BATCH, "limit": len(request.urls), "headers_origin": origin, **more}
    return _create(backend, who, request, record, batch_seeds(request.urls), request.urls)


def start_run(backend: Backend, who: Submitter, request: RunRequest) -> Job:
    limit = backend.job_settings.max_crawl_pages
    record = {"kind": Kind.RUN, "limit": limit, "max_duration": request.max_duration}
    return _create(backend, who, request, record, [RUN_SEED])


def retry(backend: Backend, who: Submitter, job: Job, limit: int | None = None) -> Job:
    """A new job for what one that has ended is missing. `limit` is for a crawl."""
    if job.is_open:
        raise Problem(
            Code.CONFLICT, "The job is still running.", hint="Wait for its end, or cancel it."
        )
    if isinstance(job.options, CrawlRequest):
        return _resume_crawl(backend, who, job, job.options, limit)
    if limit is not None:
        raise invalid(f"`limit` cannot apply: this job is a {job.kind}.", "Drop `limit`.")
    if isinstance(job.options, RunRequest):
        return start_run(backend, who, job.options)
    if not (job.tally.failed or job.tally.remaining):
        raise _nothing_missing()
    read = {line.index for line in results.parsed_lines(backend, job) if line.ok}
    given = blobs.read_urls(backend.store, job.id)
    urls = [url for at, url in enumerate(given) if at not in read]
    inherited = dump(job.options, BatchOptions) | {"include_links": job.options.include_links}
    request = BatchRequest(**vars(load(BatchOptions, inherited)), urls=urls)
    origin = job.headers_origin or first_origin(given)
    return start_batch(backend, who, request, seed_url=job.seed_url, headers_origin=origin)


def _resume_crawl(
    backend: Backend, who: Submitter, job: Job, request: CrawlRequest, limit: int | None
) -> Job:
    """A crawl that begins with this one's pages, and so gives one whole set of results."""
    tally, cap = job.tally, backend.job_settings.max_crawl_pages
    is_cut_short = job.stop_reason != "exhausted" or tally.skipped["sitemap"]
    if not (is_cut_short or tally.failed):
        raise _nothing_missing()
    if limit is None:
        limit = 2 * request.limit if job.stop_reason == "limit" else request.limit
    request, most = replace(request, limit=min(limit, cap)), min(limit or cap, cap)
    if not tally.completed:
        return start_crawl(backend, who, request)
    if most <= tally.lines - tally.failed:
        raise Problem(
            Code.CONFLICT,
            f"The crawl has {tally.lines:,} lines, and may have at most {most:,}.",
            hint="Send a higher `limit`. The server's own is LACEWING_MAX_CRAWL_PAGES.",
        )
    record = {
        "kind": Kind.CRAWL,
        "limit": most,
        "max_duration": request.max_duration,
        "since": job.id,
        "resumed": 1,
    }
    return _create(backend, who, request, record, [resume_entry()])


def _nothing_missing() -> Problem:
    detail = "No URL of this job failed, and none is left."
    return Problem(Code.CONFLICT, detail, hint="Nothing needs a retry.")


def _check_is_finished_crawl(backend: Backend, account: str, job_id: str) -> None:
    job = records.get(backend, account, job_id)
    if job.kind is not Kind.CRAWL:
        raise invalid(f"`since` names a {job.kind}.", "Give the id of a crawl.")
    if job.is_open:
        raise Problem(
            Code.CONFLICT, "The crawl in `since` is still running.", hint="Wait for its end."
        )


def _create(
    backend: Backend,
    who: Submitter,
    options: JobOptions,
    record: dict[str, Any],
    seeds: list[Entry],
    urls: list[str] | None = None,
) -> Job:
    pages = None if isinstance(options, RunRequest) else options
    price = who.payer.price_of(pages) if pages else prices.STATIC_PAGE
    backend.store.check_room()
    if options.webhook_url:
        check_webhook_url(options.webhook_url, backend.job_settings)
        record |= {f"tell:{event}": 1 for event in options.webhook_events}
    given = dump(options, OPTIONS[record["kind"]])
    record |= who.record() | {
        "price": price,
        "at_once": pages and pages.pages_at_once,
        "options": orjson.dumps(given).decode(),
    }
    job_id = record.pop("id", None) or str(ULID())
    if pages and pages.session:
        snapshot(backend.redis, who.account, pages.session, job_id)
    if urls:
        retention.sweep_unless_created(backend, job_id)
        blobs.write_urls(backend.store, job_id, urls)
    answer = _CREATE(
        backend.redis,
        id=job_id,
        record={name: str(value) for name, value in record.items() if value is not None},
        seeds=entries.encode(seeds).decode(),
        max_open_jobs=backend.job_settings.max_open_jobs,
        **idempotency(who, [given, urls, *([record["since"]] if "resumed" in record else [])]),
    )
    if urls and answer.get("id") != job_id:
        backend.store.delete(blobs.path(job_id, blobs.URLS))
    if answer.get("refused") == "credits":
        raise ledger.out_of_credits(who.payer, price)
    if "refused" in answer:
        raise _refusal(answer["refused"], backend)
    dispatch(backend.redis)
    job = records.find(backend, answer["id"])
    if not job:
        raise Problem(Code.NOT_FOUND, "The job was deleted as soon as it was made.")
    return job


def idempotency(who: Submitter, request: object, kind: str = "idempotency") -> dict[str, Any]:
    """The input with which a script that makes something answers a repeat with the first one."""
    if not who.idempotency_key:
        return {}
    key = sha256(who.idempotency_key.encode()).hexdigest()
    return {
        "idempotency_key": f"lw:account:{who.account}:{kind}:{key}",
        "idempotency_seconds": _IDEMPOTENCY_SECONDS,
        "request": sha256(orjson.dumps(request, option=orjson.OPT_SORT_KEYS)).hexdigest(),
    }


def _refusal(reason: str, backend: Backend) -> Problem:
    if reason == "queue_full":
        most = backend.job_settings.max_open_jobs
        detail = f"This account has {most} unfinished jobs, the most allowed."
        return Problem(Code.QUEUE_FULL, detail, retry_after=10)
    if reason == "since":
        return Problem(Code.NOT_FOUND, "The crawl in `since` has just been deleted.")
    return reused_key()


def reused_key() -> Problem:
    return Problem(
        Code.CONFLICT,
        "This Idempotency-Key was used for a different request.",
        hint="Use a new key for each new job or monitor.",
    )
