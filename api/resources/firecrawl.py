"""`/v2`: a program written for Firecrawl works here by changing its `api_url`."""

from dataclasses import replace
from typing import Any

import orjson
from flask import Blueprint, Response, request, url_for

from api.access import caller, count_as, needs, submitter
from api.answers import json_response, numbers_in
from api.errors import request_context
from api.firecrawl import jobs, requests
from api.firecrawl.fields import Fields
from api.inputs import parse_json, sent_fields
from api.job_results import own_job
from api.routing import noted
from api.services import services
from lacewing.firecrawl import document, error_code, error_text, failed_document, without_nulls
from lacewing.job import Kind
from lacewing.options.search import SearchRequest
from lacewing.problems import Code, Problem, invalid
from lacewing.search import SearchResult, SearchResults
from worker.jobs import records, submit
from worker.jobs.records import Job

routes = Blueprint("firecrawl", __name__, url_prefix="/v2")

_IDEMPOTENCY_HEADER = "X-Idempotency-Key"
_STATUSES = {Code.TIMEOUT: 408, Code.ROBOTS_DISALLOWED: 403}
# The SDKs send a request again on 502, so the target's failure has to be something else.
_FAILED_DEPENDENCY = 424
_SERVED = "/v2 serves scrape, parse, crawl, batch/scrape, map and search; /swagger lists /v1."


@routes.post("/scrape")
@needs("scrape")
def scrape() -> Response:
    sent = Fields(sent_fields())
    url = sent.take("url", str, "")
    options = noted(requests.scrape_request(sent, url))
    page = orjson.loads(services().scrapes.page(caller(), options.url, options))
    page["warnings"] += sent.warnings()
    return _success(data=document(page, url))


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
    return _success(data=document(page))


@routes.post("/map")
@needs("scrape")
def map_site() -> Response:
    sent = Fields(sent_fields())
    found = orjson.loads(services().scrapes.map(caller(), noted(requests.map_request(sent))))
    links = [{"url": link["url"]} for link in found["links"]]
    return _success(*found["warnings"], *sent.warnings(), links=links)


@routes.post("/search")
@needs("scrape")
def search() -> Response:
    sent = Fields(sent_fields())
    answers, warnings = _search_each(requests.search_requests(sent))
    data = {
        source: [_found(source, *placed) for placed in enumerate(answer.results, 1)]
        for source, answer in answers.items()
    }
    warnings += [warning for answer in answers.values() for warning in answer.warnings]
    credits = sum(answer.credits for answer in answers.values())
    return _success(*warnings, *sent.warnings(), data=data, creditsUsed=credits)


@routes.post("/crawl")
@needs("batch")
def start_crawl() -> Response:
    sent = Fields(sent_fields())
    options = noted(requests.crawl_request(sent))
    job = submit.start_crawl(services().backend, submitter(_IDEMPOTENCY_HEADER), options)
    return _success(*sent.warnings(), id=job.id, url=_address_of(job))


@routes.post("/batch/scrape")
@needs("batch")
def start_batch() -> Response:
    sent = Fields(sent_fields())
    options, left_out = requests.batch_request(sent)
    job = submit.start_batch(services().backend, submitter(_IDEMPOTENCY_HEADER), noted(options))
    return _success(*sent.warnings(), id=job.id, url=_address_of(job), invalidURLs=left_out)


@routes.get("/crawl/active")
@needs("batch")
def active_crawls() -> Response:
    reports = (
        records.summary(services().backend, job)
        for job in records.unfinished(services().backend, caller().account)
        if job.kind is Kind.CRAWL
    )
    team = caller().account
    return _success(crawls=[{"id": one.id, "teamId": team, "url": one.url} for one in reports])


# Not counted against the rate: the SDKs take a refused later page for the end of the results.
@routes.get("/crawl/<job_id>", endpoint="crawl")
@routes.get("/batch/scrape/<job_id>", endpoint="batch")
@needs("batch", counted=False)
def job_status(job_id: str) -> Response:
    backend, job = services().backend, _own_job(job_id)
    (start,) = numbers_in(request.args.get("skip"), 1)
    documents, following = jobs.documents(backend, job, start)
    more = None if following is None else _address_of(job, skip=following)
    return _success(**jobs.report(backend, job), next=more, data=documents)


@routes.get("/crawl/<job_id>/errors")
@routes.get("/batch/scrape/<job_id>/errors")
@needs("batch")
def job_errors(job_id: str) -> Response:
    return _success(**jobs.errors(services().backend, _own_job(job_id)))


@routes.delete("/crawl/<job_id>")
@routes.delete("/batch/scrape/<job_id>")
@needs("batch")
def cancel_job(job_id: str) -> Response:
    return _success(status=jobs.status_of(records.cancel(services().backend, _own_job(job_id))))


def _own_job(job_id: str) -> Job:
    if (job := own_job(job_id)).kind is Kind.RUN:
        raise Problem(Code.NOT_FOUND, "This job is a run.", hint="Read it under /v1/run.")
    return job


def _success(*warnings: str, **fields: Any) -> Response:
    body = {"success": True, "warning": " ".join(warnings) or None} | fields
    return json_response(without_nulls(**body))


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


def _found(source: str, position: int, result: SearchResult) -> dict[str, Any]:
    text = "snippet" if source == "news" else "description"
    item = {
        "url": result.url,
        "title": result.title,
        text: result.description,
        "position": position,
    }
    if result.error:
        return item | failed_document(result.url, result.error)
    if not result.page:
        return item
    # Python's SDK keeps only the document of a scraped result.
    metadata = replace(result.page.metadata, title=result.page.metadata.title or result.title)
    return item | document(replace(result.page, metadata=metadata).to_dict())


@routes.after_app_request
def _as_firecrawl_error(response: Response) -> Response:
    """A problem as the SDKs expect it. App-wide, since an unknown path has no blueprint."""
    if not request.path.startswith("/v2/") or response.mimetype != "application/problem+json":
        return response
    problem = Problem.from_dict(orjson.loads(response.get_data()))
    if not request.url_rule:
        problem.hint = _SERVED
    body = {"success": False, "error": error_text(problem), "code": error_code(problem)}
    response.set_data(orjson.dumps(body))
    response.content_type = "application/json"
    status = _STATUSES.get(problem.code, problem.code.status)
    response.status_code = _FAILED_DEPENDENCY if status == 502 else status
    return response
