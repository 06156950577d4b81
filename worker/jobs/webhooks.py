"""A job's webhooks. Its outbox holds `started`, `page:LINE` or `done`; the rest is read later."""

from typing import Any

from lacewing.decoding import without_nulls
from lacewing.firecrawl.documents import job_error
from lacewing.job import Kind
from lacewing.problems import Problem
from worker.backend import Backend
from worker.jobs import records, results
from worker.jobs.records import Job
from worker.scrapes.tracking import Documents
from worker.webhooks.outbox import Webhook


def job_webhook(backend: Backend, job_id: str, item: str) -> Webhook | None:
    job = records.find(backend, job_id)
    if not job or not job.options.webhook_url:
        return None
    options = job.options
    event, _, number = item.partition(":")
    body: dict[str, Any] = {"event_id": f"{job_id}-{number or event}", "event": event}
    about: dict[str, Any]
    if event == "page":
        about = {"page": next(results.parsed_lines(backend, job, int(number), int(number) + 1))}
    else:
        about = {"job": vars(records.report(backend, job))}
    if options.webhook_format == "firecrawl":
        body |= _as_firecrawl(backend, job, event, about) | {"webhookId": body["event_id"]}
    else:
        body |= without_nulls(job_id=job_id, metadata=options.webhook_metadata or None) | about
    return Webhook(job.options.webhook_url, options.webhook_secret, body, options.webhook_headers)


def _as_firecrawl(backend: Backend, job: Job, event: str, about: dict[str, Any]) -> dict[str, Any]:
    documents, error = [], None
    if line := about.get("page"):
        maker = Documents.of_job(backend, job)
        problem = None if line.ok else Problem.from_dict(line.error)
        documents = [maker.of_failure(line.url, problem) if problem else maker.of(line)]
        error = documents[0]["metadata"].get("error")
    elif event == "done":
        event = "failed" if job.status in ("failed", "cancelled") else "completed"
        error = job_error(about["job"])
    return without_nulls(
        success=error is None,
        type=f"{'crawl' if job.kind is Kind.CRAWL else 'batch_scrape'}.{event}",
        id=job.id,
        data=documents,
        metadata=job.options.webhook_metadata,
        error=error,
    )
