"""The routes that read what a crawl or batch has stored."""

import heapq
from dataclasses import dataclass
from functools import partial

from flask import Response

from api.access import caller
from api.answers import Listing, Paging, bad_cursor, numbers_in, page_of
from api.routing import Routes
from api.services import services
from api.streams import download, on_one_line
from lacewing import exports, tabular
from lacewing.duplicates import DuplicateFilter
from lacewing.job import Delivery, Kind, Skipped, Task
from lacewing.options.declare import Options, option
from lacewing.options.jobs import RunRequest
from lacewing.options.passages import PassageQuery
from lacewing.passages import Passages
from lacewing.problems import Code, Problem, invalid
from lacewing.results import Change, ResultLine
from lacewing.tabular.rows import RowKind, row_kind, rows_of
from worker.jobs import records, results
from worker.jobs.records import Job
from worker.webhooks import outbox

JSON_LINES = "application/x-ndjson"
_EXPORTS = {
    "zip": (exports.zip_export, "application/zip"),
    "llms.txt": (exports.llms_txt, "text/plain"),
    "llms-full.txt": (exports.llms_full_txt, "text/plain"),
}
_EXPORTED_FORMATS = {"markdown", "full_markdown", "text"}


@dataclass(frozen=True, kw_only=True)
class ResultRange(Options):
    limit: int | None = option(None, "The most lines; all by default.", least=1, most=10**9)
    cursor: str | None = option(None, "The X-Next-Cursor of the answer before.")
    change: list[Change] = option([], "In a refresh, only the lines with one of these changes.")


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    format: exports.ExportFormat = option("zip", "The kind of file.")
    rows: RowKind | None = option(
        None, "What a table has a row for; by default, what the job asked for."
    )
    skip_duplicates: bool = option(False, "Leave out the pages that are copies of another.")


def own_job(job_id: str) -> Job:
    return records.get(services().backend, caller().account, job_id)


def add_result_routes(routes: Routes) -> None:
    # Paging takes many calls, and a rate that is spent should not keep a caller from results.
    uncounted = partial(routes.serve, "GET", counted=False)
    uncounted("/<job_id>/results", gives=[JSON_LINES])(read_results)
    uncounted("/<job_id>/tasks")(list_tasks)
    uncounted("/<job_id>/skipped")(list_skipped)
    routes.serve(
        "GET",
        "/<job_id>/export",
        gives=["application/zip", "text/plain", *tabular.MEDIA_TYPES.values()],
    )(export)
    routes.serve("GET", "/<job_id>/search")(search_pages)
    uncounted("/<job_id>/deliveries")(list_deliveries)


def read_results(wanted: ResultRange, job_id: str) -> Response:
    """A job's results as JSON Lines, in a stable order, even while it runs."""
    job = own_job(job_id)
    (start,), stored = numbers_in(wanted.cursor, 1), job.tally.lines
    if start > stored:
        raise bad_cursor()
    stop = min(start + (wanted.limit or stored), stored)
    lines = results.lines(services().backend, job, start, stop)
    if wanted.change:
        if not job.since:
            raise invalid("`change` applies only to a crawl with `since`.", "Drop `change`.")
        lines = (line for line in lines if ResultLine.from_json(line).change in wanted.change)
    response = download((on_one_line(line) + b"\n" for line in lines), JSON_LINES)
    if stop < stored or job.is_open:
        response.headers["X-Next-Cursor"] = str(stop)
    return response


def search_pages(wanted: PassageQuery, job_id: str) -> Passages:
    """The passages of a job's pages that best answer a query, even while it runs."""
    return services().job_search.search(own_job(job_id), wanted)


def list_tasks(paging: Paging, job_id: str) -> Listing[Task]:
    """Each URL of a batch, with its state."""
    job = own_job(job_id)
    if job.kind is not Kind.BATCH:
        raise Problem(
            Code.CONFLICT,
            f"This job is a {job.kind}, which has no fixed list of URLs.",
            hint="Read its /results and /skipped.",
        )
    (start,) = numbers_in(paging.cursor, 1)
    tasks = results.tasks(services().backend, job, start, start + paging.limit + 1)
    return page_of(((str(task["index"] + 1), task) for task in tasks), paging)


def list_skipped(paging: Paging, job_id: str) -> Listing[Skipped]:
    """Each URL that was found but not fetched, and why."""
    row, offset = numbers_in(paging.cursor, 2)
    skips = results.skipped(services().backend, own_job(job_id), (row, offset))
    return page_of(((f"{row}-{offset + 1}", skip) for (row, offset), skip in skips), paging)


def export(options: ExportOptions, job_id: str) -> Response:
    """A job's results as a zip of Markdown files, llms.txt, llms-full.txt or a table."""
    job = own_job(job_id)
    lines = results.pages_to_export(services().backend, job)
    pages = DuplicateFilter(options.skip_duplicates).apply(lines)
    if media_type := tabular.MEDIA_TYPES.get(options.format):
        rows = rows_of(pages, row_kind(job.options, options.rows))
        response = download(tabular.table_export(rows, options.format), media_type)
    else:
        _check_has_text(job, options)
        write, media_type = _EXPORTS[options.format]
        response = download(write(pages), media_type)
    name = options.format if "." in options.format else f"{job.kind}-{job.id}.{options.format}"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def _check_has_text(job: Job, options: ExportOptions) -> None:
    if options.rows:
        raise invalid("`rows` applies only to a table.", "Set `format` to csv, xlsx or parquet.")
    if isinstance(job.options, RunRequest):
        detail = "A run has items, and no pages to export."
        raise Problem(Code.CONFLICT, detail, hint="Read its /results, or export it as csv.")
    if options.format != "llms.txt" and _EXPORTED_FORMATS.isdisjoint(job.options.formats):
        raise Problem(
            Code.CONFLICT,
            "This job kept neither Markdown nor text, so there is nothing to export.",
            hint="Export it as csv, or run it again with `markdown` in `formats`.",
        )


def list_deliveries(paging: Paging, job_id: str) -> Listing[Delivery]:
    """The attempts to deliver a job's webhooks, oldest first."""
    return deliveries_of([f"job:{own_job(job_id).id}"], paging)


def deliveries_of(owners: list[str], paging: Paging) -> Listing[Delivery]:
    (start,) = numbers_in(paging.cursor, 1)
    logs = (outbox.attempts(services().backend, owner)[::-1] for owner in owners)
    attempts = list(heapq.merge(*logs, key=lambda attempt: attempt["sent_at"]))[start:]
    return page_of(((str(after), item) for after, item in enumerate(attempts, start + 1)), paging)
