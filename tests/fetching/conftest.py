import asyncio
import ssl
import threading
from contextlib import AsyncExitStack

import pytest
import uvloop

from crawler.downloadermiddlewares import retry
from crawler.fetching.state import Fetch
from crawler.resources import Resources
from crawler.running import open_spider
from crawler.spiders.page import PageSpider
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem
from lacewing.settings import FetchSettings
from tests.harness.certificates import Certificate


class Resident:
    """An open spider on a loop in another thread, as a worker has, with blocking calls to it."""

    def __init__(self, loop, settings, limiter=None):
        self.loop = loop
        self._stack = AsyncExitStack()
        opening = open_spider(PageSpider, Resources(settings, limiter))
        self.spider = self.run(self._stack.enter_async_context(opening))
        self.scraper = self.spider.scraper

    def start(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop)

    def run(self, coroutine):
        return self.start(coroutine).result()

    def fetch(self, url, timeout=30, **state):
        return self.run(self.scraper.fetch(url, Fetch(timeout=timeout, **state)))

    def problem(self, url, **state):
        with pytest.raises(Problem) as caught:
            self.fetch(url, **state)
        return caught.value

    def scrape(self, url, **options):
        return self.run(self.scraper.scrape(url, ScrapeOptions(**options))).reading.page

    def close(self):
        self.run(self._stack.aclose())


@pytest.fixture(scope="package")
def loop():
    loop = uvloop.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def make_resident(loop, monkeypatch):
    monkeypatch.setattr(retry, "FIRST_BACKOFF_SECONDS", 0.005)
    residents = []

    def make(limiter=None, **settings):
        settings = {"allow_networks": ["127.0.0.1/32"], "host_rps": 0, **settings}
        residents.append(Resident(loop, FetchSettings(**settings), limiter))
        return residents[-1]

    yield make
    for resident in residents:
        resident.close()


@pytest.fixture
def resident(make_resident):
    return make_resident()


@pytest.fixture(scope="package")
def root():
    return Certificate("Root")


@pytest.fixture
def trusted(root, monkeypatch, tmp_path):
    (tmp_path / "root.pem").write_bytes(root.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return root


@pytest.fixture
def serve_tls(make_site, tmp_path):
    """A site that shows this certificate, and no other of its chain."""

    def serve(certificate, protocols=("http/1.1",)):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate.write_with_key(tmp_path / "leaf.pem"))
        context.set_alpn_protocols(protocols)
        site = make_site(ssl_context=context)
        site["/"] = "secure"
        return site

    return serve
