"""Comparing a page with its earlier version, and gathering evidence where they differ."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from http.cookiejar import CookieJar

from crawler.fetching.cookies import store_cookies
from crawler.fetching.state import Fetch
from crawler.policy.refusal import LeftOut
from crawler.scraping import Scraped, Scraper
from crawler.scraping.reader import PageReader
from lacewing.changes import Change, Judgement, judge
from lacewing.changes.versions import PageVersion, compared_part, pack_source, unpack_source
from lacewing.options.jobs import CrawlOptions
from lacewing.options.monitors import MonitorOptions
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem
from lacewing.reading.source import Reading

# A block that rotates at random among a few may come up the same several times.
_REFETCHES = 3
# Noise that was learnt at the last check is about to be reported, unless it moves again.
_REFETCHES_ON_TRIAL = 6
# A page that says when it was written is seldom made anew for each request.
_REFETCHES_IF_DATED = 1
# The options, besides `formats`, that decide what a page's snapshot has.
_SHAPING = (
    "only_main_content", "block_ads", "remove_base64_images", "link_targets", "include_selectors",
    "exclude_selectors", "keep_selectors", "extract_schema", "redact_pii", "mode", "actions",
    "wait_for", "block_resources", "timeout",
)  # fmt: skip


def version_of(scraped: Scraped, *, is_private: bool, keeps_source: bool) -> PageVersion:
    """Without its page. A private page's cookies and HTML may hold secrets that its text lacks."""
    is_text = "html" in scraped.reading.page.content_type
    return PageVersion(
        {},
        scraped.reading.watched or {},
        cookies="" if is_private else scraped.cookies,
        source=pack_source(scraped.source) if keeps_source and is_text and not is_private else None,
    )


@dataclass(frozen=True)
class PageComparer:
    scraper: Scraper
    options: CrawlOptions | MonitorOptions
    # What the page was read with.
    reading: ScrapeOptions
    by_fields: bool
    # Waits for the host's turn.
    new_fetch: Callable[[], Awaitable[Fetch]]
    boilerplate: frozenset[int] = frozenset()

    async def compare(
        self, old: PageVersion, new: PageVersion, scraped: Scraped
    ) -> tuple[Change | None, PageVersion]:
        """The change, and `new` with the noise that is known by now."""
        if _is_same_body(old, new) and not old.holds_edits:
            return None, replace(new, noise=old.noise)
        verdict = await self._judge(old, new)
        if verdict.change and (again := await self._read_again(old)):
            other = await self._judge(again, new)
            # A pipeline may have edited the stored page, and then that is the one to compare.
            if not other.change or len(other.change.diff) <= len(verdict.change.diff):
                old, verdict = again, other
        later: list[PageVersion] = []
        replays = old.cookies != new.cookies
        while verdict.is_in_doubt and len(later) < _most_refetches(old, scraped):
            replayed = old if replays and not later else None
            if not (version := await self._fetch_again(scraped, replayed)):
                break
            later.append(version)
            if not _is_same_body(new, version):
                verdict = await self._judge(old, new, later, replays)
        return verdict.change, replace(new, noise=list(map(vars, verdict.noise)))

    async def leads_to_other_pages(self, first: Scraped) -> bool:
        """Whether its URL redirects to another page when asked again, as "Random article" does."""
        page = first.reading.page
        for _ in range(_REFETCHES):
            if not (again := await self._scrape_again(first, await self.new_fetch())):
                break
            # A signed URL differs on each visit too, but its page is the same.
            if again.page.url != page.url and again.page.metadata.title != page.metadata.title:
                return True
        return False

    async def _judge(
        self,
        old: PageVersion,
        new: PageVersion,
        later: list[PageVersion] | None = None,
        replays: bool = False,
    ) -> Judgement:
        task = partial(_judged, old, new, later or [], replays, self.options, self.by_fields)
        return await self.scraper.resources.with_patterns(task, self.options)

    async def _read_again(self, old: PageVersion) -> PageVersion | None:
        if not old.source:
            return None
        options = self._plain_options()
        fetch = Fetch.for_options(options, watches="full")
        reader = PageReader(self.scraper.crawler, options, fetch, self.boilerplate)
        try:
            again = _as_version(await reader.read(unpack_source(old.source)))
        except Problem:
            return None
        page = {**again.page, "extracted_at": old.page.get("extracted_at")}
        return replace(old, page=page, watched=again.watched)

    async def _fetch_again(
        self, first: Scraped, replayed: PageVersion | None
    ) -> PageVersion | None:
        """With the cookies of `replayed`, it shows what our own cookies have changed. None if it
        is no evidence, as an error page is not."""
        page, fetch = first.reading.page, await self.new_fetch()
        if replayed:
            fetch.cookies = CookieJar()
            pairs = [pair + b"; Path=/" for pair in replayed.cookies.encode("latin-1").split(b"; ")]
            # They are for the host that had them, though the page may now lead elsewhere.
            store_cookies(fetch.cookies, replayed.page.get("url") or _asked_url(first), pairs)
        if not (again := await self._scrape_again(first, fetch)):
            return None
        is_whole = not (again.page.render_error or again.page.partial)
        is_other_page = again.page.metadata.title != page.metadata.title and (
            2 * len(again.main_text) < len(first.reading.main_text)
        )
        return _as_version(again) if is_whole and not is_other_page else None

    async def _scrape_again(self, first: Scraped, fetch: Fetch) -> Reading | None:
        page, options = first.reading.page, self._plain_options()
        if options.mode == "smart" and not options.always_renders:
            options = replace(options, mode=page.strategy)  # type: ignore[arg-type]
        try:
            scraped = await self.scraper.scrape(
                _asked_url(first), options, fetch, yields_item=False, boilerplate=self.boilerplate
            )
        except LeftOut:
            return None
        except Problem as problem:
            if problem.code is Code.UNAVAILABLE:
                raise
            return None
        return scraped.reading

    def _plain_options(self) -> ScrapeOptions:
        """Without what costs time or money and has no part in a comparison."""
        kept = ("markdown", "text", "structured_data", "product")
        formats = [name for name in self.reading.formats if name in kept] or ["markdown"]
        given = {name: getattr(self.reading, name) for name in _SHAPING}
        return ScrapeOptions(**given, formats=formats, include_links=False)


def _asked_url(scraped: Scraped) -> str:
    return scraped.reading.page.requested_url or scraped.reading.page.url or ""


def _as_version(reading: Reading) -> PageVersion:
    return PageVersion(compared_part(reading.page.to_dict()), reading.watched or {})


def _is_same_body(old: PageVersion, new: PageVersion) -> bool:
    digest = old.watched.get("digest")
    return digest is not None and digest == new.watched.get("digest")


def _most_refetches(old: PageVersion, scraped: Scraped) -> int:
    # Later fetches are no items, so each line that a pipeline edited would seem to move.
    if scraped.is_edited:
        return 0
    if old.holds_edits:
        return _REFETCHES_ON_TRIAL
    modified = scraped.headers.get("last-modified")
    is_dated = modified not in (None, scraped.headers.get("date"))
    return _REFETCHES_IF_DATED if is_dated else _REFETCHES


def _judged(
    old: PageVersion,
    new: PageVersion,
    later: list[PageVersion],
    replays: bool,
    options: CrawlOptions | MonitorOptions,
    by_fields: bool,
) -> Judgement:
    # The two crawls may have asked for different formats.
    lacks_markdown = "text" in old.page and "text" in new.page and "markdown" not in old.page
    before, after, *others = (
        replace(one, page={**one.page, "markdown": None} if lacks_markdown else one.page).snapshot(
            options, by_fields=by_fields
        )
        for one in (old, new, *later)
    )
    # Only the fields that both asked for can have stopped matching.
    if options.extract_schema and (before.fields or {}).keys() == (after.fields or {}).keys():
        after.check_selectors_still_match(before)
    replayed = others[0] if replays and others else None
    return judge(before, after, options, old.known_noise, others, replayed)
