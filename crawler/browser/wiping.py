"""Making a used tab clean again, at a third of the cost of a new one.

Only a tab that showed one origin, to a caller who brought nothing private, is wiped: then every
place where the page could have left something is known.
"""

import asyncio
from base64 import b64encode

from crawler.browser.tab import Event, Tab

_WIPING_SECONDS = 5
# No request for it leaves the browser.
_UNUSED_PATH = ".lacewing-empty"
_EMPTY_PAGE = {
    "responseCode": 200,
    "responseHeaders": [{"name": "Content-Type", "value": "text/html"}],
    # Without an icon of its own, Chromium would ask the site for one.
    "body": b64encode(b'<link rel="icon" href="data:,">').decode(),
}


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
        await _show_empty_page(tab, f"{origin}/{_UNUSED_PATH}")
        await tab.call("forget")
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


async def _show_empty_page(tab: Tab, url: str) -> None:
    def answer(event: Event) -> None:
        tab.answer(event, "Fetch.fulfillRequest", _EMPTY_PAGE)

    tab.on_request = answer
    try:
        await tab.page.goto(url, wait_until="commit")
    finally:
        tab.on_request = None
