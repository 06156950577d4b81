"""The request to learn an `extract_schema` from examples."""

from dataclasses import dataclass
from typing import Any

import orjson

from lacewing.options.browser import Mode
from lacewing.options.declare import Options, option, required
from lacewing.options.scrape import ScrapeOptions, check_headers
from lacewing.options.selectors import MAX_SCHEMA_DEPTH
from lacewing.problems import invalid
from lacewing.urls import clean_url

MAX_FIELDS = 50
_MAX_VALUES_BYTES = 100_000


def _check_values(values: dict[str, Any]) -> dict[str, Any]:
    if len(values) > MAX_FIELDS:
        raise ValueError(f"has more than {MAX_FIELDS} fields")
    _check_depth(values, 1)
    try:
        if len(orjson.dumps(values)) > _MAX_VALUES_BYTES:
            raise ValueError("is over 100 kB; a list's first few items are enough")
    except orjson.JSONEncodeError:
        raise ValueError("has a number or a text that JSON cannot hold") from None
    return values


def _check_depth(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth > MAX_SCHEMA_DEPTH:
            raise ValueError(f"nests deeper than {MAX_SCHEMA_DEPTH} levels")
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, depth + 1)


@dataclass(frozen=True, kw_only=True)
class Example(Options):
    url: str | None = option(None, "The page.", clean=clean_url)
    html: str | None = option(None, "Read this instead of fetching; `url` resolves its links.")
    values: dict[str, Any] = option(
        {}, 'What the page should give, such as {"price": "18.75"}.', clean=_check_values
    )

    def __post_init__(self) -> None:
        if self.url is None and self.html is None:
            raise invalid("One of `pages` names no page.", "Give each a `url` or `html`.")


@dataclass(frozen=True, kw_only=True)
class LearnRequest(Options):
    pages: list[Example] = required(
        "Pages of one site, each with `url` and `values`. One with no values is only tried.",
        least=1,
        most=10,
    )
    mode: Mode = option("smart", "As in a scrape. Use the schema in the same mode.")
    custom_headers: dict[str, str] = option(
        {}, "Headers for the first page's origin.", most=50, secret=True, clean=check_headers
    )
    session: str | None = option(None, "The id of a session whose cookies to use.")
    timeout: float = option(60.0, "The time allowed.", duration=True, least=0.1, most=300)

    def __post_init__(self) -> None:
        if not any(page.values for page in self.pages):
            raise invalid(
                "There is nothing to learn from.",
                'Give a page some `values`, such as {"price": "18.75"}.',
            )

    @property
    def scrape_options(self) -> ScrapeOptions:
        return ScrapeOptions(
            mode=self.mode,
            custom_headers=self.custom_headers,
            session=self.session,
            timeout=self.timeout,
            include_links=False,
        )
