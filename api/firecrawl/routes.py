"""Firecrawl's routes. Each is served under every one of `answers.PREFIXES`."""

from dataclasses import replace
from typing import Any

import orjson
from flask import Blueprint, Response, request, url_for

from api.access import IDEMPOTENCY_HEADER, caller, count_as, needs, submitter
from api.answers import numbers_in
from api.errors import request_context
from api.firecrawl import credits, extraction, jobs, requests
from api.firecrawl.answers import in_version, is_v1, success
from api.firecrawl.fields import Fields, unsupported
from api.inputs import parse_json, sent_fields
from api.job_results import own_job
from api.routing import noted
from api.services import services
from lacewing.firecrawl.documents import error_text
from lacewing.job import Kind
from lacewing.options.jobs import BatchRequest, CrawlRequest
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.problems import Code, Problem, invalid
from lacewing.search import SearchResult, SearchResults
from worker.jobs import records, submit
from worker.jobs.records import Job
from worker.scrapes.tracking import Documents, Tracking

routes = Blueprint("firecrawl", __name__)

_IDEMPOTENCY_HEADER = "X-Idempotency-Key"


@routes.post("/scrape")
@needs("scrape")
def scrape() -> Response:
    sent = Fields(sent_fields())
    url = sent.take("url", str, "")
    options = noted(requests.scrape_request(sent, url))
    maker = _documents(sent, options)
    try:
        page = orjson.loads(services().scrapes.page(caller(), options.url, options))
    except Problem as problem:
        if "changeTracking" not in (failed := maker.of_failure(options.url or url, problem)):
            raise
        return success(data=failed)
    page["warnings"] += sent.warnings()
    return success(data=in_version(maker.of(page, url)))


@routes.post("/parse")
@needs("scrape")
def parse() -> Response:
    upload = Fields(sent_fields())
    sent = Fields(parse_json(upload.take("options", str, "")))
    file = {name: upload.take(name, str) for name in ("file", "filename")}
    if file["file"] is None:
        raise invalid("There is no file to read.", "Upload one as `file`, in multipart/form-data.")
    options = noted(requests.parse_request(sent, file))
    page = orjson.loads(services().scrapes.page(caller(), None, options, options.supplied))
    page["warnings"] += sent.warnings() + upload.warnings()
    return success(data=in_version(_documents(sent, options).of(page)))


@routes.post("/map")
@needs("scrape")
def map_site() -> Response:
    sent = Fields(sent_fields())
    found = orjson.loads(services().scrapes.map(caller(), noted(requests.map_request(sent))))
    links = [link["url"] if is_v1() else {"url": link["url"]} for link in found["links"]]
    return success(*found["warnings"], *sent.warnings(), links=links)


@routes.post("/search")
@needs("scrape")
def search() -> Response:
    sent = Fields(sent_fields())
    asked = requests.search_requests(sent)
    answers, warnings = _search_each(asked)
    maker = _documents(sent, next(iter(asked.values())).scrape)
    by_source = {
        source: [_found(maker, source, *placed) for placed in enumerate(answer.results, 1)]
        for source, answer in answers.items()
    }
    data = [item for items in by_source.values() for item in items] if is_v1() else by_source
    warnings += [warning for answer in answers.values() for warning in answer.warnings]
    spent = sum(answer.credits for answer in answers.values())
    return success(*warnings, *sent.warnings(), data=data, creditsUsed=spent)


@routes.post("/crawl")
@needs("batch")
def start_crawl() -> Response:
    sent = Fields(sent_fields())
    job = _start(sent, requests.crawl_request(sent))
    return success(*sent.warnings(), id=job.id, url=_address_of(job))


@routes.post("/batch/scrape")
@needs("batch")
def start_batch() -> Response:
    sent = Fields(sent_fields())
    options, left_out = requests.batch_request(sent)
    job = _start(sent, options)
    return success(*sent.warnings(), id=job.id, url=_address_of(job), invalidURLs=left_out)


@routes.post("/extract")
@needs("batch")
def start_extract() -> Response:
    sent = Fields(sent_fields())
    options, left_out = extraction.extract_request(sent)
    # The format `json` is all that it gives.
    sent.notes.tracking = None
    return success(*sent.warnings(), id=_start(sent, options).id, invalidURLs=left_out)


@routes.get("/extract/<job_id>")
@needs("batch", counted=False)
def extract_status(job_id: str) -> Response:
    return success(**extraction.report(services().backend, _own_job(job_id)))


@routes.get("/team/credit-usage")
@needs("read")
def credit_usage() -> Response:
    return success(data=credits.credit_usage(in_snake_case=is_v1()))


@routes.get("/team/credit-usage/historical")
@needs("read")
def credit_history() -> Response:
    if request.args.get("byApiKey") == "true":
        raise unsupported(
            "`byApiKey`", "credits belong to the account; /v1/requests has each key's calls"
        )
    return success(periods=credits.periods())


@routes.get("/crawl/active")
@needs("batch")
def active_crawls() -> Response:
    reports = (
        records.summary(services().backend, job)
        for job in records.unfinished(services().backend, caller().account)
        if job.kind is Kind.CRAWL
    )
    team = caller().account
    return success(crawls=[{"id": one.id, "teamId": team, "url": one.url} for one in reports])


# Not counted against the rate: the SDKs take a refused later page for the end of the results.
@routes.get("/crawl/<job_id>", endpoint="crawl")
@routes.get("/batch/scrape/<job_id>", endpoint="batch")
@needs("batch", counted=False)
def job_status(job_id: str) -> Response:
    backend, job = services().backend, _own_job(job_id)
    (start,) = numbers_in(request.args.get("skip"), 1)
    documents, following = jobs.documents(backend, job, start)
    more = None if following is None else _address_of(job, skip=following)
    return success(**jobs.report(backend, job), next=more, data=documents)


@routes.get("/crawl/<job_id>/errors")
@routes.get("/batch/scrape/<job_id>/errors")
@needs("batch")
def job_errors(job_id: str) -> Response:
    return success(**jobs.errors(services().backend, _own_job(job_id)))


@routes.delete("/crawl/<job_id>")
@routes.delete("/batch/scrape/<job_id>")
@needs("batch")
def cancel_job(job_id: str) -> Response:
    return success(status=jobs.status_of(records.cancel(services().backend, _own_job(job_id))))


def _own_job(job_id: str) -> Job:
    if (job := own_job(job_id)).kind is Kind.RUN:
        raise Problem(Code.NOT_FOUND, "This job is a run.", hint="Read it under /v1/run.")
    return job


def _documents(sent: Fields, options: ScrapeOptions | None) -> Documents:
    return Documents(services().backend.redis, caller().account, _tracking(sent, options))


def _tracking(sent: Fields, options: ScrapeOptions | None) -> Tracking | None:
    if not (sent.notes.tracking and options):
        return None
    urls = getattr(options, "urls", None) or [getattr(options, "url", "")]
    return sent.notes.tracking.for_options(options, urls)


def _start(sent: Fields, options: CrawlRequest | BatchRequest) -> Job:
    is_ours = IDEMPOTENCY_HEADER in request.headers
    who = submitter(IDEMPOTENCY_HEADER if is_ours else _IDEMPOTENCY_HEADER)
    tracking = _tracking(sent, options)
    more = {"tracking": orjson.dumps(tracking).decode()} if tracking else {}
    if isinstance(options, CrawlRequest):
        return submit.start_crawl(services().backend, who, noted(options), **more)
    return submit.start_batch(services().backend, who, noted(options), **more)


def _address_of(job: Job, **query: Any) -> str:
    return url_for(f".{job.kind}", job_id=job.id, _external=True, **query)


def _search_each(asked: dict[str, SearchRequest]) -> tuple[dict[str, SearchResults], list[str]]:
    """A source that answered has been paid for, so another's failure is only a warning."""
    count_as(sum(noted(search).calls for search in asked.values()))
    answers, failures = {}, {}
    for source, search in asked.items():
        try:
            answers[source] = services().searches.search(caller(), search, request_context())
        except Problem as problem:
            failures[source] = problem
    if not answers:
        raise next(iter(failures.values()))
    return answers, [f"`{source}` failed: {error_text(why)}" for source, why in failures.items()]


def _found(maker: Documents, source: str, position: int, result: SearchResult) -> dict[str, Any]:
    text = "snippet" if source == "news" else "description"
    item = {
        "url": result.url,
        "title": result.title,
        text: result.description,
        "position": position,
    }
    if result.error:
        return item | maker.of_failure(result.url, Problem.from_dict(result.error))
    if not result.page:
        return item
    # Python's SDK keeps only the document of a scraped result.
    metadata = replace(result.page.metadata, title=result.page.metadata.title or result.title)
    return item | in_version(maker.of(replace(result.page, metadata=metadata).to_dict()))
