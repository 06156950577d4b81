"""Running spiders inside a program: the worker, the command line, or one of your own."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import aclosing, asynccontextmanager
from functools import cache
from typing import Any, TypeVar, cast

import uvloop
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object

from crawler.configuration import VARIABLE, project_settings
from crawler.crawling.context import JobContext
from crawler.reactor import forbid_reactor_import, start_reactor
from crawler.resources import Resources
from crawler.scheduler import FrontierScheduler
from crawler.spiders.base import LacewingSpider
from crawler.spiders.jobs import JobSpider
from lacewing.problems import Code, Problem
from lacewing.tally import closing_reason

AnySpider = TypeVar("AnySpider", bound=LacewingSpider)
Result = TypeVar("Result")

_REACTOR = "TWISTED_REACTOR_ENABLED"
_CLASS_SETTINGS = ("DOWNLOADER", "DUPEFILTER_CLASS", "LOG_FORMATTER", "STATS_CLASS")
_LIST_SETTINGS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")


def run(main: Coroutine[Any, Any, Result]) -> Result:
    return uvloop.run(main)


@cache
def load_components() -> None:
    """Import now what the first spider otherwise would, and say which component is at fault."""
    forbid_reactor_import()
    settings = project_settings()
    paths = list(map(settings.get, _CLASS_SETTINGS))
    for name in _LIST_SETTINGS:
        paths += [path for path, order in settings.getwithbase(name).items() if order is not None]
    for path in paths:
        try:
            load_object(path)
        except Exception as error:
            if "twisted.internet.reactor" in str(error) and settings.getbool(_REACTOR):
                continue  # It is loaded with its spider.
            raise _not_configured(f"The Scrapy component {path} cannot be loaded", error) from error


def make_crawler(spider_class: type[Spider], resources: Resources) -> Crawler:
    # Scrapy's account of its own start-up is noise in another program's log.
    logging.getLogger("scrapy").setLevel(logging.WARNING)
    settings = project_settings()
    # Someone else's spider may bring components of its own.
    has_reactor = settings.getbool(_REACTOR) or not issubclass(spider_class, LacewingSpider)
    settings.setdict({_REACTOR: has_reactor, "ASYNCIO_EVENT_LOOP": None}, priority="cmdline")
    if has_reactor:
        start_reactor()
    crawler = Crawler(spider_class, settings)
    resources.lend_to(crawler)
    return crawler


@asynccontextmanager
async def open_spider(
    spider_class: type[AnySpider], resources: Resources | None = None
) -> AsyncIterator[AnySpider]:
    """A resident spider: it starts nothing by itself, and stays open until the block ends.

    It closes its `resources` then, so jobs that borrow them must end first.
    """
    load_components()
    async with aclosing(resources or Resources()) as resources:
        crawler = make_crawler(spider_class, resources)
        # Its limits are meant for one job, and this spider serves many callers.
        crawler.settings["EXTENSIONS_BASE"]["scrapy.extensions.closespider.CloseSpider"] = None
        started = asyncio.ensure_future(crawler.signals.wait_for(signals.scheduler_empty))
        crawl = asyncio.create_task(crawler.crawl_async(resident=True))
        await asyncio.wait([started, crawl], return_when=asyncio.FIRST_COMPLETED)
        if not started.done():
            started.cancel()
            raise _not_configured("The spider did not open", crawl.exception() or "it was closed")
        try:
            yield cast(AnySpider, crawler.spider)
        finally:
            await crawler.stop_async(mode="fast")
            await crawl


async def run_job(spider_class: type[JobSpider], job: JobContext, resources: Resources) -> None:
    """Work on the job with a spider of its own. Raises whatever stopped it before its end."""
    crawler = make_crawler(spider_class, resources)
    crawl = asyncio.create_task(crawler.crawl_async(job=job))
    try:
        await asyncio.shield(crawl)
    except asyncio.CancelledError:
        await asyncio.sleep(0)  # A crawl that has only just been made gets its engine.
        if not crawl.done() and isinstance(crawler.engine.scheduler, FrontierScheduler):
            crawler.engine.scheduler.abandon()
        await crawler.stop_async(mode="fast")
        await asyncio.wait([crawl])
        raise
    except Exception as error:
        raise _not_configured("The spider did not open", error) from error
    if job.error:
        raise job.error
    if not job.has_started and (reason := crawler.stats.get_value("finish_reason")) != "shutdown":
        await job.frontier.stop(closing_reason(reason or "cancelled"))


def _not_configured(what: str, cause: object) -> Problem:
    hint = f"Correct it, or take it out of the module that {VARIABLE} names."
    return Problem(Code.NOT_CONFIGURED, f"{what}: {str(cause).rstrip('.')}.", hint=hint)
