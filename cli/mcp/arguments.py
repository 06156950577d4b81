"""Each tool's arguments: a few of the API's options, with defaults that suit a model's context."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from typing import Any, Literal, cast, get_args, get_origin

from lacewing.options.declare import Declaration, Options, option, required
from lacewing.options.jobs import CrawlOptions, MapRequest
from lacewing.options.passages import PassageQuery
from lacewing.options.reading import ReadingOptions
from lacewing.options.scrape import ScrapeOptions
from lacewing.urls import clean_url

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}


def json_schema(kind: type[Options], offered: Sequence[str]) -> dict[str, Any]:
    declared = kind.declarations()
    return {
        "type": "object",
        "properties": {name: _property(declared[name]) for name in offered},
        "required": [name for name in offered if declared[name].default is MISSING],
        "additionalProperties": False,
    }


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
    if is_dataclass(kind):
        return json_schema(cast(type[Options], kind), [spec.name for spec in fields(kind)])
    return {"type": _JSON_TYPES[origin or kind]}


@dataclass(frozen=True, kw_only=True)
class DataFormats(ReadingOptions):
    formats: list[Literal["markdown", "product", "records", "json"]] = option(  # type: ignore[assignment]
        ["markdown"],
        "`product`: a shop's product. `records`: a list's items. `json`: needs `json_schema` or"
        " `json_prompt`, and a language model on the server.",
        least=1,
    )


@dataclass(frozen=True, kw_only=True)
class ScrapeArguments(DataFormats, ScrapeOptions):
    url: str = required("The page to read.", clean=clean_url)
    include_links: bool = option(False, "Also list every link, those in menus too.")
    question: str | None = option(None, "Return only the sections that answer this.")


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
class CrawlArguments(DataFormats, WaitOptions, CrawlOptions):
    limit: int = option(50, "The most pages.", least=1, most=10_000)


@dataclass(frozen=True, kw_only=True)
class CrawlStatus(WaitOptions, CrawlId):
    """The arguments of `crawl_status`."""


@dataclass(frozen=True, kw_only=True)
class CrawlResults(CrawlId):
    start: int = option(0, "How many results to pass over.", least=0)


@dataclass(frozen=True, kw_only=True)
class CrawlSearch(PassageQuery, CrawlId):
    limit: int = option(4, "The most passages.", least=1, most=20)


@dataclass(frozen=True, kw_only=True)
class PartArguments(Options):
    id: str = required("The id that the answer's last line gave.")
    part: int = required("Which part.", least=1)
