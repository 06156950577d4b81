"""Refreshing: what an earlier crawl of the site knew."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from crawler.crawling.frontier import Line
from lacewing.changes.versions import PageVersion
from lacewing.reading.render.outline import Outline
from lacewing.results import ResultLine
from lacewing.version import VERSION


class EarlierCrawl(Protocol):
    async def plan(self) -> dict[str, Any]:
        """Empty if its seed failed."""

    async def recall(self, key: str) -> Line | None:
        """The line whose `key`, or whose entry's key, this is."""

    async def lines(self, cursor: int) -> tuple[list[Line], int | None]:
        """Some of its lines, starting at cursor 0, and the cursor of the next ones."""


@dataclass(frozen=True)
class Remembered:
    """A page as it last read well."""

    body: ResultLine
    links: dict[str, str]
    validators: dict[str, str]
    text_hash: str = ""
    outline: Outline = field(default_factory=list)
    # The memo of its `PageVersion`.
    baseline: dict[str, Any] = field(default_factory=dict)

    @property
    def is_from_other_version(self) -> bool:
        return bool(self.baseline.get("watched", {}).get("reader") != VERSION)

    @property
    def holds_edits(self) -> bool:
        """Whether its next comparison must see the page, to tell if they were noise."""
        return PageVersion({}, **self.baseline).holds_edits

    @classmethod
    def of(cls, line: Line | None) -> "Remembered | None":
        if line and line.state == "completed":
            return cls(
                line.body,
                line.memo.get("links", {}),
                line.memo.get("validators", {}),
                line.memo.get("text_hash", ""),
                line.memo.get("outline", []),
                line.memo.get("baseline", {}),
            )
        # A failure in between must not make the page look new when it comes back.
        if line and (good := line.memo.get("last_good")):
            return cls(
                ResultLine(good["body"]),
                good["links"],
                good["validators"],
                good.get("text_hash", ""),
                good.get("outline", []),
                good.get("baseline", {}),
            )
        return None
