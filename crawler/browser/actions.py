"""What is done on a page before it is read. A step that fails says which it was."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import orjson
from playwright.async_api import Error, Locator

from crawler.browser.handler import cause_of
from crawler.browser.tab import Tab
from lacewing.options.browser import Action
from lacewing.problems import Code, Problem

# For an element to appear and take a click or text. A wait has all the time that is left.
ELEMENT_SECONDS = 10
# An element that is there but not shown counts as found after this long.
SHOWING_SECONDS = 5
# For an element that may well be absent, on a page that has stopped changing.
OPTIONAL_SECONDS = 1.5
MAX_SCROLLS = 100
# Passes over what is drawn on coming into view, which nobody asked for by an action.
UNSEEN_PASSES = 3
# Of the JSON of one script's value.
MAX_RESULT_CHARACTERS = 1_000_000
_POLL_SECONDS = 0.05
# What Chromium says of a script whose page is replaced by another.
_NAVIGATED = ("Execution context was destroyed", "Inspected target navigated")


@dataclass
class ActionRunner:
    tab: Tab
    wait_until_stable: Callable[[], Awaitable[None]]
    # When the last step must be over (monotonic).
    until: float
    warnings: list[str] = field(default_factory=list)
    script_results: list[Any] = field(default_factory=list)
    has_skipped: bool = False
    # An action has scrolled as far as it was asked to, or had time to.
    has_stopped_scrolling: bool = False

    async def skip(self, number: int, action: Action) -> bool:
        """Pass over a step whose target is not shown, or that waits for what such a step brings."""
        if not action.selector or (action.type == "wait_selector" and not self.has_skipped):
            return False
        target = self._matches(action.selector).filter(visible=True).first
        try:
            async with asyncio.timeout(min(OPTIONAL_SECONDS, self.until - time.monotonic())):
                with suppress(Error):  # The step itself will say what is wrong.
                    await target.wait_for()
        except TimeoutError:
            self.has_skipped = True
            cause = f"the page shows nothing that matches {action.selector!r}"
            self.warnings.append(f"Step {number} ({action.type}) was skipped: {cause}.")
            return True
        return False

    async def perform(self, number: int, action: Action) -> None:
        step = f"Step {number} ({action.type})"
        if action.type == "wait_selector":
            await self.wait_for(step, action.selector or "")
            return
        if action.type == "wait_ms" and time.monotonic() + (action.ms or 0) / 1000 > self.until:
            detail = f"{step} failed: {action.ms} ms is more than is left of `timeout`."
            raise Problem(Code.ACTION_FAILED, detail, hint="Raise `timeout`, or wait less.")
        if action.type == "evaluate":
            await self._within(None, step, "", self._evaluate(step, action.script or ""))
            return
        limit = min(self.until, time.monotonic() + ELEMENT_SECONDS) if action.selector else None
        await self._within(limit, step, action.selector or "", self._act(action))

    async def wait_for(self, step: str, selector: str) -> None:
        attached = self._matches(selector).first.wait_for(state="attached")
        await self._within(self.until, step, selector, attached)
        with suppress(TimeoutError, Error):
            async with asyncio.timeout(min(SHOWING_SECONDS, self.until - time.monotonic())):
                while not await self._matches(selector).evaluate_all(
                    "all => __lacewing.shows(all)"
                ):
                    await asyncio.sleep(_POLL_SECONDS)

    async def is_there(self, selector: str) -> bool:
        with suppress(Error):
            return bool(await self._matches(selector).count())
        return False

    async def _act(self, action: Action) -> None:
        target = self._matches(action.selector or ":root").filter(visible=True).first
        match action.type:
            case "wait_ms":
                await asyncio.sleep((action.ms or 0) / 1000)
            case "click":
                await target.click(no_wait_after=True)
            case "type":
                await target.fill(action.text or "")
                # Filling sends only `input`, and many filters listen for keys.
                await target.dispatch_event("keyup")
            case "press":
                if action.selector:
                    await target.focus()
                await self.tab.page.keyboard.press(action.key or "")
            case "scroll_down":
                await self.tab.call("scrollDown")
                self.has_stopped_scrolling = True
            case "scroll_to_bottom":
                await self._scroll_to_bottom()

    async def _evaluate(self, step: str, script: str) -> None:
        hint = "Try the script in a browser's console."
        try:
            async with asyncio.timeout(self.until - time.monotonic()):
                outcome = await self.tab.call("runScript", script, MAX_RESULT_CHARACTERS)
            if "json" in outcome:
                result = orjson.loads(outcome["json"])
                # It must still be writable inside a page, a line and a webhook's event.
                orjson.dumps([[[[[[result]]]]]])
                self.script_results.append(result)
                return
            cause = str(outcome["error"])[:200].rstrip(".")
        except TimeoutError:
            cause, hint = "the script did not end in time", "Raise `timeout`, or do less."
        except (orjson.JSONDecodeError, orjson.JSONEncodeError):
            cause = "its value is not plain JSON"
        except Error as error:
            if self.tab.is_lost or not any(sign in error.message for sign in _NAVIGATED):
                raise
            self.script_results.append(None)
            self.warnings.append(f"{step} has no value: the page navigated while its script ran.")
            return
        raise Problem(Code.ACTION_FAILED, f"{step} failed: {cause}.", hint=hint)

    async def _scroll_to_bottom(self) -> None:
        """Scroll, and again as long as that brings more. A feed with no end is cut off."""
        cut_off = self._cut_off()
        for _ in range(MAX_SCROLLS):
            extent = await self.tab.call("scrollToEnd")
            await self.wait_until_stable()
            if await self.tab.call("scrollExtent") == extent:
                return
            if time.monotonic() > cut_off:
                break
        self.has_stopped_scrolling = True
        self.warnings.append("`scroll_to_bottom` stopped while the page was still growing.")

    async def scroll_to_unseen(self) -> None:
        """Bring into view what the page has left empty, and then go back."""
        cut_off = self._cut_off()
        with suppress(Error):  # If the page has moved on or crashed, its snapshot finds that out.
            passes = 0
            while not self.has_stopped_scrolling and await self.tab.call("hasUnseen"):
                if passes == UNSEEN_PASSES or time.monotonic() > cut_off:
                    self.warnings.append(
                        "The page may draw more as it is scrolled. To read on, use the action"
                        " `scroll_to_bottom`."
                    )
                    break
                passes += 1
                await self.tab.call("scrollToUnseen")
                await self.wait_until_stable()
            if passes:
                await self.tab.call("scrollBack")

    def _cut_off(self) -> float:
        """The rest of the time is for the steps that follow, and for reading a long page."""
        return time.monotonic() + 0.7 * (self.until - time.monotonic())

    def _matches(self, selector: str) -> Locator:
        return self.tab.page.locator(f"css={selector}")

    async def _within(
        self, until: float | None, step: str, selector: str, work: Awaitable[None]
    ) -> None:
        """Await a step's work, and explain its failure in terms of its selector."""
        try:
            async with asyncio.timeout(until and until - time.monotonic()):
                await work
        except TimeoutError:
            if await self.is_there(selector):
                cause = f"what {selector!r} matches is hidden, disabled or covered"
            else:
                cause = f"nothing matches {selector!r}"
            raise Problem(Code.ACTION_FAILED, f"{step} failed: {cause}.") from None
        except Error as error:
            if self.tab.is_lost:
                raise
            cause = cause_of(error)[:200].rstrip(".")
            place = f" on {selector!r}" if selector else ""
            raise Problem(Code.ACTION_FAILED, f"{step} failed{place}: {cause}.") from None
