"""A crawl of a site: what to do for each kind of frontier entry."""

import asyncio
from dataclasses import replace

from crawler.crawling.context import JobContext
from crawler.crawling.earlier import Remembered
from crawler.crawling.frontier import Claim, Entry, Outcome
from crawler.crawling.logins import LoginWatch
from crawler.crawling.pages import CrawlPages, Plan
from crawler.crawling.probe import RECHECK, SiteProbe
from crawler.crawling.resuming import copy_lines, follow_lines
from crawler.crawling.seeds import resume_entry
from crawler.crawling.sitemaps import SitemapWalk
from crawler.crawling.time_slices import in_time_slices
from lacewing.options.jobs import CrawlOptions


class SiteVisitor:
    def __init__(self, job: JobContext) -> None:
        assert isinstance(job.options, CrawlOptions)
        self._job = job
        self._options = job.options
        self._pages: CrawlPages | None = None
        self._login = LoginWatch(job, job.options.url) if job.is_logged_in else None
        self._planning = asyncio.Lock()

    async def __call__(self, claim: Claim) -> list[Outcome]:
        entry = claim.entry
        if entry.kind == "seed":
            return await SiteProbe(self._job, self._options).run(claim)
        if entry.kind == "survey":
            return await SiteProbe(self._job, self._options).resume(claim)
        if entry.kind == "resume":
            return await self._resume(entry)
        pages = self._pages or await self._planned_pages()
        match entry.kind:
            case "page":
                return [await pages.visit(claim, self._login)]
            case "sitemaps":
                walk = SitemapWalk(self._job, pages.links, self._options)
                return [await walk.step(claim)]
            case "links":
                outcome = Outcome(entry=entry)
                await pages.links.follow(outcome, entry.url, entry.memo)
                return [outcome]
            case _:
                return [await self._recheck(entry, pages)]

    async def _resume(self, entry: Entry) -> list[Outcome]:
        ended, step = self._job.resumed, entry.memo[0]
        assert ended
        if step == "copy":
            return await copy_lines(entry, ended)
        pages = await self._planned_pages()
        if step == "follow":
            return [await follow_lines(entry, ended, pages.links, self._options)]
        found = [resume_entry("follow"), *([RECHECK] if self._job.earlier else [])]
        discovery = await SiteProbe(self._job, self._options).discover_again(pages)
        return [Outcome(entry=entry, found=found), discovery]

    async def _planned_pages(self) -> CrawlPages:
        async with self._planning:
            if not self._pages:
                plan = Plan(**await self._job.frontier.plan())
                self._pages = CrawlPages(self._job, self._options, plan)
            return self._pages

    async def _recheck(self, entry: Entry, pages: CrawlPages) -> Outcome:
        """Queue the earlier crawl's pages. The frontier admits those that nothing links to now,
        and only asking for them tells whether they are gone."""
        assert self._job.earlier
        outcome = Outcome(entry=entry)
        # A page that has left its list still answers, with rows that the list's new pages have.
        if self._options.paginate:
            return outcome
        lines, cursor = await self._job.earlier.lines(entry.memo or 0)
        async for page in in_time_slices(filter(None, map(Remembered.of, lines))):
            url, depth = page.body.url, page.body.depth
            if not pages.links.refusal(url, depth):
                rank = pages.links.order.rank(url)
                found = pages.links.entry(url, entry, depth, page.body.citation, rank=rank)
                outcome.found.append(found)
        if cursor is not None:
            outcome.found.append(replace(entry, key=f"recheck:{cursor}", memo=cursor))
        return outcome
