"""Waiting until a page's content has stopped arriving.

A page is stable when its text holds still and nothing is on the way that could change it: a
request, a timer, a navigation. Each of those is waited for only so long after the text last
changed, since beacons, polls and clocks never end.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error, Page, Request, WebSocket, Worker

from crawler.browser.interceptor import RequestInterceptor
from crawler.browser.tab import ScriptFailed, Tab
from crawler.fetching.cookies import suffix_list

# How long after the text last changed each of these is still waited for.
OWN_REQUEST_SECONDS = 5.0
OTHER_CAUSE_SECONDS = 2.5
# A page that is blank or says that it is loading is given longer: with a cause, and without one.
UNFINISHED_SECONDS = 15.0
UNEXPLAINED_SECONDS = 1.0
# A page that never stops changing is read after this long.
MOST_SECONDS = 15.0
_TRAFFIC_POLL_SECONDS = 0.25
_BRINGS_CONTENT = frozenset({"document", "eventsource", "fetch", "script", "stylesheet", "xhr"})


def is_same_site(url: str, other: str) -> bool:
    """As app.example.com is with the api.example.com that its content comes from."""
    # One origin needs no list, which takes a while to load.
    return url.split("/", 3)[:3] == other.split("/", 3)[:3] or _site_of(url) == _site_of(other)


def _site_of(url: str) -> str:
    host = suffix_list()(url)
    return str(host.top_domain_under_public_suffix or host.domain)


@dataclass(frozen=True)
class _PageState:
    """What the page script's `look` reports."""

    size: int
    is_steady: bool
    is_parsed: bool
    is_loaded: bool
    is_unfinished: bool
    has_timer: bool


class StabilityWaiter:
    def __init__(self, tab: Tab, interceptor: RequestInterceptor) -> None:
        self._tab = tab
        self._interceptor = interceptor
        self._open: dict[Request | WebSocket, str] = {}
        self._quiet = asyncio.Event()
        self._movements = 0
        self._is_parsing = True
        self._listeners = {
            "request": self._on_request,
            "requestfinished": self._on_end,
            "requestfailed": self._on_end,
            "domcontentloaded": self._on_parsed,
            "websocket": self._on_socket,
            "worker": self._on_worker,
        }
        self.gave_up_on: str | None = None
        # The request to the page's own site that it gave up on, if that is what it was.
        self.unanswered: str | None = None

    def start(self) -> None:
        for event, listener in self._listeners.items():
            self._tab.page.on(event, listener)  # type: ignore[call-overload]

    def stop(self) -> None:
        for event, listener in self._listeners.items():
            self._tab.page.remove_listener(event, listener)

    async def wait_until_stable(self, until: float) -> None:
        """Return when the page is stable, or at `until` (monotonic) if it is responsive."""
        changed = time.monotonic()
        limit = min(until, changed + MOST_SECONDS)
        sizes: set[int] = set()
        while True:
            await self._wait_for_requests()
            movements = self._movements
            look, now = await self._look(), time.monotonic()
            if not look or not look.is_parsed or self._interceptor.is_navigating:
                changed, limit = now, min(until, now + MOST_SECONDS)
                if look and now >= until and not self._interceptor.is_navigating:
                    self.gave_up_on = "its HTML or a script in it"
                    return
                continue
            # A clock or a carousel only comes back to sizes that it has had.
            if look.size not in sizes:
                sizes.add(look.size)
                changed = now
            is_moving = movements != self._movements or (changed == now and not look.is_steady)
            max_wait = self._max_wait(look, is_moving)
            if now >= min(changed + max_wait, limit):
                is_recent = now - changed < OTHER_CAUSE_SECONDS
                self._give_up(is_changing=now >= limit and is_recent and max_wait > 0)
                return

    def _max_wait(self, look: _PageState, is_moving: bool) -> float:
        has_cause = is_moving or look.has_timer or not look.is_loaded or bool(self._open)
        if look.is_unfinished:
            return UNFINISHED_SECONDS if has_cause else UNEXPLAINED_SECONDS
        if self._own_requests():
            return OWN_REQUEST_SECONDS
        return OTHER_CAUSE_SECONDS if has_cause else 0

    def _own_requests(self) -> list[str]:
        return [url for url in self._open.values() if is_same_site(url, self._tab.page.url)]

    def _give_up(self, *, is_changing: bool) -> None:
        """What is still open is not waited for again after the next action."""
        if urls := self._own_requests():
            self.gave_up_on = self.unanswered = urls[0][:200]
        elif is_changing:
            self.gave_up_on = "an end to its changes"
        self._open.clear()

    async def _wait_for_requests(self) -> None:
        """A look makes Chromium draw a frame, which is wasted while more is known to come."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_TRAFFIC_POLL_SECONDS):
                while self._open or self._is_parsing:
                    self._quiet.clear()
                    await self._quiet.wait()
        self._is_parsing = False

    async def _look(self) -> _PageState | None:
        """None between two documents."""
        try:
            return _PageState(**await self._tab.call("look"))
        except Error as error:
            if self._tab.is_lost or isinstance(error, ScriptFailed):
                raise
            await asyncio.sleep(0.02)
            return None

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _BRINGS_CONTENT:
            self._begin(request)

    def _on_parsed(self, _: Page) -> None:
        self._is_parsing = False
        self._quiet.set()

    def _on_socket(self, socket: WebSocket) -> None:
        self._begin(socket)
        socket.once("framereceived", lambda _: self._on_end(socket))
        socket.once("close", self._on_end)

    def _on_worker(self, worker: Worker) -> None:
        """The end of the request for a worker's script is never told to its page."""
        for request in [request for request in self._open if request.url == worker.url]:
            self._on_end(request)

    def _begin(self, request: Request | WebSocket) -> None:
        address = request.url.partition("?")[0]
        if address.startswith(("http", "ws")):
            self._open[request] = address
            self._movements += 1

    def _on_end(self, request: Request | WebSocket) -> None:
        if self._open.pop(request, None):
            self._movements += 1
        if not self._open:
            self._quiet.set()
