"""A job's status and errors, as Firecrawl reports them."""

import time
from typing import Any

from api.firecrawl.answers import in_version
from api.firecrawl.page_options import NAMES_NOT_MASKED
from lacewing.firecrawl.documents import error_code, error_text, job_error
from lacewing.job import Kind
from lacewing.problems import Code, Problem
from lacewing.results import ResultLine
from lacewing.times import iso_time
from worker.backend import Backend
from worker.jobs import blobs, records, results
from worker.jobs.records import Job
from worker.scrapes.tracking import Documents

_STATUSES = {
    "queued": "scraping",
    "running": "scraping",
    "partial": "completed",
    "timeout": "completed",
}
_DOCUMENTS_AT_ONCE = 100
_BYTES_AT_ONCE = 10 * 2**20


def status_of(job: Job) -> str:
    return _STATUSES.get(job.status, job.status)


def report(backend: Backend, job: Job) -> dict[str, Any]:
    summary = (records.report if job.status == "failed" else records.summary)(backend, job)
    warnings = [*summary.warnings]
    if summary.options.get("redact_pii"):
        warnings.append(NAMES_NOT_MASKED)
    if summary.failed:
        warnings.append(f"Pages that failed: {summary.failed:,}. This job's /errors lists them.")
    if summary.error:
        warnings.append(error_text(Problem.from_dict(summary.error)))
    return {
        "status": status_of(job),
        "total": summary.total,
        "completed": summary.completed,
        "creditsUsed": summary.credits,
        # v1's SDK needs one while the job runs, too.
        "expiresAt": summary.expires_at or iso_time(time.time() + backend.settings.retention),
        "error": job_error(vars(summary)),
        "warning": " ".join(warnings) or None,
    }


def documents(backend: Backend, job: Job, start: int) -> tuple[list[Any], int | None]:
    """Some documents from line `start` on, and the next line's number if more are stored."""
    typed = blobs.read_urls(backend.store, job.id) if job.kind is Kind.BATCH else None
    found: list[Any] = []
    size, maker = 0, Documents.of_job(backend, job)
    for number, stored in enumerate(results.lines(backend, job, start), start):
        if len(found) == _DOCUMENTS_AT_ONCE or size > _BYTES_AT_ONCE:
            return found, number
        if (line := ResultLine.from_json(stored)).ok:
            found.append(in_version(maker.of(line, typed[line.index] if typed else None)))
            size += len(stored)
        elif job.tracking:
            failed = maker.of_failure(line.url, Problem.from_dict(line.error))
            if "changeTracking" in failed:
                found.append(failed)
    return found, None


def errors(backend: Backend, job: Job) -> dict[str, Any]:
    failures = []
    blocked = [
        skip["url"] for _, skip in results.skipped(backend, job) if skip["reason"] == "robots"
    ]
    for number, line in enumerate(results.parsed_lines(backend, job) if job.tally.failed else ()):
        if line.ok:
            continue
        problem = Problem.from_dict(line.error)
        if problem.code is Code.ROBOTS_DISALLOWED and not problem.retryable:
            blocked.append(line.url)
        else:
            cause = {"error": error_text(problem), "code": error_code(problem)}
            failures.append({"id": f"{job.id}-{number}", "url": line.url} | cause)
    return {"errors": failures, "robotsBlocked": blocked}
