"""Each tool's arguments: a few of the API's options, with defaults that suit a model's context."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass
from typing import Any, Generic, Literal, get_args, get_origin

from lacewing.options.declare import AnyOptions, Declaration, Options, option, required
from lacewing.options.jobs import CrawlOptions, MapRequest
from lacewing.options.schema import load, snake_case
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.options.typed import ExtractRequest
from lacewing.problems import invalid
from lacewing.urls import clean_url

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}


@dataclass(frozen=True)
class Arguments(Generic[AnyOptions]):
    """Only the `offered` fields of `kind` are shown, and only those are accepted."""

    kind: type[AnyOptions]
    offered: Sequence[str]

    def json_schema(self) -> dict[str, Any]:
        declared = self.kind.declarations()
        return {
            "type": "object",
            "properties": {name: _property(declared[name]) for name in self.offered},
            "required": [name for name in self.offered if declared[name].default is MISSING],
            "additionalProperties": False,
        }

    def load(self, given: Mapping[str, Any]) -> AnyOptions:
        for name in given:
            if snake_case(name) not in self.offered:
                known = ", ".join(self.offered) or "none"
                raise invalid(f"Unknown argument `{name[:100]}`.", f"The arguments are: {known}.")
        return load(self.kind, given)


def _property(declared: Declaration) -> dict[str, Any]:
    rules, schema = declared.rules, _type_of(declared.type)
    if schema["type"] in ("integer", "number"):
        schema |= {"minimum": rules.least, "maximum": rules.most}
    schema["description"] = declared.description + " In seconds." * rules.duration
    schema["default"] = None if declared.default in (MISSING, [], {}) else declared.default
    return {name: value for name, value in schema.items() if value is not None}


def _type_of(kind: Any) -> dict[str, Any]:
    """With no `anyOf` or `$ref`, which some models' tool formats lack."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return {"type": "string", "enum": list(parts)}
    if origin is list:
        return {"type": "array", "items": _type_of(parts[0])}
    return {"type": _JSON_TYPES[origin or kind]}


@dataclass(frozen=True, kw_only=True)
class ScrapeArguments(ScrapeOptions):
    url: str = required("The page to read.", clean=clean_url)
    include_links: bool = option(False, "Also list every link, those in menus too.")


@dataclass(frozen=True, kw_only=True)
class MapArguments(MapRequest):
    limit: int = option(200, "The most URLs to return.", least=1, most=100_000)
    timeout: float = option(30.0, "The whole budget.", duration=True, least=0.1, most=300)


@dataclass(frozen=True, kw_only=True)
class CrawlId(Options):
    id: str = required("The crawl's id.")


@dataclass(frozen=True, kw_only=True)
class WaitOptions(Options):
    wait: float = option(20.0, "How long to wait for the crawl's end.", duration=True, most=50)


@dataclass(frozen=True, kw_only=True)
class CrawlArguments(WaitOptions, CrawlOptions):
    limit: int = option(50, "The most pages.", least=1, most=10_000)


@dataclass(frozen=True, kw_only=True)
class CrawlStatus(WaitOptions, CrawlId):
    """The arguments of `crawl_status`."""


@dataclass(frozen=True, kw_only=True)
class CrawlResults(CrawlId):
    start: int = option(0, "How many results to pass over.", least=0)


@dataclass(frozen=True, kw_only=True)
class PartArguments(Options):
    id: str = required("The id that the answer's last line gave.")
    part: int = required("Which part.", least=1)


_READING = ["mode", "only_main_content", "include_selectors", "exclude_selectors"]
_SCRAPING = ["wait_for", "extract_schema", "include_links", "screenshot", "timeout"]
_SCOPE = ["limit", "max_depth", "include_paths", "exclude_paths", "whole_site", "include_pdfs"]
_FILTERS = ["category", "max_age_days", "include_domains", "exclude_domains"]
_SUBJECT = ["url", "site", "resource", "params", "locale"]

SCRAPE = Arguments(ScrapeArguments, ["url", *_READING, *_SCRAPING])
MAP = Arguments(MapArguments, ["url", "search", "limit", "include_subdomains", "timeout"])
CRAWL = Arguments(CrawlArguments, ["url", *_SCOPE, *_READING, "wait"])
CRAWL_STATUS = Arguments(CrawlStatus, ["id", "wait"])
CRAWL_RESULTS = Arguments(CrawlResults, ["id", "start"])
CRAWL_ID = Arguments(CrawlId, ["id"])
SEARCH = Arguments(SearchRequest, ["query", "limit", "offset", *_FILTERS])
EXTRACT = Arguments(ExtractRequest, [*_SUBJECT, "paginate", "max_pages", "cursor"])
PART = Arguments(PartArguments, ["id", "part"])
NONE = Arguments(Options, [])
