"""Which of the URLs that a visit found go into the frontier, and why the rest do not."""

import sys
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from crawler.crawling.frontier import DEPENDS_ON_THE_WAY, Entry, Outcome, Skip
from crawler.crawling.logins import log_out_refusal
from crawler.crawling.time_slices import in_time_slices
from crawler.fetching.rules import RobotsRules
from crawler.policy.destructive import destructive_refusal
from crawler.policy.keys import fetchable, url_key
from crawler.policy.kinds import url_kind
from crawler.policy.order import RANKS, CrawlOrder
from crawler.policy.refusal import LeftOut, Refusal
from crawler.policy.scope import Scope
from crawler.policy.trails import Trail
from crawler.policy.traps import Traps
from lacewing.options.jobs import CrawlOptions
from lacewing.problems import Problem
from lacewing.reading.source import Reading
from lacewing.urls import MAX_URL_LENGTH, clean_url, host_of, without_credentials

_MAX_KNOWN_URLS = 20_000
_MAX_CITATION_LENGTH = 200
_OFFERING_SECONDS = 1
_SITEMAP_URLS_PER_TIMEOUT = 5000


class LinkFilter:
    def __init__(
        self,
        options: CrawlOptions,
        scope: Scope,
        robots: Callable[[str], RobotsRules | None],
        order: CrawlOrder,
        *,
        is_logged_in: bool = False,
        skips_destructive: bool = False,
    ) -> None:
        self.order = order
        self._skips_destructive = skips_destructive
        self._options = options
        self._scope = scope
        self._robots = robots
        self._is_logged_in = is_logged_in
        # Most links are on every page. The frontier would drop them too, but at far more cost.
        self._known: set[str] = set()

    def key(self, url: str) -> str:
        return url_key(url, ignore_query=self._options.ignore_query, plain_routes=True)

    async def follow(
        self,
        outcome: Outcome,
        source: str,
        links: Mapping[str, str],
        reading: Reading | None = None,
    ) -> None:
        """Add the links found at the URL `source` to the outcome's `found` or `left_out`."""
        if not (new := [url for url in links if url not in self._known]):
            return
        parent = outcome.entry
        depth = self._options.sitemap_depth if parent.kind == "sitemaps" else parent.depth + 1
        # After a redirect the page may prove a repeat, whose links the frontier drops.
        may_be_dropped = parent.kind == "page" and self.key(source) != parent.key
        traps = Traps(source, parent.memo if parent.kind == "page" else None, reading)
        # `timeout` is a page's, and a large sitemap stands for several.
        pages = 1 + len(new) // _SITEMAP_URLS_PER_TIMEOUT if parent.kind == "sitemaps" else 1
        async for url in in_time_slices(new, pages * self._options.timeout):
            text = links[url]
            citation = _citation(source, text)
            refusal, trail = self.refusal(url, depth, text), None
            if not refusal:
                refusal, trail = traps.judge(url)
            # A trap depends on the way there: from another page, the same URL may pass.
            if not (may_be_dropped or (refusal and refusal.reason in DEPENDS_ON_THE_WAY)):
                self._remember(url)
            if refusal:
                outcome.left_out.append(self.skip(url, refusal, citation))
            else:
                rank = self.order.rank(url, source, links)
                outcome.found.append(self.entry(url, parent, depth, citation, trail, rank))

    def without(
        self, outcome: Outcome, source: str, links: dict[str, str], refusals: Mapping[str, Refusal]
    ) -> dict[str, str]:
        """The links that are left once those that their page rules out are in `left_out`."""
        for url, refusal in refusals.items():
            if url not in self._known:
                refusal = self._scope.refusal(url) or refusal
                outcome.left_out.append(self.skip(url, refusal, _citation(source, links[url])))
        return {url: text for url, text in links.items() if url not in refusals}

    def offered(self, outcome: Outcome) -> dict[str, str]:
        """The links that the outcome would add, at once or when its held links are due."""
        links = {}
        for entry in outcome.found:
            if entry.gives_line:
                links[entry.url] = entry.citation["text"] if entry.citation else ""
            elif entry.kind == "links":
                # This cannot pause. What it has no time for is judged when it is due.
                late = time.monotonic() + _OFFERING_SECONDS
                links |= {
                    url: text
                    for url, text in entry.memo.items()
                    if time.monotonic() > late or not self.refusal(url, entry.depth + 1)
                }
        return links

    async def keep_scheduled(
        self, outcome: Outcome, source: str, offered: Mapping[str, str], scheduled: Collection[str]
    ) -> None:
        """Make the outcome's links those that the spider middlewares let through, or added."""
        if dropped := {url: text for url, text in offered.items() if url not in scheduled}:
            self._known -= dropped.keys()
            outcome.found = [
                _without_held(entry, dropped)
                for entry in outcome.found
                if not (entry.gives_line and entry.url in dropped)
            ]
            refusal = Refusal("dropped", "A Scrapy component dropped its request.")
            outcome.left_out += [
                self.skip(url, refusal, _citation(source, text)) for url, text in dropped.items()
            ]
        added = {}
        for url in scheduled:
            if url not in offered:
                with suppress(Problem):
                    added[fetchable(clean_url(url))] = ""
        if added:
            await self.follow(outcome, source, added)

    def entry(
        self,
        url: str,
        parent: Entry,
        depth: int,
        citation: dict[str, str] | None,
        trail: Trail | None = None,
        rank: int = 0,
    ) -> Entry:
        # A depth limit needs shortest paths, so then each depth waits for the one before it.
        first_level = (parent.level // RANKS + (self._options.max_depth is not None)) * RANKS
        level = max(parent.level, first_level + rank)
        return Entry(
            key=self.key(url),
            url=url,
            host=sys.intern(host_of(url)),
            level=level,
            depth=depth,
            citation=citation,
            memo=trail,
        )

    def skip(self, url: str, refusal: Refusal, citation: dict[str, str] | None) -> Skip:
        return Skip(
            key=self.key(url),
            url=without_credentials(url)[:MAX_URL_LENGTH],
            reason=refusal.reason,
            detail=refusal.detail,
            kind=url_kind(url),
            citation=citation,
        )

    def refusal(self, url: str, depth: int, text: str = "") -> Refusal | None:
        if refusal := self.out_of_bounds(url, text):
            return refusal
        if self._options.max_depth is not None and depth > self._options.max_depth:
            return Refusal("depth", f"It is {depth} links from the seed, past `max_depth`.")
        # The fetch checks too, but would spend one of the host's turns to say no.
        robots = self._robots(url)
        if robots and not robots.is_unavailable and not robots.allows(url):
            return Refusal("robots", f"robots.txt has the rule `{robots.rule_against(url)[:300]}`.")
        return None

    def out_of_bounds(self, url: str, text: str = "") -> Refusal | None:
        """Why the crawl may not go to a URL at all, be it by a link or by a redirect."""
        refusal = self._scope.refusal(url)
        if not refusal and self._is_logged_in:
            refusal = log_out_refusal(url, text)
        if not refusal and self._skips_destructive:
            refusal = destructive_refusal(url, text)
        return refusal

    def check_redirect(self, url: str) -> None:
        if refusal := self.out_of_bounds(url):
            raise LeftOut(Refusal(refusal.reason, f"It redirects to {url}. {refusal.detail}"))

    def _remember(self, url: str) -> None:
        if len(self._known) >= _MAX_KNOWN_URLS:
            self._known.clear()
        self._known.add(url)


def _citation(source: str, text: str) -> dict[str, str]:
    return {"url": without_credentials(source), "text": text[:_MAX_CITATION_LENGTH]}


def _without_held(entry: Entry, urls: Collection[str]) -> Entry:
    if entry.kind != "links":
        return entry
    return replace(entry, memo={url: text for url, text in entry.memo.items() if url not in urls})


def fetchable_links(links: Mapping[str, str]) -> dict[str, str]:
    distinct: dict[str, str] = {}
    for url, text in links.items():
        distinct.setdefault(fetchable(url), text)
    return distinct
