"""Typed sites for an account. Every interface of the API process comes through here."""

import math
import threading
import time
from dataclasses import asdict

import orjson
import redis

from api.calls.caller import Caller
from api.calls.client import Calls
from api.calls.scrapes import Scrapes
from lacewing import prices
from lacewing.decoding import build
from lacewing.extraction import Extraction
from lacewing.options.typed import ExtractRequest
from lacewing.page import Page
from lacewing.problems import Code, Problem, RequestContext
from sites.catalog.catalog import Catalog
from sites.catalog.entries import Address, Mismatch, SiteEntry
from sites.envelopes.builder import REFUSALS, EnvelopeBuilder, failed
from sites.envelopes.fallback import fallback_envelope, fallback_options
from sites.envelopes.records import Record
from worker import presence
from worker.accounts.payer import Payer
from worker.calls.call import Call, Trace
from worker.scrapes.cache import key_of
from worker.typed.cache import RecordCache, page_key, shared_cursors

# Named rather than imported, because that module loads Scrapy and the sites.
_WORK = "worker.typed.work"
_DESCRIBE = Call(
    function=f"{_WORK}.describe_sites", arguments={}, timeout=30, share_key="sites", price=0
)
_LOOK_SECONDS = 1.0


class Extractions:
    def __init__(self, client: redis.Redis, calls: Calls, scrapes: Scrapes) -> None:
        self._calls = calls
        self._scrapes = scrapes
        self._records = RecordCache(client)
        self._cursors = shared_cursors(client)
        self._catalog = _KnownCatalog(client, calls)

    def catalog(self) -> Catalog:
        return self._catalog.get()

    def check(self, request: ExtractRequest) -> SiteEntry:
        """The site that would answer, or a problem saying why none would."""
        return EnvelopeBuilder(self.catalog(), self._cursors, request).site

    def extract(
        self, caller: Caller, request: ExtractRequest, request_context: RequestContext | None = None
    ) -> Extraction:
        """Its data is in `orjson.Fragment`s. A malformed request raises `Problem`."""
        try:
            builder = EnvelopeBuilder(self.catalog(), self._cursors, request)
        except Mismatch as mismatch:
            return self._fall_back(caller, request, mismatch, request_context)
        while address := builder.wanted:
            cached = self._records.get(builder.site, address)
            if builder.takes_cached(cached):
                caller.traces.append(Trace(strategy="cached"))
                continue
            try:
                builder.add(*self._fetch(caller, builder.site, address, cached, request.timeout))
            except Problem as problem:
                caller.note_failure(problem, address.url)
                builder.fail(problem, cached)
        return builder.envelope(request_context)

    def _fall_back(
        self,
        caller: Caller,
        request: ExtractRequest,
        mismatch: Mismatch,
        request_context: RequestContext | None,
    ) -> Extraction:
        if not (options := fallback_options(request, mismatch)):
            caller.note_failure(mismatch, request.url)
            return failed(mismatch, request_context)
        try:
            page = self._scrapes.page(caller, request.url, options)
        except Problem as problem:
            if problem.code in REFUSALS:
                raise
            return failed(problem, request_context)
        return fallback_envelope(Page.from_dict(orjson.loads(page)))

    def _fetch(
        self, caller: Caller, site: SiteEntry, address: Address, old: Record | None, timeout: float
    ) -> tuple[Record, int]:
        if site.needs_browser and not caller.payer.may_render:
            detail = f"The key lacks the scope `browser`, which {site.domain} needs."
            raise Problem(Code.INSUFFICIENT_SCOPE, detail)
        newer_than = old.extracted_at if old else 0
        call = Call(
            function=f"{_WORK}.fetch_page",
            arguments={
                "domain": site.domain,
                "revision": site.revision,
                "page": asdict(address),
                "newer_than": newer_than,
            },
            timeout=timeout,
            host=site.domain,
            price=prices.RENDERED_PAGE if site.needs_browser else prices.STATIC_PAGE,
            share_key=key_of(page_key(site, address), newer_than),
        )
        answer = self._calls.run(caller, call)
        return Record.decode(orjson.loads(answer.json).encode()), answer.trace.credits


class _KnownCatalog:
    """What a worker says is installed. It is asked again whenever the workers change."""

    def __init__(self, client: redis.Redis, calls: Calls) -> None:
        self._client = client
        self._calls = calls
        self._catalog: Catalog | None = None
        self._workers: set[str] = set()
        self._looked_at = -math.inf
        self._looking = threading.Lock()

    def get(self) -> Catalog:
        if self._catalog is None:
            return self._ask()
        # One request looks, and the others go on with what is known.
        if time.monotonic() - self._looked_at > _LOOK_SECONDS and self._looking.acquire(False):
            try:
                self._looked_at = time.monotonic()
                if set(presence.live_workers(self._client)) not in (set(), self._workers):
                    self._ask()
            except Problem:
                pass  # The cache can answer by the old catalog until a worker is back.
            finally:
                self._looking.release()
        return self._catalog

    def _ask(self) -> Catalog:
        workers = set(presence.live_workers(self._client))
        answer = self._calls.run(Caller(Payer("sites"), "catalog"), _DESCRIBE)
        self._catalog, self._workers = build(Catalog, orjson.loads(answer.json)), workers
        return self._catalog
