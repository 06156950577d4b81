"""The envelope: what every request to a typed site is answered with, failed or not."""

from dataclasses import dataclass, field
from typing import Any, Literal

from lacewing.times import iso_time

Status = Literal[
    "success",
    "stale",
    "no_matching_site",
    "blocked",
    "forbidden_by_robots",
    "rate_limited",
    "error",
]


@dataclass(frozen=True)
class SiteLabel:
    domain: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Pagination:
    pages_returned: int
    has_more: bool
    cursor: str | None
    total_pages: int | None
    total_items: int | None


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """`data` is keyed by resource. `error` is a problem with a `kind`; beside data, it says why
    the data is stale or why the pages ended early. Any other None is absent from the JSON."""

    status: Status
    data: dict[str, Any] | None = None
    site: SiteLabel | None = None
    url: str | None = None
    locale: str | None = None
    # True if no typed site serves the page, so that `data` has its `product` or its `article`.
    fallback: bool | None = None
    cached: bool = False
    extracted_at: str = field(default_factory=iso_time)
    cached_at: str | None = None
    pagination: Pagination | None = None
    error: dict[str, Any] | None = None
    credits: int = 0

    def to_dict(self) -> dict[str, Any]:
        return {
            name: vars(value) if isinstance(value, SiteLabel | Pagination) else value
            for name, value in vars(self).items()
            if value is not None or name == "data"
        }
