"""The state of one fetch, carried on its request through every hop and attempt."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from typing import TYPE_CHECKING, Any, Self, cast

from crawler.fetching.hosts import HostLimiter, Permit
from crawler.sessions import Session
from lacewing.options.scrape import FetchOptions
from lacewing.problems import Code, Problem
from lacewing.urls import host_of

if TYPE_CHECKING:  # The API uses this module, and does not load Scrapy.
    from scrapy import Request
    from scrapy.http import Response

    from crawler.model.memory import TemplateMemory
    from crawler.scraping.templates import TemplateEvidence
    from lacewing.reading.watching import Detail

# Keys of `Request.meta`: the fetch, and whether the scheduler's duplicate filter applies.
FETCH = "fetch"
FILTERED = "_filtered"
MAX_BODY_BYTES = 50 * 1024 * 1024


@dataclass(frozen=True)
class Hop:
    """One attempt at one URL. It has a `status` or an `error`."""

    url: str
    seconds: float
    status: int | None = None
    error: str | None = None


@dataclass(kw_only=True)
class Fetch:
    # Seconds for everything: robots.txt, waiting for a turn, redirects and retries.
    timeout: float
    started: float = field(default_factory=time.monotonic)
    # Seconds that it has queued behind other pages of its job, which do not count.
    waited: float = 0.0
    # Sent only to `origin`, which is the first URL's unless given.
    headers: Mapping[str, str] = field(default_factory=dict)
    origin: str | None = None
    # For the page's `warnings`, or its failure's hint.
    warning: str | None = None
    # If-None-Match and If-Modified-Since, sent only to the URL that they are keyed by.
    validators: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    cookies: CookieJar = field(default_factory=CookieJar)
    # A caller is waiting, so this goes ahead of bulk work.
    urgent: bool = False
    # Already granted for the first URL's host. The first request to go out uses and releases it.
    permit: Permit | None = None
    # It has had a permit. Its later requests go ahead of new bulk work, which would starve them.
    under_way: bool = False
    # Each may raise to end the fetch; the exception reaches the caller unchanged.
    check_redirect: Callable[[str], None] | None = None
    # Given a 2xx answer's media type, such as "text/html" or "", before its body is downloaded.
    check_content_type: Callable[[str], None] | None = None
    # False for a caller without the `browser` scope: nothing is rendered, whatever the mode.
    may_render: bool = True
    # The URL's fragment names a view of an app, though it does not look it.
    is_route: bool = False
    # A crawl's actions run on every page, and most pages may lack what they act on.
    skips_absent_targets: bool = False
    # A crawl reads the frames of a frameset as pages of their own.
    follows_frames: bool = False
    # What a crawl or a monitor has learnt of which pages need the browser.
    templates: "TemplateEvidence | None" = None
    # Whether the page may be rendered to add to that. A health check must be quick.
    may_be_sample: bool = True
    # What a crawl has learnt from the model, for the format `json`.
    json_memory: "TemplateMemory | None" = None
    # How much to note of the page for a comparison.
    watches: "Detail | None" = None
    may_match_nothing: bool = False
    # Workers have died holding it, so it is read in a process whose death harms nothing else.
    is_quarantined: bool = False
    max_bytes: int = MAX_BODY_BYTES
    # Keep the first `max_bytes` of a longer body, instead of failing.
    truncate: bool = False
    hops: list[Hop] = field(default_factory=list)

    # The rest is the downloader's own, and is about the URL now being fetched.
    redirected_from: list[str] = field(default_factory=list)
    attempt: int = 1
    last_failure: "Response | Problem | None" = None
    awaits_robots: bool = False
    proxy: str | None = None

    @classmethod
    def for_options(cls, options: FetchOptions, **more: Any) -> Self:
        return cls(**{"timeout": options.timeout, "headers": options.custom_headers, **more})

    @property
    def deadline(self) -> float:
        return self.started + self.waited + self.timeout

    @property
    def remaining(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def is_private(self) -> bool:
        return bool(self.headers) or isinstance(self.cookies, Session)

    def release_permit(self, limiter: HostLimiter) -> None:
        """Give back one that no request has used."""
        if permit := self.take_permit():
            limiter.waive_crawl_delay(permit)
            limiter.release(permit)

    def take_permit(self) -> Permit | None:
        """Hand the permit over. Whoever takes it releases it."""
        permit, self.permit = self.permit, None
        self.under_way = self.under_way or permit is not None
        return permit


def fetch_of(request: "Request") -> Fetch:
    return cast(Fetch, request.meta[FETCH])


def timed_out(url: str, fetch: Fetch, at_robots: bool) -> Problem:
    awaited = "its robots.txt" if at_robots else "a whole answer"
    return Problem(Code.TIMEOUT, f"{host_of(url)} did not send {awaited} in {fetch.timeout:.3g} s.")
