"""From HTML to blocks: one parse, and one walk."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from lacewing.options.reading import ReadingOptions
from lacewing.reading.blocks import Control, Deferred, Document
from lacewing.reading.formats import Body, open_body
from lacewing.reading.html.addresses import Resolver, base_url_of, find_links
from lacewing.reading.html.embedded import place_embedded_article
from lacewing.reading.html.hidden import reveal_hidden_page
from lacewing.reading.html.menus import may_need_menus, with_menus
from lacewing.reading.html.selectors import has_selectors
from lacewing.reading.html.shadow_roots import flatten_shadow_roots
from lacewing.reading.html.streaming import place_streamed_segments
from lacewing.reading.html.walker import walk
from lacewing.reading.limits import check_block_count, check_page_markup, check_tag_count
from lacewing.reading.metadata import Declared
from lacewing.reading.source import Source
from lacewing.reading.stages import end_stage
from lacewing.reading.tags import count_tags


def parse_html(source: Source, options: ReadingOptions) -> Document:
    body = open_body(source)
    markup = body.encoded or body.html.encode(errors="ignore")
    check_tag_count(tags := count_tags(markup))
    if not body.is_checked:
        check_page_markup(body.html, markup, tags)
    end_stage()
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    declared = Declared(tree)
    if declared.elements["template"] and _place_templates(tree, markup):
        declared = Declared(tree)
    document = _walked(source, body, tree, declared, options)
    end_stage()
    if body.is_html and not source.rendering and place_embedded_article(document):
        return _walked(source, body, tree, Declared(tree), options)
    return document


def _place_templates(tree: LexborHTMLParser, markup: bytes) -> bool:
    """Whether the tree may have changed."""
    if has_roots := b"shadowrootmode" in markup:
        flatten_shadow_roots(tree)
    if is_streamed := b"<template id=" in markup:
        place_streamed_segments(tree)
    return has_roots or is_streamed


def _walked(
    source: Source, body: Body, tree: LexborHTMLParser, declared: Declared, options: ReadingOptions
) -> Document:
    base_url = base_url_of(declared.elements["base"], body.saved_from or source.url)
    resolver = Resolver(base_url)
    # A snapshot is put in the order shown, and selectors are matched to blocks. Both need all.
    may_defer = body.is_html and not (source.rendering or has_selectors(options))
    controls: list[Control] = []
    deferred: Deferred = {}
    blocks = walk(tree.root, resolver, options, controls, deferred if may_defer else None)
    check_block_count(len(blocks))
    links = find_links(declared.elements["a"], resolver)
    document = Document(source, body, blocks, tree, declared, base_url, links)
    document.controls, document.deferred = controls, deferred
    if deferred and may_need_menus(document):
        document = with_menus(document)
    reveal_hidden_page(document)
    return document
