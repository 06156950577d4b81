"""A site's URLs, from its sitemaps and the links on one page, without crawling it."""

import asyncio
import re
from collections import Counter, deque
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, Literal
from unicodedata import normalize
from urllib.parse import unquote

from crawler.callbacks import Answer, Output
from crawler.discovery.sitemap_files import Sitemap, SitemapUrl
from crawler.discovery.sitemaps import (
    discovery_report,
    new_children,
    read_sitemap,
    sitemap_candidates,
)
from crawler.fetching.origins import split_credentials
from crawler.fetching.state import Fetch
from crawler.items import UrlItem, as_json
from crawler.policy.keys import fetchable, split_url, url_key
from crawler.policy.kinds import DOCUMENT_KINDS, path_kind
from crawler.policy.scope import Hosts, is_in_folder, seed_folder
from crawler.scraping import Scraper
from lacewing.options.jobs import MapRequest
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem
from lacewing.site_map import MapLink, SiteMap
from lacewing.urls import origin_of, without_credentials

_SITEMAPS_AT_ONCE = 4
_MOST_WARNINGS = 10
_LINKS_ONLY = ScrapeOptions(formats=["markdown"], only_main_content=False, include_links=False)
_SITEMAP_PATH = re.compile(r"\.xml(?:\.gz)?$|/[^/]*sitemap[^/]*\.(?:txt|gz)$", re.IGNORECASE)


async def map_site(
    scraper: Scraper, request: MapRequest, *, urgent: bool = False, may_render: bool = True
) -> SiteMap:
    """What was found in time. Raises the seed's problem if it failed and nothing else was found."""
    return await _Mapping(scraper, request, urgent, may_render).run()


class _Links:
    """The distinct pages of one site that a request asks for, in the order found."""

    def __init__(self, request: MapRequest, landed: str) -> None:
        self.by_key: dict[str, MapLink] = {}
        self.is_over_limit = False
        self.from_sitemaps = 0
        self.offered = 0
        self.foreign: Counter[str] = Counter()
        self._limit = request.limit
        self._ignore_query = request.ignore_query
        self._search = _folded(request.search or "").strip()
        self._hosts = Hosts(landed, include_subdomains=request.include_subdomains)
        paths = split_url(request.url).path, split_url(landed).path
        is_narrowed = request.below_seed and not _SITEMAP_PATH.search(paths[0])
        self._folder = seed_folder(*paths, leaf=False) if is_narrowed else None

    def add(self, entries: list[SitemapUrl], source: Literal["sitemap", "link"]) -> None:
        for url, lastmod in entries:
            host, path, _, _ = split_url(url)
            if self._hosts.refusal(host):
                self.foreign[host] += source == "sitemap"
                continue
            self.offered += 1
            if path_kind(path) not in ("page", *DOCUMENT_KINDS):
                continue
            if self._folder and not is_in_folder(path, self._folder):
                continue
            if not self._search or self._search in _folded(url):
                self._keep(MapLink(without_credentials(fetchable(url)), source, lastmod))

    def _keep(self, link: MapLink) -> None:
        key = url_key(link.url, ignore_query=self._ignore_query)
        known = self.by_key.get(key)
        if not known and len(self.by_key) >= self._limit:
            self.is_over_limit = True
        # A sitemap's word on a page replaces a link's: it has the date, and the site's spelling.
        elif not known or (known.source, link.source) == ("link", "sitemap"):
            self.by_key[key] = link
            self.from_sitemaps += link.source == "sitemap"


class _Mapping:
    def __init__(
        self, scraper: Scraper, request: MapRequest, urgent: bool, may_render: bool
    ) -> None:
        self._scraper = scraper
        self._request = request
        self._url, credentials = split_credentials(request.url)
        self._fetch = Fetch(
            timeout=request.timeout,
            urgent=urgent,
            may_render=may_render,
            headers=credentials,
            origin=origin_of(self._url),
        )
        self._failure: Problem | None = None
        self._warnings: list[str] = []
        self._reports: list[dict[str, Any]] = []
        self._cut_by: Literal["timeout", "sitemap"] | None = None

    async def run(self) -> SiteMap:
        wanted = self._request.sitemap
        is_sitemap = wanted != "skip" and _SITEMAP_PATH.search(split_url(self._url).path)
        robots = await self._scraper.robots(self._url, self._another_fetch())
        landed, linked = (self._url, []) if is_sitemap else await self._read_seed()
        robots = self._scraper.known_robots(landed) or robots
        links = _Links(self._request, landed)
        if wanted != "only":
            links.add([SitemapUrl(url) for url in linked], "link")
        if wanted != "skip":
            named = [self._url] if is_sitemap else robots.sitemaps
            await self._read_sitemaps(sitemap_candidates(landed, named), links)
        if self._failure and not links.offered:
            raise self._failure
        self._explain(links)
        return SiteMap(
            url=landed,
            links=await self._through_pipelines(list(links.by_key.values())),
            discovery=discovery_report(robots, self._reports, links.from_sitemaps),
            warnings=self._warnings,
            truncated_reason="limit" if links.is_over_limit else self._cut_by,
        )

    def _another_fetch(self) -> Fetch:
        """They all share one deadline and one cookie jar."""
        return replace(self._fetch, hops=[])

    async def _read_seed(self) -> tuple[str, list[str]]:
        """Where the seed lands, and the URLs there, its own first."""
        fetch = self._another_fetch()
        if self._request.sitemap != "skip":
            # A page that hangs must leave time for the sitemaps.
            fetch.timeout -= fetch.remaining / 2
        try:
            scraped = await self._scraper.scrape(self._url, _LINKS_ONLY, fetch, yields_item=False)
        except Problem as problem:
            self._failure = problem
            if self._request.sitemap != "only":
                self._warnings.append(f"The page's own links are missing. {problem.detail}")
                self._cut_by = "timeout" if problem.code is Code.TIMEOUT else None
            return (fetch.hops[-1].url if fetch.hops else self._url), []
        landed = scraped.source.url or self._url
        return landed, [landed, *scraped.reading.links]

    async def _read_sitemaps(self, roots: list[str], links: _Links) -> None:
        """Several at a time, but taken in the order listed, so that a map is the same each time."""
        known = set(map(url_key, roots))
        waiting = deque((url, 0) for url in roots)
        while waiting and not links.is_over_limit:
            batch = [waiting.popleft() for _ in range(min(len(waiting), _SITEMAPS_AT_ONCE))]
            results = await asyncio.gather(*(self._read_sitemap(*one) for one in batch))
            for (url, depth), (sitemap, report) in zip(batch, results, strict=True):
                self._reports.append(report)
                if url == self._url:
                    self._failure = self._failure or sitemap.failure
                await asyncio.to_thread(links.add, sitemap.urls, "sitemap")
                children, loss = new_children(sitemap, depth, known)
                known.update(children)
                waiting.extend((child, depth + 1) for child in children.values())
                if loss:
                    self._cut("sitemap", f"{report['url']} was not read whole. {loss}")
            if self._fetch.remaining <= 0 and (waiting or self._cut_by):
                self._cut("timeout", "Time ran out before every sitemap was read; raise `timeout`.")
                return

    async def _read_sitemap(self, url: str, depth: int) -> tuple[Sitemap, dict[str, Any]]:
        answer: Answer
        try:
            answer = await self._scraper.fetch(url, self._another_fetch())
        except Problem as problem:
            answer = problem
        return await read_sitemap(url, answer, depth)

    async def _through_pipelines(self, links: list[MapLink]) -> list[MapLink]:
        async def items() -> AsyncIterator[UrlItem]:
            for link in links:
                yield UrlItem(link.to_dict())

        output = Output(self._scraper.crawler)
        await output.process(items())
        kept = as_json({"items": list(filter(None, output.items))})["items"]
        if lost := len(links) - len(kept):
            self._warnings.append(f"{lost:,} URLs are left out. {output.problem().detail}")
        return [
            MapLink(item["url"], item.get("source", "link"), item.get("lastmod")) for item in kept
        ]

    def _cut(self, reason: Literal["timeout", "sitemap"], warning: str) -> None:
        self._cut_by = reason
        # The report on the sitemaps has the rest.
        if reason == "timeout" or len(self._warnings) < _MOST_WARNINGS:
            self._warnings.append(warning)

    def _explain(self, links: _Links) -> None:
        if links.is_over_limit:
            self._warnings.append(
                f"There are more than {self._request.limit:,} URLs; raise `limit`."
            )
        if foreign := +links.foreign:
            self._warnings.append(
                f"Sitemaps list {foreign.total():,} URLs on other hosts, such as"
                f" {foreign.most_common(1)[0][0]}, which were left out."
            )
        if self._reports and not any(report["count"] for report in self._reports):
            self._warnings.append("No sitemap with URLs was found; a crawl would find more pages.")


def _folded(text: str) -> str:
    """An é may be escaped, a capital, or an e with an accent after it."""
    return normalize("NFKC", unquote(text)).casefold()
