"""Making a used tab clean again, at a third of the cost of a new one.

Only a tab that showed one origin, to a caller who brought nothing private, is wiped: then every
place where the page could have left something is known.
"""

import asyncio

from playwright.async_api import Frame

from crawler.browser.tab import Tab

_WIPING_SECONDS = 5


def can_be_wiped(tab: Tab) -> bool:
    return len(tab.origins) == 1 and not tab.has_opened_windows


async def wipe(tab: Tab) -> None:
    """Raises Playwright's `Error` or `TimeoutError` if the tab may still hold something."""
    (origin,) = tab.origins
    send = tab.devtools.send
    async with asyncio.timeout(_WIPING_SECONDS):
        # An answer that is still on its way could set a cookie.
        tab.proxy.hang_up()
        # The page goes first, since it can write as it leaves. Only from its own origin can its
        # sessionStorage be reached.
        await _leave_page(tab)
        await tab.call("forget", origin)
        await asyncio.gather(
            send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"}),
            send("Network.clearBrowserCookies"),
            send("Network.clearBrowserCache"),
            send("Page.resetNavigationHistory"),
            # Turning the cache off empties the renderer's own.
            send("Network.setCacheDisabled", {"cacheDisabled": True}),
            send("Network.setCacheDisabled", {"cacheDisabled": False}),
        )
    tab.origins.clear()
    tab.owner = None


async def _leave_page(tab: Tab) -> None:
    """A blank page that a script goes to keeps the script's origin, and takes no request."""
    has_left = asyncio.Event()

    def check(_: Frame) -> None:
        if tab.page.url == "about:blank":
            has_left.set()

    # Playwright's `expect_event` would send its driver three more messages.
    tab.page.on("framenavigated", check)
    try:
        await tab.call("leave")
        await has_left.wait()
    finally:
        tab.page.remove_listener("framenavigated", check)
