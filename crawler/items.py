"""The items of the built-in spiders. Each is a dict with the members that the API's JSON has."""

from contextlib import suppress
from typing import Any

import orjson

from crawler.callbacks import Output, problem_of
from lacewing.problems import Code, Problem
from lacewing.results import ResultLine

# Jobs go by these, so a pipeline may change them, but not their types or presence.
_ESSENTIAL = frozenset(
    {"ok", "url", "index", "depth", "citation", "change", "error"}
    | {"metadata", "strategy", "content_hash", "credits"}
)
_STRICT = orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_PASSTHROUGH_DATACLASS


class PageItem(ResultLine):
    """A page that was read."""


class FailureItem(ResultLine):
    """A URL that could not be read, and its `error`."""


class UrlItem(dict[str, Any]):
    """A URL of a site's map, with its `source` and `lastmod`."""


class PendingItem:
    """An item on its way through the pipelines. Make this first, since they change it in place."""

    def __init__(self, item: ResultLine) -> None:
        self.item = item
        self.essentials = type(item)({name: item[name] for name in item if name in _ESSENTIAL})

    def after_pipelines(self, output: Output) -> ResultLine:
        """Raises `Problem` if it was dropped, or if a component failed on it."""
        for subject, error in output.errors:
            if subject is self.item or subject is None:
                raise problem_of(error)
        # A component may have put another item in its place, or added some.
        items = [self._as_json() for one in output.items if one is self.item] or [
            members for one in output.items if one and "url" in (members := as_json(one))
        ]
        if not items:
            raise output.problem()
        item = type(self.item)(items[0])
        for name, value in self.essentials.items():
            if value is None:
                item.setdefault(name, value)
            elif not isinstance(item.get(name), str if isinstance(value, str) else type(value)):
                item[name] = value
        return item

    def _as_json(self) -> dict[str, Any]:
        """A page is large, so it is copied only if a component gave it a value that JSON lacks."""
        with suppress(TypeError):
            orjson.dumps(self.item, option=_STRICT)
            return self.item
        return as_json(self.item)


def as_json(item: Any) -> dict[str, Any]:
    """A copy of any kind of item as a JSON object, with dates as in Scrapy's feeds."""
    try:
        options = orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATETIME
        return dict(orjson.loads(orjson.dumps(item, _serialize, options)))
    except (TypeError, ValueError) as error:
        detail = f"An item cannot be written as JSON: {error.__cause__ or error}"
        raise Problem(Code.INTERNAL, detail, hint="Correct the code that made it.") from None


def _serialize(value: Any) -> Any:
    # It loads pydantic, which a process with no unusual item can do without.
    from scrapy.utils.serialize import ScrapyJSONEncoder

    return ScrapyJSONEncoder().default(value)
