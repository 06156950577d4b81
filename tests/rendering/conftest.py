import asyncio
import threading

import pytest
import uvloop

from crawler.browser.executable import find_chromium
from lacewing.settings import FetchSettings
from tests.rendering.helpers import Renders


@pytest.fixture(scope="package")
def loop():
    loop = uvloop.new_event_loop()
    faults = []
    loop.set_exception_handler(lambda _, fault: faults.append(fault))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield loop
    asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
    # Playwright logs the death of its driver, which one test causes.
    assert not [fault for fault in faults if "from the driver" not in str(fault)]


def open_renders(loop, **settings):
    settings = {"allow_networks": ["127.0.0.1/32"], "host_rps": 0, **settings}
    return Renders(loop, FetchSettings(**settings))


@pytest.fixture(scope="package")
def chromium():
    if not find_chromium(FetchSettings()):
        pytest.skip("needs Chromium")


@pytest.fixture(scope="package")
def browser(loop, chromium):
    """A resident spider whose Chromium all these tests share."""
    renders = open_renders(loop)
    yield renders
    renders.close()


@pytest.fixture
def make_browser(loop):
    """Another spider with its own settings."""
    made = []

    def make(**settings):
        made.append(open_renders(loop, **settings))
        return made[-1]

    yield make
    for renders in made:
        renders.close()
