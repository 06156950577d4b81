"""A visit: the work on one entry of a frontier, from its request to the outcome to commit."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from scrapy import Request

from crawler.callbacks import Output
from crawler.copying import updated
from crawler.crawling.context import MAX_CRASHES, JobContext, Result, as_page_failure
from crawler.crawling.frontier import Claim, Outcome
from crawler.crawling.links import LinkFilter
from crawler.crawling.outages import not_asked_for
from crawler.items import PendingItem
from crawler.policy.refusal import LeftOut
from crawler.scraping import NotModified, Scraped
from crawler.scraping.pages import crawl_page
from crawler.scraping.reader import PageReader
from lacewing.problems import Code, Problem
from lacewing.results import ResultLine

# Fills in an outcome from what came of its page.
Record = Callable[[Outcome, Result], Awaitable[None]]


class Visit:
    """`links` is the crawl's filter. A batch has none."""

    def __init__(
        self, job: JobContext, claim: Claim, record: Record, links: LinkFilter | None = None
    ) -> None:
        self.outcome = Outcome(entry=claim.entry)
        self.output = Output(job.scraper.crawler, collects_links=bool(links))
        self.record = record
        self.links = links
        self._job = job
        self._claim = claim
        self._offered: dict[str, str] | None = None
        self._pending: PendingItem | None = None

    async def scrape(
        self, reader: PageReader, parse: Callable[[Result], AsyncIterator[Any]] | None = None
    ) -> Outcome:
        """Raises only what is the service's fault. What is the page's goes into the outcome."""
        job, claim, entry = self._job, self._claim, self._claim.entry
        unasked = _why_not_to_ask(claim)

        async def callback(page: Scraped | Exception) -> AsyncIterator[Any]:
            result = (
                page
                if isinstance(page, Scraped | NotModified | LeftOut)
                else as_page_failure(entry, page)
            )
            if isinstance(result, Problem):
                job.learn_of_host(entry)
            if not unasked:
                result = await job.breaker.review(claim, self.outcome, result, reader)
            # The page stays pending meanwhile, which keeps every worker from the next one.
            if not unasked and (delay := job.pace.delay):
                await asyncio.sleep(delay)
            async for output in (parse or self.parse)(result):
                yield output

        if unasked:
            await self.output.process(callback(unasked))
            return await self.finish()
        if not (claim.permit or job.is_known_to_refuse(entry.url)):
            job.refusing.discard(entry.host)
            reader.fetch.permit = await job.wait_for_permit(entry.host)
            reader.fetch.started = time.monotonic()
        with job.breaker.health_of(entry.host).fetching(reader.fetch):
            await crawl_page(entry.url, reader, callback, self.output, entry.depth, job.window)
        return await self.finish()

    async def parse(self, result: Result) -> AsyncIterator[Request | ResultLine]:
        await self.record(self.outcome, result)
        for item in await self.items():
            yield item
        for request in self.requests():
            yield request

    async def items(self) -> list[ResultLine]:
        """The outcome's line, unless the job has that page already."""
        outcome = self.outcome
        if not outcome.line:
            return []
        outcome.line = await self._job.frontier.preview(outcome.line, outcome.entry)
        if outcome.line:
            self._pending = PendingItem(outcome.line.body)
            return [outcome.line.body]
        if outcome.skip:
            outcome.found, outcome.left_out = [], []
        return []

    def requests(self) -> Iterator[Request]:
        """One for each link that the outcome would add to the frontier."""
        self._offered = self.links.offered(self.outcome) if self.links else {}
        return (
            Request(url, meta={"verbatim_url": True, "link_text": text})
            for url, text in self._offered.items()
        )

    async def finish(self, source: str | None = None) -> Outcome:
        """The outcome as Scrapy's components left it. Its links were found at `source`."""
        outcome, line = self.outcome, self.outcome.line
        if self.links and (self._offered or self.output.links):
            source = source or (line.body.url if line else outcome.entry.url)
            await self.links.keep_scheduled(outcome, source, self._offered or {}, self.output.links)
            # Or a crawl that goes on from this one would follow them.
            dropped = {skip.url for skip in outcome.left_out if skip.reason == "dropped"}
            if dropped and line and (kept := line.memo.get("links")):
                line.memo["links"] = {url: kept[url] for url in kept if url not in dropped}
        try:
            if line and self._pending:
                outcome.line = updated(line, body=self._pending.after_pipelines(self.output))
            elif self._offered is None or line:
                raise self.output.problem()
        except Problem as problem:
            # A failure stays in the results, whatever a component thinks of it.
            if not (line and self._pending) or line.state == "completed":
                outcome.line = outcome.skip = outcome.again = None
                await self.record(outcome, problem)
            else:
                outcome.line = replace(line, body=self._pending.essentials)
        return outcome


def _why_not_to_ask(claim: Claim) -> Problem | None:
    if claim.outage and claim.outage.is_given_up:
        return not_asked_for(claim.entry, claim.outage)
    if claim.crashes < MAX_CRASHES:
        return None
    return Problem(
        Code.TOO_COMPLEX,
        f"{claim.crashes} workers in a row died while they held this page.",
        hint="It may need more memory than a worker has; see the workers' logs.",
    )
