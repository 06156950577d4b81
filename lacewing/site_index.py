"""What the discovery routes say of typed sites and their schemas."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class ParameterInfo:
    type: Literal["string", "integer"]
    required: bool
    default: Any


@dataclass(frozen=True)
class LastFailure:
    at: str
    kind: str
    # Only for invalid data. Any other detail may name a page that another account asked for.
    detail: str | None


@dataclass(frozen=True, kw_only=True)
class ResourceHealth:
    """Rates are from 0 to 1, over the latest extractions. A list counts by its entries."""

    extractions: int
    success_rate: float | None
    field_presence: dict[str, float]
    failures: dict[str, int]
    last_failure: LastFailure | None


@dataclass(frozen=True, kw_only=True)
class ResourceInfo:
    name: str
    description: str
    schema: str
    is_list: bool
    params: dict[str, ParameterInfo]
    url_pattern: str
    paginated: bool


@dataclass(frozen=True, kw_only=True)
class ResourceDetail(ResourceInfo):
    """`ttl` has `default`, `min` and `max`, in seconds."""

    ttl: dict[str, float]
    json_schema: dict[str, Any]
    health: ResourceHealth


@dataclass(frozen=True, kw_only=True)
class SiteInfo:
    domain: str
    name: str
    description: str
    version: str
    resources: list[ResourceInfo]


@dataclass(frozen=True)
class LocaleInfo:
    strategy: Literal["host", "path", "query"]
    default: str
    available: list[str]


@dataclass(frozen=True, kw_only=True)
class SiteDetail:
    """`rate_limit` has `requests_per_second` and `max_concurrent`."""

    domain: str
    name: str
    description: str
    version: str
    resources: list[ResourceDetail]
    locales: LocaleInfo | None
    rate_limit: dict[str, float]
    needs_browser: bool


@dataclass(frozen=True)
class BrokenSite:
    source: str
    error: str


@dataclass(frozen=True)
class SiteList:
    sites: list[SiteInfo]
    broken: list[BrokenSite]


@dataclass(frozen=True)
class SpiderInfo:
    name: str
    description: str


@dataclass(frozen=True)
class SpiderList:
    """The ordinary Scrapy spiders that can be run, and the files that could not be loaded."""

    spiders: list[SpiderInfo]
    broken: list[BrokenSite]


@dataclass(frozen=True)
class SchemaInfo:
    name: str
    sites: list[str]


@dataclass(frozen=True)
class SchemaList:
    schemas: list[SchemaInfo]


@dataclass(frozen=True)
class SchemaProvider:
    domain: str
    name: str
    resource: str


@dataclass(frozen=True)
class SchemaProviders:
    sites: list[SchemaProvider]
