"""A crawl's walk through the site's sitemaps, a few at a time.

The list of those still to read rides on one frontier entry, which goes to the back of the queue
after each step. So a small crawl of a huge site never reads them all.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import Any

from scrapy import Request

from crawler.callbacks import Answer
from crawler.crawling.context import JobContext, Result
from crawler.crawling.frontier import Claim, Entry, Outcome, Skip
from crawler.crawling.links import LinkFilter
from crawler.crawling.visits import Visit
from crawler.discovery.sitemap_files import Sitemap
from crawler.discovery.sitemaps import discovery_report, new_children, read_sitemap
from crawler.fetching.rules import RobotsRules
from crawler.policy.keys import fetchable, url_key
from lacewing.options.jobs import CrawlScope
from lacewing.problems import Code, Problem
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
    job: JobContext
    links: LinkFilter
    options: CrawlScope

    async def step(
        self, claim: Claim, most: int = SITEMAPS_PER_STEP, robots: RobotsRules | None = None
    ) -> Outcome:
        outcome = Outcome(entry=claim.entry)
        todo, read = list(claim.entry.memo["todo"]), list(claim.entry.memo["read"])
        reports: list[dict[str, Any]] = []
        while todo and len(reports) < most and len(outcome.found) < URLS_PER_STEP:
            url, depth = todo[0]
            if claim.outage and claim.outage.is_given_up:
                outcome.left_out += [_skip(url, claim.outage.error["detail"]) for url, _ in todo]
                return outcome
            permit = None if reports else claim.permit
            permit = permit or await self.job.wait_for_permit(host_of(url))
            sitemap, report = await self._read(Claim(claim.entry, permit), url, depth, outcome)
            waits = await self._waits(claim, outcome, sitemap.failure)
            if not waits and _is_a_page(sitemap.failure):
                # The site may have recovered between that answer and the check.
                permit = await self.job.wait_for_permit(host_of(url))
                sitemap, report = await self._read(Claim(claim.entry, permit), url, depth, outcome)
                waits = await self._waits(claim, outcome, sitemap.failure)
            if waits:
                if not reports:
                    return outcome
                outcome.again = None  # The next step begins with this sitemap.
                break
            read.append(url_key(todo.pop(0)[0]))
            reports.append(report)
            known = {*read, *_keys(todo)} if sitemap.children else ()
            children, loss = new_children(sitemap, depth, known)
            todo += [(child, depth + 1) for child in children.values()]
            if loss:
                outcome.left_out.append(_skip(url, loss))
        seeds = len(outcome.found)
        outcome.events.append({"type": "discovery"} | discovery_report(robots, reports, seeds))
        if todo:
            outcome.found.append(self._rest(claim.entry, todo, read, outcome.found))
        return outcome

    async def _waits(self, claim: Claim, outcome: Outcome, failure: Problem | None) -> bool:
        """Whether the sitemap is to be asked for again, since the site may be down."""
        if not (failure and (failure.retryable or _is_a_page(failure))):
            return False
        breaker = self.job.breaker
        waits = await breaker.waits_for_site(claim, outcome, failure, self.job.reader_for(claim))
        # The answer for a sitemap that waits comes too late for the plan that all workers share.
        breaker.may_have_soft_404s |= waits or _is_a_page(failure)
        return waits

    async def _read(
        self, claim: Claim, url: str, depth: int, outcome: Outcome
    ) -> tuple[Sitemap, dict[str, Any]]:
        """Adds the sitemap's pages to the outcome."""
        read: list[tuple[Sitemap, dict[str, Any]]] = []

        async def record(found: Outcome, answer: Answer | Result) -> None:
            assert isinstance(answer, Answer)
            read.append(await read_sitemap(url, answer, depth))
            listed = {fetchable(one.url): "" for one in read[0][0].urls}
            try:
                await self.links.follow(found, url, listed)
            except Problem as problem:
                found.left_out.append(_skip(url, problem.detail))

        async def parse(answer: Answer) -> AsyncIterator[Request]:
            await record(visit.outcome, answer)
            for request in visit.requests():
                yield request

        visit = Visit(self.job, claim, record, self.links)
        fetch = self.job.fetch_for(claim)
        await visit.output.crawl(url, fetch, parse, self.options.sitemap_depth - 1)
        found = await visit.finish(url)
        outcome.found += found.found
        outcome.left_out += found.left_out
        return read[0]

    def _rest(
        self, entry: Entry, todo: list[tuple[str, int]], read: list[str], pages: list[Entry]
    ) -> Entry:
        found = entry.memo["found"] + len(pages)
        # Under `max_depth` pages wait for every sitemap, but not once there are plenty of them.
        has_plenty = (
            pages and self.options.limit and found >= max(2 * self.options.limit, URLS_PER_STEP)
        )
        level = min(page.level for page in pages) if has_plenty else entry.level
        return replace(sitemaps_entry(todo, read, found), level=level)


def _is_a_page(failure: Problem | None) -> bool:
    return bool(failure and failure.code is Code.UNSUPPORTED)


def _skip(url: str, loss: str) -> Skip:
    shown = without_credentials(url)
    return Skip(key=url_key(url), url=shown, reason="sitemap", detail=loss, kind="sitemap")


def _keys(todo: list[tuple[str, int]]) -> list[str]:
    return [url_key(url) for url, _ in todo]
