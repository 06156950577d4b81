"""Firecrawl's format `changeTracking`: each page against the account's last reading of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import urlsplit

import orjson
import redis

from lacewing.changes import Snapshot, compare, page_snapshot
from lacewing.changes.diffs import changed_fields
from lacewing.firecrawl.diffs import field_diff, text_diff
from lacewing.firecrawl.documents import document, failed_document
from lacewing.options.declare import option
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem
from lacewing.settings import Settings
from lacewing.times import iso_time
from lacewing.urls import without_credentials
from worker.backend import Backend
from worker.jobs.records import Job
from worker.scrapes.cache import CacheSettings, PageCache, key_of

_KEEP_SECONDS = 90 * 86_400
# Readings that differ in these cannot be compared.
_SELECTION = (
    "only_main_content", "include_selectors", "exclude_selectors", "block_ads", "redact_pii",
)  # fmt: skip
_HALF_READ = "The page was not read whole, so it has no `changeTracking`."
_OVERTAKEN = "A later reading has been compared already, so this one has no `changeTracking`."
_NOT_KEPT = "The page could not be kept for `changeTracking`; see LACEWING_TRACKING_MB."
_MAY_BE_FORGOTTEN = (
    "The page may be `new` only because older readings were dropped; see LACEWING_TRACKING_MB."
)


@dataclass(frozen=True, kw_only=True)
class TrackingSettings(Settings):
    tracking_mb: float = option(
        32.0,
        "Redis memory, for each account, for the pages that Firecrawl's `changeTracking` compares"
        " with. Its jobs' comparisons may take as much again.",
        least=0,
    )


@dataclass(frozen=True)
class Tracking:
    """What a request asks for. Each `tag` has a history of its own."""

    tag: str
    modes: list[str]

    def for_options(self, options: ScrapeOptions, urls: Iterable[str] = ()) -> Self:
        """With a tag that only comparable readings share.

        Headers, actions and a URL's password may log in, and a diff shows the earlier reading.
        """
        headers = sorted((name.lower(), value) for name, value in options.custom_headers.items())
        actions = [action for action in options.actions if not action.type.startswith("wait")]
        logins = sorted({urlsplit(url).netloc for url in urls if url != without_credentials(url)})
        selection = [getattr(options, name) for name in _SELECTION]
        return replace(self, tag=key_of(self.tag, selection, headers, actions, logins))


class Documents:
    """Makes the documents of one request or job, with `changeTracking` if it asked for that."""

    def __init__(
        self,
        client: redis.Redis,
        account: str,
        tracking: Tracking | None,
        job_id: str | None = None,
        started: float | None = None,
    ) -> None:
        self._history = tracking and _History(client, account, tracking, job_id)
        self._started = started

    @classmethod
    def of_job(cls, backend: Backend, job: Job) -> Self:
        tracking = Tracking(**orjson.loads(job.tracking)) if job.tracking else None
        return cls(backend.redis, job.account, tracking, job.id, job.created)

    def of(self, page: Mapping[str, Any], source_url: str | None = None) -> dict[str, Any]:
        if not self._history:
            return document(page, source_url)
        found: dict[str, Any] = {"warnings": [_HALF_READ]}
        if not (page.get("render_error") or page.get("partial")):
            url, markdown = page["requested_url"] or page["url"], page.get("markdown") or ""
            found = self._history.add(url, page["extracted_at"], markdown, page.get("json"))
        warnings = page["warnings"] + found.pop("warnings")
        return document({**page, "warnings": warnings}, source_url) | found

    def of_failure(self, url: str, problem: Problem) -> dict[str, Any]:
        """It has `changeTracking` only if a page that was read before is gone."""
        url, found = without_credentials(url), {}
        if self._history and problem.is_gone:
            found = self._history.add(url, iso_time(self._started), None, None)
            del found["warnings"]
        return failed_document(url, problem) | found


class _History:
    """The latest reading of each page. That of a page which is gone has no Markdown."""

    def __init__(
        self, client: redis.Redis, account: str, tracking: Tracking, job_id: str | None
    ) -> None:
        # Each account has its own budget, so none can push out another's history.
        budget = CacheSettings(cache_mb=TrackingSettings.from_environment().tracking_mb)
        self._readings, self._verdicts = (
            PageCache(client, budget, f"account:{account}:tracking:{part}", _KEEP_SECONDS)
            for part in ("readings", "verdicts")
        )
        self._tag, self._modes, self._job_id = tracking.tag, tracking.modes, job_id

    def add(self, url: str, at: str, markdown: str | None, data: Any) -> dict[str, Any]:
        """`changeTracking` and `warnings`. A job's page gets the same each time it is fetched."""
        key = key_of(self._tag, url)
        verdict_key = key_of(self._job_id, key)
        # Read in the reverse of the order in which they are written, for a webhook and a poll
        # that meet: whoever sees the new reading sees its verdict too.
        stored = self._readings.latest(key)
        if self._job_id and (known := self._verdicts.latest(verdict_key)):
            return dict(orjson.loads(known))
        previous = orjson.loads(stored) if stored else None
        if not previous and markdown is None:
            return {"warnings": []}
        if previous and self._job_id and (previous["at"] > at or previous["job"] == self._job_id):
            return {"warnings": [_OVERTAKEN]}
        current = {
            "at": at,
            "job": self._job_id,
            "markdown": markdown,
            "json": data if "json" in self._modes else (previous or {}).get("json"),
        }
        is_doubtful = not previous and self._readings.is_full()
        found: dict[str, Any] = {
            "changeTracking": self._verdict(previous, current),
            "warnings": [_MAY_BE_FORGOTTEN] if is_doubtful else [],
        }
        if self._job_id:
            self._verdicts.put(verdict_key, orjson.dumps(found))
        if not self._readings.put(key, orjson.dumps(current)):
            found["warnings"].append(_NOT_KEPT)
        return found

    def _verdict(self, previous: dict[str, Any] | None, current: dict[str, Any]) -> dict[str, Any]:
        verdict = {"previousScrapeAt": previous and previous["at"], "visibility": "visible"}
        if current["markdown"] is None:
            return verdict | {"changeStatus": "removed"}
        if not previous or previous["markdown"] is None:
            return verdict | {"changeStatus": "new"}
        change = compare(_snapshot(previous), _snapshot(current))
        details = {}
        if change and "git-diff" in self._modes:
            details["diff"] = text_diff(change.diff)
        if change and "json" in self._modes:
            details["json"] = field_diff(changed_fields(_fields(previous), _fields(current)))
        return verdict | {"changeStatus": "changed" if change else "same"} | details


def _snapshot(reading: Mapping[str, Any]) -> Snapshot:
    return page_snapshot({"markdown": reading["markdown"], "extracted_at": reading["at"]}, [])


def _fields(reading: Mapping[str, Any]) -> dict[str, Any]:
    value = reading["json"]
    return value if isinstance(value, dict) else {"value": value} if value is not None else {}
