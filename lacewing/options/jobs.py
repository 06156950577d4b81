"""The options of maps, crawls, batches and runs."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from lacewing.options.declare import Options, option, required
from lacewing.options.globs import check_globs
from lacewing.options.scrape import ScrapeOptions, check_headers
from lacewing.patterns import check_patterns, matches_any
from lacewing.problems import Problem, invalid
from lacewing.urls import clean_url

MAX_BATCH_URLS = 10_000

# `completed` and `failed` ask for `done` only after that kind of end.
JobEvent = Literal["started", "page", "done", "completed", "failed"]
_DONE_ONLY: list[JobEvent] = ["done"]
_URL_START = re.compile(r"https?://|[\w-]+(?:(?:\.[\w-]+)+(?::\d+)?|:\d+)(?:[/?]|$)", re.I)
# Scrapy makes each argument an attribute of the spider, and reads these as settings or as code.
_NOT_ARGUMENTS = frozenset(
    {"settings", "custom_settings", "download_delay", "max_concurrent_requests", "crawler", "name"}
    | {"start", "parse", "close", "closed", "logger", "rules", "state"}
)


def _check_languages(tags: list[str]) -> list[str]:
    for tag in tags:
        if not re.fullmatch(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8}){0,3}", tag):
            raise ValueError(f"has {tag[:40]!r}, which is no language tag such as en or pt-BR")
    return tags


@dataclass(frozen=True, kw_only=True)
class DiscoveryOptions(Options):
    include_subdomains: bool = option(False, "Also take URLs on the host's subdomains.")
    sitemap: Literal["include", "only", "skip"] = option(
        "include", "`include` reads sitemaps and links, `only` sitemaps alone, `skip` links alone."
    )
    ignore_query: bool = option(False, "URLs that differ only in their query are one page.")


@dataclass(frozen=True, kw_only=True)
class CrawlScope(DiscoveryOptions):
    limit: int = option(
        1000,
        "How many results to stop at. 0 means the whole site.",
        least=0,
        most=10**9,
        synonyms=["max_pages"],
    )
    max_depth: int | None = option(
        None, "The most links away from the first page.", least=0, most=10**6
    )
    sitemap_depth: int = option(1, "The depth of a sitemap's URLs.", least=0, most=1)
    include_paths: list[str] = option(
        [],
        "Only paths that match a glob: * within a segment, ** across.",
        most=100,
        clean=check_globs,
    )
    exclude_paths: list[str] = option(
        [], "No paths that match a glob, even if included.", most=100, clean=check_globs
    )
    include_patterns: list[str] = option(
        [],
        "Only paths that contain a match of a regular expression (RE2).",
        most=100,
        clean=check_patterns,
    )
    exclude_patterns: list[str] = option(
        [], "No paths that contain one, even if included.", most=100, clean=check_patterns
    )
    match_whole_url: bool = option(False, "Search the whole URL for the patterns, not its path.")
    whole_site: bool = option(False, "Crawl the whole host, not only the URL's folder.")
    below_seed: bool = option(
        False, "Treat the URL as a folder, even if it links to nothing below."
    )
    include_documents: bool = option(False, "Read linked PDFs, Office files and the like too.")
    include_pdfs: bool = option(False, "Read linked PDFs too, but no other documents.")
    include_noindex: bool = option(False, "Ignore the site's `noindex` and `nofollow` marks.")
    include_destructive: bool = option(
        False, "When logged in, also fetch links such as /orders/7/delete."
    )
    languages: list[str] = option(
        [], "Only pages in these languages, such as en or pt-BR.", most=50, clean=_check_languages
    )
    paginate: bool = option(False, "Follow only the link to the list's next page, and no sitemap.")
    max_duration: float | None = option(
        None, "Stop after this long, keeping the results.", duration=True, least=1, most=10**8
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.below_seed and (
            given := self.differing_from_default("whole_site", "include_paths")
        ):
            raise invalid(f"`below_seed` cannot be used with `{given[0]}`.", "Drop one of the two.")
        if self.paginate and (self.ignore_query or self.sitemap == "only"):
            other = "`ignore_query`" if self.ignore_query else "sitemap=only"
            raise invalid(f"`paginate` cannot be used with {other}.", "Drop one of the two.")


@dataclass(frozen=True, kw_only=True)
class Pace(Options):
    """How a job on a server holds back, on top of the limits for each host."""

    max_concurrency: int | None = option(None, "The most pages at once.", least=1, most=10**6)
    delay: float = option(
        0.0, "Take one page at a time, and pause this long after each.", duration=True, most=60
    )

    @property
    def pages_at_once(self) -> int | None:
        return 1 if self.delay else self.max_concurrency


def check_webhook_url(typed: str) -> str:
    # Without a scheme, any word would pass for a host.
    if _URL_START.match(typed.strip()):
        with suppress(Problem):  # That one quotes the URL, which may be a secret, and is logged.
            return clean_url(typed)
    raise ValueError("must be an http or https URL, such as https://example.com/hook")


@dataclass(frozen=True, kw_only=True)
class WebhookTarget(Options):
    webhook_url: str | None = option(None, "Where to POST events.", clean=check_webhook_url)
    webhook_secret: str | None = option(None, "Signs each event's body.", least=1, secret=True)
    webhook_headers: dict[str, str] = option(
        {}, "Headers to send with each event.", most=50, secret=True, clean=check_headers
    )
    webhook_metadata: dict[str, Any] = option({}, "Sent back as each event's `metadata`.", most=50)

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self.differing_from_default("webhook_secret", "webhook_headers", "webhook_metadata")
        if given and not self.webhook_url:
            raise invalid(f"`{given[0]}` needs `webhook_url`.", "Add `webhook_url`.")


@dataclass(frozen=True, kw_only=True)
class JobWebhook(WebhookTarget):
    webhook_events: list[JobEvent] = option(_DONE_ONLY, "Which events to send.", least=1)
    webhook_format: Literal["lacewing", "firecrawl"] = option("lacewing", "The events' shape.")

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self.differing_from_default("webhook_events", "webhook_format")
        if given and not self.webhook_url:
            raise invalid(f"`{given[0]}` needs `webhook_url`.", "Add `webhook_url`.")


@dataclass(frozen=True, kw_only=True)
class IgnoreOptions(Options):
    ignore_patterns: list[str] = option(
        [], "Regular expressions (RE2) for text that is no change.", most=50, clean=check_patterns
    )
    watch_patterns: list[str] = option(
        [],
        "Regular expressions (RE2) for lines that always count, even where they look like noise or"
        " are outside the main content.",
        most=50,
        clean=check_patterns,
    )
    learn_noise: bool = option(
        True, "Ignore clocks, counters and whatever differs when a changed page is fetched again."
    )

    def always_watches(self, line: str) -> bool:
        return matches_any(self.watch_patterns, line)


@dataclass(frozen=True, kw_only=True)
class CrawlOptions(IgnoreOptions, CrawlScope, ScrapeOptions):
    """All that a crawl needs wherever it runs."""

    url: str = required("The page to start from.", clean=clean_url)
    include_links: bool = option(False, "List each page's links.")
    typed: bool = option(False, "Add each page's typed data, where a typed site serves it.")
    compare: Literal["content", "fields"] = option(
        "content",
        "What makes a page `modified`: its `content`, or `extract_schema`'s `fields` alone.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_age:
            raise invalid(
                "`max_age` cannot apply: a crawl always fetches its pages.",
                "Drop `max_age`. To refresh a crawl cheaply, give its id as `since`.",
            )
        if self.compare == "fields" and not self.extract_schema:
            raise invalid("compare=fields needs `extract_schema`.", "Add `extract_schema`.")
        if self.typed and self.redact_pii:
            raise invalid("`redact_pii` cannot mask typed data.", "Drop it, or drop `typed`.")

    @property
    def finds_next_page(self) -> bool:
        return self.paginate


@dataclass(frozen=True, kw_only=True)
class CrawlRequest(Pace, JobWebhook, CrawlOptions):
    since: str | None = option(None, "An earlier crawl's id: each line then says what changed.")

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self.differing_from_default(*IgnoreOptions.declarations(), "compare")
        if given and not self.since:
            raise invalid(f"`{given[0]}` applies only with `since`.", "Add `since`.")


@dataclass(frozen=True, kw_only=True)
class BatchOptions(Pace, JobWebhook, ScrapeOptions):
    """A batch apart from its list, which is stored on its own."""


@dataclass(frozen=True, kw_only=True)
class UrlList(ScrapeOptions):
    urls: list[str] = required("The pages to scrape.", least=1, most=MAX_BATCH_URLS)


@dataclass(frozen=True, kw_only=True)
class BatchRequest(UrlList, BatchOptions):
    """A batch on a server."""


def _check_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    for name in arguments:
        if not name.isidentifier() or name.startswith("_") or name in _NOT_ARGUMENTS:
            raise ValueError(f"cannot have {name[:60]!r}: only the spider's own code can set that")
    return arguments


@dataclass(frozen=True, kw_only=True)
class RunRequest(JobWebhook):
    spider: str = required("Its name, as /v1/spiders lists it.", most=200)
    arguments: dict[str, Any] = option(
        {}, "What `scrapy crawl` takes with -a.", most=100, secret=True, clean=_check_arguments
    )
    max_duration: float | None = option(
        None, "Stop after this long, keeping the results.", duration=True, least=1, most=10**8
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.differing_from_default("webhook_format"):
            raise invalid("Firecrawl's events have no place for items.", "Drop `webhook_format`.")


@dataclass(frozen=True, kw_only=True)
class MapRequest(DiscoveryOptions):
    url: str = required("The site to map.", clean=clean_url)
    search: str | None = option(None, "Only URLs that contain this text.")
    below_seed: bool = option(False, "Only URLs in the folder that `url` stands for.")
    limit: int = option(5000, "The most URLs to return.", least=1, most=100_000)
    timeout: float = option(60.0, "The time allowed.", duration=True, least=0.1, most=300)
