"""Going on with a crawl that has ended, as a new crawl that begins with its pages.

First its lines are copied, so that the frontier knows them. Then its sitemaps and links are gone
through again, and only what has no good line is fetched.
"""

from dataclasses import dataclass, replace
from typing import Any, Protocol

from crawler.crawling.earlier import Remembered
from crawler.crawling.frontier import DEPENDS_ON_THE_WAY, Entry, Line, Outcome, Skip
from crawler.crawling.links import LinkFilter
from crawler.crawling.seeds import resume_entry
from crawler.policy.order import RANKS
from crawler.policy.refusal import Refusal
from lacewing.options.jobs import CrawlOptions
from lacewing.results import ResultLine


@dataclass(frozen=True)
class Portion:
    """Some of a crawl's own lines and skips, and the cursor of the next ones."""

    lines: list[Line]
    skips: list[dict[str, Any]]
    cursor: int | None


class EndedCrawl(Protocol):
    async def plan(self) -> dict[str, Any]: ...

    async def portion(self, cursor: int) -> Portion: ...


async def copy_lines(entry: Entry, ended: EndedCrawl) -> list[Outcome]:
    """They have been through the pipelines, and paid for."""
    portion = await ended.portion(entry.memo[1])
    following = resume_entry("copy", portion.cursor) if portion.cursor else resume_entry("discover")
    outcomes = [Outcome(entry=entry, found=[following])]
    if not entry.memo[1]:
        outcomes[0].plan = await ended.plan()
    for line in portion.lines:
        if line.state != "failed":
            body = ResultLine(line.body | ({"credits": 0} if line.body.ok else {}))
            kept = replace(line, body=body, text_hash=line.memo.get("text_hash", ""))
            copied = Entry(key=line.key, url=body.url, depth=body.depth)
            outcomes.append(Outcome(entry=copied, adopted=True, line=kept))
    return outcomes


async def follow_lines(
    entry: Entry, ended: EndedCrawl, links: LinkFilter, options: CrawlOptions
) -> Outcome:
    portion, outcome = await ended.portion(entry.memo[1]), Outcome(entry=entry)
    for line in portion.lines:
        body = line.body
        level = 0 if options.max_depth is None else body.depth * RANKS
        place = Entry(key=line.key, url=body.url, depth=body.depth, level=level)
        if line.state == "failed":
            again = links.entry(body.url, place, body.depth, body.citation)
            outcome.found.append(replace(again, level=level))
        elif options.sitemap != "only" and (page := Remembered.of(line)):
            # The two share their lists.
            await links.follow(replace(outcome, entry=place), body.url, page.links)
    outcome.left_out += [_skip(links, skip) for skip in portion.skips if _is_off_the_page(skip)]
    if portion.cursor:
        outcome.found.append(resume_entry("follow", portion.cursor))
    return outcome


def _is_off_the_page(skip: dict[str, Any]) -> bool:
    """Such links are not kept with their page, so they would not be met again."""
    return skip["reason"] in DEPENDS_ON_THE_WAY


def _skip(links: LinkFilter, skip: dict[str, Any]) -> Skip:
    return links.skip(skip["url"], Refusal(skip["reason"], skip["detail"]), skip["citation"])
