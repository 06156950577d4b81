"""Puts a page together from its parts, computing only what was asked for."""

from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

from lacewing.options.reading import ReadingOptions
from lacewing.page import Link, Metadata, Page
from lacewing.reading.block_groups import BlockGroups
from lacewing.reading.blocks import Block, Document
from lacewing.reading.content import Verdict
from lacewing.reading.extras import FoundImage, extract_fields, rank_images, redact_page, summarize
from lacewing.reading.html.roles import whole_number
from lacewing.reading.metadata import read_metadata, read_structured_data
from lacewing.reading.metadata.edges import lines_at_edges
from lacewing.reading.render.html import to_html
from lacewing.reading.render.markdown import to_markdown
from lacewing.reading.render.records import to_page_blocks, to_tables
from lacewing.reading.render.text import to_text
from lacewing.times import iso_time
from lacewing.urls import bare_host, origin_of

_PROSE = ("paragraph", "item", "quote")


def assemble(
    document: Document, verdict: Verdict, groups: BlockGroups, options: ReadingOptions
) -> Page:
    source = document.source
    narrowed = options.include_selectors or options.exclude_selectors
    verbatim = None if narrowed else document.body.verbatim
    markdown = verbatim or to_markdown(groups.main)
    edges = lines_at_edges(document.blocks, groups.main, verdict.page_type)
    metadata = read_metadata(document.tree, document.declared, document.base_url, edges)
    warnings = [*document.body.warnings, *document.warnings]
    forms: dict[str, Callable[[], object]] = {
        "markdown": lambda: markdown,
        "text": lambda: to_text(groups.main),
        "html": lambda: to_html(groups.main),
        "raw_html": lambda: document.body.raw,
        "full_markdown": lambda: verbatim or to_markdown(groups.whole),
        "comments_markdown": lambda: to_markdown(groups.comments),
        "tables": lambda: to_tables(groups.main),
        "structured_data": lambda: _structured_data(document, warnings),
        "blocks": lambda: to_page_blocks(document.blocks, verdict.scores, groups.main),
    }
    asked_for: dict[str, Any] = {name: forms[name]() for name in dict.fromkeys(options.formats)}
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
        extracted_at=iso_time(),
        **asked_for,
        **_extras(document, groups, metadata, options, warnings),
    )
    return redact_page(page) if options.redact_pii else page


def _structured_data(document: Document, warnings: list[str]) -> dict[str, Any]:
    data, faults = read_structured_data(document.body.html, document.base_url)
    warnings += faults
    return data


def _extras(
    document: Document,
    groups: BlockGroups,
    metadata: Metadata,
    options: ReadingOptions,
    warnings: list[str],
) -> dict[str, Any]:
    extras: dict[str, Any] = {}
    if options.include_links:
        extras["links"] = _links(document)
    if options.images:
        extras["images"] = rank_images(_images(groups), metadata.image, options.max_images)
    if options.summary:
        prose = [block.text for block in groups.main if block.kind in _PROSE]
        extras["summary"] = summarize(prose, options.summary_sentences, metadata.title)
    if schema := options.extract_schema:
        extras["extracted"], misses = extract_fields(document.tree, schema, document.base_url)
        warnings += misses
    return extras


def _links(document: Document) -> list[Link]:
    own_url = document.source.url
    if not own_url:
        return [Link(url, text, False) for url, text in document.links.items()]
    site, root = bare_host(own_url), origin_of(own_url) + "/"
    return [
        Link(url, text, url.startswith(root) or bare_host(url) == site)
        for url, text in document.links.items()
    ]


def _images(groups: BlockGroups) -> Iterator[FoundImage]:
    main: set[Block] = set(groups.main)
    for block in dict.fromkeys([*groups.main, *groups.whole]):
        for picture in block.pictures:
            width = whole_number(picture.attributes.get("width"), 0) or None
            height = whole_number(picture.attributes.get("height"), 0) or None
            yield FoundImage(picture.url, picture.alt, width, height, block in main)
