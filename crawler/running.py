"""Running spiders inside a program of our own: the worker, the command line and the tests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar, cast

import uvloop
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from crawler.spiders.base import LacewingSpider

AnySpider = TypeVar("AnySpider", bound=LacewingSpider)
Result = TypeVar("Result")

# The settings that each name one class.
_COMPONENTS = (
    "DOWNLOADER",
    "DUPEFILTER_CLASS",
    "LOG_FORMATTER",
    "SCHEDULER_MEMORY_QUEUE",
    "SCHEDULER_PRIORITY_QUEUE",
    "STATS_CLASS",
)


def run(main: Coroutine[Any, Any, Result]) -> Result:
    return uvloop.run(main)


def load_components() -> None:
    """Import now what the first spider otherwise would, as it opens."""
    settings = _settings()
    for path in (
        *map(settings.get, _COMPONENTS),
        *filter(None, settings.getdict("DOWNLOAD_HANDLERS").values()),
        *settings.getdict("DOWNLOADER_MIDDLEWARES_BASE"),
        *settings.getdict("SPIDER_MIDDLEWARES_BASE"),
    ):
        load_object(path)


@asynccontextmanager
async def open_spider(spider_class: type[AnySpider], **arguments: Any) -> AsyncIterator[AnySpider]:
    """A resident spider: it starts nothing by itself, and stays open until the block ends."""
    # Scrapy's account of its own start-up is noise in another program's log.
    logging.getLogger("scrapy").setLevel(logging.WARNING)
    crawler = Crawler(spider_class, _settings())
    started = asyncio.get_running_loop().create_future()
    crawler.signals.connect(lambda: started.set_result(None), signals.engine_started, weak=False)
    crawl = asyncio.create_task(crawler.crawl_async(resident=True, **arguments))
    try:
        await asyncio.wait([started, crawl], return_when=asyncio.FIRST_COMPLETED)
        if crawl.done():
            crawl.result()
        yield cast(AnySpider, crawler.spider)
    finally:
        await crawler.stop_async(mode="fast")
        await crawl


def _settings() -> Settings:
    settings = Settings()
    settings.setmodule("crawler.settings", priority="project")
    settings.set("EXTENSIONS_BASE", {}, priority="project")
    return settings
