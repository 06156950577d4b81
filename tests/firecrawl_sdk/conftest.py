import pytest
from firecrawl import Firecrawl

from crawler.browser.executable import find_chromium
from lacewing.settings import FetchSettings
from tests.harness import model
from tests.harness.search import searxng
from tests.harness.site import Site
from tests.harness.stack import Stack

KEY = "fc-a-key-for-the-tests"
needs_browser = pytest.mark.skipif(not find_chromium(FetchSettings()), reason="needs Chromium")


@pytest.fixture(scope="package")
def backend():
    site = Site()
    yield site
    site.stop()


@pytest.fixture(scope="package")
def server(backend):
    settings = {
        "LACEWING_API_KEYS": KEY,
        "LACEWING_SEARXNG_URL": backend.url(),
        "LACEWING_MODEL_URL": backend.url("/v1"),
        "LACEWING_WEBHOOK_NETWORKS": "127.0.0.1/32",
    }
    stack = Stack(settings)
    stack.client.headers["Authorization"] = f"Bearer {KEY}"
    yield stack
    stack.close()


@pytest.fixture
def sdk(server):
    return Firecrawl(api_key=KEY, api_url=server.url)


@pytest.fixture
def findable(backend, site):
    """Search finds /found and /gone on the site."""
    found = [(site.url(f"/{name}"), name.title(), "A snippet.") for name in ("found", "gone")]
    backend["/search"] = searxng(found)
    return site


@pytest.fixture
def shop(backend, site):
    """Three kettles, and a model that reads them."""
    model.open_shop(site, 3)
    backend[model.ROUTE] = model.reads_the_shop
    return site
