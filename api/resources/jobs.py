"""Start, list, watch and end crawls, batches and runs."""

from dataclasses import dataclass, replace
from typing import Any

from flask import Response, request, url_for

from api import job_events
from api.access import IDEMPOTENCY_HEADER, caller, submitter
from api.answers import Listing, Paging, id_in, json_response, page_of
from api.job_results import add_result_routes, own_job
from api.routing import Routes
from api.services import services
from api.streams import EVENT_STREAM, Events, event_stream
from lacewing.job import JobReport, Kind
from lacewing.options.declare import Options, option
from lacewing.options.jobs import BatchRequest, CrawlRequest, RunRequest
from lacewing.problems import Code, Problem
from worker.jobs import records, retention, submit
from worker.jobs.records import Job

crawls = Routes("crawl", "/v1/crawl", "Whole sites, in the background.", "batch")
batches = Routes("batch", "/v1/batch", "Lists of URLs, in the background.", "batch")
runs = Routes("run", "/v1/run", "Your own Scrapy spiders, in the background.", "batch")

_UNHEARD_SECONDS = 30
_IDEMPOTENT = {IDEMPOTENCY_HEADER: "The same request with this key gives the first job again."}
_RESUMABLE = {"Last-Event-ID": "Go on after the event with this id."}
_MAKES_A_JOB: dict[str, Any] = {"gives": [JobReport], "statuses": [202], "headers": _IDEMPOTENT}


@dataclass(frozen=True, kw_only=True)
class CancelOptions(Options):
    purge: bool = option(False, "Delete the job and its results too.")


@dataclass(frozen=True, kw_only=True)
class RetryOptions(Options):
    limit: int | None = option(
        None,
        "A crawl's lines in all. By default its own `limit`, doubled if it stopped there.",
        least=0,
        most=10**9,
    )


@dataclass(frozen=True, kw_only=True)
class FollowOptions(Options):
    brief: bool = option(False, "Leave each page's content out of its event.")


@crawls.serve("POST", "", **_MAKES_A_JOB)
def start_crawl(options: CrawlRequest) -> Response:
    """Start a crawl."""
    return _accepted(submit.start_crawl(services().backend, submitter(), options))


@crawls.serve("POST", "/stream", gives=[EVENT_STREAM], headers=_IDEMPOTENT | _RESUMABLE)
def stream_crawl(options: CrawlRequest) -> Response:
    """Start a crawl and follow it. It is cancelled once no one has listened for 30 seconds."""

    def started() -> Events:
        # A client that reconnects sends the same request again, with this header.
        if last_id := request.headers.get("Last-Event-ID"):
            job = own_job(job_events.parse_event_id(last_id)[0])
        else:
            job = submit.start_crawl(backend, submitter(), options, patience=_UNHEARD_SECONDS)
        yield from job_events.follow(backend, job, last_id)

    # Started inside the stream, so that a stream that is refused leaves no crawl behind.
    backend = services().backend
    return event_stream(started())


@batches.serve("POST", "/scrape", **_MAKES_A_JOB)
@batches.serve("POST", "", **_MAKES_A_JOB)
def start_batch(options: BatchRequest) -> Response:
    """Start a batch."""
    return _accepted(submit.start_batch(services().backend, submitter(), options))


@runs.serve("POST", "", **_MAKES_A_JOB)
def start_run(options: RunRequest) -> Response:
    """Start an ordinary Scrapy spider from LACEWING_SITES_PATH."""
    services().extractions.catalog().check_spider(options.spider)
    return _accepted(submit.start_run(services().backend, submitter(), options))


def _add_job_routes(routes: Routes, kind: Kind) -> None:
    @routes.serve("GET", "")
    def list_jobs(paging: Paging) -> Listing[JobReport]:
        """This account's jobs, newest first."""
        backend, after = services().backend, id_in(paging.cursor)
        jobs = records.newest(backend, caller().account, kind, paging.limit + 1, after)
        return page_of(((job.id, records.summary(backend, job)) for job in jobs), paging)

    @routes.serve("GET", "/<job_id>")
    def report(job_id: str) -> JobReport:
        """A job's status and counts, with its first pages and failures."""
        return records.report(services().backend, own_job(job_id))

    @routes.serve("DELETE", "/<job_id>")
    def cancel(options: CancelOptions, job_id: str) -> JobReport:
        """Cancel a job. Its results stay, unless you purge them."""
        backend = services().backend
        job = records.cancel(backend, own_job(job_id))
        last_report = records.report(backend, job)
        if options.purge:
            retention.purge(backend, job.id)
        return last_report

    @routes.serve("POST", "/<job_id>/retry", **_MAKES_A_JOB)
    def retry(options: RetryOptions, job_id: str) -> Response:
        """Start a new job for what this one is missing. A crawl's also has this one's pages."""
        job = own_job(job_id)
        return _accepted(submit.retry(services().backend, submitter(), job, options.limit))

    @routes.serve("POST", "/<job_id>/recrawl", **_MAKES_A_JOB)
    def recrawl(job_id: str) -> Response:
        """Start a crawl with this one's options, secrets included, and its id as `since`."""
        job = own_job(job_id)
        if not isinstance(job.options, CrawlRequest):
            detail = f"This job is a {job.kind}, and only a crawl can be compared."
            raise Problem(Code.CONFLICT, detail, hint="Give the id of a crawl.")
        return start_crawl(replace(job.options, since=job.id))

    @routes.serve("GET", "/<job_id>/events", gives=[EVENT_STREAM], headers=_RESUMABLE)
    def follow(options: FollowOptions, job_id: str) -> Response:
        """A job's events, from its start or from Last-Event-ID, until it ends."""
        backend, job = services().backend, own_job(job_id)
        last_id = request.headers.get("Last-Event-ID")
        return event_stream(job_events.follow(backend, job, last_id, brief=options.brief))

    add_result_routes(routes)


_add_job_routes(crawls, Kind.CRAWL)
_add_job_routes(batches, Kind.BATCH)
_add_job_routes(runs, Kind.RUN)


def _accepted(job: Job) -> Response:
    response = json_response(records.report(services().backend, job), 202)
    response.location = url_for(f"{job.kind}.get_report", job_id=job.id)
    return response
