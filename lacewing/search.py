"""A search's answer: what `/v1/search` and `lacewing search` return."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from lacewing.page import Page
from lacewing.problems import Problem, RequestContext

BackendName = Literal["searxng", "brave", "browser"]


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    title: str
    url: str
    description: str
    # Passages of the description around the query's words.
    highlights: list[str]
    # From 0 to 1: how well the title and description match the query's words.
    relevance: float
    # With `scrape`, one of these is set: the page, or the JSON of the problem that it met.
    page: Page | None = None
    error: dict[str, Any] | None = None

    def with_outcome(
        self, outcome: Page | Problem, request_context: RequestContext | None = None
    ) -> Self:
        if isinstance(outcome, Problem):
            return replace(self, error=outcome.to_dict(request_context))
        return replace(self, page=outcome)

    def redacted(self) -> Self:
        """The title and snippet quote the page, so they are masked along with it."""
        from lacewing.reading.extras.masking import redact

        title, description = redact(self.title), redact(self.description)
        # A passage may end in the middle of what was masked.
        highlights = [passage for passage in self.highlights if passage.strip("… ") in description]
        return replace(self, title=title, description=description, highlights=highlights)

    def to_dict(self) -> dict[str, Any]:
        body = vars(self) | {"page": self.page and self.page.to_dict()}
        return {name: value for name, value in body.items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class SearchResults:
    query: str
    results: list[SearchResult]
    count: int
    has_more: bool
    next_offset: int | None
    backend: BackendName
    # Each backend that failed, and anything else that may have cost results.
    warnings: list[str] = field(default_factory=list)
    cached: bool = False
    # For the search and its pages together.
    credits: int = 0

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"results": [result.to_dict() for result in self.results]}
