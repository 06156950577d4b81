"""One request on its way to an envelope: which page it needs next, and what each one gave."""

import math
import time
from dataclasses import replace
from typing import Any

import orjson

from lacewing.extraction import Extraction, Pagination, SiteLabel
from lacewing.options.typed import ExtractRequest
from lacewing.problems import Code, Problem, RequestContext, invalid
from lacewing.times import is_fresh, iso_time
from lacewing.urls import host_of
from sites.catalog.catalog import Catalog, address_for, chosen_resources
from sites.catalog.entries import Address, ResourceEntry
from sites.envelopes.cursors import Cursors
from sites.envelopes.failures import error_of, status_of
from sites.envelopes.records import Record

DEFAULT_MAX_PAGES = 10
MOST_PAGES = 100
# The caller's own faults, which old data must not hide.
REFUSALS = (Code.CREDITS, Code.INSUFFICIENT_SCOPE)


class EnvelopeBuilder:
    """Collects the pages of one request. Making one raises `Problem` if no page fits the request.

    While there is a `wanted` page, offer its cached record to `takes_cached`. If that declines,
    fetch the page and call `add` or `fail`.
    """

    def __init__(
        self,
        catalog: Catalog,
        cursors: Cursors,
        request: ExtractRequest,
        *,
        timed: bool = True,
        capped: bool = True,
    ) -> None:
        """Unless `timed`, the request's `timeout` cuts no list short. Unless `capped`, the
        API's limits on pages do not apply."""
        host = host_of(request.url) if request.url else request.site or ""
        self.site = catalog.site(host)
        self._first = address_for(self.site, request, host)
        self._request = request
        self._cursors = cursors
        self._resources = chosen_resources(self.site, self._first, request)
        self._max_age = min(resource.ttl.clamp(request.max_age) for resource in self._resources)
        self._max_pages = _page_budget(request, capped)
        self._deadline = time.monotonic() + request.timeout if timed else math.inf
        self._next: Address | None = self._first
        if request.cursor is not None:
            url = cursors.url_in(self.site, self._first, request.cursor)
            self._next = replace(self._first, url=url)
        self._records: list[Record] = []
        self._seen: set[str] = set()
        self._fetches = self._credits = 0
        self._problem: Problem | None = None
        self._is_stale = self._has_failed = self._refused_stale = False

    @property
    def wanted(self) -> Address | None:
        is_spent = len(self._records) >= self._max_pages or time.monotonic() > self._deadline
        return None if self._has_failed or (self._records and is_spent) else self._next

    def takes_cached(self, cached: Record | None) -> bool:
        if not cached or self._request.fresh or not is_fresh(cached.extracted_at, self._max_age):
            return False
        self._take(cached)
        return True

    def add(self, record: Record, credits: int) -> None:
        self._fetches += 1
        self._credits += credits
        self._take(record)

    def fail(self, problem: Problem, cached: Record | None = None) -> None:
        if problem.code in REFUSALS and not self._records:
            raise problem
        self._problem = problem
        status = status_of(problem)
        if status == "forbidden_by_robots" or problem.code in REFUSALS:
            cached = None
        if cached and self._request.accept_stale:
            self._is_stale = True
            self._take(cached)
        else:
            self._has_failed = True
            self._refused_stale = cached is not None and status != "rate_limited"

    def envelope(self, request_context: RequestContext | None = None) -> Extraction:
        """Its data is in `orjson.Fragment`s, ready to be sent on."""
        about: dict[str, Any] = {
            "site": SiteLabel(self.site.domain, self.site.name),
            "url": self._records[0].url if self._records else self._first.url,
            "locale": self._first.locale,
            "error": self._problem and error_of(self._problem, request_context),
        }
        if self._problem and not self._records:
            status = "error" if self._refused_stale else status_of(self._problem)
            return Extraction(status=status, **about)
        oldest = iso_time(min(record.extracted_at for record in self._records))
        return Extraction(
            status="stale" if self._is_stale else "success",
            data={one.name: orjson.Fragment(self._joined(one)) for one in self._resources},
            cached=not self._fetches,
            extracted_at=oldest,
            cached_at=None if self._fetches else oldest,
            pagination=self._pagination(),
            credits=self._credits,
            **about,
        )

    def _take(self, record: Record) -> None:
        assert self._next
        # Past its end, a list may redirect or link to a page that has been read.
        is_repeat = any(record.url == earlier.url for earlier in self._records)
        self._seen |= {self._next.url, record.url}
        if not is_repeat:
            self._records.append(record)
        url = None if is_repeat or record.next_url in self._seen else record.next_url
        self._next = replace(self._first, url=url) if url else None

    def _joined(self, resource: ResourceEntry) -> bytes:
        parts = [record.data[resource.name] for record in self._records]
        if not resource.is_list:
            return parts[0]
        return b"[" + b",".join(part[1:-1] for part in parts if part != b"[]") + b"]"

    def _pagination(self) -> Pagination | None:
        if not self.site.page_at(self._first).paginated:
            return None
        return Pagination(
            pages_returned=len(self._records),
            has_more=self._next is not None,
            cursor=self._cursors.make(self.site, self._first, self._next.url)
            if self._next
            else None,
            total_pages=self._records[0].total_pages,
            total_items=self._records[0].total_items,
        )


def failed(problem: Problem, request_context: RequestContext | None = None) -> Extraction:
    """The envelope of a request that never came to a page."""
    return Extraction(status=status_of(problem), error=error_of(problem, request_context))


def _page_budget(request: ExtractRequest, capped: bool) -> float:
    if request.paginate and not capped:
        return request.max_pages or math.inf
    if (request.max_pages or 0) > MOST_PAGES:
        raise invalid(f"`max_pages` is at most {MOST_PAGES}.", "Go on from each answer's cursor.")
    return (request.max_pages or DEFAULT_MAX_PAGES) if request.paginate else 1
