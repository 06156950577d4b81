"""A crawl of a site: what to do for each kind of frontier entry."""

import asyncio
from dataclasses import replace

from crawler.crawling.attempts import Attempts
from crawler.crawling.earlier import EarlierCrawl, Remembered
from crawler.crawling.frontier import Claim, Entry, Frontier, Outcome
from crawler.crawling.logins import LoginWatch
from crawler.crawling.pages import CrawlPages, Plan
from crawler.crawling.sitemaps import SitemapWalk
from crawler.crawling.survey import Survey
from lacewing.options.jobs import CrawlOptions


class SiteVisitor:
    def __init__(
        self,
        attempts: Attempts,
        options: CrawlOptions,
        frontier: Frontier,
        earlier: EarlierCrawl | None = None,
    ) -> None:
        self._attempts = attempts
        self._options = options
        self._frontier = frontier
        self._earlier = earlier
        self._survey = Survey(attempts, options, earlier)
        self._pages: CrawlPages | None = None
        self._login = LoginWatch(attempts, options.url) if attempts.is_logged_in else None
        self._planning = asyncio.Lock()

    async def __call__(self, claim: Claim) -> list[Outcome]:
        entry = claim.entry
        if entry.kind == "seed":
            return await self._survey.run(claim)
        if entry.kind == "survey":
            return await self._survey.resume(claim, Plan(**await self._frontier.plan()))
        pages = self._pages or await self._planned_pages()
        match entry.kind:
            case "page":
                result = await pages.fetch(claim)
                if self._login:
                    await self._login.check(result)
                return [await pages.settle(entry, result)]
            case "sitemaps":
                walk = SitemapWalk(self._attempts, pages.links, self._options.limit)
                return [await walk.step(claim)]
            case "links":
                outcome = Outcome(entry=entry)
                await pages.links.follow(outcome, entry.url, entry.memo)
                return [outcome]
            case "recheck":
                return [await self._recheck(entry, pages)]

    async def _planned_pages(self) -> CrawlPages:
        async with self._planning:
            if not self._pages:
                plan = Plan(**await self._frontier.plan())
                self._pages = CrawlPages(self._attempts, self._options, plan, self._earlier)
            return self._pages

    async def _recheck(self, entry: Entry, pages: CrawlPages) -> Outcome:
        """Queue the earlier crawl's pages. The frontier admits those that nothing links to now,
        and only asking for them tells whether they are gone."""
        assert self._earlier
        outcome = Outcome(entry=entry)
        lines, cursor = await self._earlier.lines(entry.memo or 0)
        for page in filter(None, map(Remembered.of, lines)):
            url, depth = page.body["url"], page.body["depth"]
            if not pages.links.refusal(url, depth):
                outcome.found.append(pages.links.entry(url, entry, depth, page.body["citation"]))
        if cursor is not None:
            outcome.found.append(replace(entry, key=f"recheck:{cursor}", memo=cursor))
        return outcome
