"""An operator's settings module. Each component acts on the pages whose paths name it."""

import json
import os
from decimal import Decimal
from pathlib import Path

from scrapy import Request, signals
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.threads import deferToThread

from crawler.items import PageItem, UrlItem
from crawler.settings import *  # noqa: F403

ITEM_PIPELINES = {f"{__name__}.Pipeline": 300}
SPIDER_MIDDLEWARES = {f"{__name__}.SpiderMiddleware": 500}
DOWNLOADER_MIDDLEWARES = {f"{__name__}.Early": 10, f"{__name__}.Late": 990}
EXTENSIONS = {f"{__name__}.Extension": 0}
DEFAULT_REQUEST_HEADERS = {"Accept-Language": "cy"}
globals().update(json.loads(os.environ.get("MORE_SETTINGS", "{}")))


def note(what, **facts):
    with Path(os.environ["NOTES"]).open("a") as notes:
        print(json.dumps({"what": what, **facts}, default=str), file=notes)


class Pipeline:
    async def process_item(self, item):
        # As the pipelines that write to databases do, which takes Twisted's reactor.
        noted = deferToThread(note, "item", url=item["url"], type=type(item).__name__)
        await maybe_deferred_to_future(noted)
        if "drop-item" in item["url"]:
            raise DropItem("not wanted")
        if "break-pipeline" in item["url"]:
            raise KeyError("a fault")
        if isinstance(item, PageItem):
            item["price"] = Decimal("1.50")
            item["markdown"] += "!"
            del item["content_hash"]
            if "blank-members" in item["url"]:
                item.update(url=None, metadata="")
        return item if isinstance(item, UrlItem) else dict(item)


class SpiderMiddleware:
    def process_spider_input(self, response):
        note("input", url=response.url)
        if "refuse-input" in response.url:
            raise IgnoreRequest("refused")

    async def process_spider_output(self, response, result):
        if response and "break-middleware" in response.url:
            raise KeyError("a fault")
        async for output in result:
            if not (isinstance(output, Request) and "drop-link" in output.url):
                yield output
        if response and "add-link" in response.url:
            yield Request(response.urljoin("/added"))


class Early:
    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    async def process_request(self, request):
        if request.url.endswith("/needs-token"):
            issued = await self.crawler.engine.download_async(Request(f"{request.url}/issue"))
            request.headers["X-Token"] = issued.text
        request.headers["X-Early"] = "yes"
        if "ignore-request" in request.url:
            raise IgnoreRequest("ignored")


class Late:
    def process_request(self, request):
        _, is_replaced, target = request.url.partition("/replace?")
        _, is_proxied, proxy = request.url.partition("/proxy?")
        request.meta.update({"dont_obey_robotstxt": True, "proxy": proxy if is_proxied else None})
        if "/again" in request.url:
            return request
        return Request(target, headers=request.headers) if is_replaced else None


class Extension:
    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        extension.stats = crawler.stats
        crawler.signals.connect(extension.received, signals.response_received)
        crawler.signals.connect(extension.closed, signals.spider_closed)
        return extension

    def received(self, response):
        note("received", url=response.url)

    def closed(self, spider, reason):
        note("closed", spider=spider.name, reason=reason, stats=self.stats.get_stats())
