"""scrapy-playwright's download handler, for one Chromium from its start to its end."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import Browser, Error, Page
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy_playwright.handler import Config, ScrapyPlaywrightDownloadHandler

from crawler.browser.launching import ChromiumProvider, launch_options
from lacewing.problems import Code, Problem

_CLOSING_SECONDS = 5

# It reports each start and stop, which are routine here.
logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)


class StartFailed(Problem):
    """Chromium cannot run here, or it crashed as it started."""


class ChromiumHandler(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Its `download_request` takes only requests whose `playwright_page` is a `TabPage`."""

    def __init__(self, crawler: Crawler, executable: str) -> None:
        # The base class's own would demand a Twisted reactor, for the plain HTTP that it also does.
        settings = Settings({"PLAYWRIGHT_LAUNCH_OPTIONS": launch_options(executable)})
        # Files are fetched without the browser, and `Renderer` decides what is tried again.
        self.config = replace(
            Config.from_settings(settings), download_timeout_secs=0, target_closed_max_retries=0
        )
        self._crawler = crawler
        self.browser_provider = ChromiumProvider(self.config)
        self._starting = asyncio.create_task(self._start())

    @property
    def is_dead(self) -> bool:
        if not self._starting.done():
            return False
        if self._starting.exception():
            return True
        return not self.browser.is_connected() or self.browser_provider.has_died()

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Browser]:
        """Raises `Error` if Chromium dies, when Playwright's `new_page` would wait for ever."""
        await asyncio.shield(self._starting)
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as timeout:
                self.browser.on("disconnected", interrupt := lambda _: timeout.reschedule(0))
                try:
                    yield self.browser
                    return
                finally:
                    self.browser.remove_listener("disconnected", interrupt)
        raise Error("Chromium has died.")

    async def close(self) -> None:
        (failure,) = await asyncio.gather(self._starting, return_exceptions=True)
        if not failure:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self.browser.close(), _CLOSING_SECONDS)
        # A Chromium that is stuck, or whose driver has died, does not hear that it is to stop.
        self.browser_provider.kill()
        await self.browser_provider.close()

    async def _start(self) -> None:
        try:
            await self.browser_provider.start()
            self.browser: Browser = await self.browser_provider.launch_browser()
        except Error as error:
            logging.getLogger(__name__).error("Chromium did not start: %s", error.message)
            raise StartFailed(
                Code.BROWSER_UNAVAILABLE,
                f"Chromium did not start ({cause_of(error)}); the log has more.",
            ) from None


class TabPage(Page):
    """A tab's page as scrapy-playwright gets it: loaded means stable, and its content is what it
    shows. A `load` event may never come, and plain HTML has no shadow roots or frames."""

    def __init__(
        self,
        page: Page,
        wait_until_stable: Callable[[], Awaitable[None]],
        snapshot: Callable[[], Awaitable[str]],
    ) -> None:
        super().__init__(page._impl_obj)
        self._wait_until_stable = wait_until_stable
        self._snapshot = snapshot

    async def goto(self, *arguments: Any, **options: Any) -> None:
        """Given the response, it would ask the driver three times for details that we have."""
        await super().goto(*arguments, **options)

    async def wait_for_load_state(self, *_: Any, **__: Any) -> None:
        await self._wait_until_stable()

    async def content(self, *_: Any, **__: Any) -> str:
        return await self._snapshot()

    def is_closed(self) -> bool:
        """Or it would be replaced by a page that has no proxy of its own."""
        return False

    async def route(self, *_: Any, **__: Any) -> Any:
        """Routing turns the cache off and still misses redirects. We intercept by ourselves."""

    def on(self, *_: Any, **__: Any) -> None:
        """There is no download to listen for."""

    unroute = route
    remove_listener = on


def cause_of(error: Error) -> str:
    """Without the call's name, and without Playwright's log, which quotes what was typed."""
    return error.message.partition("\n")[0].partition(": ")[2].removeprefix("Error: ")
