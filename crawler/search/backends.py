"""The search backends: each turns a query and a page number into hits."""

import html
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from crawler.fetching.guard import unguarded
from crawler.fetching.state import Fetch
from crawler.fetching.transport.routes import Router
from crawler.search.calls import JsonAnswer, call_json
from crawler.search.harvest import Hit, HitPage
from crawler.search.settings import SearchSettings
from crawler.spiders.base import LacewingSpider
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import MAX_QUERY_LENGTH, SearchRequest
from lacewing.problems import Code, Problem
from lacewing.search import BackendName
from lacewing.urls import clean_url, host_of, without_credentials

# What `code` means to a backend that has no such category.
_CODE_SITES = ["github.com", "stackoverflow.com", "gitlab.com", "readthedocs.io"]
_MAX_SITES = 5
# These would choose an engine, a language or a time-out, or redirect to another site.
_COMMAND = re.compile(r"(?<!\S)(?:[!:<?\\]\S*|\S+!)(?!\S)")
_TIMED_ENGINE = re.compile(r"\btotal_\d+_([^;]+);")
_EMPHASIS = re.compile("</?strong>")
_MAX_TEXT_LENGTH = 2000


@dataclass(frozen=True)
class Backend(ABC):
    name: ClassVar[BackendName]

    settings: SearchSettings
    spider: LacewingSpider
    request: SearchRequest

    def phrasings(self) -> list[str]:
        """The ways to put the query. A later one is used only if those before it find nothing."""
        default_sites = _CODE_SITES if self.request.kind == "code" else []
        return [self._narrowed(self.request.include_domains or default_sites)]

    @abstractmethod
    async def page(self, text: str, number: int, deadline: float) -> HitPage:
        """Pages count from 0, and `deadline` is monotonic."""

    def _narrowed(self, sites: list[str]) -> str:
        query = self._query()
        narrowed = f"{query} {' OR '.join(f'site:{site}' for site in sites)}"
        return narrowed if 0 < len(sites) <= _MAX_SITES and self._fits(narrowed) else query

    def _query(self) -> str:
        return _COMMAND.sub(r'"\g<0>"', self.request.query)

    def _fits(self, text: str) -> bool:
        return len(text) <= MAX_QUERY_LENGTH

    def warnings(self) -> list[str]:
        return []

    async def _get(
        self, url: str, query: dict[str, Any], headers: dict[str, str], *, by_proxy: bool = False
    ) -> JsonAnswer:
        """The operator chose the address, so it may be private. That is why this has a connection
        of its own: what the scraper's guard allows, any caller can scrape.
        """
        given = {name: value for name, value in query.items() if value is not None}
        ours = {
            "User-Agent": self.spider.scraper.resources.settings.user_agent_header,
            "Accept": "application/json",
        }
        fetching = self.spider.scraper.resources.settings
        proxies = fetching.proxy_urls if by_proxy else []
        router = Router(unguarded(), proxies, proxy_dns=fetching.proxy_dns)
        return await call_json(router, f"{url}?{urlencode(given)}", ours | headers)


class Searxng(Backend):
    name = "searxng"

    def phrasings(self) -> list[str]:
        # Only some of the engines behind it know `site:`.
        return list(dict.fromkeys(map(self._narrowed, (self.request.include_domains, []))))

    async def page(self, text: str, number: int, deadline: float) -> HitPage:
        root = str(self.settings.searxng_url).rstrip("/").removesuffix("/search")
        query = {
            "q": text,
            "format": "json",
            "pageno": number + 1,
            "categories": "it" if self.request.kind == "code" else self.request.kind,
            "time_range": self.request.period,
        }
        answer = await self._get(f"{root}/search", query, {})
        match answer.status, answer.body:
            case 200, {"results": [], "unresponsive_engines": [_, *_] as silent}:
                doubt = f"some engines did not answer: {silent}"[:500]
                if not (number or _some_engine_answered(silent, answer.server_timing)):
                    raise _failure(f"it found nothing, and {doubt}")
                # One engine may be suspended for weeks, and the others' silence is an answer.
                return HitPage([], False, doubt)
            case 200, {"results": list(rows)}:
                return HitPage(_hits(rows, "content"), True)
            case 403, _:
                raise _failure("it answered 403; add json to `search.formats` in settings.yml")
            case 429, _:
                raise _failure("it answered 429; turn `server.limiter` off in settings.yml")
            case status, _:
                raise _failure(f"it answered {status}, with no results in JSON")


class Brave(Backend):
    name = "brave"
    _PAGE_SIZE = 20
    _LAST_PAGE = 9
    # Requests that leave a second apart may arrive closer together.
    _MARGIN = 1.1
    _MAX_WORDS = 50

    def _query(self) -> str:
        words = super()._query()[:MAX_QUERY_LENGTH].split()
        return " ".join(words[: self._MAX_WORDS])

    def _fits(self, text: str) -> bool:
        return super()._fits(text) and len(text.split()) <= self._MAX_WORDS

    def warnings(self) -> list[str]:
        if self._fits(super()._query()):
            return []
        limit = f"{self._MAX_WORDS} words and {MAX_QUERY_LENGTH} characters"
        return [f"Brave takes {limit}, so the end of the query was left out."]

    async def page(self, text: str, number: int, deadline: float) -> HitPage:
        period, is_news = self.request.period, self.request.kind == "news"
        query = {
            "q": text,
            "count": self._PAGE_SIZE,
            "offset": number,
            "freshness": period and f"p{period[0]}",
        }
        answer = await self._ask("news" if is_news else "web", query, deadline)
        match answer.status, answer.body:
            case 200, {"results": list(rows)}:
                has_next = True
            case 200, {"web": {"results": list(rows)}} as body:
                has_next = (body.get("query") or {}).get("more_results_available") is not False
            case 200, {"type": "search"}:
                return HitPage([], False)
            case status, {"error": {"code": str(code)}}:
                raise _failure(f"it answered {status} ({code})")
            case status, _:
                raise _failure(f"it answered {status}, with no results in JSON")
        hits = [Hit(hit.url, _plain(hit.title), _plain(hit.description)) for hit in _hits(rows)]
        return HitPage(hits, has_next and number < self._LAST_PAGE)

    async def _ask(self, index: str, query: dict[str, Any], deadline: float) -> JsonAnswer:
        url, limiter = f"{self.settings.brave_url.rstrip('/')}/{index}/search", self.spider.limiter
        await limiter.set_crawl_delay(host_of(url), self._MARGIN / self.settings.brave_rps)
        permit = await limiter.acquire(host_of(url), deadline=deadline, urgent=True)
        try:
            headers = {"X-Subscription-Token": str(self.settings.brave_api_key)}
            return await self._get(url, query, headers, by_proxy=True)
        finally:
            limiter.release(permit)


class ResultsPage(Backend):
    """DuckDuckGo's plain results page, fetched like any other page: by name, and by robots.txt.

    Only the first page is read, since the next ones are behind a check for bots.
    """

    name = "browser"
    _OPTIONS = ScrapeOptions(mode="dynamic", formats=["raw_html"], include_links=False)

    async def page(self, text: str, number: int, deadline: float) -> HitPage:
        if self.request.kind == "news":
            raise _failure("the results page has no news")
        query = {"q": text} | ({"df": self.request.period[0]} if self.request.period else {})
        url = f"{self.settings.browser_search_url}?{urlencode(query)}"
        fetch = Fetch(timeout=deadline - time.monotonic(), urgent=True)
        scraped = await self.spider.scraper.scrape(url, self._OPTIONS, fetch, yields_item=False)
        tree = LexborHTMLParser(scraped.reading.page.raw_html or "")
        if not tree.css_first("#links .web-result, #links .no-results"):
            raise _failure("the page has no list of results; it may be a challenge")
        rows = [
            {
                "url": _target(url, link.attributes["href"] or ""),
                "title": link.text(),
                "description": " ".join(part.text() for part in result.css(".result__snippet")),
            }
            for result in tree.css("#links .web-result:not(.result--ad)")
            if (link := result.css_first("h2 a[href]"))
        ]
        return HitPage(_hits(rows), False, "only the first results page is read" if rows else None)


def configured_backends(
    settings: SearchSettings, spider: LacewingSpider, request: SearchRequest
) -> list[Backend]:
    switches: dict[type[Backend], object] = {
        Searxng: settings.searxng_url,
        Brave: settings.brave_api_key,
        ResultsPage: settings.browser_search,
    }
    return [kind(settings, spider, request) for kind, is_on in switches.items() if is_on]


def _some_engine_answered(silent: list[Any], server_timing: str) -> bool:
    """SearXNG lists those that failed as [name, why], and times the others in a header."""
    failures = {str(row[0]): str(row[-1]) for row in silent if isinstance(row, list) and row}
    if "total;dur=" in server_timing:
        return bool(set(_TIMED_ENGINE.findall(server_timing)) - failures.keys())
    # A proxy may drop the header. A suspended engine was not asked, so this search did not fail.
    return all(why.startswith("Suspended") for why in failures.values())


def _failure(cause: str) -> Problem:
    return Problem(Code.UNAVAILABLE, f"{cause[:500]}.")


def _hits(rows: Iterable[Any], description: str = "description") -> list[Hit]:
    """Without the rows that are no web page, such as magnet links."""
    hits = []
    for row in rows:
        if isinstance(row, dict) and isinstance(url := row.get("url"), str) and "://" in url:
            with suppress(Problem):
                url = without_credentials(clean_url(url))
                hits.append(Hit(url, _line(row.get("title")), _line(row.get(description))))
    return hits


def _line(value: object) -> str:
    return " ".join(str(value or "").split())[:_MAX_TEXT_LENGTH]


def _plain(markup: str) -> str:
    return html.unescape(_EMPHASIS.sub("", markup))


def _target(page_url: str, href: str) -> str:
    """A result links to its page directly, or through a redirect that names it in `uddg`."""
    try:
        return parse_qs(urlsplit(href).query).get("uddg", [urljoin(page_url, href)])[0]
    except ValueError:
        return ""
