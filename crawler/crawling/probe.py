"""The seed's visit, which fixes the scope and learns the site's boilerplate before any result.

Its outcomes are committed together or not at all, so every page is read by the same plan. Only on
a slow host is the seed reported first, and the rest done in a second visit.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from crawler.callbacks import SpiderClosing
from crawler.crawling.context import JobContext, Result
from crawler.crawling.exclusions import directives_of
from crawler.crawling.frontier import Claim, Entry, Outcome
from crawler.crawling.pages import CrawlPages, Plan, read_with
from crawler.crawling.sample import Sample, fingerprints_of
from crawler.crawling.sitemaps import SitemapWalk, sitemaps_entry
from crawler.crawling.visits import Visit
from crawler.discovery.sitemaps import discovery_report, sitemap_candidates
from crawler.discovery.technologies import detect_technologies
from crawler.fetching.holds import NOTICEABLE_SECONDS
from crawler.fetching.hosts import Permit
from crawler.fetching.state import Fetch
from crawler.policy.scope import is_leaf
from crawler.scraping import NotModified, Scraped
from crawler.scraping.reader import PageReader
from lacewing.options.jobs import CrawlOptions
from lacewing.problems import Problem
from lacewing.urls import host_of

FIRST_SITEMAPS = 3
# A seed needs no rendering if this share of its text comes without it.
ENOUGH_COVERAGE = 0.9
# Last of all, it queues the earlier pages that nothing links to any more.
RECHECK = Entry(key="recheck:0", url="", kind="recheck", level=10**12)
# After so many workers' deaths no sample is taken, in case one of its pages was the cause.
CRASHES_TO_SKIP_SAMPLE = 2


@dataclass(frozen=True)
class _Findings:
    """What the rest of the probe needs of the seed's page."""

    keys: list[str]
    # None if no boilerplate is to be learnt.
    fingerprints: list[int] | None


class SiteProbe:
    def __init__(self, job: JobContext, options: CrawlOptions) -> None:
        self._job = job
        self._options = options
        self._sample = Sample(job, options)
        self._discovery: list[Outcome] = []
        # Set if the seed is to be reported before the rest is done.
        self._postponed: _Findings | None = None

    async def run(self, claim: Claim) -> list[Outcome]:
        self._plan, inherited = await self._starting_plan()
        learns = self._options.only_main_content and not inherited
        learns &= claim.crashes < CRASHES_TO_SKIP_SAMPLE
        pages = self._pages()
        reader = await pages.reader_for(claim, fingerprints=learns)
        visit = Visit(self._job, claim, pages.record, pages.links)
        async with self._sample:
            seed = await visit.scrape(reader, lambda result: self._parse(visit, reader, result))
            if self._postponed:
                return [_reported_first(seed, self._plan, self._postponed)]
            seed.plan = vars(self._plan)
            return [seed, *self._discovery, *await self._sample.outcomes(self._pages())]

    async def resume(self, claim: Claim) -> list[Outcome]:
        """The rest of a probe whose seed has been reported."""
        self._plan, memo = Plan(**await self._job.frontier.plan()), claim.entry.memo
        found, findings = [Entry(**entry) for entry in memo["found"]], _Findings(**memo["findings"])
        if claim.crashes >= CRASHES_TO_SKIP_SAMPLE:
            findings = replace(findings, fingerprints=None)
        async with self._sample:
            await self._look_around(self._pages(), found, findings, claim.permit)
            rest = Outcome(entry=claim.entry, found=found, plan=vars(self._plan))
            return [rest, *self._discovery, *await self._sample.outcomes(self._pages())]

    async def discover_again(self, pages: CrawlPages) -> Outcome:
        """For a crawl that goes on from another, whose plan it has."""
        self._plan = Plan(**await self._job.frontier.plan())
        return await self._discover(pages, None)

    async def _parse(self, visit: Visit, reader: PageReader, result: Result) -> AsyncIterator[Any]:
        """The seed's links come first, so that only those that pass the middlewares are sampled."""
        seed = visit.outcome
        if isinstance(result, Scraped):
            self._plan = _as_landed(self._plan, result)
        pages = self._pages()
        visit.record, visit.links = pages.record, pages.links
        await pages.record(seed, result)
        for request in visit.requests():
            yield request
        if isinstance(result, Scraped | NotModified):
            seed.events.append({"type": "analysis"} | self._plan.analysis)
            if self._job.earlier:
                seed.found.append(RECHECK)
            findings = _Findings(
                keys=[seed.entry.key, *([seed.line.key] if seed.line else [])],
                fingerprints=fingerprints_of(result) if reader.fingerprints else None,
            )
            if self._options.limit != 1 and self._seconds_between_pages() >= NOTICEABLE_SECONDS:
                self._postponed = findings
            else:
                await asyncio.sleep(0)  # The last links reach the scheduler.
                linked = [entry for entry in seed.found if entry.url in visit.output.links]
                with suppress(SpiderClosing):
                    await self._look_around(pages, linked, findings)
                # A seed whose links could not be followed stays a failure.
                if reader.fingerprints and not (seed.line and seed.line.state == "failed"):
                    await self._read_again(seed, result)
        for item in await visit.items():
            yield item

    async def _read_again(self, seed: Outcome, result: Result) -> None:
        """Without the boilerplate. Its links have been followed already."""
        pages = CrawlPages(self._job, self._options, self._plan, follows_links=False)
        if (read := await pages.read_again(seed.entry, result)) is not result:
            again = Outcome(entry=seed.entry, left_out=list(seed.left_out))
            await pages.record(again, read)
            seed.line = again.line

    async def _look_around(
        self, pages: CrawlPages, linked: list[Entry], seed: _Findings, permit: Permit | None = None
    ) -> None:
        """Read the first sitemaps, and learn the boilerplate from a sample of all that is found."""
        discovery = await self._discover(pages, permit)
        self._discovery = [discovery]
        # A site that has just answered 404 for its robots.txt need not be asked whether it can.
        robots, breaker = self._job.scraper.known_robots(self._plan.landed), self._job.breaker
        breaker.may_have_soft_404s |= bool(robots and robots.status == 200)
        self._plan = replace(self._plan, may_have_soft_404s=breaker.may_have_soft_404s)
        if permit:  # If no sitemap has used it, it would keep the sample from the host.
            self._job.scraper.resources.limiter.release(permit)
        if seed.fingerprints is not None:
            found = [entry for entry in (*linked, *discovery.found) if entry.key not in seed.keys]
            boilerplate = await self._sample.learn(pages, found, seed.fingerprints)
            self._plan = replace(self._plan, chrome=boilerplate)

    def _seconds_between_pages(self) -> float:
        scraper = self._job.scraper
        robots = scraper.known_robots(self._plan.landed)
        crawl_delay = (robots and robots.crawl_delay) or 0
        pace = scraper.resources.limiter.pace_of(host_of(self._plan.landed))
        return max(crawl_delay, pace.interval, self._job.pace.delay)

    def _pages(self) -> CrawlPages:
        return CrawlPages(self._job, self._options, self._plan)

    async def _starting_plan(self) -> tuple[Plan, bool]:
        """A refresh keeps the earlier boilerplate, or else pages would seem to change with it."""
        fresh = Plan(landed=self._options.url, read_with=read_with(self._options))
        before = await self._job.earlier.plan() if self._job.earlier else {}
        if not before.get("analysis"):
            return fresh, False
        revalidate = before["read_with"] == fresh.read_with
        return replace(Plan(**before), read_with=fresh.read_with, revalidate=revalidate), True

    async def _discover(self, pages: CrawlPages, permit: Permit | None) -> Outcome:
        landed, scraper = self._plan.landed, self._job.scraper
        robots = scraper.known_robots(landed)
        if not robots:  # The seed may have come from the HTTP cache.
            with suppress(Problem):
                robots = await scraper.robots(landed, Fetch(timeout=self._options.timeout))
        candidates = sitemap_candidates(landed, robots.sitemaps if robots else [])
        entry = sitemaps_entry([(url, 0) for url in candidates], [])
        options = self._options
        is_too_deep = options.max_depth is not None and options.max_depth < options.sitemap_depth
        if options.sitemap == "skip" or options.paginate or options.limit == 1 or is_too_deep:
            events = [{"type": "discovery"} | discovery_report(robots, [], 0)]
            outcome = Outcome(entry=entry, events=events)
        else:
            walk = SitemapWalk(self._job, pages.links, options)
            outcome = await walk.step(Claim(entry, permit), FIRST_SITEMAPS, robots)
        outcome.adopted = True
        outcome.events.insert(0, _stage("enumerate", "Reading robots.txt and sitemaps"))
        outcome.events.append(_stage("extract", "Reading pages"))
        return outcome


def _as_landed(plan: Plan, seed: Scraped) -> Plan:
    landed = seed.source.url or plan.landed
    leaf = is_leaf(landed, seed.reading.links)
    plan = replace(plan, seed_digest=seed.reading.digest, directives=sorted(directives_of(seed)))
    plan = replace(plan, seed_has_links=bool(seed.reading.links))
    return replace(plan, landed=landed, leaf=leaf, analysis=_analysis(seed))


def _reported_first(seed: Outcome, plan: Plan, findings: _Findings) -> Outcome:
    """The second visit's entry holds its links, so none is taken before the plan is whole."""
    memo = {"found": [vars(entry) for entry in seed.found], "findings": vars(findings)}
    rest = Entry(key="survey", url=plan.landed, kind="survey", host=host_of(plan.landed), memo=memo)
    if findings.fingerprints is not None:
        plan = replace(plan, chrome_kept_on=seed.entry.key)
    return replace(seed, found=[rest], plan=vars(plan))


def _analysis(seed: Scraped) -> dict[str, Any]:
    page, sides = seed.reading.page, seed.reading.comparison
    # With no comparison, the seed was not rendered, or could not be.
    required = sides.static_coverage < ENOUGH_COVERAGE if sides else bool(page.render_error)
    return {
        "root": page.url,
        "technologies": detect_technologies(seed.source, seed.headers),
        "render_required": required,
        "render_loses_content": sides.blocks_only_in_static > 0 if sides else None,
        "strategy": page.strategy,
        "metadata": vars(page.metadata),
    }


def _stage(stage: str, message: str) -> dict[str, str]:
    return {"type": "stage", "stage": stage, "message": message}
