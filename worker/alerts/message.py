"""What an alert says, whatever its channel."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice, zip_longest
from typing import Any
from urllib.parse import quote

import orjson

from lacewing.changes.diffs import changed_lines
from lacewing.changes.lines import OFFER, PRODUCT
from lacewing.problems import Problem
from lacewing.scrubbing import scrub
from lacewing.urls import host_of, origin_of, without_credentials
from worker.alerts.text import ELLIPSIS, clip, inert, plain
from worker.monitors.conditions import Verdict

_MOST_PAGES = 10
# Shared among the pages, though each may have the fewer.
_MOST_LINES, _FEWEST_LINES = 20, 4
_LONGEST_LINE = 300
_LONGEST_LINK = 900
_CONTEXT = 60


@dataclass(frozen=True)
class Section:
    """What there is to say of one page."""

    lines: list[str]
    url: str | None


@dataclass(frozen=True)
class Alert:
    """Its title and lines quote only `inert` text, and its URLs hold nothing that ends a link."""

    event_id: str
    event: str
    title: str
    url: str
    sections: list[Section]


def alert_of(event: dict[str, Any], verdict: Verdict) -> Alert:
    headline, pages = _news(event, verdict)
    most = max(_FEWEST_LINES, _MOST_LINES // len(pages))
    sections = [
        Section([_safe(line) for line in _first(lines, most)], _link(url))
        for url, lines in islice(pages.items(), _MOST_PAGES)
    ]
    if len(pages) > _MOST_PAGES:
        sections.append(Section([f"And {len(pages) - _MOST_PAGES:,} more pages."], None))
    name = event["name"] or verdict.title
    name = _safe(name, 60) if name else clip(host_of(event["url"]), 60)
    title = f"{name}: {_safe(headline, 80)}"
    return Alert(event["event_id"], event["event"], title, _link(event["url"]), sections)


def _news(event: dict[str, Any], verdict: Verdict) -> tuple[str, dict[str, Iterator[str]]]:
    """A headline, and the lines about each page. Only those that are shown are worked out."""
    match event["event"]:
        case "error":
            headline = "checks are failing"
            problem, count = Problem.from_dict(event["error"]), event["failures"]
            lines = [scrub(problem.detail), problem.hint, f"Failed checks in a row: {count}."]
        case "recovered":
            headline, lines = "checks work again", [f"Failed checks before: {event['failures']}."]
        case "test":
            headline, lines = "test alert", ["This monitor's alerts will arrive here."]
        case _:
            return _changes(event, verdict)
    return headline, {event["url"]: iter(lines)}


def _changes(event: dict[str, Any], verdict: Verdict) -> tuple[str, dict[str, Iterator[str]]]:
    changes, is_site = verdict.changes, event["scope"] == "site"
    said: dict[str, list[str]] = {}
    for match in verdict.matches:
        heading = [match.title] if is_site and match.title else []
        said.setdefault(match.url, heading).append(match.message)
    changed = {event["url"]: changes} if changes and not is_site else {}
    counts = []
    for kind in ("modified", "added", "removed"):
        for page in changes.get(kind, ()):
            changed[page["url"]] = page
            said.setdefault(page["url"], [f"Page {kind}: {page['title'] or ''}".rstrip(": ")])
        if count := len(changes.get(kind, ())):
            counts.append(f"{count:,} {'page' if count == 1 else 'pages'} {kind}")
    headline = ", ".join(counts) or "changed"
    if verdict.matches:
        more = len(verdict.matches) - 1
        headline = clip(verdict.matches[0].message, 60 if more else 80)
        headline += f" (and {more:,} more)" if more else ""
    pages = {url: _lines(said.get(url, []), changed.get(url, {})) for url in said | changed}
    return headline, pages


def _lines(said: list[str], change: dict[str, Any]) -> Iterator[str]:
    yield from said
    for path, values in (change.get("fields") or {}).items():
        old, new = _where_they_differ(_shown(values["old"]), _shown(values["new"]))
        yield f"{path}: {clip(old, 130)} \u2192 {clip(new, 130)}"
    diff = change.get("diff") or ""
    # Where only fields count, the diff is of their JSON and says the same again.
    if not (change.get("fields") and _is_json(diff)):
        yield from _edits(diff, (PRODUCT, OFFER) if change.get("fields") else ())
    if content := change.get("content"):
        yield plain(content[: 4 * _LONGEST_LINE])


def _is_json(diff: str) -> bool:
    return all(line.startswith("  ") for lines in changed_lines(diff) for line in lines)


def _shown(value: Any) -> str:
    if value is None:
        return "(none)"
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _edits(diff: str, told: tuple[str, ...]) -> Iterator[str]:
    """Each old line beside the one that replaced it, unless it begins with a mark in `told`."""
    for is_edit, group in groupby(diff.split("\n")[2:], lambda line: line[:1] in ("-", "+")):
        run = [one for one in group if is_edit and one[1:].strip() and not one.startswith(told, 1)]
        removed, added = ([line[1:] for line in run if line[0] == sign] for sign in "-+")
        for old, new in zip_longest(removed, added, fillvalue=""):
            # Unless only a link's target has changed.
            if plain(old) != plain(new):
                old, new = plain(old), plain(new)
            old, new = _where_they_differ(old, new)
            if old:
                yield f"{'Was' if new else 'Removed'}: {old}"
            if new:
                yield f"{'Now' if old else 'Added'}: {new}"


def _where_they_differ(old: str, new: str) -> tuple[str, str]:
    """Without most of what they share, so that an edit deep in a paragraph is seen."""
    # Loaded only in a process that meets a change.
    from rapidfuzz.distance import Postfix, Prefix

    if (start := Prefix.similarity(old, new) - _CONTEXT) > 0:
        old, new = ELLIPSIS + old[start:], ELLIPSIS + new[start:]
    if (end := Postfix.similarity(old, new) - _CONTEXT) > 0:
        old, new = old[:-end] + ELLIPSIS, new[:-end] + ELLIPSIS
    return old, new


def _first(lines: Iterator[str], most: int) -> list[str]:
    kept = list(islice((line for line in lines if line.strip()), most + 1))
    if len(kept) <= most:
        return kept
    # An old line stays with the new one.
    return [*kept[: most + kept[most].startswith("Now: ")], ELLIPSIS]


def _safe(text: str, most: int = _LONGEST_LINE) -> str:
    # Cut first: cutting example.community short would make an address of it.
    return inert(clip(" ".join(text[: 4 * most].split()), most))


def _link(url: str) -> str:
    link = quote(without_credentials(url), safe="%/:?#&=+,;!$~@[]")
    origin = origin_of(link)
    link = origin + link[len(origin) :].translate({ord(c): f"%{ord(c):X}" for c in "[]"})
    # Slack writes each & in five characters.
    return link if len(link) + 4 * link.count("&") <= _LONGEST_LINK else origin + "/"
