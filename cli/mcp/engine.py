"""What the tools work with: an engine, in this process or on a server, and its crawls."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from lacewing.problems import Problem

if TYPE_CHECKING:
    from cli.mcp.local import LocalEngine
    from cli.mcp.local_crawl import LocalCrawl
    from cli.mcp.remote import RemoteCrawl, RemoteEngine

# The two of each have the same methods, which raise `Problem`. Only the one in use is loaded.
Engine: TypeAlias = "LocalEngine | RemoteEngine"
Crawl: TypeAlias = "LocalCrawl | RemoteCrawl"


@dataclass(frozen=True, kw_only=True)
class CrawlState:
    id: str
    # None while it runs.
    stop_reason: str | None
    completed: int
    failed: int
    remaining: int
    skipped: dict[str, int]
    warnings: list[str]
    error: Problem | None
