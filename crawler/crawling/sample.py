"""The few pages from which a crawl learns its site's boilerplate.

Each one's callback waits until that is known, and only then yields its item and its links.
"""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from crawler.callbacks import SpiderClosing
from crawler.crawling.context import JobContext, Result
from crawler.crawling.frontier import Claim, Entry, Outcome
from crawler.crawling.pages import CrawlPages
from crawler.crawling.visits import Visit
from crawler.policy.order import RANKS
from crawler.scraping import Scraped
from lacewing.options.jobs import CrawlOptions
from lacewing.reading.content.site_boilerplate import learn_boilerplate

# The seed counts as one.
SAMPLE_SIZE = 8
MIN_SAMPLE_SIZE = 4


class Sample:
    def __init__(self, job: JobContext, options: CrawlOptions) -> None:
        self._job = job
        self._options = options
        self._places = asyncio.Semaphore(job.pace.pages_at_once or SAMPLE_SIZE)
        self._visits: list[asyncio.Task[Outcome | None]] = []
        self._final_pages: asyncio.Future[CrawlPages] = asyncio.Future()

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        for visit in self._visits:
            visit.cancel()
        await asyncio.gather(*self._visits, return_exceptions=True)

    async def learn(self, pages: CrawlPages, found: list[Entry], seed: list[int]) -> list[int]:
        """The boilerplate of the seed, whose fingerprints are given, and some of these pages."""
        reads: list[asyncio.Future[list[int]]] = []
        for entry in self._choose(found):
            reads.append(asyncio.Future())
            self._visits.append(asyncio.create_task(self._visit(pages, entry, reads[-1])))
        if reads:
            # A crawl that is short of time must not spend it all before its first result.
            patience = self._options.max_duration and self._options.max_duration / 8
            await asyncio.wait(reads, timeout=patience)
        for visit, read in zip(self._visits, reads, strict=True):
            if not read.done():
                visit.cancel()
        blocks = [seed, *(read.result() for read in reads if read.done())]
        return sorted(learn_boilerplate(list(map(frozenset, blocks))))

    async def outcomes(self, pages: CrawlPages) -> list[Outcome]:
        """`pages` has the final plan."""
        self._final_pages.set_result(pages)
        if self._visits:
            await asyncio.wait(self._visits)
        return [one for visit in self._visits if not visit.cancelled() and (one := visit.result())]

    def _choose(self, entries: list[Entry]) -> list[Entry]:
        """Pages that the crawl would reach anyway, spread by their keys, which are hashes."""
        found: dict[str, Entry] = {}
        for entry in entries:
            # A sampled page is reported at once, so it must not be one that has to wait.
            if entry.gives_line and entry.level % RANKS == 0:
                found.setdefault(entry.key, entry)
        reachable = list(found.values())[: self._options.limit - 1 if self._options.limit else None]
        if len(reachable) < MIN_SAMPLE_SIZE - 1:
            return []
        chosen = sorted(entry.key for entry in reachable)[: SAMPLE_SIZE - 1]
        return [entry for entry in reachable if entry.key in chosen]

    async def _visit(
        self, pages: CrawlPages, entry: Entry, read: asyncio.Future[list[int]]
    ) -> Outcome | None:
        def note(fingerprints: list[int]) -> None:
            if not read.done():
                read.set_result(fingerprints)
                self._places.release()

        async def parse(result: Result) -> AsyncIterator[Any]:
            note(fingerprints_of(result))
            final = await asyncio.shield(self._final_pages)
            visit.links = final.links
            visit.record = lambda outcome, got: final.record(outcome, got, reader.fetch.hops)
            async for output in visit.parse(await final.read_again(entry, result)):
                yield output

        await self._places.acquire()
        try:
            claim = Claim(entry, await self._job.wait_for_permit(entry.host))
            reader = await pages.reader_for(claim, fingerprints=True)
            visit = Visit(self._job, claim, pages.record, pages.links)
            visit.outcome.adopted = True
            return await visit.scrape(reader, parse)
        except SpiderClosing:
            return None
        finally:
            note([])


def fingerprints_of(result: Result) -> list[int]:
    return list(result.reading.fingerprints) if isinstance(result, Scraped) else []
