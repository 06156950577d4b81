import pytest

from crawler.resources import Resources
from crawler.running import open_spider, run
from crawler.search.searching import search as search_with
from crawler.spiders.page import PageSpider
from lacewing.options.schema import load
from lacewing.options.search import SearchRequest
from lacewing.settings import FetchSettings


@pytest.fixture
def configure(monkeypatch):
    """Sets search settings, starting from no backend at all."""

    def set_settings(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"LACEWING_{name.upper()}", str(value))

    set_settings(searxng_url="", brave_api_key="", browser_search="", brave_rps=1000)
    return set_settings


@pytest.fixture
def search(configure):
    def ask(query="number", allow=(), **options):
        async def in_a_spider():
            settings = FetchSettings(host_rps=0, allow_networks=list(allow))
            async with open_spider(PageSpider, Resources(settings)) as spider:
                return await search_with(spider, load(SearchRequest, {"query": query} | options))

        return run(in_a_spider())

    return ask
