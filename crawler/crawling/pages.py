"""The pages of a crawl: fetching one within the scope, and recording what came of it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from crawler.crawling.changes import ADDED, CHANGE_FIELDS, UNCHANGED, change_since
from crawler.crawling.chunk_changes import removal_of, with_chunk_changes
from crawler.crawling.context import JobContext, Result, as_page_failure
from crawler.crawling.earlier import Remembered
from crawler.crawling.exclusions import Exclusions
from crawler.crawling.frontier import Claim, Entry, GoodPage, Line, Outcome
from crawler.crawling.health import UNREAD
from crawler.crawling.links import LinkFilter, fetchable_links
from crawler.crawling.logins import LoginWatch
from crawler.crawling.originals import Original, OriginalFinder
from crawler.crawling.visits import Visit
from crawler.fetching.state import Fetch, Hop
from crawler.items import PageItem
from crawler.policy.fragments import is_plain_route, page_links
from crawler.policy.keys import split_url
from crawler.policy.order import RANKS, CrawlOrder, without_index_file
from crawler.policy.refusal import LeftOut, Refusal
from crawler.policy.scope import Scope
from crawler.scraping import NotModified, Scraped
from crawler.scraping.comparing import PageComparer, version_of
from crawler.scraping.reader import PageReader
from lacewing import prices
from lacewing.options.jobs import CrawlOptions
from lacewing.options.reading import ReadingOptions
from lacewing.options.schema import dump
from lacewing.problems import Code, Problem
from lacewing.reading.source import EmptyPage, UnreadPage
from lacewing.results import ResultLine

_MOVED_FOR_GOOD = (301, 308)
_MOVED_FOR_NOW = (302, 303, 307)
_ONLY_FRAMES = Refusal("frames", "It has nothing but frames, which are pages of their own.")
_AT_RANDOM = Refusal("trap", "It redirects to another page on each visit.")
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What the seed's visit fixes for the whole crawl."""

    landed: str
    leaf: bool = False
    # Which of `noindex` and `nofollow` the seed has.
    directives: list[str] = field(default_factory=list)
    # The fingerprints of the site's boilerplate, under the name that stored plans have.
    chrome: list[int] = field(default_factory=list)
    # The key of a seed that was reported before that was known. A refresh reads it alike.
    chrome_kept_on: str | None = None
    analysis: dict[str, Any] = field(default_factory=dict)
    # Pages that an earlier crawl read with these same options need no reading again.
    read_with: dict[str, Any]
    revalidate: bool = False
    # The seed's digest if it is a short page, and whether the site may answer 200 for any URL.
    seed_digest: str | None = UNREAD
    may_have_soft_404s: bool = False
    seed_has_links: bool = False


class _Moved(Problem):
    """A known page now redirects for good. `landed` is None if that leads out of the crawl."""

    def __init__(self, status: int, landed: str | None) -> None:
        detail = f"It has moved for good, to {landed or 'a URL that the crawl leaves out'}."
        super().__init__(Code.STATUS, detail, target_status=status, retryable=False)
        self.landed = landed


def read_with(options: CrawlOptions) -> dict[str, Any]:
    # These decide which of a page's links are remembered.
    rules: list[object] = [options.include_noindex, options.include_destructive, options.languages]
    # Named only if set, so that the plans of earlier crawls still match.
    rules += options.differing_from_default("paginate", "typed")
    return dump(options, ReadingOptions) | {"renders": options.always_renders, "rules": rules}


class CrawlPages:
    def __init__(
        self, job: JobContext, options: CrawlOptions, plan: Plan, *, follows_links: bool = True
    ) -> None:
        self._job = job
        self._follows_links = follows_links and options.sitemap != "only"
        self._options = options
        self._plan = plan
        self._earlier = job.earlier
        self._is_private = job.has_credentials or options.redact_pii or bool(options.actions)
        self._boilerplate = frozenset(plan.chrome)
        self._scope = Scope(options, options.url, plan.landed, leaf=plan.leaf)
        language = plan.analysis.get("metadata", {}).get("language")
        is_static = plan.analysis.get("strategy") == "static"
        self._static_seed = without_index_file(plan.landed) if is_static else None
        skips_destructive = job.has_credentials and not options.include_destructive
        if plan.analysis:
            job.breaker.seed = GoodPage(
                plan.landed, plan.seed_digest, has_links=plan.seed_has_links
            )
            job.breaker.may_have_soft_404s = plan.may_have_soft_404s
        self.links = LinkFilter(
            options,
            self._scope,
            job.scraper.known_robots,
            CrawlOrder(plan.landed, language, options.languages),
            is_logged_in=job.has_credentials,
            skips_destructive=skips_destructive,
        )
        self._exclusions = Exclusions(options, plan.directives, skips_destructive)
        self._originals = OriginalFinder(job, self.links, self._exclusions)

    async def visit(self, claim: Claim, login: LoginWatch | None) -> Outcome:
        reader = await self.reader_for(claim)

        async def record(outcome: Outcome, result: Result) -> None:
            if login:
                await login.check(result)
            await self.record(outcome, result, reader.fetch.hops)

        return await Visit(self._job, claim, record, self.links).scrape(reader)

    async def reader_for(self, claim: Claim, *, fingerprints: bool = False) -> PageReader:
        known = await self._job.recall(claim.entry.key) if self._plan.revalidate else None
        options = self._options
        # The browser and plain HTTP read one page differently, which would look like a change.
        if known and options.mode == "smart" and known.body.strategy in ("dynamic", "union"):
            options = replace(options, mode=known.body.strategy)
        is_seed, is_route = claim.entry.kind == "seed", is_plain_route(claim.entry.url)
        if is_route and options.mode == "smart":
            options = replace(options, mode="dynamic")
        # Many servers know no type for Markdown.
        is_any_type = is_seed or split_url(claim.entry.url).path.endswith(".md")
        # After an upgrade each page is read once more, so that its next change is seen in full.
        if known and (known.is_from_other_version or known.holds_edits):
            known = None
        fetch = self._job.fetch_for(
            claim,
            validators={known.body.url: known.validators} if known else {},
            check_redirect=None if is_seed else self.links.check_redirect,
            check_content_type=None if is_any_type else self._check_content_type,
            is_route=is_route,
        )
        # The seed under another spelling would show nothing new in a browser.
        if not is_seed and without_index_file(claim.entry.url) == self._static_seed:
            fetch.templates = None
        boilerplate = self._boilerplate_of(claim.entry)
        return PageReader(self._job.scraper.crawler, options, fetch, boilerplate, fingerprints)

    def _boilerplate_of(self, entry: Entry) -> frozenset[int]:
        return frozenset() if entry.key == self._plan.chrome_kept_on else self._boilerplate

    def _comparer_for(self, entry: Entry) -> PageComparer:
        job, options = self._job, self._options

        async def new_fetch() -> Fetch:
            await asyncio.sleep(job.pace.delay)
            return job.fetch_for(
                Claim(entry, await job.wait_for_permit(entry.host)),
                check_redirect=None if entry.kind == "seed" else self.links.check_redirect,
                is_route=is_plain_route(entry.url),
            )

        by_fields, boilerplate = options.compare == "fields", self._boilerplate_of(entry)
        return PageComparer(job.scraper, options, options, by_fields, new_fetch, boilerplate)

    async def read_again(self, entry: Entry, result: Result) -> Result:
        """For a page that was read before the boilerplate was known."""
        if not (
            isinstance(result, Scraped) and self._boilerplate & result.reading.kept_fingerprints
        ):
            return result
        reader = replace(self._job.reader_for(Claim(entry)), boilerplate=self._boilerplate)
        try:
            return replace(result, reading=await reader.read_again(result.source, result.reading))
        except Problem as problem:
            return as_page_failure(entry, problem)

    async def _move_of(self, entry: Entry, hops: Sequence[Hop], result: Result) -> _Moved | None:
        """A passing redirect, as to a maintenance page, is no move."""
        if not (self._earlier and entry.kind == "page" and isinstance(result, Scraped | LeftOut)):
            return None
        answers = [hop.status for hop in hops if self.links.key(hop.url) == entry.key]
        if not answers or (status := answers[-1] or 0) not in _MOVED_FOR_GOOD:
            return None
        known = await self._job.recall(entry.key)
        if not known or self.links.key(known.body.url) != entry.key:
            return None
        return _Moved(status, result.reading.page.url if isinstance(result, Scraped) else None)

    async def _is_new_by_chance(self, entry: Entry, hops: Sequence[Hop], result: Result) -> bool:
        """A link that leads to a random page would add one to every refresh."""
        if not (self._earlier and entry.kind == "page" and isinstance(result, Scraped)):
            return False
        if not any(hop.status in _MOVED_FOR_NOW for hop in hops):
            return False
        landed = self.links.key(result.reading.page.url or "")
        if landed == entry.key or await self._job.recall(landed):
            return False
        return await self._comparer_for(entry).leads_to_other_pages(result)

    async def record(self, outcome: Outcome, result: Result, hops: Sequence[Hop] = ()) -> None:
        entry = outcome.entry
        result = await self._move_of(entry, hops, result) or result
        if not outcome.again:
            try:
                if await self._is_new_by_chance(entry, hops, result):
                    result = LeftOut(_AT_RANDOM)
                await self._record(outcome, result)
            except Exception as error:
                # The links that it has by now stay, since the filter will not offer them again.
                await self._record_failure(outcome, as_page_failure(entry, error))

    async def _record(self, outcome: Outcome, result: Result) -> None:
        entry = outcome.entry
        if refusal := _refusal(entry, result) or await self._login_refusal(entry, result):
            outcome.skip = self.links.skip(entry.url, refusal, entry.citation)
        elif isinstance(result, EmptyPage) and self._has_frames_to_read(result):
            outcome.skip = self.links.skip(entry.url, _ONLY_FRAMES, entry.citation)
            await self._follow(outcome, entry.url, fetchable_links(result.links))
        elif isinstance(result, Problem):
            await self._record_failure(outcome, result)
        elif isinstance(result, NotModified):
            known = await self._job.recall(entry.key)
            assert known
            # A line that was carried over from an ended crawl says that it cost nothing.
            body = ResultLine(known.body | {"credits": prices.STATIC_PAGE})
            await self._record_page(outcome, replace(known, body=body), UNCHANGED)
        elif isinstance(result, Scraped):
            await self._record_scraped(outcome, result)

    def _has_frames_to_read(self, page: EmptyPage) -> bool:
        return bool(page.frames) and not all(map(self.links.out_of_bounds, page.links))

    async def _login_refusal(self, entry: Entry, result: Result) -> Refusal | None:
        """A "Log in" link is no fault, unless the crawl had reason to expect a page there."""
        if not (isinstance(result, Problem) and result.code is Code.LOGIN_REQUIRED):
            return None
        is_expected = entry.kind == "seed" or self._job.is_logged_in or result.retryable
        if is_expected or await self._job.recall(entry.key):
            return None
        return Refusal("login", result.detail)

    async def _record_scraped(self, outcome: Outcome, scraped: Scraped) -> None:
        entry, body = outcome.entry, ResultLine(scraped.reading.page.to_dict())
        links = self._links_of(outcome, scraped)
        refusal = self._exclusions.of_page(scraped)
        original = None if refusal else await self._find_original(outcome, scraped)
        if original and original.is_same_page:
            refusal = Refusal("duplicate", f"It is a place on the page {original.url}.")
        if refusal:
            outcome.skip = self.links.skip(entry.url, refusal, entry.citation)
            await self._follow(outcome, body.url, links, scraped)
            return
        if self._options.typed:
            body["typed"] = await self._job.typed_pages.read(scraped.source, self._options.timeout)
        # A copy is always read again, since its original may have changed.
        validators = {} if original else _validators(scraped)
        reading = scraped.reading
        version = version_of(
            scraped, is_private=self._is_private, keeps_source=self._job.is_compared
        )
        now = Remembered(body, links, validators, reading.text_hash, reading.outline, version.memo)
        change = {}
        if self._earlier:
            change, known = ADDED, await self._job.recall(self.links.key(body.url))
            if known:
                comparer, read_alike = self._comparer_for(entry), self._plan.revalidate
                change, now = await change_since(known, now, scraped, comparer, read_alike)
            change = with_chunk_changes(known.body if known else None, body, change)
        await self._record_page(outcome, now, change, scraped)
        if original and outcome.line:
            outcome.line.body["duplicate_of"] = original.url

    def _links_of(self, outcome: Outcome, scraped: Scraped) -> dict[str, str]:
        if self._options.sitemap == "only":
            return fetchable_links(scraped.reading.links)
        is_seed = outcome.entry.kind == "seed"
        can_render = self._job.may_render and self._options.mode != "static"
        links = page_links(scraped.reading, takes_plain_routes=can_render, is_start=is_seed)
        if self._options.paginate:
            onward = scraped.reading.hints.next_page
            links = {onward: links.get(onward, "")} if onward else {}
        refusals = self._exclusions.of_links(scraped, links, is_seed)
        source = scraped.reading.page.url or ""
        return self.links.without(outcome, source, links, refusals) if refusals else links

    async def _find_original(self, outcome: Outcome, scraped: Scraped) -> Original | None:
        """Queues it too, as nothing may link to it."""
        entry = outcome.entry
        if entry.kind == "seed" or self._options.sitemap == "only" or self._options.paginate:
            return None
        if original := await self._originals.original_of(entry, scraped.reading):
            outcome.found.append(self.links.entry(original.url, entry, entry.depth, entry.citation))
        return original

    async def _record_page(
        self,
        outcome: Outcome,
        page: Remembered,
        change: dict[str, Any],
        read: Scraped | None = None,
    ) -> None:
        entry, url = outcome.entry, page.body.url
        await self._follow(outcome, url, page.links, read)
        # An unchanged page is not read again, so it could not be known for a trap again.
        trapped = {skip.url for skip in outcome.left_out if skip.reason == "trap"}
        links = page.links
        if trapped:
            links = {link: text for link, text in links.items() if link not in trapped}
        content = {name: value for name, value in page.body.items() if name not in CHANGE_FIELDS}
        body = PageItem({"ok": True} | content | _placed(entry) | change)
        body.pop("duplicate_of", None)
        memo = {"links": links, "validators": page.validators, "text_hash": page.text_hash}
        outcome.line = Line(
            key=self.links.key(url),
            state="completed",
            body=body,
            memo=memo | {"outline": page.outline, "baseline": page.baseline},
            text_hash=page.text_hash,
        )
        if outcome.line.key != entry.key:
            repeat = Refusal("duplicate", f"It redirects to {url}, which has its own line.")
            outcome.skip = self.links.skip(entry.url, repeat, entry.citation)

    async def _record_failure(self, outcome: Outcome, problem: Problem) -> None:
        entry = outcome.entry
        known = await self._job.recall(entry.key)
        gone = known and problem.is_gone
        if isinstance(problem, _Moved):
            gone = True
            if problem.landed:
                successor = self.links.entry(problem.landed, entry, entry.depth, entry.citation)
                outcome.found.append(successor)
        placed = _placed(entry) | (removal_of(known.body if known else None) if gone else {})
        outcome.line = self._job.failed_line(entry, problem, **placed)
        if gone:
            outcome.line = replace(outcome.line, state="removed")
        elif known:
            kept = known if self._plan.revalidate else replace(known, validators={})
            outcome.line.memo["last_good"] = vars(kept)
            await self._follow(outcome, known.body.url, known.links)
        elif isinstance(problem, UnreadPage) and not self._options.paginate:
            await self._follow(outcome, entry.url, fetchable_links(problem.links))

    async def _follow(
        self, outcome: Outcome, url: str, links: dict[str, str], read: Scraped | None = None
    ) -> None:
        entry = outcome.entry
        if not self._follows_links:
            return
        # Its links are held back if it was fetched before it was due, or if they might take
        # the place of a sitemap's URLs that are nearer than they are.
        is_early = outcome.adopted or (entry.kind == "seed" and self._options.sitemap_depth == 0)
        if is_early and self._options.max_depth is not None:
            held = replace(entry, key=f"links:{entry.key}", url=url, kind="links", host="")
            outcome.found.append(replace(held, memo=links, level=max(entry.level, RANKS)))
        else:
            await self.links.follow(outcome, url, links, read.reading if read else None)

    def _check_content_type(self, content_type: str) -> None:
        if refusal := self._scope.refusal_of_type(content_type):
            raise LeftOut(refusal, content_type)


def _refusal(entry: Entry, result: Result) -> Refusal | None:
    if isinstance(result, LeftOut):
        return result.refusal
    if isinstance(result, Problem) and result.code is Code.DROPPED:
        return Refusal("dropped", result.detail)
    if isinstance(result, Problem) and entry.kind != "seed":
        if result.code is Code.ROBOTS_DISALLOWED and not result.retryable:
            return Refusal("robots", result.detail)
        if result.code is Code.UNSUPPORTED:
            return Refusal("file_type", result.detail)
    return None


def _validators(scraped: Scraped) -> dict[str, str]:
    # A 304 proves nothing about a page that scripts build.
    page = scraped.reading.page
    is_whole = page.strategy == "static" and not (page.render_error or page.partial)
    headers = scraped.headers if is_whole else {}
    # Nor about a file that could be written again within the same second.
    if "date" in headers and headers["date"] == headers.get("last-modified"):
        return {}
    return {ask: headers[name] for name, ask in _VALIDATORS.items() if name in headers}


def _placed(entry: Entry) -> dict[str, Any]:
    return {"depth": entry.depth, "citation": entry.citation}
