"""Intercepts a page's requests, to check navigations, add our headers and block resources.

The first document was fetched like any other page, and is handed to the browser. Each later one,
and each of its redirects, is held to the same rules here before the browser may ask for it.
"""

import asyncio
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from importlib.resources import files

from scrapy.http import Response
from w3lib.encoding import resolve_encoding

from crawler.browser.tab import Event, Tab
from crawler.downloader import PoliteDownloader
from crawler.downloadermiddlewares.cookies import merged_cookies
from crawler.downloadermiddlewares.redirect import MAX_REDIRECTS
from crawler.fetching.hosts import Permit
from crawler.fetching.origins import stays_on
from crawler.fetching.state import Fetch, Hop
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem
from lacewing.reading.formats import decode
from lacewing.urls import host_of, origin_of

_AD_HOSTS = (files(__package__) / "ad_hosts.txt").read_text().split()
_NAVIGATIONS = [
    {"resourceType": "Document", "requestStage": stage} for stage in ("Request", "Response")
]
# The jar has its cookies, its body is whole and decoded, and it is to be shown rather than saved.
_NOT_REPLAYED = (b"set-cookie", b"content-length", b"transfer-encoding", b"content-disposition")
_SHOWN_TYPES = ("html", "text/plain", "json", "xml")
_NO_CONTENT = (204, 205)
_READ_BY_SCRIPTS = ("XHR", "Fetch", "EventSource")


class RequestInterceptor:
    """Holds a tab's navigations to the robots.txt and the host limits of `downloader`."""

    def __init__(
        self,
        tab: Tab,
        downloader: PoliteDownloader,
        fetch: Fetch,
        options: ScrapeOptions,
        fail: Callable[[Exception], None],
    ) -> None:
        self._tab = tab
        self._downloader = downloader
        self._fetch = fetch
        self._fail = fail
        self._blocked = {kind.capitalize() for kind in options.block_resources}
        self._blocks_ads = options.block_ads
        self._held_to_robots = {"Document"}
        self._first_url = ""
        self._first: Response | None = None
        self._most_navigations = MAX_REDIRECTS * (1 + len(options.actions))
        self._permit: Permit | None = None
        self._asked_at = 0.0
        self._tasks: set[asyncio.Task[None]] = set()
        self._navigating: str | None = None
        self._ad_hosts: list[str] = []
        # Requests for a top-level document so far, and the status of the one that is shown.
        self.navigations = 0
        self.status = 200
        self.has_moved = False
        self.disallowed: list[str] = []

    @property
    def is_navigating(self) -> bool:
        return bool(self._navigating)

    async def open(self, url: str, first: Response | None) -> None:
        """Expect a navigation to `url`, and answer it with `first` if that is given."""
        self._first_url, self._first = url, first
        # An ad network's own site is not an ad on itself.
        if self._blocks_ads and not _is_among(url, _AD_HOSTS):
            self._ad_hosts = _AD_HOSTS
        self._tab.on_request = self._on_request
        await self._tab.intercept(self._patterns())

    async def expect_script(self) -> None:
        """The caller's script must not be a way to read what robots.txt disallows."""
        self._held_to_robots.update(_READ_BY_SCRIPTS)
        await self._tab.intercept(self._patterns())

    def close(self) -> None:
        self._tab.on_request = None
        self._release_permit()
        for task in self._tasks:
            task.cancel()

    def _patterns(self) -> list[Event]:
        kinds = sorted((self._blocked | self._held_to_robots) - {"Document"})
        patterns = [*_NAVIGATIONS, *({"resourceType": kind} for kind in kinds)]
        patterns += [{"urlPattern": f"http*://*{host}*"} for host in self._ad_hosts]
        if self._fetch.headers and self._fetch.origin:
            patterns.append({"urlPattern": f"http*://{host_of(self._fetch.origin + '/')}/*"})
        return patterns

    def _on_request(self, event: Event) -> None:
        task = asyncio.create_task(self._answer(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, event: Event) -> None:
        try:
            self._tab.answer(event, *await self._decide(event))
        except Exception as refusal:  # A crawl's checks raise their own kinds, for it to catch.
            self._fail(refusal)

    async def _decide(self, event: Event) -> tuple[str, Event]:
        request = event["request"]
        is_top = event["resourceType"] == "Document" and event["frameId"] == self._tab.frame_id
        if "responseStatusCode" in event or "responseErrorReason" in event:
            return self._arrived(event) if is_top else _continue()
        if is_top:
            return await self._navigate(event)
        if event["resourceType"] in self._blocked or _is_among(request["url"], self._ad_hosts):
            return _drop("BlockedByClient")
        if event["resourceType"] in self._held_to_robots and not await self._may_read(
            request["url"]
        ):
            return _drop("BlockedByClient")
        return _continue(**self._headers_for(request))

    async def _may_read(self, url: str) -> bool:
        """What has the page's own origin can be read with it, so robots.txt has its say."""
        if not url.startswith(f"{origin_of(self._tab.page.url)}/"):
            return True
        try:
            await self._downloader.check_robots(url, self._fetch)
        except Problem:
            self.disallowed.append(url.partition("?")[0])
            return False
        return True

    async def _navigate(self, event: Event) -> tuple[str, Event]:
        request, fetch = event["request"], self._fetch
        url = request["url"]
        self.navigations += 1
        if self.navigations == 1 and self._first:
            self.status = self._first.status
            return "Fetch.fulfillRequest", _replay(self._first)
        if self.navigations > self._most_navigations:
            raise Problem(Code.REDIRECT_LOOP, f"{self._first_url} keeps loading other pages.")
        # One navigation cancels the one before it.
        self._navigating = event["requestId"]
        self._release_permit()
        if fetch.check_redirect and self.navigations > 1:
            fetch.check_redirect(url)
        await self._downloader.check_robots(url, fetch)
        limiter = self._downloader.resources.limiter
        permit = await limiter.acquire(host_of(url), deadline=fetch.deadline, urgent=True)
        self._release_permit()
        self._permit, self._asked_at = permit, time.monotonic()
        return _continue(**self._headers_for(request))

    def _arrived(self, event: Event) -> tuple[str, Event]:
        url, status = event["request"]["url"], event.get("responseStatusCode")
        if event["requestId"] != self._navigating:
            return _continue()
        self._release_permit()
        error = event.get("responseErrorReason")
        self._fetch.hops.append(Hop(url, time.monotonic() - self._asked_at, status, error))
        headers = {one["name"].lower(): one["value"] for one in event.get("responseHeaders", ())}
        if status and 300 <= status < 400 and "location" in headers:
            return _continue()
        self._navigating = None
        if status is None and error != "Aborted":
            raise Problem(Code.UNREACHABLE, f"The browser could not load {url} ({error}).")
        if status and _is_shown(status, headers):
            self.status = status
            self.has_moved = self.navigations > 1
            return _continue()
        if self.navigations == 1:
            raise Problem(Code.UNSUPPORTED, f"{url} gave the browser a file rather than a page.")
        return _drop("Aborted")

    def _headers_for(self, request: Event) -> Event:
        """Chromium asks again at each redirect, so these never follow one."""
        fetch = self._fetch
        if not (fetch.headers and fetch.origin and stays_on(fetch.origin, request["url"])):
            return {}
        own, given = _in_lower_case(request["headers"]), _in_lower_case(fetch.headers)
        if "cookie" in own and "cookie" in given:
            given["cookie"] = merged_cookies(
                given["cookie"].encode(), own["cookie"].encode()
            ).decode()
        headers = own | given
        return {"headers": [{"name": name, "value": value} for name, value in headers.items()]}

    def _release_permit(self) -> None:
        if permit := self._permit:
            self._permit = None
            self._downloader.resources.limiter.release(permit)


def _continue(**changes: object) -> tuple[str, Event]:
    return "Fetch.continueRequest", changes


def _drop(reason: str) -> tuple[str, Event]:
    return "Fetch.failRequest", {"errorReason": reason}


def _in_lower_case(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers.items()}


def _replay(response: Response) -> Event:
    headers = response.headers.copy()
    headers[b"Content-Type"] = _content_type(response)
    lines = [
        name + b": " + value
        for name, values in headers.items()
        for value in values
        if name.lower() not in _NOT_REPLAYED
    ]
    return {
        "responseCode": response.status,
        "responsePhrase": "OK",
        "binaryResponseHeaders": b64encode(b"\0".join(lines)).decode(),
        "body": b64encode(response.body).decode(),
    }


def _content_type(response: Response) -> str:
    """Where no encoding is declared, a static page is read as UTF-8. Chromium never guesses it."""
    given = (response.headers.get(b"Content-Type") or b"text/html").decode("latin-1")
    encoding, text = decode(given, response.body)
    is_utf8 = resolve_encoding(encoding) == "utf-8" and "\ufffd" not in text
    return f"{given.partition(';')[0]}; charset=utf-8" if is_utf8 else given


def _is_shown(status: int, headers: dict[str, str]) -> bool:
    """Whether the answer takes the place of the page, as a download does not."""
    is_file = headers.get("content-disposition", "").lower().startswith("attachment")
    content_type = headers.get("content-type", "text/html").lower()
    is_text = any(shown in content_type for shown in _SHOWN_TYPES)
    return is_text and not is_file and status not in _NO_CONTENT


def _is_among(url: str, hosts: list[str]) -> bool:
    host = f".{host_of(url).partition(':')[0]}"
    return any(host.endswith(f".{listed}") for listed in hosts)
