"""The forms that answers take: JSON, lists that page, and pages for a browser."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, make_dataclass
from functools import cache
from itertools import islice
from typing import Any, Generic, TypeVar

import orjson
from flask import Response, render_template

from lacewing.options.declare import Options, option
from lacewing.problems import Problem, invalid

Item = TypeVar("Item")
ID_PATTERN = re.compile("[0-7][0-9A-HJKMNP-TV-Z]{25}")
_PAGE_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;"
    " base-uri 'none'; frame-ancestors 'none'"
)


def json_response(value: Any, status: int = 200) -> Response:
    """Dataclasses are written as objects. Bytes are taken to be JSON already."""
    body = value if isinstance(value, bytes) else orjson.dumps(value)
    return Response(body, status, content_type="application/json")


def html_page(template: str, **values: Any) -> Response:
    page = render_template(template, **values)
    return Response(page, headers={"Content-Security-Policy": _PAGE_POLICY})


@dataclass(frozen=True, kw_only=True)
class Paging(Options):
    limit: int = option(100, "The most items to return.", least=1, most=1000)
    cursor: str | None = option(None, "The `next_cursor` of the page before.", most=1000)


@dataclass(frozen=True)
class Listing(Generic[Item]):
    items: list[Item]
    next_cursor: str | None


def page_of(rows: Iterable[tuple[str, Any]], paging: Paging) -> Listing[Any]:
    """Each row is an item after the cursor that leads past it. One row past `limit` is read."""
    taken = list(islice(rows, paging.limit + 1))
    next_cursor = taken[-2][0] if len(taken) > paging.limit else None
    return Listing([item for _, item in taken[: paging.limit]], next_cursor)


def numbers_in(cursor: str | None, count: int) -> list[int]:
    """The position in a cursor such as `12-3`; the start if there is none."""
    parts = cursor.split("-") if cursor else ["0"] * count
    if len(parts) != count or not all(part.isdecimal() and len(part) < 16 for part in parts):
        raise bad_cursor()
    return [int(part) for part in parts]


def id_in(cursor: str | None) -> str | None:
    """For a list whose cursor is the id of the last item."""
    if cursor and not ID_PATTERN.fullmatch(cursor):
        raise bad_cursor()
    return cursor


def bad_cursor() -> Problem:
    return invalid("`cursor` is not one of this list's.", "Send the cursor back as you got it.")


@cache
def list_of(item: Any) -> type:
    """The dataclass that documents a `Listing` of that item."""
    shape = [("items", list[item]), ("next_cursor", str | None)]
    return make_dataclass(f"{item.__name__}List", shape)
