"""Each of Firecrawl's requests as ours."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from api.firecrawl.fields import Fields, unsupported
from api.firecrawl.page_options import MAX_SECONDS, nested_page_options, page_options
from lacewing.options.jobs import BatchRequest, CrawlRequest, MapRequest
from lacewing.options.scrape import ScrapeRequest
from lacewing.options.search import SearchRequest
from lacewing.problems import Problem, invalid
from lacewing.urls import clean_url, without_credentials

_CRAWL_LIMIT = 10_000
_SEARCH_LIMIT = 5
# No real path is deeper, and RE2 could not count much further.
_DEEPEST = 100
_ALL_EVENTS = ["started", "page", "completed", "failed"]
_SOURCES = {"web": "general", "news": "news"}
_PERIODS = {None: None, "qdr:d": 1, "qdr:w": 7, "qdr:m": 30, "qdr:y": 365}


def scrape_request(sent: Fields, url: str) -> ScrapeRequest:
    return sent.load(ScrapeRequest, page_options(sent) | {"url": url})


def parse_request(sent: Fields, upload: dict[str, Any]) -> ScrapeRequest:
    given = page_options(sent)
    if sent.notes.tracking:
        raise unsupported("`changeTracking` for an upload", "a history belongs to a URL")
    return sent.load(ScrapeRequest, given | upload)


def crawl_request(sent: Fields) -> CrawlRequest:
    scope = crawl_scope(sent)
    pages = nested_page_options(sent)
    return sent.load(CrawlRequest, scope | pages | _job_options(sent))


def crawl_scope(sent: Fields, url: str | None = None) -> dict[str, Any]:
    """v1's names are taken too, since n8n and Dify send them to /v2."""
    sent.refuse("prompt", "say what to crawl with `includePaths` and `excludePaths`")
    scope = {"url": url} | _v1_sitemap(sent) | sent.renamed(whole_site="allowBackwardLinks")
    scope |= sent.renamed(
        url="url",
        limit="limit",
        sitemap="sitemap",
        max_depth="maxDiscoveryDepth",
        include_patterns="includePaths",
        exclude_patterns="excludePaths",
        match_whole_url="regexOnFullURL",
        whole_site="crawlEntireDomain",
        include_subdomains="allowSubdomains",
        ignore_query="ignoreQueryParameters",
    )
    meaning = {
        "limit": _CRAWL_LIMIT,
        "below_seed": not scope.get("whole_site"),
        "include_documents": True,
    }
    if "max_depth" in scope and scope.get("sitemap") != "skip":
        meaning["sitemap_depth"] = 0
    if (depth := sent.take("maxDepth", int)) is not None:
        scope["exclude_patterns"] = _with_deeper_paths(scope, depth)
    return meaning | scope


def _with_deeper_paths(scope: dict[str, Any], depth: int) -> Any:
    """v1's `maxDepth` counts the segments of a path below the seed's, not links."""
    excluded = scope.get("exclude_patterns", [])
    if depth < 0:
        raise invalid("`maxDepth` must not be negative.")
    seed = urlsplit(clean_url(str(scope["url"] or ""))).path
    depth += len([segment for segment in seed.split("/") if segment])
    if depth > _DEEPEST or not isinstance(excluded, list):
        return excluded
    return [*excluded, f"^(?:https?://[^/]+)?(?:/+[^/?#]+){{{depth + 1}}}"]


def _v1_sitemap(sent: Fields) -> dict[str, Any]:
    skips, is_only = sent.take("ignoreSitemap", bool), sent.take("sitemapOnly", bool)
    return {"sitemap": "only"} if is_only else {"sitemap": "skip"} if skips else {}


def batch_request(sent: Fields) -> tuple[BatchRequest, list[str]]:
    """The request, and the URLs that were left out of it as invalid."""
    good, bad = valid_urls(sent)
    return sent.load(BatchRequest, page_options(sent) | _job_options(sent) | {"urls": good}), bad


def valid_urls(sent: Fields) -> tuple[list[str], list[str]]:
    """Those of `urls` that are valid, and those that are not."""
    urls, is_lenient = sent.take("urls", list, []), sent.take("ignoreInvalidURLs", bool, True)
    validity = [(url, _is_valid(url)) for url in map(str, urls)]
    good = [url for url, is_valid in validity if is_valid]
    bad = [without_credentials(url) for url, is_valid in validity if not is_valid]
    if bad and not (is_lenient and good):
        raise invalid(f"{bad[0][:200]!r} in `urls` is not a valid URL.", "Give http or https URLs.")
    return good, bad


def map_request(sent: Fields) -> MapRequest:
    given = sent.renamed(
        url="url",
        search="search",
        limit="limit",
        sitemap="sitemap",
        include_subdomains="includeSubdomains",
        ignore_query="ignoreQueryParameters",
    )
    # A map is always fresh, and comes from no index.
    for name in ("useIndex", "ignoreCache"):
        sent.take(name, bool)
    defaults = {"include_subdomains": True, "ignore_query": True, "below_seed": True}
    return sent.load(MapRequest, defaults | _v1_sitemap(sent) | given | _timeout(sent))


def search_requests(sent: Fields) -> dict[str, SearchRequest]:
    """One for each source."""
    given = {"limit": _SEARCH_LIMIT} | _timeout(sent)
    given |= sent.renamed(
        query="query",
        limit="limit",
        include_domains="includeDomains",
        exclude_domains="excludeDomains",
    )
    # Results that are no web page are always left out.
    sent.take("ignoreInvalidURLs", bool)
    for category, _ in sent.typed("categories"):
        if category != "github" or given.get("include_domains"):
            raise unsupported("This value of `categories`", "use `github` or `includeDomains`")
        given["include_domains"] = ["github.com"]
    if (period := sent.take("tbs", str)) not in _PERIODS:
        raise unsupported(f"`tbs` = {period!r}", "the periods are qdr:d, qdr:w, qdr:m and qdr:y")
    given["max_age_days"] = _PERIODS[period]
    if pages := sent.inner("scrapeOptions"):
        given["scrape"] = page_options(pages)
    requests = {}
    for source, details in sent.typed("sources") or [("web", Fields({}))]:
        if source not in _SOURCES or details.unknown():
            raise unsupported(f"This source `{source}`", "the sources are plain `web` and `news`")
        requests[source] = sent.load(SearchRequest, given | {"category": _SOURCES[source]})
    return requests


def _job_options(sent: Fields) -> dict[str, Any]:
    # A job always fetches, and a fresh page is young enough for any `maxAge`.
    given = sent.renamed(delay="delay", max_concurrency="maxConcurrency") | {"max_age": 0}
    if webhook := sent.inner("webhook", short_for="url"):
        given |= {"webhook_format": "firecrawl", "webhook_events": _ALL_EVENTS}
        given |= webhook.renamed(
            webhook_url="url",
            webhook_headers="headers",
            webhook_metadata="metadata",
            webhook_events="events",
        )
    return given


def _timeout(sent: Fields) -> dict[str, Any]:
    seconds = sent.seconds("timeout")
    return {"timeout": min(seconds, MAX_SECONDS)} if seconds else {}


def _is_valid(url: str) -> bool:
    with suppress(Problem):
        return bool(clean_url(url))
    return False
