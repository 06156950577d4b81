"""A crawl's walk through the site's sitemaps, a few at a time.

The list of those still to read rides on one frontier entry, which goes to the back of the queue
after each step. So a small crawl of a huge site never reads them all.
"""

from dataclasses import dataclass, replace
from typing import Any

from crawler.crawling.attempts import Attempts
from crawler.crawling.frontier import Claim, Entry, Outcome, Skip
from crawler.crawling.links import LinkFilter
from crawler.discovery.sitemaps import discovery_report, new_children, read_sitemap
from crawler.fetching.rules import RobotsRules
from crawler.policy.keys import fetchable, url_key
from lacewing.urls import host_of, without_credentials

SITEMAPS_PER_STEP = 20
URLS_PER_STEP = 5000


def sitemaps_entry(todo: list[tuple[str, int]], read: list[str], found: int = 0) -> Entry:
    """`todo` holds each sitemap's URL and nesting depth; `read`, the keys of those behind us,
    in which `found` pages were found."""
    url = todo[0][0]
    memo = {"todo": todo, "read": read, "found": found}
    return Entry(
        key=f"sitemaps:{len(read)}", url=url, kind="sitemaps", host=host_of(url), memo=memo
    )


@dataclass(frozen=True)
class SitemapWalk:
    attempts: Attempts
    links: LinkFilter
    # The crawl's, or 0.
    limit: int

    async def step(
        self, claim: Claim, most: int = SITEMAPS_PER_STEP, robots: RobotsRules | None = None
    ) -> Outcome:
        outcome = Outcome(entry=claim.entry)
        todo, read = list(claim.entry.memo["todo"]), list(claim.entry.memo["read"])
        reports: list[dict[str, Any]] = []
        while todo and len(reports) < most and len(outcome.found) < URLS_PER_STEP:
            url, depth = todo.pop(0)
            read.append(url_key(url))
            turn = claim if claim.permit and not reports else await self._turn(claim, url)
            fetch = self.attempts.fetch_for(turn)
            sitemap, report = await read_sitemap(self.attempts.scraper, url, fetch, depth)
            reports.append(report)
            known = {*read, *_keys(todo)} if sitemap.children else ()
            children, loss = new_children(sitemap, depth, known)
            todo += [(child, depth + 1) for child in children.values()]
            if loss:
                outcome.left_out.append(_skip(url, loss))
            listed = {fetchable(listed.url): "" for listed in sitemap.urls}
            await self.links.follow(outcome, url, listed)
        seeds = len(outcome.found)
        outcome.events.append({"type": "discovery"} | discovery_report(robots, reports, seeds))
        if todo:
            outcome.found.append(self._rest(claim.entry, todo, read, outcome.found))
        return outcome

    def _rest(
        self, entry: Entry, todo: list[tuple[str, int]], read: list[str], pages: list[Entry]
    ) -> Entry:
        found = entry.memo["found"] + len(pages)
        # Under `max_depth` pages wait for every sitemap, but not once there are plenty of them.
        has_plenty = pages and self.limit and found >= max(2 * self.limit, URLS_PER_STEP)
        level = pages[0].level if has_plenty else entry.level
        return replace(sitemaps_entry(todo, read, found), level=level)

    async def _turn(self, claim: Claim, url: str) -> Claim:
        return Claim(claim.entry, await self.attempts.wait_for_turn(host_of(url)))


def _skip(url: str, loss: str) -> Skip:
    shown = without_credentials(url)
    return Skip(key=url_key(url), url=shown, reason="sitemap", detail=loss, kind="sitemap")


def _keys(todo: list[tuple[str, int]]) -> list[str]:
    return [url_key(url) for url, _ in todo]
