"""The seed's visit, which fixes the scope and the site chrome before the first result.

Its outcomes are committed together or not at all, so every page is read by the same plan. Only
where turns at the host are slow is the seed reported first, and the rest done in a second visit.
"""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from crawler.crawling.attempts import Attempts, Result
from crawler.crawling.earlier import EarlierCrawl
from crawler.crawling.frontier import Claim, Entry, Outcome
from crawler.crawling.pages import CrawlPages, Plan, read_with
from crawler.crawling.sitemaps import SitemapWalk, sitemaps_entry
from crawler.discovery.sitemaps import discovery_report, sitemap_candidates
from crawler.discovery.technologies import detect_technologies
from crawler.fetching.holds import NOTICEABLE_SECONDS
from crawler.fetching.hosts import Permit
from crawler.policy.scope import is_leaf
from crawler.scraping import NotModified, Scraped
from lacewing.options.jobs import CrawlOptions
from lacewing.problems import Problem
from lacewing.reading.content.chrome import learn_chrome
from lacewing.urls import host_of

# Pages that site chrome is learnt from, the seed among them.
SAMPLE_SIZE = 8
MIN_SAMPLE_SIZE = 4
FIRST_SITEMAPS = 3
# A seed needs no rendering if this share of its text comes without it.
ENOUGH_COVERAGE = 0.9
RECHECK_LEVEL = 10**7
# After so many workers' deaths no sample is taken, in case one of its pages was the cause.
STRIKES_TO_GO_ALONE = 2


@dataclass(frozen=True)
class _Findings:
    """What the rest of the survey needs of the seed's page."""

    keys: list[str]
    # None if no chrome is to be learnt.
    fingerprints: list[int] | None


@dataclass(frozen=True)
class Survey:
    attempts: Attempts
    options: CrawlOptions
    earlier: EarlierCrawl | None

    async def run(self, claim: Claim) -> list[Outcome]:
        plan, inherited = await self._starting_plan()
        learns = self.options.only_main_content and not inherited
        learns &= claim.strikes < STRIKES_TO_GO_ALONE
        result = await self._pages(plan).fetch(claim, fingerprints=learns)
        if isinstance(result, Scraped):
            plan = _as_landed(plan, result)
        pages = self._pages(plan)
        seed = await pages.settle(claim.entry, result)
        seed.plan = vars(plan)
        if not isinstance(result, Scraped | NotModified):
            return [seed]
        seed.events.append({"type": "analysis"} | plan.analysis)
        if self.earlier:
            seed.found.append(Entry(key="recheck:0", url="", kind="recheck", level=RECHECK_LEVEL))
        findings = _Findings(
            keys=[claim.entry.key, *([seed.line.key] if seed.line else [])],
            fingerprints=_fingerprints(result) if learns else None,
        )
        if self.options.limit != 1 and self._seconds_a_turn(plan) >= NOTICEABLE_SECONDS:
            return [_reported_first(seed, plan, findings)]
        plan, outcomes = await self._look_around(pages, plan, seed.found, findings)
        if learns:
            seed.line = (await self._settle(plan, claim.entry, result)).line
        seed.plan = vars(plan)
        return [seed, *outcomes]

    async def resume(self, claim: Claim, plan: Plan) -> list[Outcome]:
        """The rest of a survey whose seed has been reported."""
        memo = claim.entry.memo
        found, findings = [Entry(**entry) for entry in memo["found"]], _Findings(**memo["findings"])
        if claim.strikes >= STRIKES_TO_GO_ALONE:
            findings = replace(findings, fingerprints=None)
        plan, outcomes = await self._look_around(
            self._pages(plan), plan, found, findings, claim.permit
        )
        return [Outcome(entry=claim.entry, found=found, plan=vars(plan)), *outcomes]

    async def _look_around(
        self,
        pages: CrawlPages,
        plan: Plan,
        linked: list[Entry],
        seed: _Findings,
        permit: Permit | None = None,
    ) -> tuple[Plan, list[Outcome]]:
        """Read the first sitemaps, and learn the chrome from a sample of all that is found."""
        discovery = await self._discover(pages, plan, permit)
        if permit:  # If no sitemap has used it, it would keep the sample from its turns.
            self.attempts.limiter.release(permit)
        if seed.fingerprints is None:
            return plan, [discovery]
        chosen = self._choose_sample([*linked, *discovery.found], seed.keys)
        sample = await self._fetch_sample(pages, chosen)
        blocks = [seed.fingerprints, *(_fingerprints(got) for _, got in sample)]
        plan = replace(plan, chrome=sorted(learn_chrome(list(map(frozenset, blocks)))))
        settled = await asyncio.gather(*(self._settle(plan, entry, got) for entry, got in sample))
        return plan, [discovery, *settled]

    def _seconds_a_turn(self, plan: Plan) -> float:
        robots = self.attempts.scraper.known_robots(plan.landed)
        crawl_delay = (robots and robots.crawl_delay) or 0
        return max(crawl_delay, self.attempts.limiter.interval, self.attempts.pace.delay)

    def _pages(self, plan: Plan) -> CrawlPages:
        return CrawlPages(self.attempts, self.options, plan, self.earlier)

    async def _starting_plan(self) -> tuple[Plan, bool]:
        """A refresh keeps the earlier chrome, or else pages would seem to change with it."""
        fresh = Plan(landed=self.options.url, read_with=read_with(self.options))
        before = await self.earlier.plan() if self.earlier else {}
        if not before.get("analysis"):
            return fresh, False
        revalidate = before["read_with"] == fresh.read_with
        return replace(Plan(**before), read_with=fresh.read_with, revalidate=revalidate), True

    async def _discover(self, pages: CrawlPages, plan: Plan, permit: Permit | None) -> Outcome:
        robots = self.attempts.scraper.known_robots(plan.landed)
        candidates = sitemap_candidates(plan.landed, robots.sitemaps if robots else [])
        entry = sitemaps_entry([(url, 0) for url in candidates], [])
        options = self.options
        is_too_deep = options.max_depth is not None and options.max_depth < options.sitemap_depth
        if options.sitemap == "skip" or options.limit == 1 or is_too_deep:
            events = [{"type": "discovery"} | discovery_report(robots, [], 0)]
            outcome = Outcome(entry=entry, events=events)
        else:
            walk = SitemapWalk(self.attempts, pages.links, options.limit)
            outcome = await walk.step(Claim(entry, permit), FIRST_SITEMAPS, robots)
        outcome.adopted = True
        outcome.events.insert(0, _stage("enumerate", "Reading robots.txt and sitemaps"))
        outcome.events.append(_stage("extract", "Reading pages"))
        return outcome

    def _choose_sample(self, entries: list[Entry], seed_keys: list[str]) -> list[Entry]:
        """Pages that the crawl would reach anyway, spread by their keys, which are hashes."""
        found: dict[str, Entry] = {}
        for entry in entries:
            if entry.gives_line and entry.key not in seed_keys:
                found.setdefault(entry.key, entry)
        reachable = list(found.values())[: self.options.limit - 1 if self.options.limit else None]
        if len(reachable) < MIN_SAMPLE_SIZE - 1:
            return []
        chosen = sorted(entry.key for entry in reachable)[: SAMPLE_SIZE - 1]
        return [entry for entry in reachable if entry.key in chosen]

    async def _fetch_sample(
        self, pages: CrawlPages, entries: list[Entry]
    ) -> list[tuple[Entry, Result]]:
        places = asyncio.Semaphore(self.attempts.pace.pages_at_once or SAMPLE_SIZE)

        async def fetch(entry: Entry) -> tuple[Entry, Result]:
            async with places:
                claim = Claim(entry, await self.attempts.wait_for_turn(entry.host))
                return entry, await pages.fetch(claim, fingerprints=True)

        if not entries:
            return []
        fetches = [asyncio.create_task(fetch(entry)) for entry in entries]
        # A crawl that is short of time must not spend it all before its first result.
        patience = self.options.max_duration and self.options.max_duration / 8
        try:
            done, _ = await asyncio.wait(fetches, timeout=patience)
            return [task.result() for task in fetches if task in done]
        finally:
            for task in fetches:
                task.cancel()

    async def _settle(self, plan: Plan, entry: Entry, result: Result) -> Outcome:
        """Settle a page that was read before the chrome was known."""
        chrome = frozenset(plan.chrome)
        if isinstance(result, Scraped) and chrome & result.reading.kept_fingerprints:
            try:
                reading = await self.attempts.scraper.read(
                    result.source,
                    self.options,
                    self.attempts.fetch_for(Claim(entry)),
                    chrome=chrome,
                )
                result = replace(result, reading=reading)
            except Problem as problem:
                result = problem
        return await self._pages(plan).settle(entry, result, adopted=entry.kind != "seed")


def _as_landed(plan: Plan, seed: Scraped) -> Plan:
    landed = seed.source.url or plan.landed
    leaf = is_leaf(landed, seed.reading.links)
    return replace(plan, landed=landed, leaf=leaf, analysis=_analysis(seed))


def _reported_first(seed: Outcome, plan: Plan, findings: _Findings) -> Outcome:
    """Its links ride on the survey's entry, so that none is taken before the plan is whole."""
    memo = {"found": [vars(entry) for entry in seed.found], "findings": vars(findings)}
    rest = Entry(key="survey", url=plan.landed, kind="survey", host=host_of(plan.landed), memo=memo)
    if findings.fingerprints is not None:
        plan = replace(plan, chrome_kept_on=seed.entry.key)
    return replace(seed, found=[rest], plan=vars(plan))


def _fingerprints(result: Result) -> list[int]:
    return list(result.reading.fingerprints) if isinstance(result, Scraped) else []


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
