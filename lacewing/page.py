"""The page: what a scrape, a line of a crawl and `lacewing.read` all return."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from lacewing.decoding import build
from lacewing.product import Product

PageType = Literal[
    "article", "documentation", "service", "listing", "collection", "product", "forum"
]
Strategy = Literal["static", "dynamic", "union", "supplied"]


@dataclass(frozen=True)
class Metadata:
    title: str | None = None
    description: str | None = None
    language: str | None = None
    canonical_url: str | None = None
    author: str | None = None
    published: str | None = None
    modified: str | None = None
    site_name: str | None = None
    image: str | None = None


@dataclass(frozen=True)
class Link:
    url: str
    text: str
    is_internal: bool


@dataclass(frozen=True)
class Image:
    """`data` is base64. It and `content_type` are set for blobs."""

    url: str
    alt: str
    width: int | None = None
    height: int | None = None
    content_type: str | None = None
    data: str | None = None


@dataclass(frozen=True)
class Screenshot:
    data: str
    format: str
    width: int
    height: int
    full_page: bool
    size_bytes: int
    truncated: bool


@dataclass(frozen=True)
class TableLink:
    """A link in a cell. `row` is an index into `rows`, or None in the header."""

    row: int | None
    column: int
    text: str
    url: str


@dataclass(frozen=True)
class Table:
    caption: str | None
    headers: list[str]
    rows: list[list[str]]
    links: list[TableLink] = field(default_factory=list)


@dataclass(frozen=True)
class PageBlock:
    """One block of the page in reading order, and whether it is main content."""

    kind: str
    text: str
    markdown: str
    kept: bool
    score: float
    landmark: str | None
    # Where it is in a document. Pages and slides count from 1; each is absent where it is unknown.
    page: int | None = None
    # Set only if the block goes on past `page`.
    last_page: int | None = None
    sheet: str | None = None
    slide: int | None = None
    # Of a block that is left out: why, and what to give `keep_selectors` to have it.
    reason: str | None = None
    selector: str | None = None


@dataclass(frozen=True)
class Chunk:
    """A section of a page, or a part of a long one. Its `id` changes when any of the rest does."""

    id: str
    text: str
    # The titles of the sections that it is in, outermost first.
    headings: list[str]
    # With the section's anchor, or a document's page.
    url: str


@dataclass(frozen=True, kw_only=True)
class Page:
    """A format or extra that was not asked for is None here, and absent from the JSON."""

    url: str | None
    requested_url: str | None = None
    target_status: int | None = None
    content_type: str = "text/html"
    strategy: Strategy = "supplied"
    markdown: str | None = None
    text: str | None = None
    html: str | None = None
    raw_html: str | None = None
    full_markdown: str | None = None
    comments_markdown: str | None = None
    tables: list[Table] | None = None
    structured_data: dict[str, Any] | None = None
    blocks: list[PageBlock] | None = None
    chunks: list[Chunk] | None = None
    product: Product | None = None
    records: list[dict[str, Any]] | None = None
    json: Any = None
    json_source: Literal["model", "selectors"] | None = None
    # The paths of the values in `json` that could not be found on the page.
    json_unverified: list[str] | None = None
    metadata: Metadata = Metadata()
    page_type: PageType = "article"
    links: list[Link] | None = None
    images: list[Image] | None = None
    screenshot: Screenshot | None = None
    # The value of each `evaluate` action, in order.
    script_results: list[Any] | None = None
    extracted: dict[str, Any] | None = None
    # In a crawl that asks for it: `site`, `data`, and `error` if there is no data.
    typed: dict[str, Any] | None = None
    summary: str | None = None
    render_error: str | None = None
    # True if time ran out before all of a scanned document was read.
    partial: bool | None = None
    content_hash: str = ""
    warnings: list[str] = field(default_factory=list)
    cached: bool = False
    cached_at: str | None = None
    extracted_at: str = ""
    credits: int = 0
    # The formats that were asked for and of which the page has nothing. They are null in the JSON.
    _nulls: tuple[str, ...] = field(default=(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        body = {
            name: value
            for name, value in vars(self).items()
            if value is not None or name in _SENT_AS_NULL or name in self._nulls
        }
        del body["_nulls"]
        if self.product:
            body["product"] = asdict(self.product)
        for name in _PARTS.keys() & body.keys():
            part = body[name]
            body[name] = [vars(item) for item in part] if isinstance(part, list) else vars(part)
        if self.tables:
            body["tables"] = [
                vars(table) | {"links": list(map(vars, table.links))} for table in self.tables
            ]
        if self.blocks:
            body["blocks"] = [
                {
                    name: value
                    for name, value in block.items()
                    if value is not None or name == "landmark"
                }
                for block in body["blocks"]
            ]
        return body

    @classmethod
    def from_dict(cls, body: Mapping[str, Any]) -> Self:
        """Ignores what is not part of a page, such as a result line's `depth`."""
        values = {name: body[name] for name in cls.__dataclass_fields__ if name in body}
        values["_nulls"] = tuple(name for name in _NULLABLE if values.get(name, True) is None)
        if values.get("product"):
            values["product"] = build(Product, values["product"])
        for name in _PARTS.keys() & values.keys():
            part, kind = values[name], _PARTS[name]
            values[name] = (
                [_part(kind, row) for row in part] if isinstance(part, list) else _part(kind, part)
            )
        return cls(**values)


def _part(kind: Any, given: dict[str, Any] | None) -> Any:
    """A pipeline may have added members, or emptied the whole."""
    known = kind.__dataclass_fields__
    if given and not given.keys() <= known.keys():
        given = {name: given[name] for name in given.keys() & known.keys()}
    if given and kind is Table and given.get("links"):
        given = given | {"links": [_part(TableLink, link) for link in given["links"]]}
    return given if given is None else kind(**given)


_NULLABLE = (
    "json",
    "typed",
    "product",
)
_SENT_AS_NULL = frozenset({"url", "requested_url", "target_status", "cached_at"})
_PARTS: dict[str, type] = {
    "metadata": Metadata,
    "screenshot": Screenshot,
    "tables": Table,
    "blocks": PageBlock,
    "chunks": Chunk,
    "links": Link,
    "images": Image,
}
