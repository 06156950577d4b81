"""A tab: one page, alone in a browser context and behind a proxy of its own."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from http.cookiejar import CookieJar
from importlib.resources import files
from typing import Any, Self

import orjson
from playwright.async_api import CDPSession, Error, Page, ViewportSize

from crawler.browser.handler import ChromiumHandler
from crawler.browser.proxy import GuardedProxy
from lacewing.urls import origin_of

Event = dict[str, Any]

VIEWPORT: ViewportSize = {"width": 1280, "height": 800}
# Nobody looks at most pages, so they are drawn this small. Their layout and scripts cannot tell.
_THUMBNAIL = {"x": 0, "y": 0, **VIEWPORT, "scale": 1 / 64}
_CLOSING_SECONDS = 10
_SCRIPTS = files(__package__) / "scripts"
_SCRIPT_NAMES = (
    "watching", "scrolling", "unseen", "recycling", "sight", "order", "snapshot",
    "evaluating", "exports",
)  # fmt: skip
# The files share one scope, and what they offer is on `window.__lacewing`.
_PAGE_SCRIPT = "(() => {{ 'use strict'; {} }})()".format(
    "\n".join((_SCRIPTS / f"{name}.js").read_text() for name in _SCRIPT_NAMES)
)


class ScriptFailed(Error):
    """Our script raised, which a page that breaks the browser's built-ins can make it do."""


class Tab:
    def __init__(
        self, chromium: ChromiumHandler, proxy: GuardedProxy, page: Page, devtools: CDPSession
    ) -> None:
        self.chromium = chromium
        self.proxy = proxy
        self.page = page
        self.devtools = devtools
        # The cookie jar of the one fetch or job that may use it. None while it is clean.
        self.owner: CookieJar | None = None
        self.uses = 0
        # Those of all the documents that it has asked for, frames included.
        self.origins: set[str] = set()
        self.has_opened_windows = False
        self.frame_id = ""
        self._is_closed = False
        self.on_lost: Callable[[], None] | None = None
        self.on_request: Callable[[Event], None] | None = None
        self._patterns: list[Event] = []
        self._tasks: set[asyncio.Task[Any]] = set()
        page.on("crash", self._lose)
        page.on("close", self._lose)
        page.on("popup", self._close_popup)
        # Playwright tells its driver of an event's first listener and of its last. With these,
        # the listeners that come and go with each page load cost nothing.
        for event in ("request", "response", "requestfinished", "requestfailed"):
            page.on(event, lambda _: None)
        devtools.on("Fetch.requestPaused", self._paused)

    @classmethod
    async def open(cls, chromium: ChromiumHandler, user_agent: str) -> Self:
        proxy = GuardedProxy()
        try:
            async with chromium.connected() as browser:
                context = await browser.new_context(
                    proxy=await proxy.start(),
                    user_agent=user_agent,
                    viewport=VIEWPORT,
                    accept_downloads=False,
                    service_workers="block",
                )
                await context.add_init_script(_PAGE_SCRIPT)
                page = await context.new_page()
                tab = cls(chromium, proxy, page, await context.new_cdp_session(page))
                # With no toolbar to redraw at each navigation, a page costs a third less.
                await tab._set_window("fullscreen")
                await tab._emulate(viewport=_THUMBNAIL)
                tree = await tab.devtools.send("Page.getFrameTree")
        except BaseException:
            proxy.close()
            raise
        # Deadlines are ours to keep.
        page.set_default_timeout(0)
        tab.frame_id = tree["frameTree"]["frame"]["id"]
        return tab

    @property
    def is_lost(self) -> bool:
        return self._is_closed or self.chromium.is_dead

    async def intercept(self, patterns: list[Event]) -> None:
        """Have the requests that match paused, and given to `on_request`."""
        if patterns != self._patterns:
            await self.devtools.send("Fetch.enable", {"patterns": patterns})
            self._patterns = patterns

    async def resize(self, width: int, height: int) -> None:
        await self._set_window("normal")
        await self.page.set_viewport_size({"width": width, "height": height})

    async def draw_in_full(self) -> None:
        """For a picture, or for clicks, which go by where things are drawn."""
        await self._emulate()

    def answer(self, paused: Event, command: str, details: Event) -> None:
        """The page may have dropped the request meanwhile, which is no fault."""
        self._spawn(self.devtools.send(command, {"requestId": paused["requestId"], **details}))

    async def call(self, function: str, *arguments: Any) -> Any:
        """Run one of the page script's functions. Raises `Error` if the page goes away."""
        expression = f"__lacewing.{function}(...{orjson.dumps(arguments).decode()})"
        answer = await self.devtools.send(
            "Runtime.evaluate",
            {"expression": expression, "awaitPromise": True, "returnByValue": True},
        )
        if "exceptionDetails" in answer:
            raise ScriptFailed(answer["result"].get("description", "").partition("\n")[0])
        return answer["result"].get("value")

    async def close(self) -> None:
        self.proxy.close()
        try:
            await asyncio.wait_for(self.page.context.close(), _CLOSING_SECONDS)
        except TimeoutError:
            # A browser that cannot close a tab is stuck. Its other pages start again in the next.
            self.chromium.browser_provider.kill()
        except Error:
            self._is_closed = True

    async def _emulate(self, **more: Any) -> None:
        size = self.page.viewport_size or VIEWPORT
        screen = {"screenWidth": size["width"], "screenHeight": size["height"]}
        metrics = {**size, **screen, "deviceScaleFactor": 1, "mobile": False, **more}
        await self.devtools.send("Emulation.setDeviceMetricsOverride", metrics)

    async def _set_window(self, state: str) -> None:
        window = await self.devtools.send("Browser.getWindowForTarget")
        bounds = {"windowId": window["windowId"], "bounds": {"windowState": state}}
        await self.devtools.send("Browser.setWindowBounds", bounds)

    def _lose(self, _: Page) -> None:
        self._is_closed = True
        if self.on_lost:
            self.on_lost()

    def _paused(self, event: Event) -> None:
        if event["resourceType"] == "Document":
            self.origins.add(origin_of(event["request"]["url"]))
        if self.on_request:
            self.on_request(event)
        else:
            self.answer(event, "Fetch.failRequest", {"errorReason": "Aborted"})

    def _close_popup(self, popup: Page) -> None:
        self.has_opened_windows = True
        self._spawn(popup.close())

    def _spawn(self, work: Any) -> None:
        """Playwright raises a listener's error in its next call, whichever page that is for."""

        async def quietly() -> None:
            with suppress(Error):
                await work

        task = asyncio.create_task(quietly())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
