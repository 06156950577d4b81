"""A page as one fetch found it, with all that a later comparison needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lacewing.changes.noise import Noise
from lacewing.changes.snapshots import Snapshot, fetch_time, page_snapshot
from lacewing.options.jobs import IgnoreOptions
from lacewing.reading.source import Rendering, Source
from lacewing.reading.watching import Watched

# The members of a page that its snapshot is made of.
COMPARED = (
    "url", "markdown", "text", "full_markdown", "blocks", "structured_data", "product", "extracted",
    "extracted_at",
)  # fmt: skip
_MOST_SOURCE_BYTES = 5 * 2**20


@dataclass(frozen=True)
class PageVersion:
    """It is stored as JSON. A crawl's line is its `page`, and the line's memo has the rest."""

    page: Mapping[str, Any]
    watched: Watched = field(default_factory=Watched)
    noise: list[dict[str, Any]] = field(default_factory=list)
    # The `Cookie` header that it was asked for with, if the site gave us all of it.
    cookies: str = ""
    # Its HTML, so that another version of Lacewing can read it again.
    source: dict[str, Any] | None = None

    @property
    def memo(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value and name != "page"}

    @property
    def known_noise(self) -> list[Noise]:
        return [Noise(**noise) for noise in self.noise]

    @property
    def holds_edits(self) -> bool:
        return any(noise["held"] for noise in self.noise)

    def snapshot(self, options: IgnoreOptions, *, by_fields: bool) -> Snapshot:
        if not by_fields:
            return page_snapshot(self.page, options.ignore_patterns, self.watched)
        return Snapshot.of_fields(
            self.page.get("extracted") or {},
            options.ignore_patterns,
            reader=self.watched.get("reader", ""),
            fetched_at=fetch_time(self.page),
        )


def compared_part(page: Mapping[str, Any]) -> dict[str, Any]:
    return {name: page[name] for name in COMPARED if name in page}


def pack_source(source: Source) -> dict[str, Any] | None:
    body = source.body
    if len(body) > _MOST_SOURCE_BYTES:
        return None
    static = source.rendering and source.rendering.static
    return {
        # JSON holds no bytes, and Latin-1 has a letter for each.
        "bytes": body.decode("latin-1") if isinstance(body, bytes) else None,
        "text": body.encode(errors="replace").decode() if isinstance(body, str) else None,
        "static": pack_source(static) if static else None,
        "is_rendered": bool(source.rendering),
    } | {name: getattr(source, name) for name in ("url", "content_type", "status", "strategy")}


def unpack_source(packed: Mapping[str, Any]) -> Source:
    static = packed["static"] and unpack_source(packed["static"])
    return Source(
        body=packed["text"] if packed["bytes"] is None else packed["bytes"].encode("latin-1"),
        url=packed["url"],
        content_type=packed["content_type"],
        status=packed["status"],
        strategy=packed["strategy"],
        rendering=Rendering(static, None, []) if packed["is_rendered"] else None,
        may_match_nothing=True,
    )
