"""Answers as text for a model: Markdown as it is, under a few lines of facts."""

from collections.abc import Iterable
from typing import Any

import orjson

from cli.mcp.engine import CrawlState
from lacewing.client import Result
from lacewing.extraction import Extraction
from lacewing.learning import LearnedSchema
from lacewing.page import Page
from lacewing.passages import Passages
from lacewing.problems import Code, Problem
from lacewing.search import SearchResults
from lacewing.site_index import SiteList
from lacewing.site_map import SiteMap

_WHY_STOPPED = {
    None: "is running",
    "exhausted": "has finished",
    "limit": "has stopped at its limit",
    "cancelled": "was cancelled",
    "credits": "ran out of credits",
    "error": "has failed",
}


def page(read: Page) -> str:
    about = read.metadata
    facts = _facts(URL=read.url, Title=about.title, Author=about.author, Published=about.published)
    content = read.markdown if read.extracted is None else _json(read.extracted)
    body = read.to_dict()
    data = [
        f"{name}: {_json(body[name])}"
        for name in ("product", "records", "json", "typed")
        if name in body
    ]
    links = [f"- {link.url} {link.text}".rstrip() for link in read.links or []]
    return _paragraphs(
        [*facts, *_warnings(read.warnings)],
        [content] if content else [],
        data,
        ["Links:", *links] if links else [],
    )


def learned(answer: LearnedSchema) -> str:
    shown = [f"{one.url or 'The HTML'} gives {_json(one.extracted)}" for one in answer.pages]
    schema = [f"extract_schema: {_json(answer.extract_schema)}"]
    return _paragraphs(schema, shown, list(_warnings(answer.warnings)))


def result(number: int, line: Result) -> str:
    heading = f"=== Result {number} ==="
    if line.error:
        source = line.citation and line.citation["url"]
        facts = _facts(URL=line.url, Source=source, Failed=problem(line.error))
    elif line.duplicate_of:
        facts = _facts(URL=line.url, Content=f"the same as {line.duplicate_of}")
    else:
        facts = [page(line)]
    return "\n".join([heading, *facts])


def crawl(state: CrawlState) -> str:
    status = _WHY_STOPPED.get(state.stop_reason, f"has stopped ({state.stop_reason})")
    counts = (
        f"The crawl {state.id} {status}. Pages read: {state.completed}. Failed: {state.failed}."
        f" Found but not reached: {state.remaining}."
    )
    skipped = ", ".join(f"{count} for {reason}" for reason, count in state.skipped.items())
    facts = _facts(Skipped=skipped, Error=state.error and problem(state.error))
    return "\n".join([counts, *facts, *_warnings(state.warnings)])


def passages(found: Passages) -> str:
    entries = (
        [
            f"=== Passage {number} ===",
            *_facts(URL=one.url, Section=" > ".join(one.headings) or one.title),
            "",
            one.text,
        ]
        for number, one in enumerate(found.results, 1)
    )
    advice = "" if found.results else " Try other words."
    return _paragraphs(
        [f"Passages: {len(found.results)}.{advice}", *_warnings(found.warnings)], *entries
    )


def site_map(found: SiteMap) -> str:
    summary = f"URLs found at {found.url}: {found.count}."
    return _paragraphs([summary, *_warnings(found.warnings)], [link.url for link in found.links])


def search(found: SearchResults) -> str:
    more = f" For more, give offset {found.next_offset}." if found.has_more else ""
    entries = (_facts(Title=one.title, URL=one.url, Text=one.description) for one in found.results)
    return _paragraphs([f"Results: {found.count}.{more}", *_warnings(found.warnings)], *entries)


def extraction(answer: Extraction) -> str:
    """Its `error`, if it has one, stands beside data: it says why that is old or incomplete."""
    paging = answer.pagination
    facts = _facts(
        URL=answer.url,
        Stale=answer.status == "stale" and f"extracted at {answer.extracted_at}",
        Warning=answer.error and problem(Problem.from_dict(answer.error)),
        More=paging and paging.cursor and f'call again, adding cursor "{paging.cursor}"',
    )
    return _paragraphs(facts, [_json(answer.data)])


def sites(installed: SiteList) -> str:
    entries = (
        [f"{site.domain}: {site.name}. {site.description}".rstrip()]
        + [
            f"- {one.name}({', '.join(one.params)}) gives {one.schema}, at {one.url_pattern}"
            for one in site.resources
        ]
        for site in installed.sites
    )
    return _paragraphs([f"Typed sites: {len(installed.sites)}."], *entries)


def problem(failure: Problem) -> str:
    # The catalogue's cures for these speak of the HTTP API, which the model cannot see.
    hint = failure.hint.replace("/v1/sites/DOMAIN", "list_sites").replace("/v1/sites", "list_sites")
    if failure.code is Code.LOGIN_REQUIRED:
        hint = "These tools cannot log in. Ask the user for the page."
    wait = f" Try again in {failure.retry_after} s." if failure.retry_after else ""
    return f"{failure} {hint}".rstrip() + wait


def _facts(**facts: object) -> list[str]:
    """One line each, so that no title can pass for another fact."""
    return [f"{name}: {' '.join(str(value).split())}" for name, value in facts.items() if value]


def _warnings(warnings: Iterable[str]) -> list[str]:
    return [line for warning in warnings for line in _facts(Warning=warning)]


def _paragraphs(*groups: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in groups if lines)


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()
