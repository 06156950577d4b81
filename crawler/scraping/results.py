"""What a scrape ends in, besides a problem."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lacewing.reading.source import Reading, Source


@dataclass(frozen=True)
class Scraped:
    source: Source
    reading: Reading
    # The response's headers, with names in lower case.
    headers: Mapping[str, str]
    # The request's `Cookie` header.
    cookies: str = ""
    # The page's JSON as the pipelines left it, with whatever they added.
    item: Mapping[str, Any] = field(default_factory=dict)
    # Whether they changed its Markdown or text.
    is_edited: bool = False


class NotModified(Exception):
    """The site answered 304 to the fetch's validators."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url
