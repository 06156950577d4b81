"""The options of a monitor."""

from dataclasses import dataclass
from typing import Any, Literal

from lacewing.cron import check_cron, check_timezone, runs_after
from lacewing.monitor import MonitorScope
from lacewing.options.alerts import Channels, Conditions
from lacewing.options.declare import Options, option, required
from lacewing.options.jobs import CrawlRequest, CrawlScope, IgnoreOptions, Pace
from lacewing.options.reading import Format
from lacewing.options.schema import dump, load
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.typed import ExtractRequest
from lacewing.problems import invalid
from lacewing.urls import clean_url

MonitorEvent = Literal["changed", "error", "recovered"]
_ALL_EVENTS: list[MonitorEvent] = ["changed", "error", "recovered"]
NEVER_COMPARED = ("screenshot", "images", "summary", "max_age", "store_in_cache", "include_links")
_OVERRULING = ("watch_patterns", "learn_noise")


@dataclass(frozen=True, kw_only=True)
class Schedule(Conditions, Channels):
    """When to check and whom to tell. Changing these keeps the baseline."""

    name: str | None = option(None, "What alerts and lists call the monitor.", most=256)
    interval_seconds: float = option(
        3600.0,
        "The time between checks.",
        duration=True,
        least=1,
        most=366 * 86_400,
        synonyms=["interval"],
    )
    schedule: str | None = option(
        None,
        'When to check, in place of an interval: a cron expression such as "30 6 * * MON-FRI".',
        most=200,
        synonyms=["cron"],
        clean=check_cron,
    )
    timezone: str = option(
        "UTC", "The time zone of `schedule`, such as Europe/London.", clean=check_timezone
    )
    keep_results: bool = option(
        False, "Keep a site's latest pages as the crawl `crawl_id`, to export and search."
    )
    paused: bool = option(False, "Check only when asked to.")
    webhook_events: list[MonitorEvent] = option(
        _ALL_EVENTS, "Which events to send, to every channel.", least=1
    )
    firecrawl_events: list[Literal["monitor.page", "monitor.check.completed"]] = option(
        [], "Send the webhook these events of Firecrawl's, at every check, in place of ours."
    )
    error_after: int = option(3, "Failed checks in a row that send `error`.", least=1, most=1000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.webhook_events != _ALL_EVENTS and not self.channels:
            raise invalid(
                "`webhook_events` needs `webhook_url` or another channel.", "Add `webhook_url`."
            )
        if self.firecrawl_events and not self.webhook_url:
            raise invalid("`firecrawl_events` needs `webhook_url`.", "Add `webhook_url`.")
        if self.schedule and self.differing_from_default("interval_seconds"):
            raise invalid(
                "`schedule` cannot be used with `interval_seconds`.",
                "Drop one of the two. In a PATCH, send null for the one to drop.",
            )

    def run_after(self, began: float) -> float:
        """When the next check is due, if the last one began then."""
        if self.schedule:
            return next(runs_after(self.schedule, self.timezone, began))
        return began + self.interval_seconds

    @property
    def cron(self) -> str:
        """The schedule with its zone, or empty."""
        return f"{self.schedule} {self.timezone}" if self.schedule else ""


@dataclass(frozen=True, kw_only=True)
class ResourceChoice(Options):
    resources: list[str] | None = option(
        None, "Watch only these of a typed page's resources.", least=1, most=100
    )
    locale: str | None = option(None, "One of the typed site's locales.", most=50)
    paginate: bool = option(False, "Follow a typed list's next pages, up to `max_pages` or 10.")


@dataclass(frozen=True, kw_only=True)
class MonitorOptions(Schedule, ResourceChoice, IgnoreOptions, Pace, CrawlScope, ScrapeOptions):
    url: str = required("The page to watch, or the one to start from.", clean=clean_url)
    scope: MonitorScope = option("page", "One page, a whole site, or a typed site's resource.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if given := self.differing_from_default(*self.foreign_to(self.scope, self.paginate)):
            raise invalid(
                f"`{given[0]}` does not apply to a monitor with scope={self.scope}.",
                "Drop it, or change `scope`.",
            )
        if given := self.differing_from_default(*NEVER_COMPARED):
            raise invalid(f"`{given[0]}` has no part in a monitor's checks.", "Drop it.")
        if self.keep_results and self.scope != "site":
            raise invalid("`keep_results` applies only with scope=site.", "Drop it.")
        formats = set(self.formats) - {"product"}
        if self.keep_results:
            formats &= {"markdown", "text"}
        if formats not in ({"markdown"}, {"text"}):
            raise invalid(
                "A monitor compares one format.",
                "Give `markdown` or `text` alone, or with `product`. Others need `keep_results`.",
            )

    @staticmethod
    def foreign_to(scope: MonitorScope, paginate: bool = False) -> list[str]:
        """The options that a monitor of this scope cannot have."""
        crawling, choosing = _names(CrawlScope) + _names(Pace), _names(ResourceChoice)
        if scope == "resource":
            # A crawl has a `paginate` too, but a monitor's is always the typed list's.
            shared = ("timeout", "paginate", "limit") if paginate else ("timeout",)
            return [name for name in crawling + _names(ScrapeOptions) if name not in shared]
        return choosing if scope == "site" else choosing + crawling

    @property
    def subject(self) -> dict[str, Any]:
        """The options that a baseline holds good for."""
        incidental = (*_names(Schedule), *_names(Pace), "timeout", "max_duration", *_OVERRULING)
        return {name: value for name, value in dump(self).items() if name not in incidental}

    @property
    def compares_fields(self) -> bool:
        return self.scope == "resource" or bool(self.extract_schema)

    def for_page(self, strategy: str | None) -> ScrapeOptions:
        """`strategy` is the baseline's: the browser and plain HTTP read one page differently."""
        is_open = self.mode == "smart" and not self.always_renders
        mode = strategy if strategy and is_open else self.mode
        return load(ScrapeOptions, self._reading() | {"mode": mode})

    def for_site(self, since: str | None) -> CrawlRequest:
        given = self._reading() | dump(self, CrawlScope) | dump(self, Pace) | {"url": self.url}
        if since:
            compare = "fields" if self.extract_schema else "content"
            given |= dump(self, IgnoreOptions) | {"since": since, "compare": compare}
        return load(CrawlRequest, given)

    def for_resource(self) -> ExtractRequest:
        given = dump(self, ResourceChoice) | {
            "url": self.url,
            "timeout": self.timeout,
            "max_pages": dump(self).get("limit") or None,
            "fresh": True,
            "accept_stale": False,
        }
        return load(ExtractRequest, given)

    def _reading(self) -> dict[str, Any]:
        formats: list[Format] = [*self.formats]
        if not self.extract_schema:
            formats.append("structured_data")
        return dump(self, ScrapeOptions) | {"formats": formats, "include_links": False}


@dataclass(frozen=True, kw_only=True)
class MonitorUpdate(MonitorOptions):
    """The fields to change. The others stay as they are, and null restores a default."""

    url: str = option("", "The page to watch, or the one to start from.")


def _names(group: type[Options]) -> list[str]:
    return list(group.declarations())
