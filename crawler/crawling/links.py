"""Which of the URLs that a visit found go into the frontier, and why the rest do not."""

import asyncio
from collections.abc import Callable, Mapping

from crawler.crawling.frontier import Entry, Outcome, Skip
from crawler.crawling.logins import log_out_refusal
from crawler.fetching.rules import RobotsRules
from crawler.policy.keys import fetchable, url_key
from crawler.policy.kinds import url_kind
from crawler.policy.refusal import Refusal
from crawler.policy.scope import Scope
from crawler.policy.trails import Trail
from crawler.policy.traps import Traps
from lacewing.options.jobs import CrawlScope
from lacewing.reading.source import Reading
from lacewing.urls import MAX_URL_LENGTH, host_of, without_credentials

_MAX_KNOWN_URLS = 20_000
_MAX_CITATION_LENGTH = 200
# A sitemap brings so many links that other work on the event loop must get between them.
_LINKS_PER_TURN = 500


class LinkFilter:
    def __init__(
        self,
        options: CrawlScope,
        scope: Scope,
        robots: Callable[[str], RobotsRules | None],
        *,
        is_logged_in: bool = False,
    ) -> None:
        self._options = options
        self._scope = scope
        self._robots = robots
        self._is_logged_in = is_logged_in
        # Most links are on every page. The frontier would drop them too, but at far more cost.
        self._known: set[str] = set()

    def key(self, url: str) -> str:
        return url_key(url, ignore_query=self._options.ignore_query)

    async def follow(
        self,
        outcome: Outcome,
        source: str,
        links: Mapping[str, str],
        reading: Reading | None = None,
    ) -> None:
        """Add the links found at the URL `source` to the outcome's `found` or `left_out`."""
        parent = outcome.entry
        traps = Traps(source, parent.memo if parent.kind == "page" else None, reading)
        depth = self._options.sitemap_depth if parent.kind == "sitemaps" else parent.depth + 1
        cited = without_credentials(source)
        # After a redirect the page may prove a repeat, whose links the frontier drops.
        may_be_dropped = parent.kind == "page" and self.key(source) != parent.key
        new = [(url, text) for url, text in links.items() if url not in self._known]
        for number, (url, text) in enumerate(new, 1):
            if number % _LINKS_PER_TURN == 0:
                await asyncio.sleep(0)
            citation = {"url": cited, "text": text[:_MAX_CITATION_LENGTH]}
            refusal, trail = self.refusal(url, depth, text), None
            if not refusal:
                refusal, trail = traps.judge(url)
            # A trap depends on the way there: from another page, the same URL may pass.
            if not (may_be_dropped or (refusal and refusal.reason == "trap")):
                self._remember(url)
            if refusal:
                outcome.left_out.append(self.skip(url, refusal, citation))
            else:
                outcome.found.append(self.entry(url, parent, depth, citation, trail))

    def entry(
        self,
        url: str,
        parent: Entry,
        depth: int,
        citation: dict[str, str] | None,
        trail: Trail | None = None,
    ) -> Entry:
        # A depth limit needs shortest paths, so then each depth waits for the one before it.
        level = parent.level + (self._options.max_depth is not None)
        return Entry(
            key=self.key(url),
            url=url,
            host=host_of(url),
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
        return refusal or (log_out_refusal(url, text) if self._is_logged_in else None)

    def _remember(self, url: str) -> None:
        if len(self._known) >= _MAX_KNOWN_URLS:
            self._known.clear()
        self._known.add(url)


def fetchable_links(links: Mapping[str, str]) -> dict[str, str]:
    distinct: dict[str, str] = {}
    for url, text in links.items():
        distinct.setdefault(fetchable(url), text)
    return distinct
