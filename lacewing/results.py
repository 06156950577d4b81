"""A line of a job's results."""

from typing import TYPE_CHECKING, Any, Literal, Self

import orjson

from lacewing.page import Strategy

Change = Literal["added", "modified", "unchanged", "removed"]


class ResultLine(dict[str, Any]):
    """The line's JSON object, whose usual members can also be read as attributes.

    It is a dict so that it keeps whatever a pipeline adds. A member that it lacks reads as None.
    """

    ok: bool
    url: str
    # A page's.
    markdown: str | None
    full_markdown: str | None
    text: str | None
    chunks: list[dict[str, Any]] | None
    page_type: str | None
    metadata: dict[str, Any]
    structured_data: dict[str, Any] | None
    extracted: dict[str, Any] | None
    strategy: Strategy
    render_error: str | None
    partial: bool | None
    content_hash: str
    credits: int | None
    # A failure's.
    error: dict[str, Any]
    # In a run, which has no `url` beside it.
    item: dict[str, Any] | None
    # In a batch.
    index: int
    # In a crawl.
    depth: int
    citation: dict[str, str] | None
    duplicate_of: str | None
    change: Change | None

    @classmethod
    def from_json(cls, encoded: bytes) -> Self:
        return cls(orjson.loads(encoded))

    @property
    def title(self) -> str | None:
        return self.metadata.get("title") if self.metadata else None

    @property
    def is_lost(self) -> bool:
        """Whether it stands in for a line that the store has lost. No other lacks its URL."""
        return not self.ok and self.url == "" and self.index is None

    def merged(self, members: dict[str, Any]) -> Self:
        return type(self)(self | members)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in ResultLine.__annotations__:
                raise AttributeError(name)
            return self.get(name)
