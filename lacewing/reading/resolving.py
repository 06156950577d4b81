"""From a source, which may have a static and a rendered side, to the one document that is read."""

from dataclasses import dataclass, replace

from lacewing.options.reading import ReadingOptions
from lacewing.problems import Code, Problem
from lacewing.reading.blocks import Document
from lacewing.reading.html import parse_html
from lacewing.reading.html.measured import as_measured
from lacewing.reading.html.menus import with_menus
from lacewing.reading.pipeline import parse
from lacewing.reading.refusals import ScriptShell
from lacewing.reading.scripted import PartlyScripted, awaits_scripts, is_script_route
from lacewing.reading.source import Comparison, EmptyPage, Source
from lacewing.reading.union import DocumentUnion

# A block page is small. Parsing a larger one to find that it is none would be wasted.
_LARGEST_WALL_BYTES = 100_000


@dataclass(frozen=True)
class Resolved:
    """The document to read, and what became of the side that it was not taken from."""

    document: Document
    comparison: Comparison | None = None
    render_error: str | None = None


def resolve(source: Source, options: ReadingOptions, *, may_render: bool = False) -> Resolved:
    """With `may_render`, a static page that a browser should see first raises `ScriptShell`."""
    if source.rendering:
        return _resolve_rendered(source, options)
    document = parse(source, options)
    if may_render:
        if is_script_route(document):
            raise ScriptShell(Code.EMPTY, "The URL names a view that a script builds.")
        if not _is_logged_in(document):
            raise ScriptShell(Code.EMPTY, "A script may add what `logged_in_selector` names.")
        if awaits_scripts(document):
            raise PartlyScripted(Code.EMPTY, "Some of the page comes by script.")
    return Resolved(_logged_in(document), render_error=source.render_error)


def is_wall(source: Source) -> bool:
    if len(source.body) <= _LARGEST_WALL_BYTES:
        outcome = _attempt(source, ReadingOptions())
        return isinstance(outcome, Problem) and outcome.code is Code.BLOCKED
    return source.status == 403


def in_words(problem: Problem) -> str:
    """A problem as a `render_error`."""
    cure = f" {problem.hint}" if problem.code is Code.BROWSER_UNAVAILABLE else ""
    return f"{problem}{cure}"


def _resolve_rendered(source: Source, options: ReadingOptions) -> Resolved:
    assert source.rendering
    static = source.rendering.static and _attempt(source.rendering.static, options)
    if isinstance(static, Document):
        static = with_menus(static)
    merges = source.strategy == "union"
    try:
        rendered = as_measured(_logged_in(_parse_rendered(source, options)))
    except Problem as problem:
        if not (merges and isinstance(static, Document)):
            if isinstance(problem, EmptyPage) and source.rendering.incomplete:
                hint = "The fault may be the site's. Try again later."
                detail = source.rendering.incomplete
                raise Problem(Code.UNREACHABLE, detail, hint=hint, retryable=True) from None
            raise
        return Resolved(_logged_in(static), render_error=in_words(problem))
    if isinstance(static, Document):
        union = DocumentUnion(rendered, static)
        comparison = union.comparison()
        return Resolved(union.document() if merges else rendered, comparison)
    nothing = replace(rendered, blocks=[], included=None)
    comparison = DocumentUnion(rendered, nothing).comparison()
    if not merges or isinstance(static, EmptyPage):
        return Resolved(rendered, comparison, source.render_error)
    alone = replace(rendered, source=replace(source, strategy="dynamic"))
    failure = f"Without the browser: {static}" if static else source.render_error
    return Resolved(alone, comparison, failure)


def _parse_rendered(source: Source, options: ReadingOptions) -> Document:
    try:
        return parse(source, options)
    except EmptyPage:
        if not (source.rendering and source.rendering.screenshot):
            raise
        # A map or a chart has no text, but its picture is what was asked for.
        document = parse_html(source, options)
        return replace(document, warnings=["The page has no text."])


def _attempt(source: Source, options: ReadingOptions) -> Document | Problem:
    try:
        return parse(source, options)
    except Problem as problem:
        return problem


def _is_logged_in(document: Document) -> bool:
    selector = document.source.logged_in_selector
    return not (selector and document.body.is_html) or bool(document.tree.css_first(selector))


def _logged_in(document: Document) -> Document:
    if _is_logged_in(document):
        return document
    raise Problem(
        Code.LOGIN_REQUIRED,
        f"The session is logged out: nothing matches {document.source.logged_in_selector!r}.",
        hint="Log in again in this session, or check its `logged_in_selector`.",
        target_status=document.source.status,
    )
