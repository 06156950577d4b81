"""Screenshots, within a height and a size."""

from base64 import b64decode

from crawler.browser.tab import Tab
from lacewing.options.browser import ScreenshotOptions
from lacewing.page import Screenshot

MAX_HEIGHT = 16_000
MAX_BYTES = 10 * 1024 * 1024


async def take_screenshot(tab: Tab, options: ScreenshotOptions) -> Screenshot:
    """A picture that would pass a limit loses its lower part, and says so."""
    top, page_height = await tab.call("holdStill")
    top = 0 if options.full_page else top
    wanted = max(page_height, options.height) if options.full_page else options.height
    height = min(wanted, MAX_HEIGHT)
    while (size := len(b64decode(data := await _capture(tab, options, top, height)))) > MAX_BYTES:
        height = int(height * 0.9 * MAX_BYTES / size)
    return Screenshot(
        data=data,
        format=options.format,
        width=options.width,
        height=height,
        full_page=options.full_page,
        size_bytes=size,
        truncated=height < wanted,
    )


async def _capture(tab: Tab, options: ScreenshotOptions, top: float, height: int) -> str:
    # Playwright's own `screenshot` takes over a minute on a very long page.
    wanted = {
        "format": options.format,
        "quality": options.quality,
        "clip": {"x": 0, "y": top, "width": options.width, "height": height, "scale": 1},
        "captureBeyondViewport": height > options.height,
    }
    return str((await tab.devtools.send("Page.captureScreenshot", wanted))["data"])
