"""The two steps of reading: `parse` a source into blocks, then `compose` a page from them."""

from collections import Counter
from itertools import compress
from operator import not_
from typing import Any

from lacewing.collector import collector_paused
from lacewing.options.reading import ReadingOptions
from lacewing.page import Page
from lacewing.problems import Code, Problem
from lacewing.reading.assembly import assemble
from lacewing.reading.block_groups import BlockGroups
from lacewing.reading.blocks import Block, Document
from lacewing.reading.content import Verdict, judge
from lacewing.reading.content.model import Model
from lacewing.reading.html import parse_html
from lacewing.reading.html.addresses import Resolver, find_links
from lacewing.reading.html.hints import find_hints
from lacewing.reading.html.menus import with_menus
from lacewing.reading.html.paging import next_page
from lacewing.reading.html.selectors import apply_selectors
from lacewing.reading.refusals import check_page
from lacewing.reading.refusals.error_pages import check_plain_body, short_page_digest
from lacewing.reading.source import EmptyPage, Observer, Reading, Source
from lacewing.reading.stages import end_stage
from lacewing.reading.text_hash import text_hash
from lacewing.reading.watching import Detail, find_watched

_FORMATS_WITH_MENUS = frozenset({"full_markdown", "comments_markdown", "blocks"})


@collector_paused()
def read_source(source: Source, options: ReadingOptions) -> Reading:
    return compose(parse(source, options), options)


@collector_paused()
def read_page(source: Source, options: ReadingOptions) -> Page:
    """The page alone, without the links, hashes and outline that a job keeps beside it."""
    document, verdict = judged(parse(source, options), options)
    groups = BlockGroups(document, verdict, options)
    return assemble(document, verdict, groups, options, outlined="chunks" in options.formats)[0]


@collector_paused()
def parse(source: Source, options: ReadingOptions) -> Document:
    """The blocks of a body that is no refusal, after the user's selectors."""
    document = parse_html(source, options)
    try:
        if document.body.is_html or (source.status or 0) >= 400:
            document = _checked(document, options)
        else:
            check_plain_body(document)
        document = apply_selectors(document, options)
        shown = (each.text or each.pictures for each in document.blocks if not each.node.hidden)
        if document.included or document.body.verbatim or any(shown):
            return document
        raise EmptyPage(Code.EMPTY, "The page shows no text or image.", target_status=source.status)
    except EmptyPage as problem:
        problem.links = document.links | find_hints(document).links
        frames = document.tree.css(":is(frame, iframe)[src]:not(noscript *)")
        problem.frames = list(find_links(frames, Resolver(document.base_url)))
        raise


def _checked(document: Document, options: ReadingOptions) -> Document:
    """Much text speaks against a refusal, so one stands only if it does with the menus too."""
    try:
        check_page(document, options.redact_pii)
    except Problem:
        if not document.deferred:
            raise
        return _checked(with_menus(document), options)
    return document


def judged(
    document: Document,
    options: ReadingOptions,
    boilerplate: frozenset[int] = frozenset(),
    *,
    whole: bool = False,
    model: Model | None = None,
) -> tuple[Document, Verdict]:
    """The document with as much of its menus as is needed, and the verdict on each block."""
    verdict = judge(document, boilerplate, model)
    if not document.deferred:
        return document, verdict
    kept = list(compress(document.blocks, map(not_, verdict.dropped_by)))
    controls = document.controls.copy()
    fuller = with_menus(document, None if whole or _shows_menus(options) else kept)
    if fuller is document:
        return document, verdict
    # What is watched must not depend on how much was asked for.
    fuller.controls = controls
    return fuller, verdict.extended(document.blocks, fuller.blocks)


def _shows_menus(options: ReadingOptions) -> bool:
    has_format = not _FORMATS_WITH_MENUS.isdisjoint(options.formats)
    return has_format or options.images or not options.only_main_content


@collector_paused()
def compose(
    document: Document,
    options: ReadingOptions,
    *,
    boilerplate: frozenset[int] = frozenset(),
    fingerprints: bool = False,
    watches: Detail | None = None,
    observe: Observer | None = None,
) -> Reading:
    """Choose a document's main content and give it the forms that were asked for.

    `boilerplate` holds the fingerprints of blocks that its whole site repeats.
    """
    # Before any menu is read, so that it is the same whatever was asked for.
    digest = short_page_digest(document)
    whole = bool(observe) or watches == "full"
    end_stage()
    document, verdict = judged(document, options, boilerplate, whole=whole)
    end_stage()
    if observe:
        observe("parse", _parse_event(document.blocks))
        observe("classify", {"page_type": verdict.page_type, **verdict.explain()._asdict()})
    groups = BlockGroups(document, verdict, options)
    if observe:
        total = len(document.blocks)
        observe("select", {"kept": len(groups.main), "total": total, "methods": groups.removed})
    page, outline = assemble(document, verdict, groups, options)
    end_stage()
    marks = [block.fingerprint for block in document.blocks] if fingerprints else []
    hints = find_hints(document)
    if options.finds_next_page:
        hints.next_page = next_page(document)
    return Reading(
        page,
        document.links | hints.links,
        frozenset(marks),
        frozenset(mark for mark, why in zip(marks, verdict.dropped_by, strict=False) if not why),
        text="" if page.markdown or page.text else "\n".join(block.text for block in groups.main),
        text_hash=text_hash(groups.main, page.metadata.title),
        hints=hints,
        outline=outline,
        digest=digest,
        watched=find_watched(document, groups, page, options, watches) if watches else None,
    )


def _parse_event(blocks: list[Block]) -> dict[str, Any]:
    return {
        "blocks": len(blocks),
        "words": sum(len(block.text.split()) for block in blocks),
        "kinds": dict(Counter(block.kind for block in blocks)),
        "reading_order": "source",
        "reading_order_measured": False,
        "dom_order_differs": False,
    }
