"""The web UI's tables. They have the rows of an export, so that a download holds no surprise."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from flask import Blueprint, Response

from api import access
from api.access import PUBLIC, needs
from api.answers import json_response
from api.inputs import sent_fields
from api.job_results import own_job
from api.services import services
from lacewing import tabular
from lacewing.options.declare import Options, option, required
from lacewing.options.schema import dump, load
from lacewing.results import ResultLine
from lacewing.tabular.columns import Row
from lacewing.tabular.rows import RowKind, row_kind, rows_of
from worker.jobs import results

tables = Blueprint("ui_tables", __name__, url_prefix="/ui/table")

_MOST_ROWS = 200
# A screen asks again and again while its job runs.
_MOST_LINES = 2000


@dataclass(frozen=True, kw_only=True)
class PageData(Options):
    url: str | None = option(None, "The page's URL.")
    product: dict[str, Any] | None = option(None, "Its product.")
    records: list[dict[str, Any]] | None = option(None, "Its records.")
    extracted: dict[str, Any] | None = option(None, "Its fields.")


@dataclass(frozen=True, kw_only=True)
class PageTable(PageData):
    rows: RowKind = required("What the table has a row for.")
    format: tabular.TableFormat | None = option(None, "The kind of file, for a download.")


@dataclass(frozen=True, kw_only=True)
class JobTable(Options):
    rows: RowKind | None = option(None, "What the table has a row for.")


@tables.post("")
@needs(PUBLIC)
def page_table() -> Response:
    access.admit_any_key()
    wanted = load(PageTable, sent_fields())
    rows = rows_of([ResultLine(dump(wanted, PageData), ok=True)], wanted.rows)
    if not wanted.format:
        return json_response(_first(rows))
    file = b"".join(tabular.table_export(rows, wanted.format))
    return Response(file, mimetype=tabular.MEDIA_TYPES[wanted.format])


@tables.get("/<job_id>")
@needs("batch", counted=False)
def job_table(job_id: str) -> Response:
    job = own_job(job_id)
    kind = row_kind(job.options, load(JobTable, sent_fields()).rows)
    lines = islice(results.pages_to_export(services().backend, job), _MOST_LINES)
    table = _first(rows_of(lines, kind))
    table["has_more"] |= job.tally.lines > _MOST_LINES
    return json_response(table | {"is_open": job.is_open})


def _first(rows: Iterable[Row]) -> dict[str, Any]:
    """Without the columns that are empty in all of them."""
    found = list(islice(rows, _MOST_ROWS + 1))
    shown = found[:_MOST_ROWS]
    filled = {name for row in shown for name, cell in row.items() if cell not in (None, "")}
    columns = [name for name in {name: None for row in shown for name in row} if name in filled]
    return {
        "columns": columns,
        "rows": [[row.get(name) for name in columns] for row in shown],
        "has_more": len(found) > _MOST_ROWS,
    }
