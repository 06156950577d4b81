"""Reading one source, in a form that runs here or in a child process."""

from dataclasses import asdict, fields, replace
from typing import Any

from lacewing.options.reading import ReadingOptions
from lacewing.page import Page
from lacewing.reading.extras.masking import redact_page
from lacewing.reading.html.measured import is_reordered
from lacewing.reading.pipeline import compose
from lacewing.reading.resolving import Resolved, resolve
from lacewing.reading.source import Comparison, Observer, Reading, Source
from lacewing.reading.templates import unfilled_parts
from lacewing.reading.watching import Detail


def resolve_and_read(
    source: Source,
    options: ReadingOptions,
    *,
    boilerplate: frozenset[int],
    fingerprints: bool,
    watches: Detail | None = None,
    may_render: bool = False,
    finds_unfilled: bool = False,
    observe: Observer | None = None,
) -> Reading:
    """With `may_render`, a static page that a browser should see first raises `ScriptShell`."""
    resolved = resolve(source, options, may_render=may_render)
    document = resolved.document
    # `resolve` comes first, but its metadata must be the finished page's, which is redacted.
    later: dict[str, dict[str, Any]] = {}
    hold = later.__setitem__ if observe else None
    reading = compose(
        document,
        options,
        boilerplate=boilerplate,
        fingerprints=fingerprints,
        watches=watches,
        observe=hold,
    )
    if source.rendering or resolved.render_error:
        page = _with_rendering(reading.page, source, resolved, options)
        reading = replace(reading, page=page, comparison=resolved.comparison)
    if finds_unfilled and (unfilled := unfilled_parts(document)):
        reading = replace(reading, unfilled=unfilled)
    if observe:
        if document.source.rendering:
            later["parse"] |= {
                "reading_order": "visual",
                "reading_order_measured": True,
                "dom_order_differs": is_reordered(document),
            }
        for event in [("resolve", _resolution(resolved, reading.page)), *later.items()]:
            observe(*event)
    return reading


def warm_up() -> None:
    """Load what a first read would, so that processes forked after this share it."""
    sample = Source(body=b"<title>A page</title><h1>A page</h1><p>It is <a href=/>read</a> once.")
    resolve_and_read(sample, ReadingOptions(), boilerplate=frozenset(), fingerprints=False)


def _with_rendering(
    page: Page, source: Source, resolved: Resolved, options: ReadingOptions
) -> Page:
    rendering = source.rendering
    error = (rendering.incomplete if rendering else None) or resolved.render_error
    page = replace(page, render_error=error)
    if not rendering:
        return page
    warnings = page.warnings + rendering.warnings
    if rendering.screenshot and options.redact_pii:
        warnings.append("`redact_pii` masks text only: the screenshot is as the page showed it.")
    results = rendering.script_results or None
    if results and options.redact_pii:
        results = redact_page(Page(url=None, script_results=results)).script_results
    return replace(page, screenshot=rendering.screenshot, script_results=results, warnings=warnings)


def _resolution(resolved: Resolved, page: Page) -> dict[str, Any]:
    if resolved.comparison:
        figures = asdict(resolved.comparison)
    else:
        # Nothing was rendered, so there is nothing to compare with.
        characters = sum(len(block.text) for block in resolved.document.blocks)
        figures = dict.fromkeys(spec.name for spec in fields(Comparison))
        figures |= {"static_chars": characters, "union_chars": characters}
    return figures | {"render_error": page.render_error, "metadata": vars(page.metadata)}
