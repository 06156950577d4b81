"""Raises the problem that a response stands for, in the site's own words."""

from http import HTTPStatus

from lacewing.problems import Code, Problem
from lacewing.reading.blocks import Document
from lacewing.reading.extras.masking import redact
from lacewing.reading.refusals.error_pages import claimed_status, error_page
from lacewing.reading.refusals.logins import is_login_page
from lacewing.reading.refusals.shells import ScriptShell, is_shell
from lacewing.reading.refusals.view import LONGEST_STAND_IN, PageView
from lacewing.reading.refusals.walls import speaks_as_wall, wall_vendor
from lacewing.reading.source import EmptyPage, Source
from lacewing.urls import without_credentials

_GONE = (404, 410)
_NEEDS_LOGIN = (401, 511)
# 999 is no standard status, but some large sites refuse crawlers with it.
_REFUSING = (403, 429, 451, 999)
_CODES = dict.fromkeys(_REFUSING, Code.BLOCKED) | dict.fromkeys(_NEEDS_LOGIN, Code.LOGIN_REQUIRED)
_WORTH_RETRYING = (408, 429, *range(500, 600))
_QUOTE_LENGTH = 300
_RENDERED = ("dynamic", "union")

# The class of problem to raise, its code and its cause.
Finding = tuple[type[Problem], Code, str]


def check_page(document: Document, redact_pii: bool = False) -> None:
    """An error status always raises."""
    source, view = document.source, PageView(document)
    if not (found := _refusal(view) or _failure(view)):
        if claimed := claimed_status(view):
            raise error_page(claimed, source.status, _quote(view, redact_pii))
        return
    kind, code, cause = found
    raise kind(
        code,
        cause + _quote(view, redact_pii),
        hint=_hint(source, kind, code),
        target_status=source.status,
        retryable=source.status == 429
        or (code is Code.STATUS and source.status in _WORTH_RETRYING),
    )


def _refusal(view: PageView) -> Finding | None:
    """A wall or a login page, whatever status it came with."""
    source = view.source
    if source.status in _GONE or len(view.text) > LONGEST_STAND_IN:
        return None
    if vendor := wall_vendor(view):
        return Problem, Code.BLOCKED, f"The site answered with a bot wall ({vendor})."
    if is_login_page(view):
        if source.url and source.requested_url not in (None, source.url):
            landed = without_credentials(source.url.partition("?")[0])
            return Problem, Code.LOGIN_REQUIRED, f"The site redirected to a login page, {landed}."
        return Problem, Code.LOGIN_REQUIRED, "The site answered with a login page."
    if source.status not in _NEEDS_LOGIN and speaks_as_wall(view):
        return Problem, Code.BLOCKED, "The site answered with a block page or challenge."
    return None


def _failure(view: PageView) -> Finding | None:
    if (status := view.source.status or 200) >= 400:
        name = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
        return Problem, _CODES.get(status, Code.STATUS), f"The site answered {status}{name}."
    if is_shell(view, view.source.strategy in _RENDERED):
        return ScriptShell, Code.EMPTY, "The page is a shell: its content comes by script."
    if not view.text.strip() and not view.tree.css_first("img, a[href]"):
        return EmptyPage, Code.EMPTY, "The page has no text."
    return None


def _hint(source: Source, kind: type[Problem], code: Code) -> str | None:
    if source.status == 429:
        return "The site limits how often it is asked. Wait, or lower LACEWING_HOST_RPS."
    if code is Code.STATUS and source.status in _WORTH_RETRYING:
        return "The fault is the site's. Try again later."
    if kind is ScriptShell and source.strategy in _RENDERED:
        return "Its scripts showed nothing in time. Name the content with `wait_for`."
    if kind is ScriptShell and source.status is None:
        return "No script runs in a page that you supply. Scrape its URL instead."
    if kind is EmptyPage:
        return "Check the URL or the file."
    return None


def _quote(view: PageView, redact_pii: bool) -> str:
    """The title and the text, from the main heading on if there is one."""
    start = max(view.text.find(view.heading), 0) if len(view.text) > _QUOTE_LENGTH else 0
    shown = view.text[start : start + 2 * _QUOTE_LENGTH]
    if not shown.strip():
        shown = " ".join(node.text(separator=" ") for node in view.tree.tags("noscript")[:3])
    words = " ".join(shown.split())
    if view.title not in words:
        words = f"{view.title}: {words}" if words else view.title
    if redact_pii:
        words = redact(words)
    if len(words) > _QUOTE_LENGTH:
        words = words[:_QUOTE_LENGTH].rstrip() + "…"
    return f" It says: “{words}”" if words else ""
