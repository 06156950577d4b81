"""Puts a page together from its parts, computing only what was asked for."""

from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from importlib import import_module
from typing import Any

from lacewing.options.reading import ReadingOptions
from lacewing.page import Link, Page
from lacewing.reading.block_groups import BlockGroups
from lacewing.reading.blocks import Block, Document
from lacewing.reading.content import Verdict
from lacewing.reading.extras.fields import FieldExtractor
from lacewing.reading.extras.masking import redact, redact_page
from lacewing.reading.extras.ranking import rank_images
from lacewing.reading.extras.summary import summarize
from lacewing.reading.metadata import read_metadata, read_structured_data
from lacewing.reading.metadata.edges import lines_at_edges
from lacewing.reading.render.chunks import page_address, to_chunks
from lacewing.reading.render.html import to_html
from lacewing.reading.render.markdown import to_markdown
from lacewing.reading.render.outline import Outline, outline_of
from lacewing.reading.render.page_blocks import to_page_blocks
from lacewing.reading.render.plain import to_tables, to_text
from lacewing.reading.render.unlinked import without_links
from lacewing.reading.stages import end_stage
from lacewing.times import iso_time
from lacewing.urls import bare_host, origin_of

_PROSE = ("paragraph", "item", "quote")


def assemble(
    document: Document,
    verdict: Verdict,
    groups: BlockGroups,
    options: ReadingOptions,
    *,
    outlined: bool = True,
) -> tuple[Page, Outline]:
    source = document.source
    narrowed = options.include_selectors or options.exclude_selectors
    verbatim = None if narrowed else document.body.verbatim
    lines: list[int] = []
    markdown = verbatim or to_markdown(groups.main, lines if outlined else None)
    outline = outline_of(document, groups.main, lines) if lines else []
    if not options.link_targets:
        markdown, outline = without_links(markdown, outline)

    def as_asked(other: str) -> str:
        return other if options.link_targets else without_links(other)[0]

    end_stage()
    edges = lines_at_edges(_judged(document, verdict), groups.main, verdict.page_type)
    metadata = read_metadata(document.tree, document.declared, document.base_url, edges)
    warnings = [*document.body.warnings, *document.warnings]
    forms: dict[str, Callable[[], object]] = {
        "markdown": lambda: markdown,
        "text": lambda: to_text(groups.main),
        "html": lambda: to_html(groups.main),
        "raw_html": lambda: document.body.raw,
        "full_markdown": lambda: as_asked(verbatim or to_markdown(groups.whole)),
        "comments_markdown": lambda: as_asked(to_markdown(groups.comments)),
        "tables": lambda: to_tables(groups.main),
        "structured_data": lambda: _structured_data(document, warnings),
        "blocks": lambda: to_page_blocks(document, verdict.scores, groups.methods),
        # Cut below, from text that is already masked.
        "chunks": list,
        "product": lambda: _data("product").read_product(
            document, groups.main, metadata, verdict.page_type
        ),
        # The crawler fills it in, since reading uses no network.
        "json": lambda: None,
        "records": lambda: _data("records").read_records(
            document, groups.main, options, metadata.language
        ),
    }
    fields: dict[str, Any] = {name: forms[name]() for name in dict.fromkeys(options.formats)}
    fields["_nulls"] = tuple(name for name, form in fields.items() if form is None)
    if options.include_links:
        fields["links"] = _links(document)
    if options.images:
        fields["images"] = rank_images(groups, metadata.image, options.max_images)
    if options.summary:
        prose = [block.text for block in groups.main if block.kind in _PROSE]
        fields["summary"] = summarize(prose, options.summary_sentences, metadata.title)
    schema, page_types = options.extract_schema, options.extract_page_types
    if schema and page_types and verdict.page_type not in page_types:
        fields["extracted"] = dict.fromkeys(schema)
    elif schema:
        extractor = FieldExtractor(document.base_url, document.tree)
        fields["extracted"] = extractor.fields(document.tree, schema)
        warnings += extractor.misses.values()
    page = Page(
        url=source.url,
        requested_url=source.requested_url or source.url,
        target_status=source.status,
        content_type=document.body.media_type,
        strategy=source.strategy,
        metadata=metadata,
        page_type=verdict.page_type,
        content_hash=sha256(markdown.encode(errors="replace")).hexdigest(),
        warnings=warnings,
        partial=document.body.is_partial or None,
        extracted_at=iso_time(),
        **fields,
    )
    if options.redact_pii:
        page = redact_page(page)
        outline = [(line, level, at if redact(at) == at else "") for line, level, at in outline]
    if "chunks" in options.formats:
        text = page.markdown or (redact(markdown) if options.redact_pii else markdown)
        address = page_address(page.url, page.strategy)
        page = replace(page, chunks=to_chunks(text, outline, address, options.chunk_size))
    return page, outline


def _judged(document: Document, verdict: Verdict) -> list[Block]:
    """The same blocks whichever formats were asked for."""
    if not verdict.unjudged:
        return document.blocks
    return [block for block in document.blocks if block not in verdict.unjudged]


def _data(name: str) -> Any:
    # Loaded when asked for, since the tables of currencies take a tenth of a second.
    return import_module(f"lacewing.reading.data.{name}")


def _structured_data(document: Document, warnings: list[str]) -> dict[str, Any]:
    data, faults = read_structured_data(document.body.html, document.base_url)
    warnings += faults
    return data


def _links(document: Document) -> list[Link]:
    if not (own_url := document.source.url):
        return [Link(url, text, False) for url, text in document.links.items()]
    site, root = bare_host(own_url), origin_of(own_url) + "/"
    return [
        Link(url, text, url.startswith(root) or (site in url and bare_host(url) == site))
        for url, text in document.links.items()
    ]
