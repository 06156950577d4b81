"""Error pages that come with the status 200, and say in so many words what they are.

A job also knows them in any language, by how the site behaves: see crawler/crawling/health.py.
"""

import re
from hashlib import blake2b
from typing import Any
from urllib.parse import unquote, urlsplit

import orjson

from lacewing.problems import Code, Problem
from lacewing.reading.blocks import Document
from lacewing.reading.metadata.titles import letters_of
from lacewing.reading.refusals.view import PageView

_NOT_FOUND = r"""
    (?:the\s)?(?:page|file|article|product|content)\s(?:not\sfound|does\s?n.t\sexist)
  | not\sfound | (?:th(?:is|at|e)\s)?page\s(?:can|could)\s?n.t\sbe\sfound
  | we\s(?:can|could)\s?n?.t\sfind\sth(?:is|at|e)\spage | seite\snicht\sgefunden
  | page\s(?:introuvable|non\strouvée) | p[áa]gina\s(?:n[ãa]?o\sencontrada|non\strovata)
  | pagina\sniet\sgevonden | страница\sне\sнайдена | ページが見つかりません | 页面(?:不存在|未找到)
"""
_FAILURE = r"""
    (?:internal\s)?server\serror | bad\sgateway | gateway\stime.?out
  | (?:database|application)\serror | an?\s(?:unexpected\s)?error\s(?:has\s)?occurred
  | (?:(?:service|site|website|server)\s)?(?:is\s)?(?:temporarily|currently)\s(?:unavailable|down)
  | service\sunavailable | error\sestablishing\sa\sdatabase\sconnection | something\swent\swrong
  | we(?:.ll|\swill)\sbe\s(?:right\sback|back\s\w+)
  | (?:(?:site|website|we.re|we\sare)\s)?(?:is\s)?(?:currently\s)?(?:down\sfor|under(?:going)?)
    \s(?:scheduled\s)?maintenance
  | briefly\sunavailable\sfor\sscheduled\smaintenance.*
"""
_HEADLINE = re.compile(
    rf"""\W*(?:(?:[ow]h?o+ps|sorry)\W+)?(?:http\W+)?(?:error\W+)?(?P<term>
      (?:(?:404|5\d\d)\W+(?:error\W+)?)?(?:(?P<missing>{_NOT_FOUND})|{_FAILURE})
    | (?<=error\s)(?:404|50[0234]) | (?:404|50[0234])\serror
    )(?:\W+(?:404|5\d\d))?\W*(?:\s[-|–—·].{{1,80}})?""",
    re.IGNORECASE | re.VERBOSE,
)
# Honest pages have these names too, so the text must bear them out.
_VAGUE_HEADLINE = re.compile(
    r"\W*(?:error|[ow]h?o+ps|sorry|404|50[0234]|(?:(?:site|scheduled) )?maintenance(?: mode)?)\W*"
    r"(?: [-|–—·].{1,80})?",
    re.IGNORECASE,
)
_SAYS_MISSING = re.compile(r"\bpage\b[^.\n]{0,50}(?:not|n.t) (?:be )?(?:found|exist)", re.I)
_SAYS_FAILING = re.compile(
    r"(?:try again|(?:check|come|be) back) (?:again )?(?:later|soon|shortly|in a)"
    r"|temporarily unavailable|down for (?:scheduled )?maintenance|something went wrong",
    re.IGNORECASE,
)
# A page about an error explains it, shows code, or is an edited work.
_EXPLAINS = re.compile(r"\b(?:means|indicates|refers to|status code|how to fix)\b", re.IGNORECASE)
_ARTICLE = "article p ~ p ~ p, pre code, article time, [rel~=author]"
_JSON_ERROR_KEYS = frozenset(
    {"error", "errors", "errorcode", "errormessage", "errordescription", "message", "msg", "code"}
    | {"status", "statuscode", "success", "ok", "detail", "details", "reason", "retryafter"}
    | {"timestamp", "path", "requestid", "traceid", "title", "type"}
)
# Times, dates and request ids, which differ from one copy of an error page to the next.
_VARYING = re.compile(r"[\da-fA-F:.-]{8,}")

# Lengths of text: a page's own, all that is outside links, and all.
_TERSE = 500
_SHORT = 2000
_MOST_TEXT = 20_000


def claimed_status(view: PageView) -> int | None:
    """404 or 503, if the page says that it stands in for a missing page or for a failing site."""
    if not view.source.status:
        return None
    # An app may carry a hidden error message, for its scripts to show if need be.
    heading = view.heading if view.heading in view.text else ""
    headlines = (heading, view.title if heading else view.title or view.text[:200])
    if found := next(filter(None, map(_HEADLINE.fullmatch, headlines)), None):
        name = found["term"]
        status = 404 if found["missing"] or "404" in name else 503
    elif name := next(filter(_VAGUE_HEADLINE.fullmatch, headlines), ""):
        is_missing = _SAYS_MISSING.search(view.text)
        status = 404 if is_missing else 503 if _SAYS_FAILING.search(view.text) else 0
    else:
        return None
    is_about_it = _is_named_in_url(view, name) or _EXPLAINS.search(view.text)
    if not status or is_about_it or view.own_length > _TERSE or view.tree.css_first(_ARTICLE):
        return None
    return status


def _is_named_in_url(view: PageView, name: str) -> bool:
    """An error page is served at any URL, so the one that was asked for lacks its words."""
    asked = view.source.requested_url or view.source.url or ""
    last = unquote(urlsplit(asked).path.rstrip("/").rpartition("/")[2]).partition(".")[0]
    words = letters_of(re.sub(r"\d", "", name))
    return last == name[:3] or bool(words and words in letters_of(last))


def check_plain_body(document: Document) -> None:
    """Raises if a short body that is not HTML, such as JSON, holds only an error."""
    source, raw = document.source, document.body.raw.strip()
    if not source.status or len(raw) > _TERSE:
        return
    if found := _HEADLINE.fullmatch(raw):
        is_missing = bool(found["missing"])
    elif error := _json_error(raw):
        is_missing = any(str(value).lower() in ("404", "not found") for value in error.values())
    else:
        return
    raise error_page(404 if is_missing else 503, source.status)


def _json_error(raw: str) -> dict[str, Any] | None:
    try:
        members = orjson.loads(raw).items()
    except (ValueError, AttributeError):
        return None
    given = {letters_of(name): value for name, value in members if value not in (None, [], {})}
    if not given.keys() <= _JSON_ERROR_KEYS:
        return None
    statuses = [str(given.get(name)).lower() for name in ("status", "statuscode", "code")]
    is_error = (
        any(value for name, value in given.items() if name.startswith("error"))
        or any(given.get(name) is False for name in ("success", "ok"))
        or any(re.fullmatch(r"error|404|50[0234]", status) for status in statuses)
        or _HEADLINE.fullmatch(str(given.get("message")))
    )
    error = given.get("error")
    return (given | error if isinstance(error, dict) else given) if is_error else None


class ErrorPage(Problem):
    """An answer whose status is no error, though it stands for one."""


def error_page(claimed: int, status: int | None, more: str = "") -> ErrorPage:
    """A soft 404 is a 404. Any other error page keeps the status that it came with."""
    if claimed == 404:
        detail = f"The site answered {status}, but with its page for what is not found.{more}"
        return ErrorPage(Code.STATUS, detail, target_status=404)
    return ErrorPage(
        Code.STATUS,
        f"The site answered with an error or maintenance page in place of this one.{more}",
        hint="The fault is the site's. Try again later.",
        target_status=status,
        retryable=True,
    )


def short_page_digest(document: Document) -> str | None:
    """A digest of all that the page shows, if that is little enough for an error page."""
    prose, total, texts = 0, 0, []
    for block in document.blocks:
        own = len(block.text) - block.link_chars
        prose, total = prose + own, total + len(block.text)
        if prose > _SHORT or total > _MOST_TEXT:
            return None
        texts.append(block.text or "".join(picture.url for picture in block.pictures))
    for at, block in enumerate(document.blocks):
        if len(block.text) > block.link_chars:
            texts[at] = _VARYING.sub("", block.text)
    return blake2b("\n".join(texts).encode(errors="replace"), digest_size=8).hexdigest()
