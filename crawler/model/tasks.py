"""The steps that run in a child, since a page or a schema's `pattern` can make them slow."""

from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from lacewing.decoding import build
from lacewing.options.json_schemas import fault_in
from lacewing.options.reading import ReadingOptions
from lacewing.reading.data.grounding import unverified_paths
from lacewing.reading.data.learning.places import Scope
from lacewing.reading.data.learning.templates import Found, Templates
from lacewing.reading.pipeline import compose
from lacewing.reading.resolving import resolve
from lacewing.reading.source import Source


class PageText(NamedTuple):
    text: str
    url: str | None
    language: str
    is_cut: bool


def text_for_model(source: Source, options: ReadingOptions, most: int) -> PageText:
    """The whole page if it fits, since a price or a date may lie outside the main content."""
    wanted = ReadingOptions(
        formats=["markdown", "full_markdown"],
        include_links=False,
        include_selectors=options.include_selectors,
        keep_selectors=options.keep_selectors,
        exclude_selectors=options.exclude_selectors,
        only_main_content=options.only_main_content,
        redact_pii=options.redact_pii,
    )
    page = compose(resolve(source, wanted).document, wanted).page
    whole = page.full_markdown or ""
    text = (page.markdown or "") if options.include_selectors or len(whole) > most else whole
    if page.metadata.title and not options.include_selectors:
        text = f"Title: {page.metadata.title}\n\n{text}"
    return PageText(text[:most], page.url, page.metadata.language or "", len(text) > most)


def judge(answer: Any, page: PageText, options: ReadingOptions) -> tuple[str | None, list[str]]:
    """Why the answer does not fit the schema, or else its values that the page lacks."""
    if fault := _fault(answer, options):
        return fault, []
    return None, unverified_paths(answer, page.text, page.url, page.language)


def read_by_selectors(templates: bytes, source: Source, options: ReadingOptions) -> Found | None:
    found = build(Templates, orjson.loads(templates)).read(_scope(source, options))
    return found if found and not _fault(found.value, options) else None


def learn_from(
    templates: bytes, source: Source, options: ReadingOptions, answer: Any
) -> tuple[bytes, bool]:
    known = build(Templates, orjson.loads(templates)) if templates else Templates()
    has_helped = known.learn(_scope(source, options), answer)
    return orjson.dumps(known), has_helped


def _scope(source: Source, options: ReadingOptions) -> Scope:
    return Scope(resolve(replace(source, logged_in_selector=None), options).document)


def _fault(answer: Any, options: ReadingOptions) -> str | None:
    schema = options.json_schema or {"type": ["object", "array"]}
    return None if answer is None else fault_in(answer, schema)
